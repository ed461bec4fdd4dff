"""OpenVINO's CPU plug-in. A call is a model that is compiled for its shapes. Each tensor is one of
the model's parameters, because an operation on constants is folded and reaches no kernel."""

import importlib
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from common import ML_DTYPES, Call, Settings, Unsupported, dense_part


def _import_without_telemetry() -> Any:
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    return importlib.import_module("openvino")


ov = _import_without_telemetry()
ops = ov.opset16
_core = ov.Core()
settings = Settings()
# The plug-in takes int64 and float64 too, but it computes them in 32 bits.
DTYPES = ["bool", "uint8", "int8", "int16", "int32", "float16", "float32", *ML_DTYPES]
_MOST_COMPARED = 2**22  # Its stable TopK is a bubble sort.
_TYPES = {"bfloat16": "bf16", "float8_e4m3fn": "f8e4m3", "float8_e5m2": "f8e5m2"}


def configure(threads: int) -> None:
    # The default mode computes float32 in 16 bits on processors where that is faster.
    _core.set_property("CPU", {"EXECUTION_MODE_HINT": "ACCURACY", "INFERENCE_NUM_THREADS": threads})


def setup(variant: str, options: dict[str, str], threads: int) -> str:
    settings.choose(variant, (), options)
    if settings.device != "cpu":
        raise Unsupported(f"no device {settings.device}: this adapter uses the CPU plug-in")
    configure(threads)
    return f"OpenVINO {ov.__version__.partition('-')[0]} on cpu"


def make_view(buffer: Any, shape: list[int], strides: list[int], offset: int) -> Any:
    return dense_part(buffer, shape, strides, offset, "OpenVINO's kernels take no views")


def _type(name: str) -> Any:
    return getattr(ov.Type, _TYPES[name]) if name in _TYPES else ov.Type(np.dtype(name))


def _read(result: Any) -> Any:
    return result.data.copy().view(next(n for n in DTYPES if _type(n) == result.element_type))


def _run(build: Call, *arrays: Any) -> Any:
    if not all(isinstance(each, np.ndarray) for each in arrays):
        raise Unsupported("OpenVINO takes only a tensor as this operand")
    inputs = [ops.parameter(each.shape, _type(each.dtype.name)) for each in arrays]
    request = _core.compile_model(ov.Model(build(*inputs), inputs), "CPU").create_infer_request()
    for tensor, array in zip(request.input_tensors, arrays):
        tensor.data[...] = array.view(tensor.data.dtype)  # infer() would cast bfloat16 and float8.
    # A kernel's error can leave its thread broken, so that any later call there may crash.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(request.infer).result()
    results = tuple(map(_read, request.output_tensors))
    return results if len(results) > 1 else results[0]


def _along(build: Call, x: Any, axis: Any, *rest: Any) -> Any:
    if not isinstance(axis, int):
        raise Unsupported("the axis is a constant of the model, and so an int")
    return _run(lambda *inputs: build(*inputs, axis), x, *rest)


def _fill(x: Any, axis: Any, index: Any, value: Any) -> Any:
    def build(x: Any, index: Any, value: Any, axis: int) -> Any:
        shape = np.array(list(ops.gather(x, index, axis).shape), "int64")  # Gather is not run.
        return ops.scatter_update(x, index, ops.broadcast(value, shape), axis)

    if isinstance(x, np.ndarray) and isinstance(value, (int, float)):
        value = ops.constant(value, _type(x.dtype.name)).data.copy().view(x.dtype)
    return _along(build, x, axis, index, value)


def _ints(given: Any) -> Any:
    return np.array(given, "int64")


def _reduced(build: Call, x: Any, axis: Any, keepdims: bool) -> Any:
    if (x.dtype == bool) != (build in (ops.reduce_logical_or, ops.reduce_logical_and)):
        raise Unsupported("its logical reductions take bool, and the others numbers")
    return _run(
        lambda x: build(x, _ints(range(len(x.shape)) if axis is None else axis), keepdims), x
    )


def _top(x: Any, k: int, axis: int, descending: bool) -> Any:
    """TopK is its only sort."""
    if k * max(x.shape, default=0) > _MOST_COMPARED:
        raise Unsupported("a stable TopK of so many elements runs too slowly")
    mode = "max" if descending else "min"
    return _run(lambda x: ops.topk(x, k, axis, mode, "value", stable=True).outputs(), x)


def _search(x: Any, values: Any, side: str) -> Any:
    if np.size(values) ** 2 > _MOST_COMPARED:
        raise Unsupported("a SearchSorted of so many values runs too slowly")
    return _run(
        lambda *both: ops.convert(ops.search_sorted(*both, side == "right"), "i32"), x, values
    )


def _classify(build: Call, x: Any) -> Any:
    if "float" not in x.dtype.name:
        raise Unsupported("its IsNaN and IsInf take only floats")
    return _run(build, x)


def _extremum(build: Call, x: Any, y: Any) -> Any:
    if x.dtype == bool:
        raise Unsupported("its Maximum and Minimum take no bool")
    return _run(build, x, y)


def _clip(x: Any, low: Any, high: Any) -> Any:
    ends = -np.inf if low is None else float(low), np.inf if high is None else float(high)
    return _run(lambda x: ops.clamp(x, *ends), x)


def _pad(x: Any, widths: Any, value: Any) -> Any:
    ends = _ints(widths[::2]), _ints(widths[1::2])
    return _run(lambda x, value: ops.pad(x, *ends, "constant", value), x, np.array(value, x.dtype))


