"""Sums and products of matrices, in an order that depends only on the shapes."""

import math
from typing import Any

import numpy as np
import numpy.typing as npt

from golden.reproducible.dispatch import traceable

Array = npt.NDArray[Any]
MOST_PRODUCTS = 1 << 16  # So many stay in the cache.


def _pairwise(terms: Array) -> Any:
    """Along the first axis."""
    while (half := len(terms) // 2) > 0:
        sums = terms[:half] + terms[half : 2 * half]
        if len(terms) % 2:
            sums[0] += terms[-1]
        terms = sums
    return terms[0] + 0.0 if len(terms) else np.zeros(terms.shape[1:])


@traceable
def sum(x: Array, axis: Any = None, *, keepdims: bool = False) -> Any:
    axes = np.arange(x.ndim) if axis is None else np.atleast_1d(axis)
    moved = np.moveaxis(x, axes.tolist(), range(len(axes)))
    total = _pairwise(moved.reshape(math.prod(moved.shape[: len(axes)]), *moved.shape[len(axes) :]))
    return np.expand_dims(total, axes.tolist()) if keepdims else total


@traceable
def mean(x: Array, axis: Any = None, *, keepdims: bool = False) -> Any:
    total = sum(x, axis, keepdims=keepdims)
    return total / (x.size // max(total.size, 1))


@traceable
def var(x: Array, axis: Any = None, *, ddof: int = 0, keepdims: bool = False) -> Any:
    centred = x - mean(x, axis, keepdims=True)
    total = sum(centred * centred, axis, keepdims=keepdims)
    return total / (x.size // max(total.size, 1) - ddof)


def _is_small_and_whole(x: Array) -> bool:
    """Up to 2^21 products of such numbers add exactly in any order."""
    return bool(((x == np.rint(x)) & (np.abs(x) <= 1 << 16)).all())


def _products(x: Array, y: Array) -> Any:
    """The first axis of both is summed over."""
    if len(x) > 1 and np.broadcast(x, y).size > MOST_PRODUCTS:
        half = len(x) // 2
        return _products(x[:half], y[:half]) + _products(x[half:], y[half:])
    return _pairwise(x * y)


@traceable
def matmul(x: Array, y: Array) -> Any:
    if x.dtype.kind != "f" or (_is_small_and_whole(x) and _is_small_and_whole(y)):
        return x @ y + x.dtype.type(0)
    if y.ndim == 1:
        return matmul(x, y[:, None])[..., 0]
    if x.ndim == 1:
        return matmul(x[None], y)[..., 0, :]
    if x.shape[-1] != y.shape[-2]:
        raise ValueError("the inner lengths differ")
    x, y = (each[(None,) * (max(x.ndim, y.ndim) - each.ndim)] for each in (x, y))
    left, right = np.moveaxis(x, -1, 0)[..., None], np.moveaxis(y, -2, 0)[..., None, :]
    return _products(np.ascontiguousarray(left), np.ascontiguousarray(right))
