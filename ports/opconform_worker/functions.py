"""The catalogue of functions that cases name for apply, for every Python port."""

from __future__ import annotations

import itertools
import threading
from collections.abc import Callable
from typing import Any

from opconform_worker.arrays import np


def _identity(x: Any) -> Any:
    return x


def _affine(x: Any) -> Any:
    return 3 * x + 2


def _square(x: Any) -> Any:
    return x * x


FORMULAS: dict[str, Callable[[Any], Any]] = {
    "identity": _identity,
    "affine": _affine,
    "square": _square,
}


class FunctionError(Exception):
    """What the function `fail` raises."""


def _affine_in_its_dtype(x: Any) -> Any:
    """Beside a Python number, NumPy may widen a scalar or a bfloat16."""
    same: Any = x.dtype.type if isinstance(x, (np.ndarray, np.generic)) else int
    return same(3) * x + same(2)


def _previous() -> Callable[[Any], Any]:
    seen: list[Any] = []

    def previous(x: Any) -> Any:
        seen.append(x.copy() if isinstance(x, np.ndarray) else x)
        return seen.pop(0) if len(seen) > 1 else x

    return previous


def _counter(failing_call: int, modulus: int) -> Callable[[Any], Any]:
    calls = itertools.count(1)

    def counter(x: Any) -> int:
        call = next(calls)
        if call == failing_call:
            raise FunctionError(f"f fails at call {call}, as the case asks")
        return (call - 1) % modulus

    return counter


def function_named(name: str, parameter: int, dtype: str) -> Callable[[Any], Any]:
    if name == "affine":
        return _affine_in_its_dtype
    if name == "previous":
        return _previous()
    return FORMULAS.get(name) or _counter(parameter, 2 if dtype == "bool" else 101)


class Function:
    """Takes a scalar or a whole tensor, and notes how it was called."""

    def __init__(self, name: str, form: str, parameter: int, dtype: str) -> None:
        self.name = name
        self.form = form
        # The bare formula, for a compiler to trace. None if the function has a memory.
        self.formula = FORMULAS.get(name)
        self._function = function_named(name, parameter, dtype)
        self._caller = threading.get_ident()
        self._calls = 0
        self._left_caller = self._failed = False

    def __call__(self, x: Any) -> Any:
        self._calls += 1
        self._left_caller |= threading.get_ident() != self._caller
        try:
            return self._function(x)
        except FunctionError:
            self._failed = True
            raise

    def report(self) -> dict[str, Any]:
        return {"calls": self._calls, "left_caller": self._left_caller, "failed": self._failed}
