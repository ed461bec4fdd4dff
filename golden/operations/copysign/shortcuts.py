"""Cases that join two conditions, for kernels that take a shortcut on one and forget the other."""

from collections.abc import Iterator

from golden import data, layouts, sums, sweeps
from golden.case import Case, bad_case, case
from golden.dtypes import FLOAT16, FLOAT32, FLOATS, SIGNED
from golden.layouts import arrange
from golden.operations.copysign.gradient import each_operand_in, operands_for
from golden.operations.copysign.model import copysign, copysign_grad
from golden.operations.copysign.operands import NUMBERS, pair
from golden.sweeps import LONG_AXIS, label, one_of_each_width, rotating
from golden.tensor import Shape, blank, literal, ordinary, repeating

# As many elements on each side, which is no reason to pair them off.
_EQUAL_COUNTS: tuple[tuple[Shape, Shape], ...] = (((4, 1), (1, 4)), ((9,), (9, 1)))

# A result of this shape repeats row by row. A transposed operand spoils that, and the result is
# then stored whole, so those cases take narrow dtypes.
_THREADED = (131, data.PERIOD)


def _uniform_y(operation: str) -> Iterator[Case]:
    for turn, layout in enumerate(layouts.WRITABLE):
        for dtype in (*FLOATS[turn % 2 :: 2], rotating(SIGNED, turn)):
            x = arrange(ordinary(dtype, (5, 9), "x"), layout)
            for name, y in (("number", -1), ("0d", literal(dtype, [-1], ()))):
                call = copysign(operation, x, y)
                yield case("tensor.layout", dtype, f"x-{layout}-{name}-y", call)


def _layouts(operation: str) -> Iterator[Case]:
    for layout, shape in layouts.deceptive(written=False):
        for dtype in FLOATS:
            x, y = pair(dtype, shape, shape)
            call = copysign(operation, x, arrange(y, layout))
            yield case("tensor.layout", dtype, f"y-{layout}", call)
            call = copysign(operation, arrange(x, layout), y)
            if call.expect == "result":
                yield case("tensor.layout", dtype, f"x-{layout}", call)
    for dtype in FLOATS:
        x, y = pair(dtype, (1031,), (1031,))
        for name, line in layouts.misaligned(dtype, 1031, "line"):
            yield case("tensor.layout", dtype, f"x-{name}", copysign(operation, line, y))
            yield case("tensor.layout", dtype, f"y-{name}", copysign(operation, x, line))
        x, y = (arrange(each, "transposed") for each in pair(dtype, (32, 32), (32, 32)))
        yield case("tensor.layout", dtype, "square-transposed", copysign(operation, x, y))
    for dtype in one_of_each_width((*FLOATS, *SIGNED), 0):
        x, y = pair(dtype, _THREADED, _THREADED)
        laid = layouts.large(dtype, _THREADED, "offset", "laid")
        yield case("tensor.layout", dtype, "threads-x-offset", copysign(operation, laid, y))
        layout = "transposed" if dtype.width == 2 else "gapped"
        laid = layouts.large(dtype, _THREADED, layout, "laid")
        yield case("tensor.layout", dtype, f"threads-y-{layout}", copysign(operation, x, laid))


def _one_sign(operation: str) -> Iterator[Case]:
    """A y that is positive but for one element, or throughout, still clears x's signs."""
    for dtype in FLOATS:
        x = ordinary(dtype, (1021,), "x")
        for name, negatives in (("none", []), ("one", [777])):
            bits = dtype.magnitude(data.ordinary(dtype, 1021, "y"))
            bits[negatives] |= data.zeros(dtype)[1]
            call = copysign(operation, x, repeating(dtype, x.shape, bits))
            yield case("copysign.sign", dtype, f"{name}-negative-y", call)


def _new_shapes() -> Iterator[Case]:
    for dtype in FLOATS:
        for x_shape, y_shape in _EQUAL_COUNTS:
            what = f"{label(x_shape)}-{label(y_shape)}"
            call = copysign("copysign", *pair(dtype, x_shape, y_shape))
            yield case("copysign.broadcast", dtype, what, call)
            call = copysign_grad(*operands_for(dtype, x_shape, y_shape))
            yield case("copysign.grad", dtype, what, call)
        x, y = pair(dtype, (2**17 + 5,), (2**17 + 5,))
        out = blank(dtype, (x.count + 1,)).view(x.shape, (1,), 1)
        yield case("tensor.layout", dtype, "threads-out-offset", copysign("copysign", x, y, [out]))


def _new_strides(operation: str) -> Iterator[Case]:
    x, y = pair(FLOAT32, (5, 7), (5, 7))
    pairs = [(x, y), (x, arrange(y, "transposed")), (arrange(x, "transposed"), y)]
    calls = [copysign(operation, *each) for each in pairs]
    yield case("tensor.stateless", FLOAT32, "new-strides", *calls)


