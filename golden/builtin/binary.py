"""Elementwise operations of two operands that broadcast."""

import functools
from typing import Any

import numpy as np
from opconform import Clause, operation

from golden.builtin._common import (
    ALL,
    FLOATS,
    INTEGERS,
    MATRIX,
    NAN,
    NUMBERS,
    Array,
    Decorator,
)

BROADCAST = {
    "tensor.broadcast": Clause(
        "core",
        "x and y broadcast together as in NumPy. Shapes that do not are refused.",
        examples=[(MATRIX, [1, 2])],
    )
}


def _binary(clauses: dict[str, Clause], dtypes: list[str], **options: Any) -> Decorator:
    options.setdefault("exact", True)
    options.setdefault("forms", {"y": ["tensor", "number"]})
    return operation(
        "..., ... -> ...", broadcast=True, dtypes=dtypes, clauses=clauses | BROADCAST, **options
    )


ROUND = {
    "arithmetic.round": Clause(
        "core",
        "add, subtract and multiply give the exact result, rounded once to nearest even, in 16 "
        "bits too. Zeros, infinities and NaN follow IEEE 754. y may be a number that the dtype "
        "holds.",
    ),
    "arithmetic.wrap": Clause(
        "core",
        "Integers are exact at every width, and wrap around.",
        lambda dtype: not dtype.is_float,
    ),
}


@_binary(ROUND, NUMBERS)
def add(x: Array, y: Array) -> Any:
    return x + y


@_binary(ROUND, NUMBERS)
def subtract(x: Array, y: Array) -> Any:
    return x - y


@_binary(ROUND, NUMBERS)
def multiply(x: Array, y: Array) -> Any:
    return x * y


QUOTIENT = Clause(
    "core",
    "divide takes floats, and is within 4 ulps of the quotient. Zeros, infinities and NaN follow "
    "IEEE 754. Any quotient but the nearest breaks `result.accuracy`.",
)


@_binary({"divide.quotient": QUOTIENT}, FLOATS, ulps=4)
def divide(x: Array, y: Array) -> Any:
    return x / y


DIVISION = {
    "division.floor": Clause(
        "core",
        "floor_divide rounds the quotient down, and remainder has the sign of y, as in Python. A "
        "float remainder is exact however large the quotient, but for one rounding where y is "
        "added. The lowest integer over -1 wraps, with remainder 0. The sign of a zero result is "
        "unspecified, as is a quotient above 2^7 in bfloat16, 2^10 in float16, 2^22 in float32 or "
        "2^51 in float64.",
        examples=[([-7, 7, -7, 7], [2, -2, -2, 2]), ([1, 2**40, 5.5], [0.125, 7, -2])],
    ),
    "division.special": Clause(
        "core",
        "Over a float zero, floor_divide gives what divide does, and remainder NaN. An infinite x "
        "gives NaN. Over an infinite y of the other sign they give -1 and y, and else 0 and x.",
        lambda x, y, dtype: dtype.is_float & (~np.isfinite(x) | ~np.isfinite(y) | (y == 0)),
    ),
    "division.zero": Clause(
        "strict",
        "An integer y of zero is refused.",
        lambda y, dtype: (y == 0) & (not dtype.is_float),
    ),
}
_division = functools.partial(
    _binary,
    DIVISION,
    NUMBERS,
    exact="value",
    prepare=lambda y, dtype: {} if dtype.is_float else {"y": np.where(y == 0, 1, y)},
    without=["dtype=integers&y.values=zero"],
)


def _divisor(y: Array) -> Array:
    if y.dtype.kind != "f" and not y.all():
        raise ZeroDivisionError
    return y


def _is_tiny(x: Array, y: Array, dtype: Any) -> Any:
    """Normal operands leave a subnormal on the way, which a device may flush."""
    least = dtype.least_normal if dtype.is_float and dtype.name != "float16" else 0
    left = np.abs(np.fmod(x, y)) if dtype.is_float else 0
    return (left > 0) & (left < least) & (np.minimum(np.abs(x), np.abs(y)) >= least)


