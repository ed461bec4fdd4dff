"""The examples in eager PyTorch, with each step rounded to the dtype. They keep the core bounds."""

import torch


def swiglu(gate, up):
    return gate * torch.sigmoid(gate) * up


def rms_norm(x, weight, eps):
    return weight * (x * torch.rsqrt((x * x).sum(-1, keepdim=True) / x.shape[-1] + eps))


def softmax(x):
    weights = torch.exp(x - x.amax(-1, keepdim=True))
    return weights * weights.sum(-1, keepdim=True).reciprocal()


def int8_matmul(x, weight, scale):
    return x @ (weight.to(x.dtype) * scale[:, None].to(x.dtype)).T


def embedding(table, ids):
    return table[ids]


def rope(x, positions, cos, sin, interleaved):
    pairs, axis = ((-1, 2), -1) if interleaved else ((2, -1), -2)
    x = x.unflatten(-1, pairs)
    first, second = x.unbind(axis)
    cos, sin = (each[positions, None].unsqueeze(axis) for each in (cos, sin))
    return (x * cos + torch.stack([-second, first], axis) * sin).flatten(-2)


def attention(q, k, v, causal):
    k, v = (each.repeat_interleave(q.shape[1] // k.shape[1], 1) for each in (k, v))
    scores = (q * q.shape[-1] ** -0.5) @ k.mT
    if causal:
        scores = scores.where(torch.ones_like(scores, dtype=torch.bool).tril(), -torch.inf)
    return softmax(scores) @ v


def residual_add(residual, x, alpha):
    residual += alpha * x
