"""Bad calls, each one argument away from a valid twin."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from golden.call import (
    Argument,
    Arguments,
    Call,
    atomic,
    harmless,
    make_call,
    refusal,
    refused,
    unspecified,
)
from golden.case import Case, bad_case
from golden.dtypes import ALL, BOOL, FLOAT32, FLOAT64, INT8, INT16, INT32, INT64, UINT8, Dtype
from golden.operation import Operation, index_of, with_length
from golden.signature import STORED
from golden.sweeps import label, rotating
from golden.tensor import Shape, Tensor, literal, ordinary


@dataclass(frozen=True)
class BadArgument:
    clause: str
    what: str
    plain: Arguments
    name: str
    value: Argument


def _reshaped(clause: str, plain: Arguments, name: str, *shapes: Shape) -> Iterator[BadArgument]:
    for shape in shapes:
        bad = literal(plain[name].dtype, [1, 0, 1], shape)
        yield BadArgument(clause, f"{name}-{label(shape)}", plain, name, bad)


def _retyped(clause: str, plain: Arguments, name: str, *dtypes: Dtype) -> Iterator[BadArgument]:
    """Its own dtype is never among them."""
    for dtype in dtypes:
        bad = literal(dtype, [1, 0, 1], plain[name].shape)
        if dtype != plain[name].dtype:
            yield BadArgument(clause, f"{name}-of-{dtype.name}", plain, name, bad)


def _of_selects(operation: Operation, dtype: Dtype) -> Iterator[BadArgument]:
    plain = operation.example(dtype, (5, 1, 7))
    if operation.signature.keeps_shape:
        clause = "masked_fill.forms"
        yield from _reshaped(clause, plain, "mask", (5, 1, 8), (5, 2, 7), (2, 5, 1, 7), (5,), (0,))
        yield from _retyped(clause, plain, "mask", UINT8, INT64, FLOAT32)
        yield from _reshaped(clause, plain, "value", (1,), (7,), (5, 1, 7))
        return
    for name in ("condition", "x", "y"):
        yield from _reshaped("where.broadcast", plain, name, (5, 1, 8), (7, 1, 5), (5,), (0,))
    yield from _retyped("where.forms", plain, "condition", UINT8, INT64, FLOAT32)
    yield from _retyped("where.forms", plain, "y", INT8, INT32, FLOAT32, FLOAT64)


def _out_of_bounds(operation: Operation, dtype: Dtype) -> Iterator[BadArgument]:
    places = (((7, 5), 0), ((5, 7), 1), ((2, 2049), 1), ((301, 32), 0))
    for (shape, axis), width in itertools.product(places, (INT64, INT32)):
        plain, length = operation.example(dtype, shape, axis), shape[axis]
        positions = INT64.to_integers(plain["index"].bits())
        plain["index"] = index_of(positions, width)
        ways = {"last-past": (-1, length), "first-before": (0, -length - 1)}
        ways["middle-far"] = (positions.size // 2, width.lowest if axis else width.highest)
        ways |= {"wide": (1, 2**32 + 2)} if width == INT64 else {}
        for what, (at, position) in ways.items():
            changed = positions.copy()
            changed.reshape(-1)[at] = position
            name = f"{what}-{label(shape)}-{width.name}"
            yield BadArgument("index.bounds", name, plain, "index", index_of(changed, width))
    empty = operation.example(dtype, (0,))
    if not operation.signature.named("source"):
        yield BadArgument("index.bounds", "axis-of-length-0", empty, "index", index_of([0]))
    if operation.signature.named("slice-index"):
        empty = operation.indexed(operation.example(dtype, (0, 7)), [6])
        yield BadArgument("index.forms", "index-of-empty-x", empty, "index", index_of([7]))


def _of_indexing(operation: Operation, dtype: Dtype) -> Iterator[BadArgument]:
    plain = operation.example(dtype, (7, 7), 0)
    for axis in (2, -3, -4, 2**32, -(2**63)):
        yield BadArgument(
            "index.axis", f"axis-{axis}".replace("--", "-minus-"), plain, "axis", axis
        )
    yield from _out_of_bounds(operation, dtype)
    clause, shape = "index.forms", plain["index"].shape
    yield BadArgument(clause, "axis-float", plain, "axis", 0.0)
    yield BadArgument(clause, "axis-tensor", plain, "axis", literal(INT64, [0], ()))
    yield from _retyped(clause, plain, "index", FLOAT32, INT16, UINT8, BOOL)
    yield from _reshaped(clause, plain, "index", (), (1, *shape), (*shape, 1))
    line = operation.indexed(operation.example(dtype, (1,)), [0])
    yield BadArgument(clause, "x-0d", line, "x", ordinary(dtype, (), "x"))
    yield BadArgument(clause, "index-list", line, "index", [0])
    others = [with_length(shape, -1, length) for length in (1, 6, 8)]
    for name in operation.signature.named("element-index", "source"):
        yield from _reshaped(clause, plain, name, *others, shape[:1])
    for name in operation.signature.named("source"):
        yield from _reshaped(clause, plain, name, (5, 7), (1, 7))
        yield from _retyped(clause, plain, name, INT32, FLOAT64)


def _bad_arguments(operation: Operation, form: str, dtype: Dtype) -> Iterator[BadArgument]:
    signature, plain = operation.signature, operation.example(dtype)
    yield BadArgument("tensor.argument", "none", plain, "x", None)
    yield from _of_selects(operation, dtype) if signature.named("mask") else ()
    yield from _of_indexing(operation, dtype) if operation.has_index else ()
    numbers = {"nan": math.nan, "inf": math.inf, "high": float(dtype.highest + 1)}
    numbers["low"] = dtype.lowest - 1 if dtype != INT64 else -1e19
    for name, (what, number) in itertools.product(signature.named(*STORED), numbers.items()):
        if dtype.encode(number) is None:
            yield BadArgument(
                "index_fill.convert", what, operation.with_numbers(plain), name, number
            )
    if form == signature.gradient:
        whole = operation.complete(form, plain)
        rows, columns = whole["dout"].shape
        shapes = (columns, rows), (rows, 1), (1, rows, columns), (rows, columns + 1), ()
        yield from _reshaped("grad.argument", whole, "dout", *shapes)
        yield from _retyped("grad.argument", whole, "dout", FLOAT32, FLOAT64)


def _calls(operation: Operation, form: str, wrong: BadArgument) -> tuple[Call, Call]:
    """The bad call's outputs suit its arguments as far as any can."""
    twin = operation.call(form, wrong.plain)
    arguments = {**twin.arguments, wrong.name: wrong.value}
    results = []
    for output in twin.outputs:
        name, view = output.expected.name, output.view
        like = arguments[name[1:]] if form == operation.signature.gradient else view
        like = like if isinstance(like, Tensor) else view
        results.append(unspecified(name, view.dtype, like.shape))
    if operation.signature.gathers and form == operation.signature.plain and wrong.name == "index":
        shape = wrong.value.shape if isinstance(wrong.value, Tensor) else ()
        if len(shape) == len(twin.outputs[0].view.shape):
            results = [unspecified("out", results[0].dtype, shape)]
    clause = "grad.argument" if form == operation.signature.gradient else wrong.clause
    return twin, refused(make_call(form, arguments, results, ()), clause)


