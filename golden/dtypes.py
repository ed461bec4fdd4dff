"""Element types, and exact conversion between numbers and their bit patterns."""

import functools
import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import numpy.typing as npt

# Elements of any width, held as their bit patterns so that nothing can quiet a NaN.
Bits = npt.NDArray[np.uint64]
Flags = npt.NDArray[np.bool_]
Reals = npt.NDArray[np.float64]
Number = bool | int | float


@dataclass(frozen=True, eq=False)
class Dtype:
    """There is one instance for each."""

    name: str
    width: int  # In bytes.
    fraction_bits: int = 0
    has_infinity: bool = True  # If not, the top binade holds numbers, and one NaN.

    @property
    def is_float(self) -> bool:
        return self.fraction_bits > 0

    @property
    def sign(self) -> int:
        return 1 << (8 * self.width - 1)

    @property
    def infinity(self) -> int:
        return self.sign - (1 << self.fraction_bits)

    @property
    def nan(self) -> int:
        """Positive, quiet and without payload."""
        return self.infinity | 1 << (self.fraction_bits - 1) if self.has_infinity else self.sign - 1

    @property
    def overflow(self) -> int:
        """The least magnitude that is not finite."""
        return self.infinity if self.has_infinity else self.nan

    @property
    def bias(self) -> int:
        return self.infinity >> (self.fraction_bits + 1)

    @property
    def least_normal(self) -> float:
        return 2.0 ** (1 - self.bias)

    @functools.cached_property
    def largest(self) -> float:
        """The largest finite float."""
        return float(self.decode(self.overflow - 1))

    @property
    def lowest(self) -> int:
        return -self.sign if self in SIGNED else 0

    @property
    def highest(self) -> int:
        return 1 if self == BOOL else self.lowest + 2 * self.sign - 1

    def magnitude(self, bits: Bits) -> Bits:
        return np.asarray(bits & np.uint64(self.sign - 1))

    def sign_bits(self, bits: Bits) -> Flags:
        return np.asarray(bits >= np.uint64(self.sign))

    def is_finite(self, bits: Bits) -> Flags:
        return np.asarray(self.magnitude(bits) < np.uint64(self.overflow))

    def is_nan(self, bits: Bits) -> Flags:
        least = self.overflow + self.has_infinity
        return np.asarray((self.magnitude(bits) >= np.uint64(least)) & self.is_float)

    def has_nan(self, bits: Bits) -> bool:
        return self.is_float and bool(np.any(self.is_nan(bits)))

    def is_payload(self, bits: Bits) -> Flags:
        return np.asarray(self.is_nan(bits) & (self.magnitude(bits) != np.uint64(self.nan)))

    def has_payload(self, bits: Bits) -> bool:
        return self.is_float and bool(np.any(self.is_payload(bits)))

    def is_subnormal(self, bits: Bits) -> Flags:
        magnitude = self.magnitude(bits)
        return np.asarray((magnitude > 0) & (magnitude < np.uint64(1 << self.fraction_bits)))

    def has_subnormal(self, bits: Bits) -> bool:
        return self.is_float and bool(np.any(self.is_subnormal(bits)))

    def without_negative_zeros(self, bits: Bits) -> Bits:
        return np.where((bits == np.uint64(self.sign)) & self.is_float, np.uint64(0), bits)

    def ulp(self, value: Fraction) -> Fraction:
        """The spacing of this dtype's floats at `value`."""
        exponent = value.numerator.bit_length() - value.denominator.bit_length()
        if abs(value) < Fraction(2) ** exponent:
            exponent -= 1
        least = 1 - self.bias
        return Fraction(2) ** ((max(exponent, least) if value else least) - self.fraction_bits)

    def round(self, value: Fraction) -> int:
        """The nearest float, with ties to even."""
        ulp = self.ulp(value)
        binade = int(ulp / self.ulp(Fraction(0))).bit_length() - 1
        magnitude = (binade << self.fraction_bits) + round(abs(value) / ulp)
        return min(magnitude, self.infinity) | (self.sign if value < 0 else 0)

    def encode(self, number: Number) -> int | None:
        """As index_fill.convert rules. None if an integer dtype cannot hold the number."""
        if self == BOOL:
            return int(number != 0)
        if not self.is_float:
            fits = math.isfinite(number) and self.lowest <= int(number) <= self.highest
            return int(number) % (2 * self.sign) if fits else None
        sign = self.sign if math.copysign(1, number) < 0 else 0
        if math.isfinite(number):
            return sign | self.round(Fraction(number))
        return sign | (self.nan if math.isnan(number) else self.infinity)

    def decode(self, pattern: int) -> Number:
        if self == BOOL:
            return bool(pattern)
        if not self.is_float:
            return pattern - 2 * self.sign if pattern > self.highest else pattern
        magnitude = float(self.to_reals(np.array([pattern % self.sign], np.uint64))[0])
        return math.copysign(magnitude, -1 if pattern >= self.sign else 1)

    def to_integers(self, bits: Bits) -> npt.NDArray[np.int64]:
        kind = "i" if self in SIGNED else "u"
        return bits.astype(f"u{self.width}").view(f"{kind}{self.width}").astype(np.int64)

    def from_integers(self, values: npt.NDArray[np.int64]) -> Bits:
        return np.asarray(values).astype(f"u{self.width}").astype(np.uint64)

    def to_reals(self, bits: Bits) -> Reals:
        if not self.is_float:
            return self.to_integers(bits).astype(np.float64)
        if self == BFLOAT16:
            return FLOAT32.to_reals(np.asarray(bits << np.uint64(16)))
        if self == FLOAT8_E5M2:
            return FLOAT16.to_reals(np.asarray(bits << np.uint64(8)))
        if self == FLOAT8_E4M3FN:
            sizes = 256 * FLOAT16.to_reals(self.magnitude(bits) << np.uint64(7))
            sizes = np.where(self.is_nan(bits), np.nan, sizes)
            return np.where(self.sign_bits(bits), -sizes, sizes)
        with np.errstate(invalid="ignore"):
            return bits.astype(f"u{self.width}").view(f"f{self.width}").astype(np.float64)

    def from_reals(self, values: Reals) -> Bits:
        """Only for values that the dtype holds exactly. Every NaN becomes the plain one."""
        values = np.asarray(values)
        if not self.is_float:
            bits = self.from_integers(values.astype(np.int64))
        else:
            carrier = FLOAT32 if self == BFLOAT16 else self
            bits = values.astype(f"f{carrier.width}").view(f"u{carrier.width}").astype(np.uint64)
            shift = np.uint64(8 * (carrier.width - self.width))
            bits = np.where(np.isnan(values), np.uint64(self.nan), bits >> shift)
        if not np.array_equal(self.to_reals(bits), values, equal_nan=True):
            raise ValueError(f"{self.name} does not hold these values exactly")
        return bits


