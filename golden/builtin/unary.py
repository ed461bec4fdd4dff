"""Elementwise operations of one tensor."""

from typing import Any

import numpy as np
from opconform import Clause, operation

from golden.builtin._common import ALL, NAN, NUMBERS, Array

CLASS = Clause(
    "core",
    "isnan is true for every NaN, and isinf for both infinities. Both are false for an integer or "
    "a bool.",
)
_test = operation("... -> ...", dtypes=ALL, exact=True, clauses={"class.test": CLASS})


@_test
def isnan(x: Array) -> Any:
    return np.isnan(x)


@_test
def isinf(x: Array) -> Any:
    return np.isinf(x)


ROUNDING = {
    "rounding.direction": Clause(
        "core",
        "floor, ceil and trunc give the next whole number in their direction. round gives the "
        "nearest, and of two the even one. A zero result has the sign of x. Large floats, "
        "infinities and NaN stay as they are.",
    ),
    "rounding.integer": Clause(
        "core", "An integer stays as it is, in its dtype.", lambda dtype: not dtype.is_float
    ),
}
_rounding = operation("... -> ...", dtypes=NUMBERS, exact=True, clauses=ROUNDING)


@_rounding
def floor(x: Array) -> Any:
    return np.floor(x) if x.dtype.kind == "f" else x


@_rounding
def ceil(x: Array) -> Any:
    return np.ceil(x) if x.dtype.kind == "f" else x


@_rounding
def round(x: Array) -> Any:
    return np.rint(x) if x.dtype.kind == "f" else x


@_rounding
def trunc(x: Array) -> Any:
    return np.trunc(x) if x.dtype.kind == "f" else x


SIGN = {
    "sign.value": Clause("core", "sign gives -1, 1 or a zero of either sign, in the dtype of x."),
    "sign.nan": Clause("rfc", "The sign of a NaN is NaN.", lambda x: x != x),
}


@operation("... -> ...", dtypes=NUMBERS, exact="value", clauses=SIGN)
def sign(x: Array) -> Any:
    return np.sign(x)


CLIP = {
    "clip.bounds": Clause(
        "core",
        "clip gives the maximum of x and min, and then the minimum of that and max. The bounds "
        "are numbers that the dtype holds, with min at most max. One that is None leaves its side "
        "alone, infinities too. Of 0 and -0 it may give either.",
    ),
    "clip.nan": Clause(
        "core",
        "A NaN in x or in a bound gives NaN.",
        lambda x, min, max: (x != x) | (min != min) | (max != max),
        [([NAN, 2], 0, 1)],
    ),
    "clip.unbounded": Clause(
        "rfc", "Both bounds may be None.", lambda min, max: min is None and max is None
    ),
}


@operation(
    "..., (), () -> ...",
    dtypes=NUMBERS,
    exact="value",
    forms={"min": ["number", "none"], "max": ["number", "none"]},
    unspecified=lambda min, max: min is not None and max is not None and min > max,
    without=["min.values=wide,subnormal", "max.values=wide,subnormal"],
    clauses=CLIP,
)
def clip(x: Array, min: Array | None, max: Array | None) -> Any:
    x = x if min is None else np.maximum(x, min)
    return x if max is None else np.minimum(x, max)
