"""tinygrad. index_select and index_fill are subscripts with an index, as its users write them.

It has no as_strided, so other layouts than row-major are unsupported. It is lazy, so each call
realizes its result. That compiles a kernel for each new shape, on the CPU with clang.
"""

import functools
import importlib.metadata
import math
import os
import shutil
import subprocess
from typing import Any

import numpy as np
import numpy.typing as npt
from common import (
    ORDINARY_DTYPES,
    Call,
    Leaves,
    Settings,
    Unsupported,
    along_axis,
    dense_part,
    pairs,
)
from tinygrad import Device, Tensor, dtypes
from tinygrad.helpers import DEV, NUM_CPU_THREADS, PARALLEL

Array = npt.NDArray[Any]
settings = Settings()
COPIES_BUFFERS = True
DTYPES = [*ORDINARY_DTYPES, "float8_e4m3fn", "float8_e5m2"]

_FLOAT8 = {"float8_e4m3fn": dtypes.fp8e4m3, "float8_e5m2": dtypes.fp8e5m2}
_NAMES = {dtypes.bfloat16: "bfloat16"} | {dtype: name for name, dtype in _FLOAT8.items()}

# tinygrad unrolls a write over its indices. 128 take a second to compile, and 521 over twenty.
_MOST_UNROLLED = 64
# It reads through an index by comparing each index with each position, and 2^32 pairs take seconds.
_MOST_COMPARED = 2**28
# It compiles a kernel for each stage of a sorting network.
_MOST_SORTED = 64


def _compiler_version() -> str:
    compiler = os.environ.get("CC", "clang")
    if not shutil.which(compiler):
        raise Unsupported(f"tinygrad compiles its kernels with {compiler}, which is not installed")
    return f"{compiler} {subprocess.check_output([compiler, '-dumpversion'], text=True).strip()}"


def configure(threads: int) -> None:
    PARALLEL.value = 0  # A call has too few kernels to pay for a pool of compilers.
    if threads:
        NUM_CPU_THREADS.value = threads
    DEV.value = settings.device


def setup(variant: str, options: dict[str, str], threads: int) -> str:
    """The device is as in tinygrad's DEV, such as cuda or cpu:clang:x86_64,x86-64-v3."""
    settings.choose(variant, (), options)
    compiler = f" with {_compiler_version()}" if settings.is_on_host else ""
    try:
        configure(threads)
        renderer = Device[Device.DEFAULT].renderer
    except Exception as error:
        raise Unsupported(f"no device {settings.device}: {error}") from None
    if dtypes.float64 not in renderer.supported_dtypes():  # It emulates the others.
        DTYPES.remove("float64")
    return f"tinygrad {importlib.metadata.version('tinygrad')}{compiler} on {settings.device}"


@functools.cache
def _compiles_bfloat16() -> bool:
    try:
        Tensor(bytes(2), dtype=dtypes.bfloat16).neg().realize()
    except subprocess.CalledProcessError:
        return False
    return True


def _dtype(name: str) -> Any:
    if name == "bfloat16" and not _compiles_bfloat16():
        raise Unsupported("this clang has no __bf16, which tinygrad needs for bfloat16")
    return _FLOAT8[name] if name in _FLOAT8 else getattr(dtypes, name)


def make_view(buffer: Array, shape: list[int], strides: list[int], offset: int) -> Any:
    """As bytes, because Tensor() passes an array of rank 0 through a Python number."""
    return (
        Tensor(
            dense_part(buffer, shape, strides, offset, "tinygrad has no as_strided").tobytes(),
            dtype=_dtype(buffer.dtype.name),
        )
        .realize()
        .reshape(shape)
    )


def to_numpy(tensor: Any) -> Any:
    """Tensor.numpy() would widen bfloat16 and float8, so this reads the bytes."""
    if not isinstance(tensor, Tensor):
        return None
    if tensor.dtype in dtypes.weaks:  # A constant, which has no width until it is read.
        return tensor.numpy()
    data = bytes(tensor._data()) if tensor.numel() else b""
    return np.frombuffer(data, _NAMES.get(tensor.dtype, tensor.dtype.fmt)).reshape(tensor.shape)


def shares_memory(a: Any, b: Any) -> bool:
    return a.uop.base is b.uop.base


