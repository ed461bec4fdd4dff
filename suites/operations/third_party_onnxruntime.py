"""ONNX Runtime's fused CPU kernels, each in a graph of one node.

opconform check numpy --operations third_party_onnxruntime.py --quick
"""

import functools

import numpy as np
import onnx
import onnxruntime
from onnx import helper
from opconform import operation

FLOATS = ["float16", "float32"]
DENSE = ["dense"]  # The Python API copies any other layout.


@functools.cache
def session(operator, dtypes, outputs, **attributes):
    names = [f"x{i}" if dtype else "" for i, dtype in enumerate(dtypes)]
    given = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), None)
        for name, dtype in zip(names, dtypes, strict=True)
        if name
    ]
    results = [f"y{i}" for i in range(outputs)]
    domain, _, kind = operator.rpartition(":")
    node = helper.make_node(kind, names, results, domain=domain, **attributes)
    graph = helper.make_graph([node], "g", given, [onnx.ValueInfoProto(name=y) for y in results])
    opsets = [helper.make_opsetid("", 23), helper.make_opsetid("com.microsoft", 1)]
    model = helper.make_model(graph, ir_version=10, opset_imports=opsets)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def run(operator, *inputs, outputs=1, **attributes):
    """The first result of one node. None stands for an input that is left out."""
    dtypes = tuple(None if x is None else x.dtype.name for x in inputs)
    feed = {f"x{i}": x for i, x in enumerate(inputs) if x is not None}
    return session(operator, dtypes, outputs, **attributes).run(None, feed)[0]


def softmax(x):
    weights = np.exp(x - x.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def attend(q, k, v, allowed, softcap, bias=0):
    k, v = (np.repeat(each, q.shape[1] // k.shape[1], axis=1) for each in (k, v))
    scores = q @ k.swapaxes(-1, -2) / np.sqrt(q.shape[-1])
    if softcap:
        scores = softcap * np.tanh(scores / softcap)
    return softmax(np.where(allowed, scores + bias, -np.inf)) @ v


def attention_kernel(q, k, v, mask, masking, softcap):
    mask = mask if masking == "added" else None
    return run("Attention", q, k, v, mask, is_causal=int(masking == "causal"), softcap=softcap)


@operation(
    "b h t d, b g s d, b g s d, t s -> b h t d",
    dtypes=FLOATS,
    layouts=DENSE,
    sizes={"b": [1, 2], "h": [1, 2, 4], "g": [1, 2], "d": [1, 7, 16, 64]},
    requires=lambda h, g: h % g == 0,
    attributes={"masking": ["none", "causal", "added"], "softcap": [0.0, 3.0]},
    kernel=attention_kernel,
)
def attention(q, k, v, mask, masking, softcap):
    allowed = np.tri(*mask.shape, dtype=bool) | (masking != "causal")
    return attend(q, k, v, allowed, softcap, mask if masking == "added" else 0)


def group_query_kernel(q, k, v, window, softcap):
    batch, length, heads, _ = q.shape
    joined = (x.reshape(batch, length, -1) for x in (q, k, v))
    lengths = np.full(batch, length - 1, np.int32), np.array([length], np.int32)
    out = run(
        "com.microsoft:GroupQueryAttention",
        *joined,
        None,
        None,
        *lengths,
        outputs=3,
        num_heads=heads,
        kv_num_heads=k.shape[2],
        local_window_size=window,
        softcap=softcap,
    )
    return out.reshape(q.shape)


@operation(
    "b t h d, b t g d, b t g d -> b t h d",
    dtypes=FLOATS,
    layouts=DENSE,
    sizes={"b": [1, 2], "h": [1, 2, 4], "g": [1, 2], "d": [8, 16, 40, 64]},
    attributes={"window": [-1, 1, 5, 100], "softcap": [0.0, 30.0]},
    requires=lambda h, g: h % g == 0,
    kernel=group_query_kernel,
)
def group_query_attention(q, k, v, window, softcap):
    allowed = np.tri(q.shape[1], dtype=bool)
    if window > 0:
        allowed = allowed & ~np.tri(q.shape[1], k=-window, dtype=bool)
    return attend(*(x.swapaxes(1, 2) for x in (q, k, v)), allowed, softcap).swapaxes(1, 2)


@operation(
    "... n -> ... n",
    dtypes=FLOATS,
    layouts=DENSE,
    attributes={"alpha": [1.0, 1.702]},
    kernel=lambda x, alpha: run("com.microsoft:QuickGelu", x, alpha=alpha),
)
def quick_gelu(x, alpha):
    # Its sigmoid has an absolute error, as tanh has. A model with exp asks for a relative one.
    return x * (0.5 + 0.5 * np.tanh(0.5 * alpha * x))


@operation(
    "m k, k n, (), n, (), n -> m n",
    layouts=DENSE,
    dtype_of={"x": "uint8", "w": "int8", "x_zero": "uint8", "w_zero": "int8"},
    # Its manual says that wider weights saturate on x86 without VNNI.
    ranges={"w": (-64, 63), "x_scale": (1e-3, 1), "w_scale": (1e-3, 1)},
    kernel=lambda *inputs: run("com.microsoft:MatMulIntegerToFloat", *inputs),
)
def integer_matmul(x, w, x_scale, w_scale, x_zero, w_zero):
    return (x.astype(np.int64) - x_zero) @ (w.astype(np.int64) - w_zero) * (x_scale * w_scale)
