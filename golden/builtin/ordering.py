"""Sorting and searching."""

import functools
from typing import Any

import numpy as np
from opconform import Clause, operation

from golden.builtin._common import INDEX, INF, MATRIX, NAN, NUMBERS, Array, axis_clause


def _order(x: Array, axis: int, descending: bool) -> Array:
    """It is stable, and takes NaN for the greatest."""
    if not descending:
        return np.argsort(x, axis, kind="stable")
    backwards: Array = x.shape[axis] - 1 - np.argsort(np.flip(x, axis), axis, kind="stable")
    return np.flip(backwards, axis)


SORT = {
    "sort.order": Clause(
        "core",
        "sort gives every element of each line, in order. 0 and -0 tie, and keep their signs. "
        "argsort gives their positions, in int64 or int32. It is stable: in either direction, "
        "ties keep their order.",
        examples=[([0.0, -0.0, 1, -0.0, 0.0] * 9, 0, each) for each in (False, True)],
    ),
    "sort.nan": Clause(
        "core",
        "In ascending order a NaN of either sign is last.",
        lambda x: x != x,
        [([-NAN, INF, 1, NAN, -INF], 0, False)],
    ),
    "sort.nan-first": Clause(
        "strict", "In descending order it is first.", lambda x, descending: (x != x) & descending
    ),
    **axis_clause(lambda axis: (MATRIX, axis, True)),
}
_sorting = functools.partial(
    operation,
    "... n ... -> ... n ...",
    dtypes=NUMBERS,
    attributes={"descending": [False, True]},
    lines=["x"],
    clauses=SORT,
)


@_sorting(exact="reordered")
def sort(x: Array, axis: int, descending: bool) -> Any:
    return np.take_along_axis(x, _order(x, axis, descending), axis)


@_sorting(exact=True, dtype_of={"out": INDEX})
def argsort(x: Array, axis: int, descending: bool) -> Any:
    return _order(x, axis, descending)


TOP = {
    "top_k.largest": Clause(
        "core",
        "top_k gives the k greatest elements of each line in descending order, and distinct "
        "positions that hold them, in int64 or int32. Of elements that tie, any will do. A "
        "positive NaN is the greatest.",
        examples=[([2, 7, 7, 1, 7], 2, 0), ([-INF] * 5, 3, 0), ([1, NAN, INF], 2, 0)],
    ),
    "top_k.count": Clause(
        "core",
        "k may be anything from 0 to the length of the axis. A greater one is refused.",
        examples=[(MATRIX, k, 1) for k in (0, 3, 4)],
    ),
    "top_k.negative-nan": Clause(
        "strict",
        "A negative NaN is the greatest too.",
        lambda x: (x != x) & np.signbit(x),
        [([1, -NAN, INF], 2, 0)],
    ),
    **axis_clause(lambda axis: (MATRIX, 1, axis)),
}
COUNTS = {
    "one": 1,
    "few": lambda n, random: min(n, 2 + random(7)),
    "block": lambda n, random: min(n, (16, 32, 33, 64, 65, 129, 257)[random(7)]),
    "half": lambda n: (n + 1) // 2,
    "all": lambda n: n,
}


@operation(
    "... n ... -> ?, ?",
    dtypes=NUMBERS,
    attributes={"k": COUNTS},
    exact=["value", "positions"],
    dtype_of={"out1": INDEX},
    lines=["x"],
    prepare=lambda x, dtype: {"x": np.where(x != x, NAN, x)} if dtype.is_float else {},
    clauses=TOP,
)
def top_k(x: Array, k: int, axis: int) -> Any:
    positions = np.take(_order(x, axis, True), np.arange(k), axis)
    return np.take_along_axis(x, positions, axis), positions


def _with_ties(sorted: Array, values: Array) -> dict[str, Any]:
    """Half of the finite values become elements of `sorted`."""
    ordered = np.sort(sorted, kind="stable")
    noise = (values.view(f"u{values.itemsize}") % np.uint8(251)).astype(np.intp)
    ties = ordered[noise * len(ordered) // 251] if len(ordered) else values
    is_tied = (noise % 2 == 0) & np.isfinite(values) & np.isfinite(ties) & (values != 0)
    return {"sorted": ordered, "values": np.where(is_tied, ties, values)}


SEARCH = {
    "searchsorted.side": Clause(
        "core",
        "`sorted` has rank 1 and ascends. For each value, the side left counts the elements below "
        "it, and right those that equal it too, in int64 or int32. 0 equals -0, and a NaN is "
        "above all.",
        examples=[
            ([-INF, -0.0, 0.0, 1, INF], [-INF, 0.0, -0.0, INF], side) for side in ("left", "right")
        ],
    ),
    "searchsorted.nan": Clause(
        "strict",
        "`sorted` may end with NaNs, which equal each other.",
        lambda sorted: sorted != sorted,
    ),
}


@operation(
    "n, ... -> ...",
    dtypes=NUMBERS,
    attributes={"side": ["left", "right"]},
    exact=True,
    dtype_of={"out": INDEX},
    prepare=_with_ties,
    unspecified=lambda sorted: (_order(sorted, 0, False) != np.arange(len(sorted))).any(),
    clauses=SEARCH,
)
def searchsorted(sorted: Array, values: Array, side: Any) -> Any:
    return np.searchsorted(sorted, values, side)
