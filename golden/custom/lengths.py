"""Draws the lengths of a call. Smaller choices make a smaller one."""

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from golden.builder.shapes import Chooser
from golden.custom.declaration import Custom
from golden.custom.shapes import LEADING, Length, shape_of
from golden.tensor import Shape

# The lengths that are tried, by class. They lie on both sides of vectors, blocks and launch limits.
CLASSES = {
    "1": (1,),
    "2-7": (2, 3, 4, 5, 6, 7),
    "8x": (8, 16, 24, 32, 40, 48, 56),
    "9-63": (9, 12, 15, 17, 22, 31, 33, 36, 47, 63),
    "64x": (64, 128, 192, 256, 320, 384, 512, 768, 1024),
    "64x+1": (65, 129, 257, 513),
    "66-1023": (66, 72, 80, 96, 100, 127, 130, 160, 255, 260, 300, 511, 1000, 1023),
    "1024x": (2048, 3072, 4096, 5120, 8192),
    "1025-8191": (1025, 1027, 1500, 2047, 2049, 2050, 3000, 4095, 4097, 4100, 5000, 8191),
    "8193-65535": (8193, 11008, 16384, 16385, 32768, 32769, 33000, 50257),
    "64K+": (65536, 65537, 66571, 131075),
}
BROADCASTS = ("none", "first", "last", "all", "absent")  # The leading axes that an operand repeats.
LONGEST_UNTRACED = 5000  # Nothing stops a model that is not traced from squaring a length.
WORK_PER_ELEMENT = 32  # So many steps of an inner loop cost as much as to make an element.


def class_of(n: int) -> str:
    if n <= 64:
        return (
            str(n) if n < 2 else "2-7" if n < 8 else "64x" if n == 64 else "9-63" if n % 8 else "8x"
        )
    if n <= 1024:
        return {0: "64x", 1: "64x+1"}.get(n % 64, "66-1023")
    if n <= 8192:
        return "1025-8191" if n % 1024 else "1024x"
    return "64K+" if n >= 1 << 16 else "8193-65535"


@dataclass(frozen=True)
class Shapes:
    leading: Shape
    lengths: Mapping[str, Any]  # And the attributes that bear on the shapes.
    broadcasts: Mapping[str, str]
    tensors: Mapping[str, Shape]  # Of the operands, and then of the results.
    cost: int

    @property
    def size(self) -> int:
        return max(map(math.prod, self.tensors.values()))

    def value_of(self, end: float | Length) -> Any:
        return end.of(self.lengths) if isinstance(end, Length) else end


def _repeated(leading: Shape, way: str) -> Shape:
    ones = {"first": [0], "last": [len(leading) - 1], "all": range(len(leading))}.get(way, ())
    return () if way == "absent" else tuple(1 if i in ones else n for i, n in enumerate(leading))


def shapes_with(
    d: Custom, leading: Shape, lengths: Mapping[str, Any], ways: Mapping[str, str] | None = None
) -> Shapes | None:
    """None if the declaration rules them out."""
    own = {
        o.name: _repeated(leading, (ways or {}).get(o.name, ""))
        for o in d.operands
        if LEADING in o.pattern
    }
    patterns = {o.name: o.pattern for o in d.operands} | d.results
    tensors = {name: shape_of(p, own.get(name, leading), lengths) for name, p in patterns.items()}
    whole = {name: shape for name, shape in tensors.items() if shape is not None}
    if len(whole) < len(tensors) or not d.requires(*(lengths[name] for name in d.required)):
        return None
    if ways and np.broadcast_shapes(*own.values()) != leading:
        return None
    work = math.prod(leading) * math.prod([lengths[name] for name in d.lengths])
    cost = sum(map(math.prod, whole.values())) + work // WORK_PER_ELEMENT
    broadcasts = {
        name: way if own[name] != leading else "none" for name, way in (ways or {}).items()
    }
    made = Shapes(leading, lengths, broadcasts, whole, cost)
    for o in d.operands:
        low, high = map(made.value_of, o.range or (-math.inf, math.inf))
        if high - low + 1 < (math.prod(whole[o.name]) if o.is_distinct else 1):
            return None
    return made


def shapes_of(
    d: Custom, operands: Mapping[str, Shape], attributes: Mapping[str, Any]
) -> Shapes | None:
    """From the operands' shapes, if each length stands alone in one and none broadcasts."""
    leading: Shape = ()
    lengths = {name: attributes[name] for name in d.shaping}
    for o in d.operands:
        shape, pattern = operands[o.name], list(o.pattern)
        if LEADING in pattern:
            at, count = pattern.index(LEADING), len(shape) - len(pattern) + 1
            leading, pattern[at : at + 1] = shape[at : at + count], [LEADING] * count
        lengths |= {
            each.text: n for each, n in zip(pattern, shape, strict=False) if each.text in d.lengths
        }
    if any(
        name not in lengths or lengths[name] not in d.sizes.get(name, [lengths[name]])
        for name in d.lengths
    ):
        return None
    s = shapes_with(d, leading, lengths)
    return s if s and all(s.tensors[name] == shape for name, shape in operands.items()) else None


@functools.cache
def _fitting(room: int) -> list[list[int]]:
    return [own for each in CLASSES.values() if (own := [n for n in each if n <= max(room, 1)])]


def _length(choose: Chooser, room: int, may_stray: bool) -> int:
    fitting = _fitting(room)
    members = fitting[choose(len(fitting))]
    n = members[choose(len(members))]
    return n + choose(n if may_stray and choose(3) == 2 else 1)


def draw_shapes(d: Custom, room: int, choose: Chooser, may_stray: bool = False) -> Shapes | None:
    """The lengths that have no `sizes` multiply to about `room` at most. With `may_stray`, they
    also lie between those of the classes."""
    lengths = {name: d.attributes[name][choose(len(d.attributes[name]))] for name in d.shaping}
    lengths |= {name: sizes[choose(len(sizes))] for name, sizes in d.sizes.items()}
    rank = choose(5) if d.has_leading else 0
    free = [name for name in d.lengths if name not in d.sizes] + ["..."] * (rank > 0)
    last = 0
    while free:
        name = free.pop(choose(len(free)))
        n = _length(choose, room if d.ulps is None else min(room, LONGEST_UNTRACED), may_stray)
        lengths[name] = last = last if choose(6) == 5 and last and last <= room else n
        room //= last
    # One leading axis has any length, and the others are short.
    leading = [1 + choose(3 if room > 8 else 1) for _ in range(rank - 1)]
    if rank:
        leading.insert(choose(rank), lengths.pop("..."))
    may_repeat = [
        o for o in d.operands if d.broadcast and LEADING in o.pattern and not o.is_written
    ]
    ways = {o.name: BROADCASTS[choose(len(BROADCASTS))] for o in may_repeat}
    if ways:
        ways |= {o.name: "none" for o in d.operands if LEADING in o.pattern and o.is_written}
    return shapes_with(d, tuple(leading), lengths, ways)
