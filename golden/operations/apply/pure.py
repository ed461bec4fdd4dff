"""Cases with a pure f, once for the element form and once for the block form."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from golden import data, layouts, sweeps
from golden.call import Function, atomic, written_through
from golden.case import Case, bad_case, case
from golden.dtypes import ALL, BOOL, FLOAT32, FLOAT64, FLOATS, INT32, INT64, Dtype
from golden.layouts import arrange
from golden.operations.apply.model import apply, apply_fresh
from golden.sweeps import label, one_of_each_width, rotating
from golden.tensor import blank, literal, repeating, small_values


def _changing(dtype: Dtype, form: str) -> Function:
    """3 * x + 2 changes every element. No sum or product can do that to a bool."""
    return Function("identity" if dtype == BOOL else "affine", form)


def _values(operation: str, form: str) -> Iterator[Case]:
    identity, affine = Function("identity", form), Function("affine", form)
    for dtype in ALL:
        x = small_values(dtype, (5, 7))
        for name in ("square", "identity" if dtype == BOOL else "affine"):
            yield case("apply.map", dtype, name, apply(operation, x, Function(name, form)))
        yield case(
            "apply.error", dtype, "first-call", apply(operation, x, Function("fail", form, 1))
        )
        fragile = repeating(dtype, (3, 67), data.fragile(dtype))
        yield case("apply.exact", dtype, "dense", apply_fresh(operation, fragile, identity))
        for start in range(0, len(data.fragile(dtype)) * dtype.is_float, 7):
            tail = repeating(dtype, (7,), data.fragile(dtype)[start:])
            yield case(
                "apply.exact", dtype, f"tail-{start}", apply_fresh(operation, tail, identity)
            )
        if dtype != BOOL:
            for name, numbers in (("zeros", [0]), ("sparse", [0, 0, 1, 0, 0, 0, 2])):
                call = apply(operation, literal(dtype, numbers, (67,)), affine)
                yield case("apply.map", dtype, name, call)
        if dtype.width > 1:
            call = apply_fresh(operation, arrange(fragile, "gapped"), identity)
            yield case("apply.exact", dtype, "gapped", call)
    for dtype, wide in ((INT32, 2**24 + 1), (INT64, 2**53 + 1), (FLOAT64, 1 + 2.0**-40)):
        yield case(
            "apply.map", dtype, "wide", apply(operation, literal(dtype, [wide, -wide]), affine)
        )
    for dtype in FLOATS:
        tiny = repeating(dtype, (67,), data.subnormals(dtype))
        yield case("tensor.subnormal", dtype, "identity", apply(operation, tiny, identity))
        both_zeros = literal(dtype, [0.0, -0.0, 1], (300,))
        yield case("apply.exact", dtype, "both-zeros", apply_fresh(operation, both_zeros, identity))
        call = apply(operation, both_zeros, Function("square", form))
        yield case("apply.map", dtype, "square-of-zeros", call)
        x = literal(dtype, [np.inf, 0, -np.inf, 1])
        yield case("apply.map", dtype, "infinite", apply(operation, x, affine))
    for name, x in (
        ("0d", small_values(FLOAT32, ())),
        ("threads", small_values(FLOAT32, (2**17 + 5,))),
        ("transposed", arrange(small_values(FLOAT32, (19, 37)), "transposed")),
    ):
        yield case("apply.error", FLOAT32, name, apply(operation, x, Function("fail", form, 1)))


def _refusals(operation: str, form: str) -> Iterator[Case]:
    for dtype in ALL:
        x, f = small_values(dtype, (2, 3)), _changing(dtype, form)
        twin = apply(operation, x, f)
        if dtype.is_float:
            bad = apply(operation, replace(x, needs_grad=True), f)
            yield bad_case("apply.no-grad", dtype, "matrix", twin, bad)
        if dtype == FLOAT32:
            yield bad_case("tensor.atomic", dtype, "needs-grad", twin, atomic(bad))
            yield bad_case("tensor.argument", dtype, "none", twin, apply(operation, None, f))
            for shape in ((), (0,)):
                x = small_values(dtype, shape)
                bad = apply(operation, replace(x, needs_grad=True), f)
                yield bad_case("apply.no-grad", dtype, label(shape), apply(operation, x, f), bad)


def _sizes(operation: str, form: str) -> Iterator[Case]:
    for dtype, length in sweeps.lengths(ALL[1:], len(operation)):
        # A Python port may pay a microsecond or more for each element.
        is_slow = length > 8193 and (dtype, length) != (FLOAT32, 65537)
        if form == "block" or not is_slow:
            call = apply(operation, small_values(dtype, (length,)), _changing(dtype, form))
            yield case("tensor.size", dtype, str(length), call)
    for turn, dtype in enumerate(ALL):
        f, empty = _changing(dtype, form), sweeps.EMPTY_SHAPES[turn % 4]
        yield case("tensor.zero-d", dtype, "0d", apply(operation, small_values(dtype, ()), f))
        yield case(
            "tensor.empty", dtype, label(empty), apply(operation, small_values(dtype, empty), f)
        )
    for dtype in (INT32, FLOAT32):
        steps = (("a", "affine"), ("a", "square"), ("b", "square"))
        calls = [
            apply(operation, small_values(dtype, (7,), s), Function(f, form)) for s, f in steps
        ]
        yield case("tensor.stateless", dtype, "new-function", *calls)
        failing = apply(operation, small_values(dtype, (7,)), Function("fail", form, 1))
        yield case("tensor.stateless", dtype, "after-a-failure", failing, calls[0])


def _layouts(operation: str, form: str) -> Iterator[Case]:
    in_place = operation == "apply_"
    for turn, layout in enumerate(layouts.WRITABLE if in_place else layouts.READABLE):
        for place, dtype in enumerate(one_of_each_width(ALL[1:], turn)):
            x = small_values(dtype, ((19, 37), (3, 9, 17))[(turn + place) % 2])
            call = apply(operation, arrange(x, layout), _changing(dtype, form))
            yield case("tensor.layout", dtype, f"x-{layout}", call)
        dtype = rotating(ALL, turn + 3)
        if layout in layouts.WRITABLE and not in_place:
            out = arrange(blank(dtype, (19, 37)), layout)
            call = apply(operation, small_values(dtype, out.shape), _changing(dtype, form), [out])
            yield case("tensor.layout", dtype, f"out-{layout}", call)
        if layout in ("gapped", "transposed") and form == "block":
            x = arrange(small_values(dtype, (131, 263)), layout)
            call = apply(operation, x, _changing(dtype, form))
            yield case("tensor.layout", dtype, f"large-x-{layout}", call)
    for rank in (5, 8, 32):
        x = arrange(small_values(FLOAT32, sweeps.shape_of_rank(rank)), "transposed")
        call = apply(operation, x, Function("affine", form))
        yield case("tensor.layout", FLOAT32, f"rank-{rank}", call)
    for name, far in layouts.far_apart(ALL):
        for start, patch in far.buffer.patches.items():
            far.buffer.patches[start] = small_values(far.dtype, patch.shape, str(start)).bits()
        yield case(
            "tensor.layout", far.dtype, name, apply(operation, far, Function("affine", form))
        )


def _deceptive_layouts(operation: str, form: str) -> Iterator[Case]:
    for turn, (layout, shape) in enumerate(layouts.deceptive(operation == "apply_")):
        for dtype in (FLOAT32, rotating(ALL[1:8], 2 * turn)):
            call = apply(
                operation, arrange(small_values(dtype, shape), layout), _changing(dtype, form)
            )
            yield case("tensor.layout", dtype, f"x-{layout}", call)
    for rank in (5, 9):
        x = arrange(small_values(FLOAT32, sweeps.shape_of_rank(rank)), "padded")
        call = apply(operation, x, Function("affine", form))
        yield case("tensor.layout", FLOAT32, f"rank-{rank}-padded", call)
    x = small_values(FLOAT32, (3 * sweeps.LONG_AXIS,)).view((sweeps.LONG_AXIS, 2), (3, 1))
    call = apply(operation, x, Function("affine", form))
    yield case("tensor.size", FLOAT32, "many-padded-rows", call)
    for dtype in one_of_each_width(ALL[1:], 2):
        count = 2**17 + 5 if form == "block" else 1031
        x = small_values(dtype, (count + 1,)).view((count,), (1,), 1)
        yield case(
            "tensor.layout", dtype, "misaligned", apply(operation, x, _changing(dtype, form))
        )


def _memory(operation: str, form: str) -> Iterator[Case]:
    in_place = operation == "apply_"
    for turn, dtype in enumerate(ALL[1:]):
        x, f = small_values(dtype, (5, 7)), _changing(dtype, form)
        if in_place:
            yield case("tensor.in-place", dtype, "dense", apply(operation, x, f))
            call = written_through(apply(operation, arrange(x, "padded"), f))
            yield case("tensor.write-through", dtype, "padded", call)
        else:
            for name, written, read in list(layouts.overlapping(dtype))[turn::9]:
                call = apply(operation, read, Function("identity", form), [written])
                yield case("tensor.overlap", dtype, name, call)
        name, *views = list(layouts.self_overlapping(dtype))[turn % 3]
        x, f = small_values(dtype, (4, 3)), Function("identity", form)
        twin, bad = (
            apply(operation, view, f) if in_place else apply(operation, x, f, [view])
            for view in views
        )
        yield bad_case("tensor.overlap", dtype, f"refuses-{name}", twin, bad)


def cases(operation: str, form: str) -> Iterator[Case]:
    for family in (_values, _refusals, _sizes, _layouts, _deceptive_layouts, _memory):
        yield from (replace(each, what=f"{form}-{each.what}") for each in family(operation, form))
