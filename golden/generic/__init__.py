"""The cases that follow from a signature alone."""

from collections.abc import Iterator

from golden.case import Case
from golden.generic import conventions, loops, numbers, overlap, refusals, tensors
from golden.operation import Operation


def cases(operation: Operation, is_in_edition_1: bool) -> Iterator[Case]:
    """Edition 1 has its own cases for all but the first family."""
    yield from conventions.cases(operation)
    for family in () if is_in_edition_1 else (tensors, loops, numbers, overlap, refusals):
        yield from family.cases(operation)
