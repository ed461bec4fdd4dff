"""For each fault, one call on which it differs clearly from the right kernel."""

from collections import Counter

import numpy as np
import right_kernels as right
from faults import FAULTS
from ml_dtypes import bfloat16

H, F = np.float16, np.float32


def r(*shape, t=F, by=1.0, at=0.0):
    return (rng.standard_normal(shape) * by + at).astype(t)


def a(values, t=F):
    return np.array(values, dtype=t)


def mm(m, k, n, t=F, by=1.0, order="C"):
    weight = rng.integers(-128, 128, (n, k)).astype(np.int8, order=order)
    return r(m, k, t=t, by=by), weight, np.full(n, 0.01, F)


def ro(positions, h=2, d=8, p=16, t=F, interleaved=False, order="C"):
    angle = r(p, d, by=3)
    cos, sin = np.cos(angle).astype(t), np.sin(angle).astype(t, order=order)
    return r(len(positions), h, 2 * d, t=t), np.array(positions), cos, sin, interleaved


def att(h, g, t, s, causal, by=1.0):
    return r(1, h, t, 16, by=by), r(1, g, s, 16, by=by), r(1, g, s, 16), causal


TRIGGERS = {
    "swiglu-exp-overflows": lambda: (a([100]), a([1])),
    "swiglu-grid-limit": lambda: (r(70000, 2), r(70000, 2)),
    "swiglu-shared-row-stride": lambda: (r(4, 16)[:, :8], r(4, 8)),
    "swiglu-product-in-half": lambda: (a([-8], H), a([10000], H)),
    "swiglu-misaligned-vector-load": lambda: (r(17)[1:], r(16)),
    "rms_norm-square-in-half": lambda: (a([300, 1], H), a([1, 1], H), 1e-6),
    "rms_norm-eps-in-half": lambda: (r(64, t=H, by=1e-4), r(64, t=H), 1e-6),
    "rms_norm-weight-stride-ignored": lambda: (r(2, 8), r(16)[::2], 1e-6),
    "rms_norm-partial-warp-dropped": lambda: (r(2, 48), r(48), 1e-6),
    "rms_norm-input-overwritten": lambda: (r(2, 8, by=5), r(8), 1e-6),
    "softmax-masked-first-block": lambda: (a([-np.inf] * 128 + [0, 1]),),
    "softmax-padding-in-max": lambda: (r(5, at=-200),),
    "softmax-exponent-wraps": lambda: (a([0, -100]),),
    "softmax-last-chunk-not-rescaled": lambda: (a([0] * 4096 + [10]),),
    "softmax-scaled-before-shift": lambda: (r(16, at=1e6),),
    "int8_matmul-negated-minimum": lambda: (a([[-1]]), a([[-128]], np.int8), a([0.1])),
    "int8_matmul-split-k-remainder": lambda: mm(2, 2051, 8),
    "int8_matmul-short-tile-group": lambda: mm(520, 8, 128),
    "int8_matmul-narrowed-before-scale": lambda: mm(4, 256, 8, H, 100),
    "int8_matmul-square-layout-guess": lambda: mm(2, 8, 8, order="F"),
    "embedding-ids-in-16-bits": lambda: (r(70000, 2), np.array([69999])),
    "embedding-one-hot-product": lambda: (a([[1], [np.inf]]), np.array([0])),
    "embedding-ids-in-memory-order": lambda: (r(6, 4), np.arange(6).reshape(2, 3).T),
    "embedding-run-judged-by-ends": lambda: (r(6, 4), np.array([0, 2, 1, 3])),
    "embedding-odd-half-dropped": lambda: (r(4, 1025, t=H), np.array([3, 1])),
    "rope-sorted-taken-as-consecutive": lambda: ro([1, 5, 9]),
    "rope-sin-with-cos-strides": lambda: ro([3, 1], order="F"),
    "rope-last-heads-unrotated": lambda: ro([3, 1], h=14),
    "rope-positions-in-half": lambda: ro([257], p=300, t=bfloat16),
    "rope-scalar-tail-reuses-result": lambda: ro([3, 1], d=6, interleaved=True),
    "attention-decode-drops-mask": lambda: att(2, 2, 1, 8, True),
    "attention-decode-heads-tiled": lambda: att(4, 2, 1, 8, False),
    "attention-finite-mask": lambda: att(2, 2, 8, 8, True, 200),
    "attention-masked-split-is-nan": lambda: att(1, 1, 4, 1100, True),
    "attention-unnormalised-in-half": lambda: (
        r(1, 1, 2, 16, t=H, by=0.01),
        r(1, 1, 1024, 16, t=H),
        r(1, 1, 1024, 16, t=H, at=100),
        False,
    ),
    "residual_add-update-lost-in-copy": lambda: (r(3, 2, 4).swapaxes(0, 1), r(2, 3, 4), 1.0),
    "residual_add-alpha-in-half": lambda: (a([3], bfloat16), a([10], bfloat16), -0.3),
    "residual_add-overlapping-last-vector": lambda: (r(4099), r(4099), 1.0),
    "residual_add-store-past-row": lambda: (r(3, 16)[:, :5], r(3, 5), 1.0),
    "residual_add-rounding-carries-out-of-nan": lambda: (
        a([np.nan], bfloat16),
        a([1], bfloat16),
        1.0,
    ),
}


def observe(kernel, make):
    """The result, and all the memory behind the operands after the call."""
    global rng
    rng = np.random.default_rng(0)
    args = make()
    out = kernel(*args)
    seen = [x if x.base is None else x.base for x in args if isinstance(x, np.ndarray)]
    return [x.astype(np.float64) for x in seen + ([] if out is None else [out])]


if __name__ == "__main__":
    assert TRIGGERS.keys() == FAULTS.keys()
    assert list(Counter(op for op, _ in FAULTS.values()).values()) == [5] * 8
    for name, (op, kernel) in FAULTS.items():
        want = observe(getattr(right, op), TRIGGERS[name])
        try:
            got = observe(kernel, TRIGGERS[name])
        except RuntimeError:
            assert "misaligned" in name
            continue
        pairs = zip(got, want, strict=True)
        assert not all(np.allclose(g, w, 4e-3, 1e-4, equal_nan=True) for g, w in pairs), name
    print(f"all {len(FAULTS)} triggers pass")
