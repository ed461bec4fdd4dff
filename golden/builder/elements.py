"""Elements of a given class of values. `noise` has a random word for each."""

import functools
from fractions import Fraction

import numpy as np

from golden.builder.splitmix import sequence
from golden.dtypes import BOOL, SIGNED, UINT8, Bits, Dtype, Flags

PERIOD = 251  # A prime, so that no block size or stride is in step with it.
QUIET = 1 << 40  # A NaN with a payload is quiet if its noise has this bit, and else signalling.
TINY = 1 << 32  # An extreme float is tiny if its noise has this bit, and else huge.
_SMALL = np.array([2, 7, 11, 3, 9, 5, 10])
U = np.uint64


@functools.cache
def quarters(dtype: Dtype) -> Bits:
    """Entry n is n quarters, for n from -100 to 100."""
    return np.array([dtype.round(Fraction(n, 4)) for n in (*range(101), *range(-100, 0))], U)


def signed(dtype: Dtype, sizes: Bits, negative: Flags) -> Bits:
    if dtype.is_float:
        return np.asarray(sizes | negative * U(dtype.sign))
    return np.where(negative, -sizes, sizes) & U(2 * dtype.sign - 1) if dtype in SIGNED else sizes


def opposite(dtype: Dtype, bits: Bits) -> Bits:
    return bits ^ U(dtype.sign) if dtype.is_float else -bits & U(2 * dtype.sign - 1)


def ordinary(dtype: Dtype, start: int, noise: Bits, negative: Flags, is_small: bool) -> Bits:
    """Neighbours differ in magnitude. Small ones stay exact through apply's functions, and change
    under each. The others are in [1/16, 16) if they are floats, with every fraction bit in use."""
    places = np.arange(start, start + len(noise))
    walk = (37 * places).astype(U)
    if dtype == BOOL:
        return negative.astype(U)
    if is_small:
        small = _SMALL[places % len(_SMALL)]
        sizes = quarters(dtype)[small] if dtype.is_float else small.astype(U)
    elif dtype.is_float:
        least, span = U((dtype.bias - 4) << dtype.fraction_bits), U(8 << dtype.fraction_bits)
        sizes = least + (noise % span // U(128) * U(128) + walk % U(128)) % span
    else:
        blocks = U(min(dtype.highest, 2**23 - 1) // 128 + 1)
        sizes = noise % blocks * U(128) + U(8) + walk % U(113)
    return signed(dtype, sizes, negative)


def _hard_floats(dtype: Dtype, values: str, noise: Bits) -> Bits:
    unit, infinity = 1 << dtype.fraction_bits, dtype.overflow
    if values in ("zero", "infinite", "nan"):
        size = {"zero": 0, "infinite": infinity, "nan": dtype.nan}[values]
        return np.full(noise.shape, size, U)
    kind = (noise % U(4)).astype(np.intp)
    fractions = np.array([1, unit - 1, unit // 2 + 1, 1], U)[kind]
    fractions += (kind == 3) * (noise // U(4) % U(unit // 2 - 1))
    if values == "extreme":
        return np.asarray(np.where(noise & U(TINY), U(unit), U(infinity - unit)) + fractions)
    if values == "payload":
        half = U(unit // 2)
        return U(infinity) + np.where(noise & U(QUIET), fractions | half, fractions % half)
    return fractions


def hard(dtype: Dtype, values: str, noise: Bits, negative: Flags) -> Bits:
    """`values` is a class that the dtype has, other than "ordinary"."""
    if dtype.is_float:
        return signed(dtype, _hard_floats(dtype, values, noise), negative)
    if values != "extreme":
        return np.full(noise.shape, dtype.sign if values == "lowest" else 0, U)
    # No narrower integer holds them, nor float32, nor in int64 any float.
    sizes = np.array([dtype.highest, dtype.highest - 2, 2**24 + 1, 2**32 + 1, 2**53 + 1], U)
    return signed(dtype, sizes[noise % U({8: 5, 4: 3}.get(dtype.width, 2))], negative)


@functools.lru_cache(4096)
def single(dtype: Dtype, values: str, noise: int, negative: bool) -> int:
    """If it is ordinary, it differs from all that ordinary() gives, unless it is a bool; and each
    dtype holds it as an integer."""
    if values != "ordinary":
        return int(hard(dtype, values, np.array([noise], U), np.array([negative]))[0])
    if dtype in (BOOL, UINT8):
        return int(negative) if dtype == BOOL else 5 if negative else 7
    return dtype.encode((42 if dtype.is_float else 7) * (-1 if negative else 1)) or 0


def castable(dtype: Dtype, bits: Bits, to: Dtype) -> Bits:
    """Ordinary elements, changed so that a cast neither leaves the range nor depends on rounding
    once. For a narrower float, one in four lies halfway between two of those."""
    if not dtype.is_float:
        is_too_large = to.is_float and to.width == 1 < dtype.width
        return dtype.from_integers(np.fmod(dtype.to_integers(bits), 128)) if is_too_large else bits
    kept = {1: 10, 2: 23}.get(to.width, 64) if to.is_float else 64
    dropped = (1 << max(0, dtype.fraction_bits - kept)) - 1
    result = bits & ~U(dropped | (dtype.sign if to == UINT8 else 0))
    if to.is_float and (lost := dtype.fraction_bits - to.fraction_bits) > 0:
        result[1::4] = bits[1::4] >> U(lost) << U(lost) | U(1 << (lost - 1))
    return result


def exact_terms(dtype: Dtype, per_sum: int, seed: int) -> tuple[Bits, bool]:
    """Terms of which `per_sum` add up exactly in any order, even in the dtype itself; and whether
    that took leaving most of them zero."""
    capacity = 2 << min(dtype.fraction_bits, 23)
    largest = min(capacity // per_sum, 100)
    periods = (PERIOD, 1021, 4093, 16381, 65521)
    period = next(each for each in periods if largest or each * capacity >= 12 * per_sum)
    gap = 1 if largest else 3 * per_sum // capacity
    sizes, signs, places = sequence(seed, period // gap * 3).reshape(-1, 3).T
    counts = (1 + (sizes % U(max(largest, 1))).astype(np.intp)) * np.where(signs % U(3), 1, -1)
    pattern = np.zeros(period, U)
    pattern[gap * np.arange(len(places)) + (places % U(gap)).astype(np.intp)] = quarters(dtype)[
        counts
    ]
    return pattern, not largest


def rounded_terms(dtype: Dtype, seed: int) -> Bits:
    """In [1/256, 1/64), with every fraction bit in use. A million fit in float16."""
    least = U((dtype.bias - 8) << dtype.fraction_bits)
    return least + sequence(seed, PERIOD) % U(2 << dtype.fraction_bits)
