"""Elementary functions of intervals. The errors are wide enough for the fast forms of GPUs."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from golden import reproducible
from golden.bounds.interval import Array, Interval, Precision, hull

ABSOLUTE = 8192  # Ulps of 1, which in float32 is 2^-10.
POWER_ULPS = 8192
NARROW_ULPS = 4  # A 16-bit result may be off by so many of its own as well.
Error = Callable[[Array, Array], Any]  # Of x and f(x), in the working precision's ulps of 1.
Rule = Callable[..., Interval]


def _argument(p: Precision, x: Interval) -> Interval:
    """exp(a - b) may be exp2(a * c - b * c) in working precision, but a - a stays zero."""
    x = p.flushed(x)
    error = np.where(x.is_special, 0, np.minimum(x.slack * (p.fine / p.coarse), 2 * x.size))
    low = np.where(x.low >= 0, np.maximum(x.low - error, 0), x.low - error)
    return Interval(low, x.high + error)


def _widened(p: Precision, y: Array, error: Any, side: int) -> Any:
    narrow = 2 * NARROW_ULPS * p.coarse * np.abs(y) if p.dtype != p.working else 0
    allowed = 2 * p.fine * error + narrow
    return np.where(np.isfinite(allowed), y + side * allowed, y)


def _rising(function: Callable[[Array], Any], error: Error, least: float = -np.inf) -> Rule:
    def rule(p: Precision, x: Interval) -> Interval:
        x = _argument(p, x)
        low, high = (np.asarray(function(end), np.float64) for end in (x.low, x.high))
        low = np.maximum(_widened(p, low, error(x.low, low), -1), least)
        y = hull(low, _widened(p, high, error(x.high, high), 1))
        return p.rounded(y, x, is_pole=y.high == -np.inf)

    return rule


def _wave(function: Callable[[Array], Array]) -> Rule:
    def rule(p: Precision, x: Interval) -> Interval:
        x = _argument(p, x)
        middle, radius = function(x.low / 2 + x.high / 2), x.high / 2 - x.low / 2
        error = ABSOLUTE * np.maximum(x.size, 1)
        low = _widened(p, np.maximum(middle - radius, -1), error, -1)
        high = _widened(p, np.minimum(middle + radius, 1), error, 1)
        return p.rounded(Interval(low, high), x)

    return rule


def power(p: Precision, base: Interval, exponent: Interval) -> Interval:
    a, b = _argument(p, base), _argument(p, exponent)
    y = hull(*(x**n for x in (a.low, a.high) for n in (b.low, b.high)))
    ends = (_widened(p, end, POWER_ULPS * np.abs(end), s) for end, s in ((y.low, -1), (y.high, 1)))
    is_monotone = (a.low >= 0) | (b.low == b.high) & (a.high < 0) | np.isnan(a.low)
    may_be_one = a.is_special & (b.low < b.high) | b.is_special & (
        a.low < a.high
    )  # As 1 ** NaN is.
    return p.rounded(Interval(*ends).unbounded_at(~is_monotone | may_be_one), a, b)


def _exp_error(x: Array, y: Array) -> Any:
    return (32 + 2 * np.abs(x)) * y


def _absolute_error(x: Array, y: Array) -> Any:
    return np.maximum(ABSOLUTE, 3 * np.abs(y))


RULES: dict[str, Rule] = {
    "sqrt": _rising(np.sqrt, lambda x, y: 4 * y, 0),
    "exp": _rising(np.exp, _exp_error, 0),
    "exp2": _rising(np.exp2, _exp_error, 0),
    "expm1": _rising(np.expm1, lambda x, y: _exp_error(x, y + 1)),
    **{f.__name__: _rising(f, _absolute_error) for f in (np.log, np.log2, np.log10, np.log1p)},
    "tanh": _rising(np.tanh, _absolute_error),
    "erf": _rising(np.frompyfunc(math.erf, 1, 1), _absolute_error),
    "sin": _wave(np.sin),
    "cos": _wave(np.cos),
}
REPRODUCIBLE: dict[str, Rule] = {
    "exp": _rising(reproducible.exp, _exp_error, 0),
    "log": _rising(reproducible.log, _absolute_error),
}
