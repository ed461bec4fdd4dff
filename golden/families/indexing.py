"""What index_select, gather and scatter share."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from golden import data, sums
from golden.call import Arguments, Call, Expected
from golden.case import Case, case
from golden.dtypes import INT8, INT32, INT64, Bits
from golden.families.common import BAD_DOUT, SUBNORMAL_DOUT, payload_in
from golden.generic import loops
from golden.model import Operands
from golden.operation import Operation, index_of, with_length
from golden.sweeps import HUGE, MANY_ROWS, label, rotating
from golden.tensor import Buffer, Places, Tensor, blank, dense_strides

RELIES = {
    "tensor.payload": payload_in("x"),
    "tensor.subnormal": [SUBNORMAL_DOUT],
    "index.negative": ["index.sign!=positive"],
}
ALTERATIONS = {"axis range": "index.axis", "index range": "index.bounds", **BAD_DOUT}


def _offsets(o: Operands, view: Tensor) -> Places:
    """Of each indexed element, in a view of x's shape."""
    axis, index = o.arguments["axis"], o.arguments["index"]
    positions = index.dtype.to_integers(index.bits())
    if np.any(positions < 0):
        o.relies.add("index.negative")
        positions = np.where(positions < 0, positions + view.shape[axis], positions)
    if positions.ndim < len(view.shape):
        positions = positions.reshape(with_length((1,) * len(view.shape), axis, len(positions)))
    starts = replace(view, shape=with_length(view.shape, axis, 1)).offsets()
    return np.asarray(starts + positions * view.strides[axis])


def places_of(o: Operands) -> Places:
    return _offsets(o, blank(o.dtype, o.x.shape))


def last_writers(o: Operands, places: Places) -> tuple[Places, bool]:
    """For each index, the last that names its element; and whether any is not its own."""
    own, writers = np.arange(places.size), np.empty(o.x.count, np.int64)
    writers[places.ravel()] = own
    last = writers[places.ravel()]
    return last, bool(np.any(last != own))


def with_terms(bits: Bits, places: Places, terms: Bits) -> Bits:
    result = np.array(bits, order="C")
    result.reshape(-1)[places.ravel()] = terms
    return result


def gathered(o: Operands) -> list[Expected]:
    return o.moved(o.x.buffer.at(_offsets(o, o.x)))


def gathered_gradient(o: Operands) -> list[Expected]:
    places, dout = places_of(o), o.dout()
    if o.rule == "rounded" or last_writers(o, places)[1]:
        return o.summed("x", dout, places)
    return o.gradient("x", with_terms(np.zeros(o.x.shape, np.uint64), places, dout.ravel()))


def _with_any_winner(call: Call) -> Call:
    """Each slice of src in turn is written last."""
    o = Operands(call.arguments, "")
    (output,) = call.outputs
    slices = (np.moveaxis(each, o.arguments["axis"], 0) for each in (places_of(o), o.bits("src")))
    others = [
        with_terms(output.expected.bits, places, src.ravel())
        for places, src in zip(*slices, strict=True)
    ]
    output = replace(output, expected=replace(output.expected, others=np.array(others)))
    return replace(call, outputs=(output,), relies=call.relies - {"scatter.last"})


def _repeats(operation: Operation, form: str) -> Iterator[Case]:
    signature = operation.signature
    for turn, dtype in enumerate(signature.dtypes(form)):
        for shape, axis, count in (((3,), 0, 3), ((4, 5), turn % 2, 9), ((6,), 0, 300)):
            positions = [1, 1, 0] if count == 3 else data.below(3, count, "repeats").tolist()
            operands = operation.indexed(operation.example(dtype, shape, axis), positions, True)
            call, what = operation.call(form, operands), f"{count}-into-{label(shape)}"
            yield case("scatter.last", dtype, what, call)
            if form != signature.gradient:
                yield case("scatter.repeat", dtype, what, _with_any_winner(call))


def _changed(operands: Arguments, amount: Places | int, is_narrow: bool) -> dict[str, object]:
    index = operands["index"]
    positions = index.dtype.to_integers(index.bits()) + amount
    return {**operands, "index": index_of(positions, INT32 if is_narrow else index.dtype)}


def _index_forms(operation: Operation, form: str) -> Iterator[Case]:
    for turn, dtype in enumerate(operation.signature.dtypes(form)):
        calls = [operation.call(form, operation.example(dtype, (4, 4, 4), i)) for i in range(-3, 3)]
        yield case("index.axis", dtype, "each-of-a-cube", *calls)
        plain = operation.example(dtype, (5, 7), turn % 2)
        calls = [operation.call(form, _changed(plain, 0, narrow)) for narrow in (False, True)]
        yield case("index.width", dtype, "int64-and-int32", *calls)
        for narrow in (False, True):
            call = operation.call(form, _changed(operation.indexed(plain, []), 0, narrow))
            yield case("index.width", dtype, f"no-indices-of-int{32 if narrow else 64}", call)

        places = (((3,), 0), ((7, 5), 0), ((5, 67), 1), ((3, 70, 16), 1))
        for (shape, axis), narrow in itertools.product(places, (False, True)):
            plain = operation.example(dtype, shape, axis)
            plain = operation.indexed(plain, [2]) if shape == (3,) else plain
            every_other = np.resize([-shape[axis], 0], plain["index"].shape)
            call = operation.call(form, _changed(plain, every_other, narrow))
            what = f"{label(shape)}-int{32 if narrow else 64}"
            yield case("index.negative", dtype, what, call)
            optional = replace(call, may_refuse=True, relies=call.relies - {"index.negative"})
            yield case("index.from-end", dtype, what, operation.call(form, plain), optional)


