"""Eight operations of a language model. docs/operations.md says how to check each set of kernels.

KERNELS names a module beside this one. Without it the port has the kernels, as kernels.c does.
"""

import importlib
import os
from typing import Any

import numpy as np
from opconform import operation

KERNELS = vars(importlib.import_module(os.environ["KERNELS"])) if "KERNELS" in os.environ else {}
FLOATS = ["float16", "bfloat16", "float32"]


@operation("... n, ... n -> ... n", dtypes=FLOATS, kernel=KERNELS.get("swiglu"))
def swiglu(gate: Any, up: Any) -> Any:
    # Neither exp can overflow, so no input is left without a bound.
    sigmoid = np.exp(np.minimum(gate, 0)) / (1 + np.exp(-np.abs(gate)))
    return gate * sigmoid * up


@operation(
    "... n, n -> ... n",
    dtypes=FLOATS,
    attributes={"eps": [1e-6, 1e-2]},
    kernel=KERNELS.get("rms_norm"),
)
def rms_norm(x: Any, weight: Any, eps: float) -> Any:
    return x / np.sqrt(np.mean(x * x, axis=-1, keepdims=True) + eps) * weight


@operation("... n -> ... n", dtypes=FLOATS, kernel=KERNELS.get("softmax"))
def softmax(x: Any) -> Any:
    weights = np.exp(x - x.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


@operation(
    "m k, n k, n -> m n",
    dtypes=FLOATS,
    dtype_of={"weight": "int8", "scale": "float32"},
    ranges={"scale": (1e-4, 0.1)},
    kernel=KERNELS.get("int8_matmul"),
)
def int8_matmul(x: Any, weight: Any, scale: Any) -> Any:
    return x @ weight.T * scale


@operation(
    "v d, ... -> ... d", dtypes=FLOATS, indices={"ids": "v"}, kernel=KERNELS.get("embedding")
)
def embedding(table: Any, ids: Any) -> Any:
    return table[ids]


@operation(
    "t h 2*d, t, p d, p d -> t h 2*d",
    dtypes=FLOATS,
    indices={"positions": "p"},
    ranges={"cos": (-1, 1), "sin": (-1, 1)},
    attributes={"interleaved": [False, True]},
    kernel=KERNELS.get("rope"),
)
def rope(x: Any, positions: Any, cos: Any, sin: Any, interleaved: bool) -> Any:
    d = cos.shape[1]
    first, second = (
        (np.s_[..., ::2], np.s_[..., 1::2]) if interleaved else (np.s_[..., :d], np.s_[..., d:])
    )
    cos, sin = cos[positions, None], sin[positions, None]
    out = np.empty_like(x)
    out[first] = x[first] * cos - x[second] * sin
    out[second] = x[second] * cos + x[first] * sin
    return out


@operation(
    "b h t d, b g s d, b g s d -> b h t d",
    dtypes=FLOATS,
    sizes={"b": [1, 2, 3], "h": [1, 2, 4, 6], "g": [1, 2, 3], "d": [16, 40, 64, 128]},
    requires=lambda h, g: h % g == 0,
    attributes={"causal": [False, True]},
    kernel=KERNELS.get("attention"),
)
def attention(q: Any, k: Any, v: Any, causal: bool) -> Any:
    k, v = (np.repeat(each, q.shape[1] // k.shape[1], axis=1) for each in (k, v))
    scores = q @ k.swapaxes(-1, -2) / np.sqrt(q.shape[-1])
    if causal:
        scores = np.where(np.tri(q.shape[2], k.shape[2]) > 0, scores, -np.inf)
    return softmax(scores) @ v


@operation(
    "... n, ... n ->",
    dtypes=FLOATS,
    in_place=["residual"],
    attributes={"alpha": [1.0, 0.0, -0.3]},
    kernel=KERNELS.get("residual_add"),
)
def residual_add(residual: Any, x: Any, alpha: float) -> None:
    residual += alpha * x
