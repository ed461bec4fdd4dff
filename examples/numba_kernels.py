"""The kernels of operations.py in Numba, on NumPy arrays.

Numba has no 16-bit floats on the CPU, so the loops see only dense float32, and are compiled once.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np

jit = numba.njit(cache=True, error_model="numpy")

# Beside a Python number, Numba would widen float32 to float64.
ZERO, ONE = np.float32(0), np.float32(1)
# A running maximum starts here: from -inf, a leading -inf would give exp(-inf + inf), a NaN.
LOWEST = np.finfo(np.float32).min


def dense(x: Any) -> Any:
    return x.astype(np.float32, order="C")


def rows(x: Any) -> Any:
    return dense(x).reshape(-1, x.shape[-1])


def run(loops: Callable[..., None], shape: tuple[int, ...], dtype: Any, *arguments: Any) -> Any:
    """Has `loops` fill the rows of a result that starts as zeros, and rounds it once."""
    out = np.zeros(shape, np.float32)
    loops(out.reshape(-1, shape[-1]), *arguments)
    return out.astype(dtype)


@jit
def dot(a: Any, b: Any) -> Any:
    total = ZERO
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@jit
def swiglu_loops(out: Any, gate: Any, up: Any) -> None:
    for at in np.ndindex(out.shape):
        small = np.exp(-abs(gate[at]))
        sigmoid = (small if gate[at] < 0 else ONE) / (ONE + small)
        out[at] = gate[at] * sigmoid * up[at]


def swiglu(gate: Any, up: Any) -> Any:
    return run(swiglu_loops, gate.shape, gate.dtype, rows(gate), rows(up))


@jit
def rms_norm_loops(out: Any, x: Any, weight: Any, eps: Any) -> None:
    for r, row in enumerate(x):
        reciprocal = ONE / np.sqrt(dot(row, row) / np.float32(len(row)) + eps)
        for i in range(len(row)):
            out[r, i] = row[i] * reciprocal * weight[i]


def rms_norm(x: Any, weight: Any, eps: float) -> Any:
    return run(rms_norm_loops, x.shape, x.dtype, rows(x), dense(weight), np.float32(eps))


@jit
def softmax_row(out: Any, x: Any) -> None:
    """One pass finds both the maximum and the sum. `out` may be `x`."""
    top, total = LOWEST, ZERO
    for value in x:
        if value > top:
            top, total = value, total * np.exp(top - value)
        total += np.exp(value - top)
    for i in range(len(x)):
        out[i] = np.exp(x[i] - top) / total


@jit
def softmax_loops(out: Any, x: Any) -> None:
    for r in range(len(x)):
        softmax_row(out[r], x[r])


def softmax(x: Any) -> Any:
    return run(softmax_loops, x.shape, x.dtype, rows(x))


@jit
def int8_matmul_loops(out: Any, x: Any, weight: Any, scale: Any) -> None:
    for i, j in np.ndindex(out.shape):
        out[i, j] = dot(x[i], weight[j]) * scale[j]


def int8_matmul(x: Any, weight: Any, scale: Any) -> Any:
    shape = len(x), len(weight)
    return run(int8_matmul_loops, shape, x.dtype, dense(x), dense(weight), dense(scale))


@jit
def embedding_loops(out: Any, table: Any, ids: Any) -> None:
    for r, i in np.ndindex(out.shape):
        out[r, i] = table[ids[r], i]


def embedding(table: Any, ids: Any) -> Any:
    shape = *ids.shape, table.shape[1]
    return run(embedding_loops, shape, table.dtype, dense(table), ids.astype(np.int64).ravel())


@jit
def rope_loops(out: Any, x: Any, positions: Any, cos: Any, sin: Any, interleaved: bool) -> None:
    d = cos.shape[1]
    for r, i in np.ndindex(len(x), d):
        first, second = (2 * i, 2 * i + 1) if interleaved else (i, i + d)
        c, s = cos[positions[r], i], sin[positions[r], i]
        out[r, first] = x[r, first] * c - x[r, second] * s
        out[r, second] = x[r, second] * c + x[r, first] * s


def rope(x: Any, positions: Any, cos: Any, sin: Any, interleaved: bool) -> Any:
    by_row = positions.astype(np.int64).repeat(x.shape[1])
    return run(rope_loops, x.shape, x.dtype, rows(x), by_row, dense(cos), dense(sin), interleaved)


@jit
def attention_loops(out: Any, q: Any, k: Any, v: Any, causal: bool) -> None:
    root = np.sqrt(np.float32(q.shape[3]))
    weights = np.empty(k.shape[2], np.float32)
    for r, (b, h, t) in enumerate(np.ndindex(q.shape[:3])):
        g = h // (q.shape[1] // k.shape[1])
        for s in range(len(weights)):
            weights[s] = -np.inf if causal and s > t else dot(q[b, h, t], k[b, g, s]) / root
        softmax_row(weights, weights)
        for s, i in np.ndindex(v.shape[2:]):
            out[r, i] += weights[s] * v[b, g, s, i]


def attention(q: Any, k: Any, v: Any, causal: bool) -> Any:
    return run(attention_loops, q.shape, q.dtype, dense(q), dense(k), dense(v), causal)


@jit
def residual_add_loops(out: Any, residual: Any, x: Any, alpha: Any) -> None:
    for at in np.ndindex(out.shape):
        out[at] = residual[at] + alpha * x[at]


def residual_add(residual: Any, x: Any, alpha: float) -> None:
    arguments = rows(residual), rows(x), np.float32(alpha)
    residual[...] = run(residual_add_loops, residual.shape, residual.dtype, *arguments)
