"""Operands that the forward and the gradient cases both use."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from golden import data
from golden.dtypes import BOOL, FLOAT32, INT32, INT64, Dtype
from golden.layouts import arrange
from golden.operations.index_fill.model import Fill
from golden.tensor import Shape, Tensor, literal, ordinary, repeating


def indices(values: Sequence[int], dtype: Dtype = INT64) -> Tensor:
    return repeating(dtype, (len(values),), dtype.from_integers(np.array(values, np.int64)))


def some_of(length: int, count: int, seed: str = "") -> list[int]:
    """Distinct and unsorted. The last position is among them, and the first if there is room."""
    ends = [length - 1, 0][: min(count, length)]
    middle = 1 + data.shuffled(max(0, length - 2), f"index{seed}")[: count - len(ends)]
    return [*ends[:1], *map(int, middle), *ends[1:]]


def plain(dtype: Dtype, shape: Shape, axis: int, index: Sequence[int] | None = None) -> Fill:
    """An ordinary call. By default it fills about a third of the axis, and at most 300 slices."""
    if index is None:
        index = some_of(shape[axis], min(shape[axis] // 3 + 1, 300))
    pattern = data.ordinary(dtype, data.PERIOD, "x")
    if dtype == BOOL:
        pattern[[0, (math.prod(shape) - 1) % data.PERIOD]] = 0
    return Fill(repeating(dtype, shape, pattern), axis, indices(index), data.fill_value(dtype))


def paths(dtype: Dtype) -> Iterator[tuple[str, Fill]]:
    """The arrangements that a fast kernel may give a loop of their own."""
    yield "rows", plain(dtype, (5, 67), 0)
    yield "columns", plain(dtype, (5, 67), 1)
    fill = plain(dtype, (5, 7, 3), 1)
    yield "gapped", fill.but(x=arrange(fill.tensor, "gapped"))
    yield "long-rows", plain(dtype, (2, max(1031, 4099 // dtype.width)), 0, [1])
    yield "dense-columns", plain(dtype, (3, 131), 1, some_of(131, 120))
    yield "middle-rows", plain(dtype, (2, 5, 64), 1)
    yield "threads", plain(dtype, (131, data.PERIOD), 1)


def index_sets(length: int) -> dict[str, list[int]]:
    """From empty to dense, and those that invite a shortcut."""
    everything = list(range(length))
    return {
        "none": [],
        "first": [0],
        "last": [length - 1],
        "run": everything[3:-4],
        "falling-run": everything[-4:3:-1],
        "false-run": [3, 9, 5, 6],
        "run-with-repeat": [3, 4, 4, 6],
        "every-other": everything[::2],
        "sparse": some_of(length, 3),
        "dense": some_of(length, length * 9 // 10),
        "all-but-one": [each for each in everything if each != length // 2],
        "all": some_of(length, length),
        "repeated": [2, 2, 7, 2, length - 1, 7],
        "as-many-with-repeats": [each // 2 * 2 for each in everything],
        "more-than-the-axis": [each % 5 * 2 for each in range(3 * length)],
        "false-step": [0, 2, 4, 7, 8, 10, 12, 14, 16],
    }


def negative_sets(length: int) -> dict[str, list[int]]:
    return {
        "minus-one": [-1],
        "minus-n": [-length],
        "both-names": [2, 2 - length, -1, length - 1],
        "across-zero": [-2, -1, 0, 1],
        "many": [each - length * (each % 2) for each in some_of(length, length * 3 // 4)],
        "both-names-rising": [*range(-length, 9 - length), *range(3, 20)],
        "both-names-as-many": [*range(length - 1), -length],
    }


def out_of_bounds(length: int) -> dict[str, Tensor]:
    good = some_of(length, 2)
    return {
        "n": indices([length]),
        "below-minus-n": indices([-length - 1]),
        "in-the-middle": indices([good[0], length + 4, good[1]]),
        "last-of-many": indices([*(good * 150), length]),
        "hundred": indices([100 + length]),
        "2^32": indices([2**32 + 1]),
        "lowest": indices([-(2**63)]),
        "highest": indices([2**63 - 1]),
        "int32-n": indices([0, length], INT32),
        "int32-lowest": indices([-(2**31)], INT32),
    }


def bad_forms(fill: Fill) -> dict[str, Fill]:
    dtype = fill.tensor.dtype
    return {
        "index-1x1": fill.but(index=literal(INT64, [0], (1, 1))),
        "index-2x2": fill.but(index=literal(INT64, [0, 1, 1, 0], (2, 2))),
        "float-index": fill.but(index=literal(FLOAT32, [0.0, 1.0])),
        "two-values": fill.but(value=ordinary(dtype, (2,), "value")),
    }
