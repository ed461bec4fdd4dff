"""NumPy. Where it lacks an operation, these are the idioms of its users: assignment through an
index array for index_fill, and a loop for apply. It has no autograd, so there are no gradients."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import numpy.typing as npt
from common import LEAVES, integer_copysign

Array = npt.NDArray[Any]
OPERATIONS = tuple(LEAVES)

copysign, signbit, negative, where = np.copysign, np.signbit, np.negative, np.where
abs = np.abs


def copysign_(x: Array, y: Any) -> None:
    np.copysign(x, y, out=x)


def negative_(x: Array) -> None:
    np.negative(x, out=x)


def abs_(x: Array) -> None:
    np.abs(x, out=x)


def masked_fill(x: Array, mask: Array, value: Any) -> Array:
    return np.where(mask, value, x)


def masked_fill_(x: Array, mask: Array, value: Any) -> None:
    np.copyto(x, value, where=mask)


def index_fill(x: Array, axis: Any, index: Any, value: Any) -> Array:
    out = np.copy(x)
    index_fill_(out, axis, index, value)
    return out


def index_fill_(x: Array, axis: Any, index: Any, value: Any) -> None:
    np.moveaxis(x, axis, 0)[index, ...] = value


def index_select(x: Array, axis: int, index: Array) -> Any:
    return np.take(x, index, axis)


def gather(x: Array, axis: int, index: Array) -> Array:
    return np.take_along_axis(x, index, axis)


def scatter(x: Array, axis: int, index: Array, src: Any) -> Array:
    out = np.copy(x)
    scatter_(out, axis, index, src)
    return out


def scatter_(x: Array, axis: int, index: Array, src: Any) -> None:
    np.put_along_axis(x, index, src, axis)


def astype(x: Array, dtype: str) -> Array:
    return x.astype(dtype)


def apply(x: Array, f: Any) -> Array:
    return np.fromiter(map(f, x.flat), x.dtype, x.size).reshape(x.shape)


def apply_(x: Array, f: Any) -> None:
    for position in np.ndindex(x.shape):
        x[position] = f(x[position])


def _on_a_copy(in_place: Callable[..., None], out: Array, x: Array, *rest: Any) -> Array:
    np.copyto(out, x)
    in_place(out, *rest)
    return out


def _affine(out: Array, x: Array, f: Any) -> Any:
    return np.add(np.multiply(x, 3, out=out), 2, out=out)


def _cast(out: Array, x: Array, dtype: str) -> Array:
    np.copyto(out, x, casting="unsafe")
    return out


_INTO: dict[str, Callable[..., Any]] = {
    "index_fill": functools.partial(_on_a_copy, index_fill_),
    "scatter": functools.partial(_on_a_copy, scatter_),
    "apply": _affine,
    "astype": _cast,
}


def benchmark(
    operation: str, arguments: list[Any], outputs: list[Array]
) -> Callable[[], Any] | None:
    if operation == "copysign" and arguments[0].dtype.kind == "i":
        return functools.partial(integer_copysign, np, *arguments)
    if isinstance(globals()[operation], np.ufunc):
        return functools.partial(globals()[operation], *arguments, out=outputs[0])
    if operation in _INTO:
        return functools.partial(_INTO[operation], outputs[0], *arguments)
    return None