def _orders(operation: Operation, form: str) -> Iterator[Case]:
    """Indices that a careless test takes for a run, or for the whole axis."""
    signature = operation.signature
    clause = f"{signature.plain}.{'grad' if form == signature.gradient else 'select'}"
    orders = {"ends-of-a-run": [1, 3, 2, 4], "whole-but-swapped": [0, 1, 2, 4, 3, 5, 6]}
    orders |= {"run-but-one": [0, 1, 2, 3, 4, 6], "whole": list(range(7))}
    orders |= {"whole-but-repeated": [0, 1, 1, 3, 5, 5, 6]} if signature.gathers else {}
    for turn, ((what, positions), axis) in enumerate(itertools.product(orders.items(), (0, 1))):
        dtype = rotating(signature.dtypes(form), turn)
        plain = operation.example(dtype, with_length((19, 19), axis, 7), axis)
        call = operation.call(form, operation.indexed(plain, positions))
        yield case(clause, dtype, f"{what}-axis-{axis}", call)


def _far_positions(operation: Operation, form: str) -> Iterator[Case]:
    """float32 does not hold the first, nor 32 bits the others. x is mostly holes."""
    plain = operation.example(INT8, (7,), 0)
    line = data.ordinary(INT8, data.PERIOD, "x")
    x = Tensor(Buffer(INT8, HUGE, line), (HUGE,), (1,))
    call = operation.call(form, operation.indexed(plain | {"x": x}, [2**24 + 1]))
    yield case("tensor.size", INT8, "index-past-2^24", call)
    far = {
        "index-past-2^32": ((2**32 + 2000,), [2**32 + 5, 7, 2**31 + 3]),
        "row-past-2^31-elements": ((MANY_ROWS, data.PERIOD), [MANY_ROWS - 1, 1, MANY_ROWS - 3]),
    }
    for what, (shape, positions) in far.items() if operation.signature.gathers else ():
        strides = dense_strides(shape)
        patches = {each * strides[0]: np.roll(line, each % 97) for each in sorted(positions)}
        x = Tensor(Buffer(INT8, shape[0] * strides[0], patches=patches), shape, strides)
        call = operation.call(form, operation.indexed(plain | {"x": x}, positions))
        yield case("tensor.size", INT8, what, call)


def _edges(operation: Operation, form: str) -> Iterator[Case]:
    clause = f"{operation.signature.plain}.select"
    for dtype in operation.signature.dtypes(form):
        yield from loops.in_each_loop(operation, form, clause, dtype, loops.edges(dtype))


def _whole_slices(operation: Operation, form: str) -> Iterator[Case]:
    """An index that is a vector expanded, as in graph networks, often has a kernel of its own."""
    shapes = (9, 16), (9, 131), (9, 3, 128)
    dtypes = operation.signature.dtypes(form)
    for dtype, shape, axis, width in itertools.product(dtypes, shapes, (0, -1), (INT32, INT64)):
        positions = data.shuffled(shape[axis], "slices")[:5]
        operands = operation.indexed(operation.example(dtype, shape, axis), positions)
        strides = with_length((0,) * len(shape), axis, 1)
        operands["index"] = index_of(positions, width).view(operands["index"].shape, strides)
        what = f"slices-{label(shape)}-{'last' if axis else 'first'}-{width.name}"
        if dtype.is_float or shape == shapes[0]:
            yield case("tensor.layout", dtype, what, operation.call(form, operands))


def _rounded_sums(operation: Operation, form: str) -> Iterator[Case]:
    """The terms have one sign, so a sum that is kept in 16 bits soon stops growing."""
    for dtype, count in itertools.product(operation.signature.dtypes(form), (40, 3001)):
        operands = operation.indexed(operation.example(dtype, (2, 3)), data.below(3, count, "sums"))
        operands["dout"] = sums.positive_terms(dtype, (2, count), "sums")
        call = operation.call(form, operands, "rounded")
        yield case("sum.accuracy", dtype, f"{count}-into-3", call)


def cases(operation: Operation) -> Iterator[Case]:
    signature = operation.signature
    for form in signature.forms:
        yield from _index_forms(operation, form)
        yield from _orders(operation, form)
        yield from () if signature.gathers else _repeats(operation, form)
        yield from _whole_slices(operation, form) if signature.named("element-index") else ()
        if form != signature.gradient:
            yield from _far_positions(operation, form)
            yield from _edges(operation, form)
        elif signature.gathers:
            yield from _rounded_sums(operation, form)
