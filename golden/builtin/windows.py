"""Convolution and pooling, over the last two axes of batch, channels, height and width."""

import math
from typing import Any

import numpy as np
from opconform import Clause, operation

from golden import reproducible
from golden.builtin._common import (
    FLOATS,
    INF,
    NAN,
    Array,
    Decorator,
    adds_exactly,
    counting,
    is_exact_mean,
    nan_clause,
)

Two = tuple[int, int]
NANS = [[[[NAN, 1, 2, NAN, 3, 4, 5, 6], [0, 7, 1, 2, 3, NAN, 1, 2]]]]
STRIDES = [(1, 1), (2, 2), (1, 2), (3, 1)]


def _windows(x: Array, size: Two, stride: Two, dilation: Two = (1, 1)) -> Any:
    """Two more axes run over each window."""
    spans = [(n - 1) * step + 1 for n, step in zip(size, dilation, strict=True)]
    every = np.lib.stride_tricks.sliding_window_view(x, spans, (2, 3))
    return every[:, :, :: stride[0], :: stride[1], :: dilation[0], :: dilation[1]]


def _padded(x: Array, before: Two, after: Two, value: float = 0) -> Any:
    return np.pad(x, [(0, 0), (0, 0), *zip(before, after, strict=True)], constant_values=value)


