"""apply and apply_."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from golden.apply import conventions, model, order, pure
from golden.call import Call
from golden.case import Case


def cases() -> Iterator[Case]:
    """Edition 1's, which never change."""
    for operation in ("apply", "apply_"):
        for form in ("element", "block"):
            yield from pure.cases(operation, form)
        yield from order.cases(operation)


def added_cases() -> Iterator[Case]:
    return conventions.cases()


def model_call(operation: str, arguments: Mapping[str, Any]) -> Call:
    rule = model.apply_in_order if arguments["f"].name == "previous" else model.apply
    call = rule(operation, arguments["x"], arguments["f"])
    out = call.outputs[0].expected
    keeps_minus_zero = out.dtype.is_float and np.any(out.bits == np.uint64(out.dtype.sign))
    if keeps_minus_zero and arguments["f"].name == "identity":
        return replace(call, relies=call.relies | {"apply.exact"})
    return call
