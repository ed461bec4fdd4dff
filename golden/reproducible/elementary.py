"""Elementary functions with C's special values. Each is within 0.501 ulp of float64, or 1 ulp where
its result is subnormal."""

import decimal
import functools
import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from golden.reproducible.dispatch import traceable
from golden.reproducible.pair import Pair, polynomial, where
from golden.reproducible.sums import Array

STEPS = 256  # Entries of a table, in each binade.
PI_BITS = 1280  # The largest float64 has 1,024 before its point.
TINY = 2.0**-60  # Below this, x + x^2 rounds to x.
FAR = 800.0  # Past this, exp is 0 or infinite.
DIGITS = decimal.Context(prec=40)


def _arctan_of_inverse(n: int) -> int:
    """Times 2^PI_BITS."""
    odd = range(1, PI_BITS // (n.bit_length() - 1), 2)
    return sum((-1) ** (k // 2) * ((1 << PI_BITS) // (k * n**k)) for k in odd)


_PI = 16 * _arctan_of_inverse(5) - 4 * _arctan_of_inverse(239)  # Machin's formula.
_TWO_OVER_PI = (2 << 2 * PI_BITS) // _PI
ONE, PI, LN2 = Pair(1.0), Pair.of(Fraction(_PI, 1 << PI_BITS)), Pair.of(Fraction(DIGITS.ln(2)))
SINE, COSINE = (
    [Pair.of(Fraction((-1) ** n, math.factorial(2 * n + odd))) for n in range(12)] for odd in (1, 0)
)
ERF = [Pair.of(Fraction(2**n, math.prod(range(1, 2 * n + 2, 2)))) for n in range(37)]


@functools.cache
def _powers() -> Pair:
    return Pair.table(Fraction(DIGITS.power(2, DIGITS.divide(j, STEPS))) for j in range(STEPS))


@functools.cache
def _logarithms() -> Pair:
    return Pair.table(Fraction(DIGITS.ln(DIGITS.divide(j or 1, STEPS))) for j in range(2 * STEPS))


def _of_each(function: Callable[[Array], Any]) -> Callable[..., Any]:
    """The function gets each distinct element once, in a vector, and 0 for a NaN."""

    @traceable
    @functools.wraps(function)
    def apply(x: Array) -> Any:
        bits, places = np.unique(x.ravel().view(np.uint64), return_inverse=True)
        is_nan = np.isnan(distinct := bits.view(np.float64))
        with np.errstate(all="ignore"):
            results = np.where(is_nan, np.nan, function(np.where(is_nan, 0, distinct)))
        return results[places].reshape(x.shape)

    return apply


def _exp(x: Pair) -> tuple[Pair, Pair, Any]:
    """p, t and k, of which e^x is (1 + p) t 2^k. Near 0 it is just 1 + p."""
    x = where(np.abs(x.high) > FAR, Pair(np.copysign(FAR, x.high)), x)
    steps = np.rint(x.high * (STEPS / LN2.high))
    rest = x - LN2 * (steps / STEPS)
    r = rest.high
    tail = r * r * r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * (1 / 720 + r / 5040))))
    k, j = np.divmod(steps.astype(np.int32), STEPS)
    return rest + ((rest * rest).scaled(-1) + tail), _powers()[j], k


def _split_exp(x: Pair) -> tuple[Pair, Any]:
    """Its significand and its exponent."""
    p, t, k = _exp(x)
    return t * p + t, k


def _expm1(x: Array) -> Pair:
    """For x up to 100."""
    p, t, k = _exp(Pair(x))
    return (t * p).scaled(k) + (t.scaled(k) - 1.0)


def _log(x: Pair) -> Pair:
    """For a finite x above 0."""
    fraction, exponent = np.frexp(x.high)
    exponent -= fraction < 0.75
    m = x.scaled(-exponent)
    j = np.rint(m.high * STEPS)
    ratio = (m - j / STEPS) / (m + j / STEPS)
    z = ratio.high * ratio.high
    atanh: Pair = ratio + ratio.high * z * (1 / 3 + z * (1 / 5 + z * (1 / 7 + z / 9)))
    return atanh.scaled(1) + (_logarithms()[j.astype(int)] + LN2 * Pair(exponent * 1.0))


def _any_log(x: Pair) -> Any:
    is_usual = (x.high > 0) & (x.high < np.inf)
    return np.where(is_usual, _log(where(is_usual, x, ONE)).high, np.log(x.high))


@_of_each
def exp(x: Array) -> Any:
    m, k = _split_exp(Pair(x))
    return np.ldexp(m.high, k)


@_of_each
def expm1(x: Array) -> Any:
    return np.select([np.abs(x) < TINY, x > 100], [x, exp(x)], _expm1(x).high)


@_of_each
def log(x: Array) -> Any:
    return _any_log(Pair(x))


@_of_each
def log1p(x: Array) -> Any:
    return np.where((np.abs(x) < TINY) | (x == np.inf), x, _any_log(ONE + x))


@_of_each
def rsqrt(x: Array) -> Any:
    half = np.frexp(x)[1] // 2
    usual = np.ldexp((ONE / Pair(np.ldexp(x, -2 * half)).sqrt()).high, -half)
    return np.where((x > 0) & (x < np.inf), usual, 1 / np.sqrt(x))


