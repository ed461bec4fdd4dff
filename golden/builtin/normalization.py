"""Means, variances, softmaxes and norms."""

from typing import Any

import numpy as np
from opconform import Clause, operation

from golden import reproducible
from golden.builtin._common import (
    AXES,
    FLOATS,
    INF,
    LENGTHS,
    MATRIX,
    NAN,
    Array,
    Axes,
    Decorator,
    axis_clause,
    is_exact_mean,
    nan_clause,
    one_hot,
)

# Hidden states or attention scores, and the logits of a vocabulary.
SHAPES = [{"...": 256, "n": 4096}, {"...": 8, "n": 32_000}]
ALONG: dict[str, Any] = {"dtypes": FLOATS, "sweeps": {"n": LENGTHS}, "benchmarks": SHAPES}
ENDS = one_hot(1027, [0, 511, 512, 1023, 1024, 1026], 24)  # A lost term shows in any dtype.
LAST = [one_hot(n, [n - 1], 15) + np.arange(n) % 2 for n in (67, 257)]  # Or in a norm's scale.
NANS = [[1] * at + [NAN] + [0] * (63 - at) for at in (0, 37, 63)] + [[1] * 63 + [2]]
EPS = {"small": 2.0**-17, "large": 2.0**-10}  # ONNX keeps it in a float32.
LONG = [[0] * 65_536 + [24]]

MEAN = {
    "mean.bound": Clause(
        "core",
        "The sum over the axes, divided by its count of terms. axis and keepdims are as for sum.",
        examples=[(ENDS, 1, False), (ENDS.T, 0, True), (5, None, True), ([[1] * 3000], 1, False)],
    ),
    "mean.exact": Clause(
        "core",
        "If whole numbers add exactly in any order and their count is a power of two, their mean "
        "is exact.",
        lambda x, axis, keepdims, out, dtype: is_exact_mean(
            x, lambda sizes: sizes.sum(axis, keepdims=keepdims), x.size // max(out.size, 1), dtype
        ),
        [(one_hot(256, [0, 127, 128, 255], 3), 1, False)],
    ),
    **nan_clause(
        lambda x, axis, keepdims: np.isnan(x).any(axis, keepdims=keepdims), [(NANS, 1, False)]
    ),
    **axis_clause(lambda axis: (MATRIX, axis, False)),
}


@operation(
    "... n ... -> ?", attributes={"axis": AXES, "keepdims": [False, True]}, clauses=MEAN, **ALONG
)
def mean(x: Array, axis: Axes, keepdims: bool) -> Any:
    return reproducible.mean(x, axis, keepdims=keepdims)


VAR = {
    "var.bound": Clause(
        "core",
        "The sum of the squared distances from the mean, divided by its count of terms less the "
        "correction. The axes are dropped. A variance in one pass, which cancels, is only less "
        "accurate.",
        examples=[
            (ENDS, 1, 0),
            ([[1, 2], [0, 6]], 1, 1),
            ([10_000, 10_001, 10_002], 0, 1),
            *((x, 1, 0) for x in LAST),
        ],
    ),
    **nan_clause(lambda x, axis: np.isnan(x).any(axis), [(NANS, 1, 0)]),
    **axis_clause(lambda axis: (MATRIX, axis, 0)),
}


@operation(
    "... n ... -> ?",
    attributes={"axis": AXES, "correction": [0, 1]},
    requires=lambda n, correction: n > correction,
    clauses=VAR,
    **ALONG,
)
def var(x: Array, axis: Axes, correction: int) -> Any:
    return reproducible.var(x, axis, ddof=correction)


def _softmax(shapes: str, clauses: dict[str, Clause], keepdims: bool = True) -> Decorator:
    high_and_low = np.concatenate([ENDS, ENDS[-2:] - 1024])
    bound = Clause(
        "core",
        "With m the maximum along the axis and s the sum of exp(x - m), softmax is exp(x - m) / s, "
        "log_softmax is x - m - log(s), and logsumexp is m + log(s), without the axis. So no exp "
        "overflows, and a gap of 1,000 is kept.",
        examples=[
            ([[0, -1000], [1000, 0], [-1000, -1000], [96, 96]], 1),
            (high_and_low, -1),
            (high_and_low.T, 0),
            (LONG, 1),
        ],
    )
    nan = nan_clause(
        lambda x, axis: np.isnan(x).any(axis, keepdims=keepdims),
        [(NANS, 1)],
    )
    refusals = axis_clause(lambda axis: (MATRIX, axis))
    return operation(shapes, clauses={"softmax.bound": bound} | nan | clauses | refusals, **ALONG)


