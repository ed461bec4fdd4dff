"""For benchmarks: what users write alike in every library, which is the first argument here."""

import functools
from collections.abc import Callable
from typing import Any

from common import Call, Leaves

Idioms = dict[str, Call]


def allocating(function: Call) -> Call:
    """The idiom that leaves the preallocated outputs alone."""
    return lambda _, *arguments: function(*arguments)


def prepared(prepare: Callable[..., Callable[[], Any]]) -> Call:
    """The idiom that does something once for each set of arguments, such as a forward pass."""
    calls: dict[tuple[int, ...], tuple[Any, ...]] = {}

    def idiom(_: Any, *arguments: Any) -> Any:
        key = tuple(map(id, arguments))
        if key not in calls:
            calls[key] = prepare(*arguments), arguments  # Holding them keeps their ids apart.
        return calls[key][0]()

    return idiom


def float_leaves(arguments: list[Any]) -> Leaves:
    """A workload wants the gradient of each float tensor before dout."""
    dtypes = (str(getattr(each, "dtype", "")) for each in arguments[:-1])
    return tuple(place for place, dtype in enumerate(dtypes) if "float" in dtype)


def along(vector: Any, x: Any, axis: int) -> Any:
    """The vector, shaped to broadcast along that axis of x."""
    return vector.reshape([-1 if each == axis else 1 for each in range(x.ndim)])


def integer_copysign(library: Any, x: Any, y: Any) -> Any:
    """Where the library's own copysign would give floats."""
    return library.where((x ^ y) < 0, -x, x)


def _sum_to(terms: Any, x: Any) -> Any:
    if tuple(terms.shape) == tuple(x.shape):
        return terms
    shape = [1] * (terms.ndim - x.ndim) + list(x.shape)
    return terms.sum(tuple(i for i, length in enumerate(shape) if length == 1)).reshape(x.shape)


def _copysign_grad(library: Any, x: Any, y: Any, dout: Any) -> Any:
    signed = library.where(library.signbit(y), -dout, dout)
    return _sum_to(signed * library.sign(x), x), library.zeros_like(y)


def _copysign_grad_by_ratio(library: Any, x: Any, y: Any, dout: Any) -> Any:
    terms = library.where(x == 0, 0.0, dout * (library.copysign(x, y) / x))
    return _sum_to(terms, x), library.zeros_like(y)


def _where_grad(library: Any, condition: Any, x: Any, y: Any, dout: Any) -> Any:
    dx, dy = library.where(condition, dout, 0.0), library.where(condition, 0.0, dout)
    return _sum_to(dx, x), _sum_to(dy, y)


def masked_fill_grad(library: Any, x: Any, mask: Any, value: Any, dout: Any) -> Any:
    dvalue = library.where(mask, dout, 0.0).sum() if hasattr(value, "shape") else None
    return library.where(mask, 0.0, dout), dvalue


_BACKWARD: dict[str, Call] = {
    "negative_grad": lambda library, x, dout: (-dout,),
    "abs_grad": lambda library, x, dout: (dout * library.sign(x),),
    "where_grad": _where_grad,
    "masked_fill_grad": masked_fill_grad,
}


def shared_spellings(library: Any, mask_of: Call, operation: str) -> dict[str, Call]:
    """Functions of the operation's arguments. `mask_of(x, axis, index)` marks the slices."""

    def fill_by_mask(x: Any, axis: int, index: Any, value: Any) -> Any:
        return library.where(mask_of(x, axis, index), value, x)

    def fill_grad_by_mask(x: Any, axis: int, index: Any, value: Any, dout: Any) -> Any:
        return masked_fill_grad(library, x, mask_of(x, axis, index), value, dout)

    if operation == "copysign_grad":
        return {
            "formula": functools.partial(_copysign_grad, library),
            "formula by ratio": functools.partial(_copysign_grad_by_ratio, library),
        }
    if operation in _BACKWARD:
        return {"formula": functools.partial(_BACKWARD[operation], library)}
    by_mask: dict[str, Call] = {"index_fill": fill_by_mask, "index_fill_grad": fill_grad_by_mask}
    return {"mask and where": by_mask[operation]} if operation in by_mask else {}
