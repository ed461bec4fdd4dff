"""Narrow kernel faults, written by a language model that had not seen the suite's cases."""

import numpy as np
from rounds import collector

FAULTS = {}
fault = collector(FAULTS)
LAST = {}  # what the faults with a memory keep from one call to the next
INF, NAN = float("inf"), float("nan")


def full(shape, value, dtype="float32"):
    if dtype == "bfloat16":
        import ml_dtypes

        dtype = ml_dtypes.bfloat16
    return np.full(shape, value, dtype)


def ramp(*shape, dtype="float32"):
    return np.arange(1, np.prod(shape) + 1).astype(dtype).reshape(shape)


def spike(shape, at, value, rest=0, dtype="float32"):
    x = full(shape, rest, dtype)
    x[at] = value
    return x


def of(x, *dtypes):
    return isinstance(x, np.ndarray) and x.size > 0 and x.dtype.name in dtypes


def floating(x):
    return of(x, "float16", "bfloat16", "float32", "float64")


def alike(x, y):
    return isinstance(y, np.ndarray) and x.shape == y.shape and x.dtype == y.dtype


def dense(x):
    return x.flags.c_contiguous


def transposed(x):
    return (
        x.ndim > 1
        and x.shape[-1] > 1
        and any(n > 1 and 0 < s < x.strides[-1] for n, s in zip(x.shape, x.strides, strict=False))
    )


def per_row(x, y):
    """y holds one value for each of several rows of x."""
    return (
        isinstance(y, np.ndarray)
        and x.ndim > 1
        and x.dtype == y.dtype
        and y.size > 1
        and x.shape[-1] > 1
        and y.shape == (*x.shape[:-1], 1)
    )


def body(x, lanes):
    """Which elements of a flat loop fall in whole vectors."""
    return (np.arange(x.size) < x.size - x.size % lanes).reshape(x.shape)


def cut(x, axis, *bounds):
    return x[(slice(None),) * (axis % x.ndim) + (slice(*bounds),)]


def axes(x, axis):
    named = range(x.ndim) if axis is None else axis if isinstance(axis, tuple) else (axis,)
    return [a % x.ndim for a in named] if x.ndim else []


def patch(out, where, wrong):
    out = np.array(out, order="C")
    np.copyto(out, np.asarray(wrong).astype(out.dtype), where=where)
    return out


@fault("add", lambda: [(ramp(4, 4), ramp(4, 4)), (ramp(4, 4), ramp(4, 4).T)])
def add_reuses_the_plan_of_a_dense_call(right, x, y):
    """The cached launch plan is keyed on shapes and dtype, and not on y's strides."""
    out, before = right(x, y), LAST.pop("add", None)
    if alike(x, y) and dense(x):
        if dense(y):
            LAST["add"] = x.shape, x.dtype.name
        elif y.flags.f_contiguous and before == (x.shape, x.dtype.name):
            return right(x, y.T.reshape(y.shape))
    return out


@fault("add", lambda: [(full((2, 16), 30000, "int16"), full(16, 30000, "int16"))])
def add_saturates_with_a_bias_row(right, x, y):
    """The 16-bit bias kernel comes from quantised code, and its vector body saturates."""
    out = right(x, y)
    if of(x, "int16") and of(y, "int16") and x.ndim > 1 and y.shape == x.shape[-1:] and dense(x):
        return patch(out, body(y, 16), np.clip(x.astype("int32") + y, -(2**15), 2**15 - 1))
    return out


@fault("subtract", lambda: [(ramp(3, 1), ramp(5, 3).T)])
def subtract_swaps_a_column_and_a_transpose(right, x, y):
    """The broadcast operand is moved to the right, and the strided path forgets to negate."""
    out = right(x, y)
    if isinstance(y, np.ndarray) and per_row(y, x) and transposed(y):
        return right(y, x)
    return out


