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
    ORDINARY_DTYPES,
    Call,
    Leaves,
    Settings,
    Unsupported,
    along_axis,
    dtype_name,
    dtypes_of_device,
    pairs,
    with_leaves,
)
from mlx import nn

Array = npt.NDArray[Any]
Tensor = mx.array
settings = Settings()
COPIES_BUFFERS = True
DTYPES = list(ORDINARY_DTYPES)


def configure(threads: int) -> None:
    mx.set_default_device(_device())


def _device() -> Any:
    return mx.Device(
        mx.cpu if settings.is_on_host else mx.gpu, int(settings.device.partition(":")[2] or 0)
    )


def setup(variant: str, options: dict[str, str], threads: int) -> str:
    settings.choose(variant, (), options)
    if settings.device.partition(":")[0] not in ("cpu", "gpu", "cuda") or not mx.is_available(
        _device()
    ):
        raise Unsupported(f"no device {settings.device}")
    configure(threads)
    if not settings.is_on_host:
        DTYPES[:] = dtypes_of_device(lambda array: mx.eval(from_numpy(array)), ORDINARY_DTYPES)
    return f"MLX {mx.__version__} on {settings.device}"


def _dtype(name: str) -> Any:
    if name not in ORDINARY_DTYPES:
        raise Unsupported(f"it has no {name}")
    return getattr(mx, "bool_" if name == "bool" else name)


def _evaluated(arrays: Any) -> Any:
    mx.eval(arrays)
    return arrays


def from_numpy(buffer: Array) -> Any:
    """As integers, because mx.array() would narrow float64 to float32."""
    return mx.array(buffer.view(f"u{buffer.itemsize}")).view(_dtype(buffer.dtype.name))


def _reversed_view(buffer: Any, shape: list[int], strides: list[int], offset: int) -> Any:
    """as_strided() does not promise to take a negative stride, so a slice reverses that axis."""
    lowest = offset + sum(min(0, stride * max(0, n - 1)) for n, stride in zip(shape, strides))
    view = mx.as_strided(buffer, shape, [abs(stride) for stride in strides], lowest)
    return view[tuple(slice(None, None, -1 if stride < 0 else 1) for stride in strides)]


def make_view(buffer: Any, shape: list[int], strides: list[int], offset: int) -> Any:
    if min(strides, default=0) < 0:
        return _evaluated(_reversed_view(buffer, shape, strides, offset))
    return _evaluated(mx.as_strided(buffer, shape, strides, offset))


def to_numpy(tensor: Any) -> Any:
    if not isinstance(tensor, Tensor):
        return None
    if dtype_name(tensor) == "bfloat16":
        return np.asarray(tensor.view(mx.uint16)).view("bfloat16")
    return np.asarray(tensor)


def _assign(x: Any, axis: Any, index: Any, value: Any) -> Any:
    x[along_axis(x, axis, index)] = value
    return x


def _scatter(x: Any, axis: Any, index: Any, src: Any) -> Any:
    if not isinstance(src, Tensor):
        raise Unsupported("put_along_axis takes no number")
    return mx.put_along_axis(x, index, src, axis)


def _require_ascending(axis: int, descending: bool) -> int:
    if descending:
        raise Unsupported("it sorts only in ascending order")
    return axis


def _signed(positions: Any) -> Any:
    """MLX gives them as uint32."""
    return positions.view(mx.int32)


def _require_floats(x: Any) -> Any:
    if not mx.issubdtype(x.dtype, mx.floating):
        raise Unsupported("its matmul takes only floats")
    return x


def _conv2d(x: Any, weight: Any, *rest: Any) -> Any:
    """Its channels come last."""
    if x.dtype == mx.float64:
        raise Unsupported("its convolutions refuse float64, or narrow it")
    return mx.moveaxis(mx.conv2d(mx.moveaxis(x, 1, 3), mx.moveaxis(weight, 1, 3), *rest), 3, 1)


# The rest have our name and our order of operands.
_CALLS: dict[str, Call] = {
    "index_fill": lambda x, axis, index, value: _assign(copy.copy(x), axis, index, value),
    "index_fill_": _assign,
    "index_select": lambda x, axis, index: mx.take(x, index, axis),
    "gather": lambda x, axis, index: mx.take_along_axis(x, index, axis),
    "scatter": _scatter,
    "astype": lambda x, dtype: x.astype(_dtype(dtype)),
    "bitwise_left_shift": mx.left_shift,
    "bitwise_right_shift": mx.right_shift,
    "concat": lambda x, y, axis: mx.concatenate([x, y], axis),
    "pad": lambda x, widths, value: mx.pad(x, pairs(widths), constant_values=value),
    "index_add": lambda x, axis, index, src: x.at[along_axis(x, axis, index)].add(src),
    "cumulative_sum": mx.cumsum,
    "sort": lambda x, axis, descending: mx.sort(x, _require_ascending(axis, descending)),
    "argsort": lambda x, axis, descending: _signed(
        mx.argsort(x, _require_ascending(axis, descending))
    ),
    "argmax": lambda x, axis: _signed(mx.argmax(x, axis)),
    "argmin": lambda x, axis: _signed(mx.argmin(x, axis)),
    "searchsorted": lambda x, values, side: _signed(mx.searchsorted(x, values, side)),
    "silu": nn.silu,
    "gelu": lambda x, approximate: nn.gelu_approx(x) if approximate == "tanh" else nn.gelu(x),
    "var": lambda x, axis, correction: mx.var(x, axis, ddof=correction),
    "log_softmax": nn.log_softmax,
    "layer_norm": mx.fast.layer_norm,
    "rms_norm": mx.fast.rms_norm,
    "matmul": lambda x, y: mx.matmul(_require_floats(x), y),
    "conv2d": _conv2d,
    "attention": lambda q, k, v, causal: mx.fast.scaled_dot_product_attention(
        q, k, v, scale=q.shape[-1] ** -0.5, mask="causal" if causal else None
    ),
}


def has_function(name: str) -> bool:
    return name in _CALLS or (not name.endswith("_") and hasattr(mx, name))


def _spelled(name: str) -> Any:
    return _CALLS.get(name) or getattr(mx, name)


def call_function(name: str, *operands: Any) -> Any:
    return _evaluated(_spelled(name)(*operands))


def _gradients(forward: Call, leaves: Leaves, *arguments: Any) -> Any:
    *operands, dout = arguments
    _, found = mx.vjp(with_leaves(forward, operands, leaves), [operands[i] for i in leaves], [dout])
    return tuple(found)


def call_gradient(name: str, leaves: Leaves, *arguments: Any) -> Any:
    return _evaluated(_gradients(_spelled(name), leaves, *arguments))
