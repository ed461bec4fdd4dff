"""Cases for index_fill_grad."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from golden import data, layouts, sums, sweeps
from golden.call import Call, atomic, harmless
from golden.case import Case, bad_case, case
from golden.dtypes import FLOAT32, FLOATS, INT32, INT64, Dtype
from golden.layouts import arrange
from golden.operations.index_fill.model import Fill, index_fill_grad
from golden.operations.index_fill.operands import (
    bad_forms,
    index_sets,
    indices,
    negative_sets,
    paths,
    plain,
    some_of,
)
from golden.sweeps import label, rotating
from golden.tensor import Shape, Tensor, blank, dense, literal, ordinary, repeating


def _with_tensor_value(fill: Fill) -> Fill:
    dtype = fill.tensor.dtype
    return fill.but(value=literal(dtype, [data.fill_value(dtype)], ()))


def summed_fill(
    dtype: Dtype, shape: Shape, axis: int, index: Sequence[int] | None = None, seed: str = "dout"
) -> tuple[Fill, Tensor]:
    """A call with a value tensor, and a dout whose sum over the filled slices is exact."""
    fill = _with_tensor_value(plain(dtype, shape, axis, index))
    slices = min(shape[axis] // 3 + 1, 300) if index is None else len(set(index))
    return fill, sums.addends(dtype, shape, slices * math.prod(shape) // max(1, shape[axis]), seed)


def _only_dx(fill: Fill) -> Call:
    return index_fill_grad(fill, ordinary(fill.tensor.dtype, fill.tensor.shape, "dout"))


def _selections() -> Iterator[Case]:
    places: dict[str, tuple[Shape, int]] = {"first": ((37, 3), 0), "middle": ((2, 37, 2), -2)}
    places["last"] = ((3, 37), 1)
    for turn, (name, index) in enumerate((index_sets(37) | negative_sets(37)).items()):
        for shift, (place, (shape, axis)) in enumerate(places.items()):
            dtype, what = rotating(FLOATS, turn + shift), f"{name}-{place}-axis"
            yield case("index_fill.grad", dtype, what, _only_dx(plain(dtype, shape, axis, index)))
            call = index_fill_grad(*summed_fill(dtype, shape, axis, index))
            yield case("index_fill.grad-value", dtype, what, call)
    for dtype in FLOATS:
        for name, index in (("twice", [2, 2]), ("minus-one", [-1]), ("two-names", [2, -1])):
            call = index_fill_grad(*summed_fill(dtype, (2, 3), 1, index))
            yield case("index_fill.grad-value", dtype, name, call)
        many = some_of(1021, 600)
        call = index_fill_grad(*summed_fill(dtype, (67, 1021), 1, [*many, *many[::-7]]))
        yield case("index_fill.grad-value", dtype, "many-repeats", call)


def _specials() -> Iterator[Case]:
    inf, nan = math.inf, math.nan
    for dtype in FLOATS:
        non_finite = data.patterns(dtype, [inf, -inf, nan, 1.5, -2])
        for path, fill in paths(dtype):
            for clause, rule, pattern in (
                ("index_fill.grad", "value", non_finite),
                ("index_fill.edge", "bits", data.fragile(dtype)),
                ("tensor.subnormal", "value", data.subnormals(dtype)),
            ):
                dout = repeating(dtype, fill.tensor.shape, np.resize(pattern, data.PERIOD))
                yield case(clause, dtype, f"special-dout-{path}", index_fill_grad(fill, dout, rule))
        for axis, shape in enumerate([(3, 2), (2, 3)]):
            fill = _with_tensor_value(plain(dtype, shape, axis, [0, 2]))
            for name, rows in {
                "non-finite-kept": [1, 2, inf, nan, 4, 8],
                "inf": [1, -inf, 3, 3, 4, 8],
                "opposite-infs": [inf, 2, 3, 3, 4, -inf],
                "nan": [1, 2, 3, 3, nan, 8],
            }.items():
                bits = np.moveaxis(data.patterns(dtype, rows).reshape(3, 2), 0, axis)
                call = index_fill_grad(fill, dense(dtype, bits))
                yield case("index_fill.grad-value", dtype, f"{name}-axis-{axis}", call)
        fill = _with_tensor_value(plain(dtype, (3, 17), 1))
        tiny = repeating(dtype, (3, 17), np.array([1, 2, 3], np.uint64))
        yield case("tensor.subnormal", dtype, "summed", index_fill_grad(fill, tiny))


def _accuracy() -> Iterator[Case]:
    for dtype in FLOATS:
        for n in (3, 17, 257, 4099, 65537):
            shapes: dict[str, tuple[Shape, int]] = {"row": ((2, n), 0), "column": ((n, 2), 1)}
            for name, (shape, axis) in shapes.items():
                fill = _with_tensor_value(plain(dtype, shape, axis, [1]))
                period = data.PERIOD if n < 65537 else 2 * 257
                terms = sums.positive_terms(dtype, (period,), "terms").bits()
                call = index_fill_grad(fill, repeating(dtype, shape, terms), "sum")
                yield case("sum.accuracy", dtype, f"{name}-{n}", call)


def _sizes() -> Iterator[Case]:
    for turn, (dtype, length) in enumerate(sweeps.lengths(FLOATS)):
        if length > 2**17:
            fill, dout = summed_fill(FLOAT32, (length // data.PERIOD + 1, data.PERIOD), 1)
            summed = dtype == FLOAT32
            call = index_fill_grad(fill, dout) if summed else _only_dx(plain(dtype, dout.shape, 1))
        else:
            places: list[tuple[Shape, int]] = [((length,), 0), ((2, length), 0), ((length, 2), 1)]
            shape, axis = places[turn % 3 if length < 9000 else 0]
            call = index_fill_grad(*summed_fill(dtype, shape, axis))
        yield case("tensor.size", dtype, str(length), call)
    empty: list[tuple[Shape, int, list[int]]] = [((0,), 0, []), ((0, 5), 1, [4]), ((3, 0), 0, [2])]
    for dtype in FLOATS:
        for shape, axis, index in empty:
            call = index_fill_grad(*summed_fill(dtype, shape, axis, index))
            yield case("tensor.empty", dtype, label(shape), call)
        calls = [index_fill_grad(*summed_fill(dtype, (3, 7), 1, [i, 5], str(i))) for i in (0, 1)]
        yield case("tensor.stateless", dtype, "new-contents", *calls)


def _layouts() -> Iterator[Case]:
    for turn, layout in enumerate(layouts.READABLE):
        for axis in range(3):
            dtype = rotating(FLOATS, turn + axis)
            fill, dout = summed_fill(dtype, (9, 2, 10), axis)
            call = index_fill_grad(fill, arrange(dout, layout))
            yield case("tensor.layout", dtype, f"dout-{layout}-axis-{axis}", call)
        call = index_fill_grad(fill.but(x=arrange(fill.tensor, layout)), dout)
        yield case("tensor.layout", dtype, f"x-{layout}", call)
        if layout in layouts.WRITABLE:
            into = [arrange(blank(dtype, dout.shape), layout), blank(dtype, (3,)).view((), (), 1)]
            yield case(
                "tensor.layout", dtype, f"out-{layout}", index_fill_grad(fill, dout, into=into)
            )
    for name, far in layouts.far_apart(FLOATS):
        call = index_fill_grad(plain(far.dtype, far.shape, 0), far)
        yield case("tensor.layout", far.dtype, f"dout-{name}", call)


def _overlaps() -> Iterator[Case]:
    for turn, dtype in enumerate(FLOATS):
        for name, written, read in list(layouts.overlapping(dtype))[turn::4]:
            call = index_fill_grad(plain(dtype, read.shape, -1), read, into=[written])
            yield case("tensor.overlap", dtype, name, call)
        fill, dout = summed_fill(dtype, (5, 7), 1)
        call = index_fill_grad(fill, dout, into=[dout, blank(dtype, ())])
        yield case("tensor.overlap", dtype, "dx-is-dout", call)
        call = index_fill_grad(fill, dout, into=[blank(dtype, (5, 7)), dout.view((), (), 34)])
        yield case("tensor.overlap", dtype, "dvalue-in-dout", call)
        dx = blank(dtype, (5, 8)).view((5, 7), (8, 1))
        twin, bad = (index_fill_grad(fill, dout, into=[dx, dx.view((), (), at)]) for at in (7, 8))
        yield bad_case("tensor.overlap", dtype, "refuses-dvalue-in-dx", twin, atomic(bad))


def _arguments() -> Iterator[Case]:
    for turn, dtype in enumerate(FLOATS):
        fill, dout = summed_fill(dtype, (3, 4), 1, [2, 0])
        other = rotating(FLOATS, turn + 1)
        forms = {"int32-index": fill.but(index=indices([2, 0], INT32))}
        forms["list-index"] = fill.but(index=[2, 0])
        forms["tensor-axis"] = fill.but(axis=literal(INT64, [1], ()))
        for name, form in forms.items():
            yield case("index_fill.forms", dtype, name, index_fill_grad(form, dout))
        call = index_fill_grad(fill.but(value=literal(other, [2.5], ())), dout)
        yield case("grad.argument", dtype, f"{other.name}-value", call)

        bad_fills = bad_forms(fill) | {"axis": fill.but(axis=2), "none": fill.but(x=None)}
        bad_fills["index"] = fill.but(index=indices([0, 104, 2]))
        bad_calls = {name: index_fill_grad(each, dout) for name, each in bad_fills.items()}
        for shape in ((4,), (4, 3), (1, 3, 4), (3, 5)):
            bad_calls[f"dout-{label(shape)}"] = index_fill_grad(
                fill, ordinary(dtype, shape, "dout")
            )
        bad_calls["dout-dtype"] = index_fill_grad(fill, ordinary(other, (3, 4), "dout"))
        twin = index_fill_grad(fill, dout)
        for name, bad in bad_calls.items():
            yield bad_case("grad.argument", dtype, name, twin, bad)
        yield bad_case("tensor.atomic", dtype, "index", twin, atomic(bad_calls["index"]))
        yield bad_case("tensor.untouched", dtype, "index", twin, harmless(bad_calls["index"]))


def cases() -> Iterator[Case]:
    for family in (_selections, _specials, _accuracy, _sizes, _layouts, _overlaps, _arguments):
        yield from family()
