"""Sums and products of two intervals, and the steps that are exact."""

from collections.abc import Callable

import numpy as np

from golden.bounds.interval import Array, Interval, Precision, hull

DIVISION_ULPS = 4
Truth = tuple[Array, Array]  # Whether it is surely true, and whether it may be.


def negative(_: Precision, x: Interval) -> Interval:
    return Interval(-x.high, -x.low, x.slack, x.reach)


def absolute(_: Precision, x: Interval) -> Interval:
    least = np.maximum(np.maximum(x.low, -x.high), 0)
    return Interval(least, x.size, x.slack, x.reach).unbounded_at(x.is_unbounded)


def add(p: Precision, a: Interval, b: Interval) -> Interval:
    a, b = p.flushed(a), p.flushed(b)
    low, high, owed = a.low + b.low, a.high + b.high, a.slack + b.slack
    is_exact = p.holds(low, high) & (low - a.low == b.low) & (low - b.low == a.low)
    slack = p.unit * a.size + p.unit * b.size + owed * is_exact
    x = Interval(low, high, slack, np.maximum(a.size, b.size))
    return p.rounded(x, a, b, error=owed, is_exact=is_exact)


def subtract(p: Precision, a: Interval, b: Interval) -> Interval:
    return add(p, a, negative(p, b))


def multiply(p: Precision, a: Interval, b: Interval) -> Interval:
    a, b = (absolute(p, a),) * 2 if a is b else (a, b)
    a, b = p.flushed(a), p.flushed(b)
    x = hull(a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high)
    reach, owed = a.gain * b.gain, a.slack * b.size + b.slack * a.size
    is_exact = p.holds(x.low, x.high) & ~(owed > 0)
    # In another order, the factors below 1 may come first, and underflow.
    underflows = (x.size < p.tiny * reach) & (x.size > 0)
    if underflows.any():
        lost = np.where(underflows, 2 * p.coarse * p.tiny * reach, 0)
        low = np.where(underflows & (x.low >= 0), 0, x.low - lost)
        x = Interval(low, np.where(underflows & (x.high <= 0), 0, x.high + lost))
        is_exact = is_exact & ~underflows
    if not (a.is_finite and b.is_finite):  # Spread over a sum, an infinity may give NaN.
        x = x.unbounded_at(np.isinf(a.size) & (b.slack > 0) | np.isinf(b.size) & (a.slack > 0))
    slack = owed + x.size * (p.unit * is_exact)
    return p.rounded(Interval(x.low, x.high, slack, reach), a, b, error=owed, is_exact=is_exact)


def reciprocal(p: Precision, x: Interval) -> Interval:
    x = p.flushed(x)
    y = hull(1 / x.high, 1 / x.low).unbounded_at((x.low <= 0) & (x.high >= 0) & (x.size > 0))
    return p.rounded(y, x, ulps=DIVISION_ULPS, is_pole=x.size == 0)


def divide(p: Precision, a: Interval, b: Interval) -> Interval:
    return multiply(p, a, reciprocal(p, b))


def monotone(function: Callable[..., Array]) -> Callable[..., Interval]:
    """The rule of an exact function that never falls when an operand rises."""

    def rule(_: Precision, *operands: Interval) -> Interval:
        low, high = function(*(a.low for a in operands)), function(*(a.high for a in operands))
        first, last = operands[0], operands[-1]
        slack, reach = np.maximum(first.slack, last.slack), np.maximum(first.reach, last.reach)
        return Interval(low, high, slack, reach).unbounded_at(
            first.is_unbounded | last.is_unbounded
        )

    return rule


def select(condition: Truth, a: Interval, b: Interval) -> Interval:
    """Where the condition is too close to call, either will do."""
    first, second = (
        [np.where(chosen, *pair) for pair in zip(_parts(a), _parts(b), strict=True)]
        for chosen in condition
    )
    either = hull(*first[:2], *second[:2])
    return Interval(either.low, either.high, *map(np.maximum, first[2:], second[2:]))


def _parts(x: Interval) -> tuple[Array, ...]:
    return x.low, x.high, x.slack, x.reach


def _doubted(surely: Array, possibly: Array, a: Interval, b: Interval) -> Truth:
    is_unknown = a.is_unbounded | b.is_unbounded
    return surely & ~is_unknown, possibly | is_unknown


def less(a: Interval, b: Interval) -> Truth:
    return _doubted(a.high < b.low, a.low < b.high, a, b)


def less_equal(a: Interval, b: Interval) -> Truth:
    return _doubted(a.high <= b.low, a.low <= b.high, a, b)


def equal(a: Interval, b: Interval) -> Truth:
    surely = (a.low == b.high) & (a.high == b.low)
    return _doubted(surely, (a.low <= b.high) & (b.low <= a.high), a, b)


def not_equal(a: Interval, b: Interval) -> Truth:
    surely, possibly = equal(a, b)
    return ~possibly, ~surely


def classified(test: Callable[[Array], Array]) -> Callable[[Interval], Truth]:
    """The rule of a test that changes at most once within an interval that has bounds."""
    return lambda x: _doubted(test(x.low) & test(x.high), test(x.low) | test(x.high), x, x)


def copysign(p: Precision, a: Interval, b: Interval) -> Interval:
    size = absolute(p, a)
    surely, possibly = classified(np.signbit)(b)
    is_open = (b.size == 0) & (b.slack > 0) | np.isnan(b.low)  # A computed zero, or a NaN.
    return select((surely & ~is_open, possibly | is_open), negative(p, size), size)
