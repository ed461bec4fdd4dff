"""Cases of edition 2 beside the covering arrays."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

from golden import data, sums
from golden.call import Call, enlarged, fresh, keeping_results
from golden.case import Case, bad_case, case
from golden.dtypes import ALL, FLOATS, INT8
from golden.index_fill.model import Fill, index_fill, index_fill_grad
from golden.index_fill.operands import indices, plain
from golden.sweeps import HUGE, PAST_2_31
from golden.tensor import literal, repeating

# The low 32 bits of each spell position 2 of 7. Clamping or wrapping the whole gives another.
WIDE = {"2^32": 2**32 + 2, "minus-2^32": 2 - 2**32, "2^40": 2**40 + 2, "from-end": 2**32 - 5}


def _call(operation: str, fill: Fill) -> Call:
    if operation != "index_fill_grad":
        return index_fill(operation, fill)
    return index_fill_grad(fill, sums.addends(fill.tensor.dtype, fill.tensor.shape, 1, "dout"))


def _wide_indices(operation: str) -> Iterator[Case]:
    for dtype in FLOATS if operation == "index_fill_grad" else ALL:
        places = {"first": ((7, 5), 0), "last": ((5, 7), 1)}
        for (place, (shape, axis)), (name, wide) in itertools.product(places.items(), WIDE.items()):
            fill = plain(dtype, shape, axis, [2])
            twin = _call(operation, fill)
            (output,) = twin.outputs
            cut = replace(output, expected=replace(output.expected, rule="other"))
            arguments = {**twin.arguments, "index": indices([wide])}
            bad = replace(twin, arguments=arguments, outputs=(cut,), expect="harmless")
            yield bad_case("index.wide", dtype, f"{name}-{place}-axis", twin, bad)


def _later_calls(operation: str) -> Iterator[Case]:
    for dtype, rows in itertools.product(FLOATS, (3, 14001)):
        calls = [_call(operation, plain(dtype, (rows, 5), 1, [column])) for column in (0, 4, 2)]
        yield case("tensor.stateless", dtype, f"results-stay-{rows}x5", *keeping_results(calls))


def cases() -> Iterator[Case]:
    for operation in ("index_fill", "index_fill_", "index_fill_grad"):
        yield from _wide_indices(operation)
    for operation in ("index_fill", "index_fill_grad"):
        yield from _later_calls(operation)
    for operation in ("index_fill", "index_fill_"):
        for dtype in FLOATS:
            fill = plain(dtype, (3, 67), 1).but(x=repeating(dtype, (3, 67), data.fragile(dtype)))
            yield case("tensor.payload", dtype, "kept", index_fill(operation, fill))
        # float32 does not hold this index.
        call = index_fill(operation, plain(INT8, (HUGE,), 0, []).but(index=[2**24 + 1]))
        yield case("index_fill.forms", INT8, "list-index-past-2^24", call)
        call = index_fill(operation, plain(INT8, (1, data.PERIOD), 1))
        yield case("tensor.size", INT8, "past-2^31-elements", enlarged(call, PAST_2_31))
    for dtype in ALL:
        fill = plain(dtype, (5, 7), 1, [])
        yield case("tensor.fresh", dtype, "no-indices", fresh(index_fill("index_fill", fill)))
        value = data.fill_value(dtype)
        fill = plain(dtype, (5, 7), 1).but(x=literal(dtype, [value], (5, 7)))
        yield case("tensor.fresh", dtype, "already-filled", fresh(index_fill("index_fill", fill)))
