"""index_fill, index_fill_ and index_fill_grad."""

from collections.abc import Iterator

from golden.case import Case
from golden.index_fill import gradient, indices, long_sums, shortcuts, tensors, values


def cases() -> Iterator[Case]:
    for operation in ("index_fill", "index_fill_"):
        for module in (indices, values, tensors):
            yield from module.cases(operation)
    yield from gradient.cases()
    yield from long_sums.cases()
    yield from shortcuts.cases()
