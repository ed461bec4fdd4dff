"""Forward cases about the axis and the index."""

import math
from collections.abc import Iterator

import numpy as np

from golden import data, sweeps
from golden.call import atomic, harmless
from golden.case import Case, bad_case, case
from golden.dtypes import ALL, FLOAT32, FLOATS, INT8, INT32, INT64
from golden.layouts import arrange
from golden.operations.index_fill.model import index_fill
from golden.operations.index_fill.operands import (
    bad_forms,
    index_sets,
    indices,
    negative_sets,
    out_of_bounds,
    paths,
    plain,
    some_of,
)
from golden.sweeps import one_of_each_width, rotating
from golden.tensor import Shape, literal, ordinary, repeating

_PLACES: dict[str, tuple[Shape, int]] = {
    "first": ((37, 19), 0),
    "middle": ((3, 37, 5), 1),
    "last": ((5, 37), 1),
}


def _selections(operation: str) -> Iterator[Case]:
    for turn, (name, index) in enumerate(index_sets(37).items()):
        for shift, (place, (shape, axis)) in enumerate(_PLACES.items()):
            for dtype in one_of_each_width(ALL, turn + shift)[(turn + shift) % 2 :: 2]:
                call = index_fill(operation, plain(dtype, shape, axis, index))
                yield case("index_fill.select", dtype, f"{name}-{place}-axis", call)
    for turn, percent in enumerate((1, 25, 90, 100)):
        index = some_of(1021, 1021 * percent // 100)
        places: dict[str, tuple[Shape, int]] = {"first": ((1021, 33), 0), "last": ((67, 1021), 1)}
        for place, (shape, axis) in places.items():
            for dtype in one_of_each_width(ALL, turn):
                call = index_fill(operation, plain(dtype, shape, axis, index))
                yield case("index_fill.select", dtype, f"{percent}-percent-{place}-axis", call)
    for dtype in (INT8, FLOAT32):
        call = index_fill(operation, plain(dtype, (100003,), 0, some_of(100003, 70001)))
        yield case("index_fill.select", dtype, "70001-indices", call)


def _old_contents(operation: str) -> Iterator[Case]:
    for dtype in FLOATS:
        old = data.patterns(dtype, [math.inf, -math.inf, math.nan])
        for path, fill in paths(dtype):
            marked = index_fill("index_fill", fill).outputs[0].expected.bits
            bits = fill.tensor.bits()
            bits = np.where(marked != bits, np.resize(old, bits.shape), bits)
            x = repeating(dtype, bits.shape, bits[0] if path == "threads" else bits)
            for name, value in (("zero", 0.0), ("value", 2.5)):
                laid = arrange(x, "gapped") if path == "gapped" else x
                call = index_fill(operation, fill.but(x=laid, value=value))
                yield case("index_fill.select", dtype, f"{name}-over-non-finite-{path}", call)


def _axes(operation: str) -> Iterator[Case]:
    turn = 0
    for rank in (1, 2, 3, 4, 5, 6, 8):
        for axis in range(-rank, rank):
            turn += 1
            dtype, shape = rotating(ALL, turn), sweeps.shape_of_rank(rank)
            call = index_fill(operation, plain(dtype, shape, axis, [1]))
            yield case("index_fill.axis", dtype, f"{axis}-of-{rank}", call)
    for turn, dtype in enumerate(ALL):
        yield case(
            "index_fill.axis", dtype, "square", index_fill(operation, plain(dtype, (2, 2), 1))
        )
        call = index_fill(operation, plain(dtype, (3, 1, 4), 1, [0]))
        yield case("index_fill.axis", dtype, "length-one", call)
        fill = plain(dtype, (3, 3), 0, [1])
        twin = index_fill(operation, fill)
        for axis in (2, -3, (100, 2**32, -(2**63))[turn % 3]):
            bad = index_fill(operation, fill.but(axis=axis))
            yield bad_case("index_fill.axis", dtype, f"refuses-{axis}", twin, bad)


def _negatives(operation: str) -> Iterator[Case]:
    for turn, dtype in enumerate(ALL):
        for shift, (name, index) in enumerate(negative_sets(37).items()):
            place, (shape, axis) = list(_PLACES.items())[(turn + shift) % 3]
            fill = plain(dtype, shape, axis, index)
            if (turn + shift) % 4 == 3:
                fill, name = fill.but(index=indices(index, INT32)), f"{name}-int32"
            yield case(
                "index_fill.negative", dtype, f"{name}-{place}-axis", index_fill(operation, fill)
            )
    for path, fill in paths(FLOAT32):
        assert isinstance(fill.axis, int)
        length = fill.tensor.shape[fill.axis]
        index = negative_sets(length)["many"] if length > 2 else [-1]
        call = index_fill(operation, fill.but(index=indices(index)))
        yield case("index_fill.negative", FLOAT32, path, call)


def _bounds(operation: str) -> Iterator[Case]:
    for turn, dtype in enumerate(ALL):
        for shift, (name, index) in enumerate(out_of_bounds(3).items()):
            if dtype != FLOAT32 and (turn + shift) % 3:
                continue
            shape, axis = (((3,), 0), ((3, 9), 0), ((9, 3), 1), ((4, 3, 5), 1))[shift % 4]
            fill = plain(dtype, shape, axis)
            twin, bad = index_fill(operation, fill), index_fill(operation, fill.but(index=index))
            yield bad_case("index_fill.bounds", dtype, name, twin, bad)
            if index.dtype == INT64:
                yield bad_case("tensor.untouched", dtype, f"index-{name}", twin, harmless(bad))
        for name, shape, axis in (
            ("vector", (3,), 0),
            ("columns", (5, 3), 1),
            ("rows", (3, 70), 0),
        ):
            fill = plain(dtype, shape, axis)
            bad = atomic(index_fill(operation, fill.but(index=indices([0, 7, 2]))))
            yield bad_case("tensor.atomic", dtype, name, index_fill(operation, fill), bad)
    fill = plain(FLOAT32, (131, 1021), 1)
    twin = index_fill(operation, fill)
    bad = index_fill(operation, fill.but(index=indices([*range(1000), 1021])))
    yield bad_case("index_fill.bounds", FLOAT32, "threads", twin, bad)
    yield bad_case("tensor.atomic", FLOAT32, "threads", twin, atomic(bad))


def _forms(operation: str) -> Iterator[Case]:
    for turn, dtype in enumerate(ALL):
        fill = plain(dtype, (4, 5), 1, [3, 0, -1])
        forms = {
            "int32-index": fill.but(index=indices([3, 0, -1], INT32)),
            "list-index": fill.but(index=[3, 0, -1]),
            "tuple-index": fill.but(index=(3, 0, -1)),
            "tensor-axis": fill.but(
                axis=literal((INT32, INT64)[turn % 2], [(-1, 1)[turn % 3 % 2]], ())
            ),
            "tensor-value": fill.but(value=literal(dtype, [data.fill_value(dtype)], ())),
        }
        forms |= {f"{type(one).__name__}-value": fill.but(value=one) for one in (True, 1, 1.0)}
        for name, form in forms.items():
            yield case("index_fill.forms", dtype, name, index_fill(operation, form))
        twin = index_fill(operation, fill)
        for shift, (name, form) in enumerate(bad_forms(fill).items()):
            if dtype == FLOAT32 or (turn + shift) % 2:
                bad = index_fill(operation, form)
                yield bad_case("index_fill.forms", dtype, f"refuses-{name}", twin, bad)
                if dtype == FLOAT32:
                    yield bad_case("tensor.untouched", dtype, name, twin, harmless(bad))
                    yield bad_case("tensor.atomic", dtype, name, twin, atomic(bad))
    fill = plain(FLOAT32, (4, 5), 1)
    yield case("index_fill.forms", FLOAT32, "empty-list", index_fill(operation, fill.but(index=[])))
    twin = index_fill(operation, fill.but(index=[4]))
    bad = index_fill(operation, fill.but(index=[5]))
    yield bad_case("index_fill.bounds", FLOAT32, "list", twin, bad)


def _edges(operation: str) -> Iterator[Case]:
    for turn, dtype in enumerate(ALL):
        vector, empty = plain(dtype, (3,), 0, [0]), plain(dtype, (0, 3), 1, [2])
        no_length = plain(dtype, (2, 0), 1, [])
        pairs = {
            "index-of-empty-x": (empty, empty.but(index=indices([3]))),
            "index-of-empty-axis": (no_length, no_length.but(index=indices([0]))),
            "0d-x": (vector, vector.but(x=ordinary(dtype, (), "x"))),
            "0d-index": (vector, vector.but(index=literal(INT64, [0], ()))),
            "value-of-shape-1": (vector, vector.but(value=ordinary(dtype, (1,), "value"))),
        }
        if dtype.encode(math.nan) is None:
            unused = vector.but(index=indices([]))
            pairs["unused-value"] = (unused, unused.but(value=math.nan))
            pairs["value-of-empty-x"] = (empty, empty.but(value=math.inf))
        for shift, (name, fills) in enumerate(pairs.items()):
            if dtype == FLOAT32 or (turn + shift) % 2:
                twin, bad = (index_fill(operation, fill) for fill in fills)
                yield bad_case("index_fill.edge", dtype, f"refuses-{name}", twin, bad)


def cases(operation: str) -> Iterator[Case]:
    for family in (_selections, _old_contents, _axes, _negatives, _bounds, _forms, _edges):
        yield from family(operation)
