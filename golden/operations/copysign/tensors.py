"""Forward cases about shapes, layouts and memory."""

from collections.abc import Iterator

from golden import layouts, sweeps
from golden.call import atomic, harmless, written_through
from golden.case import Case, bad_case, case
from golden.dtypes import ALL, FLOAT32, FLOATS, SIGNED
from golden.layouts import arrange
from golden.operations.copysign.model import copysign
from golden.operations.copysign.operands import (
    NO_BROADCAST,
    broadcast_shapes,
    large_broadcast_shapes,
    pair,
)
from golden.sweeps import label, one_of_each_width, rotating
from golden.tensor import Shape, blank, ordinary

# Unsigned dtypes ignore y, so they take few turns.
_WITH_SIGNS = (*FLOATS, *SIGNED)


def _broadcasts(operation: str) -> Iterator[Case]:
    shapes = [*broadcast_shapes(), *large_broadcast_shapes(), ((67, 1), (131,)), ((131,), (67, 1))]
    for turn, (x_shape, y_shape) in enumerate(shapes):
        for dtype in dict.fromkeys([rotating(FLOATS, turn), rotating(ALL, turn)]):
            call = copysign(operation, *pair(dtype, x_shape, y_shape))
            if call.expect == "result":
                yield case("copysign.broadcast", dtype, f"{label(x_shape)}-{label(y_shape)}", call)


def _refusals(operation: str) -> Iterator[Case]:
    bad_shapes = list(NO_BROADCAST)
    if operation == "copysign_":
        bad_shapes += [((3,), (3,), (2, 3)), ((2, 1), (2, 1), (2, 3)), ((3,), (3,), (1, 3))]
        bad_shapes += [((), (), (1,)), ((1, 3), (1, 3), (0, 3))]
    for turn, (x_shape, fits, misfits) in enumerate(bad_shapes):
        for dtype in dict.fromkeys([rotating(FLOATS, turn), rotating(ALL, turn)]):
            x, y = pair(dtype, x_shape, fits)
            twin = copysign(operation, x, y)
            bad = copysign(operation, x, pair(dtype, x_shape, misfits)[1])
            what = f"refuses-{label(x_shape)}-{label(misfits)}"
            yield bad_case("copysign.broadcast", dtype, what, twin, bad)
            yield bad_case("tensor.atomic", dtype, what, twin, atomic(bad))
    for dtype in ALL:
        x, y = pair(dtype, (67,), (67,))
        twin = copysign(operation, x, y)
        yield bad_case("tensor.argument", dtype, "none", twin, copysign(operation, None, y))
        bad = harmless(copysign(operation, x, ordinary(dtype, (4099,), "y")))
        yield bad_case("tensor.untouched", dtype, "longer-y", twin, bad)
    x, y = pair(FLOAT32, (3,), (3,))
    for name, not_tensor in (("list", [1, -2, 3]), ("number", 1.5)):
        twin, bad = copysign(operation, x, y), copysign(operation, not_tensor, y)
        yield bad_case("tensor.argument", FLOAT32, name, twin, bad)


def _sizes(operation: str) -> Iterator[Case]:
    for dtype, length in sweeps.lengths(ALL, len(operation)):
        x, y = pair(dtype, (length,), (length,))
        yield case("tensor.size", dtype, str(length), copysign(operation, x, y))
        if dtype in _WITH_SIGNS and length in (7, 80, 1025, 2**20 + 3):
            last_is_negative = dtype.sign_bits(x.bits())[-1]
            call = copysign(operation, x, 1 if last_is_negative else -1)
            yield case("tensor.size", dtype, f"{length}-number", call)
    empty: list[tuple[Shape, Shape]] = [(shape, shape) for shape in sweeps.EMPTY_SHAPES]
    empty += [((0, 2, 5), (2, 5)), ((3, 0), (3, 1)), ((2, 5), (0, 2, 5)), ((1,), (0,))]
    for turn, dtype in enumerate(ALL):
        yield case("tensor.zero-d", dtype, "both", copysign(operation, *pair(dtype, (), ())))
        yield case("tensor.zero-d", dtype, "number", copysign(operation, pair(dtype, (), ())[0], 1))
        for x_shape, y_shape in empty if dtype.is_float else empty[turn % 2 :: 2]:
            call = copysign(operation, *pair(dtype, x_shape, y_shape))
            if call.expect == "result":
                yield case("tensor.empty", dtype, f"{label(x_shape)}-{label(y_shape)}", call)
        yield case(
            "tensor.empty", dtype, "number", copysign(operation, ordinary(dtype, (0, 5), ""), 1)
        )


