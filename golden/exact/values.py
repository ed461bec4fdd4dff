"""The elements of an exact operation's operands. A buffer repeats a short table, which many cases
share, so its size costs nothing to store."""

import functools
import math

import numpy as np

from golden.builder import elements
from golden.builder.splitmix import sequence
from golden.custom.outputs import numbers
from golden.custom.values import Rows
from golden.dtypes import BOOL, SIGNED, UINT8, Bits, Dtype

THROUGHOUT = ("ordinary", "whole", "wide", "close")  # The other kinds lie among ordinary elements.
ORDERS = (
    "mixed",
    "edge",
    "tie",
    "hole",
    "ascending",
    "descending",
    "equal",
    "positive",
    "negative",
)
PERIODS = (251, 241, 239)  # Of operands in turn, so that each element meets many others.
VARIANTS = 4
FEW_VALUES, FEW_LINES = 61, 3  # Lines in an order are stored whole, so they repeat these.
U = np.uint64


def kinds_of(dtype: Dtype, only_moves: bool) -> list[str]:
    usual = THROUGHOUT[: 1 if only_moves else None]
    if not dtype.is_float:
        hard = ["zero", "extreme", *["lowest"] * (dtype in SIGNED)]
        return ["ordinary"] if dtype == BOOL else [*usual, *hard]
    special = ["infinite", "nan", *["payload"] * only_moves] if dtype.has_infinity else ["nan"]
    return [*usual, "zero", "extreme", "subnormal", *special]


