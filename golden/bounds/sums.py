"""Sums and contractions of intervals, in any order.

A sum of k nonzero terms is off by at most (k - 1) u times the sum of their magnitudes, for any k
(Jeannerod and Rump, 2013). No addition is off by more than its smaller operand, which keeps the
bound tight where one term dominates."""

from collections.abc import Callable
from typing import Any

import numpy as np

from golden.bounds.interval import MOST_EXACT_BITS, Array, Interval, Precision
from golden.dtypes import FLOAT32

TF32_UNIT = 2.0**-10  # A tensor core may cut each factor of a float32 product to 11 bits.
Fold = Callable[[np.ufunc, Array], Array]  # Reduces each sum's terms by the function, from 0.
Contraction = Callable[[Array, Array], Array]


def _capacity(unit: float) -> float:
    """Whole numbers add exactly in any order if their magnitudes come to no more."""
    return min(1 / unit, 2.0**MOST_EXACT_BITS)


def _error(p: Precision, count: Array, mass: Array, rest: Array) -> Any:
    """`rest` is the mass without the largest term."""
    growth = np.maximum(count - 1, 0) * p.sum_unit
    return np.fmin(growth * mass, rest * (1 + 2 * growth) + 2.0**-50 * mass)


def _finish(p: Precision, x: Interval, is_exact: Array, count: Array, mass: Array) -> Interval:
    """x has the sum's bounds, and the slack of its terms. It has yet to be rounded."""
    slack = p.unit * mass + np.where(is_exact, x.slack + count * p.fine * mass, 0)
    true = Interval(x.low, x.high, slack, x.reach)
    return p.rounded(true, true, is_exact=is_exact & p.holds(x.low, x.high))


def _finite(x: Interval, values: Any) -> Any:
    return values if x.is_finite else np.where(x.is_special, 0, values)


def total(p: Precision, terms: Interval, fold: Fold) -> Interval:
    terms = p.flushed(terms)
    size = _finite(terms, terms.size)
    count, mass = fold(np.add, np.sign(size)), fold(np.add, size)
    low, high, owed = (fold(np.add, each) for each in (terms.low, terms.high, terms.slack))
    is_odd = (terms.low != terms.high) | (size != np.rint(size))
    is_exact = (fold(np.add, is_odd * 1.0) == 0) & (mass <= _capacity(p.sum_unit))

    # Terms of one sign cannot cancel, and their sum is at least the largest.
    least, most = fold(np.maximum, terms.low), -fold(np.maximum, -terms.high)
    has_positive, has_negative = fold(np.maximum, terms.high) > 0, fold(np.maximum, -terms.low) > 0
    error = _error(p, count, mass, mass - fold(np.maximum, size)) + owed
    error = np.where(is_exact, 0, error + (has_positive & has_negative) * count * p.tiny)
    low = np.where(has_negative, low - error, np.maximum(low - error, least))
    high = np.where(has_positive, high + error, np.minimum(high + error, most))

    reach = fold(np.add, np.maximum(size, terms.reach))
    is_lost = reach > p.largest
    if not terms.is_finite:
        is_lost |= fold(np.add, terms.is_unbounded * 1.0) > 0
    return _finish(p, Interval(low, high, owed, reach).unbounded_at(is_lost), is_exact, count, mass)


def _with_specials(x: Interval, a: Interval, b: Interval, contract: Contraction) -> Interval:
    """A kernel may skip a product with zero, as attention skips the blocks that are masked."""

    def meet(left: Any, right: Any) -> Any:
        return contract(np.ones(a.low.shape) * left, np.ones(b.low.shape) * right) > 0

    def may_be_zero(x: Interval) -> Any:
        return (x.low <= 0) & (x.high >= 0)

    is_special = meet(a.is_special, 1) | meet(1, b.is_special)
    true = contract(*(np.where(each.is_special, each.low, np.sign(each.low)) for each in (a, b)))
    is_lost = x.is_unbounded | meet(a.is_unbounded, 1) | meet(1, b.is_unbounded)
    is_lost |= meet(a.is_special, may_be_zero(b)) | meet(may_be_zero(a), b.is_special)
    low, high = (np.where(is_special, true, end) for end in (x.low, x.high))
    return Interval(low, high, x.slack, x.reach).unbounded_at(is_lost)


def contraction(p: Precision, a: Interval, b: Interval, contract: Contraction) -> Interval:
    """`contract` gives sums of products, as matmul does."""
    a, b = p.flushed(a), p.flushed(b)
    left, right = _finite(a, a.size), _finite(b, b.size)

    def by_parts(of_a: Any, of_b: Any) -> Any:
        """How far the sums move if the operands move by so much."""
        moved = contract(of_a, right) if np.any(of_a) else 0
        return moved + (contract(left, of_b) if np.any(of_b) else 0)

    middles = [_finite(x, x.low / 2 + x.high / 2) for x in (a, b)]
    middle, mass = contract(*middles), contract(left, right)
    radius = by_parts(*(_finite(x, x.high / 2 - x.low / 2) for x in (a, b)))
    count, owed = contract(np.sign(left), np.sign(right)), by_parts(a.slack, b.slack)

    unit = p.sum_unit + (2 * TF32_UNIT if p.dtype == FLOAT32 and not p.is_strict else 0)
    is_whole = by_parts(*(np.abs(each - np.rint(each)) for each in middles)) + radius == 0
    is_exact = is_whole & (mass <= _capacity(unit))
    largest = np.nan_to_num(contract(left * left, right * right) / mass, posinf=0)  # Or less.
    error = unit * mass + _error(p, count, (1 + unit) * mass, np.maximum(mass - largest, 0))
    error = np.where(is_exact, 0, radius + error + owed + count * p.tiny)

    reach = contract(np.maximum(left, a.reach), np.maximum(right, b.reach))
    x = Interval(middle - error, middle + error, owed, reach).unbounded_at(~(reach <= p.largest))
    if not (a.is_finite and b.is_finite):
        x = _with_specials(x, a, b, contract)
    return _finish(p, x, is_exact, count, mass)
