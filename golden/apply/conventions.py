"""Cases of edition 2, beside the covering arrays."""

import itertools
from collections.abc import Iterator

from golden import data
from golden.apply.model import apply, small_values
from golden.call import Function, enlarged, keeping_results
from golden.case import Case, case
from golden.dtypes import FLOATS, INT8
from golden.sweeps import PAST_2_31


def cases() -> Iterator[Case]:
    for dtype, count in itertools.product(FLOATS, (7, 4099)):
        xs = [small_values(dtype, (count,), seed) for seed in "abc"]
        calls = [apply("apply", x, Function("affine")) for x in xs]
        yield case("tensor.stateless", dtype, f"results-stay-{count}", *keeping_results(calls))
    for operation in ("apply", "apply_"):
        call = apply(operation, small_values(INT8, (1, data.PERIOD)), Function("affine", "block"))
        yield case("tensor.size", INT8, "block-past-2^31-elements", enlarged(call, PAST_2_31))
