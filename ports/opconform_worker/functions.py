"""The catalogue of functions that cases name for apply, for every Python port."""

from __future__ import annotations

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


class Function:
    """Takes a scalar or a whole tensor, and notes how it was called."""

    def __init__(self, name: str, form: str, parameter: int, dtype: str) -> None:
        self.name = name
        self.form = form
        # The bare formula, for a compiler to trace. None if the function has a memory.
        self.formula = FORMULAS.get(name)
        self._failing_call = parameter
        self._modulus = 2 if dtype == "bool" else 101
        self._caller = threading.get_ident()
        self._previous: Any = None
        self._calls = 0
        self._left_caller = self._failed = False

    def __call__(self, x: Any) -> Any:
        self._calls += 1
        self._left_caller |= threading.get_ident() != self._caller
        if self.name == "affine" and isinstance(x, (np.ndarray, np.generic)):
            # Beside a Python number, NumPy may widen a scalar or a bfloat16.
            same: Any = x.dtype.type
            return same(3) * x + same(2)
        if self.formula:
            return self.formula(x)
        if self.name == "previous":
            result = x if self._calls == 1 else self._previous
            self._previous = x.copy() if isinstance(x, np.ndarray) else x
            return result
        if self._calls == self._failing_call:
            self._failed = True
            raise FunctionError(f"f fails at call {self._calls}, as the case asks")
        return (self._calls - 1) % self._modulus

    def report(self) -> dict[str, Any]:
        return {"calls": self._calls, "left_caller": self._left_caller, "failed": self._failed}
