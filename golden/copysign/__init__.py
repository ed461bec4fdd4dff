"""copysign, copysign_ and copysign_grad."""

from collections.abc import Iterator, Sequence

from golden.call import Call
from golden.case import Case
from golden.copysign import gradient, long_sums, model, shortcuts, tensors, values
from golden.model import Arguments
from golden.tensor import Tensor


def cases() -> Iterator[Case]:
    """Edition 1's, which never change."""
    for operation in ("copysign", "copysign_"):
        yield from values.cases(operation)
        yield from tensors.cases(operation)
    yield from gradient.cases()
    yield from long_sums.cases()
    yield from shortcuts.cases()


def _call(form: str, arguments: Arguments, rule: str = "", into: Sequence[Tensor] = ()) -> Call:
    if form == "copysign_grad":
        return model.copysign_grad(**arguments, rule=rule or "value", into=into)
    return model.copysign(form, **arguments, into=into)


MODELS = {"copysign": _call}
