"""astype: its model and value cases."""

import itertools
from collections.abc import Iterator

import numpy as np

from golden import data, rounding
from golden.call import Expected
from golden.case import Case, case
from golden.dtypes import BOOL, CASTABLE, FLOAT8S, FLOAT16, FLOAT32, FLOAT64, Bits, Dtype, Flags
from golden.generic.loops import THREADED
from golden.model import Operands, model_of
from golden.operation import Operation
from golden.rounding import Exact
from golden.tensor import repeating


def _saturated(to: Dtype, values: Exact) -> Bits:
    ends = np.array([to.lowest, to.highest], np.int64).astype(np.longdouble)
    whole = np.clip(np.trunc(np.where(np.isnan(values), 0, values)), *ends)
    return to.from_integers(whole.astype(np.int64))


def _convert(dtype: Dtype, bits: Bits, to: Dtype) -> tuple[Bits, dict[str, Flags]]:
    """Also says which elements rest on each clause above core, other than astype.nan."""
    values = rounding.numbers(dtype, bits)
    relies = {"tensor.subnormal": dtype.is_subnormal(bits)}
    if to == dtype:
        return bits, relies
    if to == BOOL:
        return (values != 0).astype(np.uint64), relies
    if not to.is_float and not dtype.is_float:
        return to.from_integers(dtype.to_integers(bits)), relies
    if not to.is_float:
        result = _saturated(to, values)
        return result, {
            "astype.saturate": rounding.numbers(to, result) != np.trunc(values)
        } | relies

    result = rounding.nearest(to, values)
    relies["tensor.subnormal"] |= to.is_subnormal(result)
    relies["astype.round-once"] = np.zeros(bits.shape, np.bool_)
    for stage in (FLOAT32, FLOAT16)[: (to != FLOAT64) + (to in FLOAT8S)]:
        twice = rounding.nearest(to, rounding.numbers(stage, rounding.nearest(stage, values)))
        relies["astype.round-once"] |= (twice != result) & ~np.isnan(values)
    relies["astype.float8-overflow"] = to.is_nan(result) & ~np.isnan(values)
    return result, dict(reversed(relies.items()))


def _astype(o: Operands) -> list[Expected]:
    """Under the rule `value`, a NaN need only remain one. That is the default without payloads."""
    to = o.arguments["dtype"]
    patterns, places = np.unique(o.bits("x").astype(f"u{o.dtype.width}"), return_inverse=True)
    bits = patterns.astype(np.uint64)
    result, relies = _convert(o.dtype, bits, to)
    o.relies |= {clause for clause, flags in relies.items() if np.any(flags)}
    rule = "signed" if to.has_nan(result) else "bits"
    if to.is_float and o.dtype.has_nan(bits):
        rule = o.rule or ("signed" if o.dtype.has_payload(bits) else "value")
        o.relies |= set() if rule == "value" else {"astype.nan"}
        rule = "bits" if rule == "signed" and to == o.dtype else rule
    return [Expected("out", to, result[places].reshape(o.x.shape), rule, ("x",))]


MODELS = {"astype": model_of(_astype)}


def _turning_points(to: Dtype) -> Exact:
    """Where the result changes: at the ties of a float, and at some whole numbers."""
    if not to.is_float:
        steps = [-1, -0.5, 0, 0.5, 0.9, 1, 1.5, 2.5]
        return np.add.outer(np.ldexp(np.longdouble(1), np.arange(-1, 66)), steps).ravel()
    unit = 1 << to.fraction_bits
    fractions = range(unit) if to.width == 1 else (0, 1, 2, unit // 2, unit - 2, unit - 1)
    binades = range(max(0, to.bias - 127), min(2 * to.bias + 2, to.bias + 129))
    below = np.array([each * unit + part for each in binades for part in fractions], np.uint64)
    values = rounding.numbers(to, below[to.is_finite(below)])
    halves = np.ldexp(np.longdouble(0.5), rounding.spacing_exponent(to, values))
    return np.concatenate([values + part * halves for part in (1, 0.9375, 1.0625)])


def _candidates(dtype: Dtype, to: Dtype) -> Bits:
    bits = data.many_patterns(dtype)
    if dtype.width <= 2:
        return bits
    points = _turning_points(to)
    points = np.concatenate([points, -points, np.array([65503, 65505, 70000], np.longdouble)])
    near = rounding.nearest(dtype, points) if dtype.is_float else _saturated(dtype, points)
    around = np.concatenate([bits, near - np.uint64(1), near, near + np.uint64(1)])
    return np.unique(around & np.uint64(2 * dtype.sign - 1))


def _core_clause(dtype: Dtype, to: Dtype) -> str:
    if dtype in FLOAT8S or to in FLOAT8S:
        return "astype.float8"
    if BOOL in (dtype, to):
        return "astype.bool"
    return "astype.round" if to.is_float else "astype.truncate" if dtype.is_float else "astype.wrap"


def _groups(dtype: Dtype, to: Dtype) -> Iterator[tuple[str, str, Bits, str]]:
    """The candidates, parted by the clause that rules them. Each part has a name and a rule."""
    bits = _candidates(dtype, to)
    rest, core = np.ones(bits.shape, np.bool_), _core_clause(dtype, to)
    for clause, flags in _convert(dtype, bits, to)[1].items():
        yield clause, "", bits[rest & flags], ""
        rest &= ~flags
    nans = rest & dtype.is_nan(bits)
    yield core, "", bits[rest & ~nans], ""
    yield core, "-nans", bits[nans], "value"
    if to.is_float:
        yield "astype.nan", "", bits[nans], "signed"


def cases(operation: Operation) -> Iterator[Case]:
    for dtype, to in itertools.product(CASTABLE, CASTABLE):
        for clause, name, bits, rule in _groups(dtype, to):
            counts = {name: len(bits) + 143}
            if FLOAT32 in (dtype, to) and counts[name] < THREADED:
                counts[f"{name}-in-threads"] = THREADED
            for what, count in counts.items() if len(bits) > 0 else ():
                operands = {"x": repeating(dtype, (count,), bits), "dtype": to}
                call = operation.call("astype", operands, rule)
                yield case(clause, dtype, f"to-{to.name}{what}", call)
