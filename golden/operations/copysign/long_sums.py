"""Each hard operand of the gradient, in each kind of sum that may have a kernel of its own."""

import math
from collections.abc import Iterator

import numpy as np

from golden import data, sums
from golden.case import Case, case
from golden.dtypes import FLOATS, Dtype
from golden.layouts import arrange
from golden.operations.copysign.gradient import operands_for
from golden.operations.copysign.model import copysign_grad
from golden.tensor import Shape, Tensor, dense, literal, repeating

# The shapes of x and of dout.
_KINDS: dict[str, tuple[Shape, Shape]] = {
    "all": ((1, 1), (6, 700)),
    "first": ((1, 6), (700, 6)),
    "last": ((6, 1), (6, 700)),
    "outer": ((1, 6, 1), (20, 6, 35)),
}


def _hard_operands(
    dtype: Dtype, x: Tensor, y: Tensor, dout: Tensor
) -> Iterator[tuple[str, str, Tensor, Tensor, Tensor]]:
    """A clause, a name, and the operands with one of them replaced."""
    edges = [0.0, -0.0, math.inf, -math.inf, math.nan, 2]
    yield "copysign.grad-edge", "edges", literal(dtype, edges, x.shape), y, dout
    yield "copysign.grad-edge", "non-finite", literal(dtype, edges[2:], x.shape), y, dout
    yield "tensor.subnormal", "tiny-x", repeating(dtype, x.shape, data.subnormals(dtype)), y, dout
    signs = np.concatenate([data.zeros(dtype), data.nans(dtype), data.infinities(dtype)])
    yield (
        "copysign.grad",
        "hard-y",
        x,
        repeating(dtype, y.shape, signs[data.below(6, data.PERIOD, "y")]),
        dout,
    )
    terms = dout.bits()
    terms.flat[[7, terms.size // 2]] = dtype.infinity
    yield "copysign.grad", "inf-term", x, literal(dtype, [1, 2], y.shape), dense(dtype, terms)


def _cancelling(
    dtype: Dtype, x_shape: Shape, shape: Shape, order: int = 1
) -> tuple[Tensor, Tensor, Tensor]:
    summed = [axis for axis, length in enumerate(x_shape) if length != shape[axis]][::order]
    kept = [axis for axis in range(len(shape)) if axis not in summed]
    count = math.prod(x_shape)
    rows = sums.cancelling_terms(dtype, count, math.prod(shape) // count)
    terms = rows.reshape([shape[axis] for axis in kept + summed]).transpose(
        np.argsort(kept + summed)
    )
    return literal(dtype, [1.5, 2], x_shape), literal(dtype, [1, 2], shape), dense(dtype, terms)


def cases() -> Iterator[Case]:
    for turn, dtype in enumerate(FLOATS):
        for shift, (kind, shapes) in enumerate(_KINDS.items()):
            x, y, dout = operands_for(dtype, *shapes)
            for clause, name, *operands in _hard_operands(dtype, x, y, dout):
                call = copysign_grad(operands[0], operands[1], operands[2])
                yield case(clause, dtype, f"long-sum-{kind}-{name}", call)
            if (turn + shift) % 2:
                call = copysign_grad(x, y, arrange(dout, "transposed"))
                yield case("tensor.layout", dtype, f"long-sum-{kind}-dout-transposed", call)
            x_shape, shape = shapes
            call = copysign_grad(
                *_cancelling(dtype, x_shape, (1, 700) if kind == "all" else shape), "sum"
            )
            yield case("sum.accuracy", dtype, f"cancelling-{kind}", call)
        call = copysign_grad(*_cancelling(dtype, *_KINDS["outer"], order=-1), "sum")
        yield case("sum.accuracy", dtype, "cancelling-outer-last-axis-first", call)
