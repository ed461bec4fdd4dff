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
    LEAVES,
    ORDINARY_DTYPES,
    Call,
    Settings,
    Unsupported,
    along_axis,
    dense_part,
    functions,
    in_order,
)
from tinygrad import Device, Tensor, dtypes
from tinygrad.helpers import DEV, NUM_CPU_THREADS, PARALLEL

Array = npt.NDArray[Any]
settings = Settings()
COPIES_BUFFERS = True

_DTYPES = {"float8_e4m3fn": dtypes.fp8e4m3, "float8_e5m2": dtypes.fp8e5m2} | {
    name: getattr(dtypes, name) for name in ORDINARY_DTYPES
}
_NAMES = {dtype: name for name, dtype in _DTYPES.items()}
DTYPES = list(_DTYPES)

# tinygrad unrolls a write over its indices. 128 take a second to compile, and 521 over twenty.
_MOST_UNROLLED = 64
# It reads through an index by comparing each index with each position, and 2^32 pairs take seconds.
_MOST_COMPARED = 2**28


def _compiler_version() -> str:
    compiler = os.environ.get("CC", "clang")
    if not shutil.which(compiler):
        raise Unsupported(f"tinygrad compiles its kernels with {compiler}, which is not installed")
    return f"{compiler} {subprocess.check_output([compiler, '-dumpversion'], text=True).strip()}"


def setup(variant: str, options: dict[str, str], threads: int) -> str:
    """The device is as in tinygrad's DEV, such as cuda or cpu:clang:x86_64,x86-64-v3."""
    settings.choose(variant, (), options)
    compiler = f" with {_compiler_version()}" if settings.is_on_host else ""
    PARALLEL.value = 0  # A call has too few kernels to pay for a pool of compilers.
    if threads:
        NUM_CPU_THREADS.value = threads
    try:
        DEV.value = settings.device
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
    return _DTYPES[name]


def make_view(buffer: Array, shape: list[int], strides: list[int], offset: int) -> Any:
    """As bytes, because Tensor() passes an array of rank 0 through a Python number."""
    array = dense_part(buffer, shape, strides, offset, "tinygrad has no as_strided")
    return Tensor(array.tobytes(), dtype=_dtype(array.dtype.name)).realize().reshape(shape)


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


def _writing(write: Call) -> Call:
    def limited(x: Any, axis: Any, index: Any, value: Any) -> Any:
        if _count_along(axis, index) > _MOST_UNROLLED:
            raise Unsupported(f"a write through over {_MOST_UNROLLED} indices compiles too slowly")
        return write(x, axis, index, value)

    return limited


def _reading(read: Call) -> Call:
    def limited(x: Any, axis: Any, index: Any) -> Any:
        if x.numel() * _count_along(axis, index) > _MOST_COMPARED:
            raise Unsupported("a read through so many indices of so long an x runs too slowly")
        return read(x, axis, index)

    return limited


def _subscript(x: Any, axis: Any, index: Any) -> tuple[Any, ...]:
    if isinstance(axis, Tensor):
        raise Unsupported("a subscript needs the axis as a Python number")
    return along_axis(x, axis, index)


@_writing
def _assign(x: Any, axis: Any, index: Any, value: Any) -> Any:
    x[_subscript(x, axis, index)] = value
    return x


def index_fill_(x: Any, axis: Any, index: Any, value: Any) -> None:
    _assign(x, axis, index, value).realize()


_SPELLINGS: dict[str, Call] = {
    "copysign": Tensor.copysign,
    "negative": Tensor.neg,
    "abs": Tensor.abs,
    "where": Tensor.where,
    "masked_fill": Tensor.masked_fill,
    "index_fill": lambda x, *rest: _assign(x.clone(), *rest),
    "index_select": _reading(lambda x, axis, index: x[_subscript(x, axis, index)]),
    "gather": _reading(Tensor.gather),
    "scatter": _writing(Tensor.scatter),
    "astype": lambda x, dtype: x.cast(_dtype(dtype)),
}


def _forward(name: str, *operands: Any) -> Any:
    return _SPELLINGS[name](*operands).realize()


def _gradient(name: str, *arguments: Any) -> tuple[Any, ...]:
    *operands, dout = arguments
    places = [place for place in LEAVES[name] if isinstance(operands[place], Tensor)]
    found = _SPELLINGS[name](*operands).gradient(*(operands[i] for i in places), gradient=dout)
    Tensor.realize(*found)
    return in_order(name, places, found)


globals().update(functions({"": _forward, "_grad": _gradient}, _SPELLINGS))
