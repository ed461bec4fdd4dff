"""libopconform through ctypes: core/binding.h, and the types of opconform_port.h."""

import ctypes
import functools
import itertools
from collections.abc import Iterator
from ctypes import POINTER, byref, c_int, c_int64, c_uint8, c_uint16, c_uint64, c_void_p
from typing import Any

import ml_dtypes  # noqa: F401 (It gives NumPy the names of bfloat16 and the float8s.)
import numpy as np
import numpy.typing as npt

from opconform._paths import LIBRARY

Array = npt.NDArray[Any]

_DL_CPU = 1
_DL_CODES_BY_KIND = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}
_DL_CODES_BY_NAME = {"bfloat16": 4, "float8_e4m3fn": 10, "float8_e5m2": 12}
_BOOL, _INT, _FLOAT, _TENSOR, _FUNCTION, _DTYPE, _TUPLE, _WORD = range(1, 9)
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


_Element: Any = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p, c_void_p)
_Output: Any = ctypes.CFUNCTYPE(c_void_p, c_void_p, c_int, DataType, c_int, POINTER(c_int64))


class _Function(ctypes.Structure):
    _fields_ = (("name", c_void_p), ("element", _Element), ("block", c_void_p), ("user", c_void_p))


class _Argument(ctypes.Structure):
    _fields_ = (
        ("kind", c_int),
        ("needs_grad", ctypes.c_bool),
        ("integer", c_int64),
        ("real", ctypes.c_double),
        ("tensor", POINTER(_Tensor)),
        ("function", POINTER(_Function)),
        ("dtype", DataType),
        ("count", c_int),
        ("integers", POINTER(c_int64)),
        ("word", ctypes.c_char_p),
    )


class _Call(ctypes.Structure):
    _fields_ = (
        ("operation", ctypes.c_char_p),
        ("argument_count", c_int),
        ("arguments", POINTER(POINTER(_Argument))),
        ("output", _Output),
        ("message", ctypes.c_char * 512),
        ("function_status", c_int),
        ("is_repeated", ctypes.c_bool),
    )


_library = ctypes.CDLL(str(LIBRARY))
_library.oc_backend_reference.restype = _library.oc_backend_cpu.restype = c_void_p
_library.oc_context_error.restype = ctypes.c_char_p
_library.oc_private_describe.restype = ctypes.c_bool
_BACKENDS = {"cpu": _library.oc_backend_cpu(), "reference": _library.oc_backend_reference()}


def operations() -> Iterator[list[list[str]]]:
    """Of each: the names of its forms, then each operand's name, what it takes and its gradient."""
    text = ctypes.create_string_buffer(512)
    for number in itertools.count():
        if not _library.oc_private_describe(number, text):
            return
        yield [part.split() for part in text.value.decode().split(";")]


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


def numpy_dtype(given: DataType) -> np.dtype[Any]:
    names = {code: f"{kind}{given.bits // 8}" for kind, code in _DL_CODES_BY_KIND.items()}
    return np.dtype((names | {code: name for name, code in _DL_CODES_BY_NAME.items()})[given.code])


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


def argument(value: Any, name: str) -> Any:
    """A pointer to an argument, as a port takes it."""
    if value is None:
        made = _Argument()
    elif isinstance(value, tuple):
        made = _Argument(_TUPLE, count=len(value), integers=(c_int64 * len(value))(*value))
    elif isinstance(value, str):
        made = _Argument(_WORD, word=value.encode())
    elif isinstance(value, np.ndarray):
        made = _Argument(_TENSOR, tensor=tensor(value, name))
    elif isinstance(value, np.dtype):
        made = _Argument(_DTYPE, dtype=data_type(value, name))
    elif callable(value):
        made = _Argument(_FUNCTION, function=ctypes.pointer(_Function(element=_Element(value))))
    elif isinstance(value, float):
        made = _Argument(_FLOAT, real=value)
    elif -(2**63) <= value < 2**63:
        made = _Argument(_BOOL if isinstance(value, bool) else _INT, integer=value)
    else:
        raise OverflowError(f"{name} = {value} does not fit in 64 bits")
    return ctypes.pointer(made)


def call(backend: str, name: str, arguments: list[Any], output: Any) -> None:
    """Raises the library's message if the status is one of its own failures."""
    pointers = (POINTER(_Argument) * len(arguments))(*arguments)
    made, context = _Call(name.encode(), len(arguments), pointers, _Output(output)), c_void_p()
    if _library.oc_context_create(c_void_p(_BACKENDS[backend]), byref(context)) != 0:
        raise MemoryError("no memory for a context")
    try:
        status = _library.oc_private_call(context, byref(made))
        if status < 0:
            raise _ERRORS.get(status, RuntimeError)(_library.oc_context_error(context).decode())
    finally:
        _library.oc_context_destroy(context)
