"""NumPy. Where it lacks an operation, these are the idioms of its users: assignment through an
index array for index_fill, and a loop for apply. It has no autograd, so there are no gradients."""

import functools
from typing import Any

import numpy as np
import numpy.typing as npt
from common import Call
from formulas import Idioms, allocating, along, integer_copysign, shared_spellings

Array = npt.NDArray[Any]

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


# Benchmarks


def _mask_of(x: Array, axis: int, index: Array) -> Any:
    mask = np.zeros(x.shape[axis], bool)
    mask[index] = True
    return along(mask, x, axis)


def _fill_by_mask(x: Array, axis: int, index: Array, value: Any) -> None:
    masked_fill_(x, _mask_of(x, axis, index), value)


def _copied(outs: list[Array], x: Any) -> Array:
    np.copyto(outs[0], x, casting="unsafe")
    return outs[0]


def _on_a_copy(in_place: Call) -> Call:
    def idiom(outs: list[Array], x: Any, *rest: Any) -> Array:
        in_place(_copied(outs, x), *rest)
        return outs[0]

    return idiom


def _filled(x: Array, mask: Array, value: Any) -> Any:
    return np.where(mask, x.dtype.type(value), x)


def _gather_grad(outs: list[Array], x: Array, axis: int, index: Array, dout: Array) -> Array:
    places: list[Any] = list(np.indices(dout.shape, sparse=True))
    places[axis] = index if index.ndim == x.ndim else along(index, x, axis)
    np.add.at(_copied(outs, 0), tuple(places), dout)
    return outs[0]


def _scatter_grad(outs: list[Array], x: Array, axis: int, index: Array, *rest: Array) -> Any:
    scatter_(_copied(outs, rest[-1]), axis, index, 0)
    return outs[0], np.take_along_axis(rest[-1], index, axis)


def _signs_multiplied(outs: list[Array], x: Array, y: Array) -> Any:
    signs = np.right_shift(np.bitwise_xor(x, y, out=outs[0]), 8 * x.itemsize - 1, out=outs[0])
    return np.multiply(np.bitwise_or(signs, 1, out=signs), x, out=signs)


_IDIOMS: dict[str, Idioms] = {
    "index_fill": {"out=": _on_a_copy(index_fill_), "mask and copyto": _on_a_copy(_fill_by_mask)},
    "index_fill_": {"mask and copyto": allocating(_fill_by_mask)},
    "masked_fill": {"plain": allocating(_filled), "out=": _on_a_copy(masked_fill_)},
    "where": {"out=": lambda outs, c, x, y: _on_a_copy(masked_fill_)(outs, y, c, x)},
    "scatter": {"out=": _on_a_copy(scatter_)},
    # In the default mode, take() writes to a buffer of its own first.
    "index_select": {"out=": lambda outs, x, axis, i: np.take(x, i, axis, outs[0], "wrap")},
    "astype": {"out=": lambda outs, x, dtype: _copied(outs, x)},
    "index_select_grad": {"add.at": _gather_grad},
    "gather_grad": {"add.at": _gather_grad},
    "scatter_grad": {"formula": _scatter_grad},
    "negative_grad": {"formula": lambda outs, x, dout: np.negative(dout, out=outs[0])},
    "abs_grad": {
        "formula": lambda outs, x, dout: np.multiply(np.sign(x, out=outs[0]), dout, out=outs[0])
    },
}


def idioms(operation: str, arguments: list[Any]) -> Idioms:
    plain = globals().get(operation)
    if operation == "apply":
        return {"out=": lambda outs, x, f: np.add(np.multiply(x, 3, out=outs[0]), 2, out=outs[0])}
    if operation == "apply_":
        each = np.frompyfunc(arguments[1].formula, 1, 1)
        return {"frompyfunc": lambda _, x, f: each(x, out=x, casting="unsafe")}
    if operation == "copysign" and arguments[0].dtype.kind == "i":
        where = allocating(functools.partial(integer_copysign, np))
        return {"where": where, "out=": _signs_multiplied}
    if operation == "signbit":
        bits = f"i{arguments[0].itemsize}"
        return {
            "out=": lambda outs, x: np.signbit(x, out=outs[0]),
            "less": lambda outs, x: np.less(x.view(bits), 0, out=outs[0]),
        }
    if isinstance(plain, np.ufunc):
        return {"out=": lambda outs, *operands: plain(*operands, out=outs[0])}
    spellings = ({"plain": plain} if plain else {}) | shared_spellings(np, _mask_of, operation)
    return {key: allocating(each) for key, each in spellings.items()} | _IDIOMS.get(operation, {})
