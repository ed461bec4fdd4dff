"""Launch limits and calls in a row, for the first twelve operations."""

import functools
import itertools
from collections.abc import Iterator

from golden.builder.strides import with_unit_strides
from golden.call import Arguments, Call
from golden.case import Case
from golden.dtypes import BFLOAT16, FLOAT16, FLOAT32, FLOAT64, INT32, Dtype
from golden.generic.launches import LONG, LONGEST, PERIOD, repeated
from golden.generic.sequences import CUBE, WITH_UNIT_AXIS, Groups, sequences
from golden.operation import Operation


def valid_call(
    operation: Operation, form: str, arguments: Arguments, rule: str = ""
) -> Call | None:
    try:
        call = operation.call(form, arguments, rule)
    except Exception:  # The models are written for valid calls.
        return None
    return call if call.expect == "result" else None


def _launches(operation: Operation, form: str) -> Iterator[Case]:
    """apply has none: its f may be a Python function."""
    evaluate = functools.partial(valid_call, operation, form)
    shapes = {"outer": ((PERIOD, 2), 1), "inner": ((2, PERIOD), 0), "index": ((3,), 0)}
    kinds = [("4M", FLOAT32, LONG, 1), ("4M-gapped", FLOAT16, LONG, 2)]
    kinds += [("67M", FLOAT16, LONGEST, 1)] * (form == operation.signature.plain)
    for place, (shape, axis) in (
        shapes.items() if operation.has_index else [("only", ((PERIOD,), 0))]
    ):
        for size, dtype, length, step in () if operation.signature.named("function") else kinds:
            small = operation.example(dtype, shape, axis)
            small = operation.indexed(small, [2, 0, 1, 1, 0, 2, 1]) if place == "index" else small
            small = operation.with_numbers(small) if "value" in small else small
            if call := repeated(operation.complete(form, small), evaluate, length, step):
                yield Case("tensor.size", dtype, f"launch-{place}-{size}", (call,), size == "4M")


def _sequences(operation: Operation, form: str) -> Iterator[Case]:
    def cube(dtype: Dtype) -> Arguments:
        made = operation.example(dtype, CUBE, 1)
        return operation.indexed(made, [2, 0, 1], is_varied=True) if operation.has_index else made

    base = cube(FLOAT32)
    dtypes = [
        each
        for each in (INT32, FLOAT16, FLOAT64, BFLOAT16)
        if each in operation.signature.dtypes(form)
    ]
    others: Groups = {f"to-{each.name}": [cube(each)] for each in dtypes}
    more: dict[str, list[Arguments]] = {
        "axis": [{**base, "axis": each} for each in (0, 2) if "axis" in base]
    }
    more["dtype"] = [{**base, "dtype": each} for each in (FLOAT16, INT32) if "dtype" in base]
    for name in operation.signature.named("data-or-sign", "data-or-value", "value", "source"):
        more[f"{name}-number"] = [{**base, name: each} for each in (2.0, -2.0, 0.0, -0.0)]

    def evaluate(arguments: Arguments) -> Call | None:
        """The models take on trust what the reference checks."""
        shapes = [
            arguments[name].shape
            for name in ("index", "src")
            if hasattr(arguments.get(name), "shape")
        ]
        x = arguments["x"].shape
        if operation.has_index and (x != CUBE or any(each not in (CUBE, (3,)) for each in shapes)):
            return None
        keeps_shape = operation.signature.keeps_shape or form == operation.signature.in_place
        is_shared = form != operation.signature.plain and any(
            getattr(each, "buffer", None) is arguments["x"].buffer
            for n, each in arguments.items()
            if n != "x"
        )
        if is_shared or (keeps_shape and operation.result_shape(arguments) != x):
            return None
        return valid_call(operation, form, arguments)

    for what, calls in sequences(base, {**others, **more}, evaluate):
        dtype = getattr(calls[0].arguments["x"], "dtype", FLOAT32)
        yield Case("tensor.stateless", dtype, what, tuple(calls), is_quick=True)


def _unit_strides(operation: Operation, form: str) -> Case:
    axes = range(3 if operation.has_index else 1)
    calls = (
        operation.call(form, with_unit_strides(operation.example(FLOAT32, shape, axis), stride))
        for shape, axis, stride in itertools.product(WITH_UNIT_AXIS, axes, (0, 1001))
    )
    return Case("tensor.layout", FLOAT32, "unit-strides", tuple(calls), is_quick=True)


def cases(operation: Operation) -> Iterator[Case]:
    for form in operation.signature.forms:
        yield _unit_strides(operation, form)
        yield from _launches(operation, form)
        yield from _sequences(operation, form)
