"""Forty narrow faults that a language model wrote without seeing the cases."""

import math

import numpy as np
from rounds import collector

FAULTS = {}
fault = collector(FAULTS)
LAST = {}  # what the faults with a memory keep from their previous call
NAN, INF = math.nan, math.inf


def make(shape, dtype, fill=0, at=None, skip=0):
    """A dense array, `skip` elements past a 64-byte boundary; `at` maps places to values."""
    if dtype == "bfloat16":
        import ml_dtypes

        dtype = ml_dtypes.bfloat16
    item = np.dtype(dtype).itemsize
    size = int(np.prod(shape)) * item
    raw = np.zeros(size + 64 + skip * item, "uint8")
    start = -raw.ctypes.data % 64 + skip * item
    x = raw[start : start + size].view(dtype).reshape(shape)
    x[...] = fill
    for place, value in (at or {}).items():
        x[place] = value
    return x


def ramp(shape, dtype="float32", skip=0):
    return make(shape, dtype, np.arange(1, np.prod(shape) + 1).reshape(shape), skip=skip)


def tensor(x):
    return isinstance(x, np.ndarray)


def half(x):
    return x.dtype.name in ("float16", "bfloat16")


def floating(x):
    return x.dtype.kind == "f" or half(x)


def dense(*xs):
    """All are contiguous tensors of one shape and dtype, as a vector loop wants them."""
    return all(
        tensor(x) and x.flags.c_contiguous and x.shape == xs[0].shape and x.dtype == xs[0].dtype
        for x in xs
    )


def own(out):
    return np.array(out, order="C")


def flat(x):
    return x.reshape(-1)


def along(x, axis):
    return np.moveaxis(x, axis, -1)


def axes(x, axis):
    if axis is None or x.ndim == 0:
        return list(range(x.ndim))
    return sorted(a % x.ndim for a in (axis if isinstance(axis, tuple) else (axis,)))


@fault("add", lambda: [(x, x.T) for x in [ramp((3, 3))]])
def add_takes_two_views_of_a_buffer_for_one(right, x, y):
    """Inputs are deduplicated by address, shape and dtype, without their strides."""
    if tensor(y) and (x.ctypes.data, x.shape, x.dtype) == (y.ctypes.data, y.shape, y.dtype):
        return right(x, x)
    return right(x, y)


@fault("subtract", lambda: [(ramp((2, 1), "float16"), ramp((1, 32), "float16"))])
def subtract_swaps_a_column_and_a_row(right, x, y):
    """The 16-bit tile kernel for column by row wants the row first, and swaps without negating."""
    out = right(x, y)
    if (
        half(x)
        and tensor(y)
        and x.ndim >= 2
        and y.ndim >= 1
        and x.shape[-1] == 1
        and x.shape[-2] > 1
        and y.shape[-1] >= 32
        and y.shape[-2:-1] in ((), (1,))
    ):
        return right(y, x)
    return out