LEADING_RUN = [[-INF] * n + [1] * (1030 - n) for n in (1, 64, 1024, 1029)]
MASKED = Clause(
    "core",
    "Beside a finite maximum, -inf has the weight 0: its softmax is 0, and its log_softmax -inf.",
    lambda x, axis: (x == -INF) & np.isfinite(x.max(axis, keepdims=True)),
    [(LEADING_RUN, 1)],
)
_weights = _softmax("... n ... -> ... n ...", {"softmax.masked": MASKED})


def _log_of_sum(x: Array, axis: int) -> Any:
    return reproducible.log(reproducible.sum(reproducible.exp(x), axis, keepdims=True))


@_weights
def softmax(x: Array, axis: int) -> Any:
    weights = reproducible.exp(x - x.max(axis, keepdims=True))
    return weights / reproducible.sum(weights, axis, keepdims=True)


@_weights
def log_softmax(x: Array, axis: int) -> Any:
    shifted = x - x.max(axis, keepdims=True)
    return shifted - _log_of_sum(shifted, axis)


INFINITE = Clause(
    "core",
    "If the maximum is infinite, logsumexp is that maximum: -inf if all are, and inf if any is.",
    lambda x, axis: np.isinf(x.max(axis)),
    [
        ([[-INF, -INF], [INF, 1], [INF, INF], [-INF, INF]], 1),
        ([*LEADING_RUN, [-INF] * 1030, [INF] * 1030, [INF, *[1] * 1028, INF]], 1),
    ],
)


@_softmax("... n ... -> ?", {"logsumexp.infinite": INFINITE}, keepdims=False)
def logsumexp(x: Array, axis: int) -> Any:
    most = x.max(axis, keepdims=True)
    most = np.where(np.isinf(most), 0, most)
    return (most + _log_of_sum(x - most, axis)).squeeze(axis)


def _norm(has_bias: bool) -> Decorator:
    def example(x: Any) -> tuple[Any, ...]:
        counts = np.arange(np.shape(x)[-1])
        return (x, counts % 3 + 1, *[counts % 5 - 2] * has_bias, EPS["small"])

    def is_plain(x: Array, weight: Array, out: Array, dtype: Any) -> Any:
        """A kernel may scale the weight first, or flush the bias."""
        is_normal = (out == 0) | (np.abs(out) >= dtype.least_normal)
        return (x == 0).all(-1, keepdims=True) & (np.abs(weight) < 100) & is_normal

    clauses = {
        "norm.bound": Clause(
            "core",
            "Over the last axis, layer_norm is (x - mean(x)) / sqrt(var(x) + eps) * weight + bias, "
            "with no correction, and rms_norm is x / sqrt(mean(x * x) + eps) * weight.",
            examples=list(map(example, [ENDS, [[2.0**-9, 0, -(2.0**-8)]], *LAST])),
        ),
        **nan_clause(lambda x: np.isnan(x).any(-1, keepdims=True), [example(NANS)]),
        "norm.zeros": Clause(
            "core",
            "A row of zeros gives the bias, or in rms_norm zeros.",
            is_plain,
            [example([[0] * 67] * 2)],
        ),
    }
    shapes = f"... n, n{', n' * has_bias} -> ... n"
    return operation(shapes, attributes={"eps": EPS}, clauses=clauses, **ALONG)


@_norm(has_bias=True)
def layer_norm(x: Array, weight: Array, bias: Array, eps: float) -> Any:
    centred = x - reproducible.mean(x, -1, keepdims=True)
    return centred / np.sqrt(reproducible.var(x, -1, keepdims=True) + eps) * weight + bias


@_norm(has_bias=False)
def rms_norm(x: Array, weight: Array, eps: float) -> Any:
    return x / np.sqrt(reproducible.mean(x * x, -1, keepdims=True) + eps) * weight
