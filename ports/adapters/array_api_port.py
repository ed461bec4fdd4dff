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
from common import REDUCTIONS, Call, Settings, Unsupported, is_row_major
from numpy.lib.stride_tricks import as_strided

Array = npt.NDArray[Any]
xp: Any
settings = Settings()

# Our name, and the standard's for a function that takes the axis last. The rest are as ours.
_ALONG_AXIS = {"index_select": "take", "gather": "take_along_axis"}
# Those that take some operands by keyword.
_CALLS: dict[str, Call] = {
    "concat": lambda x, y, axis: xp.concat([x, y], axis=axis),
    "roll": lambda x, shift, axis: xp.roll(x, shift, axis=axis),
    "searchsorted": lambda x, values, side: xp.searchsorted(x, values, side=side),
    "var": lambda x, axis, correction: xp.var(x, axis=axis, correction=correction),
}
# A namespace may have these names, but the standard does not say what they mean.
_NOT_STANDARD = ("apply", "index_fill", "masked_fill", "scatter", "pad", "top_k")
# NumPy's letters for the kinds of x that the standard leaves out, though a namespace may have them.
_OPTIONAL_KINDS = {"copysign": "biu", "signbit": "biu", "abs": "b"}
_OPTIONAL_KINDS |= dict.fromkeys(("isnan", "isinf", "maximum", "minimum", "max", "min"), "b")


def configure(threads: int) -> None:
    global xp
    xp = importlib.import_module(settings.variant)


def setup(variant: str, options: dict[str, str], threads: int) -> str:
    if not variant:
        raise ValueError("name the namespace's module, as in array-api:array_api_strict")
    settings.variant = variant
    configure(threads)
    if not hasattr(xp, "asarray") or not any(map(has_function, ("abs", "where", "gather"))):
        raise ValueError(f"{variant} is not an Array API namespace")
    package = sys.modules[variant.partition(".")[0]]
    return f"{variant} {getattr(package, '__version__', '')}".strip()


def to_numpy(tensor: Any) -> Any:
    if hasattr(tensor, "__dlpack__") and not isinstance(tensor, np.ndarray):
        return np.from_dlpack(tensor)
    return np.asarray(tensor) if hasattr(tensor, "__array__") else None


@functools.cache
def _require_dtype(name: str) -> str:
    """Arrays of it must go in and come out with every bit."""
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
    return name


def _long_strides(array: Array) -> list[int]:
    return [stride for length, stride in zip(array.shape, array.strides) if length > 1]


def _require_the_view(view: Array, dtype: Any, is_plain: bool) -> None:
    if is_plain:
        return
    try:
        tensor = xp.asarray(view, dtype=dtype)
    except (BufferError, ValueError) as error:
        raise Unsupported(f"its asarray() refuses this view: {error}") from None
    back = to_numpy(tensor)
    if (back.ctypes.data, _long_strides(back)) != (view.ctypes.data, _long_strides(view)):
        raise Unsupported("its asarray() copies a view")


def make_view(buffer: Array, shape: list[int], strides: list[int], offset: int) -> Any:
    dtype, width = getattr(xp, _require_dtype(buffer.dtype.name)), buffer.itemsize
    raw = buffer[offset:].view(f"u{width}")  # as_strided() would forget a dtype of ml_dtypes.
    view = as_strided(raw, shape, [stride * width for stride in strides]).view(buffer.dtype)
    _require_the_view(view, dtype, not offset and is_row_major(shape, strides))
    return xp.asarray(view, dtype=dtype)


def has_function(name: str) -> bool:
    return (
        not name.endswith("_")
        and name not in _NOT_STANDARD
        and hasattr(xp, _ALONG_AXIS.get(name, name))
    )


def _spelled(name: str) -> Any:
    if name == "astype":
        return lambda x, dtype: xp.astype(x, getattr(xp, _require_dtype(dtype)))
    if name in _ALONG_AXIS:
        return lambda x, axis, index: getattr(xp, _ALONG_AXIS[name])(x, index, axis=axis)
    if name in REDUCTIONS:
        return lambda x, axis, keepdims: getattr(xp, name)(x, axis=axis, keepdims=keepdims)
    if name in ("flip", "argmax", "argmin", "cumulative_sum"):
        return lambda x, axis: getattr(xp, name)(x, axis=axis)
    if name in ("tril", "triu"):
        return lambda x, k: getattr(xp, name)(x, k=k)
    if name in ("sort", "argsort"):
        return lambda x, axis, down: getattr(xp, name)(x, axis=axis, descending=down, stable=True)
    return _CALLS.get(name) or getattr(xp, name)


def _computed(result: Any) -> Any:
    """Without DLPack an array may be lazy, as Dask's is. An error in computing it is the call's."""
    is_lazy = hasattr(result, "__array__") and not hasattr(result, "__dlpack__")
    return np.asarray(result) if is_lazy else result


def call_function(name: str, x: Any, *rest: Any) -> Any:
    try:
        return _computed(_spelled(name)(x, *rest))
    except TypeError:
        array = to_numpy(x)
        if array is not None and array.dtype.kind in _OPTIONAL_KINDS.get(name, ""):
            raise Unsupported(f"it has no {name} of {array.dtype}") from None
        raise