def _gradients() -> Iterator[Case]:
    for turn, (layout, shape) in enumerate(layouts.deceptive(written=False)):
        yield from each_operand_in(layout, turn, shape, shape)
    for turn, dtype in enumerate(FLOATS):
        x, y, dout = operands_for(dtype, (9,), (5, 9))
        call = copysign_grad(x, y, arrange(dout, "expanded-all"))
        yield case("tensor.layout", dtype, "dout-expanded-all-summed", call)
        x, y, dout = operands_for(dtype, (5, 9), (5, 9))
        call = copysign_grad(arrange(x, "transposed"), -1.0, dout)
        yield case("tensor.layout", dtype, "x-transposed-number-y", call)
        call = copysign_grad(arrange(x, "expanded-all"), -1.0, dout)
        yield case("tensor.layout", dtype, "x-expanded-all-number-y", call)
        rank = (5, 6, 9, 32)[turn]
        x, y, dout = operands_for(dtype, sweeps.shape_of_rank(rank), sweeps.shape_of_rank(rank))
        call = copysign_grad(x, y, arrange(dout, "transposed"))
        yield case("tensor.layout", dtype, f"rank-{rank}", call)
        x, y, _ = operands_for(dtype, _THREADED, _THREADED)
        layout = ("transposed", "offset", "gapped", "offset")[turn]
        call = copysign_grad(x, y, layouts.large(dtype, _THREADED, layout, "dout"))
        yield case("tensor.layout", dtype, f"threads-dout-{layout}", call)
        x, y = literal(dtype, [-1.5, 2, 3], (2, 1, 3)), literal(dtype, [1, 2], (2, 1025, 3))
        call = copysign_grad(x, y, sums.positive_terms(dtype, y.shape, "terms"), "sum")
        yield case("sum.accuracy", dtype, "middle-1025", call)


def _long_axes() -> Iterator[Case]:
    shapes: list[tuple[Shape, Shape]] = [((LONG_AXIS, 3), (3,)), ((LONG_AXIS, 3), (LONG_AXIS, 1))]
    shapes += [
        ((2, LONG_AXIS), (2, 1)),
        ((LONG_AXIS, 2, 2), (2, 1)),
        ((2, LONG_AXIS, 2), (LONG_AXIS, 1)),
    ]
    for dtype in (FLOAT32, FLOAT16):
        for operation in ("copysign", "copysign_"):
            for x_shape, y_shape in shapes:
                x, y = pair(dtype, x_shape, y_shape)
                what = f"{label(x_shape)}-{label(y_shape)}"
                yield case("tensor.size", dtype, what, copysign(operation, x, y))
            x = layouts.large(dtype, (LONG_AXIS, 3), "padded", "x")
            call = copysign(operation, x, pair(dtype, x.shape, x.shape)[1])
            yield case("tensor.size", dtype, "many-padded-rows", call)
        for x_shape, y_shape in (((LONG_AXIS, 3), (3,)), ((LONG_AXIS, 1), (LONG_AXIS, 3))):
            call = copysign_grad(*operands_for(dtype, x_shape, y_shape))
            yield case("tensor.size", dtype, f"{label(x_shape)}-{label(y_shape)}", call)


def _inputs_in_one_buffer() -> Iterator[Case]:
    """Out of place, x and y may share memory, and even their first element, and still differ."""
    for turn, dtype in enumerate(FLOATS):
        for name, x, y in layouts.overlapping(dtype):
            if x.count < 1000:
                yield case("tensor.layout", dtype, f"y-in-x-{name}", copysign("copysign", x, y))
                if turn % 2:
                    call = copysign_grad(x, y, ordinary(dtype, x.shape, "dout"))
                    yield case("tensor.layout", dtype, f"y-in-x-{name}", call)


def _only_hard_negatives(operation: str) -> Iterator[Case]:
    """No element is less than zero, and yet some have a sign to lose."""
    for dtype in FLOATS:
        for clause, hard in (("copysign.zero", -0.0), ("copysign.nan", NUMBERS["minus-nan"])):
            call = copysign(operation, literal(dtype, [1.5, hard, 2], (131,)), 1)
            yield case(clause, dtype, "only-negative-in-x", call)


def _odd_shapes(operation: str) -> Iterator[Case]:
    for dtype in FLOATS:
        for layout, shape in layouts.deceptive(written=True):
            call = copysign(operation, arrange(ordinary(dtype, shape, "x"), layout), -1)
            if dtype == FLOAT32 or layout == "pitched":
                yield case("tensor.layout", dtype, f"x-{layout}-number-y", call)
    x, y = pair(FLOAT32, (2,) * 9, (2, 1) * 4 + (2,))
    yield case("tensor.layout", FLOAT32, "rank-9-unmergeable", copysign(operation, x, y))
    if operation == "copysign_":
        line = ordinary(FLOAT32, (24,), "self")
        y = ordinary(FLOAT32, (2, 3, 4), "y")
        twin, bad = (copysign(operation, line.view(y.shape, (step, 4, 1)), y) for step in (12, 8))
        yield bad_case("tensor.overlap", FLOAT32, "refuses-windowed-rank-3", twin, bad)


def cases() -> Iterator[Case]:
    for operation in ("copysign", "copysign_"):
        for family in (
            _uniform_y,
            _layouts,
            _one_sign,
            _new_strides,
            _only_hard_negatives,
            _odd_shapes,
        ):
            yield from family(operation)
    yield from _new_shapes()
    yield from _gradients()
    yield from _long_axes()
    yield from _inputs_in_one_buffer()
