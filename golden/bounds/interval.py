"""The values that a right kernel may have at one step of a model, and how a step rounds them."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt

from golden import rounding
from golden.dtypes import FLOAT32, FLOAT64, Dtype

Array = npt.NDArray[Any]
MOST_EXACT_BITS = 24  # float64 can tell whether a product of two such numbers is exact.


@dataclass(frozen=True)
class Interval:
    """An element lies in [low, high]. Both are NaN if it must be one. If it is unbounded, they are
    -inf and inf, and it may be NaN too.

    The other two allow for reordering. `slack` is the error that would arise in earlier steps if a
    later inexact one were moved before them, as in a * c - b * c for (a - b) * c. `reach` is the
    largest magnitude that a product's factors can have together, if that is above its own."""

    low: Array
    high: Array
    slack: Any = 0.0
    reach: Any = 0.0

    @functools.cached_property
    def size(self) -> Any:
        return np.maximum(-self.low, self.high)

    @functools.cached_property
    def is_finite(self) -> bool:
        return bool(np.isfinite(self.size).all())

    @property
    def is_unbounded(self) -> Any:
        return np.False_ if self.is_finite else (self.low < self.high) & np.isinf(self.size)

    @property
    def is_special(self) -> Any:
        """It is infinite, NaN or unbounded."""
        return np.False_ if self.is_finite else ~np.isfinite(self.size)

    @property
    def gain(self) -> Any:
        """The most by which it enlarges a product."""
        return np.maximum(np.maximum(self.size, self.reach), 1)

    def unbounded_at(self, places: Any) -> "Interval":
        if not np.any(places):
            return self
        low, high = np.where(places, -np.inf, self.low), np.where(places, np.inf, self.high)
        return Interval(low, high, self.slack, self.reach)

    def cast(self, dtype: Dtype) -> "Interval":
        """Rounded to nearest, or left as it is. It is unbounded if it may overflow."""
        low, high = (rounding.on_grid(dtype, end, np.rint) for end in (self.low, self.high))
        made = Interval(
            np.minimum(low, self.low), np.maximum(high, self.high), self.slack, self.reach
        )
        return made.unbounded_at((np.maximum(-low, high) > dtype.largest) & ~self.is_special)


def hull(*corners: Array) -> Interval:
    """It is NaN if all of them are, and unbounded if only some are."""
    low, high = (functools.reduce(f, corners) for f in (np.minimum, np.maximum))
    is_nan = np.isnan(low)
    is_mixed = is_nan.any() and is_nan & ~np.isnan(functools.reduce(np.fmin, corners))
    return Interval(low, high).unbounded_at(is_mixed)


class Precision:
    """How a right kernel may compute on data of one dtype, at the core or the strict level."""

    def __init__(self, dtype: Dtype, is_strict: bool) -> None:
        self.dtype, self.is_strict = dtype, is_strict
        self.working = FLOAT64 if dtype == FLOAT64 else FLOAT32
        # Relative errors of one rounding. In float64, the model's own is as large as the kernel's.
        self.fine = 2.0**-52 if dtype == FLOAT64 else 2.0**-24
        self.coarse = max(2.0 ** -(dtype.fraction_bits + 1), self.fine)
        self.unit = self.coarse + 2 * self.fine  # A step may be two others in working precision.
        self.sum_unit = self.fine if is_strict else self.coarse
        ranged = self.working if is_strict else dtype
        self.tiny, self.largest = ranged.least_normal, ranged.largest

    def holds(self, low: Array, high: Array) -> Any:
        """Whether they are one number, for which the dtype has enough significant bits."""
        if not (is_one := low == high).any():
            return np.False_
        scaled = np.frexp(low)[0] * 2.0 ** min(self.dtype.fraction_bits + 1, MOST_EXACT_BITS)
        return is_one & (scaled == np.rint(scaled))

    def flushed(self, x: Interval) -> Interval:
        """A subnormal may be rounded, or taken for zero."""
        in_low, in_high = ((np.abs(end) < self.tiny) & (end != 0) for end in (x.low, x.high))
        if not (in_low.any() or in_high.any()):
            return x
        spacing = 2 * self.coarse * self.tiny
        low = np.where(in_low, np.where(x.low < 0, x.low - spacing, 0), x.low)
        high = np.where(in_high, np.where(x.high > 0, x.high + spacing, 0), x.high)
        return Interval(low, high, x.slack, x.reach)

    def rounded(
        self,
        x: Interval,
        *operands: Interval,
        error: Any = 0.0,
        ulps: float = 0,
        is_exact: Any = np.False_,
        is_pole: Any = np.False_,
    ) -> Interval:
        """The result of a step whose true values are x. Unless it is exact, it may be off by
        `error` and by `ulps` of the working precision, and then rounds. It is unbounded if an
        operand is, or if it overflows: is infinite, without a pole or an operand that is."""
        is_special = functools.reduce(np.logical_or, (a.is_special for a in operands), is_pole)
        error = np.where(np.isfinite(error), error, 0) if is_special.any() else error
        error, unit = error * ~is_exact, (self.unit + 2 * ulps * self.fine) * ~is_exact
        low, high = x.low - error, x.high + error
        low, high = low - unit * np.abs(low), high + unit * np.abs(high)
        made = self.flushed(Interval(low, high, x.slack, x.reach))
        fits = np.maximum(made.size, x.reach) <= self.largest
        if fits.all() and not is_special.any():
            return made
        is_kept = (is_special | np.isnan(x.low)) & x.is_special & ~x.is_unbounded
        low, high = (np.where(is_kept, x.low, end) for end in (made.low, made.high))
        made = Interval(low, high, *(np.where(fits, each, 0) for each in (x.slack, x.reach)))
        lost = [~fits & ~is_kept, *(each.is_unbounded for each in operands)]
        return made.unbounded_at(functools.reduce(np.logical_or, lost))

    def converted(self, x: Interval) -> Interval:
        """A number of another dtype, which a kernel may round to this one."""
        return self.rounded(x, x, is_exact=self.holds(x.low, x.high))
