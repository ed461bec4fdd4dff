"""NumPy. Where it lacks an operation, these are the idioms of its users: assignment through an
index array for index_fill, a loop for apply, argpartition for top_k, and flips for a descending
sort. It has no autograd, so there are no gradients."""

import functools
from typing import Any

import numpy as np
import numpy.typing as npt
from common import REDUCTIONS, Call, along_axis, pairs, places_along
from formulas import Idioms, allocating, along, integer_copysign, shared_spellings

Array = npt.NDArray[Any]


def _index_fill(x: Array, axis: Any, index: Any, value: Any) -> Array:
    np.moveaxis(x, axis, 0)[index, ...] = value
    return x


def _scatter(x: Array, axis: int, index: Array, src: Any) -> Array:
    np.put_along_axis(x, index, src, axis)
    return x


def _apply(x: Array, f: Any) -> None:
    for position in np.ndindex(x.shape):
        x[position] = f(x[position])


def _added(x: Array, places: Any, src: Array) -> Array:
    np.add.at(x, places, src)
    return x


def _argsort(x: Array, axis: int, descending: bool) -> Any:
    if not descending:
        return np.argsort(x, axis, kind="stable")
    return np.flip(x.shape[axis] - 1 - np.argsort(np.flip(x, axis), axis, kind="stable"), axis)


def _top_k(x: Array, k: int, axis: int) -> tuple[Array, Array]:
    top = np.argpartition(x, -k, axis).take(np.arange(-k, 0), axis)
    top = np.take_along_axis(
        top, np.flip(np.take_along_axis(x, top, axis).argsort(axis), axis), axis
    )
    return np.take_along_axis(x, top, axis), top


# The rest have our name and our order of operands. In place, they get out=x.
_CALLS: dict[str, Call] = {
    "masked_fill": lambda x, mask, value: np.where(mask, value, x),
    "masked_fill_": lambda x, mask, value: np.copyto(x, value, where=mask),
    "index_fill": lambda x, *rest: _index_fill(np.copy(x), *rest),
    "index_fill_": _index_fill,
    "index_select": lambda x, axis, index: np.take(x, index, axis),
    "gather": lambda x, axis, index: np.take_along_axis(x, index, axis),
    "scatter": lambda x, *rest: _scatter(np.copy(x), *rest),
    "scatter_": _scatter,
    "astype": lambda x, dtype: x.astype(dtype),
    "apply": lambda x, f: np.fromiter(map(f, x.flat), x.dtype, x.size).reshape(x.shape),
    "apply_": _apply,
    "bitwise_left_shift": np.left_shift,
    "bitwise_right_shift": np.right_shift,
    "concat": lambda x, y, axis: np.concatenate([x, y], axis),
    "pad": lambda x, widths, value: np.pad(x, pairs(widths), constant_values=value),
    "scatter_add": lambda x, axis, i, src: _added(np.copy(x), places_along(np, axis, i), src),
    "index_add": lambda x, axis, i, src: _added(np.copy(x), along_axis(x, axis, i), src),
    "cumulative_sum": np.cumsum,
    "sort": lambda x, axis, down: np.flip(np.sort(x, axis), axis) if down else np.sort(x, axis),
    "argsort": _argsort,
    "top_k": _top_k,
    "var": lambda x, axis, correction: np.var(x, axis, correction=correction),
}


def _reduced(name: str, x: Array, axis: Any, keepdims: bool) -> Any:
    return getattr(np, name)(x, axis, keepdims=keepdims)


def has_function(name: str) -> bool:
    return name in _CALLS or hasattr(np, name.removesuffix("_"))


def call_function(name: str, x: Any, *rest: Any) -> Any:
    if name in _CALLS:
        return _CALLS[name](x, *rest)
    if name in REDUCTIONS:
        return _reduced(name, x, *rest)
    if name.endswith("_"):
        return getattr(np, name[:-1])(x, *rest, out=x)
    return getattr(np, name)(x, *rest)


# Benchmarks


def _mask_of(x: Array, axis: int, index: Array) -> Any:
    mask = np.zeros(x.shape[axis], bool)
    mask[index] = True
    return along(mask, x, axis)


def _fill_by_mask(x: Array, axis: int, index: Array, value: Any) -> None:
    np.copyto(x, value, where=_mask_of(x, axis, index))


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
    _scatter(_copied(outs, rest[-1]), axis, index, 0)
    return outs[0], np.take_along_axis(rest[-1], index, axis)


def _signs_multiplied(outs: list[Array], x: Array, y: Array) -> Any:
    signs = np.right_shift(np.bitwise_xor(x, y, out=outs[0]), 8 * x.itemsize - 1, out=outs[0])
    return np.multiply(np.bitwise_or(signs, 1, out=signs), x, out=signs)


_fill_a_copy = _on_a_copy(_CALLS["masked_fill_"])
_IDIOMS: dict[str, Idioms] = {
    "index_fill": {"out=": _on_a_copy(_index_fill), "mask and copyto": _on_a_copy(_fill_by_mask)},
    "index_fill_": {"mask and copyto": allocating(_fill_by_mask)},
    "masked_fill": {"plain": allocating(_filled), "out=": _fill_a_copy},
    "where": {"out=": lambda outs, c, x, y: _fill_a_copy(outs, y, c, x)},
    "scatter": {"out=": _on_a_copy(_scatter)},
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
    plain = _CALLS.get(operation) or getattr(np, operation, None)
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
    if not plain and has_function(operation):
        plain = functools.partial(call_function, operation)
    spellings = ({"plain": plain} if plain else {}) | shared_spellings(np, _mask_of, operation)
    return {key: allocating(each) for key, each in spellings.items()} | _IDIOMS.get(operation, {})
