"""Operations that add src to x at an index."""

from typing import Any

import numpy as np
from opconform import Clause, operation

from golden.builtin import _terms
from golden.builtin._common import MATRIX, NUMBERS, Array, Decorator, axis_clause


def _places(axis: int, index: Array, shape: tuple[int, ...]) -> tuple[Array, ...]:
    """Where each element of a src of that shape goes."""
    places = list(np.indices(shape, sparse=True))
    places[axis] = index if index.ndim == len(shape) else index.reshape(places[axis].shape)
    return tuple(places)


def _added(x: Array, axis: int, index: Array, src: Array) -> Array:
    out = x.copy()
    np.add.at(out, _places(axis, index, src.shape), src)
    return out


def _addends(x: Array, axis: int, index: Array, src: Array, dtype: Any) -> dict[str, Any]:
    if not dtype.is_float or not src.size:
        return {}
    terms = int(_added(np.ones(x.shape), axis, index, np.ones(src.shape)).max())
    both = np.moveaxis(np.concatenate([x, src], axis), axis, -1)
    both = np.moveaxis(_terms.addends(both, dtype, terms), -1, axis)
    return dict(zip(("x", "src"), np.split(both, [x.shape[axis]], axis), strict=True))


def _may_round(x: Array, axis: int, index: Array, src: Array, dtype: Any) -> bool:
    def add(sizes: Array) -> Array:
        own, added = np.split(sizes, [x.shape[axis]], axis)
        return _added(own, axis, index, added)

    return _terms.may_round(np.concatenate([x, src], axis), dtype, add)


def _accumulating(index_shape: str, spread: Any) -> Decorator:
    """`spread` makes an index for MATRIX from the positions in one row."""
    clauses = {
        "accumulate.repeats": Clause(
            "core",
            "The result is x, with each element of src added at its index along the axis, however "
            "often that is named. scatter_add's index is like src, and index_add's has rank 1. It "
            "is int64 or int32. The sums are as `sum.terms` has them, in the dtype of x.",
            examples=[(MATRIX, 1, spread([2, 2, 0]), MATRIX)],
        ),
        "accumulate.negative": Clause(
            "rfc",
            "On an axis of length n, an index in [-n, 0) counts from the end.",
            lambda index: index < 0,
            [(MATRIX, 1, spread([-1, 2, -3]), MATRIX)],
        ),
        "accumulate.bounds": Clause(
            "strict",
            "Any other index is refused.",
            examples=[(MATRIX, 1, spread([0, each, 1]), MATRIX) for each in (3, -4, 2**32)],
        ),
        **axis_clause(lambda axis: ([[1, 2], [3, 4]], axis, spread([1, 0]), [[5, 6], [7, 8]])),
    }
    return operation(
        f"... n ..., {index_shape}, ... m ... -> ... n ...",
        dtypes=NUMBERS,
        indices={"index": "n"},
        exact="value",
        prepare=_addends,
        unspecified=_may_round,
        without=["dtype=floats&x.values=extreme", "dtype=floats&src.values=extreme"],
        clauses=clauses,
    )


@_accumulating("... m ...", lambda row: [row, row])
def scatter_add(x: Array, axis: int, index: Array, src: Array) -> Any:
    return _added(x, axis, index, src)


@_accumulating("m", lambda row: row)
def index_add(x: Array, axis: int, index: Array, src: Array) -> Any:
    return _added(x, axis, index, src)