def _magnitudes(dtype: Dtype, kind: str, noise: Bits) -> Bits:
    """Small whole numbers and halves; every size at which a product is still normal; or the
    neighbours of one number, which a narrower dtype does not tell apart."""
    low, high, fraction = noise % U(2**32), noise >> U(32), dtype.fraction_bits
    if not dtype.is_float:
        wide = (noise & U(dtype.highest)) >> high % U(8 * dtype.width - 2) | U(1)
        close = U(dtype.highest - 8) - low % U(32)
        return np.asarray({"whole": 1 + low % U(9), "wide": wide, "close": close}[kind], U)
    reach = min(fraction + 3, dtype.bias // 2)
    exponents = U(dtype.bias - reach // 2) + high % U(reach + reach // 2)
    wide = exponents << U(fraction) | noise % U(1 << fraction)
    close = U((dtype.bias + 2 << fraction) + (1 << fraction) // 3) + low % U(32)
    whole = elements.quarters(dtype)[2 + 2 * (low % U(17)).astype(np.intp)]
    return np.asarray({"whole": whole, "wide": wide, "close": close}[kind])


@functools.cache
def table(dtype: Dtype, kind: str, place: int, variant: int) -> Bits:
    """Every element is of that kind. `place` is the operand's."""
    noise = sequence(16 * variant + place, PERIODS[place % len(PERIODS)])
    negative = noise >> U(63) == 1
    if kind == "ordinary":
        return elements.ordinary(dtype, 50 * place, noise, negative, False)
    if kind not in THROUGHOUT:
        return elements.hard(dtype, kind, noise & ~U(elements.TINY), negative)
    negative = np.full(len(noise), variant % 2 == 1) if kind == "close" else negative
    return elements.signed(dtype, _magnitudes(dtype, kind, noise), negative)


def mixed(dtype: Dtype, kind: str, place: int, variant: int, first: int) -> Bits:
    """Half of the elements are of that kind, among them the one at the offset `first`."""
    own = table(dtype, kind, place, variant)
    if kind in THROUGHOUT:
        return own
    halves = sequence(place, len(own)) >> U(63)
    return np.where(
        halves == halves[first % len(own)], own, table(dtype, "ordinary", place, variant)
    )


def _lines_of(own: Bits, shape: tuple[int, int]) -> Bits:
    return np.resize(np.resize(own[:FEW_VALUES], (min(shape[0], FEW_LINES), shape[1])), shape)


def _with_outliers(order: str, dtype: Dtype, kind: str, r: Rows, variant: int) -> Bits:
    """Some lines have an element that is unlike the rest at an edge: a hard one, or else their
    greatest and their least."""
    own, usual = (table(dtype, each, 0, variant)[:FEW_VALUES] for each in (kind, "ordinary"))
    if kind in THROUGHOUT:
        ranked = own[np.argsort(numbers(dtype, own), kind="stable")]
        ends, middle = ranked[[0, -1]], ranked[len(own) // 2 : len(own) // 2 + 1]
        usual = np.where(np.isin(own, ends), middle, own)
        outliers = [r.for_each_row(ends)] if order == "hole" else list(ends)
        lines = _lines_of(middle if order == "hole" else usual, r.shape)
    else:
        outliers = [r.for_each_row((usual if order == "hole" else own)[:8])]
        lines = (
            r.for_each_row(own[:8]).repeat(r.length, 1)
            if order == "hole"
            else _lines_of(usual, r.shape)
        )
    is_chosen = r.is_hard(
        *((r.shape[0], 1) if r.random.below(4) == 0 else (3, 2) if order == "hole" else (8, 7))
    )
    for each in outliers * (2 if order == "tie" else 1):
        # A long line is often alone, and its first block is the least likely to go wrong.
        places = np.maximum(r.edges(), r.edges()) if r.length > 8192 else r.edges()
        places[np.flatnonzero(is_chosen)[2::8]] = r.length - 1  # The likeliest to be dropped.
        lines = np.where(is_chosen & (r.columns == places), each, lines)
    return lines


def lines_in(order: str, dtype: Dtype, kind: str, shape: tuple[int, int], seed: int) -> Bits:
    """A matrix whose rows have that order, which is not "mixed"."""
    variant = seed % VARIANTS
    if order in ("edge", "tie", "hole"):
        lines = _with_outliers(order, dtype, kind, Rows(*shape, seed), variant)
        if kind == "close" and dtype != UINT8:  # Each line keeps one sign.
            lines[1::2] = elements.opposite(dtype, lines[1::2])
        return lines
    lines = _lines_of(mixed(dtype, kind, 0, variant, 0), shape)
    if order == "equal":
        return np.repeat(lines[:, :1], shape[1], axis=1)
    if order in ("ascending", "descending"):
        ranked = np.take_along_axis(lines, np.argsort(numbers(dtype, lines), kind="stable"), 1)
        return ranked if order == "ascending" else ranked[:, ::-1]
    flips = dtype.sign_bits(lines) != (order == "negative")
    return np.where(flips, elements.opposite(dtype, lines), lines)


@functools.cache
def specials(dtype: Dtype) -> Bits:
    """Where arithmetic and comparisons go wrong, and their neighbours, with both signs."""
    if not dtype.is_float:
        powers = [2**k + step for k in (7, 8, 15, 16, 24, 31, 32, 53) for step in (-1, 0, 1)]
        bits = 8 * dtype.width
        sizes = [0, 1, 2, 3, 7, bits - 1, bits, *powers, dtype.highest - 1, dtype.highest]
        every = {dtype.lowest, *sizes, *(-each for each in sizes)}
        return dtype.from_integers(
            np.array(sorted(n for n in every if dtype.lowest <= n <= dtype.highest))
        )
    unit, whole = 1 << dtype.fraction_bits, 2.0**dtype.fraction_bits
    reals = [0.1, 1.5, 2, 2.5, 3, 7, whole - 0.5, whole + 1, 2 * whole, 2.0**31, 2.0**63]
    far = 2.0 ** (dtype.bias * 3 // 4)  # A product of two such underflows or overflows.
    reals += [1 / far, 3 / far, far]
    near = [(dtype.encode(each) or 0) + step for each in (0.5, 1) for step in (-1, 0, 1)]
    ends = [0, 1, unit - 1, unit, unit + 1, dtype.overflow - 2, dtype.overflow - 1, dtype.overflow]
    nans = [dtype.nan, dtype.overflow + 1][: 1 + dtype.has_infinity]
    found = np.unique(np.array([*ends, *near, *nans, *(dtype.encode(each) for each in reals)], U))
    return np.concatenate([found, found | U(dtype.sign)])


def outermost(dtype: Dtype) -> Bits:
    """One of each class."""
    numbers = (
        [0.0, -0.0, 3, -2.5, math.inf, -math.inf, math.nan] if dtype.is_float else [0, 1, 3, -1]
    )
    ends = (
        [dtype.overflow - 1] if dtype.is_float else [dtype.highest, dtype.sign * (dtype in SIGNED)]
    )
    return np.unique(np.array([*ends, *(dtype.encode(each) or 0 for each in numbers)], U))


def every_binade(dtype: Dtype) -> Bits:
    """All elements of up to 16 bits. Of a wider dtype, some of each size, and halves."""
    if dtype.width <= 2:
        return np.arange(dtype.highest + 1 if dtype == BOOL else 2 * dtype.sign, dtype=U)
    if not dtype.is_float:
        return np.concatenate([specials(dtype), table(dtype, "wide", 0, 0)])
    count, unit = dtype.fraction_bits, 1 << dtype.fraction_bits
    binades = np.arange(0, dtype.sign, unit, dtype=U)[:, None] + np.array([0, 1, unit - 1], U)
    halves = [
        (dtype.bias + e << count) + ((2 * odd + 1 << count - 1 - e) + step) % unit
        for e in range(count)
        for odd in (0, 1)
        for step in (-1, 0, 1)
    ]
    sizes = np.concatenate([binades.ravel(), np.array(halves, U)])
    return np.concatenate([sizes, sizes | U(dtype.sign), specials(dtype)])
