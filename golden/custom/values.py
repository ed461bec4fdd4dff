"""An operand's elements. A kind of hard value concerns whole rows, and leaves some rows ordinary.
Only exact arithmetic is used, so the bits are the same on every machine."""

import math
from typing import Any

import numpy as np

from golden import rounding
from golden.bounds.interval import Array
from golden.builder.splitmix import SplitMix, sequence
from golden.custom.declaration import Operand
from golden.custom.shapes import Length
from golden.dtypes import BOOL, Bits, Dtype
from golden.tensor import Shape

# Each kind of floats, and what the operand's range must include for it.
_OF_FLOATS = {
    "ordinary": (),
    "whole": (0, 1),
    "spike": (0,),
    "equal": (),
    "zero": (0,),
    "tiny": (0,),
    "wide": (),
    "large": (),
    "offset": (8,),
    "negative": (-20,),
    "extreme": (),
    "subnormal": (0,),
    "masked": (-math.inf,),
    "infinite": (-math.inf, math.inf),
    "nan": (-math.inf, math.inf),
}
_OF_INTEGERS = ("ordinary", "whole", "spike", "equal", "zero", "extreme", "sorted", "run")
MILD = {"ordinary", "whole"}
SPREAD = 2.5  # Ordinary floats lie within this of zero, and have a deviation of about 1.
MOST_TERMS = 40  # So many whole numbers, or their products, add up exactly even in bfloat16.


def kinds_of(o: Operand, dtype: Dtype) -> list[str]:
    if not dtype.is_float:
        return ["ordinary", "extreme", "sorted", "run"] if o.is_distinct else list(_OF_INTEGERS)
    low, high = (0 if isinstance(end, Length) else end for end in o.range or (-math.inf, math.inf))
    kinds = [kind for kind, needed in _OF_FLOATS.items() if all(low <= n <= high for n in needed)]
    return [kind for kind in kinds if dtype.has_infinity or kind not in ("masked", "infinite")]


