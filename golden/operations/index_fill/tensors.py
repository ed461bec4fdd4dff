"""Forward cases about shapes, layouts and memory."""

from collections.abc import Iterator

from golden import data, layouts, sweeps
from golden.call import written_through
from golden.case import Case, bad_case, case
from golden.dtypes import ALL, FLOAT32, FLOATS, INT8, INT32, INT64
from golden.layouts import arrange
from golden.operations.index_fill.model import Fill, index_fill
from golden.operations.index_fill.operands import indices, plain
from golden.sweeps import label, one_of_each_width, rotating
from golden.tensor import Buffer, Shape, Tensor, blank, literal, ordinary


def _sizes(operation: str) -> Iterator[Case]:
    for turn, (dtype, length) in enumerate(sweeps.lengths(ALL, len(operation))):
        shapes: dict[str, tuple[Shape, int]] = {}
        if length > 2**17:
            shapes["rows"] = ((length // data.PERIOD + 1, data.PERIOD), 1)
        elif length > 8193:
            shapes["axis"] = ((length,), 0)
        elif length in (7, 80, 255):
            shapes = {"axis": ((2, length), 1), "inner": ((3, length), 0)}
        else:
            choices = [("axis", (length,), 0), ("inner", (3, length), 0), ("outer", (length, 3), 1)]
            name, shape, axis = choices[turn % 3]
            shapes[name] = (shape, axis)
        for name, (shape, axis) in shapes.items():
            call = index_fill(operation, plain(dtype, shape, axis))
            yield case("tensor.size", dtype, f"{name}-{length}", call)
    for dtype, length in ((INT8, 300007), (FLOAT32, 70001)):
        call = index_fill(operation, plain(dtype, (3, length), 0))
        yield case("tensor.size", dtype, f"inner-{length}", call)
    call = index_fill(operation, plain(FLOAT32, (1031, 33, 5), 1))
    yield case("tensor.size", FLOAT32, "middle-1031", call)


def _empty(operation: str) -> Iterator[Case]:
    fills: list[tuple[Shape, int, list[int]]] = [((0,), 0, []), ((0, 5), 1, [4, -2])]
    fills += [((3, 0), 0, [2]), ((2, 0, 5), 1, [])]
    for turn, dtype in enumerate(ALL):
        for shape, axis, index in fills if dtype == FLOAT32 else fills[turn % 2 :: 2]:
            call = index_fill(operation, plain(dtype, shape, axis, index))
            yield case("tensor.empty", dtype, label(shape), call)


def _layouts(operation: str) -> Iterator[Case]:
    in_place = operation == "index_fill_"
    for turn, layout in enumerate(layouts.WRITABLE if in_place else layouts.READABLE):
        for axis in range(3):
            for dtype in one_of_each_width(ALL, turn + axis):
                fill = plain(dtype, (9, 4, 17), axis)
                call = index_fill(operation, fill.but(x=arrange(fill.tensor, layout)))
                yield case("tensor.layout", dtype, f"x-{layout}-axis-{axis}", call)
            if layout in layouts.WRITABLE and not in_place:
                fill = plain(rotating(ALL, turn + axis), (9, 4, 17), axis)
                out = arrange(blank(fill.tensor.dtype, fill.tensor.shape), layout)
                call = index_fill(operation, fill, [out])
                yield case("tensor.layout", out.dtype, f"out-{layout}-axis-{axis}", call)
        dtype = rotating(ALL, turn + 6)
        for name, shape in (("small", (2, 3)), ("large", (131, 263))):
            fill = plain(dtype, shape, turn % 2).but(x=layouts.large(dtype, shape, layout, "x"))
            yield case("tensor.layout", dtype, f"{name}-x-{layout}", index_fill(operation, fill))
    for turn, layout in enumerate(("offset", "gapped", "reversed", "expanded-last")):
        for width in (INT64, INT32):
            dtype, index = rotating(FLOATS, turn), indices([5, 2, 11, 7], width)
            laid = arrange(index, layout)
            if laid.buffer.pattern is not None:
                # The gaps hold valid indices too, so that reading them fills and does not raise.
                laid.buffer.pattern %= 13
            call = index_fill(operation, plain(dtype, (3, 13), 1).but(index=laid))
            yield case("tensor.layout", dtype, f"{width.name}-index-{layout}", call)
    fill = plain(FLOAT32, (3, 13), 1)
    value, axis_tensor = literal(FLOAT32, [1, 2, 30]), literal(INT64, [0, 0, 1])
    for name, moved in (("value", value), ("axis", axis_tensor)):
        call = index_fill(operation, fill.but(**{name: moved.view((), (), 2)}))
        yield case("tensor.layout", FLOAT32, f"{name}-offset", call)
    for rank in (5, 8, 9, 32):
        fill = plain(FLOAT32, sweeps.shape_of_rank(rank), -3)
        call = index_fill(operation, fill.but(x=arrange(fill.tensor, "transposed")))
        yield case("tensor.layout", FLOAT32, f"rank-{rank}", call)


def _far_offsets(operation: str) -> Iterator[Case]:
    for name, far in layouts.far_apart(ALL):
        for axis in (0, 1):
            call = index_fill(operation, plain(far.dtype, far.shape, axis).but(x=far))
            yield case("tensor.layout", far.dtype, f"{name}-axis-{axis}", call)
    stride, row = 102400, 20972
    patches = {at * stride: data.ordinary(INT8, 2, str(at)) for at in (0, row - 1, row)}
    x = Tensor(Buffer(INT8, row * stride + 2, patches=patches), (row + 1, 2), (stride, 1))
    for width in (INT64, INT32):
        call = index_fill(operation, Fill(x, 0, indices([row], width), data.fill_value(INT8)))
        yield case("tensor.layout", INT8, f"{width.name}-index-times-stride-past-2^31", call)


def _memory(operation: str) -> Iterator[Case]:
    for dtype in ALL:
        fill = plain(dtype, (5, 7), 0)
        call = index_fill(operation, fill.but(x=arrange(fill.tensor, "padded", 64)))
        yield case("tensor.untouched", dtype, "framed", call)
        twin = index_fill(operation, fill)
        bad = index_fill(operation, fill.but(x=None))
        yield bad_case("tensor.argument", dtype, "none", twin, bad)
        if operation == "index_fill_":
            yield case("tensor.in-place", dtype, "dense", twin)
            for layout in ("offset", "transposed"):
                call = index_fill(operation, fill.but(x=arrange(fill.tensor, layout), axis=1))
                yield case("tensor.write-through", dtype, layout, written_through(call))
    fill = plain(FLOAT32, (3,), 0)
    bad = index_fill(operation, fill.but(x=[1, 2, 3]))
    yield bad_case("tensor.argument", FLOAT32, "list", index_fill(operation, fill), bad)


def _overlaps(operation: str) -> Iterator[Case]:
    in_place = operation == "index_fill_"
    for width in (INT32, INT64):
        # Filling changes the indices that are still to be read.
        x = indices([1, 2, 0, 9, 8, 7, 6, 5], width)
        call = index_fill(operation, Fill(x, 0, x.view((3,), (1,)), 5), [] if in_place else [x])
        yield case("tensor.overlap", width, "index-in-output", call)
    for turn, dtype in enumerate(ALL):
        fill = plain(dtype, (5, 7), 1)
        out = fill.tensor if in_place else ordinary(dtype, (5, 7), "out")
        call = index_fill(operation, fill.but(value=out.view((), (), 8)), [] if in_place else [out])
        yield case("tensor.overlap", dtype, "value-in-output", call)
        for i, (name, written, read) in enumerate(layouts.overlapping(dtype)):
            if not in_place and (i + turn) % 5 == 0:
                call = index_fill(operation, plain(dtype, read.shape, -1).but(x=read), [written])
                yield case("tensor.overlap", dtype, name, call)
        name, *views = list(layouts.self_overlapping(dtype))[turn % 3]
        fill = plain(dtype, (4, 3), 0)
        twin, bad = (
            index_fill(operation, fill.but(x=view))
            if in_place
            else index_fill(operation, fill, [view])
            for view in views
        )
        yield bad_case("tensor.overlap", dtype, f"refuses-{name}", twin, bad)


def _sequences(operation: str) -> Iterator[Case]:
    for dtype in ALL:
        fill = plain(dtype, (7, 7), 1, [0, 2, 5])
        other = fill.but(index=indices([1, 3, 6]))
        fills = [fill, other, other.but(axis=0), other.but(index=indices([4]))]
        fills.append(fill.but(value=dtype.decode(0)))
        calls = [index_fill(operation, each) for each in fills]
        yield case("tensor.stateless", dtype, "one-argument-at-a-time", *calls)
    for dtype in FLOATS:
        fill = plain(dtype, (7,), 0)
        for name, values in (
            ("zero-then-minus-zero", (0.0, -0.0)),
            ("minus-zero-then-zero", (-0.0, 0.0)),
        ):
            calls = [index_fill(operation, fill.but(value=value)) for value in values]
            yield case("tensor.stateless", dtype, name, *calls)
    fill = plain(FLOAT32, (3, 7), 1, [1])
    calls = [index_fill(operation, each) for each in (fill.but(index=indices([2, 3, 7])), fill)]
    yield case("tensor.stateless", FLOAT32, "after-a-refusal", *calls)


def cases(operation: str) -> Iterator[Case]:
    for family in (_sizes, _empty, _layouts, _far_offsets, _memory, _overlaps, _sequences):
        yield from family(operation)
