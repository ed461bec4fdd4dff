"""Rounds whole arrays to a float dtype, once, from numbers of up to 64 bits."""

from typing import Any

import numpy as np
import numpy.typing as npt

from golden.dtypes import Bits, Dtype

Exact = npt.NDArray[np.floating[Any]]

if np.finfo(np.longdouble).nmant < 63:
    raise ImportError("the golden set needs a long double that holds every int64")


def numbers(dtype: Dtype, bits: Bits) -> Exact:
    values = dtype.to_reals(bits) if dtype.is_float else dtype.to_integers(bits)
    with np.errstate(invalid="ignore"):
        return values.astype(np.longdouble)


def spacing_exponent(dtype: Dtype, values: Exact) -> npt.NDArray[np.int32]:
    """Of the distance between the dtype's floats around each value."""
    least = 1 - dtype.bias
    exponents = np.where(values == 0, least, np.frexp(values)[1] - 1)
    return np.asarray(np.maximum(exponents, least) - dtype.fraction_bits, np.int32)


def ulp(dtype: Dtype, values: Exact) -> Exact:
    """That of an infinity or a NaN is the least."""
    sizes = np.abs(np.where(np.isfinite(values), values, 0))
    return np.asarray(np.ldexp(1.0, spacing_exponent(dtype, sizes)))


def on_grid(dtype: Dtype, values: Exact, direction: np.ufunc) -> Exact:
    """Rounds by np.floor, np.ceil or np.rint, as if the dtype had no largest number."""
    exponents = spacing_exponent(dtype, np.abs(np.where(np.isfinite(values), values, 0)))
    return np.asarray(np.ldexp(direction(np.ldexp(values, -exponents)), exponents))


def nearest(dtype: Dtype, values: Exact) -> Bits:
    """Ties go to even. A NaN keeps only its sign."""
    is_finite = np.isfinite(values)
    sizes = np.abs(np.where(is_finite, values, 0))
    exponents = spacing_exponent(dtype, sizes)
    binades = (exponents + dtype.fraction_bits + dtype.bias - 1).astype(np.uint64)
    steps = np.rint(np.ldexp(sizes, -exponents)).astype(np.uint64)
    overflow = np.uint64(dtype.overflow)
    bits = np.minimum((binades << np.uint64(dtype.fraction_bits)) + steps, overflow)
    bits = np.where(np.isnan(values), np.uint64(dtype.nan), np.where(is_finite, bits, overflow))
    return np.where(np.signbit(values), bits | np.uint64(dtype.sign), bits)