def _has_large_quotient(x: Array, y: Array, dtype: Any) -> Any:
    is_finite = np.isfinite(x) & (y != 0) & dtype.is_float
    return is_finite & (np.abs(x) > np.abs(y) * 2.0 ** (dtype.fraction_bits - (dtype.width > 2)))


@_division(unspecified=lambda x, y, dtype: _has_large_quotient(x, y, dtype) | _is_tiny(x, y, dtype))
def floor_divide(x: Array, y: Array) -> Any:
    return x // _divisor(y)


@_division(unspecified=_is_tiny)
def remainder(x: Array, y: Array) -> Any:
    return x % _divisor(y)


def _has_nan(x: Array, y: Array) -> Any:
    return (x != x) | (y != y)


EXTREMUM = {
    "extremum.select": Clause(
        "core",
        "maximum and minimum give one of the two elements, exactly at every width. Of 0 and -0 "
        "they may give either.",
    ),
    "extremum.nan": Clause(
        "core", "A NaN in either operand gives NaN.", _has_nan, [([NAN, 1], [10]), ([10], [1, NAN])]
    ),
}


@_binary(EXTREMUM, ALL, exact="value", forms=None)
def maximum(x: Array, y: Array) -> Any:
    return np.maximum(x, y)


@_binary(EXTREMUM, ALL, exact="value", forms=None)
def minimum(x: Array, y: Array) -> Any:
    return np.minimum(x, y)


COMPARISON = {
    "comparison.order": Clause(
        "core",
        "A comparison gives bool, and is exact for neighbours and at the ends of the range. 0 "
        "equals -0. y may be a number that the dtype holds.",
    ),
    "comparison.nan": Clause(
        "core", "Beside a NaN, not_equal is true and the others are false.", _has_nan
    ),
}


@_binary(COMPARISON, ALL)
def equal(x: Array, y: Array) -> Any:
    return np.equal(x, y)


@_binary(COMPARISON, ALL)
def not_equal(x: Array, y: Array) -> Any:
    return np.not_equal(x, y)


@_binary(COMPARISON, NUMBERS)
def less(x: Array, y: Array) -> Any:
    return x < y


@_binary(COMPARISON, NUMBERS)
def less_equal(x: Array, y: Array) -> Any:
    return x <= y


@_binary(COMPARISON, NUMBERS)
def greater(x: Array, y: Array) -> Any:
    return x > y


@_binary(COMPARISON, NUMBERS)
def greater_equal(x: Array, y: Array) -> Any:
    return x >= y


SHIFT = {
    "shift.bits": Clause(
        "core",
        "For a count y below the width, a left shift drops the high bits, and a right shift copies "
        "the sign bit, or in uint8 brings in zeros.",
    ),
    "shift.count": Clause(
        "strict",
        "Any other count, negative ones too, shifts every bit out. That leaves 0, or -1 from a "
        "right shift of a negative x.",
        lambda y, dtype: (y < 0) | (y >= 8 * dtype.width),
    ),
}
_shift = _binary(
    SHIFT,
    INTEGERS,
    prepare=lambda y, dtype: {"y": y.astype(np.int64) % (8 * dtype.width)},
    without=["y.relation=equal,neighbours,opposite"],
)


def _counts(x: Array, y: Array) -> tuple[Array, Any]:
    """Those that NumPy can be trusted with, and where they are the real ones."""
    is_within = (y >= 0) & (y < 8 * x.itemsize)
    return np.where(is_within, y, 0).astype(x.dtype), is_within


@_shift
def bitwise_left_shift(x: Array, y: Array) -> Any:
    counts, is_within = _counts(x, y)
    return np.where(is_within, x << counts, 0).astype(x.dtype)


@_shift
def bitwise_right_shift(x: Array, y: Array) -> Any:
    counts, is_within = _counts(x, y)
    return np.where(is_within, x >> counts, np.where(x < 0, -1, 0)).astype(x.dtype)
