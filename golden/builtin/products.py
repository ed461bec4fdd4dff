"""Products of matrices, and attention."""

from typing import Any

import numpy as np
from opconform import Clause, operation

from golden import reproducible
from golden.builtin._common import (
    FLOATS,
    INF,
    LENGTHS,
    MATRIX,
    NAN,
    NUMBERS,
    Array,
    adds_exactly,
    counting,
    one_hot,
)


def _is_exact(x: Array, y: Array, dtype: Any) -> Any:
    return not dtype.is_float or adds_exactly([x, y], np.matmul, dtype)


def _is_special(x: Array, y: Array, dtype: Any) -> Any:
    """Finite products that overflow, or a factor that is flushed, can make a NaN of an infinity."""
    if not dtype.is_float or (np.isfinite(x).all() and np.isfinite(y).all()):
        return False
    true = reproducible.matmul(*(np.where(np.isfinite(t), np.sign(t), t) for t in (x, y)))
    sizes = [np.where(np.isfinite(t), np.abs(t), 0) for t in (x, y)]
    is_normal = not any(((t > 0) & (t < dtype.least_normal)).any() for t in sizes)
    is_mild = is_normal & (reproducible.matmul(*sizes) < dtype.largest / 2)
    return np.isnan(true) | np.isinf(true) & is_mild


ONES = np.ones((16, 16), int)
# A tile that runs past the end of a row meets a NaN of its neighbour.
NAN_AT_ENDS = np.where(one_hot(35, [-1, 0, -1, 34, -1], 1), NAN, counting(5, 35))
MATMUL = {
    "matmul.bound": Clause(
        "core",
        "Each element is the sum of the products of a row of x and a column of y. The axes before "
        "the last two broadcast. A float32 factor may be cut to TF32 at this level.",
    ),
    "matmul.special": Clause(
        "core",
        "No product is skipped: a NaN in the row or the column gives NaN, as do inf times 0 and "
        "both infinities. Another infinite product gives its infinity.",
        _is_special,
        [
            ([[INF, 1], [0, 2], [NAN, 0], [INF, -INF]], [[0, 1, INF], [1, 1, 1]]),
            (NAN_AT_ENDS, NAN_AT_ENDS.T),
        ],
    ),
    "matmul.exact": Clause(
        "core",
        "Whole numbers up to 256 whose products add exactly in any order give the exact result. "
        "Integer dtypes wrap. An inner length of 0 gives zeros.",
        _is_exact,
        [
            ([[1] + [0] * 15, [0] * 16], ONES),
            (np.zeros((2, 0), int), np.zeros((0, 3), int)),
            (one_hot(1027, [0, 511, 512, 1024, 1026], 3), counting(1027, 3) + 3),
            (counting(129, 65), counting(65, 257)),
            *((counting(33, 35) * n + 1, counting(35, 65) * n + 1) for n in (2**13 + 1, 2**29 + 1)),
        ],
    ),
    "matmul.shapes": Clause(
        "core",
        "A vector x is taken as one row, a vector y as one column, and the result lacks that axis. "
        "Inner lengths that differ are refused, as are leading axes that do not broadcast.",
        examples=[
            (counting(67), counting(67) + 1),
            (counting(67), counting(2, 67, 33)),
            (counting(2, 33, 67), counting(67)),
            (MATRIX, MATRIX),
            (counting(2, 2, 2), counting(3, 2, 2)),
        ],
    ),
}


@operation(
    "... m k, ... k n -> ... m n",
    dtypes=NUMBERS,
    broadcast=True,
    sweeps={"k": LENGTHS},
    # A projection of one token, and of a prompt.
    benchmarks=[{"...": 1, "m": 1, "k": 2048, "n": 2048}, {"...": 1, "m": 128, "k": 768, "n": 768}],
    clauses=MATMUL,
)
def matmul(x: Array, y: Array) -> Any:
    return reproducible.matmul(x, y)


def _last_key(time: int) -> tuple[Array, Array, Array, bool]:
    """Only the last key counts, and only its value is not 0."""
    last = np.zeros((1, 1, time, 16), int)
    last[..., -1, :] = 1
    return np.full((1, 2, 3, 16), 6), last, last * np.arange(1, 17), False


def _causal(time: int) -> tuple[Array, Array, Array, bool]:
    """Later keys have larger values, so one too many or too few shows."""
    values = np.arange(time)[:, None] * counting(1, 1, 1, 8)
    return counting(1, 2, time, 8) % 2, counting(1, 1, time, 8) % 2, values, True


ATTENTION = {
    "attention.bound": Clause(
        "core",
        "The shapes are batch, heads, time and width. The result is softmax(q k' / sqrt(width)) v. "
        "k and v may have another time, and fewer heads: each of theirs then serves so many "
        "neighbouring heads of q. If causal, a query sees no key of a later time.",
        examples=[_last_key(5), _last_key(1025), _causal(130)],
    ),
    "attention.offset": Clause(
        "strict",
        "If the times differ, a causal mask starts at the first of both: query i sees the keys up "
        "to i.",
        lambda q, k, causal: causal and q.shape[2] != k.shape[2],
        [
            (counting(1, 2, t, 8), counting(1, 2, s, 8) % 2, counting(1, 2, s, 8), True)
            for t, s in ((2, 6), (6, 2))
        ],
    ),
}


@operation(
    "b h t d, b g s d, b g s d -> b h t d",
    dtypes=FLOATS,
    sizes={"b": [1, 2, 3], "h": [1, 2, 4, 6], "g": [1, 2, 3], "d": [3, 8, 40, 64, 128]},
    requires=lambda h, g, t, s, causal: h % g == 0 and (t == s or not causal),
    attributes={"causal": [False, True]},
    # A kernel may select the scores or add a mask to them, and only the second passes a NaN on.
    without=["causal=True&k.values=masked,infinite,nan"],
    clauses=ATTENTION,
    benchmarks=[
        {"b": 1, "h": 8, "g": 2, "t": t, "s": s, "d": 64} for t, s in ((1, 2048), (256, 256))
    ],
)
def attention(q: Array, k: Array, v: Array, causal: bool) -> Any:
    k, v = (np.repeat(each, q.shape[1] // k.shape[1], axis=1) for each in (k, v))
    scores = reproducible.matmul(q, k.swapaxes(-1, -2)) / np.sqrt(q.shape[-1])
    if causal:
        scores = scores + np.where(np.tri(q.shape[2], k.shape[2]) > 0, 0, -INF)
    weights = reproducible.exp(scores - scores.max(-1, keepdims=True))
    return reproducible.matmul(weights / reproducible.sum(weights, -1, keepdims=True), v)
