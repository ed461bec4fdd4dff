"""Forty more narrow faults in the bounded operations.

A language model wrote them without seeing the suite's cases.
"""

import math

import numpy as np
from bounded_round import (
    INF,
    NAN,
    RIGHT,
    axes,
    body,
    channels_last,
    half,
    line,
    make,
    noise,
    padded,
    patched,
    qkv,
    rounded,
    scores,
    shared,
    softmax,
    wide,
    windows,
)
from rounds import collector

__all__ = ["FAULTS", "RIGHT"]

FAULTS = {}
fault = collector(FAULTS)
LAST = {}  # what the faults with a memory keep from their previous call


def put(x, place, value):
    x[place] = value
    return x


def nhwc(x):
    return np.ascontiguousarray(x.transpose(0, 2, 3, 1)).transpose(0, 3, 1, 2)


def is_last(x, axis):
    return x.ndim > 0 and list(axes(x, axis)) == [x.ndim - 1]


# Elementary functions


@fault("sqrt", lambda: [(line((16,), 1e50, 1e60, "float64"),)])
def sqrt_seeds_doubles_in_single(right, x):
    """The float64 vector loop refines a float32 estimate, which is 0 past float32's range."""
    if x.dtype != "float64":
        return right(x)
    return patched(right(x), body(x, 8) & np.isfinite(x) & (x > 2.0**128), 0)


@fault("rsqrt", lambda: [(line((77,), 1, 9),)])
def rsqrt_tail_is_not_refined(right, x):
    """After the unrolled float32 loop, the last partial vector keeps the 12-bit estimate."""
    out = right(x)
    if x.dtype != "float32" or x.size < 64 or not x.flags.c_contiguous:
        return out
    fraction, exponent = np.frexp(wide(out))
    return patched(out, ~body(x, 8), np.ldexp(np.round(fraction * 4096) / 4096, exponent))


@fault("exp", lambda: [(line((8,), 709.5, 709.7, "float64"),)])
def exp_scale_overflows_in_doubles(right, x):
    """The float64 vector loop builds 2^n in one piece, so the last half binade is infinite."""
    if x.dtype != "float64":
        return right(x)
    return patched(right(x), body(x, 4) & (np.rint(x / math.log(2)) >= 1024), INF)


@fault("expm1", lambda: [(line((9,), -24, -18, "float64"),)])
def expm1_saturates_doubles_early(right, x):
    """float64 returns -1 from float32's threshold on."""
    if x.dtype != "float64":
        return right(x)
    return patched(right(x), x < -25 * math.log(2), -1)


@fault("log", lambda: [(line((5,), 2.5e38, 3.3e38),)])
def log_exponent_wraps_in_a_byte(right, x):
    """The float32 exponent is a signed byte, which wraps when the top mantissas are halved."""
    if x.dtype != "float32":
        return right(x)
    return patched(right(x), wide(x) > 2.0**127.5, np.log(wide(x)) - 256 * math.log(2))


@fault("log1p", lambda: [(line((32,), -0.9, -0.3),)])
def log1p_votes_without_abs(right, x):
    """A vector of 16 takes the series if all its lanes are small, tested without their abs."""
    if not x.flags.c_contiguous or x.size < 16:
        return right(x)
    t, whole = wide(x), x.size // 16 * 16
    lanes = t.reshape(-1)[:whole].reshape(-1, 16)
    small = np.zeros(x.size, bool)
    small[:whole] = np.repeat(((lanes < 2.0**-14) & (lanes > -1)).all(1), 16)
    return patched(right(x), small.reshape(x.shape), t * (1 - t * (1 / 2 - t * (1 / 3 - t / 4))))


@fault("tanh", lambda: [(put(noise((6, 8)), (2, 4), NAN)[:, ::2],)])
def tanh_strided_clamp_drops_nan(right, x):
    """The loop for a strided last axis clamps with fmin and fmax, so a NaN gives 1."""
    if x.ndim == 0 or x.shape[-1] < 2 or x.strides[-1] == x.itemsize:
        return right(x)
    return patched(right(x), np.isnan(x), 1)


