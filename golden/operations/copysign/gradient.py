"""Cases for copysign_grad."""

import math
from collections.abc import Iterator

import numpy as np

from golden import data, layouts, sums, sweeps
from golden.call import atomic
from golden.case import Case, bad_case, case
from golden.dtypes import FLOAT32, FLOATS, Bits, Dtype
from golden.layouts import arrange
from golden.operations.copysign.model import copysign_grad
from golden.operations.copysign.operands import (
    NO_BROADCAST,
    NUMBERS,
    broadcast_shapes,
    large_broadcast_shapes,
    pair,
)
from golden.sweeps import label, rotating
from golden.tensor import Shape, Tensor, blank, dense, literal, ordinary, repeating


def operands_for(
    dtype: Dtype, x_shape: Shape, y_shape: Shape, seed: str = ""
) -> tuple[Tensor, Tensor, Tensor]:
    x, y = pair(dtype, x_shape, y_shape, seed)
    shape = np.broadcast_shapes(x_shape, y_shape)
    if math.prod(shape) == x.count:
        return x, y, ordinary(dtype, shape, f"dout{seed}")
    return x, y, sums.addends(dtype, shape, math.prod(shape) // max(1, x.count), f"dout{seed}")


def _special_values(dtype: Dtype) -> Iterator[tuple[str, str, Bits, Bits, Bits]]:
    """A clause and its rule, and the xs, ys and douts that test it."""
    normals, zeros = data.normals(dtype), data.zeros(dtype)
    non_finite = np.concatenate([data.infinities(dtype), data.nans(dtype)])
    plain = normals[2:6]
    ys = np.concatenate([plain[:2], zeros, non_finite])
    yield "copysign.grad", "value", normals, ys, np.concatenate([normals, zeros, non_finite])
    edges = np.concatenate([zeros, non_finite, plain[:2]])
    yield "copysign.grad-edge", "value", edges, ys, np.concatenate([plain, zeros])
    yield "copysign.grad-bits", "bits", edges, ys[:4], data.fragile(dtype)
    tiny = np.concatenate([data.subnormals(dtype), plain[:2]])
    yield "tensor.subnormal", "value", tiny, tiny, tiny


def _specials() -> Iterator[Case]:
    for dtype in FLOATS:
        for clause, rule, *groups in _special_values(dtype):
            columns = data.cross(*groups)
            period = len(columns[0])
            for name, count in (("once", period), ("body", 32 * period), ("threads", 2**17 + 5)):
                x, y, dout = (repeating(dtype, (count,), each) for each in columns)
                yield case(clause, dtype, name, copysign_grad(x, y, dout, rule))
            for count in (3, 7, 31, 63):
                sample = data.below(period, count, f"tail {count}")
                x, y, dout = (dense(dtype, each[sample]) for each in columns)
                yield case(clause, dtype, f"tail-{count}", copysign_grad(x, y, dout, rule))
            x, y, dout = (dense(dtype, each) for each in columns)
            call = copysign_grad(arrange(x, "gapped"), y, arrange(dout, "gapped"), rule)
            yield case(clause, dtype, "gapped", call)
            yield case(clause, dtype, "number-y", copysign_grad(x, -1.0, dout, rule))
            yield case(
                clause, dtype, "0d-y", copysign_grad(x, literal(dtype, [-2], ()), dout, rule)
            )
        x, _, dout = operands_for(dtype, (67,), (67,))
        for name in ("positive", "zero", "minus-zero", "minus-tiny", "minus-nan", "false"):
            yield case("copysign.scalar", dtype, name, copysign_grad(x, NUMBERS[name], dout))


def _special_sums() -> Iterator[Case]:
    inf, nan = math.inf, math.nan
    for dtype in FLOATS:
        for name, shape in (("last", (6, 1)), ("first", (1, 6))):
            dout_shape = (6, 37) if name == "last" else (37, 6)
            _, y, dout = operands_for(dtype, shape, dout_shape)
            x = literal(dtype, [0.0, -0.0, inf, -inf, nan, 2], shape)
            yield case("copysign.grad-edge", dtype, f"summed-{name}", copysign_grad(x, y, dout))
            tiny = repeating(dtype, dout_shape, data.both_signs(dtype, [1, 2, 3])[:5])
            call = copysign_grad(ordinary(dtype, shape, "x"), y, tiny)
            yield case("tensor.subnormal", dtype, f"summed-{name}", call)
        y = literal(dtype, [1, 1, -1])
        dout = literal(dtype, [inf, 1, 2, inf, 1, inf, 1, nan, 2, 1, 2, inf, 1, 2, 4], (5, 3))
        call = copysign_grad(literal(dtype, [2], (5, 1)), y, dout)
        yield case("copysign.grad", dtype, "summed-non-finite", call)
        call = copysign_grad(literal(dtype, [0.0, -0.0], (5, 1)), y, dout)
        yield case("copysign.grad-bits", dtype, "summed-at-zero", call)


def _broadcasts() -> Iterator[Case]:
    for turn, (x_shape, y_shape) in enumerate([*broadcast_shapes(), *large_broadcast_shapes()]):
        dtype = rotating(FLOATS, turn)
        call = copysign_grad(*operands_for(dtype, x_shape, y_shape))
        yield case("copysign.grad", dtype, f"{label(x_shape)}-{label(y_shape)}", call)
    long_sums: list[tuple[Shape, Shape]] = [((), (n,)) for n in (33, 255, 4099, 2**17 + 5)]
    long_sums += [((3, 1), (3, 1025)), ((3,), (1025, 3)), ((517,), (67, 517))]
    long_sums += [((517, 1), (517, 67)), ((9, 1), (17, 9, 33)), ((5, 1, 7), (5, 129, 7))]
    long_sums += [((4099,), (37, 4099)), ((4099, 1), (4099, 3)), ((1, 64), (2049, 64))]
    for dtype in FLOATS:
        for x_shape, y_shape in long_sums:
            call = copysign_grad(*operands_for(dtype, x_shape, y_shape))
            yield case("tensor.size", dtype, f"{label(x_shape)}-{label(y_shape)}", call)


def _accuracy() -> Iterator[Case]:
    for dtype in FLOATS:
        x_values = [-1.5, 2, 3]
        for n in (3, 17, 257, 4099, 65537, 2**20 + 3):
            shapes: dict[str, tuple[Shape, Shape]] = {"all": ((1,), (n,))}
            if n < 2**20:
                shapes |= {"first": ((3,), (n, 3)), "last": ((3, 1), (3, n))}
            for name, (x_shape, shape) in shapes.items():
                x, y = literal(dtype, x_values, x_shape), literal(dtype, [1, 2], shape)
                call = copysign_grad(x, y, sums.positive_terms(dtype, shape, "terms"), "sum")
                yield case("sum.accuracy", dtype, f"{name}-{n}", call)
        x, y = pair(dtype, (3, 1), (3, 33))
        call = copysign_grad(x, y, ordinary(dtype, y.shape, "mixed"), "sum")
        yield case("sum.accuracy", dtype, "mixed-signs-33", call)


def _sizes() -> Iterator[Case]:
    for dtype, length in sweeps.lengths(FLOATS):
        call = copysign_grad(*operands_for(dtype, (length,), (length,)))
        yield case("tensor.size", dtype, str(length), call)
    empty: list[tuple[Shape, Shape]] = [((0,), (0,)), ((2, 5), (0, 2, 5)), ((3, 0), (3, 1))]
    for dtype in FLOATS:
        yield case("tensor.zero-d", dtype, "both", copysign_grad(*operands_for(dtype, (), ())))
        for x_shape, y_shape in [*empty, ((3, 1), (3, 0)), ((), (0,))]:
            call = copysign_grad(*operands_for(dtype, x_shape, y_shape))
            yield case("tensor.empty", dtype, f"{label(x_shape)}-{label(y_shape)}", call)
        calls = [copysign_grad(*operands_for(dtype, (5, 1), (5, 7), seed)) for seed in "ab"]
        yield case("tensor.stateless", dtype, "new-contents", *calls)
        x, _, dout = operands_for(dtype, (7,), (7,))
        calls = [copysign_grad(x, y, dout) for y in (0.0, -0.0, 0.0)]
        yield case("tensor.stateless", dtype, "zero-then-minus-zero", *calls)


def each_operand_in(
    layout: str, turn: int, x_shape: Shape, y_shape: Shape, suffix: str = ""
) -> Iterator[Case]:
    for place, role in enumerate(("x", "y", "dout")):
        for dtype in FLOATS[(turn + place) % 2 :: 2]:
            operands = list(operands_for(dtype, x_shape, y_shape))
            operands[place] = arrange(operands[place], layout)
            call = copysign_grad(operands[0], operands[1], operands[2])
            yield case("tensor.layout", dtype, f"{role}-{layout}{suffix}", call)


def _layouts() -> Iterator[Case]:
    shapes: dict[str, tuple[Shape, Shape]] = {
        "": ((19, 37), (19, 37)),
        "-summed": ((4, 1, 9), (4, 11, 9)),
    }
    for turn, layout in enumerate(layouts.READABLE):
        for suffix, (x_shape, y_shape) in shapes.items():
            yield from each_operand_in(layout, turn, x_shape, y_shape, suffix)
            if layout in layouts.WRITABLE:
                dtype = rotating(FLOATS, turn)
                into = [arrange(blank(dtype, shape), layout) for shape in (x_shape, y_shape)]
                x, y, dout = operands_for(dtype, x_shape, y_shape)
                call = copysign_grad(x, y, dout, into=into)
                yield case("tensor.layout", dtype, f"out-{layout}{suffix}", call)
    for name, far in layouts.far_apart(FLOATS):
        x, y = pair(far.dtype, far.shape, far.shape)
        yield case("tensor.layout", far.dtype, f"dout-{name}", copysign_grad(x, y, far))


def _overlaps() -> Iterator[Case]:
    for turn, dtype in enumerate(FLOATS):
        for i, (name, written, read) in enumerate(layouts.overlapping(dtype)):
            operands = list(operands_for(dtype, written.shape, written.shape))
            place = (turn + i) % 3
            operands[place] = read
            x, y, dout = operands
            into = [written, blank(dtype, written.shape)][:: -1 if turn == 3 else 1]
            call = copysign_grad(x, y, dout, into=into)
            yield case("tensor.overlap", dtype, f"{('x', 'y', 'dout')[place]}-{name}", call)

        x, y, dout = operands_for(dtype, (7,), (5, 7))
        call = copysign_grad(x, y, dout, into=[dout.view((7,), (1,), 14), y])
        yield case("tensor.overlap", dtype, "sum-into-its-terms", call)
        x, y, dout = operands_for(dtype, (6,), (6,))
        dx = blank(dtype, (13,)).view((6,), (2,))
        twin, bad = (copysign_grad(x, y, dout, into=[dx, dx.view((6,), (2,), at)]) for at in (1, 2))
        yield bad_case("tensor.overlap", dtype, "refuses-dy-in-dx", twin, atomic(bad))


def _refusals() -> Iterator[Case]:
    for turn, dtype in enumerate(FLOATS):
        x, y, dout = operands_for(dtype, (3,), (2, 3))
        twin, other = copysign_grad(x, y, dout), rotating(FLOATS, turn + 1)
        bad_calls = {
            f"dout-{label(shape)}": copysign_grad(x, y, ordinary(dtype, shape, "dout"))
            for shape in ((3,), (3, 2), (1, 2, 3), (), (4, 3))
        }
        bad_calls["dout-dtype"] = copysign_grad(x, y, ordinary(other, (2, 3), "dout"))
        bad_calls["mixed"] = copysign_grad(x, ordinary(other, (2, 3), "y"), dout)
        bad_calls["none"] = copysign_grad(None, y, dout)
        for name, bad in bad_calls.items():
            yield bad_case("grad.argument", dtype, name, twin, bad)
        yield bad_case("tensor.atomic", dtype, "dout-dtype", twin, atomic(bad_calls["dout-dtype"]))
    for x_shape, fits, misfits in NO_BROADCAST:
        x, y, dout = operands_for(FLOAT32, x_shape, fits)
        bad = copysign_grad(x, ordinary(FLOAT32, misfits, "y"), dout)
        what = f"refuses-{label(x_shape)}-{label(misfits)}"
        yield bad_case("grad.argument", FLOAT32, what, copysign_grad(x, y, dout), bad)


def cases() -> Iterator[Case]:
    families = (_specials, _special_sums, _broadcasts, _accuracy, _sizes, _layouts, _overlaps)
    for family in (*families, _refusals):
        yield from family()
