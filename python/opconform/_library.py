"""libopconform through ctypes: its types, and a call with a context of its own."""

import ctypes
import functools
from ctypes import POINTER, byref, c_int, c_int64, c_uint8, c_uint16, c_uint64, c_void_p
from typing import Any

import ml_dtypes  # noqa: F401 (It gives NumPy the names of bfloat16 and the float8s.)
import numpy as np
import numpy.typing as npt

from opconform._paths import LIBRARY

Array = npt.NDArray[Any]
ElementFunction: Any = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p, c_void_p)

_DL_CPU = 1
_DL_CODES_BY_KIND = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}
_DL_CODES_BY_NAME = {"bfloat16": 4, "float8_e4m3fn": 10, "float8_e5m2": 12}
_OPERAND_BOOL, _OPERAND_INT, _OPERAND_FLOAT, _OPERAND_TENSOR = range(1, 5)
_ERRORS: dict[int, type[Exception]] = {-1: ValueError, -2: MemoryError}


class DataType(ctypes.Structure):
    _fields_ = (("code", c_uint8), ("bits", c_uint8), ("lanes", c_uint16))


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int),
        ("device_id", c_int),
        ("ndim", c_int),
        ("dtype", DataType),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


class _Operand(ctypes.Structure):
    """The union is given as its bits, because ctypes cannot pass a union by value."""

    _fields_ = (("kind", c_int), ("bits", c_int64))


_library = ctypes.CDLL(str(LIBRARY))
_library.oc_backend_reference.restype = _library.oc_backend_cpu.restype = c_void_p
_library.oc_context_error.restype = ctypes.c_char_p


@functools.cache
def _code_of(dtype: np.dtype[Any]) -> int | None:
    if dtype.name in _DL_CODES_BY_NAME:
        return _DL_CODES_BY_NAME[dtype.name]
    # Other packages' dtypes may claim one of NumPy's kinds.
    is_known = issubclass(dtype.type, np.number | np.bool_) and dtype.itemsize <= 16
    return _DL_CODES_BY_KIND.get(dtype.kind) if is_known else None


def data_type(dtype: np.dtype[Any], name: str) -> DataType:
    code = _code_of(dtype)
    if code is None:
        raise TypeError(f"{name} is of {dtype}, which the library does not have")
    if not dtype.isnative:
        raise ValueError(f"{name} is byte-swapped ({dtype.str})")
    return DataType(code, 8 * dtype.itemsize, 1)


def tensor(array: Array, name: str) -> Any:
    """A pointer to a DLTensor on the array's own memory, which the caller must keep alive."""
    dtype, width = data_type(array.dtype, name), array.itemsize
    if array.size and any(
        n > 1 and s % width for n, s in zip(array.shape, array.strides, strict=True)
    ):
        raise ValueError(f"{name} is misaligned: its strides {array.strides} split its elements")
    axes = c_int64 * array.ndim
    shape, strides = axes(*array.shape), axes(*(stride // width for stride in array.strides))
    return ctypes.pointer(_Tensor(array.ctypes.data, _DL_CPU, 0, array.ndim, dtype, shape, strides))


def integer(value: int, name: str) -> c_int64:
    if not -(2**63) <= value < 2**63:
        raise OverflowError(f"{name} = {value} does not fit in 64 bits")
    return c_int64(value)


def operand(value: Array | bool | int | float, name: str) -> _Operand:
    if isinstance(value, bool):
        return _Operand(_OPERAND_BOOL, value)
    if isinstance(value, int):
        return _Operand(_OPERAND_INT, integer(value, name))
    if isinstance(value, float):
        return _Operand(_OPERAND_FLOAT, c_int64.from_buffer(ctypes.c_double(value)))
    pointer = tensor(value, name)
    made = _Operand(_OPERAND_TENSOR, ctypes.addressof(pointer.contents))
    made.keeps_alive = pointer
    return made


def call(backend: str, function: str, *arguments: Any) -> None:
    """Raises the library's message if the status is one of its own failures."""
    context, table = c_void_p(), c_void_p(getattr(_library, f"oc_backend_{backend}")())
    if _library.oc_context_create(table, byref(context)) != 0:
        raise MemoryError("no memory for a context")
    try:
        status = getattr(_library, function)(context, *arguments)
        if status < 0:
            raise _ERRORS.get(status, RuntimeError)(_library.oc_context_error(context).decode())
    finally:
        _library.oc_context_destroy(context)