def _convolved(
    x: Array, weight: Array, stride: Two, padding: Two, dilation: Two, groups: int
) -> Any:
    windows = _windows(_padded(x, padding, padding), weight.shape[2:], stride, dilation)
    (batch, _, height, width), terms = windows.shape[:4], math.prod(weight.shape[1:])
    columns = windows.transpose(0, 1, 4, 5, 2, 3).reshape(batch, groups, terms, height * width)
    products = reproducible.matmul(weight.reshape(groups, len(weight) // groups, terms), columns)
    return products.reshape(batch, len(weight), height, width)


def _is_exact(
    x: Array, weight: Array, stride: Two, padding: Two, dilation: Two, groups: int, dtype: Any
) -> Any:
    def total(a: Array, b: Array) -> Any:
        return _convolved(a, b, stride, padding, dilation, groups)

    return adds_exactly([x, weight], total, dtype)


def _meets_nan(
    x: Array, weight: Array, stride: Two, padding: Two, dilation: Two, groups: int
) -> Any:
    nans, ones = np.isnan(x) * 1.0, np.ones(weight.shape)
    return nans.any() and _convolved(nans, ones, stride, padding, dilation, groups) > 0


def _fits(h: int, w: int, o: int, p: int, q: int, padding: Two, dilation: Two, groups: int) -> bool:
    sides = zip((h, w), (p, q), padding, dilation, strict=True)
    return o % groups == 0 and all(n + 2 * pad > step * (k - 1) for n, k, pad, step in sides)


CONVOLUTION = {
    "conv2d.bound": Clause(
        "core",
        "x is batch, channels, height and width. weight is output channels, channels of a group, "
        "height and width, and is not flipped. stride, padding and dilation are pairs. The padding "
        "is zeros on both sides, and a weight that is not finite over it gives any result. A "
        "float32 factor may be cut to TF32 at this level.",
    ),
    **nan_clause(_meets_nan, [(NANS, counting(3, 1, 2, 2), (1, 1), (1, 1), (1, 1), 1)]),
    "conv2d.exact": Clause(
        "core",
        "Whole numbers up to 256 whose products add exactly in any order give the exact result.",
        _is_exact,
        [
            (counting(2, 17, 9, 18), counting(33, 17, 3, 3) % 2, (1, 1), (1, 1), (1, 1), 1),
            (counting(1, 3, 23, 34), counting(16, 3, 7, 7) % 2, (2, 2), (3, 3), (1, 1), 1),
            (counting(2, 67, 6, 7), counting(33, 67, 1, 1), (1, 1), (0, 0), (1, 1), 1),
            (counting(2, 33, 9, 18), counting(33, 1, 3, 3), (1, 1), (1, 1), (1, 1), 33),
            (counting(1, 16, 9, 8), counting(32, 1, 3, 2), (2, 1), (4, 0), (2, 3), 16),
            (counting(1, 32, 10, 19), counting(16, 32, 3, 3) % 2, (1, 1), (1, 1), (1, 1), 1),
        ],
    ),
}


@operation(
    "b groups*c h w, o c p q -> ?",
    dtypes=FLOATS,
    sizes={"b": [1, 2, 3], "p": [1, 2, 3, 5], "q": [1, 2, 3, 7]},
    attributes={
        "stride": STRIDES,
        "padding": [(0, 0), (1, 1), (0, 2), (3, 1)],
        "dilation": [(1, 1), (2, 2), (1, 3)],
        "groups": [1, 2, 3],
    },
    requires=_fits,
    clauses=CONVOLUTION,
    benchmarks=[{"b": 1, "c": 64, "h": 30, "w": 30, "o": 64, "p": 3, "q": 3}],
)
def conv2d(x: Array, weight: Array, stride: Two, padding: Two, dilation: Two, groups: int) -> Any:
    return _convolved(x, weight, stride, padding, dilation, groups)


def _overhang(n: int, size: int, stride: int, padding: int, ceil_mode: bool) -> int:
    """By how much the last window passes the padding, if it is rounded up."""
    return (size - n - 2 * padding) % stride * ceil_mode


def _starts_past(n: int, size: int, stride: int, padding: int, ceil_mode: bool) -> bool:
    return _overhang(n, size, stride, padding, ceil_mode) + padding >= size


def _has_late_window(shape: Two, size: Two, stride: Two, padding: Two, ceil_mode: bool) -> bool:
    sides = zip(shape, size, stride, padding, strict=True)
    return any(_starts_past(*side, ceil_mode) for side in sides)


def _pooled(
    x: Array, size: Two, stride: Two, padding: Two, ceil_mode: bool, value: float, past: float
) -> Any:
    """The windows. The padding has `value`, and what hangs over it has `past`."""
    rows, columns = (
        0 if _starts_past(*side, ceil_mode) else _overhang(*side, ceil_mode)
        for side in zip(x.shape[2:], size, stride, padding, strict=True)
    )
    padded = _padded(_padded(x, padding, padding, value), (0, 0), (rows, columns), past)
    return _windows(padded, size, stride)


def _sums(x: Array, size: Two, stride: Two, padding: Two, ceil_mode: bool, value: float = 0) -> Any:
    return reproducible.sum(_pooled(x, size, stride, padding, ceil_mode, value, 0), (4, 5))


def _pooling(clauses: dict[str, Clause], **flags: list[bool]) -> Decorator:
    def fits(h: int, w: int, size: Two, stride: Two, padding: Two, ceil_mode: bool) -> bool:
        sides = zip((h, w), size, padding, strict=True)
        is_valid = all(2 * pad <= k <= n + 2 * pad for n, k, pad in sides)
        return is_valid and not _has_late_window((h, w), size, stride, padding, ceil_mode)

    def meets_nan(x: Array, size: Two, stride: Two, padding: Two, ceil_mode: bool) -> Any:
        return np.isnan(x).any() and _sums(np.isnan(x) * 1.0, size, stride, padding, ceil_mode) > 0

    rest = [True] * len(flags)
    late = Clause(
        "strict",
        "With ceil_mode, a window that would start past the input is left out.",
        lambda x, size, stride, padding, ceil_mode: _has_late_window(
            x.shape[2:], size, stride, padding, ceil_mode
        ),
        [(counting(1, 2, 3, 5), (2, 2), (2, 2), (1, 1), True, *rest)],
    )
    return operation(
        "b c h w -> ?",
        dtypes=FLOATS,
        sizes={"b": [1, 2, 3]},
        attributes={
            "size": [(2, 2), (3, 3), (1, 2), (3, 2), (4, 7)],
            "stride": STRIDES,
            "padding": [(0, 0), (1, 1), (0, 1), (2, 3)],
            "ceil_mode": [False, True],
            **flags,
        },
        requires=fits,
        benchmarks=[{"b": 1, "c": 64, "h": 56, "w": 56}],
        clauses=clauses
        | nan_clause(meets_nan, [(NANS, (2, 2), (2, 2), (0, 0), False, *rest)])
        | {"pool.last-window": late},
    )


ROW = [[[[1, 2, 3, 4, 5]]]]
MAXIMUM = Clause(
    "core",
    "x is batch, channels, height and width. size, stride and padding are pairs, and the padding "
    "is at most half the size. With ceil_mode, the count of windows is rounded up. max_pool2d "
    "gives the greatest element of each, exactly: the padding never wins.",
    lambda x, dtype: not ((x != 0) & (np.abs(x) < dtype.least_normal)).any(),
    [
        (ROW, (1, 2), (1, 2), (0, 0), True),
        (counting(1, 2, 4, 5) - 9, (3, 3), (1, 1), (1, 1), False),
        ([[[[-INF] * 5] * 4]], (3, 3), (2, 2), (1, 1), False),
    ],
)


@_pooling({"pool.maximum": MAXIMUM})
def max_pool2d(x: Array, size: Two, stride: Two, padding: Two, ceil_mode: bool) -> Any:
    return _pooled(x, size, stride, padding, ceil_mode, -INF, -INF).max((4, 5))


def _counts(
    x: Array, size: Two, stride: Two, padding: Two, ceil_mode: bool, count_padding: bool
) -> Any:
    return _sums(np.ones((1, 1, *x.shape[2:])), size, stride, padding, ceil_mode, count_padding * 1)


def _is_exact_average(
    x: Array, size: Two, stride: Two, padding: Two, ceil_mode: bool, count_padding: bool, dtype: Any
) -> Any:
    counts = _counts(x, size, stride, padding, ceil_mode, count_padding)
    return is_exact_mean(x, lambda t: _sums(t, size, stride, padding, ceil_mode), counts, dtype)


AVERAGE = {
    "pool.average": Clause(
        "core",
        "avg_pool2d gives the mean of each window. With count_padding, the padding counts as "
        "zeros. What ceil_mode lets hang over the padding never counts.",
        examples=[
            (counting(1, 2, 6, 8) + 4, (3, 3), (2, 2), padding, True, counts)
            for padding, counts in [((1, 1), False), ((1, 1), True), ((1, 0), True), ((0, 1), True)]
        ],
    ),
    "pool.exact": Clause(
        "core",
        "As `mean.exact`, for each window.",
        _is_exact_average,
        [
            (ROW, (1, 2), (1, 2), (0, 0), True, True),
            (counting(2, 17, 9, 35), (2, 2), (2, 2), (0, 0), True, False),
        ],
    ),
}


@_pooling(AVERAGE, count_padding=[False, True])
def avg_pool2d(
    x: Array, size: Two, stride: Two, padding: Two, ceil_mode: bool, count_padding: bool
) -> Any:
    counts = _counts(x, size, stride, padding, ceil_mode, count_padding)
    return _sums(x, size, stride, padding, ceil_mode) / counts
