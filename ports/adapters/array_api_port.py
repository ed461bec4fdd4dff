"""Any namespace of the Array API standard, as array-api:MODULE.

Arrays go in through its asarray(), which is free to narrow a dtype or to copy a view. Where it
does, the case is unsupported, since the call would not be the one that the case means. The standard
has no in-place forms and no gradients.
"""

import functools
import importlib
import sys
from typing import Any

import numpy as np
import numpy.typing as npt
from common import Unsupported, functions, is_row_major
from numpy.lib.stride_tricks import as_strided

Array = npt.NDArray[Any]
xp: Any = None

_STANDARD_NAMES = {"index_select": "take", "gather": "take_along_axis"} | {
    name: name for name in ("copysign", "signbit", "negative", "abs", "where", "astype")
}
# NumPy's letters for the kinds of x that the standard leaves out, though a namespace may have them.
_OPTIONAL_KINDS = {"copysign": "biu", "signbit": "biu", "abs": "b"}


def setup(variant: str, options: dict[str, str], threads: int) -> str:
    global xp
    if not variant:
        raise ValueError("name the namespace's module, as in array-api:array_api_strict")
    xp = importlib.import_module(variant)
    present = [name for name, own in _STANDARD_NAMES.items() if hasattr(xp, own)]
    if not present or not hasattr(xp, "asarray"):
        raise ValueError(f"{variant} is not an Array API namespace")
    globals().update(functions({"": _forward}, present))
    package = sys.modules[variant.partition(".")[0]]
    return f"{variant} {getattr(package, '__version__', '')}".strip()


def to_numpy(tensor: Any) -> Any:
    if hasattr(tensor, "__dlpack__") and not isinstance(tensor, np.ndarray):
        return np.from_dlpack(tensor)
    return np.asarray(tensor) if hasattr(tensor, "__array__") else None


@functools.cache
def _dtype(name: str) -> Any:
    """The namespace's dtype of that name, if arrays of it go in and come out with every bit."""
    if not hasattr(xp, name):
        raise Unsupported(f"it has no {name}")
    # Each byte beside each other, which gives subnormals, and NaNs of both kinds with payloads.
    pairs = np.arange(2**16, dtype=np.uint16)
    sent = pairs % 2 == 1 if name == "bool" else pairs.repeat(8).view(name)
    try:
        back = to_numpy(xp.asarray(sent, dtype=getattr(xp, name)))
    except Exception as error:
        raise Unsupported(f"it cannot exchange {name} with NumPy: {error}") from None
    if back is None or back.dtype != sent.dtype or back.tobytes() != sent.tobytes():
        raise Unsupported(f"its asarray() does not keep the bits of {name}")
    return getattr(xp, name)


def _long_strides(array: Array) -> list[int]:
    return [stride for length, stride in zip(array.shape, array.strides) if length > 1]


def make_view(buffer: Array, shape: list[int], strides: list[int], offset: int) -> Any:
    dtype, width = _dtype(buffer.dtype.name), buffer.itemsize
    bits = buffer[offset:].view(f"u{width}")  # as_strided() would forget a dtype of ml_dtypes.
    view = as_strided(bits, shape, [stride * width for stride in strides]).view(buffer.dtype)
    if not offset and is_row_major(shape, strides):
        return xp.asarray(view, dtype=dtype)
    try:
        tensor = xp.asarray(view, dtype=dtype)
    except (BufferError, ValueError) as error:
        raise Unsupported(f"its asarray() refuses this view: {error}") from None
    back = to_numpy(tensor)
    if (back.ctypes.data, _long_strides(back)) != (view.ctypes.data, _long_strides(view)):
        raise Unsupported("its asarray() copies a view")
    return tensor


def _call(name: str, x: Any, *rest: Any) -> Any:
    function = getattr(xp, _STANDARD_NAMES[name])
    if name == "astype":
        return function(x, _dtype(*rest))
    if name in ("index_select", "gather"):
        axis, index = rest
        return function(x, index, axis=axis)
    return function(x, *rest)


def _forward(name: str, x: Any, *rest: Any) -> Any:
    try:
        result = _call(name, x, *rest)
    except TypeError:
        array = to_numpy(x)
        if array is not None and array.dtype.kind in _OPTIONAL_KINDS.get(name, ""):
            raise Unsupported(f"it has no {name} of {array.dtype}") from None
        raise
    # Without DLPack an array may be lazy, as Dask's is. An error in computing it is this call's.
    is_lazy = hasattr(result, "__array__") and not hasattr(result, "__dlpack__")
    return np.asarray(result) if is_lazy else result
