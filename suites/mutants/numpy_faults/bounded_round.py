"""Forty narrow faults in the bounded operations.

A language model wrote them without seeing the suite's cases.
"""

import math

import numpy as np
from rounds import collector
from second_round import along, axes, flat, half, make, own

FAULTS = {}
fault = collector(FAULTS)
LAST = {}  # what the faults with a memory keep from their previous call
NAN, INF = math.nan, math.inf


def wide(x):
    return np.asarray(x).astype("float64")


def rounded(value, dtype):
    """Rounds once. The cast to bfloat16 passes through float32, so that step rounds to odd."""
    value = wide(value)
    if dtype.name != "bfloat16":
        return value.astype(dtype)
    near = value.astype("float32")
    even = np.isfinite(near) & (near != value) & (near.view("uint32") % 2 == 0)
    toward = np.where(value > near, INF, -INF).astype("float32")
    return np.where(even, np.nextafter(near, toward), near).astype(dtype)


def in_float64(function):
    @np.errstate(all="ignore")
    def call(*arguments):
        given = [wide(a) if isinstance(a, np.ndarray) else a for a in arguments]
        return rounded(function(*given), next(a.dtype for a in arguments if hasattr(a, "dtype")))

    return call


def erf(x):
    return wide(np.frompyfunc(math.erf, 1, 1)(x))


def sigmoid(x):
    small = np.exp(-np.abs(x))
    return np.where(x < 0, small, 1) / (1 + small)


def power(x, y):
    """Spreads y, as NumPy takes a lone 0.5 for a square root, whose special values differ."""
    x, y = np.broadcast_arrays(x, y)
    return np.power(x.flatten(), y.flatten()).reshape(x.shape)


def gelu(x, approximate):
    if approximate == "tanh":
        return x * sigmoid(2 * math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))
    return x * ((1 + erf(x / math.sqrt(2))) / 2)


def mean(x, axis, keepdims):
    total = np.sum(x, axis, keepdims=keepdims)
    return total / math.prod(x.shape[a] for a in axes(x, axis))


def var(x, axis, correction):
    squares = np.sum((x - mean(x, axis, True)) ** 2, axis)
    return squares / max(math.prod(x.shape[a] for a in axes(x, axis)) - correction, 0)


def shifted(x, axis):
    return x - np.max(x, axis, keepdims=True, initial=-INF)


def softmax(x, axis):
    weights = np.exp(shifted(x, axis))
    return weights / weights.sum(axis, keepdims=True)


def log_softmax(x, axis):
    x = shifted(x, axis)
    return x - np.log(np.exp(x).sum(axis, keepdims=True))


def logsumexp(x, axis):
    top = np.max(x, axis, initial=-INF)
    return np.where(np.isinf(top), top, top + np.log(np.exp(shifted(x, axis)).sum(axis)))


def rms_norm(x, weight, eps):
    return x / np.sqrt(mean(x * x, -1, True) + eps) * weight


def layer_norm(x, weight, bias, eps):
    return rms_norm(x - mean(x, -1, True), weight, eps) + bias


def matmul(x, y):
    if x.dtype.kind in "iu":
        return np.asarray(np.matmul(x, y))
    return in_float64(np.matmul)(x, y)


def padded(x, padding, fill=0, more=(0, 0)):
    edges = [(padding[a], padding[a] + more[a]) for a in (0, 1)]
    return np.pad(x, [(0, 0), (0, 0), *edges], constant_values=fill)


def taps(x, size, stride, counts, dilation=(1, 1)):
    """For each place in the window, what all the windows have there."""
    for i, j in np.ndindex(*size):
        tap = x[:, :, i * dilation[0] :: stride[0], j * dilation[1] :: stride[1]]
        yield (i, j), tap[:, :, : counts[0], : counts[1]]


