"""PyTorch's fused kernels. docs/deviations.md has the bugs that these declarations found.

opconform check torch --operations third_party_torch.py --quick
"""

import numpy as np
import torch
from opconform import operation
from torch.nn import functional

FLOATS = ["float16", "bfloat16", "float32"]
EPS = 1e-5


def normalized(x):
    """Each row with a mean of 0 and a variance of 1, and what it was divided by."""
    centred = x - x.mean(axis=-1, keepdims=True)
    deviation = np.sqrt(np.mean(centred * centred, axis=-1, keepdims=True) + EPS)
    return centred / deviation, deviation


def softmax(x):
    weights = np.exp(x - x.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def int8_matmul_kernel(x, weight, scale):
    # It asks for a last stride of 1, even where that axis has one element.
    x = x.as_strided(x.shape, (x.stride(0), 1))
    return torch._weight_int8pack_mm(x, weight, scale)


@operation(
    "m k, n k, n -> m n",
    dtypes=FLOATS,
    dtype_of={"weight": "int8"},
    ranges={"scale": (1e-4, 0.1)},
    layouts={"x": ["dense", "padded"], "weight": ["dense"]},
    kernel=int8_matmul_kernel,
)
def int8_matmul(x, weight, scale):
    return x @ weight.T * scale


def adamw_kernel(parameter, grad, mean, square, decay):
    """The third step."""
    optimizer = torch.optim.AdamW([parameter], 0.1, (0.9, 0.99), 1e-8, decay, fused=True)
    step = torch.tensor(2.0, device=parameter.device)
    optimizer.state[parameter] = {"step": step, "exp_avg": mean, "exp_avg_sq": square}
    parameter.grad = grad
    optimizer.step()


@operation(
    "m n, m n, m n, m n ->",
    dtypes=FLOATS,
    in_place=["parameter", "mean", "square"],
    ranges={"square": (0, 100)},
    attributes={"decay": [0.0, 0.1]},
    kernel=adamw_kernel,
)
def adamw(parameter, grad, mean, square, decay):
    mean += 0.1 * (grad - mean)
    square[...] = 0.99 * square + 0.01 * grad * grad
    parameter *= 1 - 0.1 * decay
    parameter -= 0.1 / (1 - 0.9**3) * mean / (np.sqrt(square / (1 - 0.99**3)) + 1e-8)


def group_norm_kernel(x, weight, bias, groups, channels_last):
    x = x.contiguous(memory_format=torch.channels_last) if channels_last else x
    return torch.group_norm(x, groups, weight, bias, EPS)


@operation(
    "b c h w, c, c -> b c h w",
    dtypes=FLOATS,
    sizes={"b": [1, 2, 3], "c": [2, 6, 16, 34, 64]},
    attributes={"groups": [1, 2], "channels_last": [False, True]},
    kernel=group_norm_kernel,
)
def group_norm(x, weight, bias, groups, channels_last):
    y, _ = normalized(x.reshape(len(x), groups, -1))
    return y.reshape(x.shape) * weight[:, None, None] + bias[:, None, None]


def layer_norm_backward_kernel(dout, x, weight):
    bias = torch.zeros_like(weight)
    _, mean, rstd = torch.native_layer_norm(x, weight.shape, weight, bias, EPS)
    backward = torch.ops.aten.native_layer_norm_backward
    return backward(dout, x, weight.shape, mean, rstd, weight, bias, [True] * 3)


@operation("m n, m n, n -> m n, n, n", dtypes=FLOATS, kernel=layer_norm_backward_kernel)
def layer_norm_backward(dout, x, weight):
    y, deviation = normalized(x)
    dy = dout * weight
    dx = dy - dy.mean(axis=-1, keepdims=True) - y * np.mean(dy * y, axis=-1, keepdims=True)
    return dx / deviation, (dout * y).sum(axis=0), dout.sum(axis=0)


@operation("... n -> ... n", dtypes=FLOATS, kernel=lambda x: x.log_softmax(-1))
def log_softmax(x):
    x = x - x.max(axis=-1, keepdims=True)
    return x - np.log(np.exp(x).sum(axis=-1, keepdims=True))


def cross_entropy_kernel(x, target, smoothing):
    return functional.cross_entropy(x, target.long(), label_smoothing=smoothing)


@operation(
    "m n, m -> ()",
    dtypes=FLOATS,
    indices={"target": "n"},
    attributes={"smoothing": [0.0, 0.1]},
    kernel=cross_entropy_kernel,
)
def cross_entropy(x, target, smoothing):
    losses = -log_softmax(x)
    loss = losses[np.arange(len(x)), target].mean()
    return (1 - smoothing) * loss + smoothing * losses.mean() if smoothing else loss


def attention_kernel(q, k, v, mask, masking):
    mask = mask if masking == "added" else None
    return functional.scaled_dot_product_attention(
        q, k, v, mask, is_causal=masking == "causal", enable_gqa=True
    )


@operation(
    "b h t d, b g s d, b g s d, t s -> b h t d",
    dtypes=FLOATS,
    sizes={"b": [1, 2], "h": [1, 2, 4], "g": [1, 2], "d": [1, 7, 16, 40, 64]},
    requires=lambda h, g: h % g == 0,
    attributes={"masking": ["none", "causal", "added"]},
    kernel=attention_kernel,
)
def attention(q, k, v, mask, masking):
    k, v = (np.repeat(each, q.shape[1] // k.shape[1], axis=1) for each in (k, v))
    scores = q @ k.swapaxes(-1, -2) / np.sqrt(q.shape[-1])
    if masking == "causal":
        scores = np.where(np.tri(*mask.shape, dtype=bool), scores, -np.inf)
    return softmax(scores + mask if masking == "added" else scores) @ v


def attention_backward_kernel(dout, q, k, v, causal):
    leaves = [x.detach().requires_grad_() for x in (q, k, v)]
    with torch.enable_grad():
        out = functional.scaled_dot_product_attention(*leaves, is_causal=causal)
    return torch.autograd.grad(out, leaves, dout)


@operation(
    "b h t d, b h t d, b h s d, b h s d -> b h t d, b h s d, b h s d",
    dtypes=FLOATS,
    sizes={"b": [1, 2], "h": [1, 2], "d": [1, 7, 16, 64]},
    attributes={"causal": [False, True]},
    ranges=dict.fromkeys(["dout", "q", "k", "v"], (-8, 8)),
    kernel=attention_backward_kernel,
)
def attention_backward(dout, q, k, v, causal):
    scale = q.shape[-1] ** -0.5
    s = q @ k.swapaxes(-1, -2) * scale
    if causal:
        s = np.where(np.tri(*s.shape[-2:], dtype=bool), s, -np.inf)
    p = softmax(s)
    dp = dout @ v.swapaxes(-1, -2)
    ds = p * (dp - (dout * (p @ v)).sum(-1, keepdims=True)) * scale
    return ds @ k, ds.swapaxes(-1, -2) @ q, p.swapaxes(-1, -2) @ dout
