"""index_fill, index_fill_ and index_fill_grad."""

from collections.abc import Iterator, Mapping
from typing import Any

from golden.call import Call
from golden.case import Case
from golden.index_fill import (
    conventions,
    gradient,
    indices,
    long_sums,
    model,
    shortcuts,
    tensors,
    values,
)


def cases() -> Iterator[Case]:
    """Edition 1's, which never change."""
    for operation in ("index_fill", "index_fill_"):
        for module in (indices, values, tensors):
            yield from module.cases(operation)
    yield from gradient.cases()
    yield from long_sums.cases()
    yield from shortcuts.cases()


def added_cases() -> Iterator[Case]:
    return conventions.cases()


def model_call(operation: str, arguments: Mapping[str, Any]) -> Call:
    fill = model.Fill(*(arguments[name] for name in ("x", "axis", "index", "value")))
    if operation == "index_fill_grad":
        return model.index_fill_grad(fill, arguments["dout"])
    return model.index_fill(operation, fill)