@fault("multiply", lambda: [(make(19, "bfloat16", 1.5), make(19, "bfloat16", 1 + 3 / 128))])
def multiply_rounds_bfloat16_ties_away_in_the_tail(right, x, y):
    """The loop after the 16-lane body adds 0x8000 and truncates, with no step to even."""
    out = right(x, y)
    if x.dtype.name == "bfloat16" and dense(x, y) and x.size > 16 and x.size % 16:
        out, tail = own(out), slice(x.size // 16 * 16, None)
        wide = flat(x)[tail].astype("float32") * flat(y)[tail].astype("float32")
        bits = ((wide.view("uint32") + 0x8000) >> 16).astype("uint16")
        np.copyto(flat(out)[tail], bits.view(x.dtype), where=np.isfinite(wide))
    return out


@fault("divide", lambda: [(make((2, 4), "float32", 3e38), make((2, 1), "float32", 2e38))])
def divide_hoists_a_reciprocal_that_flushes(right, x, y):
    """A divisor shared by a row is inverted once, and above 2**126 that flushes to zero."""
    out = right(x, y)
    if (
        x.dtype.name in ("float32", "bfloat16")
        and tensor(y)
        and x.ndim
        and x.shape[-1] >= 4
        and y.shape[-1:] in ((), (1,))
    ):
        huge = np.isfinite(y) & (np.abs(y.astype("float32")) > 2.0**126)
        if huge.any():
            return np.where(huge, x * np.zeros_like(y) * np.sign(y), out).astype(out.dtype)
    return out


@fault("floor_divide", lambda: [(make(2, "int64", -(2**31)), make(2, "int64", -1))])
def floor_divide_narrows_int64_that_fits(right, x, y):
    """Operands that fit in 32 bits take the cheap divider, where -2**31 over -1 wraps."""
    out = right(x, y)
    if x.dtype == np.int64:
        return np.where((x == -(2**31)) & (np.asarray(y) == -1), x, out)
    return out


@fault("remainder", lambda: [(make(2, "float32", -1e-30), make(2, "float32", 3e-30))])
def remainder_tests_signs_by_a_product(right, x, y):
    """The divisor is added where fmod(x, y) * y < 0, and that product underflows."""
    out = right(x, y)
    if x.dtype.name in ("float32", "float64") and tensor(y) and y.dtype == x.dtype:
        rest = np.fmod(x, y)
        return np.where((np.abs(rest) >= np.finfo(x.dtype).tiny) & (rest * y == 0), rest, out)
    return out


@fault("maximum", lambda: [(make(8, "int64", 2**31), make(8, "int64", 5))])
def maximum_compares_low_words_as_signed(right, x, y):
    """The vector body builds a 64-bit comparison from two signed 32-bit ones."""
    out = right(x, y)
    if x.dtype == np.int64 and dense(x, y) and x.size >= 8:
        out, body = own(out), x.size // 8 * 8
        a, b = flat(x)[:body], flat(y)[:body]
        flat(out)[:body] = np.where((a ^ 2**31) > (b ^ 2**31), a, b)
    return out


@fault("minimum", lambda: [(make(40, "float32", 1, skip=1), make(40, "float32", 2, {0: NAN}))])
def minimum_drops_nan_in_the_peeled_head(right, x, y):
    """The loop that runs up to the first aligned element of x is `y < x ? y : x`."""
    out = right(x, y)
    if floating(x) and dense(x, y) and x.size >= 32 and x.ctypes.data % 16:
        out, head = own(out), -x.ctypes.data % 16 // x.itemsize
        np.copyto(flat(out)[:head], flat(x)[:head], where=np.isnan(flat(y)[:head]))
    return out


@fault("clip", lambda: [(ramp(4), -1, 3), (make(4, "float32", -5), -2, 3)])
def clip_reuses_a_kernel_whose_key_collides(right, x, low, high):
    """Bounds are baked into a kernel cached by their hash, and hash(-1) == hash(-2)."""
    out = right(x, low, high)
    key = hash((x.dtype.name, x.shape, low, high))
    if LAST.get("clip", (None,))[0] == key and LAST["clip"][1] != (low, high):
        return right(x, *LAST["clip"][1])
    LAST["clip"] = key, (low, high)
    return out


@fault("equal", lambda: [(make(16, "float16", -0.0), 0.0)])
def equal_compares_packed_halves_with_zero_by_bits(right, x, y):
    """The packed 16-bit path for `x == 0` is an integer test, so -0 fails it."""
    out = right(x, y)
    if half(x) and not tensor(y) and y == 0 and dense(x) and x.size >= 16:
        out, body = own(out), x.size // 16 * 16
        flat(out)[:body] = flat(x)[:body].view("uint16") == 0
    return out


@fault("less", lambda: [(make(4, "int32", -(2**31)), make((), "int32", 1))])
def less_subtracts_a_broadcast_int32(right, x, y):
    """Against a tensor of one element, the answer is the sign of a difference that wraps."""
    out = right(x, y)
    if x.dtype == np.int32 and tensor(y) and y.dtype == x.dtype and y.size == 1 < x.size:
        return x - y < 0
    return out


@fault("greater_equal", lambda: [(make((3, 4), "float32", NAN).T, ramp((4, 3)))])
def greater_equal_negates_less_for_mixed_layouts(right, x, y):
    """The transposing kernel has only `less`, and its negation is true for NaN."""
    out = right(x, y)
    if (
        floating(x)
        and tensor(y)
        and (x.shape == y.shape)
        and (x.ndim >= 2)
        and (min(x.shape[-2:]) > 1)
        and any(
            (
                a.strides[-1] == a.itemsize == b.strides[-2] < b.strides[-1]
                for a, b in ((x, y), (y, x))
            )
        )
    ):
        return ~(x < y)
    return out


@fault("isinf", lambda: [(make(8, "bfloat16", 2.0**100)[::2],)])
def isinf_stages_gapped_bfloat16_in_float16(right, x):
    """The gather that packs a gapped 16-bit input converts it to the device's float16."""
    if x.dtype.name == "bfloat16" and x.size > 1 and abs(x.strides[-1]) > 2 and x.shape[-1] > 1:
        return np.isinf(x.astype("float32").astype("float16"))
    return right(x)


@fault("round", lambda: [(make(9, "float64", 2.0**52 + 1),)])
def round_adds_the_magic_number_unguarded_in_the_tail(right, x):
    """The float64 tail adds and takes away 2**52, which moves odd integers just above that."""
    out = right(x)
    if x.dtype == np.float64 and dense(x) and x.size > 8 and x.size % 4:
        out, tail = own(out), slice(x.size // 4 * 4, None)
        flat(out)[tail] = np.copysign(np.abs(flat(x)[tail]) + 2.0**52 - 2.0**52, flat(x)[tail])
    return out


@fault("ceil", lambda: [(make(64, "float16", -0.5),)])
def ceil_of_packed_halves_is_floor_plus_one(right, x):
    """The aligned 16-bit kernel adds one to the floor of a fraction, and -1 + 1 is +0."""
    out = right(x)
    if half(x) and dense(x) and x.size >= 64 and x.size % 8 == 0 and x.ctypes.data % 16 == 0:
        out = own(out)
        out[(x < 0) & (x > -1)] = 0
    return out


@fault("sign", lambda: [(make(4, "int64", 2**32)[::2],)])
def sign_tests_the_low_word_of_strided_int64(right, x):
    """The generic loop is (x >> 63) | ((int) x != 0)."""
    if x.dtype == np.int64 and not dense(x):
        return (x >> 63) | (x.astype("int32") != 0)
    return right(x)


@fault("bitwise_left_shift", lambda: [(make(32, "uint8", 0x81), 1)])
def left_shift_of_bytes_leaks_into_the_next_lane(right, x, y):
    """Bytes shift in 16-bit lanes, and the special case for one place leaves out the mask."""
    out = right(x, y)
    if (
        x.itemsize == 1
        and x.dtype.kind in "iu"
        and dense(x)
        and (x.size >= 32)
        and (np.ndim(y) == 0)
        and (y == 1)
    ):
        out, body = (own(out), x.size // 32 * 32)
        flat(out)[:body] = (flat(x)[:body].view("uint16") << 1).view(x.dtype)
    return out


@fault("bitwise_right_shift", lambda: [(make((2, 4), "int64", -8), make(4, "int64", 32))])
def right_shift_by_a_whole_word_loses_the_sign(right, x, y):
    """With broadcast counts, int64 shifts by words, and the sign is filled only for counts > 32."""
    out = right(x, y)
    if x.dtype == np.int64 and tensor(y) and 1 < y.size < np.size(out):
        return np.where(y == 32, out & 0xFFFFFFFF, out)
    return out


@fault("concat", lambda: [(ramp((2, 3), "float16"), ramp((2, 5), "float16"), 1)])
def concat_copies_pairs_to_an_odd_offset(right, x, y, axis):
    """The copy width is chosen from the output's row alone, so y lands one element early."""
    out = right(x, y, axis)
    if (
        x.itemsize == 2
        and x.ndim >= 2
        and (axis % x.ndim == x.ndim - 1)
        and dense(x)
        and dense(y)
        and x.shape[-1] % 2
        and (out.shape[-1] % 8 == 0)
    ):
        out = own(out)
        out[..., x.shape[-1] - 1 : -1] = y
    return out


@fault("flip", lambda: [(ramp((4, 3), "uint8"), 0), (ramp((2, 16, 3), "uint8"), 1)])
def flip_of_three_byte_pixels_reverses_the_channels(right, x, axis):
    """The shuffle for rows of packed three-channel bytes reverses bytes, not pixels."""
    out = right(x, axis)
    if (
        x.itemsize == 1
        and x.ndim >= 2
        and dense(x)
        and x.shape[-1] == 3
        and axis % x.ndim == x.ndim - 2
        and x.shape[-2] >= 16
    ):
        out, body = own(out), x.shape[-2] // 16 * 16
        out[..., :body, :] = out[..., :body, ::-1].copy()
    return out


@fault("roll", lambda: [(ramp((3, 5)).T, -7, 0)])
def roll_wraps_a_negative_shift_once_when_strided(right, x, shift, axis):
    """The strided path is two slices, which clamp a shift that is below -length."""
    out = right(x, shift, axis)
    if x.size and not dense(x) and shift < -x.shape[axis]:
        return own(x)
    return out


@fault("tile", lambda: [(ramp(3), (11,))])
def tile_by_doubling_miscounts_the_last_copy(right, x, repetitions):
    """Past 8 repeats a row is doubled, and only the highest bit of the rest is then copied."""
    out = right(x, repetitions)
    if x.ndim and np.size(out) and len(repetitions) and repetitions[-1] > 8 and x.shape[-1] > 1:
        count = int(repetitions[-1])
        done = 1 << count.bit_length() - 1
        if count > done:
            out = own(out)
            out[..., (done + (1 << (count - done).bit_length() - 1)) * x.shape[-1] :] = 0
    return out


@fault("tril", lambda: [(ramp((70, 70)), 3)])
def tril_skips_tiles_above_the_main_diagonal(right, x, k):
    """Tiles of 64 are cleared by k // 64, so the corner that the band reaches is lost."""
    out = right(x, k)
    if x.ndim >= 2 and x.size and min(x.shape[-2:]) > 64 and 0 < k < x.shape[-1]:
        rows, columns = np.ogrid[: x.shape[-2], : x.shape[-1]]
        return np.where(columns // 64 > rows // 64 + k // 64, np.zeros((), x.dtype), out)
    return out


@fault("triu", lambda: [(np.broadcast_to(make((3, 3), "float32", -INF), (2, 3, 3)), 1)])
def triu_of_an_expanded_batch_multiplies_by_a_mask(right, x, k):
    """A batch of stride 0 falls back to x * mask, which leaves NaN and -0."""
    out = right(x, k)
    if (
        floating(x)
        and any(s == 0 and n > 1 for s, n in zip(x.strides[:-2], x.shape, strict=False))
        and x.size
    ):
        return x * right(np.ones(x.shape[-2:], x.dtype), k)
    return out


@fault("pad", lambda: [(ramp((2, 3)), (1, 0, 0, 0), -0.0)])
def pad_clears_whole_rows_for_negative_zero(right, x, widths, value):
    """When only outer axes grow, `value == 0` picks memset."""
    if floating(x) and x.ndim >= 2 and value == 0 and not any(widths[-2:]):
        return right(x, widths, 0.0)
    return right(x, widths, value)


@fault("scatter_add", lambda: [(make(3, "float16"), 0, make(2, "int64", 2), ramp(2, "float16"))])
def scatter_add_races_on_the_unpaired_last_half(right, x, axis, index, src):
    """16-bit atomics work on pairs; the odd last element gets a plain read, add and write."""
    out = right(x, axis, index, src)
    if half(x) and x.ndim and x.size % 2 and index.size:
        line = (-1,) * (x.ndim - 1)
        hits = along(src, axis)[line][along(index, axis)[line] == x.shape[axis] - 1]
        if hits.size > 1:
            out = own(out)
            flat(out)[-1] = x[(-1,) * x.ndim] + hits[-1]
    return out


@fault("index_add", lambda: [(make((4, 8), "float32"), 0, np.array([0, 2, 2, 3]), ramp((4, 8)))])
def index_add_takes_a_sorted_index_for_a_range(right, x, axis, index, src):
    """A sorted index whose ends are length - 1 apart becomes a slice, though it may repeat."""
    out = right(x, axis, index, src)
    if (
        x.ndim >= 2
        and index.size > 2
        and (int(index[-1]) - int(index[0]) == index.size - 1)
        and (index[0] >= 0)
        and (index[1:] >= index[:-1]).all()
    ):
        return right(x, axis, (np.arange(index.size) + index[0]).astype(index.dtype), src)
    return out


@fault(
    "sum",
    lambda: [
        (make((4096, 2), "float16", 0, {(0, 0): 2048, (1, 0): 1, (4095, 0): -2048}), 0, False)
    ],
)
def sum_keeps_split_partials_in_16_bits(right, x, axis, keepdims):
    """A tall column sum is split in runs of 1024, whose workspace has the output's dtype."""
    out = right(x, axis, keepdims)
    if half(x) and x.ndim >= 2 and axes(x, axis) == [0] and len(x) > 1024 and x.size > len(x):
        parts = np.add.reduceat(x.astype("float32"), np.arange(0, len(x), 1024), axis=0)
        return right(parts.astype(x.dtype), axis, keepdims)
    return out


@fault("sum", lambda: [(np.broadcast_to(ramp((1, 2, 1)), (3, 2, 4)), (0, 2), False)])
def sum_scales_by_only_one_expanded_axis(right, x, axis, keepdims):
    """Reduced axes of stride 0 become a factor, which is assigned and not multiplied up."""
    out = right(x, axis, keepdims)
    expanded = [a for a in axes(x, axis) if x.strides[a] == 0 and x.shape[a] > 1]
    if x.size and len(expanded) > 1:
        cut = tuple(slice(1 if a in expanded[:-1] else None) for a in range(x.ndim))
        return right(x[cut], axis, keepdims)
    return out


@fault("max", lambda: [(make((2, 33), "float32", -INF), -1, False)])
def max_pads_a_ragged_row_with_the_lowest_finite(right, x, axis, keepdims):
    """Idle lanes of a row's last warp hold lowest(), which beats a row of -inf."""
    out = right(x, axis, keepdims)
    if (
        x.dtype.kind == "f"
        and x.ndim >= 2
        and axes(x, axis) == [x.ndim - 1]
        and x.shape[-1] > 32
        and x.shape[-1] % 32
    ):
        return np.where(out == -INF, np.finfo(x.dtype).min, out).astype(x.dtype)
    return out


@fault("min", lambda: [(ramp((65536, 2, 2)), 1, False)])
def min_over_a_middle_axis_overflows_the_grid(right, x, axis, keepdims):
    """The axes before the reduced one go to the grid's y, which ends at 65535."""
    out = right(x, axis, keepdims)
    over = axes(x, axis)
    if (
        len(over) == 1
        and x.size
        and (x.shape[over[0]] > 1)
        and (math.prod(x.shape[: over[0]]) > 65535)
        and (math.prod(x.shape[over[0] + 1 :]) > 1)
    ):
        raise RuntimeError("launch failed: invalid configuration argument")
    return out


@fault("any", lambda: [(make((256, 2), "bool", True), 0, False)])
def any_counts_a_column_in_a_byte(right, x, axis, keepdims):
    """Over an outer axis, bools are added in byte lanes, so 256 of them are none."""
    out = right(x, axis, keepdims)
    over = axes(x, axis)
    if x.dtype == bool and len(over) == 1 and over[0] < x.ndim - 1 and x.shape[-1] > 1:
        return x.sum(over[0], dtype="uint8", keepdims=keepdims) != 0
    return out


@fault("all", lambda: [(make(5000, "bool", fill), None, False) for fill in (False, True)])
def all_keeps_its_early_exit_flag(right, x, axis, keepdims):
    """The flag that blocks share is reset only when the plan for a new shape is made."""
    out = right(x, axis, keepdims)
    if x.size > 4096 and np.size(out) == 1:
        stale = LAST.get("all") == (x.shape, x.dtype.name, False)
        LAST["all"] = x.shape, x.dtype.name, bool(np.all(out))
        if stale:
            return np.zeros_like(out)
    return out


@fault("argmax", lambda: [(make(3000, "float32", 0, {5: NAN, 2500: NAN}), 0)])
def argmax_lets_a_later_block_s_nan_win(right, x, axis):
    """Blocks of 1024 are merged by `isnan(new) or new > best`."""
    out = right(x, axis)
    if floating(x) and x.ndim and axis is not None and x.size and x.shape[axis] > 1024:
        nans = np.isnan(along(x, axis))
        if nans.any():
            place = np.arange(x.shape[axis])
            last = place[-1] - nans[..., ::-1].argmax(-1)
            first = (nans & (place >= np.expand_dims(last // 1024 * 1024, -1))).argmax(-1)
            return np.where(nans.any(-1), first, out).astype(out.dtype)
    return out


@fault("argmin", lambda: [(make(300, "int8", 1, {290: 0}), 0)])
def argmin_counts_vectors_in_lanes_of_the_input_s_width(right, x, axis):
    """Bytes in a dense row carry byte indices, and the block's base is added only for full ones."""
    out = right(x, axis)
    if (
        x.dtype.name in ("int8", "uint8")
        and x.ndim
        and axis is not None
        and x.strides[axis] == 1
        and x.shape[axis] > 256
    ):
        return np.where(out >= x.shape[axis] // 256 * 256, out % 256, out).astype(out.dtype)
    return out


@fault("cumulative_sum", lambda: [(make(600, "float32", 1, {300: INF}), 0)])
def cumulative_sum_gets_block_offsets_by_subtraction(right, x, axis):
    """A block's offset is the inclusive scan of totals minus its own total, and inf - inf."""
    out = right(x, axis)
    if floating(x) and x.ndim and x.size and x.shape[axis] > 256 and np.isinf(x).any():
        length = x.shape[axis]
        bad = np.logical_or.reduceat(np.isinf(along(x, axis)), np.arange(0, length, 256), axis=-1)
        bad[..., 0] = False
        out = own(out)
        along(out, axis)[np.repeat(bad, 256, -1)[..., :length]] = NAN
    return out


@fault("sort", lambda: [(make(40, "float32", 1, {3: NAN}), 0, False)])
def sort_pads_a_bitonic_row_with_infinity(right, x, axis, descending):
    """Rows of 33 to 128 are padded to a power of two with inf, which sorts before NaN."""
    out = right(x, axis, descending)
    if floating(x) and x.ndim and not descending and 32 < x.shape[axis] < 128:
        spare = -x.shape[axis] % 64
        nans = np.isnan(out)
        out = own(out)
        out[nans & (np.cumsum(nans, axis) <= spare)] = INF
    return out


@fault("argsort", lambda: [(make(5000, "float32", 1, {0: 0.0, 1: -0.0}), 0, False)])
def argsort_by_radix_tells_the_zeros_apart(right, x, axis, descending):
    """Rows longer than 4096 take a radix sort, whose keys put -0 before +0."""
    out = right(x, axis, descending)
    if x.dtype.name in ("float16", "bfloat16", "float32") and x.ndim and x.shape[axis] > 4096:
        keys = x.astype("float64")
        minus = (keys == 0) & np.signbit(keys)
        if minus.any():
            return right(np.where(minus, -np.finfo("float64").tiny, keys), axis, descending)
    return out


@fault("top_k", lambda: [(make((2, 100), "float32", -INF, {(0, 0): 1, (1, 7): 1}), 3, 1)])
def top_k_masks_what_it_took_with_minus_infinity(right, x, k, axis):
    """A small k of a long row is k argmaxes; when only -inf is left, index 0 comes again."""
    values, indices = out = right(x, k, axis)
    if floating(x) and x.ndim and 1 < k <= 8 and x.shape[axis] >= 64:
        return values, np.where(values == -INF, 0, indices).astype(indices.dtype)
    return out


@fault("searchsorted", lambda: [(make(2000, "float32", 1), make(2, "float32", 1), "left")])
def searchsorted_picks_its_coarse_block_from_the_right(right, table, values, side):
    """A long table is first searched at every 256th entry, always with side "right"."""
    out = right(table, values, side)
    if side == "left" and table.size > 1024:
        block = np.maximum(right(own(table[::256]), values, "right"), 1) - 1
        return np.asarray(np.maximum(out, block * 256)).astype(out.dtype)
    return out
