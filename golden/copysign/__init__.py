"""copysign, copysign_ and copysign_grad."""

from collections.abc import Iterator, Mapping
from typing import Any

from golden.call import Call
from golden.case import Case
from golden.copysign import conventions, gradient, long_sums, model, shortcuts, tensors, values


def cases() -> Iterator[Case]:
    """Edition 1's, which never change."""
    for operation in ("copysign", "copysign_"):
        yield from values.cases(operation)
        yield from tensors.cases(operation)
    yield from gradient.cases()
    yield from long_sums.cases()
    yield from shortcuts.cases()


def added_cases() -> Iterator[Case]:
    return conventions.cases()


def model_call(operation: str, arguments: Mapping[str, Any]) -> Call:
    if operation == "copysign_grad":
        return model.copysign_grad(**arguments)
    return model.copysign(operation, **arguments)