def _count_along(axis: Any, index: Any) -> int:
    """How many indices there are along the axis. A bad argument is for tinygrad to refuse."""
    shape = index.shape if isinstance(index, Tensor) else np.shape(index)
    has_axis = isinstance(axis, int) and -len(shape) <= axis < len(shape)
    return int(shape[axis] if has_axis else math.prod(shape))


def _require_few_indices(name: str, x: Any, *rest: Any) -> None:
    if (
        name in ("index_fill", "index_fill_", "scatter")
        and _count_along(*rest[:2]) > _MOST_UNROLLED
    ):
        raise Unsupported(f"a write through over {_MOST_UNROLLED} indices compiles too slowly")
    if (
        name in ("sort", "argsort", "top_k")
        and _count_along(rest[name == "top_k"], x) > _MOST_SORTED
    ):
        raise Unsupported(f"a sort of over {_MOST_SORTED} elements compiles too slowly")
    if (
        name in ("index_select", "gather", "scatter_add")
        and x.numel() * _count_along(*rest[:2]) > _MOST_COMPARED
    ):
        raise Unsupported("a read through so many indices of so long an x runs too slowly")


def _subscript(x: Any, axis: Any, index: Any) -> tuple[Any, ...]:
    if isinstance(axis, Tensor):
        raise Unsupported("a subscript needs the axis as a Python number")
    return along_axis(x, axis, index)


def _assign(x: Any, axis: Any, index: Any, value: Any) -> Any:
    x[_subscript(x, axis, index)] = value
    return x


# The rest are methods with our name and our order of operands.
_CALLS: dict[str, Call] = {
    "negative": Tensor.neg,
    "index_fill": lambda x, *rest: _assign(x.clone(), *rest),
    "index_fill_": _assign,
    "index_select": lambda x, axis, index: x[_subscript(x, axis, index)],
    "astype": lambda x, dtype: x.cast(_dtype(dtype)),
    "subtract": Tensor.sub,
    "multiply": Tensor.mul,
    "divide": Tensor.div,
    "floor_divide": lambda x, y: x // y,
    "remainder": lambda x, y: x % y,
    "equal": Tensor.eq,
    "not_equal": Tensor.ne,
    "less": lambda x, y: x < y,
    "less_equal": lambda x, y: x <= y,
    "greater": lambda x, y: x > y,
    "greater_equal": lambda x, y: x >= y,
    "bitwise_left_shift": Tensor.lshift,
    "bitwise_right_shift": Tensor.rshift,
    "concat": lambda x, y, axis: x.cat(y, dim=axis),
    "tile": Tensor.repeat,
    "pad": lambda x, widths, value: x.pad(pairs(widths), value=value),
    "scatter_add": lambda x, axis, index, src: x.scatter_reduce(axis, index, src, "sum"),
    "cumulative_sum": Tensor.cumsum,
    "sort": lambda x, axis, descending: x.sort(axis, descending)[0],
    "top_k": Tensor.topk,
    "var": lambda x, axis, correction: x.var(axis, correction=correction),
    "layer_norm": lambda x, weight, bias, eps: x.layernorm(eps=eps) * weight + bias,
    "conv2d": lambda x, weight, stride, padding, dilation, groups: x.conv2d(
        weight, None, groups, stride, dilation, padding
    ),
    "max_pool2d": lambda x, size, stride, *rest: x.max_pool2d(size, stride, 1, *rest),
    "avg_pool2d": lambda x, size, stride, *rest: x.avg_pool2d(size, stride, 1, *rest),
    "attention": lambda q, k, v, causal: q.scaled_dot_product_attention(
        k, v, is_causal=causal, enable_gqa=True
    ),
}


def has_function(name: str) -> bool:
    return name in _CALLS or (not name.endswith("_") and hasattr(Tensor, name))


def _spelled(name: str) -> Any:
    return _CALLS.get(name) or getattr(Tensor, name)


def call_function(name: str, *operands: Any) -> Any:
    _require_few_indices(name, *operands)
    if name == "top_k":
        return tuple(each.realize() for each in _spelled(name)(*operands))
    return _spelled(name)(*operands).realize()


def _gradients(forward: Call, leaves: Leaves, *arguments: Any) -> Any:
    *operands, dout = arguments
    found = forward(*operands).gradient(*(operands[i] for i in leaves), gradient=dout)
    Tensor.realize(*found)
    return tuple(found)


def call_gradient(name: str, leaves: Leaves, *arguments: Any) -> Any:
    _require_few_indices(name, *arguments)
    return _gradients(_spelled(name), leaves, *arguments)
