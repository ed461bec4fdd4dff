"""Draws the lengths of a call. Smaller choices make a smaller one."""

import functools
import itertools
import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from golden.builder.shapes import TILED, Chooser, repeated_axes
from golden.call import Arguments
from golden.conditions.geometry import long_axes
from golden.custom.declaration import Custom
from golden.custom.shapes import LEADING, TRAILING, UNKNOWN, Length, Pattern, shape_of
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
RANKS, EXACT_RANKS, AROUND_AXIS = (
    (0, 1, 2, 3, 4),
    (0, 1, 1, 2, 2, 3, 3, 4, 5, 7),
    (0, 0, 0, 1, 1, 2, 4),
)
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
    trailing: Shape
    lengths: Mapping[str, Any]  # And the attributes that bear on the shapes.
    tensors: Mapping[str, Shape]  # Of the operands, and then of the results that have a pattern.
    cost: int

    # The rest is for exact operations.
    forms: Mapping[str, str] = field(default_factory=dict)  # Of the operands that are no tensors.
    expanded: int = 0  # A bit for each axis along which an index has a stride of 0.
    has_odd_strides: bool = False  # On axes of length 1.

    @property
    def size(self) -> int:
        return max(map(math.prod, self.tensors.values()))

    def value_of(self, end: float | Length) -> Any:
        return end.of(self.lengths) if isinstance(end, Length) else end


def shapes_with(
    d: Custom,
    leading: Shape,
    lengths: Mapping[str, Any],
    trailing: Shape = (),
    own: Mapping[str, Shape] | None = None,
) -> Shapes | None:
    """`own` has the leading axes of operands that broadcast. None if the declaration rules them
    out."""
    patterns = {o.name: o.pattern for o in d.operands} | d.results
    tensors = {
        name: shape_of(each, (own or {}).get(name, leading), trailing, lengths)
        for name, each in patterns.items()
        if each is not UNKNOWN
    }
    whole = {name: shape for name, shape in tensors.items() if shape is not None}
    if len(whole) < len(tensors) or not d.requires(*(lengths[name] for name in d.required)):
        return None
    if own and np.broadcast_shapes(*own.values()) != leading:
        return None
    work = math.prod([*leading, *trailing, *(lengths[name] for name in d.lengths)]) * (not d.exact)
    cost = sum(map(math.prod, whole.values())) + work // WORK_PER_ELEMENT
    made = Shapes(leading, trailing, lengths, whole, cost)
    for o in d.operands:
        low, high = map(made.value_of, o.range or (-math.inf, math.inf))
        if high - low + 1 < (math.prod(whole[o.name]) if o.is_distinct else 1):
            return None
    return made


def leading_of(pattern: Pattern, shape: Shape, axis: int) -> Shape:
    """`axis` is the position of the length between two `...`."""
    start = pattern.index(LEADING)
    return shape[start : axis if TRAILING in pattern else start + len(shape) - len(pattern) + 1]


def shapes_of(d: Custom, arguments: Arguments) -> Shapes | None:
    """Those of a call, if each length stands alone in one of its operands."""
    shapes = {o.name: getattr(arguments[o.name], "shape", ()) for o in d.operands}
    given = arguments.get("axis")
    axis = given if isinstance(given, int) else given[0] if given and d.axis else -1
    lengths, own = {name: arguments[name] for name in d.shaping}, {}
    trailing: Shape = ()
    for o in d.operands:
        shape, pattern = shapes[o.name], list(o.pattern)
        if LEADING in pattern:
            own[o.name] = leading_of(o.pattern, shape, axis)
            pattern[(at := pattern.index(LEADING)) : at + 1] = [LEADING] * len(own[o.name])
        trailing = shape[len(pattern) - 1 :] if TRAILING in pattern else trailing
        lengths |= {
            each.text: n for each, n in zip(pattern, shape, strict=False) if each.text in d.lengths
        }
    if any(
        name not in lengths or lengths[name] not in d.sizes.get(name, [lengths[name]])
        for name in d.lengths
    ):
        return None
    try:
        leading = np.broadcast_shapes(*own.values())
    except ValueError:
        return None
    s = shapes_with(d, leading, lengths, trailing, own if d.broadcast else None)
    return s if s and all(s.tensors[name] == shape for name, shape in shapes.items()) else None


