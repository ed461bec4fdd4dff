"""From a run of a model to the least and the greatest value that each element may have."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from golden import rounding
from golden.bounds import moves, reductions, ufuncs  # noqa: F401 - They register their rules.
from golden.bounds.interval import Array, Interval, Precision
from golden.bounds.traced import DATA, Traced, Tracing
from golden.dtypes import BOOL, FLOAT16, Bits, Dtype

Limits = tuple[Bits, Bits]  # Anything passes where the first is the greater.


def trace(t: Tracing, model: Callable[..., Any], run: Callable[[], Any]) -> Any:
    """Calls `run`, while the model's module sees the traced NumPy."""
    names = getattr(model, "__globals__", {})
    own = [name for name, each in names.items() if each is np]
    names.update(dict.fromkeys(own, moves.traced_numpy(t)))
    try:
        return run()
    finally:
        names.update(dict.fromkeys(own, np))


def _bits(dtype: Dtype, held: Array) -> Bits:
    return dtype.from_reals(held) if dtype.width > 1 else rounding.nearest(dtype, held)


def _float_limits(
    dtype: Dtype, x: Interval, is_computed: Any, nearest: Array, is_strict: bool
) -> Limits:
    """x includes the last rounding, so its ends move inward to numbers of the dtype."""
    # A kernel may have stored a small factor in the dtype, whose range the steps did not have.
    lost = is_computed * dtype.least_normal * (dtype == FLOAT16)
    low, high = x.low - lost, x.high + lost
    ends = rounding.on_grid(dtype, low, np.ceil), rounding.on_grid(dtype, high, np.floor)
    low, high = (
        np.where(np.abs(end) > dtype.largest, np.copysign(np.inf, end), end) for end in ends
    )
    low, high = np.minimum(low, nearest), np.maximum(high, nearest)
    is_free = x.is_unbounded | (np.isnan(x.low) != np.isnan(nearest))
    is_free = is_free | (not is_strict) & ~np.isfinite(nearest)
    if not dtype.has_infinity:
        is_free = is_free | np.isinf(low) | np.isinf(high)
    low, high = np.where(is_free, 1, low), np.where(is_free, 0, high)
    return _bits(dtype, low), _bits(dtype, high)


def contains(result: Traced, true: Array) -> bool:
    """Whether what the model gives on plain arrays lies within what it gives when traced."""
    low, high = result.parts[:2]
    return (
        low.shape == true.shape and not (((true < low) | (true > high)) & np.isfinite(true)).any()
    )


def derived(result: Traced, dtype: Dtype, nearest: Array) -> Limits:
    """`nearest` is the true result, rounded to the dtype."""
    p = result.tracing.precision
    if not dtype.is_float:
        low, high = result.astype(dtype.name).parts
        is_free = (low == dtype.lowest) & (high == dtype.highest) if dtype != BOOL else low < high
        ends = np.where(is_free, 1, low), np.where(is_free, 0, high)
        return dtype.from_integers(ends[0]), dtype.from_integers(ends[1])
    x = result.interval
    is_computed = (x.low < x.high) | (x.slack > 0)
    if result.origin != DATA or dtype != p.dtype:
        x = Interval(*(rounding.on_grid(dtype, end, np.rint) for end in (x.low, x.high)))
    return _float_limits(dtype, x, is_computed, nearest, p.is_strict)


def by_hand(error: Array, dtype: Dtype, true: Array, nearest: Array, is_strict: bool) -> Limits:
    """Anything passes where the error is infinite. Elsewhere a finite result must be finite."""
    finite = np.where(np.isfinite(true) & np.isfinite(error), error, 0)
    most = np.where(np.isfinite(nearest), dtype.largest, np.inf)
    x = Interval(np.maximum(true - finite, -most), np.minimum(true + finite, most))
    x = x if is_strict or not finite.any() else Precision(dtype, False).flushed(x)
    low, high = _float_limits(dtype, x, False, nearest, True)
    return _freed(dtype, (low, high), error == np.inf)


def _freed(dtype: Dtype, limits: Limits, is_free: Any) -> Limits:
    one, zero = _bits(dtype, np.array([1.0, 0.0]))
    return np.where(is_free, one, limits[0]), np.where(is_free, zero, limits[1])


def either(dtype: Dtype, first: Limits, second: Limits) -> Limits:
    """They admit all that one of the two does."""
    (a, b), (c, d) = (map(dtype.to_reals, each) for each in (first, second))
    hull = np.where(c < a, second[0], first[0]), np.where(d > b, second[1], first[1])
    return _freed(dtype, hull, (a > b) | (c > d) | (np.isnan(a) != np.isnan(c)))


def admitting_infinity(dtype: Dtype, limits: Limits) -> Limits:
    """Where they ask for a NaN, an infinity will do too."""
    low, high = limits
    return low, np.where(dtype.is_nan(low) & dtype.has_infinity, np.uint64(dtype.infinity), high)


def admits(dtype: Dtype, limits: Sequence[Bits], values: Any) -> Array:
    low, high = map(dtype.to_reals, limits)
    is_special = np.isnan(low) & (np.isnan(values) | np.isinf(values) & np.isinf(high))
    return np.asarray((low > high) | (low <= values) & (values <= high) | is_special)