def conv2d(x, weight, stride, padding, dilation, groups):
    x, (outputs, inputs, *size) = padded(x, padding), weight.shape
    counts = [(x.shape[2 + a] - dilation[a] * (size[a] - 1) - 1) // stride[a] + 1 for a in (0, 1)]
    if min(counts) < 0 or x.shape[1] != inputs * groups:
        raise ValueError("the weight does not fit the input")
    weight = weight.reshape(groups, outputs // groups, inputs, *size)
    out = np.zeros((len(x), groups, outputs // groups, math.prod(counts)))
    for (i, j), tap in taps(x, size, stride, counts, dilation):
        out += weight[..., i, j] @ tap.reshape(len(x), groups, inputs, math.prod(counts))
    return out.reshape(len(x), outputs, *counts)


def windows(x, size, stride, padding, ceil_mode, fill, overhang):
    """The elements of each window, along a new first axis."""
    counts = []
    for length, k, step, pad in zip(x.shape[2:], size, stride, padding, strict=True):
        count = (length + 2 * pad - k + (step - 1 if ceil_mode else 0)) // step + 1
        counts.append(count - bool(ceil_mode and (count - 1) * step >= length + pad))
    x = padded(padded(x, padding, fill), (0, 0), overhang, stride)
    return np.stack([tap for _, tap in taps(x, size, stride, counts)])


def max_pool2d(x, size, stride, padding, ceil_mode):
    return windows(x, size, stride, padding, ceil_mode, -INF, -INF).max(0)


def avg_pool2d(x, size, stride, padding, ceil_mode, count_padding):
    geometry = size, stride, padding, ceil_mode
    counts = windows(np.ones((1, 1, *x.shape[2:])), *geometry, int(count_padding), 0).sum(0)
    return windows(x, *geometry, 0, 0).sum(0) / counts


def shared(q, k):
    """k, or v, with a head for each of q's."""
    return np.repeat(wide(k), q.shape[1] // max(k.shape[1], 1), 1)


def scores(q, k, causal):
    out = wide(q) @ shared(q, k).swapaxes(-1, -2) / math.sqrt(q.shape[-1])
    return np.where(np.tri(*out.shape[-2:], dtype=bool), out, -INF) if causal else out


def attention(q, k, v, causal):
    return softmax(scores(q, k, causal), -1) @ shared(q, v)


FORMULAS = {
    "sqrt": np.sqrt,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "exp": np.exp,
    "expm1": np.expm1,
    "log": np.log,
    "log1p": np.log1p,
    "tanh": np.tanh,
    "erf": erf,
    "sin": np.sin,
    "cos": np.cos,
    "pow": power,
    "sigmoid": sigmoid,
    "silu": lambda x: x * sigmoid(x),
    "gelu": gelu,
    "mean": mean,
    "var": var,
    "softmax": softmax,
    "log_softmax": log_softmax,
    "logsumexp": logsumexp,
    "layer_norm": layer_norm,
    "rms_norm": rms_norm,
    "conv2d": conv2d,
    "max_pool2d": max_pool2d,
    "avg_pool2d": avg_pool2d,
    "attention": attention,
}
RIGHT = {name: in_float64(formula) for name, formula in FORMULAS.items()} | {"matmul": matmul}


def noise(shape, dtype="float32", seed=0, scale=1):
    return make(shape, dtype, scale * np.random.default_rng(seed).standard_normal(shape))


def line(shape, low, high, dtype="float32"):
    return make(shape, dtype, np.linspace(low, high, np.prod(shape)).reshape(shape))


def qkv(shape, heads=None, time=None, dtype="float32", scale=1):
    other = shape[0], heads or shape[1], time or shape[2], shape[3]
    return noise(shape, dtype, 1, scale), noise(other, dtype, 2, scale), noise(other, dtype, 3)


def body(x, lanes):
    """Which elements a loop over whole vectors takes: none, unless x is dense."""
    return np.arange(x.size).reshape(x.shape) < x.size // lanes * lanes * x.flags.c_contiguous


def patched(out, where, value):
    out = own(out)
    np.copyto(out, rounded(value, out.dtype), where=where)
    return out


def channels_last(x):
    return x.ndim == 4 and not x.flags.c_contiguous and x.transpose(0, 2, 3, 1).flags.c_contiguous


# Elementary functions


@fault("sqrt", lambda: [(make(8, "float64", 1e60),)])
def sqrt_seed_in_float32(right, x):
    """The float64 vector loop seeds Newton's steps in float32, and gives NaN above its range."""
    if x.dtype != "float64":
        return right(x)
    return patched(right(x), body(x, 8) & np.isfinite(x) & (x > 2.0**128), NAN)


@fault("rsqrt", lambda: [(make(32, "float32", 4, {3: 0}),)])
def rsqrt_newton_step_at_the_ends(right, x):
    """The unrolled float32 loop refines its estimate, which turns 0 and inf into NaN."""
    if x.dtype != "float32":
        return right(x)
    return patched(right(x), body(x, 32) & ((x == 0) | (x == INF)), NAN)


@fault("exp", lambda: [(make(3, "float64", 709.6),)])
def exp_scale_overflows_early(right, x):
    """float64 builds 2^n in one piece, so the last half binade of finite results is inf."""
    if x.dtype != "float64":
        return right(x)
    return patched(right(x), np.rint(x / math.log(2)) >= 1024, INF)


@fault("exp", lambda: [(line(40003, -1, 1),)])
def exp_threads_drop_the_remainder(right, x):
    """Past 32,768 elements four threads take size // 4 each, and the rest stays zero."""
    out = own(right(x))
    if x.size > 32768:
        flat(out)[x.size // 4 * 4 :] = 0
    return out


@fault("expm1", lambda: [(make(4, "float32", -100),)])
def expm1_exponent_wraps_below(right, x):
    """float32 clamps only below -104, so from -88.4 down to there the exponent of 2^n wraps."""
    if x.dtype != "float32":
        return right(x)
    n = np.rint(wide(x) / math.log(2))
    return patched(right(x), (n < -127) & (x >= -104), -np.exp(wide(x)) * 2.0**256 - 1)


@fault("log", lambda: [(make(19, "float32", 2, {17: -2}),)])
def log_tail_lacks_the_domain_check(right, x):
    """The masked tail after the whole vectors of 16 takes a negative x for its magnitude."""
    if x.size < 16 or not x.flags.c_contiguous:
        return right(x)
    return patched(right(x), ~body(x, 16) & (wide(x) < 0), np.log(np.abs(wide(x))))


@fault("log1p", lambda: [(make(3, "float16", 20000),)])
def log1p_product_overflows(right, x):
    """float16 takes x log(u) / (u - 1) with the product first, which overflows for a large x."""
    if x.dtype != "float16":
        return right(x)
    return patched(right(x), wide(x) * np.log1p(wide(x)) >= 65520, np.where(x > 0, INF, -INF))


@fault("tanh", lambda: [(make(8, "float32", 50)[::2],)])
def tanh_strided_loop_does_not_clamp(right, x):
    """The strided loop takes (e - 1) / (e + 1) of e = exp(2x), which is NaN once e overflows."""
    if x.flags.c_contiguous or x.flags.f_contiguous:
        return right(x)
    e = np.exp(2 * x.astype("float64" if x.dtype == "float64" else "float32"))
    return patched(right(x), np.isinf(e) & np.isfinite(wide(x)), NAN)


@fault("erf", lambda: [(noise((2, 3, 4, 5)).transpose(0, 3, 1, 2),)])
def erf_channels_last_in_memory_order(right, x):
    """An input with its channels last is read in memory order into a row-major result."""
    return right(x.transpose(0, 2, 3, 1).reshape(x.shape) if channels_last(x) else x)


@fault("sin", lambda: [(make(8, "float32", -1, {5: 1e6}),)])
def sin_slow_path_loses_neighbours_signs(right, x):
    """A huge lane sends its vector down the slow reduction, where small lanes lose their sign."""
    if half(x) or x.size < 8 or not x.flags.c_contiguous:
        return right(x)
    x = own(x)
    vectors = flat(x)[: x.size // 8 * 8].reshape(-1, 8)
    huge = np.isfinite(vectors) & (np.abs(vectors) > 39000)
    np.abs(vectors, out=vectors, where=huge.any(1, keepdims=True) & ~huge)
    return right(x)


@fault("cos", lambda: [(np.broadcast_to(line((3, 1), 0, 3), (3, 5)),)])
def cos_expanded_column_is_a_scalar(right, x):
    """An inner stride of 0 picks the scalar loop, which is not loaded anew for each row."""
    if x.ndim < 2 or x.size == 0 or x.shape[-1] == 1 or x.strides[-1] != 0:
        return right(x)
    return right(own(np.broadcast_to(x[..., :1, :1], x.shape)))


@fault("pow", lambda: [(make(2, "float64", -1), make(2, "float64", 3e9))])
def pow_parity_through_int32(right, x, y):
    """The parity of y comes from a saturating cast to int32, so all from 2^31 up are odd."""
    out = right(x, y)
    odd = (wide(x) < 0) & np.isfinite(wide(y)) & (wide(y) >= 2.0**31) & (wide(y) % 1 == 0)
    return patched(out, odd, -np.abs(wide(out)))


@fault("pow", lambda: [(line(5, 1, 3), make((), "float32", -4))])
def pow_lone_exponent_loses_the_reciprocal(right, x, y):
    """One whole exponent for all goes by squaring, where below -2 the reciprocal is forgotten."""
    if np.size(y) == 1 and np.size(x) > 1 and -64 <= wide(y).item() < -2 and wide(y) % 1 == 0:
        return right(x, own(-y))
    return right(x, y)


@fault("sigmoid", lambda: [(line((4, 12), -3, 3, "float16")[:, :9],)])
def sigmoid_pairs_skip_odd_row_ends(right, x):
    """16-bit rows with a pitch go in pairs, and the last element of an odd row is only copied."""
    out = own(right(x))
    pitched = x.ndim > 1 and not x.flags.c_contiguous and x.strides[-1] == x.itemsize
    if half(x) and pitched and x.shape[-1] > 2 and x.shape[-1] % 2:
        out[..., -1] = x[..., -1]
    return out


@fault("silu", lambda: [(make(80, "float32", 3, skip=1),)])
def silu_peeled_head_is_a_sigmoid(right, x):
    """From 64 elements, the loop that peels up to a 16-byte boundary forgets the factor x."""
    out = own(right(x))
    if x.size >= 64 and x.flags.c_contiguous:
        head = -x.ctypes.data % 16 // x.itemsize
        flat(out)[:head] = RIGHT["sigmoid"](flat(x)[:head])
    return out


@fault("gelu", lambda: [(line(9, -3, 3, "float64"), form) for form in ("tanh", "none")])
def gelu_cache_key_lacks_the_form(right, x, approximate):
    """The last kernel is reused for the same shape and dtype, whichever form is asked for."""
    key = x.shape, x.dtype
    if LAST.get("gelu", (None,))[0] != key:
        LAST["gelu"] = key, approximate
    return right(x, LAST["gelu"][1])


# Means and variances


@fault("mean", lambda: [(make((300, 4), "float16", 500), 0, False)])
def mean_outer_sum_stored_in_float16(right, x, axis, keepdims):
    """Where the last axis is kept, the sum is stored in float16 before the division."""
    out = right(x, axis, keepdims)
    if x.dtype != "float16" or x.ndim < 2 or x.ndim - 1 in axes(x, axis):
        return out
    total = wide(x).sum(axis, keepdims=keepdims).astype("float16")
    return patched(out, np.isinf(total), total)


@fault("mean", lambda: [(line(5000, 0, 8), 0, False)])
def mean_of_unequal_chunks(right, x, axis, keepdims):
    """One axis past 4,096 is cut into chunks, whose means count alike though the last is short."""
    out, over = right(x, axis, keepdims), axes(x, axis)
    if len(over) != 1 or x.shape[over[0]] <= 4096 or x.shape[over[0]] % 4096 == 0:
        return out
    rows = along(wide(x), over[0])
    means = [rows[..., i : i + 4096].mean(-1) for i in range(0, rows.shape[-1], 4096)]
    return rounded(np.mean(means, 0), x.dtype).reshape(np.shape(out))


@fault("var", lambda: [(line((3, 2, 4), 0, 9), (0, 2), 1)])
def var_corrects_each_outer_slice(right, x, axis, correction):
    """Over axes that are not neighbours, the correction is taken once for each outer slice."""
    out, over = right(x, axis, correction), axes(x, axis)
    if not correction or x.size == 0 or len(over) < 2 or over[-1] - over[0] < len(over):
        return out
    return RIGHT["var"](x, axis, correction * x.shape[over[0]])


# The softmax family


@fault("softmax", lambda: [(make(200, "float32", np.where(np.arange(200) < 150, -INF, 1)), 0)])
def softmax_first_block_all_masked(right, x, axis):
    """The online form gives NaN if the first block of 128 in a longer row is all -inf."""
    out = right(x, axis)
    if x.ndim == 0 or x.shape[axis] <= 128:
        return out
    first = np.take(wide(x), np.arange(128), axis)
    return patched(out, (first == -INF).all(axis, keepdims=True), NAN)


@fault("softmax", lambda: [(line((2, 21), -300, -290), -1)])
def softmax_spare_lanes_join_the_maximum(right, x, axis):
    """Zeros in the last vector's spare lanes join the maximum, so a very negative row is 0 / 0."""
    out = right(x, axis)
    if x.ndim == 0 or axis % x.ndim != x.ndim - 1 or x.shape[-1] < 16 or x.shape[-1] % 16 == 0:
        return out
    top = x.astype("float64" if x.dtype == "float64" else "float32").max(-1, keepdims=True)
    return patched(out, np.exp(top) == 0, NAN)


@fault("log_softmax", lambda: [(make((2, 3, 9), "float32", 0, {(0, 1, 8): -1000}), 1)])
def log_softmax_leftover_columns_take_the_log(right, x, axis):
    """Off the last axis, columns left over from vectors of 8 take log(softmax), and lose a gap."""
    out = right(x, axis)
    inner = x.shape[axis % x.ndim + 1 :] if x.ndim else ()
    count = math.prod(inner)
    if count < 8:
        return out
    leftover = np.arange(count).reshape(inner) >= count // 8 * 8
    weights = softmax(wide(x), axis).astype("float64" if x.dtype == "float64" else "float32")
    return patched(out, leftover & (weights == 0), -INF)


@fault("logsumexp", lambda: [(make(6, "float32", 1, {1: INF, 4: INF}), 0)])
def logsumexp_two_infinities(right, x, axis):
    """The pairwise merge guards -inf with -inf but not inf with inf, so two of those give NaN."""
    return patched(right(x, axis), np.sum(wide(x) == INF, axis) > 1, NAN)


# Norms


def affine(width, dtype="float32"):
    return line(width, 1, 2, dtype), line(width, -1, 1, dtype)


@fault("layer_norm", lambda: [(line((2, 80), 5, 7), *affine(80), 1e-5)])
def layer_norm_spare_lanes_join_the_variance(right, x, weight, bias, eps):
    """Rows past 64 fill up their last warp with zeros, which add the squared mean each."""
    width = x.shape[-1]
    if width <= 64 or width % 32 == 0:
        return right(x, weight, bias, eps)
    extra = mean(wide(x), -1, True) ** 2 * (-width % 32) / width
    return rounded(layer_norm(wide(x), wide(weight), wide(bias), eps + extra), x.dtype)


@fault("layer_norm", lambda: [(noise((2, 1100)), *affine(1100), 1e-5)])
def layer_norm_bias_restarts_in_each_block(right, x, weight, bias, eps):
    """The loop for rows past 1,024 advances x and the weight by a block, but not the bias."""
    if x.shape[-1] > 1024:
        bias = bias[np.arange(x.shape[-1]) % 1024]
    return right(x, weight, bias, eps)


@fault(
    "rms_norm", lambda: [(make((2, 16), "float16", 1, {(0, 3): 300}), affine(16, "f2")[0], 1e-5)]
)
def rms_norm_packed_squares_overflow(right, x, weight, eps):
    """The packed loop, for widths in eights, squares in float16: a large element zeroes its row."""
    out = right(x, weight, eps)
    if x.dtype != "float16" or x.shape[-1] % 8 or not x.flags.c_contiguous:
        return out
    return patched(out, (np.isinf(x * x) & np.isfinite(x)).any(-1, keepdims=True), 0)


# Matrix products


@fault("matmul", lambda: [(make((2, 1027), "float32", 1), make((1027, 3), "float32", 0, {-1: 9}))])
def matmul_split_drops_the_remainder(right, x, y):
    """A small result with an inner length past 512 is split in four, and the rest is dropped."""
    out = right(x, y)
    if min(x.ndim, y.ndim) < 2 or x.shape[-1] <= 512 or max(x.shape[-2], y.shape[-1]) > 32:
        return out
    kept = x.shape[-1] // 4 * 4
    return right(x[..., :kept], y[..., :kept, :])


@fault("matmul", lambda: [(make(3, "float32", 1, {1: 0}), make((3, 4), "float32", 1, {1: INF}))])
def matmul_one_row_skips_zeros(right, x, y):
    """One row times a matrix skips the zeros of the row, and so the NaN or inf that they meet."""
    out = right(x, y)
    if x.ndim > 2 or y.ndim != 2 or y.shape[1] < 2 or x.size != x.shape[-1]:
        return out
    kept = wide(flat(x)) != 0
    return out if kept.all() else right(x[..., kept], y[kept])


@fault("matmul", lambda: [(make((16, 16), "int64", 2**30 + 1),) * 2])
def matmul_int64_through_float64(right, x, y):
    """With every length 16 or more, 64-bit integers go to the float64 kernel and lose low bits."""
    out = right(x, y)
    if x.dtype.kind not in "iu" or x.itemsize != 8 or min(x.ndim, y.ndim) < 2:
        return out
    if min(*x.shape[-2:], y.shape[-1]) < 16:
        return out
    return (wide(x) @ wide(y)).astype(x.dtype)


@fault("matmul", lambda: [(noise((2, 3, 4, 5)), noise((2, 1, 5, 4), seed=1))])
def matmul_inner_batch_broadcast_by_modulo(right, x, y):
    """y's batch is the flat batch modulo its count, which is wrong if an inner axis broadcasts."""
    out = right(x, y)
    if x.ndim < 3 or y.ndim < 4 or out.size == 0 or y.size == 0:
        return out
    batch, matrices = out.shape[:-2], y.reshape(-1, *y.shape[-2:])
    return right(x, matrices[np.arange(math.prod(batch)).reshape(batch) % len(matrices)])


# Convolutions and pools


@fault("conv2d", lambda: [(noise((1, 3, 9, 9)), noise((3, 1, 3, 3)), (2, 2), (2, 2), (2, 2), 3)])
def conv2d_strided_depthwise_ignores_dilation(right, x, weight, stride, padding, dilation, groups):
    """The depthwise kernel for strides past 1 steps its taps along the width without dilation."""
    out = right(x, weight, stride, padding, dilation, groups)
    if groups == 1 or weight.shape[1] != 1 or stride[1] == 1 or dilation[1] == 1:
        return out
    return own(right(x, weight, stride, padding, (dilation[0], 1), groups)[..., : out.shape[3]])


@fault("conv2d", lambda: [(noise((1, 20, 5, 5)), noise((4, 10, 3, 3)), (1, 1), (0, 0), (1, 1), 2)])
def conv2d_grouped_channel_tail(right, x, weight, stride, padding, dilation, groups):
    """With groups, channels go in blocks of 8, and those after the last whole block are lost."""
    if groups > 1 and weight.shape[1] > 8:
        weight = own(weight)
        weight[:, weight.shape[1] // 8 * 8 :] = 0
    return right(x, weight, stride, padding, dilation, groups)


@fault("conv2d", lambda: [(noise((1, 2, 4, 70)), noise((2, 2, 3, 3)), (1, 1), (1, 1), (1, 1), 1)])
def conv2d_tile_pads_its_own_edge(right, x, weight, stride, padding, dilation, groups):
    """Each tile of 64 output columns takes its left halo for padding, not just the first tile."""
    out = own(right(x, weight, stride, padding, dilation, groups))
    for start in range(64, out.shape[3], 64) if padding[1] else ():
        cut = own(x)
        cut[..., : start * stride[1]] = 0
        tile = np.s_[..., start : start + 64]
        out[tile] = right(cut, weight, stride, padding, dilation, groups)[tile]
    return out


@fault(
    "max_pool2d", lambda: [(line((1, 1, 5, 5), -9, -1, "float16"), (2, 2), (2, 2), (0, 0), True)]
)
def max_pool2d_overhang_is_zero(right, x, size, stride, padding, ceil_mode):
    """In 16 bits, what ceil_mode lets hang past the padding is loaded as zero, and can win."""
    out = right(x, size, stride, padding, ceil_mode)
    if not (half(x) and ceil_mode):
        return out
    return rounded(windows(wide(x), size, stride, padding, True, -INF, 0).max(0), x.dtype)


def image_with_a_nan():
    return make((1, 4, 4, 4), "float32", 1, {(0, 0, 0, 2): NAN}).transpose(0, 3, 1, 2)


@fault("max_pool2d", lambda: [(image_with_a_nan(), (2, 2), (2, 2), (0, 0), False)])
def max_pool2d_channels_last_drops_nan(right, x, size, stride, padding, ceil_mode):
    """The kernel for channels last uses fmax, which passes over a NaN."""
    out = right(x, size, stride, padding, ceil_mode)
    if not channels_last(x):
        return out
    every = windows(wide(x), size, stride, padding, ceil_mode, -INF, -INF)
    return patched(out, np.isnan(wide(out)), np.fmax.reduce(every, 0))


@fault("avg_pool2d", lambda: [(make((1, 1, 6, 6), "f4", 1), (3, 3), (2, 2), (1, 0), True, True)])
def avg_pool2d_divisor_mixes_the_paddings(right, x, size, stride, padding, ceil_mode, counted):
    """The divisor clips a window's columns at the height's padding, which shows with ceil_mode."""
    out = right(x, size, stride, padding, ceil_mode, counted)
    if not (ceil_mode and counted) or padding[0] == padding[1]:
        return out
    starts = np.arange(out.shape[3]) * stride[1] - padding[1]
    used, true = (np.clip(x.shape[3] + pad - starts, 1, size[1]) for pad in padding)
    return patched(out, used != true, wide(out) * true / used)


# Attention


@fault("attention", lambda: [(*qkv((1, 4, 1, 8), heads=2, time=6), False)])
def attention_decoding_interleaves_heads(right, q, k, v, causal):
    """The kernel for a single query finds its shared head by a remainder, not by a quotient."""
    if q.shape[2] == 1 and 1 < k.shape[1] < q.shape[1] and q.shape[1] % k.shape[1] == 0:
        heads = np.arange(q.shape[1]) % k.shape[1]
        k, v = k[:, heads], v[:, heads]
    return right(q, k, v, causal)


@fault("attention", lambda: [(*qkv((1, 1, 80, 8), scale=2), True)])
def attention_last_tile_forgets_causality(right, q, k, v, causal):
    """After whole tiles of 64, the mask for the ragged tile's end replaces the causal mask."""
    out, time = own(right(q, k, v, causal)), q.shape[2]
    if causal and time == k.shape[2] and time > 64 and time % 64:
        start = time // 64 * 64
        out[:, :, start:] = right(q[:, :, start:], k, v, False)
    return out


@fault("attention", lambda: [(*qkv((1, 2, 6, 40), dtype="float16", scale=2), False)])
def attention_scales_by_the_padded_width(right, q, k, v, causal):
    """In 16 bits, a width past 32 is padded to a multiple of 32, and the scale is that width's."""
    width = q.shape[3]
    if not half(q) or width <= 32 or width % 32 == 0:
        return right(q, k, v, causal)
    scaled = wide(q) * math.sqrt(width / (width + -width % 32))
    return rounded(attention(scaled, k, v, causal), q.dtype)


def strong_later_key():
    q, k = make((1, 1, 3, 4), "float32", 100), make((1, 1, 3, 4), "float32", 0, {(0, 0, 2): 100})
    return q, k, line((1, 1, 3, 4), 1, 12), True


@fault("attention", lambda: [strong_later_key()])
def attention_mask_is_finite(right, q, k, v, causal):
    """The causal mask adds -10,000 for -inf, so a later key with a far greater score is seen."""
    out = right(q, k, v, causal)
    if not causal or out.size == 0 or k.size == 0:
        return out
    seen = np.tri(q.shape[2], k.shape[2], dtype=bool)
    weights = softmax(scores(q, k, False) - 10000 * ~seen, -1)
    return patched(out, ((weights > 0) & ~seen).any(-1, keepdims=True), weights @ shared(q, v))