@functools.cache
def _fitting(room: int) -> list[list[int]]:
    return [own for each in CLASSES.values() if (own := [n for n in each if n <= max(room, 1)])]


def _length(choose: Chooser, room: int, may_stray: bool) -> int:
    fitting = _fitting(room)
    members = fitting[choose(len(fitting))]
    n = members[choose(len(members))]
    return n + choose(n if may_stray and choose(3) == 2 else 1)


def _axes(choose: Chooser, rank: int, long: list[int], short: Shape) -> Shape:
    axes = [short[choose(len(short))] for _ in range(rank - len(long))]
    for n in long:
        axes.insert(choose(len(axes) + 1), n)
    return tuple(axes)


def _broadcast(
    d: Custom, leading: Shape, forms: Collection[str], choose: Chooser
) -> dict[str, Shape]:
    own, axes = {}, long_axes(leading)
    for o in (o for o in d.operands if d.broadcast and LEADING in o.pattern):
        repeated = repeated_axes(choose, axes, axes * (choose(2) and not o.is_written))
        shape = tuple(1 if repeated >> axis & 1 else n for axis, n in enumerate(leading))
        lower = tuple(itertools.dropwhile(lambda n: n == 1, shape))
        own[o.name] = () if o.name in forms else lower if choose(2) and not o.is_written else shape
    return own


def draw_shapes(d: Custom, room: int, choose: Chooser, may_stray: bool = False) -> Shapes | None:
    """The lengths that have no `sizes` multiply to about `room` at most. With `may_stray`, they
    also lie between those of the classes."""
    lengths = {}
    for name, values in [
        *((n, list(d.attributes[n].values())) for n in d.shaping),
        *d.sizes.items(),
    ]:
        lengths[name] = values[choose(len(values))]
    options = (
        (AROUND_AXIS if d.axis else EXACT_RANKS if d.exact else RANKS) if d.has_leading else ()
    )
    ranks = [options[choose(len(options))] if options else 0 for _ in range(1 + bool(d.axis))]

    # Of the axes of a ..., one has any length, or in an exact operation up to three.
    long: list[list[int]] = [[], []]
    free: list[str | int] = [name for name in d.lengths if name not in d.sizes]
    for side, rank in enumerate(ranks):
        free += [side] * (1 + choose(min(rank, 3)) if d.exact and rank else rank > 0)
    last, longest, is_tiled = 0, 1, d.exact and choose(5) == 4
    is_safe = d.is_traced or d.exact or d.is_elementwise
    while free:
        slot = free.pop(choose(len(free)))
        shared = longest if d.axis and isinstance(slot, str) else 1  # Such lengths take turns.
        most = room * shared if is_safe else min(room, LONGEST_UNTRACED)
        tiled = [n for n in TILED if n <= most and is_tiled]
        n = tiled[choose(len(tiled))] if tiled else _length(choose, most, may_stray)
        last = last if choose(6) == 5 and last and last <= room else n
        room = room * shared // max(last, shared)
        if isinstance(slot, str):
            lengths[slot], longest = last, max(longest, last)
        else:
            long[slot].append(last)
    short = (1,) if room <= 8 else (1, 1, 1, 2, 2, 3) if d.exact else (1, 2, 3)
    leading, trailing = (
        _axes(choose, *each, short) for each in zip([*ranks, 0], long, strict=False)
    )
    forms = {n: own[choose(len(own))] for n, own in (d.exact.forms if d.exact else {}).items()}
    forms = {name: form for name, form in forms.items() if form != "tensor"}
    s = shapes_with(d, leading, lengths, trailing, _broadcast(d, leading, forms, choose))
    if not s or not d.exact:
        return s
    axes = sum(long_axes(s.tensors[name]) for name in d.indices_along_axis[:1])
    expanded = repeated_axes(choose, axes, axes * choose(2))
    return replace(s, forms=forms, expanded=expanded, has_odd_strides=choose(3) == 2)
