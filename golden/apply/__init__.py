"""apply and apply_."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from golden.apply import model, order, pure
from golden.call import Call
from golden.case import Case
from golden.model import Arguments
from golden.tensor import Tensor


def cases() -> Iterator[Case]:
    """Edition 1's, which never change."""
    for operation in ("apply", "apply_"):
        for form in ("element", "block"):
            yield from pure.cases(operation, form)
        yield from order.cases(operation)


def _call(form: str, arguments: Arguments, rule: str = "", into: Sequence[Tensor] = ()) -> Call:
    apply = model.apply_in_order if arguments["f"].name == "previous" else model.apply
    call = apply(form, arguments["x"], arguments["f"])
    out = call.outputs[0].expected
    keeps_minus_zero = out.dtype.is_float and np.any(out.bits == np.uint64(out.dtype.sign))
    if keeps_minus_zero and arguments["f"].name == "identity":
        return replace(call, relies=call.relies | {"apply.exact"})
    return call


MODELS = {"apply": _call}
