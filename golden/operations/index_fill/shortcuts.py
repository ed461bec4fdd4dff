"""Cases that join two conditions, for kernels that take a shortcut on one and forget the other."""

import itertools
from collections.abc import Iterator

from golden import data, layouts, sweeps
from golden.call import atomic
from golden.case import Case, bad_case, case
from golden.dtypes import ALL, BFLOAT16, FLOAT16, FLOAT32, FLOATS, INT8, INT32, INT64
from golden.layouts import arrange
from golden.operations.index_fill.gradient import summed_fill
from golden.operations.index_fill.model import index_fill, index_fill_grad
from golden.operations.index_fill.operands import index_sets, indices, negative_sets, plain, some_of
from golden.sweeps import LONG_AXIS, one_of_each_width, rotating
from golden.tensor import Shape, literal, ordinary

# Filled along its last axis, a result of this shape repeats row by row. Other large results are
# stored whole, so those cases take narrow dtypes.
_THREADED = (131, data.PERIOD)
_SHORT_LINES = (23, 63)


def _long_index() -> list[int]:
    """For an axis of 5003: past any block of indices, with repeats and both ways of counting."""
    some = some_of(5003, 4200)
    return [each - 5003 * (each % 3 == 0) for each in [*some, *some[::7]]]


def _index_and_layout(operation: str) -> Iterator[Case]:
    """An index that invites one memcpy or memset, on an x where that is wrong."""
    for turn, name in enumerate(("none", "all", "run", "last")):
        for shift, layout in enumerate(("transposed", "gapped", "padded")):
            for axis, shape in enumerate(((13, 5), (5, 13))):
                dtype = rotating(ALL, 3 * turn + shift + 5 * axis)
                fill = plain(dtype, shape, axis, index_sets(13)[name])
                call = index_fill(operation, fill.but(x=arrange(fill.tensor, layout)))
                yield case("tensor.layout", dtype, f"x-{layout}-{name}-axis-{axis}", call)
    for dtype in one_of_each_width(ALL, 2):
        fill = plain(dtype, (13, 125), 0, index_sets(13)["run"])
        call = index_fill(operation, fill.but(x=arrange(fill.tensor, "pitched")))
        yield case("tensor.layout", dtype, "x-pitched-run", call)
    for turn, layout in enumerate(("transposed", "gapped", "padded", "mirrored")):
        dtype = rotating(FLOATS, turn)
        fill = plain(dtype, (5, 13), turn % 2, [-1, 1, -3])
        call = index_fill(operation, fill.but(x=arrange(fill.tensor, layout), value=0.0))
        yield case("tensor.layout", dtype, f"x-{layout}-zero-value", call)


def _layouts(operation: str) -> Iterator[Case]:
    for turn, (layout, shape) in enumerate(layouts.deceptive(operation == "index_fill_")):
        for axis in range(len(shape)):
            dtype = rotating(ALL, 3 * turn + axis + 6)
            fill = plain(dtype, shape, axis)
            call = index_fill(operation, fill.but(x=arrange(fill.tensor, layout)))
            yield case("tensor.layout", dtype, f"x-{layout}-axis-{axis}", call)
    for turn, dtype in enumerate(one_of_each_width(ALL, 1)):
        for shift, (name, line) in enumerate(layouts.misaligned(dtype, 8 * 128, "x")):
            x = line.view((8, 128), (128, 1), line.offset)
            call = index_fill(operation, plain(dtype, x.shape, (turn + shift) % 2).but(x=x))
            yield case("tensor.layout", dtype, f"x-{name}", call)
        for layout in ("offset", "transposed" if dtype.width == 2 else "gapped"):
            x = layouts.large(dtype, _THREADED, layout, "x")
            call = index_fill(operation, plain(dtype, x.shape, 1).but(x=x))
            yield case("tensor.layout", dtype, f"threads-x-{layout}", call)
        call = index_fill(operation, plain(dtype, (45, 3, data.PERIOD), 1))
        yield case("tensor.size", dtype, "threads-middle-axis", call)
    call = index_fill(operation, plain(FLOAT16, _THREADED, 0))
    yield case("tensor.size", FLOAT16, "threads-first-axis", call)


def _short_lines(operation: str) -> Iterator[Case]:
    for dtype, length in itertools.product(ALL, _SHORT_LINES):
        call = index_fill(operation, plain(dtype, (length,), 0))
        yield case("tensor.size", dtype, f"line-{length}", call)


