"""What where and masked_fill share."""

import itertools
from collections.abc import Iterator

import numpy as np

from golden import data
from golden.case import Case, case
from golden.dtypes import ALL, BFLOAT16, BOOL, Bits
from golden.generic import loops
from golden.model import Operands
from golden.operation import Operation
from golden.sweeps import label, rotating
from golden.tensor import Shape, Tensor, ordinary, repeating


def other(o: Operands, name: str) -> Bits:
    """Frameworks promote bfloat16 beside a number."""
    if o.dtype == BFLOAT16 and not isinstance(o.arguments[name], Tensor):
        o.relies.add("index_fill.convert")
    return o.stored(name)


# The shapes of the mask, x and y.
_BROADCASTS: tuple[tuple[Shape, Shape, Shape], ...] = (
    ((4, 1, 1), (1, 3, 1), (1, 1, 5)),
    ((5,), (4, 1, 1), (3, 1)),
    ((1, 1, 3), (2, 3), ()),
    ((), (1, 1, 3), (2, 3)),
    ((2, 3), (), (1, 1, 1, 3)),
    ((6, 1), (1, 6), (6,)),
    ((2, 1, 2, 1, 2), (1, 3, 1, 3, 1), (2, 3, 1, 1, 2)),
    ((0, 1), (1, 3), (3,)),
    ((1,), (2, 1), (0,)),
    ((5, 5), (2, 3, 5, 5), ()),
    ((2, 1, 1, 5), (2, 3, 5, 5), ()),
    ((1, 3, 1, 5), (2, 3, 5, 5), ()),
)


def _broadcasts(operation: Operation, form: str) -> Iterator[Case]:
    signature = operation.signature
    clause = "masked_fill.select" if signature.keeps_shape else "where.broadcast"
    clause = f"{signature.plain}.grad" if form == signature.gradient else clause
    for turn, (mask, x, y) in enumerate(_BROADCASTS):
        if signature.keeps_shape and np.broadcast_shapes(mask, x) != x:
            continue
        dtype = rotating(signature.dtypes(form), turn)
        operands = operation.example(dtype, x)
        operands[signature.named("mask")[0]] = ordinary(BOOL, mask, "mask")
        operands |= {"y": ordinary(dtype, y, "y")} if "y" in operands else {}
        what = "-".join(label(each.shape) for each in operands.values())
        yield case(clause, dtype, what, operation.call(form, operands))


def _every_pair(operation: Operation, form: str) -> Iterator[Case]:
    """A blend by arithmetic lets the element that was not chosen through."""
    for dtype in ALL:
        kinds = data.fragile(dtype) if dtype != BOOL else data.many_patterns(BOOL)
        kinds = kinds[~dtype.is_payload(kinds)] if dtype.is_float else kinds
        crossed = data.cross(data.many_patterns(BOOL), kinds, kinds)
        shape = (3 * len(crossed[0]),)
        tensors = map(repeating, (BOOL, dtype, dtype), itertools.repeat(shape), crossed)
        call = operation.call(form, dict(zip(("condition", "x", "y"), tensors, strict=True)))
        yield case("where.select", dtype, "every-pair", call)


def _lone_flags(operation: Operation, form: str) -> Iterator[Case]:
    """A kernel that skips a block whose flags all agree must read them all."""
    signature, period = operation.signature, 257
    clause = f"{signature.plain}.{'grad' if form == signature.gradient else 'select'}"
    for dtype, flag in itertools.product(signature.dtypes(form), (True, False)):
        operands = operation.example(dtype, (period * 131 + 1,))
        pattern = ((np.arange(period) == 0) == flag).astype(np.uint64)
        operands[signature.named("mask")[0]] = repeating(BOOL, operands["x"].shape, pattern)
        yield case(clause, dtype, f"lone-{str(flag).lower()}", operation.call(form, operands))


def _edges(operation: Operation, form: str) -> Iterator[Case]:
    signature = operation.signature
    clause = f"{signature.plain}.{'grad' if form == signature.gradient else 'select'}"
    for dtype in signature.dtypes(form):
        groups = loops.edges(dtype)
        if form == signature.gradient:
            groups["edges"] = np.setdiff1d(groups["edges"], data.subnormals(dtype))
        yield from loops.in_each_loop(operation, form, clause, dtype, groups)


def cases(operation: Operation) -> Iterator[Case]:
    for form in operation.signature.forms:
        yield from _broadcasts(operation, form)
        yield from _lone_flags(operation, form)
        yield from _edges(operation, form)
        yield from _every_pair(operation, form) if form == "where" else ()
