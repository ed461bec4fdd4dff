"""copysign, copysign_ and copysign_grad."""

from collections.abc import Iterator

from golden.case import Case
from golden.copysign import gradient, long_sums, shortcuts, tensors, values


def cases() -> Iterator[Case]:
    for operation in ("copysign", "copysign_"):
        yield from values.cases(operation)
        yield from tensors.cases(operation)
    yield from gradient.cases()
    yield from long_sums.cases()
    yield from shortcuts.cases()