def _long_indices(operation: str) -> Iterator[Case]:
    for turn, dtype in enumerate(FLOATS):
        width = (INT64, INT32)[turn // 2]
        fill = plain(dtype, ((5003, 2), (2, 5003))[turn % 2], turn % 2)
        twin = index_fill(operation, fill.but(index=indices(_long_index(), width)))
        yield case("index_fill.negative", dtype, f"long-{width.name}", twin)
        spoiled = _long_index()
        spoiled[(2500, 4099)[turn % 2]] = (-5004, 5003, 5003, -5004)[turn]
        bad = index_fill(operation, fill.but(index=indices(spoiled, width)))
        yield bad_case("index_fill.bounds", dtype, f"inside-long-{width.name}", twin, bad)
    fill = plain(FLOAT32, (5, 7), 1, [1, 4])
    fills = [fill, fill.but(x=arrange(fill.tensor, "transposed")), plain(FLOAT32, (7, 5), 1, [-1])]
    fills.append(plain(FLOAT32, (5, 7), 1, [-1]))
    calls = [index_fill(operation, each) for each in fills]
    yield case("tensor.stateless", FLOAT32, "new-strides-and-shape", *calls)


def _gradients() -> Iterator[Case]:
    for dtype, length in itertools.product(FLOATS, _SHORT_LINES):
        call = index_fill_grad(*summed_fill(dtype, (length,), 0))
        yield case("tensor.size", dtype, f"line-{length}", call)
    for dtype, (start, step) in zip(FLOATS, ((2, 1), (0, 2), (7, -1), (1, 0)), strict=True):
        fill, dout = summed_fill(dtype, (3, 13), 1)
        index = indices([5, 2, 11, 7, 0, 12, 9, 3]).view((4,), (step,), start)
        call = index_fill_grad(fill.but(index=index), dout)
        yield case("tensor.layout", dtype, f"index-from-{start}-by-{step}", call)
    for rank in (1, 4, 5, 8):
        for axis in range(-rank, rank, 1 + rank // 4):
            dtype = FLOATS[2 + axis % 2] if rank > 4 else rotating(FLOATS, axis)
            call = index_fill_grad(*summed_fill(dtype, sweeps.shape_of_rank(rank), axis, [1]))
            yield case("index_fill.axis", dtype, f"{axis}-of-{rank}", call)
    for turn, (layout, shape) in enumerate(layouts.deceptive(written=False)):
        for axis in range(len(shape)):
            dtype = rotating(FLOATS, turn + axis)
            fill, dout = summed_fill(dtype, shape, axis)
            call = index_fill_grad(fill, arrange(dout, layout))
            yield case("tensor.layout", dtype, f"dout-{layout}-axis-{axis}", call)
    for turn, dtype in enumerate(FLOATS):
        shape = ((5003, 2), (2, 5003))[turn % 2]
        call = index_fill_grad(*summed_fill(dtype, shape, turn % 2, _long_index()))
        yield case("index_fill.grad-value", dtype, "long-index", call)
        call = index_fill_grad(*summed_fill(dtype, (3, 37), 1, [1, 4, 4, 9, 20, 20, 20]))
        yield case("index_fill.grad-value", dtype, "sorted-repeats", call)
        layout = ("transposed", "offset", "gapped", "offset")[turn]
        dout = layouts.large(dtype, _THREADED, layout, "dout")
        call = index_fill_grad(plain(dtype, _THREADED, 1), dout)
        yield case("tensor.layout", dtype, f"threads-dout-{layout}", call)
        dout = arrange(ordinary(dtype, (5, 7), "dout"), "transposed")
        call = index_fill_grad(plain(dtype, dout.shape, turn % 2, []), dout)
        yield case("tensor.layout", dtype, "dout-transposed-no-index", call)
    call = index_fill_grad(*summed_fill(FLOAT32, (45, 3, data.PERIOD), 1))
    yield case("tensor.size", FLOAT32, "threads-middle-axis", call)


def _in_every_period(places: range) -> list[int]:
    return [start + place for place in places for start in range(0, LONG_AXIS, data.PERIOD)]


def _long_axes() -> Iterator[Case]:
    few, most = _in_every_period(range(5, 900, 400)), _in_every_period(range(10, data.PERIOD))
    fills: dict[str, tuple[Shape, int, list[int]]] = {
        "long-outer": ((LONG_AXIS, 3, 2), 1, [2, 0]),
        "long-outer-last-axis": ((LONG_AXIS, 3), 1, [1]),
        "long-first-axis": ((LONG_AXIS, 2), 0, few),
        "long-last-axis": ((2, LONG_AXIS), 1, few),
        "long-first-axis-and-index": ((LONG_AXIS, 2), 0, most),
        "long-last-axis-and-index": ((2, LONG_AXIS), 1, most),
    }
    for name, (shape, axis, index) in fills.items():
        for operation, narrow in (("index_fill", INT8), ("index_fill_", BFLOAT16)):
            for dtype in (FLOAT32, narrow):
                call = index_fill(operation, plain(dtype, shape, axis, index))
                yield case("tensor.size", dtype, name, call)
        call = index_fill_grad(*summed_fill(FLOAT32, shape, axis, index))
        yield case("tensor.size", FLOAT32, name, call)


def _hard_indices() -> Iterator[Case]:
    """Strides in a long index, and as many repeats as wrap a counter."""
    long = indices(some_of(5003, 4200))
    for turn, (start, step) in enumerate(((1, 2), (4199, -2))):
        index, dtype = long.view((2100,), (step,), start), FLOATS[2 + turn]
        fill, dout = summed_fill(dtype, ((5003, 2), (2, 5003))[turn], turn, range(2100))
        for operation in ("index_fill", "index_fill_"):
            call = index_fill(operation, plain(dtype, dout.shape, turn).but(index=index))
            yield case("tensor.layout", dtype, f"long-index-by-{step}", call)
        call = index_fill_grad(fill.but(index=index), dout)
        yield case("tensor.layout", dtype, f"long-index-by-{step}", call)
    for times, (axis, shape) in itertools.product((256, 65536), enumerate(((7, 2), (2, 7)))):
        fill = plain(FLOAT32, shape, axis).but(index=literal(INT64, [5, 2], (2 * times,)))
        what = f"repeated-{times}-times-axis-{axis}"
        for operation in ("index_fill", "index_fill_"):
            yield case("index_fill.select", FLOAT32, what, index_fill(operation, fill))
        call = index_fill_grad(fill, ordinary(FLOAT32, shape, "dout"))
        yield case("index_fill.grad", FLOAT32, what, call)


def _repeats_in_other_sums() -> Iterator[Case]:
    """The dout of a sum or a mean is expanded, and invites a product in place of dvalue's sum."""
    for turn, dtype in enumerate(FLOATS):
        for layout in ("expanded-all", "expanded-first", "transposed"):
            fill, dout = summed_fill(dtype, (5, 9), turn % 2, [1, 3, 1])
            call = index_fill_grad(fill, arrange(dout, layout))
            yield case("index_fill.grad-value", dtype, f"dout-{layout}-repeats", call)
        some = some_of(1021, 100 if dtype.width == 2 else 1000)
        both_names = [*some, *(each - 1021 for each in some[::3])]
        shape = ((1021, 2), (2, 1021))[turn % 2]
        call = index_fill_grad(*summed_fill(dtype, shape, turn % 2, both_names, "names"))
        yield case("index_fill.grad-value", dtype, "both-names-in-long-index", call)


def _index_sets_on_long_axes(operation: str) -> Iterator[Case]:
    """A mask or a search for runs may start only at some length."""
    for clause, sets in (("index_fill.select", index_sets), ("index_fill.negative", negative_sets)):
        for turn, (name, index) in enumerate(sets(131).items()):
            for axis, shape in enumerate(((131, 3), (3, 131))):
                dtype = rotating(FLOATS, turn + axis)
                call = index_fill(operation, plain(dtype, shape, axis, index))
                yield case(clause, dtype, f"{name}-of-131-axis-{axis}", call)
    fill = plain(FLOAT32, (5003, 2), 0, _long_index())
    twin = index_fill(operation, fill)
    bad = index_fill(operation, fill.but(index=indices([*_long_index(), 2**32 + 1])))
    yield bad_case("index_fill.bounds", FLOAT32, "2^32-after-long", twin, bad)
    bad = index_fill(operation, fill.but(index=indices([*_long_index(), 5003])))
    yield bad_case("tensor.atomic", FLOAT32, "rows-after-long", twin, atomic(bad))


def _equal_contents(operation: str) -> Iterator[Case]:
    """What compares equal to the value may still have the other sign."""
    for dtype, (name, value) in itertools.product(FLOATS, (("zero", 0.0), ("minus-zero", -0.0))):
        fill = plain(dtype, (3, 67), 0).but(x=literal(dtype, [-value], (3, 67)), value=value)
        call = index_fill(operation, fill)
        yield case("index_fill.value", dtype, f"{name}-over-other-zero", call)


def _index_in_x() -> Iterator[Case]:
    """Each block of this index lies in what an earlier block fills."""
    x = indices([(each + 600) % 1201 for each in range(1201)])
    fill = plain(INT64, x.shape, 0).but(x=x, index=x.view((900,), (1,)), value=3)
    yield case("tensor.overlap", INT64, "long-index-in-output", index_fill("index_fill_", fill))


def cases() -> Iterator[Case]:
    for operation in ("index_fill", "index_fill_"):
        for family in (_index_and_layout, _layouts, _short_lines, _long_indices):
            yield from family(operation)
        yield from _index_sets_on_long_axes(operation)
        yield from _equal_contents(operation)
    for others in (_gradients, _long_axes, _hard_indices, _index_in_x, _repeats_in_other_sums):
        yield from others()