def power(x: Array, y: Array) -> Any:
    with np.errstate(all="ignore"):
        is_usual = np.isfinite(x) & np.isfinite(y) & (x != 0) & ((x > 0) | (y == np.rint(y)))
        base, exponent = np.where(is_usual, np.abs(x), 1), np.where(is_usual, y, 0)
        m, k = _split_exp(_log(Pair(base)) * np.clip(exponent, -(2.0**70), 2.0**70))
        is_negative = np.signbit(x) & (np.abs(np.fmod(y, 2)) == 1)
        slope = (np.abs(x) - 1) * np.sign(y)  # Its sign tells a limit of 0 from one of infinity.
        size = np.select(
            [
                is_usual,
                (x == 1) | (y == 0) | (x == -1) & np.isinf(y),
                np.isnan(slope) | (x < 0) & np.isfinite(x) & np.isfinite(y),
                slope > 0,
            ],
            [np.ldexp(m.high, k), 1.0, np.nan, np.inf],
        )
    return np.where(is_negative, -size, size)


@_of_each
def tanh(x: Array) -> Any:
    e = _expm1(2 * np.minimum(np.abs(x), 40))
    return np.where(np.abs(x) < TINY, x, np.copysign((e / (e + 2.0)).high, x))


def _quarter_turns(x: float) -> tuple[int, float, float]:
    """The nearest count of them modulo 4, and what is left of one, as a pair."""
    numerator, denominator = x.as_integer_ratio()
    unit = 1 << 200
    turns = (numerator * _TWO_OVER_PI >> PI_BITS - 200) // denominator
    count, rest = divmod(turns + unit // 2, unit)
    high = float(rest := rest - unit // 2)
    return count % 4, high / unit, (rest - int(high)) / unit


def _sine(x: Array, shift: int) -> Any:
    """Of x plus so many quarter turns."""
    is_far = np.isfinite(x) & (np.abs(x) > 0.75)
    count, high, low = parts = np.zeros((3, len(x)))
    parts[:, is_far] = np.reshape(list(map(_quarter_turns, x[is_far].tolist())), (-1, 3)).T
    r, quadrant = where(is_far, Pair(high, low) * PI.scaled(-1), Pair(x)), (count + shift) % 4
    odd, even = r * polynomial(r * r, SINE), polynomial(r * r, COSINE)
    return np.where(quadrant % 2, even.high, odd.high) * np.where(quadrant < 2, 1, -1)


@_of_each
def sin(x: Array) -> Any:
    return np.where(np.abs(x) < TINY, x, _sine(x, 0))


@_of_each
def cos(x: Array) -> Any:
    return _sine(x, 1)


def _erf_parts(x: Pair) -> tuple[Pair, Pair, Any]:
    """For x from 0 to 30: erf(x) / x by its series, which holds below 2; and the significand and
    the exponent of erfc(x) by its continued fraction, which holds from there on."""
    m, k = _split_exp(-(x * x))
    m = m / PI.sqrt()
    tail = x.high
    for n in range(80, 10, -1):
        tail = x.high + n / 2 / tail
    fraction = Pair(tail)
    for n in range(10, 0, -1):
        fraction = x + Pair(n / 2) / fraction
    return (m * polynomial(x * x, ERF)).scaled(k + 1), m / fraction, k


def _times(x: Array, m: Pair, k: Any = 0) -> Any:
    """x m 2^k, for an x of any size and an m above 0."""
    fraction, exponent = np.frexp(x)
    product = np.copysign(np.ldexp((m * fraction).high, exponent + k), x)
    return np.where(np.isinf(x), x * np.ldexp(m.high, k), product)


@_of_each
def erf(x: Array) -> Any:
    ratio, m, k = _erf_parts(Pair(np.minimum(np.abs(x), 30)))
    return np.where(np.abs(x) < 2, _times(x, ratio), np.copysign((ONE - m.scaled(k)).high, x))


@_of_each
def gelu(x: Array) -> Any:
    size = Pair(np.minimum(np.abs(x), 42)) * Pair(0.5).sqrt()
    ratio, m, k = _erf_parts(size)
    m, k = where(size.high < 2, ONE - ratio * size, m), np.where(size.high < 2, 0, k) - 1
    return np.select([x < -42, x < 0], [x * 0, _times(x, m, k)], _times(x, ONE - m.scaled(k)))


def _sigmoid(x: Pair) -> tuple[Pair, Any]:
    """Its significand and its exponent."""
    is_negative = x.high < 0
    m, k = _split_exp(where(is_negative, x, -x))
    return where(is_negative, m, ONE) / (m.scaled(k) + 1.0), k * is_negative


@_of_each
def sigmoid(x: Array) -> Any:
    m, k = _sigmoid(Pair(x))
    return np.ldexp(m.high, k)


def _gated(x: Array, gate: Pair) -> Any:
    """x sigmoid(gate)"""
    return np.where(gate.high < -FAR, x * 0, _times(x, *_sigmoid(gate)))


@_of_each
def silu(x: Array) -> Any:
    return _gated(x, Pair(x))


@_of_each
def gelu_tanh(x: Array) -> Any:
    near = Pair(np.clip(x, -30, 30))
    cubic = near + near * near * near * Pair.of(Fraction("0.044715"))
    return _gated(x, cubic * (Pair(8.0) / PI).sqrt())