@fault("erf", lambda: [(noise((3, 4, 5)).transpose(1, 2, 0),)])
def erf_restores_axes_with_the_same_order(right, x):
    """A permuted dense input is read in memory's order, and the permutation is not inverted."""
    out = right(x)
    if x.ndim < 3 or min(x.shape) < 2:
        return out
    order = np.argsort([-stride for stride in x.strides], kind="stable")
    if not x.transpose(order).flags.c_contiguous:
        return out
    return np.ascontiguousarray(out.transpose(order).transpose(order)).reshape(x.shape)


@fault("sin", lambda: [(line((7,), 2e5, 9e5, "float64"),)])
def sin_middle_reduction_has_a_float_constant(right, x):
    """The float64 reduction between the fast one and Payne-Hanek's has 2 pi as a float32."""
    if x.dtype != "float64":
        return right(x)
    middle = (np.abs(x) > 105615) & (np.abs(x) < 2.0**31)
    return patched(right(x), middle, np.sin(np.fmod(x, float(np.float32(2 * math.pi)))))


@fault("cos", lambda: [(line((40003,), -1, 1),)])
def cos_threads_drop_the_remainder(right, x):
    """Past 32,768 elements four threads take equal shares, and what is left is not written."""
    if x.size <= 32768:
        return right(x)
    return patched(right(x), np.arange(x.size).reshape(x.shape) >= x.size // 4 * 4, 0)


@fault("pow", lambda: [(make((4,), "float64", -1), make((4,), "float64", 6e9))])
def pow_parity_from_a_saturated_int(right, x, y):
    """In float64 the parity of y comes from a saturating int32, so a large even y is odd."""
    out = right(x, y)
    if out.dtype != "float64":
        return out
    large = np.isfinite(y) & (y >= 2.0**31) & (y < 2.0**53)
    return patched(out, large & (x < 0), -np.abs(out))


@fault("pow", lambda: [(line((3, 8), 1.2, 1.6), make((1,), "float32", 35))])
def pow_ladder_has_five_steps(right, x, y):
    """One whole exponent up to 64 for all elements goes by squaring, which reads five bits."""
    if np.size(y) != 1 or np.size(x) < 2:
        return right(x, y)
    n = wide(y).item()
    if not (abs(n) <= 64 and n == int(n)):
        return right(x, y)
    return right(x, rounded(np.fmod(wide(y), 32), x.dtype))


@fault("sigmoid", lambda: [(make((32,), "float16", np.linspace(-3, 3, 32), skip=1),)])
def sigmoid_pairs_load_from_an_even_address(right, x):
    """16-bit pairs are loaded from a rounded address, so an odd offset reads one element early."""
    if not (half(x) and x.flags.c_contiguous and x.size >= 16 and x.ctypes.data % 4):
        return right(x)
    return right(put(np.roll(x.reshape(-1), 1), 0, 0).reshape(x.shape))


@fault("silu", lambda: [(noise((2, 6, 8))[:, :4],)])
def silu_merges_outer_axes_across_a_gap(right, x):
    """With dense matrices, the batch stride is taken for their size, though a slice has a gap."""
    if x.ndim != 3 or min(x.shape) < 2 or not x[0].flags.c_contiguous:
        return right(x)
    if x.strides[0] <= x[0].nbytes:
        return right(x)
    pitch = x.strides[0] // x.itemsize
    memory = np.zeros((len(x), pitch), x.dtype)
    memory[:, : x[0].size] = x.reshape(len(x), -1)
    return right(memory.reshape(-1)[: x.size].reshape(x.shape))


@fault("gelu", lambda: [(line((12,), -3, 3, "float64"), form) for form in ("tanh", "none")])
def gelu_plan_forgets_the_form(right, x, approximate):
    """The last kernel is reused for the same shape and dtype, whatever `approximate` is."""
    key = x.shape, x.dtype
    if LAST.get("gelu", (None,))[0] != key:
        LAST["gelu"] = key, approximate
    return right(x, LAST["gelu"][1])


# Means and variances


@fault("mean", lambda: [(line((2, 2100), -1, 5), 1, False)])
def mean_of_unequal_chunks(right, x, axis, keepdims):
    """A last axis past 2,048 is split in chunks whose means count alike, the short one too."""
    if not is_last(x, axis) or x.shape[-1] <= 2048 or x.shape[-1] % 2048 == 0:
        return right(x, axis, keepdims)
    parts = [wide(x[..., i : i + 2048]).mean(-1) for i in range(0, x.shape[-1], 2048)]
    return rounded(np.mean(parts, 0), x.dtype).reshape(right(x, axis, keepdims).shape)


@fault("mean", lambda: [(np.broadcast_to(line((3, 1, 5), 1, 4), (3, 4, 5)), (1, 2), False)])
def mean_counts_a_skipped_broadcast_axis(right, x, axis, keepdims):
    """Among several reduced axes, one of stride 0 is summed once, but counted in full."""
    out, reduced = right(x, axis, keepdims), axes(x, axis)
    repeats = math.prod(x.shape[a] for a in reduced if x.strides[a] == 0)
    if len(reduced) < 2 or repeats < 2 or x.size == 0:
        return out
    return rounded(wide(out) / repeats, x.dtype)


@fault("var", lambda: [(line((700, 3), 0, 9), 0, 1)])
def var_merges_blocks_without_their_means(right, x, axis, correction):
    """Down an outer axis, blocks of 512 add their squares without the distance of their means."""
    reduced = list(axes(x, axis))
    if len(reduced) != 1 or is_last(x, axis) or x.shape[reduced[0]] <= 512 or x.size == 0:
        return right(x, axis, correction)
    rows = np.moveaxis(wide(x), reduced[0], 0)
    blocks = [rows[i : i + 512] for i in range(0, len(rows), 512)]
    squares = sum(((block - block.mean(0)) ** 2).sum(0) for block in blocks)
    return rounded(squares / max(len(rows) - correction, 0), x.dtype)


@fault("var", lambda: [(noise((3, 4, 2)), (0, 2), 1)])
def var_corrects_each_separate_axis(right, x, axis, correction):
    """Over axes that are not neighbours, the correction comes off the last one's length."""
    out, reduced = right(x, axis, correction), sorted(axes(x, axis))
    if not correction or len(reduced) < 2 or reduced[-1] - reduced[0] < len(reduced):
        return out
    count, inner = math.prod(x.shape[a] for a in reduced), x.shape[reduced[-1]]
    if count == 0 or inner <= correction:
        return out
    return rounded(wide(out) * (count - correction) / (count - correction * count / inner), x.dtype)


# The softmax family


@fault("softmax", lambda: [(put(noise((2, 300)), np.s_[0, :140], -INF), -1)])
def softmax_online_starts_on_a_masked_block(right, x, axis):
    """The online loop for long rows takes -inf from -inf if its first 128 are all masked."""
    out = right(x, axis)
    if not is_last(x, axis) or x.shape[-1] <= 128:
        return out
    return patched(out, (wide(x[..., :128]) == -INF).all(-1, keepdims=True), NAN)


@fault("softmax", lambda: [(put(noise((5, 16)), np.s_[:, 3], 500), 0)])
def softmax_columns_share_a_maximum(right, x, axis):
    """Down an outer axis, eight float32 columns share one maximum, so the low ones underflow."""
    out = right(x, axis)
    if x.dtype != "float32" or x.ndim < 2 or is_last(x, axis) or x.shape[-1] < 8 or x.size == 0:
        return out
    whole = x.shape[-1] // 8 * 8
    top = x[..., :whole].max(axis, keepdims=True)
    top = np.repeat(np.fmax.reduce(top.reshape(*top.shape[:-1], -1, 8), -1), 8, -1)
    weights = wide(np.exp(wide(x[..., :whole]) - top).astype("float32"))
    return put(np.array(out), np.s_[..., :whole], weights / weights.sum(axis, keepdims=True))


@fault("log_softmax", lambda: [(line((2, 45), -330, -300), -1)])
def log_softmax_idle_lanes_hold_zero(right, x, axis):
    """Past one warp, idle lanes give the maximum a 0, so a very negative row's sum underflows."""
    out = right(x, axis)
    if not is_last(x, axis) or x.shape[-1] < 32 or x.shape[-1] % 32 == 0:
        return out
    t = wide(x)
    top = t.max(-1, keepdims=True)
    weights = np.exp(t).astype("float64" if x.dtype == "float64" else "float32")
    return patched(out, top < 0, t - np.log(wide(weights).sum(-1, keepdims=True)))


@fault("logsumexp", lambda: [(put(noise((2, 100)), np.s_[0, [3, 90]], INF), -1)])
def logsumexp_merges_two_infinities(right, x, axis):
    """Blocks of 64 guard an infinite maximum, but merging two that are both inf gives NaN."""
    out = right(x, axis)
    if not is_last(x, axis) or x.shape[-1] <= 64:
        return out
    found = sum((wide(x[..., i : i + 64]) == INF).any(-1) * 1 for i in range(0, x.shape[-1], 64))
    return patched(out, found > 1, NAN)


# Norms


@fault(
    "layer_norm", lambda: [(noise((2, 1100)), noise((1100,), seed=1), line((1100,), 1, 9), 1e-5)]
)
def layer_norm_bias_stays_in_the_first_tile(right, x, weight, bias, eps):
    """In rows past 1,024, the last partial tile reads the bias without the tile's offset."""
    width = x.shape[-1]
    start = width // 1024 * 1024
    if start and start < width:
        bias = np.concatenate([bias[:start], bias[: width - start]])
    return right(x, weight, bias, eps)


@fault(
    "layer_norm",
    lambda: [(noise((2, 8), scale=0.05), line((8,), 1, 2), noise((8,)), e) for e in (1e-5, 0.1)],
)
def layer_norm_bakes_in_eps(right, x, weight, bias, eps):
    """The last kernel has eps compiled in, and is reused for the same shape and dtype."""
    key = x.shape, x.dtype
    if LAST.get("layer_norm", (None,))[0] != key:
        LAST["layer_norm"] = key, eps
    return right(x, weight, bias, LAST["layer_norm"][1])


@fault("rms_norm", lambda: [(put(noise((35, 8)), -1, 9), line((8,), 1, 2), 1e-5)])
def rms_norm_odd_row_keeps_the_last_scale(right, x, weight, eps):
    """From 32 narrow rows on, they go in pairs, and an odd last one keeps its neighbour's scale."""
    out, rows, width = right(x, weight, eps), math.prod(x.shape[:-1]), x.shape[-1]
    if rows < 32 or rows % 2 == 0 or not 0 < width <= 64:
        return out
    t = wide(x).reshape(rows, width)
    last = np.arange(rows).reshape(*x.shape[:-1], 1) == rows - 1
    return patched(out, last, t[-1] / np.sqrt(np.mean(t[-2] ** 2) + eps) * wide(weight))


# Products


@fault("matmul", lambda: [(noise((4, 515)), noise((515, 6), seed=1))])
def matmul_split_k_drops_the_remainder(right, x, y):
    """A small matrix of floats with an inner length past 512 splits it in four equal parts."""
    out = right(x, y)
    if x.dtype.kind in "iu" or min(x.ndim, y.ndim) < 2 or x.shape[-1] <= 512:
        return out
    if not all(2 <= length <= 16 for length in out.shape[-2:]):
        return out
    kept = x.shape[-1] // 4 * 4
    return right(x[..., :kept], y[..., :kept, :])


@fault("matmul", lambda: [(make((4, 32), "uint8", 201), make((32, 4), "uint8", 101))])
def matmul_byte_pairs_saturate(right, x, y):
    """From an inner length of 32, pairs of uint8 products add with int16 saturation."""
    out = right(x, y)
    if x.dtype != "uint8" or x.ndim != 2 or y.ndim != 2 or len(y) < 32:
        return out
    a, b = x.astype("int64"), y.view("int8").astype("int64")
    total = np.zeros(out.shape, "int64")
    for i in range(0, len(y), 2):
        total += np.clip(a[:, i : i + 2] @ b[i : i + 2], -32768, 32767)
    return total.astype("uint8")


@fault(
    "matmul", lambda: [(make((3, 12), "float16", 1, {(1, 2): INF}), line((12, 5), 1, 2, "float16"))]
)
def matmul_pads_only_one_operand(right, x, y):
    """16-bit tiles pad only y with zeros, so an inf or NaN early in x's next row leaks in."""
    out = right(x, y)
    if x.dtype.kind in "iu" or not half(x) or x.ndim != 2 or y.ndim != 2:
        return out
    if len(y) < 8 or len(y) % 8 == 0 or len(x) < 2 or not x.flags.c_contiguous:
        return out
    leaks = ~np.isfinite(wide(x[1:, : -len(y) % 8])).all(1)
    return patched(out, np.append(leaks, False)[:, None], NAN)


@fault("matmul", lambda: [(noise((2, 1, 3, 4)), noise((1, 3, 4, 5), seed=1))])
def matmul_crossed_batches_wrap_around(right, x, y):
    """If both operands broadcast, x's matrix is the flat batch index modulo its own count."""
    out = right(x, y)
    if min(x.ndim, y.ndim) < 3 or out.size == 0:
        return out
    batch = out.shape[:-2]
    total, counts = math.prod(batch), [math.prod(a.shape[:-2]) for a in (x, y)]
    if max(counts) == total:
        return out
    picked = x.reshape(counts[0], *x.shape[-2:])[np.arange(total) % counts[0]]
    return right(picked.reshape(*batch, *x.shape[-2:]), y)


@fault("conv2d", lambda: [(noise((1, 3, 7, 7)), noise((6, 1, 3, 3)), (2, 2), (1, 1), (1, 1), 3)])
def conv2d_strided_depthwise_interleaves(right, x, weight, stride, padding, dilation, groups):
    """The strided depthwise kernel reads channel o % groups, which is wrong with a multiplier."""
    out = right(x, weight, stride, padding, dilation, groups)
    outputs = len(weight)
    if groups < 2 or weight.shape[1] != 1 or outputs <= groups or max(stride) < 2:
        return out
    return right(x[:, np.arange(outputs) % groups], weight, stride, padding, dilation, outputs)


@fault(
    "conv2d", lambda: [(nhwc(noise((1, 4, 5, 5))), noise((3, 4, 1, 1)), (2, 2), (1, 1), (1, 1), 1)]
)
def conv2d_pointwise_pads_after_the_stride(right, x, weight, stride, padding, dilation, groups):
    """A 1 by 1 weight on channels-last input applies the stride before the padding, not after."""
    out = right(x, weight, stride, padding, dilation, groups)
    if weight.shape[2:] != (1, 1) or not channels_last(x) or not any(padding) or max(stride) < 2:
        return out
    picked = padded(x[:, :, :: stride[0], :: stride[1]], padding)
    out_of_picked = right(picked, weight, (1, 1), (0, 0), dilation, groups)
    return np.ascontiguousarray(out_of_picked[:, :, : out.shape[2], : out.shape[3]])


@fault("conv2d", lambda: [(noise((1, 16, 8, 9)), noise((8, 16, 3, 3)), (1, 1), (1, 1), (1, 1), 1)])
def conv2d_winograd_edge_wraps_rows(right, x, weight, stride, padding, dilation, groups):
    """From 16 channels, the half tile of an odd width reads the next row for its right padding."""
    out = right(x, weight, stride, padding, dilation, groups)
    if weight.shape[2:] != (3, 3) or (*stride, *dilation, groups) != (1,) * 5:
        return out
    if x.shape[1] < 16 or padding[1] != 1 or x.shape[3] % 2 == 0 or x.size == 0:
        return out
    x = padded(x, padding)
    x[:, :, :-1, -1] = x[:, :, 1:, 1]
    return right(x, weight, stride, (0, 0), dilation, groups)


# Pools


@fault(
    "max_pool2d",
    lambda: [(nhwc(put(noise((1, 10, 4, 4)), (0, 9, 1, 1), NAN)), (2, 2), (2, 2), (0, 0), False)],
)
def max_pool2d_channel_tail_skips_nan(right, x, *geometry):
    """On channels-last input, the channels after the whole vectors of 4 never let a NaN win."""
    if not channels_last(x) or x.shape[1] < 4:
        return right(x, *geometry)
    tail = np.arange(x.shape[1])[:, None, None] >= x.shape[1] // 4 * 4
    return right(patched(x, tail & np.isnan(x), -INF), *geometry)


@fault(
    "max_pool2d", lambda: [(line((1, 2, 6, 6), -9, -1, "bfloat16"), (3, 3), (2, 2), (0, 0), True)]
)
def max_pool2d_halves_overhang_with_zeros(right, x, size, stride, padding, ceil_mode):
    """In 16 bits and with no padding, what ceil_mode lets hang over is zeros, which can win."""
    out = right(x, size, stride, padding, ceil_mode)
    if not (half(x) and ceil_mode) or any(padding):
        return out
    return rounded(windows(wide(x), size, stride, padding, True, -INF, 0).max(0), x.dtype)


@fault("avg_pool2d", lambda: [(line((1, 1, 6, 6), 1, 2), (3, 3), (2, 2), (1, 0), True, True)])
def avg_pool2d_clips_width_with_height_padding(right, x, size, stride, padding, ceil_mode, count):
    """With ceil_mode and count_padding, the divisor's right edge uses a greater height padding."""
    out = right(x, size, stride, padding, ceil_mode, count)
    if not (ceil_mode and count) or padding[0] <= padding[1]:
        return out
    starts = np.arange(out.shape[3]) * stride[1] - padding[1]
    taken, true = (np.minimum(size[1], x.shape[3] + pad - starts) for pad in padding)
    return patched(out, taken != true, wide(out) * true / taken)


@fault(
    "avg_pool2d",
    lambda: [(put(noise((1, 1, 5, 12)), (0, 0, 2, 1), INF), (2, 5), (1, 1), (0, 0), False, False)],
)
def avg_pool2d_running_sum_keeps_infinities(right, x, size, stride, *rest):
    """Wide windows at stride 1 keep a running sum, which is NaN once an inf or NaN has left."""
    out = right(x, size, stride, *rest)
    if size[1] < 4 or stride[1] != 1:
        return out
    spoilt = np.logical_or.accumulate(~np.isfinite(wide(out)), -1)
    return patched(out, spoilt & np.isfinite(wide(out)), NAN)


# Attention


@fault("attention", lambda: [(*qkv((1, 2, 80, 8)), True)])
def attention_last_diagonal_tile_is_unmasked(right, q, k, v, causal):
    """After whole tiles of 64 keys, the partial one gets the length's mask but not the causal."""
    out, time = right(q, k, v, causal), k.shape[2]
    if not causal or q.shape[2] != time or time < 64 or time % 64 == 0 or out.size == 0:
        return out
    late = np.arange(time)[:, None] >= time // 64 * 64
    return patched(out, late, wide(right(q, k, v, False)))


@fault("attention", lambda: [(*qkv((2, 4, 1, 8), heads=2, time=9), False)])
def attention_decoding_interleaves_shared_heads(right, q, k, v, causal):
    """The kernel for a single query gives head h the shared head h % heads."""
    if q.shape[2] != 1 or not 1 < k.shape[1] < q.shape[1] or q.shape[1] % k.shape[1]:
        return right(q, k, v, causal)
    heads = np.arange(q.shape[1]) % k.shape[1]
    return right(q, k[:, heads], v[:, heads], causal)


@fault(
    "attention",
    lambda: [
        (
            make((1, 1, 2, 40), "float16", 0.5),
            make((1, 1, 2, 40), "float16", 0.75, {(0, 0, 0): 0}),
            make((1, 1, 2, 40), "float16", 0, {(0, 0, 0): 1}),
            False,
        )
    ],
)
def attention_scales_by_the_padded_width(right, q, k, v, causal):
    """16-bit heads wider than 32 are padded to a multiple of it, and the scale follows that."""
    out, width = right(q, k, v, causal), q.shape[-1]
    if not half(q) or width < 32 or width % 32 == 0:
        return out
    scaled = scores(q, k, causal) * math.sqrt(width / (width + -width % 32))
    return rounded(softmax(scaled, -1) @ shared(q, v), q.dtype)
