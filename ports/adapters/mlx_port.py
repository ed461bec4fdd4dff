"""MLX. index_fill is an assignment through an index array, as its users write it.

MLX is lazy, so each call evaluates its result: an error belongs to the call that caused it.
"""

import copy
from typing import Any

import ml_dtypes  # noqa: F401 - NumPy learns its dtypes' names from it.
import mlx.core as mx
import numpy as np
import numpy.typing as npt
from common import (
    LEAVES,
    ORDINARY_DTYPES,
    Call,
    Settings,
    Unsupported,
    along_axis,
    dtypes_of_device,
    functions,
    in_order,
    with_leaves,
)

Array = npt.NDArray[Any]
settings = Settings()
COPIES_BUFFERS = True

_DTYPES = {name: getattr(mx, "bool_" if name == "bool" else name) for name in ORDINARY_DTYPES}
DTYPES = list(_DTYPES)


def setup(variant: str, options: dict[str, str], threads: int) -> str:
    settings.choose(variant, (), options)
    name, _, number = settings.device.partition(":")
    kind = {"cpu": mx.cpu, "gpu": mx.gpu, "cuda": mx.gpu}.get(name)
    if kind is None or not mx.is_available(device := mx.Device(kind, int(number or 0))):
        raise Unsupported(f"no device {settings.device}")
    mx.set_default_device(device)
    if not settings.is_on_host:
        DTYPES[:] = dtypes_of_device(lambda array: mx.eval(from_numpy(array)), _DTYPES)
    return f"MLX {mx.__version__} on {settings.device}"


def from_numpy(buffer: Array) -> Any:
    """As integers, because mx.array() would narrow float64 to float32."""
    return mx.array(buffer.view(f"u{buffer.itemsize}")).view(_DTYPES[buffer.dtype.name])


def make_view(buffer: Any, shape: list[int], strides: list[int], offset: int) -> Any:
    """as_strided() does not promise to take a negative stride, so a slice reverses that axis."""
    lowest = offset + sum(min(0, stride * max(0, n - 1)) for n, stride in zip(shape, strides))
    view = mx.as_strided(buffer, shape, [max(stride, -stride) for stride in strides], lowest)
    if any(stride < 0 for stride in strides):
        view = view[tuple(slice(None, None, -1 if stride < 0 else 1) for stride in strides)]
    mx.eval(view)
    return view


def to_numpy(tensor: Any) -> Any:
    if not isinstance(tensor, mx.array):
        return None
    if tensor.dtype == mx.bfloat16:
        return np.asarray(tensor.view(mx.uint16)).view("bfloat16")
    return np.asarray(tensor)


def _assign(x: Any, axis: Any, index: Any, value: Any) -> Any:
    x[along_axis(x, axis, index)] = value
    return x


def index_fill_(x: Any, axis: Any, index: Any, value: Any) -> None:
    mx.eval(_assign(x, axis, index, value))


def _scatter(x: Any, axis: Any, index: Any, src: Any) -> Any:
    if not isinstance(src, mx.array):
        raise Unsupported("put_along_axis takes no number")
    return mx.put_along_axis(x, index, src, axis)


def _astype(x: Any, dtype: str) -> Any:
    if dtype not in _DTYPES:
        raise Unsupported(f"it has no {dtype}")
    return x.astype(_DTYPES[dtype])


_SPELLINGS: dict[str, Call] = {
    "negative": mx.negative,
    "abs": mx.abs,
    "where": mx.where,
    "index_fill": lambda x, *rest: _assign(copy.copy(x), *rest),
    "index_select": lambda x, axis, index: mx.take(x, index, axis),
    "gather": lambda x, axis, index: mx.take_along_axis(x, index, axis),
    "scatter": _scatter,
    "astype": _astype,
}


def _forward(name: str, *operands: Any) -> Any:
    result = _SPELLINGS[name](*operands)
    mx.eval(result)
    return result


def _gradient(name: str, *arguments: Any) -> tuple[Any, ...]:
    *operands, dout = arguments
    places = [place for place in LEAVES[name] if isinstance(operands[place], mx.array)]
    forward = with_leaves(_SPELLINGS[name], operands, places)
    _, found = mx.vjp(forward, [operands[place] for place in places], [dout])
    mx.eval(found)
    return in_order(name, places, found)


globals().update(functions({"": _forward, "_grad": _gradient}, _SPELLINGS))
