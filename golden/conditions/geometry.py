"""The shapes of a call, without its dtypes, strides or data; and the conditions that they set."""

import math
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field

from golden.conditions.rules import Row
from golden.conditions.vocabulary import Condition, Vocabulary
from golden.signature import BROADCAST, INDICES, Signature
from golden.tensor import Shape

TILE, LAUNCH_LIMIT = 32, 65535
MOST_ROUNDED_SUMS = 4200  # Each is stored with its bounds.


@dataclass
class Geometry:
    signature: Signature
    form: str
    shape: Shape  # What the operands broadcast to. With an index, that of x.
    numbers: set[str] = field(default_factory=set)  # The operands that are not tensors.
    missing: dict[str, int] = field(default_factory=dict)  # How many leading axes each lacks.
    repeated: dict[str, int] = field(default_factory=dict)  # A bit for each broadcast axis.
    axis: int = -1  # From 0, or -1 if there is none.

    # Of the index along the axis: its length, its distinct positions (-1 if there is no index),
    # and how often it names one at most.
    index_length: int = 0
    positions: int = -1
    repeats: int = 0
    expanded: int = 0  # A bit for each axis along which the index has a stride of 0.
    has_odd_strides: bool = False  # On axes of length 1.

    @property
    def count(self) -> int:
        return math.prod(self.shape)

    @property
    def long_axes(self) -> int:
        return long_axes(self.shape)

    def shape_of(self, name: str) -> Shape:
        """Of an operand as a tensor. That of "dout" is the result's."""
        role = self.signature.roles.get(name)
        if role in ("slice-index", "value"):
            return () if role == "value" else (self.index_length,)
        shape = list(self.shape)
        is_indexed = role in ("element-index", "source") if role else self.signature.gathers
        if is_indexed and self.axis >= 0:
            shape[self.axis] = self.index_length
        if repeated := self.repeated.get(name):
            shape = [1 if repeated >> axis & 1 else length for axis, length in enumerate(shape)]
        return tuple(shape[self.missing.get(name, 0) :])

    def _terms_of(self, name: str) -> int:
        role = self.signature.roles[name]
        if name in self.numbers or role == "data-or-sign":
            return 0
        if self.signature.gathers:
            return self.repeats if self.repeats > 1 else 0
        if role == "value" and self.axis >= 0:
            return self.count // max(1, self.shape[self.axis]) * max(0, self.positions)
        if role == "value":
            return self.count
        summed = self.repeated.get(name, 0)
        return summed and math.prod([n for axis, n in enumerate(self.shape) if summed >> axis & 1])

    def terms_per_sum(self) -> int:
        """In the longest sum of a gradient, or 0 if it has none."""
        return max(map(self._terms_of, self.signature.differentiable), default=0)

    def _has_few_sums(self) -> bool:
        summed = filter(self._terms_of, self.signature.differentiable)
        return all(math.prod(self.shape_of(name)) <= MOST_ROUNDED_SUMS for name in summed)

    def _class_of(self, condition: Condition) -> int | None:
        """The position of the condition's value."""
        name, shape = condition.operand, self.shape
        match condition.aspect:
            case "axes":
                return axes_class(self.shape_of(name))
            case "launch" if self.index_length > LAUNCH_LIMIT:
                return 5
            case aspect if aspect in CLASSES_OF_SHAPE:
                return CLASSES_OF_SHAPE[aspect](shape)
            case "unit-strides":
                names = self.signature.named(*BROADCAST, *INDICES, "source")
                tensors = [each for each in names if each not in self.numbers]
                has_one = any(1 in self.shape_of(each) for each in tensors)
                return has_one * (1 + self.has_odd_strides)
            case "expansion" if self.axis >= 0:
                return expansion_class(self.expanded, self.axis)
            case "kind" | "index-kind":
                return name in self.numbers
            case "broadcast":
                return broadcast_class(self.repeated.get(name, 0), self.long_axes)
            case "own-rank":
                return self.missing.get(name, 0) > 0
            case "sum":
                return bisect_right((1, 17, 257, 1 << 16), self.terms_per_sum())
            case "axis" if self.axis >= 0:
                return axis_class(self.axis, len(shape))
            case "axis-length" if self.axis >= 0:
                return bisect_right((2, 17, 256, 1 << 15), shape[self.axis])
            case "index-count" if self.positions >= 0:
                return bisect_right((1, 2, 3, 32, 256), self.positions)
            case "index-repeats" if self.positions > 0:
                return bisect_right((2, 17), self.repeats)
            case "index-density" if self.positions > 0:
                length, named = shape[self.axis], self.positions
                return (8 * named >= length) + (4 * named > 3 * length) + (named >= length)
        return None

    def conditions(self, vocabulary: Vocabulary) -> tuple[Row, list[Condition]]:
        """The values of the geometric conditions, and the other conditions that apply."""
        row, others = {"form": self.signature.kind_of(self.form)}, []
        for condition in vocabulary.conditions[1:]:
            if condition.applies.terms and not condition.applies.holds(row):
                continue
            if not condition.is_geometric:
                if condition.aspect != "terms" or self._has_few_sums():
                    others.append(condition)
            elif (position := self._class_of(condition)) is not None:
                row[condition.name] = vocabulary.values[condition.name][position]
        return row, others


def size_class(count: int) -> int:
    return bisect_right((1, 2, 64, 4096, 1 << 16, 1 << 20), count)


def axes_class(shape: Shape) -> int:
    return min(3, len([n for n in shape if n > 1]))


def _row_class(length: int) -> int:
    if length < 8:
        return length > 1
    return 2 + (length % 8 > 0) if length < 64 else 4 + (length % 64 > 0)


def axis_class(axis: int, rank: int) -> int:
    return 2 if axis == rank - 1 else axis > 0


def expansion_class(expanded: int, axis: int) -> int:
    before, after = expanded % (1 << axis) > 0, expanded >> axis > 1
    return 1 + before + 2 * after if expanded else 0


def _tiles_class(shape: Shape) -> int:
    overhangs = [n % TILE for n in shape if n >= TILE]
    if len(overhangs) < 2 or max(overhangs) > 1:
        return 0
    return 1 + min(overhangs) if len(set(overhangs)) == 1 else 3


def _launch_class(shape: Shape) -> int:
    past = [axis for axis, n in enumerate(shape) if n > LAUNCH_LIMIT]
    if past:
        return (2, 3, 1)[axis_class(past[0], len(shape))]
    return 4 * (math.prod(shape[:-1]) > LAUNCH_LIMIT)


# By aspect: the position of a condition's value.
CLASSES_OF_SHAPE: dict[str, Callable[[Shape], int]] = {
    "rank": lambda shape: bisect_right((1, 2, 3, 4, 5, 7, 9), len(shape)),
    "size": lambda shape: size_class(math.prod(shape)),
    "row": lambda shape: _row_class(shape[-1]) if shape else 0,
    "tiles": _tiles_class,
    "launch": _launch_class,
}


def long_axes(shape: Shape) -> int:
    """A bit for each."""
    return sum([1 << axis for axis, length in enumerate(shape) if length > 1])


def lowest_bit(bits: int) -> int:
    return bits & -bits


def highest_bit(bits: int) -> int:
    return 1 << bits.bit_length() >> 1


def broadcast_class(repeated: int, axes: int) -> int:
    none, leading, middle, trailing, every, around = range(6)
    if repeated in (0, axes):
        return every if repeated else none
    if repeated & highest_bit(axes):
        return around if repeated & lowest_bit(axes) else trailing
    return leading if repeated < lowest_bit(axes & ~repeated) else middle
