"""Forty faulty kernels, five for each operation. Each is wrong only under a narrow condition.

Where a real kernel would leave its output unwritten, or read outside an operand, these give zeros.
"""

import math

import numpy as np
import right_kernels as right
from numpy.lib.stride_tricks import as_strided
from right_kernels import f32, row_max, row_sum

FAULTS = {}


def fault(name):
    """Register a kernel under a name of the form "operation-what-is-wrong"."""

    def register(kernel):
        FAULTS[name] = (name.split("-")[0], right.quiet(kernel))
        return kernel

    return register


def as_rows(x):
    return x.reshape(math.prod(x.shape[:-1]), x.shape[-1])


def bits(x):
    return x.view(f"u{x.itemsize}")


def misread(x, strides):
    """What a kernel loads from the address of x if it takes these for the strides, in bytes."""
    if x.size == 0 or tuple(strides) == x.strides:
        return x
    reach = [(n - 1) * stride // x.itemsize for n, stride in zip(x.shape, x.strides, strict=True)]
    lowest = bits(x)[tuple(slice(-1, None) if r < 0 else slice(1) for r in reach)]
    memory = as_strided(lowest, (sum(map(abs, reach)) + 1,), (x.itemsize,))
    at = -sum(r for r in reach if r < 0)
    for index, stride in zip(np.indices(x.shape, sparse=True), strides, strict=True):
        at = at + index * (stride // x.itemsize)
    inside = (at >= 0) & (at < memory.size)
    return np.where(inside, memory[np.where(inside, at, 0)], 0).view(x.dtype)


# swiglu


@fault("swiglu-exp-overflows")
def swiglu_exp_overflows(gate, up):
    """The sigmoid is exp(g) / (1 + exp(g)), which is NaN for a gate above 88."""
    g = f32(gate)
    e = np.exp(g)
    return (g * (e / (1 + e)) * f32(up)).astype(gate.dtype)


@fault("swiglu-grid-limit")
def swiglu_grid_limit(gate, up):
    """One block for each row, on a grid axis that is clamped to 65535 with no loop."""
    out = as_rows(right.swiglu(gate, up))
    out[65535:] = 0
    return out.reshape(gate.shape)


@fault("swiglu-shared-row-stride")
def swiglu_shared_row_stride(gate, up):
    """Both operands are walked with the row stride of the gate."""
    g, u = as_rows(gate), as_rows(up)
    if g.strides[1] == u.strides[1] == g.itemsize:
        u = misread(u, g.strides)
    return right.swiglu(g, u).reshape(gate.shape)


@fault("swiglu-product-in-half")
def swiglu_product_in_half(gate, up):
    """gate * up is formed first in the storage type, and overflows though the result fits."""
    product = (f32(gate) * f32(up)).astype(gate.dtype)
    return (f32(product) * right.sigmoid(f32(gate))).astype(gate.dtype)


@fault("swiglu-misaligned-vector-load")
def swiglu_misaligned_vector_load(gate, up):
    """The path with 16-byte loads is chosen by the length alone, and traps on an offset view."""
    for each in (gate, up):
        vectorised = each.size and each.flags.c_contiguous and each.shape[-1] % 8 == 0
        if vectorised and each.ctypes.data % 16:
            raise RuntimeError("misaligned address")
    return right.swiglu(gate, up)


# rms_norm


def normalise(x, weight, mean_square):
    return (f32(x) / np.sqrt(mean_square) * f32(weight)).astype(x.dtype)


@fault("rms_norm-square-in-half")
def rms_norm_square_in_half(x, weight, eps):
    """Elements are squared before they are widened, so float16 overflows from 256 on."""
    squares = f32((f32(x) ** 2).astype(x.dtype))
    return normalise(x, weight, row_sum(squares) / x.shape[-1] + eps)


@fault("rms_norm-eps-in-half")
def rms_norm_eps_in_half(x, weight, eps):
    """eps is passed in the storage type, where 1e-6 is a coarse float16 subnormal."""
    return right.rms_norm(x, weight, float(x.dtype.type(eps)))


@fault("rms_norm-weight-stride-ignored")
def rms_norm_weight_stride_ignored(x, weight, eps):
    """The input is made contiguous but the weight is not."""
    return right.rms_norm(x, misread(weight, (weight.itemsize,)), eps)


@fault("rms_norm-partial-warp-dropped")
def rms_norm_partial_warp_dropped(x, weight, eps):
    """The block of min(n, 1024) threads adds up threads // 32 warps, and misses a partial one."""
    n = x.shape[-1]
    counted = n // 32 * 32 if 32 < n < 1024 else n
    return normalise(x, weight, row_sum(f32(x[..., :counted]) ** 2) / n + eps)


@fault("rms_norm-input-overwritten")
def rms_norm_input_overwritten(x, weight, eps):
    """Scales its float32 working copy in place, which for dense float32 is the input itself."""
    y = np.ascontiguousarray(x, dtype=np.float32)
    y /= np.sqrt(row_sum(y * y) / x.shape[-1] + eps)
    return (y * f32(weight)).astype(x.dtype)


# softmax


@fault("softmax-masked-first-block")
def softmax_masked_first_block(x):
    """The online update takes -inf from -inf when a row's first block of 128 is all masked."""
    out = right.softmax(x)
    return np.where(row_max(f32(x[..., :128])) == -np.inf, np.nan, f32(out)).astype(x.dtype)


@fault("softmax-padding-in-max")
def softmax_padding_in_max(x):
    """Lanes that pad a row to a power of two load zero and take part in the maximum."""
    y, n = f32(x), x.shape[-1]
    peak = np.maximum(row_max(y), 0) if n & (n - 1) else row_max(y)
    weights = np.exp(y - peak)
    return (weights / row_sum(weights)).astype(x.dtype)


@fault("softmax-exponent-wraps")
def softmax_exponent_wraps(x):
    """The fast exp clamps to -104, but its 2**n, made by a shift, holds only down to -88."""
    y = f32(x)
    y -= row_max(y)
    n = np.rint(np.maximum(y, -104) * math.log2(math.e))
    wrapped = ((n.astype(np.int32) + 127) << 23).view(np.float32)
    weights = np.where((n < -127) & np.isfinite(y), wrapped, np.exp(y))
    return (weights / row_sum(weights)).astype(x.dtype)


@fault("softmax-last-chunk-not-rescaled")
def softmax_last_chunk_not_rescaled(x):
    """After whole chunks of 4096, the remainder raises the maximum but leaves the old sum."""
    y = f32(x)
    whole = x.shape[-1] // 4096 * 4096
    head, weights = y[..., :whole], np.exp(y - row_max(y))
    total = row_sum(np.exp(head - row_max(head))) + row_sum(weights[..., whole:])
    return (weights / total).astype(x.dtype)


@fault("softmax-scaled-before-shift")
def softmax_scaled_before_shift(x):
    """Multiplies by log2(e) before it takes off the maximum, so a large offset costs digits."""
    y = f32(x) * math.log2(math.e)
    weights = np.exp2(y - row_max(y))
    return (weights / row_sum(weights)).astype(x.dtype)


# int8_matmul


@fault("int8_matmul-negated-minimum")
def int8_matmul_negated_minimum(x, weight, scale):
    """The one-row path moves the sign of x onto the weight in int8, where -(-128) is -128."""
    if len(x) != 1:
        return right.int8_matmul(x, weight, scale)
    return right.int8_matmul(np.abs(x), np.where(f32(x) < 0, -weight, weight), scale)


@fault("int8_matmul-split-k-remainder")
def int8_matmul_split_k_remainder(x, weight, scale):
    """A long reduction over few rows is split in four parts of k // 4, and the rest is lost."""
    m, k = x.shape
    if m <= 16 and k >= 2048:
        k -= k % 4
    return right.int8_matmul(x[:, :k], weight[:, :k], scale)


@fault("int8_matmul-short-tile-group")
def int8_matmul_short_tile_group(x, weight, scale):
    """Tiles of 64 are swizzled in groups of 8 rows, with no care for a short last group."""
    out = right.int8_matmul(x, weight, scale)
    down, across = (-(-n // 64) for n in out.shape)
    if down <= 8 or across == 0:
        return out
    group, within = np.divmod(np.arange(down * across), 8 * across)
    done = np.zeros((down + 8, across), dtype=bool)
    done[group * 8 + within % 8, within // 8] = True
    out[~done.repeat(64, 0).repeat(64, 1)[: len(x), : len(weight)]] = 0
    return out


@fault("int8_matmul-narrowed-before-scale")
def int8_matmul_narrowed_before_scale(x, weight, scale):
    """The accumulator is cast to the output type before it is scaled, and overflows float16."""
    return (f32((f32(x) @ f32(weight).T).astype(x.dtype)) * scale).astype(x.dtype)


@fault("int8_matmul-square-layout-guess")
def int8_matmul_square_layout_guess(x, weight, scale):
    """A column-major weight is unwrapped, then told apart by shape, which fails if it is square."""
    stored = weight.T if weight.flags.f_contiguous else weight
    fits = stored.shape == (len(scale), x.shape[1])
    return right.int8_matmul(x, stored if fits else stored.T, scale)


# embedding


@fault("embedding-ids-in-16-bits")
def embedding_ids_in_16_bits(table, ids):
    """Ids are staged as uint16, and wrap in a vocabulary of more than 65536."""
    return right.embedding(table, ids.astype(np.uint16))


@fault("embedding-one-hot-product")
def embedding_one_hot_product(table, ids):
    """A small table is gathered by a one-hot product, so an infinity in any row spreads as NaN."""
    if len(table) > 64:
        return right.embedding(table, ids)
    one_hot = f32(ids[..., None] == np.arange(len(table)))
    return (one_hot @ f32(table)).astype(table.dtype)


@fault("embedding-ids-in-memory-order")
def embedding_ids_in_memory_order(table, ids):
    """Column-major ids pass the check for density and are then read as row-major."""
    if ids.flags.f_contiguous:
        ids = ids.ravel(order="K").reshape(ids.shape)
    return right.embedding(table, ids)


@fault("embedding-run-judged-by-ends")
def embedding_run_judged_by_ends(table, ids):
    """Ids are copied as one consecutive run whenever the first and the last fit one."""
    flat = ids.ravel()
    if flat.size and flat[-1] - flat[0] == flat.size - 1:
        ids = np.arange(flat[0], flat[-1] + 1).reshape(ids.shape)
    return right.embedding(table, ids)


@fault("embedding-odd-half-dropped")
def embedding_odd_half_dropped(table, ids):
    """Rows longer than a block of 1024 are copied by 32-bit words, which loses an odd last half."""
    out = right.embedding(table, ids)
    d = table.shape[1]
    if d > 1024 and d * table.itemsize % 4:
        out[..., -1] = 0
    return out


# rope


@fault("rope-sorted-taken-as-consecutive")
def rope_sorted_taken_as_consecutive(x, positions, cos, sin, interleaved):
    """The prefill path takes rising positions for consecutive ones, and ignores gaps."""
    if len(positions) > 1 and (np.diff(positions) > 0).all():
        positions = positions[0] + np.arange(len(positions))
    return right.rope(x, positions, cos, sin, interleaved)


@fault("rope-sin-with-cos-strides")
def rope_sin_with_cos_strides(x, positions, cos, sin, interleaved):
    """Only the strides of the cosine table are passed, and they serve for the sines too."""
    return right.rope(x, positions, cos, misread(sin, cos.strides), interleaved)


@fault("rope-last-heads-unrotated")
def rope_last_heads_unrotated(x, positions, cos, sin, interleaved):
    """More than 8 heads are split in h // 4 blocks of 4, and the last ones stay unrotated."""
    out = right.rope(x, positions, cos, sin, interleaved)
    h = x.shape[1]
    if h > 8:
        out[:, h // 4 * 4 :] = x[:, h // 4 * 4 :]
    return out


@fault("rope-positions-in-half")
def rope_positions_in_half(x, positions, cos, sin, interleaved):
    """Positions pass through the type of x: exact to 256 in bfloat16 and to 2048 in float16."""
    rounded = np.minimum(f32(f32(positions).astype(x.dtype)), len(cos) - 1)
    return right.rope(x, rounded.astype(np.int64), cos, sin, interleaved)


@fault("rope-scalar-tail-reuses-result")
def rope_scalar_tail_reuses_result(x, positions, cos, sin, interleaved):
    """The scalar tail after 4 interleaved pairs at a time reads a member it has just rotated."""
    out = right.rope(x, positions, cos, sin, interleaved)
    done = cos.shape[1] // 4 * 4
    if interleaved:
        c, s = f32(cos[positions, None, done:]), f32(sin[positions, None, done:])
        first, second = np.s_[..., 2 * done :: 2], np.s_[..., 2 * done + 1 :: 2]
        out[second] = (f32(x[second]) * c + f32(out[first]) * s).astype(x.dtype)
    return out


# attention


def attend(weights, v, q):
    return (weights @ right.per_query_head(v, q)).astype(q.dtype)


@fault("attention-decode-drops-mask")
def attention_decode_drops_mask(q, k, v, causal):
    """A single query skips the causal mask, as if the mask were aligned to the last key."""
    return right.attention(q, k, v, causal and q.shape[2] > 1)


@fault("attention-decode-heads-tiled")
def attention_decode_heads_tiled(q, k, v, causal):
    """The single-query path maps head i to key head i % g, not to i // (h // g)."""
    if q.shape[2] == 1:
        heads = np.arange(q.shape[1]) % k.shape[1]
        k, v = k[:, heads], v[:, heads]
    return right.attention(q, k, v, causal)


@fault("attention-finite-mask")
def attention_finite_mask(q, k, v, causal):
    """The mask adds -10000, so future keys leak in when scores lie further apart than that."""
    scores = right.attention_scores(q, k, False)
    if causal:
        scores -= 10000 * f32(~np.tri(*scores.shape[-2:], dtype=bool))
    return attend(right.softmax(scores), v, q)


@fault("attention-masked-split-is-nan")
def attention_masked_split_is_nan(q, k, v, causal):
    """Few queries split over 1024 keys in parts of 256, and a wholly masked part merges as NaN."""
    if q.shape[2] > 16 or k.shape[2] <= 1024:
        return right.attention(q, k, v, causal)
    scores = right.attention_scores(q, k, causal)
    parts = np.split(scores, range(256, k.shape[2], 256), axis=-1)
    peak = row_max(scores)
    rescaled = [np.exp(part - row_max(part)) * np.exp(row_max(part) - peak) for part in parts]
    weights = np.concatenate(rescaled, axis=-1)
    return attend(weights / row_sum(weights), v, q)


@fault("attention-unnormalised-in-half")
def attention_unnormalised_in_half(q, k, v, causal):
    """The weighted sum is stored in the output type before the division, and overflows float16."""
    scores = right.attention_scores(q, k, causal)
    weights = np.exp(scores - row_max(scores))
    return (f32(attend(weights, v, q)) / row_sum(weights)).astype(q.dtype)


# residual_add


@fault("residual_add-update-lost-in-copy")
def residual_add_update_lost_in_copy(residual, x, alpha):
    """Flattens the leading axes by a reshape, and updates a copy when they cannot be merged."""
    right.residual_add(as_rows(residual), as_rows(x), alpha)


@fault("residual_add-alpha-in-half")
def residual_add_alpha_in_half(residual, x, alpha):
    """alpha is rounded to the storage type, which shows where the two terms nearly cancel."""
    right.residual_add(residual, x, float(residual.dtype.type(alpha)))


@fault("residual_add-overlapping-last-vector")
def residual_add_overlapping_last_vector(residual, x, alpha):
    """Long dense data ends with a vector of 16 moved back to fit, so the overlap is added twice."""
    right.residual_add(residual, x, alpha)
    size = residual.size
    if size > 4096 and size % 16 and residual.flags.c_contiguous and x.flags.c_contiguous:
        overlap = slice(size - 16, size - size % 16)
        right.residual_add(residual.reshape(-1)[overlap], x.reshape(-1)[overlap], alpha)


@fault("residual_add-store-past-row")
def residual_add_store_past_row(residual, x, alpha):
    """Where the row pitch has room, a last vector of 8 is stored whole and zeroes what follows."""
    right.residual_add(residual, x, alpha)
    if residual.ndim != 2 or residual.size == 0 or residual.strides[1] != residual.itemsize:
        return
    m, n = residual.shape
    padded = -(-n // 8) * 8
    if residual.strides[0] >= padded * residual.itemsize:
        as_strided(bits(residual), (m - 1, padded), residual.strides)[:, n:] = 0


@fault("residual_add-rounding-carries-out-of-nan")
def residual_add_rounding_carries_out_of_nan(residual, x, alpha):
    """bfloat16 is rounded by an integer add, which turns a GPU's NaN, 0x7FFFFFFF, into -0."""
    if residual.dtype.name != "bfloat16":
        right.residual_add(residual, x, alpha)
        return
    total = f32(residual) + alpha * f32(x)
    word = np.where(np.isnan(total), 0x7FFFFFFF, bits(total))
    bits(residual)[...] = (word + 0x7FFF + ((word >> 16) & 1)) >> 16