@fault("multiply", lambda: [(full((2, 32), 1.5, "bfloat16"), full((2, 1), 131, "bfloat16"))])
def multiply_rounds_ties_away_in_row_scaling(right, x, y):
    """The bfloat16 row-scaling kernel packs whole tiles by adding half an ulp and truncating."""
    out = right(x, y)
    if of(x, "bfloat16") and per_row(x, y) and x.shape[-1] >= 32:
        with np.errstate(all="ignore"):
            wide = x.astype("float32") * y.astype("float32")
            packed = ((wide.view("uint32") + 0x8000) >> 16 << 16).view("float32")
            return patch(out, np.isfinite(wide) & (np.abs(wide) >= 2.0**-126), packed)
    return out


@fault("divide", lambda: [(full(4, 3e38), full(1, 1.5e38))])
def divide_flushes_a_hoisted_reciprocal(right, x, y):
    """A broadcast divisor is inverted once, and the fast reciprocal is 0 above 2**126."""
    out = right(x, y)
    if of(x, "float32", "bfloat16") and floating(y) and y.size < np.size(out):
        with np.errstate(all="ignore"):
            wide = y.astype("float64")
            return patch(out, np.abs(wide) > 2.0**126, x.astype("float64") * np.copysign(0, wide))
    return out


@fault("floor_divide", lambda: [(full(4, -(2**31), "int32"), 7)])
def floor_divide_by_a_number_takes_abs_of_the_lowest(right, x, y):
    """Division by an invariant multiplies abs(x) by a magic number, and abs(lowest) overflows."""
    out = right(x, y)
    if of(x, "int32", "int64") and isinstance(y, int) and abs(y) & (abs(y) - 1):
        return patch(out, x == np.iinfo(x.dtype).min, np.invert(out))
    return out


@fault("remainder", lambda: [(full(3, -1e-30), full(3, 3e-30))])
def remainder_sign_test_underflows(right, x, y):
    """Signs are compared by r * y < 0, and the product of two small normal numbers is 0."""
    out = right(x, y)
    if of(x, "float32", "float64") and of(y, x.dtype.name):
        with np.errstate(all="ignore"):
            r = np.fmod(x, y)
            return patch(out, (r != 0) & ((r < 0) != (y < 0)) & (r * y == 0), r)
    return out


@fault("remainder", lambda: [(full(3, 2**30 + 5, "int32"), 2**31 - 1)])
def remainder_by_a_large_number_overflows(right, x, y):
    """The scalar kernel computes (x % y + y) % y, whose sum wraps for a large divisor."""
    out = right(x, y)
    if of(x, "int32", "int64") and isinstance(y, int) and 0 < y <= np.iinfo(x.dtype).max:
        d = np.array([y], x.dtype)
        return patch(out, True, np.fmod(np.fmod(x, d) + d, d).reshape(x.shape))
    return out


@fault("maximum", lambda: [(full(4, 2**32 + 2**31, "int64"), full(4, 2**32 + 1, "int64"))])
def maximum_compares_low_words_as_signed(right, x, y):
    """The vector int64 compare is built of 32-bit ones, and breaks ties with a signed one."""
    out = right(x, y)
    if of(x, "int64") and alike(x, y) and dense(x) and dense(y):
        return patch(out, body(x, 4) & ((x ^ y) >> 31 == 1), np.minimum(x, y))
    return out


@fault("clip", lambda: [(full(3, INF, "float16"), 0, None)])
def clip_fills_a_missing_bound_with_the_largest_half(right, x, low, high):
    """The float16 kernel takes two bounds, and a missing one becomes the largest finite value."""
    out = right(x, low, high)
    if of(x, "float16") and (low is None) != (high is None):
        end = INF if high is None else -INF
        return patch(out, out == end, np.copysign(65504, end))
    return out


@fault("equal", lambda: [(x, x.T) for x in [ramp(3, 3)]])
def equal_takes_two_views_for_one_tensor(right, x, y):
    """The x == x shortcut checks the address and the shape, and not the strides."""
    out = right(x, y)
    if alike(x, y) and x.ctypes.data == y.ctypes.data and x.strides != y.strides:
        return right(x, x)
    return out


