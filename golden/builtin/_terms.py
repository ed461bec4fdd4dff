"""Floats whose sums are exact in any order, even in their own dtype."""

from typing import Any

import numpy as np

from golden.builtin._common import Array


def _finite(x: Array) -> Array:
    return np.where(np.isfinite(x), np.abs(x), 0)


def addends(x: Array, dtype: Any, terms: int) -> Array:
    """Like x, on a grid so coarse that any `terms` of them add up exactly. If even ones would not,
    most along the last axis become zeros: all but the ends, the edges of blocks and a few more."""
    room, sizes, n = 2 ** (dtype.fraction_bits + 1), _finite(x), x.shape[-1]
    if not dtype.is_float or not sizes.any():
        return x
    steps = 1 << max(1, (room // terms).bit_length() - 1)
    unit = max(2.0 ** np.frexp(sizes.max())[1] / steps, dtype.least_normal * 2 / room)
    sizes = np.where(sizes > 0, np.maximum(np.floor(sizes / unit), 1) * unit, 0)
    if terms * steps > room:
        blocks = [1 << k for k in range(3, n.bit_length())]
        edges = [at - side for b in blocks for at in (b, (n - 1) // b * b) for side in (0, 1)]
        is_kept = np.arange(n) % (4 * n // room | 1) == 0
        is_kept[[0, -1, *(at % n for at in edges)]] = True
        sizes = sizes * is_kept
    return np.where(np.isfinite(x), np.copysign(sizes, x), x)


def may_round(x: Array, dtype: Any, add: Any, precision: int = 0) -> bool:
    """Whether some order of adding may round or overflow. `add` gives the sums of an array like
    x."""
    if not dtype.is_float or not (sizes := _finite(x)).any():
        return False
    fractions, exponents = np.frexp(sizes[sizes > 0])
    whole = (fractions * 2.0**53).astype(np.int64)
    unit = float(np.ldexp((whole & -whole).astype(float), exponents - 53).min())
    room = unit * 2 ** (precision or dtype.fraction_bits + 1)
    return bool(np.max(add(sizes), initial=0) > min(room, dtype.largest))
