"""Makes a backend's Python functions from the library's list of operations."""

import inspect
from collections.abc import Callable
from typing import Any

from opconform import _native
from opconform._operands import Array, coerced

Kernel = Callable[..., Any]

# How native.c knows what an operand takes.
LETTERS = {"output": "w", "indices": "t"} | {
    kind: kind[0] for kind in ("tensor", "operand", "int", "dtype", "function")
}


def _form(backend: str, name: str, takes: dict[str, str]) -> "_native.Form":
    kinds, labels = (
        (*takes.values(), "output"),
        tuple(f"{name}: {each}" for each in [*takes, "out"]),
    )

    def coerce(position: int, value: Any) -> Any:
        return coerced(kinds[position], value, labels[position]) if kinds[position] else value

    letters = "".join(LETTERS.get(each, "-") for each in takes.values())
    return backend == "reference", name.encode(), letters.encode(), labels, coerce


def _kernel(backend: str, name: str, operands: list[list[str]]) -> Kernel:
    takes, parameter = {each[0]: each[1] for each in operands}, inspect.Parameter
    gradients = [each[2] for each in operands if each[2:] and name.endswith("_grad")]
    is_in_place = name.endswith("_")
    takes |= {"dout": "tensor"} if gradients else {"x": "output"} if is_in_place else {}
    parameters = [parameter(each, parameter.POSITIONAL_OR_KEYWORD) for each in takes]
    parameters += [parameter("out", parameter.KEYWORD_ONLY, default=None)] * (not is_in_place)
    signature, form = inspect.Signature(parameters), _form(backend, name, takes)
    returns = ", ".join(gradients) or ("x, changed in place" if is_in_place else "the result")
    count, x, has_two = len(takes), list(takes).index("x"), len(gradients) > 1

    def kernel(*values: Any, out: Any = None, **named: Any) -> Any:
        if named or len(values) != count or (is_in_place and out is not None):
            values = signature.bind(*values, **named, **({} if out is None else {"out": out})).args
        if not has_two:
            result = _native.call(form, values, out)[0]
            return values[x] if is_in_place else result
        if out is not None and (not isinstance(out, (tuple, list)) or len(out) != len(gradients)):
            raise TypeError(f"{name}: out must be a pair ({returns})")
        return _native.call(form, values, *(out or ()))

    kernel.__name__ = kernel.__qualname__ = name
    kernel.__module__ = f"opconform.{backend}"
    kernel.__doc__ = f"Returns {returns}, as docs/semantics.md defines {name}."
    kernel.__signature__ = signature  # type: ignore[attr-defined]
    return kernel


def reference_results(name: str, arguments: dict[str, Any]) -> list[Array]:
    """Of any operation, even one that has no function here. An in-place one has none."""
    kinds = {"dtype": "dtype", "index": "indices", "f": "function"}
    form = _form("reference", name, {each: kinds.get(each, "") for each in arguments})
    return [each for each in _native.call(form, tuple(arguments.values())) if each is not None]


def kernels_of(backend: str) -> dict[str, Kernel]:
    """Each form of each operation, by the name that it has in a port."""
    lines = ([part.split() for part in line.split(";")] for line in _native.describe().splitlines())
    return {name: _kernel(backend, name, operands) for names, *operands in lines for name in names}