def _layouts(operation: str) -> Iterator[Case]:
    in_place = operation == "copysign_"
    for turn, layout in enumerate(layouts.READABLE):
        for place, dtype in enumerate(dict.fromkeys([*FLOATS, *one_of_each_width(ALL[:6], turn)])):
            shape = ((19, 37), (3, 9, 17))[(turn + place) % 2]
            x, y = pair(dtype, shape, shape)
            operands = {"y": (x, arrange(y, layout))}
            if layout in layouts.WRITABLE or not in_place:
                operands["x"] = (arrange(x, layout), y)
                if (turn + place) % 3 == 0:
                    operands["both"] = (arrange(x, layout), arrange(y, layout))
            for name, (laid_x, laid_y) in operands.items():
                call = copysign(operation, laid_x, laid_y)
                yield case("tensor.layout", dtype, f"{name}-{layout}", call)
            if layout in layouts.WRITABLE and not in_place and dtype.is_float:
                call = copysign(operation, x, y, [arrange(blank(dtype, shape), layout)])
                yield case("tensor.layout", dtype, f"out-{layout}", call)


def _hard_layouts(operation: str) -> Iterator[Case]:
    for turn, layout in enumerate(layouts.WRITABLE):
        dtype = rotating(FLOATS, turn + len(operation))
        x, y = pair(dtype, (131, 263), (131, 263))
        laid = layouts.large(dtype, x.shape, layout, "laid")
        yield case("tensor.layout", dtype, f"large-x-{layout}", copysign(operation, laid, y))
        yield case("tensor.layout", dtype, f"large-y-{layout}", copysign(operation, x, laid))
        x, y = pair(dtype, (5, 4, 7), (4, 7))
        call = copysign(operation, arrange(x, layout), arrange(y, layout))
        yield case("tensor.layout", dtype, f"broadcast-{layout}", call)
    for turn, rank in enumerate((1, 4, 5, 6, 7, 8, 9, 32)):
        dtype, shape = rotating(FLOATS, turn), sweeps.shape_of_rank(rank)
        x, y = pair(dtype, shape, shape)
        call = copysign(operation, arrange(x, "transposed"), arrange(y, "gapped"))
        yield case("tensor.layout", dtype, f"rank-{rank}", call)
    for dtype in _WITH_SIGNS:
        x, y = pair(dtype, (4099,), (4099,))
        call = copysign(operation, arrange(x, "offset", 3), arrange(y, "offset", 6))
        yield case("tensor.layout", dtype, "misaligned", call)
    for name, far in layouts.far_apart(ALL):
        near = ordinary(far.dtype, far.shape, "near")
        yield case("tensor.layout", far.dtype, f"x-{name}", copysign(operation, far, near))
        yield case("tensor.layout", far.dtype, f"y-{name}", copysign(operation, near, far))


def _memory(operation: str) -> Iterator[Case]:
    in_place = operation == "copysign_"
    for turn, dtype in enumerate(ALL):
        x, y = pair(dtype, (5, 7), (5, 7))
        framed = arrange(x, "padded", 64)
        yield case("tensor.untouched", dtype, "framed", copysign(operation, framed, y))
        if in_place:
            yield case("tensor.in-place", dtype, "dense", copysign(operation, x, y))
            for name, view in (("dense", x), ("gapped", arrange(x, "gapped"))):
                call = written_through(copysign(operation, view, y))
                yield case("tensor.write-through", dtype, name, call)
        else:
            yield case("tensor.layout", dtype, "x-is-y", copysign(operation, x, x))

        for i, (name, written, read) in enumerate(layouts.overlapping(dtype)):
            if dtype != FLOAT32 and (i + turn) % 3:
                continue
            if in_place:
                yield case("tensor.overlap", dtype, name, copysign(operation, written, read))
                continue
            apart = ordinary(dtype, written.shape, "apart")
            for role, operands in (("x", (read, apart)), ("y", (apart, read))):
                call = copysign(operation, *operands, [written])
                yield case("tensor.overlap", dtype, f"{role}-{name}", call)
        x, y = pair(dtype, (4, 3), (4, 3))
        for name, *views in layouts.self_overlapping(dtype):
            twin, bad = (
                copysign(operation, view, y) if in_place else copysign(operation, x, y, [view])
                for view in views
            )
            yield bad_case("tensor.overlap", dtype, f"refuses-{name}", twin, bad)


def _sequences(operation: str) -> Iterator[Case]:
    for dtype in ALL:
        calls = [copysign(operation, *pair(dtype, (5, 7), (7,), seed)) for seed in "ab"]
        calls.append(copysign(operation, *pair(dtype, (7, 5), (7, 1))))
        yield case("tensor.stateless", dtype, "new-contents", *calls)
    for dtype in FLOATS:
        x = ordinary(dtype, (7,), "x")
        for name, ys in {
            "zero-then-minus-zero": (0.0, -0.0),
            "minus-zero-then-zero": (-0.0, 0.0),
            "minus-zero-then-int": (-0.0, 0, -0.0, False),
            "alternating": (1.0, -1.0, 1.0),
        }.items():
            yield case("tensor.stateless", dtype, name, *(copysign(operation, x, y) for y in ys))


def cases(operation: str) -> Iterator[Case]:
    for family in (_broadcasts, _refusals, _sizes, _layouts, _hard_layouts, _memory, _sequences):
        yield from family(operation)
