"""The expected value of a sum, and terms whose sum is the same in any order."""

import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from golden import data, rounding
from golden.call import Expected
from golden.dtypes import FLOAT64, Bits, Dtype, Reals
from golden.tensor import Places, Shape, Tensor, dense, repeating

_UNIT = 0.25


def as_rows(terms: Bits, shape: Shape) -> Bits:
    """One row of terms for each element of `shape`, which broadcasts to theirs."""
    padded = (1,) * (terms.ndim - len(shape)) + shape
    summed = [axis for axis, length in enumerate(padded) if length != terms.shape[axis]]
    moved = np.moveaxis(terms, summed, range(terms.ndim - len(summed), terms.ndim))
    return moved.reshape(math.prod(shape), math.prod(terms.shape[axis] for axis in summed))


def add_rows(values: Reals) -> Reals:
    """A bound's last bits depend on the order. Older NumPy adds a contiguous row in pieces of 8192
    and newer NumPy whole, so the pieces are spelled out."""
    if values.flags.f_contiguous and not values.flags.c_contiguous:
        return np.asarray(values.sum(axis=1) + 0.0)
    totals = np.zeros(len(values))
    for start in range(0, values.shape[1], 8192):
        totals += values[:, start : start + 8192].sum(axis=1)
    return totals


def _add(values: Reals, places: Places | None, shape: Shape) -> Reals:
    if places is None:
        return add_rows(values)
    return np.bincount(places.ravel(), values.ravel(), math.prod(shape)).astype(np.float64)


def exact(
    name: str, dtype: Dtype, rows: Bits, shape: Shape, places: Places | None = None
) -> Expected:
    """Adds up each row, or each term into its place. Raises unless every partial sum of the finite
    terms is exact in the dtype."""
    terms = dtype.to_reals(rows)
    finite = np.where(np.isfinite(terms), terms, 0)
    unit = float(dtype.ulp(Fraction(0))) if dtype.has_subnormal(rows) else _UNIT
    units = np.abs(finite) / unit
    is_whole = np.array_equal(units, np.rint(units))
    if not is_whole or np.any(_add(units, places, shape) > 2 << dtype.fraction_bits):
        raise ValueError(f"these {dtype.name} terms could be rounded in some order")
    with np.errstate(invalid="ignore"):
        totals = _add(terms, places, shape)
    return Expected(name, dtype, dtype.from_reals(totals).reshape(shape), "value")


def rounded(
    name: str, dtype: Dtype, rows: Bits, shape: Shape, places: Places | None = None
) -> Expected:
    """Under the `sum` rule, for terms of the sizes that positive_terms() has. Their upper and lower
    halves each add up exactly in float64."""
    terms = dtype.to_reals(rows)
    sizes = np.abs(terms)
    if np.any((sizes >= 1 / 64) | ((sizes > 0) & (sizes < 1 / 256))):
        raise ValueError(f"these {dtype.name} terms are not in [1/256, 1/64)")
    upper = np.rint(terms * 2.0**33) / 2.0**33
    upper, lower = _add(upper, places, shape), _add(terms - upper, places, shape)
    high = upper + lower
    counts = _add(np.ones(terms.shape), places, shape)
    total = upper.astype(np.longdouble) + lower
    ulps = np.ldexp(1.0, rounding.spacing_exponent(dtype, total))
    roundoff = 2.0 ** (-53 if dtype == FLOAT64 else -24)
    bounds = ulps + np.maximum(counts - 1, 0) * roundoff * _add(sizes, places, shape)
    tolerances = np.stack([high, lower - (high - upper), bounds], axis=1)
    tolerances[np.isnan(high)] = 0
    bits = np.where(np.isnan(high), np.uint64(dtype.nan), rounding.nearest(dtype, total))
    return Expected(
        name, dtype, bits.reshape(shape), "sum", tolerances=tolerances, terms=int(counts.max())
    )


def bounded(name: str, dtype: Dtype, rows: Bits, shape: Shape) -> Expected:
    """Under the `sum` rule. Raises if the bound is so loose that zero would pass."""
    roundoff = Fraction(1, 2**53 if dtype == FLOAT64 else 2**24)
    nearest, tolerances = [], []
    for row in dtype.to_reals(rows):
        terms = row.tolist()
        high = math.fsum(terms)
        low = math.fsum([*terms, -high])
        total = Fraction(high) + Fraction(low)
        weight = Fraction(math.fsum(map(abs, terms)))
        bound = dtype.ulp(total) + (len(terms) - 1) * roundoff * weight
        if bound >= abs(total):
            raise ValueError(f"zero is within the bound of this {dtype.name} sum")
        nearest.append(dtype.round(total))
        tolerances.append((high, low, float(bound)))
    bits = np.array(nearest, np.uint64).reshape(shape)
    return Expected(name, dtype, bits, "sum", tolerances=np.array(tolerances), terms=rows.shape[1])


def total(rule: str) -> Callable[[str, Dtype, Bits, Shape], Expected]:
    """How a gradient under that rule adds up its rows."""
    return bounded if rule == "sum" else rounded if rule == "rounded" else exact


def addends(dtype: Dtype, shape: Shape, per_sum: int, seed: str) -> Tensor:
    """Terms of which any `per_sum` add up exactly, even in a float32 accumulator. If there are too
    many for that, most are zero, though never the first or the last."""
    capacity = min(2 << dtype.fraction_bits, 2**24)
    largest = min(capacity // max(1, per_sum), 100)
    if largest > 0:
        units = (1 + data.below(largest, data.PERIOD, seed)) * data.signs(data.PERIOD, seed)
        return repeating(dtype, shape, dtype.from_reals(units * _UNIT))
    count = math.prod(shape)
    present = data.below(2 * per_sum, count, seed) < capacity
    present[[0, -1]] = True
    units = np.where(present, data.signs(count, seed), 0)
    return dense(dtype, dtype.from_reals(units * _UNIT).reshape(shape))


def positive_terms(dtype: Dtype, shape: Shape, seed: str) -> Tensor:
    """Terms in [1/256, 1/64) that use every fraction bit. A million do not overflow float16."""
    lowest = (dtype.bias - 8) << dtype.fraction_bits
    bits = lowest + data.below(2 << dtype.fraction_bits, data.PERIOD, seed)
    return repeating(dtype, shape, bits.astype(np.uint64))


def cancelling_terms(dtype: Dtype, rows: int, length: int) -> Bits:
    """Rows of even length whose sum rises, and falls back to twice a term. The bound is then so
    tight that a partial sum which was rounded to the dtype shows."""
    rising = positive_terms(dtype, (rows, length // 2), "terms").bits()
    falling = np.roll(rising, 77, axis=1) | np.uint64(dtype.sign)
    falling[:, -1] ^= np.uint64(dtype.sign)
    return np.concatenate([rising, falling], axis=1)
