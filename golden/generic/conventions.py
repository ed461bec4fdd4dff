"""Results that stay, are fresh and keep their bits; and sizes and indices past 32 bits."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from golden import data
from golden.call import Arguments, Function, enlarged, fresh, keeping_results
from golden.case import Case, bad_case, case
from golden.dtypes import BOOL, FLOATS
from golden.operation import Operation
from golden.sweeps import MANY_ROWS
from golden.tensor import literal, ordinary

# The low 32 bits of each spell position 2 of 7. Clamping or wrapping the whole gives another.
WIDE = {"2^32": 2**32 + 2, "minus-2^32": 2 - 2**32, "2^40": 2**40 + 2, "from-end": 2**32 - 5}


def _wide_indices(operation: Operation) -> Iterator[Case]:
    places = {"first": ((7, 5), 0), "last": ((5, 7), 1)}
    for (form, dtype), place in itertools.product(operation.forms_and_dtypes(), places):
        plain = operation.with_numbers(operation.example(dtype, *places[place]))
        twin = operation.call(form, operation.indexed(plain, [2]))
        first, *rest = twin.outputs
        outputs = [replace(first, expected=replace(first.expected, rule="other"))]
        outputs += [replace(each, expected=replace(each.expected, rule="any")) for each in rest]
        # A few bools could be the same by chance.
        for name, wide in WIDE.items() if dtype != BOOL or not operation.signature.gathers else ():
            arguments = {**twin.arguments, "index": operation.indexed(plain, [wide])["index"]}
            bad = replace(twin, arguments=arguments, outputs=tuple(outputs), expect="harmless")
            yield bad_case("index.wide", dtype, f"{name}-{place}-axis", twin, bad)


def _later_calls(operation: Operation) -> Iterator[Case]:
    most = 4099 if operation.signature.named("function") else 70001
    for (form, dtype), count in itertools.product(operation.forms_and_dtypes(FLOATS), (7, most)):
        calls = []
        for seed in "abc":
            operands = operation.with_numbers(operation.example(dtype, (count,), seed=seed))
            calls.append(operation.call(form, operation.complete(form, operands, seed)))
        if form != operation.signature.in_place:
            yield case("tensor.stateless", dtype, f"results-stay-{count}", *keeping_results(calls))


def _idle(operation: Operation, plain: Arguments) -> Iterator[tuple[str, Arguments]]:
    """Calls whose result may be one of the inputs."""
    x = plain["x"]
    yield "all-alike", operation.with_elements(plain, data.patterns(x.dtype, [1]))
    for name, flag in itertools.product(operation.signature.named("mask"), (False, True)):
        yield f"all-{str(flag).lower()}", {**plain, name: literal(BOOL, [flag], x.shape)}
    if operation.has_index:
        yield "whole-axis", operation.indexed(plain, range(x.shape[-1]))
        yield "a-run", operation.indexed(plain, [2, 3])
        yield from (
            () if operation.signature.gathers else [("no-indices", operation.indexed(plain, []))]
        )
    if "dtype" in plain:
        yield "own-dtype", {**plain, "dtype": x.dtype}


def _kept_bits(operation: Operation) -> Iterator[Case]:
    signature = operation.signature
    for dtype in signature.dtypes(signature.plain):
        for what, operands in _idle(operation, operation.example(dtype)):
            yield case(
                "tensor.fresh", dtype, what, fresh(operation.call(signature.plain, operands))
            )
    moves = not signature.gives_bool and not signature.named("dtype")
    for form, dtype in itertools.product(signature.forward if moves else (), FLOATS):
        pattern = np.resize(data.fragile(dtype), 23)
        operands = operation.with_elements(operation.example(dtype, (3, 67)), pattern)
        yield case("tensor.payload", dtype, "kept", operation.call(form, operands))


def _past_2_31(operation: Operation, form: str) -> Case:
    dtype = operation.signature.narrowest
    operands = operation.example(dtype, (1, data.PERIOD), 1)
    if operation.has_index:
        operands = operation.indexed(operands, [5, data.PERIOD - 1, 0])
    operands = operation.with_numbers(operands)
    for name in operation.signature.named("mask"):
        operands[name] = ordinary(BOOL, (data.PERIOD,), name)
    operands |= dict.fromkeys(operation.signature.named("function"), Function("affine", "block"))
    call = enlarged(operation.call(form, operands), MANY_ROWS)
    return case("tensor.size", dtype, "past-2^31-elements", call)


def cases(operation: Operation) -> Iterator[Case]:
    yield from _wide_indices(operation) if operation.has_index else ()
    yield from _later_calls(operation)
    yield from () if operation.signature.named("function") else _kept_bits(operation)
    for form in operation.signature.forward:
        yield _past_2_31(operation, form)
