"""NumPy. It has no index_fill and no apply, so these are the idioms of its users: assignment
through an index array, and a loop. It has no autograd, so there are no gradients."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import numpy.typing as npt
from common import integer_copysign

Array = npt.NDArray[Any]


def copysign(x: Array, y: Any) -> Any:
    return np.copysign(x, y)


def copysign_(x: Array, y: Any) -> None:
    np.copysign(x, y, out=x)


def index_fill(x: Array, axis: Any, index: Any, value: Any) -> Array:
    out = np.copy(x)
    index_fill_(out, axis, index, value)
    return out


def index_fill_(x: Array, axis: Any, index: Any, value: Any) -> None:
    np.moveaxis(x, axis, 0)[index, ...] = value


def apply(x: Array, f: Any) -> Array:
    return np.fromiter(map(f, x.flat), x.dtype, x.size).reshape(x.shape)


def apply_(x: Array, f: Any) -> None:
    for position in np.ndindex(x.shape):
        x[position] = f(x[position])


def _copy_and_fill(out: Array, x: Array, axis: int, index: Array, value: Any) -> Array:
    np.copyto(out, x)
    index_fill_(out, axis, index, value)
    return out


def _affine(out: Array, x: Array) -> Any:
    return np.add(np.multiply(x, 3, out=out), 2, out=out)


def benchmark(
    operation: str, arguments: list[Any], outputs: list[Array]
) -> Callable[[], Any] | None:
    if operation == "copysign" and arguments[0].dtype.kind == "i":
        return functools.partial(integer_copysign, np, *arguments)
    if operation == "copysign":
        return functools.partial(np.copysign, *arguments, out=outputs[0])
    if operation == "index_fill":
        return functools.partial(_copy_and_fill, outputs[0], *arguments)
    if operation == "apply":
        return functools.partial(_affine, outputs[0], arguments[0])
    return None
