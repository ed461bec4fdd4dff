"""The kernels of examples/operations.py in JAX, but for residual_add: its arrays cannot change."""

import jax
import jax.numpy as jnp


def wide(x):
    return x.astype(jnp.float32)


def matmul(a, b):
    return jnp.matmul(wide(a), wide(b), precision="highest")


def swiglu(gate, up):
    g = wide(gate)
    sigmoid = jnp.exp(jnp.minimum(g, 0)) / (1 + jnp.exp(-jnp.abs(g)))
    return (g * sigmoid * wide(up)).astype(gate.dtype)


def rms_norm(x, weight, eps):
    root = jnp.sqrt(jnp.square(wide(x)).mean(-1, keepdims=True) + eps)
    return (wide(x) / root * wide(weight)).astype(x.dtype)


def softmax(x):
    return jax.nn.softmax(wide(x)).astype(x.dtype)


def int8_matmul(x, weight, scale):
    return (matmul(x, weight.T) * scale).astype(x.dtype)


def embedding(table, ids):
    return table[ids]


def rope(x, positions, cos, sin, interleaved):
    pairs, axis = ((-1, 2), -1) if interleaved else ((2, -1), -2)
    first, second = jnp.unstack(wide(x).reshape(*x.shape[:2], *pairs), axis=axis)
    cos, sin = wide(cos[positions, None]), wide(sin[positions, None])
    turned = first * cos - second * sin, second * cos + first * sin
    return jnp.stack(turned, axis).reshape(x.shape).astype(x.dtype)


def attention(q, k, v, causal):
    k, v = (jnp.repeat(each, q.shape[1] // k.shape[1], axis=1) for each in (k, v))
    scores = matmul(q, k.mT) / q.shape[-1] ** 0.5
    if causal:
        scores = jnp.where(jnp.tri(*scores.shape[-2:], dtype=bool), scores, -jnp.inf)
    return matmul(softmax(scores), v).astype(q.dtype)
