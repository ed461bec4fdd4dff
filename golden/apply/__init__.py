"""apply and apply_."""

from collections.abc import Iterator

from golden.apply import order, pure
from golden.case import Case


def cases() -> Iterator[Case]:
    for operation in ("apply", "apply_"):
        for form in ("element", "block"):
            yield from pure.cases(operation, form)
        yield from order.cases(operation)
