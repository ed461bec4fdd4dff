"""Forward cases about the fill value, and about the elements that are kept."""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from golden import data
from golden.call import atomic
from golden.case import Case, bad_case, case
from golden.dtypes import ALL, BOOL, FLOAT16, FLOAT64, FLOATS, INT64, SIGNED, UINT8, Dtype, Number
from golden.layouts import arrange
from golden.operations.index_fill.model import Fill, index_fill
from golden.operations.index_fill.operands import paths, plain
from golden.tensor import Tensor, literal, repeating

_MINUS_NAN = math.copysign(math.nan, -1)


def _exact_values(dtype: Dtype) -> dict[str, Number]:
    """The first two are the likeliest to go wrong. They go through every path, as do the integers
    that a float rounds."""
    if dtype == BOOL:
        return {"false": False, "true": True}
    if not dtype.is_float:
        wide = {"2^24+1": 2**24 + 1, "minus-2^53-1": -(2**53) - 1, "equal-end-bytes": 0x01000001}
        values = {"highest": dtype.highest, "lowest": dtype.lowest, "zero": 0, "minus-one": -1}
        return {name: n for name, n in (values | wide).items() if dtype.encode(n) is not None}
    return {
        "minus-zero": -0.0,
        "tenth": dtype.decode(dtype.round(Fraction(1, 10))),
        "zero": 0.0,
        "inf": math.inf,
        "minus-inf": -math.inf,
        "largest": dtype.decode(dtype.infinity - 1),
        "least-normal": dtype.decode(1 << dtype.fraction_bits),
    }


def _inexact_values(dtype: Dtype) -> dict[str, Tensor | Number]:
    if dtype == BOOL:
        truths: dict[str, Tensor | Number] = {"two": 2, "256": 256, "2^32": 2**32, "half": 0.5}
        truths |= {"tiny": 1e-300, "nan": math.nan, "minus-zero": -0.0}
        return truths | {
            "float16-tensor": literal(FLOAT16, [-0.0], ()),
            "int64-tensor": literal(INT64, [2**32], ()),
        }
    if not dtype.is_float:
        edge = 0.9 if dtype != INT64 else 0
        return {
            "under-highest": dtype.highest + edge if edge else float(2**63 - 1024),
            "over-lowest": float(dtype.lowest) - edge,
            "2.5": 2.5,
            "3.5": 3.5,
            "minus-fraction": -2.7 if dtype in SIGNED else -0.7,
            "float16-tensor": literal(FLOAT16, [5.75], ()),
            "uint8-tensor": literal(UINT8, [200 if dtype.highest > 200 else 100], ()),
        }
    half_ulp = 2.0 ** -(dtype.fraction_bits + 1)
    values: dict[str, Tensor | Number] = {
        "int-above-tie": 2**60 + int(2**60 * half_ulp) + 1,
        "nan": math.copysign(math.nan, 1),
        "minus-nan": _MINUS_NAN,
        "int-lowest": -(2**63),
        "int64-tensor": literal(INT64, [-(2**60) - int(2**60 * half_ulp) - 1], ()),
        "own-signalling-nan": repeating(dtype, (), data.payloads(dtype)[1:]),
    }
    if dtype == FLOAT64:
        return values | {"float16-tensor": literal(FLOAT16, [0.1], ())}
    largest, least = float(dtype.decode(dtype.infinity - 1)), float(dtype.decode(1))
    overflow = largest + float(dtype.ulp(Fraction(largest))) / 2
    roundings: dict[str, Tensor | Number] = {
        "above-tie": 1 + half_ulp + 2.0**-40,
        "3.14": 3.14,
        "tie-down": 1 + half_ulp,
        "tie-up": -1 - 3 * half_ulp,
        "below-tie": 1 + 3 * half_ulp - 2.0**-40,
        "below-overflow": math.nextafter(overflow, 0),
        "overflow": overflow,
        "minus-huge": -1e300,
        "underflow": -least / 2,
        "above-underflow": math.nextafter(least / 2, 1),
        "float64-tensor": literal(FLOAT64, [1 + half_ulp + 2.0**-40], ()),
    }
    return roundings | values


