"""Each hard dout, in each kind of sum for dvalue that may have a kernel of its own."""

import math
from collections.abc import Iterator

import numpy as np

from golden import data, sums
from golden.case import Case, case
from golden.dtypes import FLOAT16, FLOAT32, FLOATS
from golden.operations.index_fill.gradient import summed_fill
from golden.operations.index_fill.model import index_fill_grad
from golden.operations.index_fill.operands import some_of
from golden.tensor import Shape, dense, literal

# A shape, an axis, and how many of its positions are filled.
_KINDS: dict[str, tuple[Shape, int, int]] = {
    "rows": ((6, 300), 0, 4),
    "sparse-columns": ((8, 131), 1, 20),
    "dense-columns": ((10, 131), 1, 120),
}


def cases() -> Iterator[Case]:
    for dtype in FLOATS:
        non_finite = data.patterns(dtype, [math.inf, math.nan, -math.inf])
        for kind, (shape, axis, count) in _KINDS.items():
            index = sorted(some_of(shape[axis], count))
            fill, dout = summed_fill(dtype, shape, axis, index)
            filled = np.zeros(shape, np.bool_)
            np.moveaxis(filled, axis, 0)[index] = True

            kept = np.where(filled, dout.bits(), np.resize(non_finite, shape))
            infinite, cancelling = dout.bits(), dout.bits()
            infinite[0, 0] = dtype.infinity
            cancelling[filled] = sums.cancelling_terms(dtype, 1, int(filled.sum()))[0]
            for name, bits in (("non-finite-kept", kept), ("inf", infinite)):
                call = index_fill_grad(fill, dense(dtype, bits))
                yield case("index_fill.grad-value", dtype, f"{name}-{kind}", call)
            call = index_fill_grad(fill, dense(dtype, cancelling), "sum")
            yield case("sum.accuracy", dtype, f"cancelling-{kind}", call)
    fill, _ = summed_fill(FLOAT32, (3,), 0, [0, 2])
    narrow = fill.but(value=literal(FLOAT16, [2.5], ()))
    call = index_fill_grad(narrow, literal(FLOAT32, [4096, 1, 0.25]))
    yield case("grad.argument", FLOAT32, "sum-wider-than-value", call)