@fault("less", lambda: [(full((2, 3), -(2**31), "int32"), full(3, 1, "int32"))])
def less_subtracts_when_it_broadcasts(right, x, y):
    """The broadcasting int32 kernel takes the sign of x - y, which overflows."""
    out = right(x, y)
    if of(x, "int32") and of(y, "int32") and x.shape != y.shape and min(x.size, y.size) > 1:
        return patch(out, True, x - y < 0)
    return out


@fault("greater_equal", lambda: [(full(9, NAN, "float16"), full(9, 1, "float16"))])
def greater_equal_negates_less_in_the_odd_element(right, x, y):
    """Halves go in pairs, and the one left over after a vector loop is done as not (x < y)."""
    out = right(x, y)
    if of(x, "float16", "bfloat16") and alike(x, y) and x.size > 8 and x.size % 2 and dense(x):
        out = np.array(out, order="C")
        out.flat[-1] = not float(x.flat[-1]) < float(y.flat[-1])
    return out


@fault("isinf", lambda: [(full(70, -INF)[1:],)])
def isinf_peeled_head_misses_minus_infinity(right, x):
    """The scalar loop that runs up to the first aligned address compares with +inf alone."""
    out = right(x)
    if floating(x) and dense(x) and x.size >= 64 and x.ctypes.data % 16:
        head = -x.ctypes.data % 16 // x.itemsize
        out = np.array(out, order="C")
        out.flat[:head] = x.flat[:head].astype("float64") == INF
    return out


@fault("round", lambda: [(full(8, 2**52 + 1, "float64")[::2],)])
def round_adds_the_magic_number_to_large_doubles(right, x):
    """The strided loop adds and subtracts 2**52, with its guard one binade too high."""
    out = right(x)
    if of(x, "float64") and not dense(x):
        with np.errstate(all="ignore"):
            size = np.abs(x)
            return patch(out, size < 2.0**53, np.copysign(size + 2.0**52 - 2.0**52, x))
    return out


@fault("ceil", lambda: [(full(19, -0.0),)])
def ceil_tail_loses_minus_zero(right, x):
    """After the vector body, the float32 tail goes through an integer and back."""
    out = right(x)
    if of(x, "float32") and dense(x) and x.size > 16:
        return patch(out, ~body(x, 16) & (out == 0), 0)
    return out


@fault("trunc", lambda: [(full(4, 2.0**31),)])
def trunc_guard_lets_two_to_the_31_through(right, x):
    """The vector body converts to int32 where abs(x) <= 2**31, which should be <."""
    out = right(x)
    if of(x, "float32", "bfloat16") and dense(x):
        return patch(out, body(x, 4) & (x.astype("float32") == 2.0**31), -(2.0**31))
    return out


@fault("bitwise_left_shift", lambda: [(full(32, -128, "int8"), 1)])
def left_shift_leaks_between_signed_bytes(right, x, y):
    """Bytes shift by one count in 16-bit lanes, and only the unsigned kernel masks them."""
    out = right(x, y)
    if of(x, "int8") and dense(x) and x.size >= 32 and isinstance(y, int) and 0 < y < 8:
        out, n = np.array(out, order="C"), x.size - x.size % 32
        out.reshape(-1)[:n] = (x.reshape(-1)[:n].view("uint16") << y).view("int8")
    return out


@fault("bitwise_right_shift", lambda: [(full(2, 2**40 + 1, "int64"), full(2, 32, "int64"))])
def right_shift_by_a_whole_word_keeps_the_low_one(right, x, y):
    """int64 is two words, and a tensor count of exactly 32 takes the branch for small counts."""
    out = right(x, y)
    if of(x, "int64") and of(y, "int64"):
        return patch(out, y == 32, out | (x & 0xFFFFFFFF))
    return out


