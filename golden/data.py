"""Test data. It comes from SplitMix64, because NumPy's own generators may change."""

import math
import zlib
from collections.abc import Sequence

import numpy as np
import numpy.typing as npt

from golden.dtypes import BOOL, SIGNED, Bits, Dtype, Number

# Long buffers repeat after this many elements. It is prime, so no block size divides it.
PERIOD = 1021

STEP = np.uint64(0x9E3779B97F4A7C15)


def mix(state: Bits) -> Bits:
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.asarray(state ^ (state >> np.uint64(31)))


def noise(count: int, seed: str) -> Bits:
    state = np.arange(1, count + 1, dtype=np.uint64) + np.uint64(zlib.crc32(seed.encode()) << 32)
    return mix(state * STEP)


def below(limit: int, count: int, seed: str) -> npt.NDArray[np.int64]:
    return (noise(count, seed) % np.uint64(limit)).astype(np.int64)


def signs(count: int, seed: str) -> npt.NDArray[np.int64]:
    return 1 - 2 * below(2, count, f"{seed} signs")


def shuffled(count: int, seed: str) -> npt.NDArray[np.intp]:
    return np.argsort(noise(count, seed), kind="stable")


def ordinary(dtype: Dtype, count: int, seed: str) -> Bits:
    """Values that no clause singles out: floats of magnitude [1/16, 16) with every fraction bit in
    use, and integers that even float32 holds. None equals fill_value(), except for bool."""
    if dtype == BOOL:
        return BOOL.from_integers(below(2, count, seed))
    if dtype.is_float:
        lowest = (dtype.bias - 4) << dtype.fraction_bits
        magnitudes = lowest + below(8 << dtype.fraction_bits, count, seed)
        sign_bits = np.where(signs(count, seed) < 0, np.uint64(dtype.sign), np.uint64(0))
        return magnitudes.astype(np.uint64) | sign_bits
    values = 8 + below(min(dtype.highest, 1 << 23) - 7, count, seed)
    return dtype.from_integers(values * signs(count, seed) if dtype in SIGNED else values)


def fill_value(dtype: Dtype) -> Number:
    if dtype == BOOL:
        return True
    return -42.5 if dtype.is_float else -7 if dtype in SIGNED else 7


def patterns(dtype: Dtype, numbers: Sequence[Number]) -> Bits:
    return np.array([dtype.encode(number) for number in numbers], np.uint64)


def both_signs(dtype: Dtype, magnitudes: Sequence[int]) -> Bits:
    return np.array([each | sign for each in magnitudes for sign in (0, dtype.sign)], np.uint64)


def normals(dtype: Dtype) -> Bits:
    """The smallest, the largest and two between."""
    one = dtype.bias << dtype.fraction_bits
    return both_signs(dtype, [1 << dtype.fraction_bits, one, one + 1, dtype.infinity - 1])


def subnormals(dtype: Dtype) -> Bits:
    return both_signs(dtype, [1, 1 << (dtype.fraction_bits - 1), (1 << dtype.fraction_bits) - 1])


def zeros(dtype: Dtype) -> Bits:
    return both_signs(dtype, [0])


def infinities(dtype: Dtype) -> Bits:
    return both_signs(dtype, [dtype.infinity])


def nans(dtype: Dtype) -> Bits:
    return both_signs(dtype, [dtype.nan])


def payloads(dtype: Dtype) -> Bits:
    """NaNs with a payload, signalling and quiet."""
    return both_signs(dtype, [dtype.infinity + 1, dtype.nan - 1, dtype.nan + 1, dtype.sign - 1])


def wide_integers(dtype: Dtype) -> Bits:
    """Both ends of the range but for the most negative, and what a float or a narrower integer
    would get wrong."""
    sizes = [0, 1, 127, 128, 255, 2**11 + 1, 2**24 + 1, 2**31, 2**32, 2**53 + 1, dtype.highest]
    values = {size * sign for size in sizes for sign in (1, -1) if size <= dtype.highest}
    return patterns(dtype, sorted(value for value in values if value >= dtype.lowest))


def fragile(dtype: Dtype) -> Bits:
    """Patterns that do not survive a trip through arithmetic or another dtype."""
    if dtype.is_float:
        groups = [payloads, nans, zeros, infinities, normals]
        return np.concatenate([group(dtype) for group in groups])
    return np.concatenate([wide_integers(dtype), patterns(dtype, [dtype.lowest])])


def cross(*groups: Bits) -> list[Bits]:
    """Every combination, one array for each group. The length is made odd, so that repeating them
    puts each combination in every lane of a vector."""
    count = math.prod(len(group) for group in groups) | 1
    return [np.resize(grid, count) for grid in np.meshgrid(*groups, indexing="ij")]


def many_patterns(dtype: Dtype) -> Bits:
    """All that a narrow dtype has. Of a wide one: each bit alone and its neighbours, and noise."""
    if dtype.width <= 2:
        return np.arange(2 if dtype == BOOL else 2 * dtype.sign, dtype=np.uint64)
    near = [2**bit + step for bit in range(8 * dtype.width - 1) for step in (-1, 0, 1)]
    mirrored = [pattern for each in near for pattern in (each | dtype.sign, 2 * dtype.sign + ~each)]
    scattered = noise(PERIOD, "patterns") >> np.uint64(64 - 8 * dtype.width)
    return np.concatenate([np.array(near + mirrored, np.uint64), fragile(dtype), scattered])
