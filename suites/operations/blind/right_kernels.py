"""A right NumPy kernel for each operation: float32 inside, one rounding at the end."""

import numpy as np


def quiet(kernel):
    """Let infinities and NaNs arise without a warning, as they do on a device."""
    return np.errstate(all="ignore")(kernel)


def f32(x):
    """A dense float32 copy."""
    return np.array(x, dtype=np.float32, order="C")


def sigmoid(x):
    return np.exp(np.minimum(x, 0)) / (1 + np.exp(-np.abs(x)))


def row_max(x):
    return x.max(axis=-1, keepdims=True, initial=-np.inf)


def row_sum(x):
    return x.sum(axis=-1, keepdims=True)


def halves(d, interleaved):
    """Where the first and the second members of the d rotated pairs lie."""
    if interleaved:
        return np.s_[..., ::2], np.s_[..., 1::2]
    return np.s_[..., :d], np.s_[..., d:]


def per_query_head(kv, q):
    return np.repeat(f32(kv), q.shape[1] // kv.shape[1], axis=1)


def attention_scores(q, k, causal):
    scores = f32(q) @ per_query_head(k, q).swapaxes(-1, -2) * q.shape[-1] ** -0.5
    if causal:
        scores = np.where(np.tri(*scores.shape[-2:], dtype=bool), scores, -np.inf)
    return scores


@quiet
def swiglu(gate, up):
    g = f32(gate)
    return (g * sigmoid(g) * f32(up)).astype(gate.dtype)


@quiet
def rms_norm(x, weight, eps):
    y = f32(x)
    return (y / np.sqrt(row_sum(y * y) / x.shape[-1] + eps) * f32(weight)).astype(x.dtype)


@quiet
def softmax(x):
    y = f32(x)
    weights = np.exp(y - row_max(y))
    return (weights / row_sum(weights)).astype(x.dtype)


@quiet
def int8_matmul(x, weight, scale):
    return (f32(x) @ f32(weight).T * scale).astype(x.dtype)


def embedding(table, ids):
    return np.take(table, ids, axis=0)


@quiet
def rope(x, positions, cos, sin, interleaved):
    first, second = halves(cos.shape[1], interleaved)
    y, c, s = f32(x), f32(cos[positions, None]), f32(sin[positions, None])
    out = np.empty_like(y)
    out[first] = y[first] * c - y[second] * s
    out[second] = y[second] * c + y[first] * s
    return out.astype(x.dtype)


@quiet
def attention(q, k, v, causal):
    return (softmax(attention_scores(q, k, causal)) @ per_query_head(v, q)).astype(q.dtype)


@quiet
def residual_add(residual, x, alpha):
    residual[...] = (f32(residual) + alpha * f32(x)).astype(residual.dtype)
