"""Turns the values that native.c does not take as they are into ones that it does."""

import ctypes
from typing import Any

import ml_dtypes  # noqa: F401 (It gives NumPy the names of bfloat16 and the float8s.)
import numpy as np
import numpy.typing as npt

from opconform._native import DTYPES, NUMBERS

Array = npt.NDArray[Any]

_BLOCK_ARGUMENTS = 5  # Of an oc_block_function. An element's function has one.
_DLPACK_CODES = {
    0: "int8 int16 int32 int64",
    1: "uint8 uint16 uint32 uint64",
    2: "float16 float32 float64 longdouble",
    4: "bfloat16",
    5: "complex64 complex128",
    6: "bool",
    10: "float8_e4m3fn",
    12: "float8_e5m2",
}
NUMBERS.update(
    (dtype, code + 256 * 8 * dtype.itemsize)
    for code, names in _DLPACK_CODES.items()
    for dtype in map(np.dtype, names.split())
)
DTYPES.update((number, dtype) for dtype, number in NUMBERS.items())


def _unmasked(value: Any, label: str) -> Any:
    if isinstance(value, np.ma.MaskedArray):
        raise TypeError(f"{label} is a masked array, and the kernels would ignore its mask")
    return value


def _element(result: Any, dtype: np.dtype[Any]) -> bytes:
    """What f returned, as an element. NumPy's own cast would wrap its scalars around."""
    _unmasked(result, "the result of f")
    is_number = isinstance(result, int | float | np.generic | np.ndarray) and not np.ndim(result)
    if not is_number or np.iscomplexobj(result):
        raise TypeError(f"f must return one number, not {result!r}")
    if dtype.kind in "iu" and not np.iinfo(dtype).min <= int(result) <= np.iinfo(dtype).max:
        raise OverflowError(f"f returned {result}, which is out of bounds for {dtype}")
    return np.array(result, dtype).tobytes()


def _known(dtype: np.dtype[Any], label: str) -> np.dtype[Any]:
    if not dtype.isnative:
        raise ValueError(f"{label} is byte-swapped ({dtype.str})")
    if dtype not in NUMBERS:
        raise TypeError(f"{label} is of {dtype}, which the library does not have")
    return dtype


def _whole_elements(array: Array, label: str) -> Array:
    width = _known(array.dtype, label).itemsize
    axes = zip(array.shape, array.strides, strict=True)
    if array.size and any(n > 1 and stride % width for n, stride in axes):
        raise ValueError(f"{label} is misaligned: its strides {array.strides} split its elements")
    return array


def _capsule(tensor: Any) -> Any:
    """The protocol has a consumer ask twice, since older producers know no version."""
    try:
        return tensor.__dlpack__(max_version=(1, 0))
    except TypeError:
        return tensor.__dlpack__()


def coerced(takes: str, value: Any, label: str) -> Any:
    """As an array, a DLPack capsule, a Python number, a dtype, or what read_function() takes."""
    _unmasked(value, label)
    if takes == "dtype":
        if value is None:  # NumPy would read it as float64.
            raise TypeError(f"{label} must name a dtype, not None")
        return _known(np.dtype(value), label)
    if takes == "function":
        if not callable(value):
            raise TypeError(f"{label} must be callable, not {type(value).__name__}")
        if len(getattr(value, "argtypes", None) or ()) == _BLOCK_ARGUMENTS:
            if not value:
                raise ValueError(f"{label} is a null pointer")
            return ctypes.c_void_p.from_buffer(value).value
        return value, _element
    if takes == "int":
        if isinstance(value, bool) or not isinstance(value, int | np.integer):
            raise TypeError(f"{label} must be an int, not {type(value).__name__}")
        return int(value)
    if not isinstance(value, np.ndarray) and hasattr(value, "__dlpack__"):
        return _capsule(value)
    if takes == "operand" and not isinstance(value, np.ndarray):
        number = value.item() if isinstance(value, np.generic) else value
        if not isinstance(number, int | float):
            raise TypeError(
                f"{label} must be an array or a real number, not {type(value).__name__}"
            )
        return number
    if takes == "indices" and isinstance(value, list | tuple):
        value = np.array(value, None if value else np.int64)
    if not isinstance(value, np.ndarray | np.generic) or (
        takes == "output" and isinstance(value, np.generic)
    ):
        raise TypeError(f"{label} must be an array, not {type(value).__name__}")
    if takes == "output" and not value.flags.writeable:
        raise ValueError(f"{label} is read-only")
    return _whole_elements(np.asarray(value), label)
