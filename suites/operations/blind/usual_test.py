"""The test that kernel authors usually write, run on the right kernels and on the faulty ones.

A few shapes, dense normal inputs, and torch.testing.assert_close against a float64 reference.
"""

import itertools

import ml_dtypes
import numpy as np
import right_kernels
import torch
from faults import FAULTS

DTYPES = {torch.float16: np.float16, torch.bfloat16: ml_dtypes.bfloat16, torch.float32: np.float32}
ROWS = [(1, 4096), (32, 768), (128, 1024), (2, 64, 2048), (7, 1000), (3, 5, 127)]
SHAPES = {
    "swiglu": [(1, 11008), (32, 3072), (128, 1024), (2, 16, 14336), (7, 1000), (3, 5, 127)],
    "rms_norm": ROWS,
    "softmax": [(1, 32000), (32, 512), (128, 1024), (2, 8, 128, 128), (7, 1000), (3, 5, 127)],
    # m, k, n
    "int8_matmul": [
        (1, 4096, 4096),
        (16, 4096, 1024),
        (128, 768, 3072),
        (256, 1024, 1024),
        (33, 1000, 257),
        (7, 127, 65),
    ],
    # v, d, the shape of the ids
    "embedding": [
        (32000, 128, (1,)),
        (50257, 64, (4, 128)),
        (4096, 768, (2, 512)),
        (1024, 4096, (32,)),
        (1000, 100, (3, 17)),
        (37, 127, (7,)),
    ],
    # t, h, d, p
    "rope": [
        (1, 32, 64, 4096),
        (128, 32, 64, 4096),
        (512, 8, 32, 2048),
        (64, 12, 32, 1024),
        (17, 5, 40, 1000),
        (7, 3, 48, 100),
    ],
    # b, h, g, t, s, d
    "attention": [
        (2, 4, 4, 128, 128, 64),
        (1, 4, 2, 512, 512, 128),
        (2, 6, 2, 1, 1024, 128),
        (2, 4, 1, 64, 256, 64),
        (3, 6, 3, 77, 77, 40),
        (1, 2, 2, 17, 33, 16),
    ],
    "residual_add": ROWS,
}
ATTRIBUTES = {
    "rms_norm": [(1e-6,), (1e-2,)],
    "rope": [(False,), (True,)],
    "attention": [(False,), (True,)],
    "residual_add": [(1.0,), (0.0,), (-0.3,)],
}
# Only where the right kernel fails the defaults.
TOLERANCES = {
    ("int8_matmul", torch.float16): {"rtol": 1e-3, "atol": 5e-5},
    ("int8_matmul", torch.float32): {"rtol": 1.3e-6, "atol": 1e-3},
}


def make_operands(operation, shape, dtype):
    torch.manual_seed(0)

    def normal(*shape):
        return torch.randn(shape).to(dtype)

    match operation:
        case "swiglu" | "residual_add":
            return normal(*shape), normal(*shape)
        case "rms_norm":
            return normal(*shape), normal(shape[-1])
        case "softmax":
            return (normal(*shape),)
        case "int8_matmul":
            m, k, n = shape
            weight = torch.randint(-128, 128, (n, k), dtype=torch.int8)
            return normal(m, k), weight, torch.empty(n).uniform_(1e-4, 0.1)
        case "embedding":
            v, d, ids = shape
            return normal(v, d), torch.randint(v, ids)
        case "rope":
            t, h, d, p = shape
            angles = torch.outer(torch.arange(p), 10000 ** (-torch.arange(d) / d))
            cos, sin = angles.cos().to(dtype), angles.sin().to(dtype)
            return normal(t, h, 2 * d), torch.randint(p, (t,)), cos, sin
        case "attention":
            b, h, g, t, s, d = shape
            return normal(b, h, t, d), normal(b, g, s, d), normal(b, g, s, d)


def rope(x, positions, cos, sin, interleaved):
    cos, sin = cos[positions, None], sin[positions, None]
    a, b = (x[..., ::2], x[..., 1::2]) if interleaved else x.chunk(2, dim=-1)
    rotated = [a * cos - b * sin, b * cos + a * sin]
    return torch.stack(rotated, dim=-1 if interleaved else -2).flatten(-2)


def attention(q, k, v, causal):
    return torch.nn.functional.scaled_dot_product_attention(
        q, k, v, is_causal=causal, enable_gqa=True
    )


REFERENCES = {
    "swiglu": lambda gate, up: torch.nn.functional.silu(gate) * up,
    "rms_norm": lambda x, weight, eps: torch.nn.functional.rms_norm(x, weight.shape, weight, eps),
    "softmax": lambda x: x.softmax(dim=-1),
    "int8_matmul": lambda x, weight, scale: x @ weight.double().T * scale,
    "embedding": lambda table, ids: table[ids],
    "rope": rope,
    "attention": attention,
    "residual_add": lambda residual, x, alpha: residual + alpha * x,
}


def to_numpy(x):
    if x.is_floating_point():
        return x.float().numpy().astype(DTYPES[x.dtype])
    return x.numpy().copy()


def cases(operation):
    for dtype, shape in itertools.product(DTYPES, SHAPES[operation]):
        operands = make_operands(operation, shape, dtype)
        wide = [x.double() if x.is_floating_point() else x for x in operands]
        for attributes in ATTRIBUTES.get(operation, [()]):
            yield operands, attributes, REFERENCES[operation](*wide, *attributes).to(dtype)


def check(operation, kernel, operands, attributes, expected):
    arrays = [to_numpy(x) for x in operands]
    out = kernel(*arrays, *attributes)
    if operation == "residual_add":
        out = arrays[0]
    assert out.dtype == DTYPES[expected.dtype]
    actual = torch.from_numpy(out.astype(np.float32)).to(expected.dtype)
    torch.testing.assert_close(actual, expected, **TOLERANCES.get((operation, expected.dtype), {}))


def main():
    torch.set_num_threads(1)
    caught = set()
    for operation in SHAPES:
        for case in cases(operation):
            check(operation, getattr(right_kernels, operation), *case)
            for name, (of, kernel) in FAULTS.items():
                if of == operation and name not in caught:
                    try:
                        check(operation, kernel, *case)
                    except (AssertionError, RuntimeError):
                        caught.add(name)
    for name in FAULTS:
        print("caught" if name in caught else "missed", name)
    print(f"{len(caught)} of {len(FAULTS)} caught")


if __name__ == "__main__":
    main()
