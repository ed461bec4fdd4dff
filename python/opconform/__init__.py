"""A bit-exact conformance suite for tensor operations.

@operation declares an operation of your own, check() judges a port, cases() gives the golden cases
as arrays, and the modules reference and cpu run our kernels on NumPy arrays.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from opconform import cpu as cpu
    from opconform import reference as reference
    from opconform._cases import Call as Call
    from opconform._cases import Case as Case
    from opconform._cases import Output as Output
    from opconform._cases import cases as cases
    from opconform._check import CaseResult as CaseResult
    from opconform._check import Finding as Finding
    from opconform._check import Result as Result
    from opconform._check import check as check
    from opconform._command import CannotRunError as CannotRunError
    from opconform._command import CommandError as CommandError
    from opconform._operation import Clause as Clause
    from opconform._operation import operation as operation
    from opconform._paths import DATA_DIR as DATA_DIR
    from opconform._paths import INCLUDE_DIR as INCLUDE_DIR

# Every run of the command and of pytest imports this package, so its parts load at their first use.
_PARTS = {
    "_cases": ("Call", "Case", "Output", "cases"),
    "_check": ("CaseResult", "Finding", "Result", "check"),
    "_command": ("CannotRunError", "CommandError"),
    "_operation": ("Clause", "operation"),
    "_paths": ("DATA_DIR", "INCLUDE_DIR"),
    "cpu": ("cpu",),
    "reference": ("reference",),
}
__all__ = [name for names in _PARTS.values() for name in names]


def _load(name: str) -> Any:
    for part, names in _PARTS.items():
        if name in names:
            module = importlib.import_module(f"{__name__}.{part}")
            return module if name == part else getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:  # Else a type checker would let any name pass.
    __getattr__ = _load
