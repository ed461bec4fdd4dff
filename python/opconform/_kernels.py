"""Makes a backend's Python functions from the library's list of operations."""

import ctypes
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from opconform import _library
from opconform._library import Array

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


def _checked(takes: str, value: Any, label: str) -> Any:
    """The value as an array, a Python number, a dtype or a function."""
    _unmasked(value, label)
    if takes == "dtype":
        if value is None:  # NumPy would read it as float64.
            raise TypeError(f"{label} must name a dtype, not None")
        return np.dtype(value)
    if takes == "function":
        if not callable(value):
            raise TypeError(f"{label} must be callable, not {type(value).__name__}")
        return value
    if takes == "int":
        if isinstance(value, bool) or not isinstance(value, int | np.integer):
            raise TypeError(f"{label} must be an int, not {type(value).__name__}")
        return int(value)
    if takes == "operand" and not isinstance(value, np.ndarray):
        number = value.item() if isinstance(value, np.generic) else value
        if not isinstance(number, int | float):
            raise TypeError(
                f"{label} must be an array or a real number, not {type(value).__name__}"
            )
        return number
    if takes == "indices" and isinstance(value, list | tuple):
        return np.array(value, None if value else np.int64)
    if not isinstance(value, np.ndarray | np.generic) or (
        takes == "output" and isinstance(value, np.generic)
    ):
        raise TypeError(f"{label} must be a NumPy array, not {type(value).__name__}")
    if takes == "output" and not value.flags.writeable:
        raise ValueError(f"{label} is read-only")
    return np.asarray(value)


class _Call:
    """What the library calls back. An exception cannot pass through C, so it waits in `failure`."""

    def __init__(self, name: str, values: dict[str, Any]) -> None:
        self.name, self.values = name, values
        self.results: dict[int, Array] = {}
        self.failure: BaseException | None = None
        self._tensors: list[Any] = []

    def element(self, source: int, target: int, _: int) -> int:
        f, dtype = self.values["f"], self.values["x"].dtype
        try:
            result = f(np.frombuffer(ctypes.string_at(source, dtype.itemsize), dtype)[0])
            ctypes.memmove(target, _element(result, dtype), dtype.itemsize)
        except BaseException as error:
            self.failure = error
            return 1
        return 0

    def output(self, _: int, position: int, dtype: Any, rank: int, shape: Any) -> int | None:
        try:
            result = self.values.get("out")
            if result is None:
                result = np.empty(shape[:rank], _library.numpy_dtype(dtype))
            self.results[position] = result
            self._tensors.append(_library.tensor(result, f"{self.name}: out"))
        except BaseException as error:
            self.failure = error
            return None
        return ctypes.addressof(self._tensors[-1].contents)

    def run(self, backend: str) -> None:
        arguments = [
            _library.argument(self.element if callable(value) else value, f"{self.name}: {each}")
            for each, value in self.values.items()
            if each != "out"
        ]
        try:
            _library.call(backend, self.name, arguments, self.output)
        finally:
            if self.failure is not None:
                raise self.failure


def _kernel(backend: str, name: str, operands: list[list[str]]) -> Kernel:
    takes, parameter = {each[0]: each[1] for each in operands}, inspect.Parameter
    gradients = [each[2] for each in operands if each[2:] and name.endswith("_grad")]
    is_in_place = name.endswith("_")
    takes |= {"dout": "tensor"} if gradients else {"x": "output"} if is_in_place else {}
    parameters = [parameter(each, parameter.POSITIONAL_OR_KEYWORD) for each in takes]
    if not gradients and not is_in_place:
        parameters.append(parameter("out", parameter.KEYWORD_ONLY, default=None))
    signature = inspect.Signature(parameters)

    def kernel(*positional: Any, **named: Any) -> Any:
        given = signature.bind(*positional, **named).arguments
        values = {each: _checked(takes[each], given[each], f"{name}: {each}") for each in takes}
        if (written := given.get("out")) is not None:
            values["out"] = _checked("output", written, f"{name}: out")
        call = _Call(name, values)
        call.run(backend)
        if is_in_place or written is not None:
            return given["x"] if is_in_place else written
        results = tuple(call.results.get(i) for i in range(len(gradients)))
        return results if len(gradients) > 1 else call.results[0]

    returns = ", ".join(gradients) or ("x, changed in place" if is_in_place else "the result")
    kernel.__name__ = kernel.__qualname__ = name
    kernel.__module__ = f"opconform.{backend}"
    kernel.__doc__ = f"Returns {returns}, as docs/semantics.md defines {name}."
    kernel.__signature__ = signature  # type: ignore[attr-defined]
    return kernel


def reference_results(name: str, arguments: dict[str, Any]) -> list[Array]:
    """Of any operation, even one that has no function here."""
    values = {
        each: np.dtype(value) if each == "dtype" else value for each, value in arguments.items()
    }
    call = _Call(
        name, {n: _checked("indices", v, n) if n == "index" else v for n, v in values.items()}
    )
    call.run("reference")
    return list(call.results.values())


def kernels_of(backend: str) -> dict[str, Kernel]:
    """Each form of each operation, by the name that it has in a port."""
    return {
        name: _kernel(backend, name, operands)
        for names, *operands in _library.operations()
        for name in names
    }
