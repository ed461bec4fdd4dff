"""Two of the examples on Paddle's tensors."""

import paddle


def rms_norm(x, weight, eps):
    return x * paddle.rsqrt(paddle.mean(x * x, axis=-1, keepdim=True) + eps) * weight


def residual_add(residual, x, alpha):
    residual.add_(alpha * x)
