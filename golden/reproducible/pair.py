"""Double-double arithmetic (Dekker, 1971): a number is the sum of two float64, and has about 104
bits. Magnitudes must stay between 2^-900 and 2^900 for that."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np


def _halves(x: Any) -> tuple[Any, Any]:
    """Each has 26 bits at most, so their products are exact."""
    scaled = x * (2.0**27 + 1)
    high = scaled - (scaled - x)
    return high, x - high


def _normalized(large: Any, small: Any) -> "Pair":
    high = large + small
    return Pair(high, small - (high - large))


@dataclass(frozen=True)
class Pair:
    """`high` is the number, rounded. A float may be the second operand of an operator."""

    high: Any
    low: Any = 0.0

    @staticmethod
    def of(number: Fraction) -> "Pair":
        return Pair(float(number), float(number - Fraction(float(number))))

    @staticmethod
    def table(numbers: Iterable[Fraction]) -> "Pair":
        pairs = list(map(Pair.of, numbers))
        return Pair(np.array([each.high for each in pairs]), np.array([each.low for each in pairs]))

    def __getitem__(self, places: Any) -> "Pair":
        return Pair(self.high[places], self.low[places])

    def __neg__(self) -> "Pair":
        return Pair(-self.high, -self.low)

    def __add__(self, given: Any) -> "Pair":
        other = _lifted(given)
        total = self.high + other.high
        part = total - self.high
        error = (self.high - (total - part)) + (other.high - part)
        return _normalized(total, error + (self.low + other.low))

    def __sub__(self, given: Any) -> "Pair":
        return self + -_lifted(given)

    def __mul__(self, given: Any) -> "Pair":
        other = _lifted(given)
        (a, b), (c, d), product = _halves(self.high), _halves(other.high), self.high * other.high
        error = ((a * c - product) + a * d + b * c) + b * d
        return _normalized(product, error + (self.high * other.low + self.low * other.high))

    def __truediv__(self, given: Any) -> "Pair":
        other = _lifted(given)
        quotient = self.high / other.high
        return _normalized(quotient, (self - other * quotient).high / other.high)

    def scaled(self, exponent: Any) -> "Pair":
        return Pair(np.ldexp(self.high, exponent), np.ldexp(self.low, exponent))

    def sqrt(self) -> "Pair":
        root = np.sqrt(self.high)
        return _normalized(root, (self - Pair(root) * root).high / (2 * root))


def _lifted(given: Any) -> Pair:
    return given if isinstance(given, Pair) else Pair(given)


def where(condition: Any, a: Pair, b: Pair) -> Pair:
    return Pair(np.where(condition, a.high, b.high), np.where(condition, a.low, b.low))


def polynomial(x: Pair, coefficients: Sequence[Pair]) -> Pair:
    """The constant one is first."""
    total = coefficients[-1]
    for each in coefficients[-2::-1]:
        total = x * total + each
    return total
