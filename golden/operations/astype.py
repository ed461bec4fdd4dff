"""astype(x, dtype)"""

import itertools
from collections.abc import Iterator

import numpy as np

from golden import data, rounding
from golden.call import Expected
from golden.case import Case, case
from golden.clauses import Clause
from golden.declaration import operation
from golden.dtypes import (
    ALL,
    BFLOAT16,
    BOOL,
    CASTABLE,
    FLOAT8_E4M3FN,
    FLOAT8S,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    FLOATS,
    INT8,
    INT32,
    INT64,
    INTEGERS,
    Bits,
    Dtype,
    Flags,
)
from golden.generic.loops import THREADED
from golden.model import Operands
from golden.operation import Operation
from golden.rounding import Exact
from golden.tensor import repeating
from golden.workloads.standard import Options, standard

CLAUSES = {
    "astype.round": Clause(
        "core",
        ALL[1:],
        "A number becomes the nearest float, with ties to even. It overflows to inf, a zero keeps "
        "its sign, and a NaN stays a NaN. The cases avoid numbers that would give another result "
        "if rounded to float32 first (or, for float8, to float16).",
    ),
    "astype.round-once": Clause(
        "strict", (FLOAT64, INT32, INT64), "Those numbers too are rounded only once."
    ),
    "astype.nan": Clause(
        "strict",
        (*FLOATS, *FLOAT8S),
        "A NaN keeps its sign. It need keep its payload only if the dtype does not change.",
    ),
    "astype.truncate": Clause(
        "core",
        FLOATS,
        "A float becomes an integer by truncation toward zero, where the result fits.",
    ),
    "astype.saturate": Clause(
        "strict",
        (*FLOATS, *FLOAT8S),
        "A float that does not fit gives the nearest integer that does, and NaN gives 0.",
    ),
    "astype.wrap": Clause("core", INTEGERS, "An integer becomes one of n bits modulo 2^n."),
    "astype.bool": Clause(
        "core", ALL, "+0 and -0 become false, and all else true. false and true become 0 and 1."
    ),
    "astype.float8": Clause(
        "core",
        CASTABLE,
        "astype also takes and gives float8_e4m3fn and float8_e5m2, by the same rules. Each of "
        "their patterns widens exactly.",
    ),
    "astype.float8-overflow": Clause(
        "strict",
        FLOATS,
        "float8_e4m3fn has no inf, so inf and any number that rounds past 448 give NaN.",
    ),
    "astype.e5m2-overflow": Clause(
        "strict",
        (),
        "In float8_e5m2, inf and any number that rounds past 57344 give inf. Below this level they "
        "may also give 57344, with their sign.",
    ),
}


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


def _cases(casts: Operation) -> Iterator[Case]:
    for dtype, to in itertools.product(CASTABLE, CASTABLE):
        for clause, name, bits, rule in _groups(dtype, to):
            counts = {name: len(bits) + 143}
            if FLOAT32 in (dtype, to) and counts[name] < THREADED:
                counts[f"{name}-in-threads"] = THREADED
            for what, count in counts.items() if len(bits) > 0 else ():
                operands = {"x": repeating(dtype, (count,), bits), "dtype": to}
                call = casts.call("astype", operands, rule)
                yield case(clause, dtype, f"to-{to.name}{what}", call)


_TIMED = (
    (FLOAT32, FLOAT16),
    (FLOAT32, BFLOAT16),
    (FLOAT16, FLOAT32),
    (FLOAT32, FLOAT8_E4M3FN),
    (BFLOAT16, FLOAT8_E4M3FN),
    (FLOAT32, INT8),
    (INT64, FLOAT32),
    (FLOAT64, FLOAT32),
)


@operation(
    {"x": "data", "dtype": "dtype"},
    clauses=CLAUSES,
    tests={
        "dtype=float8s": "astype.float8",
        "to=float8s": "astype.float8",
        "dtype=bool": "astype.bool",
        "to=bool": "astype.bool",
        "to=floats": "astype.round",
        "dtype=floats": "astype.truncate",
        "": "astype.wrap",
    },
    relies={
        "tensor.subnormal": [
            "x.values=subnormal",
            "dtype=floats,float8s&to=floats,float8s&x.values=extreme",
        ],
        "astype.nan": ["to=floats,float8s&x.values=payload"],
        "astype.saturate": [
            "dtype=floats,float8s&to=integers&x.values=extreme,infinite,nan,payload"
        ],
        "astype.round-once": [
            "dtype=float64,int32,int64&to=float16,bfloat16&x.values=extreme",
            "to=float8s&x.values=extreme",
        ],
        "astype.float8-overflow": ["to=float8_e4m3fn&x.values=extreme,infinite,lowest"],
    },
    infeasible={
        "dtype=float8_e4m3fn&x.values=infinite,payload": "It has no inf, and one NaN of each sign."
    },
    loose_nans={"x.values=nan": "value", "x.values=payload": "signed"},
    cases=_cases,
    workloads=[standard("astype", f"{a.name}-to-{b.name}", Options(to=b), a) for a, b in _TIMED],
)
def astype(o: Operands) -> list[Expected]:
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