def _unfit_values(dtype: Dtype) -> dict[str, Tensor | Number]:
    above: Number = dtype.highest + 1 if dtype != INT64 else 2.0**63
    below: Number = dtype.lowest - 1 if dtype != INT64 else math.nextafter(-(2.0**63), -math.inf)
    return {
        "above": above,
        "below": below,
        "float-below": float(below),
        "nan": math.nan,
        "inf": math.inf,
        "tensor-above": literal(FLOAT64, [above], ()),
    }


def _with_values(dtype: Dtype, values: dict[str, Tensor | Number]) -> Iterator[tuple[str, Fill]]:
    for rank, (name, value) in enumerate(values.items()):
        yield name, plain(dtype, (7,), 0, [1, 3, 4, 6]).but(value=value)
        if rank < 2 or name in ("2^24+1", "minus-2^53-1"):
            yield from ((f"{name}-{path}", fill.but(value=value)) for path, fill in paths(dtype))


def _values(operation: str) -> Iterator[Case]:
    for dtype in ALL:
        exact: dict[str, Tensor | Number] = dict(_exact_values(dtype))
        for name, value in list(_exact_values(dtype).items())[:2]:
            exact[f"{name}-tensor"] = literal(dtype, [value], ())
        for name, fill in _with_values(dtype, exact):
            yield case("index_fill.value", dtype, name, index_fill(operation, fill))
        for name, fill in _with_values(dtype, _inexact_values(dtype)):
            if not name.endswith(("threads", "gapped", "dense-columns", "middle-rows")):
                yield case("index_fill.convert", dtype, name, index_fill(operation, fill))
    for dtype in (UINT8, *SIGNED):
        fill = plain(dtype, (7,), 0)
        twin = index_fill(operation, fill)
        for name, unfit in _unfit_values(dtype).items():
            bad = index_fill(operation, fill.but(value=unfit))
            yield bad_case("index_fill.convert", dtype, f"refuses-{name}", twin, bad)
        bad = index_fill(operation, fill.but(value=math.nan))
        yield bad_case("tensor.atomic", dtype, "value", twin, atomic(bad))


def _subnormals(operation: str) -> Iterator[Case]:
    for dtype in FLOATS:
        tiny = data.subnormals(dtype)
        values: dict[str, Tensor | Number] = {
            "minus-least": dtype.decode(int(tiny[1])),
            "tensor": repeating(dtype, (), tiny[4:]),
            "greatest": dtype.decode(int(tiny[4])),
        }
        for name, fill in _with_values(dtype, values):
            if not name.startswith("tensor-"):
                yield case("tensor.subnormal", dtype, name, index_fill(operation, fill))
        fill = plain(dtype, (5, 67), 1)
        call = index_fill(operation, fill.but(x=repeating(dtype, (5, 67), tiny)))
        yield case("tensor.subnormal", dtype, "kept", call)


def _kept(operation: str) -> Iterator[Case]:
    for dtype in ALL:
        pattern = np.resize(data.fragile(dtype), data.PERIOD)
        for path, fill in paths(dtype):
            x = repeating(dtype, fill.tensor.shape, pattern)
            call = index_fill(operation, fill.but(x=arrange(x, path) if path == "gapped" else x))
            clause = "index_fill.edge" if dtype.is_float else "index_fill.select"
            if dtype.width > 1 or path == "columns":
                yield case(clause, dtype, f"keeps-bits-{path}", call)
    for dtype in FLOATS:
        x = repeating(dtype, (5, 67), np.concatenate([data.infinities(dtype), data.normals(dtype)]))
        call = index_fill(operation, plain(dtype, x.shape, 1).but(x=x))
        yield case("index_fill.select", dtype, "keeps-extremes", call)


def cases(operation: str) -> Iterator[Case]:
    for family in (_values, _subnormals, _kept):
        yield from family(operation)
