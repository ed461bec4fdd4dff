"""Makes a backend's Python functions from the signatures."""

import ctypes
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from opconform import _library
from opconform._library import Array
from opconform._signatures import SIGNATURES, Kind, Signature

Kernel = Callable[..., Any]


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


def _array(value: Any, label: str) -> Array:
    if not isinstance(value, np.ndarray | np.generic):
        raise TypeError(f"{label} must be a NumPy array, not {type(value).__name__}")
    return np.asarray(value)


def _checked(kind: Kind, value: Any, label: str) -> Any:
    """The value as an array, a Python number, a dtype or a function."""
    if kind is Kind.DTYPE:
        if value is None:  # NumPy would read it as float64.
            raise TypeError(f"{label} must name a dtype, not None")
        return np.dtype(value)
    if kind is Kind.FUNCTION:
        if not callable(value):
            raise TypeError(f"{label} must be callable, not {type(value).__name__}")
        return value
    if kind is Kind.AXIS:
        if isinstance(value, bool) or not isinstance(value, int | np.integer):
            raise TypeError(f"{label} must be an int, not {type(value).__name__}")
        return int(value)
    if kind is Kind.OPERAND and not isinstance(value, np.ndarray):
        number = value.item() if isinstance(value, np.generic) else value
        if not isinstance(number, int | float):
            raise TypeError(
                f"{label} must be an array or a real number, not {type(value).__name__}"
            )
        return number
    if kind is Kind.INDICES and isinstance(value, list | tuple):
        return np.array(value, None if value else np.int64)
    return _array(value, label)


class _Call:
    """One call's operands, checked and converted."""

    def __init__(
        self, backend: str, signature: Signature, name: str, given: dict[str, Any]
    ) -> None:
        self._backend, self._signature, self._name = backend, signature, name
        self._failures: list[BaseException] = []
        self._operands = {
            each: _checked(kind, given[each], f"{name}: {each}")
            for each, kind in signature.operands.items()
        }
        self._x = self._operands["x"]
        self._arguments = [a for each in signature.operands for a in self._arguments_for(each)]

    def _arguments_for(self, operand: str) -> list[Any]:
        kind, value = self._signature.operands[operand], self._operands[operand]
        if kind is Kind.FUNCTION:  # apply's flags, f and user.
            return [0, _library.ElementFunction(self._element_function(value)), None]
        converters: dict[Kind, Callable[[Any, str], Any]] = {
            Kind.TENSOR: _library.tensor,
            Kind.INDICES: _library.tensor,
            Kind.OPERAND: _library.operand,
            Kind.AXIS: _library.integer,
            Kind.DTYPE: _library.data_type,
        }
        return [converters[kind](value, f"{self._name}: {operand}")]

    def _element_function(self, f: Callable[[Any], Any]) -> Callable[[int, int, int], int]:
        dtype, failures = self._x.dtype, self._failures

        def element_function(source: int, target: int, _: int) -> int:
            try:
                result = f(np.frombuffer(ctypes.string_at(source, dtype.itemsize), dtype)[0])
                ctypes.memmove(target, _element(result, dtype), dtype.itemsize)
            except BaseException as error:  # It cannot pass through C.
                failures.append(error)
                return 1
            return 0

        return element_function

    def _writable(self, name: str, array: Any) -> Any:
        if not isinstance(array, np.ndarray):
            raise TypeError(
                f"{self._name}: {name} must be a NumPy array, not {type(array).__name__}"
            )
        if not array.flags.writeable:
            raise ValueError(f"{self._name}: {name} is read-only")
        return array

    def _run(self, suffix: str, **tensors: Array | None) -> None:
        pointers = [
            None if array is None else _library.tensor(array, f"{self._name}: {name}")
            for name, array in tensors.items()
        ]
        function = f"oc_{self._signature.name}{suffix}"
        _library.call(self._backend, function, *self._arguments, *pointers)
        if self._failures:
            raise self._failures.pop()

    def plain(self, given: dict[str, Any]) -> Any:
        out = given.get("out")
        if out is None:
            dtype = self._operands.get("dtype", self._signature.dtype or self._x.dtype)
            out = np.empty(self._signature.shape(**self._operands), dtype)
        self._run("", out=self._writable("out", out))
        return out

    def in_place(self, given: dict[str, Any]) -> Any:
        x = self._writable("x", given["x"])
        self._run("_inplace")
        return x

    def gradient(self, given: dict[str, Any]) -> Any:
        gradients: dict[str, Array | None] = {}
        for name in self._signature.differentiable:
            operand = self._operands[name]
            is_array = isinstance(operand, np.ndarray)
            gradients[f"d{name}"] = np.empty(operand.shape, self._x.dtype) if is_array else None
        self._run("_grad", dout=_array(given["dout"], f"{self._name}: dout"), **gradients)
        return tuple(gradients.values()) if len(gradients) > 1 else gradients["dx"]


def _kernel(backend: str, signature: Signature, suffix: str) -> Kernel:
    name, parameter = signature.name + suffix, inspect.Parameter
    gradients = ", ".join(f"d{each}" for each in signature.differentiable)
    form, summary, more = {
        "": (
            _Call.plain,
            signature.summary,
            [parameter("out", parameter.KEYWORD_ONLY, default=None)],
        ),
        "_": (_Call.in_place, f"{signature.name}, in place. Returns x.", []),
        "_grad": (
            _Call.gradient,
            f"The gradient of {signature.name}: {gradients}. A number's is None.",
            [parameter("dout", parameter.POSITIONAL_OR_KEYWORD)],
        ),
    }[suffix]
    operands = [parameter(each, parameter.POSITIONAL_OR_KEYWORD) for each in signature.operands]
    parameters = inspect.Signature([*operands, *more])

    def kernel(*positional: Any, **named: Any) -> Any:
        bound = parameters.bind(*positional, **named).arguments
        given = {each: _unmasked(value, f"{name}: {each}") for each, value in bound.items()}
        return form(_Call(backend, signature, name, given), given)

    kernel.__name__ = kernel.__qualname__ = name
    kernel.__module__, kernel.__doc__ = f"opconform.{backend}", summary
    kernel.__signature__ = parameters  # type: ignore[attr-defined]
    return kernel


def kernels_of(backend: str) -> dict[str, Kernel]:
    """Each form of each operation, by the name that it has in a port."""
    return {
        each.name + suffix: _kernel(backend, each, suffix)
        for each in SIGNATURES
        for suffix in each.suffixes
    }
