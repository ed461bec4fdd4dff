"""The kernels of examples/operations.py in plain PyTorch, which torch.compile can trace whole."""

import torch


def swiglu(gate, up):
    g = gate.float()
    # silu() gives zero once exp(-g) overflows, where a large `up` still needs the true value.
    sigmoid = g.clamp(max=0).exp() / (1 + (-g.abs()).exp())
    return (g * sigmoid * up.float()).to(gate.dtype)


def rms_norm(x, weight, eps):
    wide = x.float()
    reciprocal = (wide.square().mean(-1, keepdim=True) + eps).rsqrt()
    return (wide * reciprocal * weight.float()).to(x.dtype)


def softmax(x):
    return x.float().softmax(-1).to(x.dtype)


def int8_matmul(x, weight, scale):
    return (x.float() @ weight.float().T * scale).to(x.dtype)


def embedding(table, ids):
    return torch.nn.functional.embedding(ids, table)


def rope(x, positions, cos, sin, interleaved):
    pairs, axis = ((-1, 2), -1) if interleaved else ((2, -1), -2)
    first, second = x.float().unflatten(-1, pairs).unbind(axis)
    cos, sin = cos[positions, None].float(), sin[positions, None].float()
    turned = first * cos - second * sin, second * cos + first * sin
    return torch.stack(turned, axis).flatten(-2).to(x.dtype)


def attention(q, k, v, causal):
    k, v = (each.float().repeat_interleave(q.shape[1] // k.shape[1], 1) for each in (k, v))
    scores = q.float() @ k.mT / q.shape[-1] ** 0.5
    if causal:
        scores = scores.where(torch.ones_like(scores, dtype=torch.bool).tril(), -torch.inf)
    return (scores.softmax(-1) @ v).to(q.dtype)


def residual_add(residual, x, alpha):
    residual.copy_(residual.float() + alpha * x.float())