def _conv2d(x: Any, weight: Any, stride: Any, padding: Any, dilation: Any, groups: int) -> Any:
    window = stride, padding, padding, dilation
    if groups == 1:
        return _run(lambda *both: ops.convolution(*both, *window), x, weight)
    grouped = weight.reshape(groups, len(weight) // groups, *weight.shape[1:])
    return _run(lambda *both: ops.group_convolution(*both, *window), x, grouped)


def _max_pool(x: Any, size: Any, stride: Any, padding: Any, ceil_mode: bool) -> Any:
    window = stride, (1, 1), padding, padding, size, "ceil_torch" if ceil_mode else "floor"
    return _run(lambda x: ops.max_pool(x, *window).outputs()[:1], x)


def _avg_pool(x: Any, size: Any, stride: Any, padding: Any, ceil_mode: bool, counts: bool) -> Any:
    window = stride, padding, padding, size, not counts, "ceil_torch" if ceil_mode else "floor"
    return _run(lambda x: ops.avg_pool(x, *window, dilations=(1, 1)), x)  # It crashes without.


def _attention(q: Any, k: Any, v: Any, causal: bool) -> Any:
    if k.shape[1] not in (1, q.shape[1]):
        raise Unsupported("its attention only broadcasts heads")
    return _run(lambda *each: ops.scaled_dot_product_attention(*each, causal=causal), q, k, v)


# These take our operands, and no more.
_OPERATORS = {
    "negative": "negative",
    "abs": "abs",
    "where": "select",
    "add": "add",
    "subtract": "subtract",
    "multiply": "multiply",
    "divide": "divide",
    "remainder": "floor_mod",
    "equal": "equal",
    "not_equal": "not_equal",
    "less": "less",
    "less_equal": "less_equal",
    "greater": "greater",
    "greater_equal": "greater_equal",
    "floor": "floor",
    "ceil": "ceiling",
    "round": "round",
    "sign": "sign",
    "bitwise_left_shift": "bitwise_left_shift",
    "bitwise_right_shift": "bitwise_right_shift",
    "sqrt": "sqrt",
    "exp": "exp",
    "log": "log",
    "tanh": "tanh",
    "erf": "erf",
    "sin": "sin",
    "cos": "cos",
    "pow": "power",
    "sigmoid": "sigmoid",
}
_CALLS: dict[str, Call] = {
    "masked_fill": lambda x, mask, value: _run(ops.select, mask, value, x),
    "index_select": partial(_along, ops.gather),
    "gather": partial(_along, ops.gather_elements),
    "scatter": partial(_along, ops.scatter_elements_update),
    "index_fill": _fill,
    "astype": lambda x, dtype: _run(lambda x: ops.convert(x, _type(dtype)), x),
    "maximum": lambda x, y: _extremum(ops.maximum, x, y),
    "minimum": lambda x, y: _extremum(ops.minimum, x, y),
    "clip": _clip,
    "concat": lambda x, y, axis: _run(lambda x, y: ops.concat([x, y], axis), x, y),
    "flip": lambda x, axis: _run(lambda x: ops.slice(x, [-1], [-(2**63)], [-1], [axis]), x),
    "roll": lambda x, shift, axis: _run(lambda x: ops.roll(x, _ints(shift), _ints(axis)), x),
    "tile": lambda x, repetitions: _run(lambda x: ops.tile(x, _ints(repetitions)), x),
    "pad": _pad,
    "scatter_add": partial(_along, lambda *each: ops.scatter_elements_update(*each, "sum")),
    "sum": partial(_reduced, ops.reduce_sum),
    "max": partial(_reduced, ops.reduce_max),
    "min": partial(_reduced, ops.reduce_min),
    "any": partial(_reduced, ops.reduce_logical_or),
    "all": partial(_reduced, ops.reduce_logical_and),
    "cumulative_sum": lambda x, axis: _run(lambda x: ops.cum_sum(x, _ints(axis)), x),
    "sort": lambda x, axis, descending: _top(x, x.shape[axis], axis, descending)[0],
    "argsort": lambda x, axis, descending: _top(x, x.shape[axis], axis, descending)[1],
    "top_k": lambda x, k, axis: _top(x, k, axis, True),
    "searchsorted": _search,
    "isnan": partial(_classify, ops.is_nan),
    "isinf": partial(_classify, ops.is_inf),
    "silu": lambda x: _run(lambda x: ops.swish(x, ops.constant(1, x.get_element_type())), x),
    "gelu": lambda x, how: _run(lambda x: ops.gelu(x, "tanh" if how == "tanh" else "erf"), x),
    "mean": partial(_reduced, ops.reduce_mean),
    "softmax": partial(_along, ops.softmax),
    "log_softmax": partial(_along, ops.log_softmax),
    "matmul": lambda x, y: _run(lambda x, y: ops.matmul(x, y, False, False), x, y),
    "conv2d": _conv2d,
    "max_pool2d": _max_pool,
    "avg_pool2d": _avg_pool,
    "attention": _attention,
}


def has_function(name: str) -> bool:
    return name in _CALLS or name in _OPERATORS


def call_function(name: str, *operands: Any) -> Any:
    if name in _CALLS:
        return _CALLS[name](*operands)
    return _run(getattr(ops, _OPERATORS[name]), *operands)
