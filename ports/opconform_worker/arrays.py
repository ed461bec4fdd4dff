"""NumPy, imported at its first use. The port must be free to configure or replace it first."""

from __future__ import annotations

import importlib
import zlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np
    import numpy.typing as npt

    Array = npt.NDArray[Any]
else:

    class _DeferredNumPy:
        def __getattr__(self, name: str) -> Any:
            setattr(self, name, getattr(importlib.import_module("numpy"), name))
            return getattr(self, name)

    np, Array = _DeferredNumPy(), Any

__all__ = ["ML_DTYPES", "Array", "copy_bits", "digest", "np", "same_bits", "strided_view"]

ML_DTYPES = ("bfloat16", "float8_e4m3fn", "float8_e5m2")  # NumPy has them from that package.


def _bits(array: Array) -> Array:
    return array.view(f"u{array.itemsize}")


def _same_place(a: Array, b: Array) -> bool:
    return (a.ctypes.data, a.strides) == (b.ctypes.data, b.strides)


def strided_view(buffer: Array, shape: list[int], strides: list[int], offset: int) -> Array:
    raw, width = _bits(buffer), buffer.itemsize
    view: Array = np.ndarray(shape, raw.dtype, raw, offset * width, [s * width for s in strides])
    return view.view(buffer.dtype)


def copy_bits(source: Array, target: Array) -> None:
    if not _same_place(source, target):
        np.copyto(_bits(target), _bits(source))


def same_bits(a: Array, b: Array) -> bool:
    if (a.dtype, a.shape) != (b.dtype, b.shape):
        return False
    return _same_place(a, b) or bool(np.array_equal(_bits(a), _bits(b)))


def digest(array: Array) -> int:
    return zlib.crc32(array.tobytes())