class Rows:
    """Random matrices, of a tensor's rows."""

    def __init__(self, count: int, length: int, seed: int, period: int | None = None) -> None:
        self.shape, self.length, self.random = (count, length), length, SplitMix(seed)
        self.columns, self.period = np.arange(length), min(period or length, length)

    def noise(self, *shape: int) -> Bits:
        return sequence(self.random.next(), math.prod(shape)).reshape(shape)

    def matrix(self) -> Bits:
        made = self.noise(self.shape[0], self.period)
        return made if self.period == self.length else made[:, self.columns % self.period]

    def uniform(self) -> Any:
        return (self.matrix() >> np.uint64(11)) * 2.0**-53

    def ordinary(self) -> Any:
        return (self.uniform() + self.uniform() - 1) * SPREAD

    def for_each_element(self, options: Any) -> Any:
        return np.asarray(options)[self.matrix() % np.uint64(len(options))]

    def for_each_row(self, options: Any) -> Array:
        """They take turns, so that few rows have them all."""
        order = np.argsort(self.noise(len(options)), kind="stable")
        return np.asarray(options)[order[np.arange(self.shape[0]) % len(options)], None]

    def edges(self) -> Array:
        """A place in each row: at an end, or beside the first or the last edge of a block."""
        n = self.length
        blocks = [1 << k for k in range(2, 17) if 1 << k < n]
        places = [at - side for b in blocks for at in (b, (n - 1) // b * b) for side in (0, 1)]
        return self.for_each_row([0, n - 1, n - 1] * (1 + len(blocks) // 3) + places)

    def is_hard(self, period: int, hard: int) -> Array:
        """So many rows in each period are."""
        start = self.random.below(min(self.shape[0], period))
        return (np.arange(self.shape[0])[:, None] - start) % period < hard


def _floats(kind: str, r: Rows, dtype: Dtype) -> Any:
    x, at_edge = r.ordinary(), r.columns == r.edges()
    signs, is_wide = r.for_each_row([1, 1, -1]), dtype.bias > 100
    match kind:
        case "whole":
            is_dense = r.random.below(2) == 0
            kept = is_dense | at_edge | (r.uniform() * r.length < MOST_TERMS)
            return r.for_each_element([1.0, 1.0, 2.0, -1.0, -2.0, 3.0]) * kept
        case "wide":
            return np.ldexp(x, r.for_each_element(range(-12, 8)))
        case "spike":
            hard = np.where(at_edge, signs * (24 + 4 * x), x * r.for_each_row([0, 0, 2.0**-10, 1]))
        case "equal":  # Or the largest is there twice.
            tied = np.where(at_edge | (r.columns == r.edges()), 3.0, x)
            hard = np.where(r.is_hard(3, 2), x[:, :1], tied)
        case "zero":
            hard = np.where(r.uniform() < r.for_each_row([1, 1, 0.5]), x * 0, x)
        case "tiny":
            hard = np.ldexp(
                x, r.for_each_row([-4, -7, -10, -10, -13, -20, -70 if is_wide else -12])
            )
        case "large":
            hard = np.ldexp(x, r.for_each_row([3, 4, 6, 8, 10, 13] + [20, 50] * is_wide))
            hard = np.where(r.for_each_row([True, False, False]), np.sort(hard), hard)
        case "offset":
            hard = x + signs * r.for_each_row([8, 100, 100, 1000, 30000])
        case "negative":
            depths = [20, 110, 1000, 20000, 60000] + [1e10, 1e31, dtype.largest] * is_wide
            hard = x - r.for_each_row(depths)
        case "extreme":
            sizes = r.for_each_row([dtype.largest, dtype.largest / 4, dtype.least_normal * 4])
            sizes = sizes * np.minimum(np.abs(x) / 2 + 0.25, 1)
            hard = np.where(
                at_edge | (r.uniform() < r.for_each_row([0, 0.3])), np.sign(x) * sizes, x
            )
        case "subnormal":
            is_chosen = at_edge | (r.uniform() < r.for_each_row([0.3, 1]))
            hard = np.where(is_chosen, x * (dtype.least_normal / 4), x)
        case "masked":  # It leads, trails or is scattered, and always leaves one finite.
            edges, way = r.edges(), r.for_each_row([0, 0, 1, 2])
            runs = np.where(way == 0, r.columns < edges, r.columns > edges)
            is_masked = np.where(way == 2, (r.uniform() < 0.5) & (r.columns != edges), runs)
            hard = np.where(is_masked, -np.inf, x)
        case "infinite" | "nan":
            return np.where(
                at_edge & r.is_hard(7, 1), signs * np.inf if kind == "infinite" else np.nan, x
            )
        case _:
            return x
    return np.where(r.is_hard(5, 4), hard, x)


def _fitted(x: Array, kind: str, dtype: Dtype, low: float, high: float) -> Bits:
    if (
        kind in ("ordinary", "equal")
        and math.isfinite(high - low)
        and (low > -SPREAD or high < SPREAD)
    ):
        x = low + (x / (2 * SPREAD) + 0.5) * (high - low)
    elif low >= 0 or high <= 0:
        x = low + np.abs(x) if low >= 0 else high - np.abs(x)
    least = rounding.on_grid(dtype, np.array(max(low, -dtype.largest), float), np.ceil)
    most = rounding.on_grid(dtype, np.array(min(high, dtype.largest), float), np.floor)
    return rounding.nearest(dtype, np.where(np.isfinite(x), np.clip(x, least, max(least, most)), x))


def _integers(kind: str, r: Rows, low: int, high: int, is_distinct: bool) -> Any:
    """The kind `whole` has small ones."""
    count, zero = math.prod(r.shape), min(max(low, 0), high)
    if is_distinct:
        span = min(high - low + 1, max(count, 1 << 18))
        order = np.argsort(r.noise(span), kind="stable")
        if kind == "extreme":
            order = order[np.argsort((order > 0) & (order < span - 1), kind="stable")]
        x = low + order[:count].reshape(r.shape)
    else:
        x = low + (r.matrix() % np.uint64(min(high - low + 1, 2**64 - 1))).astype(np.int64)
    if kind == "run":
        span = min(high - low + 1, 1 << 62)
        return (
            low + (r.random.below(max(span - count, 1)) + np.arange(count).reshape(r.shape)) % span
        )
    if kind == "sorted":
        return np.sort(x) if r.random.below(2) else np.sort(x)[:, ::-1]
    if is_distinct:
        return x
    if kind == "ordinary":  # The greatest is the likeliest to be cut short.
        has_greatest = count > 1 or high >= 1 << 15 or r.random.below(2)
        x.flat[r.random.below(count)] = high if has_greatest else x.item()
        return x
    if kind == "whole":
        return np.clip(r.for_each_element([0, 1, 1, 2, -1, -2, 3]), low, high)
    hard = {
        "spike": np.where(r.columns == r.edges(), high, zero),
        "equal": x[:, :1],
        "zero": np.where(r.uniform() < r.for_each_row([1, 1, 0.5]), zero, x),
        "extreme": np.where(
            r.uniform() < r.for_each_row([0.5, 1]), r.for_each_element([low, high]), x
        ),
    }[kind]
    return np.where(r.is_hard(5, 4), hard, x)


def _distinct_rows(shape: Shape, length: int) -> int:
    """A prime that no axis is in step with. Short rows are more."""
    primes = (5, 7, 11, 13) if length >= 8 else (19, 23, 29, 31)
    return next((p for p in primes if all(n % p for n in shape)), 37)


def elements(
    o: Operand,
    ends: list[Any],
    dtype: Dtype,
    kind: str,
    shape: Shape,
    seed: int,
    axis: int = -1,
    period: int | None = None,
) -> Bits:
    """`ends` are those of its range. The rows mostly run along the axis. With a period, a few rows
    take turns, and each repeats after so many elements but for its hard ones: that stores well."""
    if 0 in shape:
        return np.zeros(shape, np.uint64)
    random, full = SplitMix(seed), shape or (1,)
    long = [axis for axis, n in enumerate(full) if n > 1]
    axis = long[random.below(len(long))] if long and random.below(3) == 0 else axis % len(full)
    others, n = full[:axis] + full[axis + 1 :], full[axis]
    count = math.prod(others)
    r = Rows(min(count, _distinct_rows(others, n) if period else count), n, random.next(), period)
    if dtype.is_float:
        bits = _fitted(_floats(kind, r, dtype), kind, dtype, *ends)
    else:
        most = math.inf if o.range or kind == "extreme" or dtype == BOOL else 1000
        low = math.ceil(max(ends[0], dtype.lowest, -most))
        high = math.floor(min(ends[1], dtype.highest, most))
        bits = dtype.from_integers(_integers(kind, r, low, high, o.is_distinct))
    return np.moveaxis(np.resize(bits, (*others, n)), -1, axis).reshape(shape)