BOOL = Dtype("bool", 1)
UINT8 = Dtype("uint8", 1)
INT8 = Dtype("int8", 1)
INT16 = Dtype("int16", 2)
INT32 = Dtype("int32", 4)
INT64 = Dtype("int64", 8)
FLOAT16 = Dtype("float16", 2, 10)
BFLOAT16 = Dtype("bfloat16", 2, 7)
FLOAT32 = Dtype("float32", 4, 23)
FLOAT64 = Dtype("float64", 8, 52)
FLOAT8_E4M3FN = Dtype("float8_e4m3fn", 1, 3, has_infinity=False)
FLOAT8_E5M2 = Dtype("float8_e5m2", 1, 2)
COMPLEX64 = Dtype("complex64", 8)  # Only ever refused.

# Edition 1 picks dtypes by their positions in these lists, so a new dtype needs a new list.
SIGNED = (INT8, INT16, INT32, INT64)
INTEGERS_AND_BOOL = (BOOL, UINT8, *SIGNED)
FLOATS = (FLOAT16, BFLOAT16, FLOAT32, FLOAT64)
ALL = (*INTEGERS_AND_BOOL, *FLOATS)
INTEGERS = (UINT8, *SIGNED)
FLOAT8S = (FLOAT8_E4M3FN, FLOAT8_E5M2)
CASTABLE = (*ALL, *FLOAT8S)
WIDE_UNSIGNED = (Dtype("uint16", 2), Dtype("uint32", 4), Dtype("uint64", 8))  # Only of results.
BY_NAME = {dtype.name: dtype for dtype in (*CASTABLE, COMPLEX64, *WIDE_UNSIGNED)}
