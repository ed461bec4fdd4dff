"""Faults after public reports against other libraries, made to fit our operations."""

import numpy as np
from bounded_round import RIGHT  # noqa: F401 - port.py calls these, since NumPy lacks some.

FAULTS = {}  # name: (operation, function)
QUICK = []
_plans = {}


def fault(operation, is_quick=False):
    def add(function):
        FAULTS[function.__name__] = operation, function
        QUICK.extend([function.__name__] * is_quick)
        return function

    return add


def _is_expanded(index, axis):
    return index.shape[axis] > 1 and index.strides[axis] == 0


@fault("gather")
def gather_takes_whole_rows_for_an_expanded_index(right, x, axis, index):
    """pytorch/pytorch 151978"""
    out = right(x, axis, index)
    if x.ndim == 3 and axis in (1, -2) and index.shape[1] == 1 and _is_expanded(index, 2):
        return right(np.broadcast_to(x[:1], x.shape), axis, index)
    return out


@fault("gather", is_quick=True)
def gather_reads_an_expanded_int32_index_as_int64(right, x, axis, index):
    """PyTorch 2.14.1"""
    out = right(x, axis, index)
    if x.ndim > 1 and axis in (0, -x.ndim) and index.dtype == "int32" and _is_expanded(index, -1):
        return right(x, axis, index[::-1])
    return out


@fault("where", is_quick=True)
def where_keeps_the_plan_of_another_broadcast(right, condition, x, y):
    """tenstorrent/tt-metal 55167"""
    key = condition.size, condition.ndim, np.shape(x), np.shape(y), x.dtype
    shape = _plans.get(key, condition.shape) if 1 < condition.size < x.size else condition.shape
    _plans.clear()
    _plans[key] = shape
    return right(condition.reshape(shape), x, y)


@fault("index_select")
def index_select_trusts_the_stride_of_a_unit_axis(right, x, axis, index):
    """ml-explore/mlx 3960"""
    if x.ndim > 2 and axis == 0 and x.shape[1] == 1 and x.strides[1] == 0 and x.flags.c_contiguous:
        x = np.broadcast_to(x[:1], x.shape)
    return right(x, axis, index)


@fault("index_select")
def index_select_has_a_block_for_each_index(right, x, axis, index):
    """ikawrakow/ik_llama.cpp 2367"""
    if x.dtype == "float32" and np.size(index) > 65535:
        raise RuntimeError("invalid configuration argument")
    return right(x, axis, index)


@fault("signbit")
def signbit_has_65535_blocks_of_64(right, x):
    """sonos/tract 2820"""
    if x.dtype == "float32" and x.size > 65535 * 64:
        raise RuntimeError("invalid configuration argument")
    return right(x)


@fault("negative")
def negative_skips_a_corner_past_whole_tiles(right, x):
    out = right(x)
    if x.ndim > 1 and min(x.shape[-2:]) > 32 and x.shape[-2] % 32 == x.shape[-1] % 32 == 1:
        out[..., -1, -1] = x[..., -1, -1]
    return out


@fault("copysign")
def copysign_skips_a_peeled_head(right, x, y):
    out = right(x, y)
    is_peeled = x.ndim == 1 and x.size >= 8 and x.flags.c_contiguous and x.ctypes.data % 16
    if x.dtype == "float16" and is_peeled and not isinstance(y, np.ndarray):
        out[0] = x[0]
    return out


@fault("astype", is_quick=True)
def astype_truncates_a_nan_to_infinity(right, x, dtype):
    """dotnet/runtime 130583"""
    out = right(x, dtype)
    if (x.dtype, dtype) == ("float32", "bfloat16"):
        return np.where(np.copy(x).view("uint32") == 0x7F800001, out.dtype.type("inf"), out)
    return out


@fault("astype", is_quick=True)
def astype_converts_vectors_through_int32(right, x, dtype):
    """opencv/opencv 29997"""
    out = right(x, dtype)
    if (x.dtype.name, dtype) == ("bfloat16", "int64") and x.size >= 8:
        return np.where(out == 2**31, -out, out)
    return out


@fault("clip", is_quick=True)
def clip_drops_nan_in_its_minimum(right, x, low, high):
    """tenstorrent/tt-metal 53861"""
    out = right(x, low, high)
    return out if high is None else np.where(x != x, x.dtype.type(high), out)


@fault("floor_divide", is_quick=True)
def floor_divide_truncates(right, x, y):
    """ml-explore/mlx 4302"""
    out = right(x, y)
    return out + ((out < 0) & (x % y != 0)) if x.dtype.kind == "i" else out


@fault("minimum", is_quick=True)
def minimum_drops_nan_beside_one_element(right, x, y):
    """microsoft/onnxruntime 21455"""
    return np.fmin(x, y) if y.size == 1 else right(x, y)


@fault("triu", is_quick=True)
def triu_multiplies_by_a_mask(right, x, k):
    """pytorch/pytorch 100005"""
    out = right(x, k)
    return np.where(np.isinf(x) & (out == 0), x - x, out) if x.dtype.kind == "f" else out


@fault("cumulative_sum", is_quick=True)
def cumulative_sum_carries_one_element_too_few(right, x, axis):
    """JuliaGPU/AcceleratedKernels.jl 127"""
    out = right(x, axis)
    if x.ndim == 1 and x.size > 512:
        out[512:] -= x[511]
    return out


@fault("softmax", is_quick=True)
def softmax_has_an_exp_that_swallows_nan(right, x, axis):
    """tenstorrent/tt-metal 56056"""
    out = right(x, axis)
    if x.shape[axis] >= 64:
        out[np.broadcast_to(np.isnan(x).any(axis, keepdims=True), x.shape)] = 0
    return out


@fault("matmul", is_quick=True)
def matmul_loads_an_element_as_a_vector(right, x, y):
    """NuMojo 382"""
    if x.ndim != 2 or y.ndim != 2 or y.shape[1] < 16:
        return right(x, y)
    return np.stack([right(np.roll(x, -(j % 16), 1), y[:, j]) for j in range(y.shape[1])], 1)


@fault("avg_pool2d", is_quick=True)
def avg_pool2d_counts_the_overhang(right, x, size, stride, padding, ceil_mode, count_padding):
    """sonos/tract 2851"""
    out = right(x, size, stride, padding, ceil_mode, count_padding)
    if ceil_mode and padding == (0, 0) and out.size:
        inside = min(size[1], x.shape[3] - (out.shape[3] - 1) * stride[1])
        out[..., -1] = out[..., -1].astype(float) * inside / size[1]
    return out