def _cases(operation: Operation, form: str) -> Iterator[Case]:
    """Each bad argument runs in a few dtypes, so that each clause meets them all."""
    signature = operation.signature
    dtypes = signature.dtypes(form)
    for dtype in dtypes:
        turns: Counter[str] = Counter()
        for wrong in _bad_arguments(operation, form, dtype):
            turn = turns[wrong.clause] = turns[wrong.clause] + 1
            clause = "grad.argument" if form == signature.gradient else wrong.clause
            is_its_turn = rotating(dtypes, turn) == dtype
            is_in_all = turn == 1 or wrong.clause == "index_fill.convert" or "dout-of" in wrong.what
            if not (is_its_turn or is_in_all or dtype == FLOAT32):
                continue
            twin, bad = _calls(operation, form, wrong)
            yield bad_case(clause, dtype, wrong.what, twin, bad)
            if is_its_turn and wrong.name != "x":
                yield bad_case("tensor.untouched", dtype, wrong.what, twin, harmless(bad))
                yield bad_case("tensor.atomic", dtype, wrong.what, twin, atomic(bad))


def _refused_dtypes(operation: Operation, form: str) -> Iterator[Case]:
    signature = operation.signature
    plain = operation.example(signature.accepted[0])
    barred = [dtype for dtype in ALL if dtype not in signature.accepted]
    clause = f"{signature.plain}.{'bool' if barred == [BOOL] else 'dtype'}"
    for dtype in barred:
        data = {name: ordinary(dtype, plain[name].shape, name) for name in signature.named("data")}
        bad = refusal(form, {**plain, **data}, clause)
        yield bad_case(clause, dtype, "refused", operation.call(form, plain), bad)


def cases(operation: Operation) -> Iterator[Case]:
    for form in operation.signature.forms:
        yield from _cases(operation, form)
        if form != operation.signature.gradient:
            yield from _refused_dtypes(operation, form)