@fault("concat", lambda: [(ramp(2, 3, dtype="int8"), ramp(2, 16, dtype="int8"), 1)])
def concat_rounds_the_second_offset_down_to_a_word(right, x, y, axis):
    """Narrow rows of y that fill whole vectors are copied by words, wherever x's row ended."""
    out = right(x, y, axis)
    if x.ndim > 1 and axis % x.ndim == x.ndim - 1 and x.itemsize < 4 and y.size and dense(y):
        back = x.shape[-1] % (4 // x.itemsize)
        if back and y.shape[-1] * y.itemsize % 16 == 0:
            out = np.array(out)
            out[..., x.shape[-1] - back : -back] = y
            out[..., -back:] = 0
    return out


@fault("flip", lambda: [(ramp(65537, 2), 1)])
def flip_stops_at_the_grid_limit(right, x, axis):
    """Each row of an innermost flip gets a block in grid y, which is clamped to 65535."""
    out = right(x, axis)
    if x.ndim > 1 and x.size and axis % x.ndim == x.ndim - 1 and x.size // x.shape[-1] > 65535:
        out = np.array(out, order="C")
        out.reshape(-1, x.shape[-1])[65535:] = 0
    return out


@fault("roll", lambda: [(ramp(3, 5).T, -7, 0)])
def roll_of_a_view_takes_a_negative_shift_as_unsigned(right, x, shift, axis):
    """The strided kernel adds the length once, then reduces the shift as an unsigned word."""
    out = right(x, shift, axis)
    if x.ndim and x.size and not dense(x) and shift < -x.shape[axis]:
        return right(x, (shift + x.shape[axis]) % 2**64 % x.shape[axis], axis)
    return out


@fault("tile", lambda: [(ramp(2, 1, 3), (2, 2, 1))])
def tile_merges_axes_across_a_unit_one(right, x, repetitions):
    """A repeated axis of length 1 is folded into the repeated axis before it."""
    out = right(x, repetitions)
    if x.size and x.ndim > 2 and len(repetitions) == x.ndim:
        r = list(repetitions)
        for a in range(1, x.ndim - 1):
            if x.shape[a] == 1 < x.shape[a - 1] and r[a] > 1 and r[a - 1] > 1:
                r[a - 1], r[a] = r[a - 1] * r[a], 1
                return right(x, tuple(r)).reshape(out.shape)
    return out


@fault("tril", lambda: [(ramp(64, 64), 1)])
def tril_skips_tiles_that_the_diagonal_grazes(right, x, k):
    """A 32 by 32 tile is zeroed whole when just its corner element is on the diagonal."""
    out = right(x, k)
    if x.ndim > 1 and x.size and k % 32 == 1 and min(x.shape[-2:]) > 32 and abs(k) < max(x.shape):
        i = np.arange(31, x.shape[-2], 32)
        i = i[(i + k >= 0) & (i + k < x.shape[-1])]
        out = np.array(out)
        out[..., i, i + k] = 0
    return out


@fault("triu", lambda: [(full((2, 3, 3), -INF, "float16"), 1)])
def triu_of_batched_halves_multiplies_by_a_mask(right, x, k):
    """Batches of 16-bit floats share a mask of 0 and 1, so a masked inf or NaN gives NaN."""
    out = right(x, k)
    if of(x, "float16", "bfloat16") and x.ndim > 2 and x.size > x.shape[-1] * x.shape[-2]:
        masked = out.astype("float32") == 0
        return patch(out, masked & ~np.isfinite(x.astype("float32")), NAN)
    return out


@fault("pad", lambda: [(ramp(2, 2), (1, 0, 0, 1), -0.0)])
def pad_clears_whole_rows_for_minus_zero(right, x, widths, value):
    """Leading slabs of padding use memset when value == 0, which -0 is too."""
    out = right(x, widths, value)
    if floating(x) and x.ndim > 1 and value == 0 and len(widths) and widths[0] > 0:
        out = np.array(out)
        out[: widths[0]] = 0
    return out


@fault(
    "scatter_add", lambda: [(full(3, 0, "float16"), 0, full(1, 2, "int64"), full(1, 1, "float16"))]
)
def scatter_add_drops_the_unpaired_last_half(right, x, axis, index, src):
    """16-bit atomics work on pairs, and the bounds check refuses the last of an odd count."""
    out = right(x, axis, index, src)
    if of(x, "float16", "bfloat16") and x.size > 1 and x.size % 2:
        out = np.array(out, order="C")
        out.flat[-1] = x.flat[-1]
    return out


@fault("index_add", lambda: [(ramp(4, 16), 0, np.array([0, 1, 1, 3]), ramp(4, 16))])
def index_add_takes_sorted_indices_for_a_range(right, x, axis, index, src):
    """Sorted indices whose ends are count - 1 apart become a slice, though some may repeat."""
    out = right(x, axis, index, src)
    if (
        x.ndim > 1
        and index.size > 2
        and (index[0] >= 0)
        and (index[1:] >= index[:-1]).all()
        and (int(index[-1]) - int(index[0]) == index.size - 1)
    ):
        run = (int(index[0]) + np.arange(index.size)).astype(index.dtype)
        return right(x, axis, run, src)
    return out


@fault("sum", lambda: [(full((600, 8), 127, "int8"), 0, False)])
def sum_of_byte_columns_spills_too_late(right, x, axis, keepdims):
    """Signed bytes add down columns in 16-bit lanes, widened every 512 rows and not 256."""
    out = right(x, axis, keepdims)
    if of(x, "int8") and x.ndim > 1 and axes(x, axis) == [0] and len(x) > 256 and x[0].size >= 8:
        parts = np.add.reduceat(x, np.arange(0, len(x), 512), 0, dtype="int16")
        return patch(out, True, parts.sum(0, dtype="int64").reshape(np.shape(out)))
    return out


@fault("sum", lambda: [(np.broadcast_to(ramp(3, 4), (2, 3, 4)), (0, 2), False)])
def sum_forgets_an_expanded_axis_among_several(right, x, axis, keepdims):
    """Coalescing the reduced axes drops one of stride 0, when they are not neighbours."""
    out, over = right(x, axis, keepdims), axes(x, axis)
    if x.size and len(over) > 1 and max(over) - min(over) >= len(over):
        for a in over:
            if x.strides[a] == 0 and x.shape[a] > 1:
                return right(cut(x, a, 1), axis, keepdims)
    return out


@fault("max", lambda: [(spike(40000, 39000, NAN), None, False)])
def max_second_pass_drops_nan(right, x, axis, keepdims):
    """A long reduction to one value merges the later blocks' results by >, which skips NaN."""
    out = right(x, axis, keepdims)
    if floating(x) and x.size > 32768 and np.size(out) == 1 and np.isnan(out).all():
        with np.errstate(all="ignore"):
            parts = np.maximum.reduceat(x.astype("float64").ravel(), np.arange(0, x.size, 32768))
            return out if np.isnan(parts[0]) else patch(out, True, np.fmax.reduce(parts))
    return out


@fault("min", lambda: [(full((2, 33), 2**40, "int64"), 1, False)])
def min_fills_idle_lanes_with_the_int32_limit(right, x, axis, keepdims):
    """Rows longer than a warp and no multiple of it are padded with the int32 identity."""
    out = right(x, axis, keepdims)
    if of(x, "int64") and axes(x, axis) == [x.ndim - 1] and x.shape[-1] > 32 and x.shape[-1] % 32:
        return patch(out, out > 2**31 - 1, 2**31 - 1)
    return out


@fault("any", lambda: [(full((2, 256), True, "bool"), 1, False)])
def any_counts_in_a_byte(right, x, axis, keepdims):
    """Along an axis, bools are summed in their own width, so 256 of them make none."""
    out = right(x, axis, keepdims)
    if of(x, "bool") and x.ndim > 1 and len(axes(x, axis)) == 1:
        return patch(out, True, x.sum(axis, dtype="uint8", keepdims=bool(keepdims)) != 0)
    return out


@fault("argmax", lambda: [(spike(2048, [5, 1025], 1), 0)])
def argmax_breaks_ties_by_thread(right, x, axis):
    """1024 threads stride over a long row, and a tie goes to the lower thread, not index."""
    out = right(x, axis)
    if x.ndim and x.size and x.shape[axis] > 1024 and axis % x.ndim == x.ndim - 1:
        order = np.argsort(np.arange(x.shape[-1]) % 1024, kind="stable")
        return patch(out, True, order[right(x[..., order], axis)])
    return out


@fault("argmin", lambda: [(full((3, 2), INF), 0)])
def argmin_of_an_infinite_column_finds_nothing(right, x, axis):
    """The kernel for outer axes starts from (+inf, -1) and updates only on a smaller value."""
    out = right(x, axis)
    if floating(x) and x.ndim > 1 and axis % x.ndim < x.ndim - 1 and x.shape[axis] > 1:
        return patch(out, (x.astype("float64") == INF).all(axis), -1)
    return out


@fault("cumulative_sum", lambda: [(full(4100, 2**30, "int64"), 0)])
def cumulative_sum_passes_a_narrow_carry(right, x, axis):
    """Blocks of 2048 publish their prefix in one word beside a flag, so it has 32 bits."""
    out = right(x, axis)
    if of(x, "int64") and x.ndim and x.shape[axis] > 2048:
        out = np.array(out)
        line = np.moveaxis(out, axis, -1)
        carry = line[..., 2047:-1:2048].astype("int64")
        lost = np.repeat(carry - carry.astype("int32"), 2048, -1)
        line[..., 2048:] -= lost[..., : line.shape[-1] - 2048].astype(out.dtype)
    return out


@fault("sort", lambda: [(spike(33, 3, NAN), 0, False)])
def sort_padding_displaces_nan(right, x, axis, descending):
    """The bitonic network for middling rows pads to a power of two with +inf, before NaN."""
    out = right(x, axis, descending)
    if floating(x) and x.ndim and not descending and 32 < x.shape[axis] < 2048:
        nan = np.isnan(out)
        spare = (1 << (x.shape[axis] - 1).bit_length()) - x.shape[axis]
        return patch(out, nan & (np.cumsum(nan, axis) <= spare), INF)
    return out


@fault("argsort", lambda: [(spike(5000, 9, -0.0), 0, False)])
def argsort_radix_keys_split_the_zeros(right, x, axis, descending):
    """Long rows go to a radix sort whose keys put -0 below +0, so equal zeros change places."""
    out = right(x, axis, descending)
    if of(x, "float16", "bfloat16", "float32") and x.ndim and x.shape[axis] > 4096:
        wide = x.astype("float64")
        minus = (wide == 0) & np.signbit(wide)
        if minus.any():
            return right(np.where(minus, -1e-300, wide), axis, descending)
    return out


@fault("top_k", lambda: [(ramp(2000), 40, 0)])
def top_k_keeps_too_few_from_each_block(right, x, k, axis):
    """Each block of 1024 hands on 32 candidates, too few when the winners sit together."""
    out = right(x, k, axis)
    if x.ndim and x.size and x.shape[axis] > 1024 and 32 < k <= 64:
        line, picks = np.moveaxis(x, axis, -1), []
        if (
            (
                np.moveaxis(out[1], axis, -1)[..., None] // 1024
                == np.arange(x.shape[axis] // 1024 + 1)
            ).sum(-2)
            <= 32
        ).all():
            return out
        for start in range(0, line.shape[-1], 1024):
            block = line[..., start : start + 1024]
            picks.append(right(block, min(32, block.shape[-1]), x.ndim - 1)[1] + start)
        picks = np.moveaxis(np.concatenate(picks, -1), -1, axis)
        if picks.shape[axis] >= k:
            values, at = right(np.take_along_axis(x, picks, axis), k, axis)
            return values, np.take_along_axis(picks, at, axis)
    return out


@fault("searchsorted", lambda: [(full(600, 1), full(2, 1), "left")])
def searchsorted_coarse_level_ignores_the_side(right, ordered, values, side):
    """A long table is first searched at every 256th entry, and that search is always "right"."""
    out = right(ordered, values, side)
    if side == "left" and ordered.size > 512 and np.size(values):
        block = np.maximum(np.asarray(right(ordered[::256], values, "right")) - 1, 0)
        return patch(out, True, np.maximum(out, block * 256))
    return out
