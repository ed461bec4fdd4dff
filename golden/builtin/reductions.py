"""Sums and extremes along axes."""

import functools
import math
from typing import Any

import numpy as np
from opconform import Clause, operation

from golden.builtin import _terms
from golden.builtin._common import (
    ALL,
    AXES,
    INDEX,
    INF,
    MATRIX,
    NAN,
    NUMBERS,
    Array,
    Axes,
    Decorator,
    axis_clause,
)

CUBE = [MATRIX, [[7, 8, 9], [3, 2, 1]]]
SHARED = {
    "reduction.axes": Clause(
        "core",
        "axis is an int, a tuple of them in any order, or None for all. With keepdims those axes "
        "stay, with length 1. A tuple that names an axis twice is refused.",
        examples=[
            (CUBE, (2, 0), True),
            (CUBE, (-1, 0, 1), False),
            (5, None, True),
            (MATRIX, (1, -1), False),
        ],
    ),
    "reduction.empty": Clause(
        "core",
        "Over no elements, sum gives 0, any false and all true. max, min, argmax and argmin "
        "refuse.",
        examples=[([[], []], 1, False), ([], None, False)],
    ),
    "reduction.no-axes": Clause(
        "rfc", "An empty tuple reduces nothing.", lambda axis: axis == (), [(MATRIX, (), False)]
    ),
    **axis_clause(lambda axis: (MATRIX, axis, False)),
}


def _reduction(clauses: dict[str, Clause], dtypes: list[str], **options: Any) -> Decorator:
    attributes: dict[str, Any] = {"axis": AXES, "keepdims": [False, True]}
    options |= {"attributes": attributes, "lines": ["x"], "clauses": clauses | SHARED}
    return operation("... n ... -> ?", dtypes=dtypes, exact="value", **options)


def _addends(x: Array, axis: Axes, dtype: Any) -> dict[str, Any]:
    axes = np.arange(x.ndim) if axis is None else np.atleast_1d(axis)
    last = np.arange(-len(axes), 0)
    moved = np.moveaxis(x, axes, last)
    terms = math.prod(moved.shape[-len(axes) :])
    if not x.size:
        return {}
    made = _terms.addends(moved.reshape(-1, terms), dtype, terms).reshape(moved.shape)
    return {"x": np.moveaxis(made, last, axes)}


def _may_round(x: Array, axis: Axes, dtype: Any, precision: int = 0) -> bool:
    return _terms.may_round(x, dtype, lambda sizes: sizes.sum(axis), precision)


def _sum_dtypes(dtype: Any) -> list[str]:
    """Frameworks widen an integer sum in their own ways."""
    if dtype.is_float:
        return [dtype.name]
    wider = {"int64": [], "uint8": ["int32", "uint32", "uint64"]}.get(dtype.name, ["int32"])
    return list(dict.fromkeys(["int64", *wider, dtype.name]))


SUMS: dict[str, Any] = {
    "dtype_of": {"out": _sum_dtypes},
    "prepare": _addends,
    "without": ["dtype=floats&x.values=extreme"],
}
SUM = {
    "sum.terms": Clause(
        "core",
        "Floats whose sum is exact in any order give that sum, and its zero may have either sign. "
        "A NaN, or both infinities, give NaN. An integer sum may have the dtype of x or one of 32 "
        "or 64 bits that holds that, and wraps there.",
        examples=[([INF, 1, -INF], 0, False), ([100] * 3, 0, False), ([2**31 - 1] * 3, 0, False)],
    ),
    "sum.accumulator": Clause(
        "strict",
        "A sum of 16-bit floats is kept in float32 at least, and rounded at the end.",
        lambda x, axis, dtype: _may_round(x, axis, dtype),
        [([1] * 4096, 0, False), ([[2048, 3], [1, 1], *[[0, 1]] * 4093, [-2048, -1]], 0, False)],
    ),
}


@_reduction(
    SUM,
    NUMBERS,
    unspecified=lambda x, axis, dtype: _may_round(x, axis, dtype, 24 * (dtype.width == 2)),
    **SUMS,
)
def sum(x: Array, axis: Axes, keepdims: bool) -> Any:
    return np.sum(x, axis, None if x.dtype.kind == "f" else np.int64, keepdims=keepdims)


EXTREME = {
    "reduction.extreme": Clause(
        "core",
        "max and min give an element of x, exactly at every width. Of 0 and -0 they may give "
        "either.",
    ),
    "reduction.nan": Clause("core", "A NaN among them gives NaN.", lambda x: x != x),
}


@_reduction(EXTREME, ALL)
def max(x: Array, axis: Axes, keepdims: bool) -> Any:
    return np.max(x, axis, keepdims=keepdims)


@_reduction(EXTREME, ALL)
def min(x: Array, axis: Axes, keepdims: bool) -> Any:
    return np.min(x, axis, keepdims=keepdims)


TRUTH = {
    "reduction.truth": Clause(
        "core",
        "any and all give bool, or for a uint8 x that dtype. Each element but 0 and -0 is true, "
        "NaN included.",
        examples=[
            *(([[1] * n] * 2, 1, False) for n in (256, 65536)),
            ([[0] * 32 + [1], [1] * 32 + [0]], 1, False),
        ],
    )
}


_truth = _reduction(TRUTH, ALL, dtype_of={"out": lambda dtype: ["bool", *{dtype.name} & {"uint8"}]})


@_truth
def any(x: Array, axis: Axes, keepdims: bool) -> Any:
    return np.any(x != 0, axis, keepdims=keepdims)


@_truth
def all(x: Array, axis: Axes, keepdims: bool) -> Any:
    return np.all(x != 0, axis, keepdims=keepdims)


_along = functools.partial(operation, dtypes=NUMBERS, exact="value", lines=["x"])
AXIS = axis_clause(lambda axis: (MATRIX, axis))
POSITION = {
    "position.first": Clause(
        "core",
        "argmax and argmin give the first position of the extreme, in int64 or int32. 0 and -0 "
        "tie.",
        examples=[([1, 3, 3, 1], 0), ([-0.0, 0.0, -0.0], 0)],
    ),
    "position.nan": Clause(
        "core",
        "The first NaN wins, whatever its sign.",
        lambda x: x != x,
        [([1, -NAN, INF, NAN], 0)],
    ),
    "reduction.empty": SHARED["reduction.empty"]._replace(examples=[([[], []], 1)]),
}
_position = _along("... n ... -> ?", dtype_of={"out": INDEX}, clauses=POSITION | AXIS)


@_position
def argmax(x: Array, axis: int) -> Any:
    return np.argmax(x, axis)


@_position
def argmin(x: Array, axis: int) -> Any:
    return np.argmin(x, axis)


PREFIX = Clause(
    "core",
    "Each element is the sum of those up to it along the axis, itself included, as `sum.terms` "
    "has it.",
    examples=[([0] * 511 + [1] + [0] * 512, 0)],
)


@_along(
    "... n ... -> ... n ...",
    unspecified=lambda x, axis, dtype: _may_round(x, axis, dtype),
    clauses={"cumulative_sum.prefix": PREFIX} | AXIS,
    **SUMS,
)
def cumulative_sum(x: Array, axis: int) -> Any:
    return np.cumsum(x, axis, None if x.dtype.kind == "f" else np.int64)
