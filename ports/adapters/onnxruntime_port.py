"""ONNX Runtime's CPU provider. A call is a model of one node, whose inputs have no fixed shape, so
that one session serves every shape. A model has no views, numbers, in-place forms or gradients."""

import ctypes
import functools
from typing import Any

import numpy as np
import numpy.typing as npt
import onnx
import onnxruntime
from common import AdapterError, Call, Settings, Unsupported, dense_part
from onnxruntime.capi.onnxruntime_pybind11_state import NotImplemented as MissingKernel

Array = npt.NDArray[Any]
settings = Settings()

# The onnx package would write its own newest opset, which the runtime may not know yet.
_OPSET = 21
_LATER_OPSETS = {"Attention": 23, "RMSNormalization": 23, "Swish": 24}
_options = onnxruntime.SessionOptions()


def configure(threads: int) -> None:
    _options.intra_op_num_threads = threads


def setup(variant: str, options: dict[str, str], threads: int) -> str:
    settings.choose(variant, (), options)
    if settings.device != "cpu":
        raise Unsupported(f"no device {settings.device}: this adapter uses the CPU provider")
    configure(threads)
    # Each cached session would otherwise keep a pool of spinning threads, and an arena.
    _options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    _options.enable_cpu_mem_arena = False
    return f"ONNX Runtime {onnxruntime.__version__} on cpu"


def make_view(buffer: Array, shape: list[int], strides: list[int], offset: int) -> Any:
    return dense_part(buffer, shape, strides, offset, "ONNX has no views")


def _onnx_type(dtype: Any) -> int:
    return int(onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))


def _require_defined(operator: str, types: tuple[int, ...]) -> None:
    """ONNX defines an operator for only some dtypes of x."""
    schema = onnx.defs.get_schema(operator, _LATER_OPSETS.get(operator, _OPSET))
    place = 1 if operator == "Where" else 0
    name = onnx.TensorProto.DataType.Name(types[place]).lower()
    if f"tensor({name})" not in schema.inputs[place].types:
        raise Unsupported(f"ONNX has no {operator} of {name}")


def _results(operator: str) -> list[str]:
    return ["values", "positions"] if operator == "TopK" else ["result"]


@functools.lru_cache(maxsize=64)
def _session(operator: str, types: tuple[int, ...], **attributes: Any) -> Any:
    _require_defined(operator, types)
    names = [f"input{i}" if each else "" for i, each in enumerate(types)]
    graph = onnx.helper.make_graph(
        [onnx.helper.make_node(operator, names, _results(operator), **attributes)],
        operator,
        [onnx.helper.make_tensor_value_info(*each, None) for each in zip(names, types) if each[1]],
        [onnx.helper.make_empty_tensor_value_info(each) for each in _results(operator)],
    )
    opset = onnx.helper.make_opsetid("", _LATER_OPSETS.get(operator, _OPSET))
    model = onnx.helper.make_model_gen_version(graph, opset_imports=[opset]).SerializeToString()
    try:
        return onnxruntime.InferenceSession(model, _options, ["CPUExecutionProvider"])
    except MissingKernel:
        raise Unsupported(f"the CPU provider has no {operator} for this dtype") from None


def _read(value: Any) -> Array:
    """OrtValue.numpy() lacks bfloat16 and float8, so this reads the bytes."""
    try:
        dtype = onnx.helper.tensor_dtype_to_np_dtype(value.element_type())
        size = value.tensor_size_in_bytes()
        data = ctypes.string_at(value.data_ptr(), size) if size else b""
        return np.frombuffer(data, dtype).reshape(value.shape())
    except Exception as error:
        raise AdapterError(f"cannot read the result: {error}") from error


def _run(operator: str, inputs: list[Any], **attributes: Any) -> Any:
    """An optional input may be None."""
    if not all(
        isinstance(each, np.ndarray) for each in inputs if each is not None or operator != "Clip"
    ):
        raise Unsupported("ONNX takes only tensors as operands")
    if not isinstance(attributes.get("axis", 0), (int, str)):
        raise Unsupported("in ONNX the axis is an attribute, and so an int")
    types = tuple(0 if each is None else _onnx_type(each.dtype) for each in inputs)
    session = _session(operator, types, **attributes)
    wrap = onnxruntime.OrtValue.ortvalue_from_numpy_with_onnx_type
    feed = {f"input{i}": wrap(*each) for i, each in enumerate(zip(inputs, types)) if each[1]}
    results = tuple(map(_read, session.run_with_ort_values(_results(operator), feed)))
    return results if operator == "TopK" else results[0]


def _ints(*given: Any) -> Array:
    return np.array(given, np.int64)


def _like(x: Array, number: Any) -> Any:
    return None if number is None else np.array(number, x.dtype)


def _reduced(operator: str, x: Array, axis: Any, keepdims: bool) -> Any:
    axes = np.array(() if axis is None else axis, np.int64).reshape(-1)
    return _run(operator, [x, axes], keepdims=int(keepdims), noop_with_empty_axes=int(axis == ()))


def _sorted(x: Array, axis: int, descending: bool) -> Any:
    """TopK is its only sort. It is defined to be stable."""
    return _run("TopK", [x, _ints(x.shape[axis])], axis=axis, largest=int(descending))


def _remainder(x: Array, y: Array) -> Any:
    if x.dtype.kind not in "iu":
        raise Unsupported("Mod of floats has the sign of x")
    return _run("Mod", [x, y])


def _tile(x: Array, repetitions: tuple[int, ...]) -> Any:
    if len(repetitions) != x.ndim:
        raise Unsupported("Tile takes one repetition for each axis")
    return _run("Tile", [x, _ints(*repetitions)])


def _pool(
    operator: str, x: Array, size: Any, stride: Any, padding: Any, ceil_mode: bool, **more: int
) -> Any:
    window = {"kernel_shape": size, "strides": stride, "pads": 2 * padding}
    return _run(operator, [x], **window, ceil_mode=int(ceil_mode), **more)


# These take our operands, and no more.
_OPERATORS = {
    "negative": "Neg",
    "abs": "Abs",
    "where": "Where",
    "add": "Add",
    "subtract": "Sub",
    "multiply": "Mul",
    "divide": "Div",
    "maximum": "Max",
    "minimum": "Min",
    "equal": "Equal",
    "less": "Less",
    "less_equal": "LessOrEqual",
    "greater": "Greater",
    "greater_equal": "GreaterOrEqual",
    "isnan": "IsNaN",
    "isinf": "IsInf",
    "floor": "Floor",
    "ceil": "Ceil",
    "round": "Round",
    "sign": "Sign",
    "sqrt": "Sqrt",
    "exp": "Exp",
    "log": "Log",
    "tanh": "Tanh",
    "erf": "Erf",
    "sin": "Sin",
    "cos": "Cos",
    "pow": "Pow",
    "sigmoid": "Sigmoid",
    "silu": "Swish",
    "matmul": "MatMul",
}
_CALLS: dict[str, Call] = {
    "index_select": lambda x, axis, index: _run("Gather", [x, index], axis=axis),
    "gather": lambda x, axis, index: _run("GatherElements", [x, index], axis=axis),
    "scatter": lambda x, axis, index, src: _run("ScatterElements", [x, index, src], axis=axis),
    # saturate=0 asks for astype's rules for float8. Other dtypes refuse the attribute.
    "astype": lambda x, dtype: (
        _run("Cast", [x], to=_onnx_type(dtype), saturate=0)
        if dtype.startswith("float8")
        else _run("Cast", [x], to=_onnx_type(dtype))
    ),
    "remainder": _remainder,
    "clip": lambda x, low, high: _run("Clip", [x, _like(x, low), _like(x, high)]),
    "bitwise_left_shift": lambda x, y: _run("BitShift", [x, y], direction="LEFT"),
    "bitwise_right_shift": lambda x, y: _run("BitShift", [x, y], direction="RIGHT"),
    "concat": lambda x, y, axis: _run("Concat", [x, y], axis=axis),
    "flip": lambda x, axis: _run("Slice", [x, _ints(-1), _ints(-(2**63)), _ints(axis), _ints(-1)]),
    "tile": _tile,
    "tril": lambda x, k: _run("Trilu", [x, np.array(k, np.int64)], upper=0),
    "triu": lambda x, k: _run("Trilu", [x, np.array(k, np.int64)], upper=1),
    "pad": lambda x, w, value: _run("Pad", [x, _ints(*w[::2], *w[1::2]), _like(x, value)]),
    "scatter_add": lambda x, axis, index, src: _run(
        "ScatterElements", [x, index, src], axis=axis, reduction="add"
    ),
    "sum": lambda *operands: _reduced("ReduceSum", *operands),
    "max": lambda *operands: _reduced("ReduceMax", *operands),
    "min": lambda *operands: _reduced("ReduceMin", *operands),
    "argmax": lambda x, axis: _run("ArgMax", [x], axis=axis, keepdims=0),
    "argmin": lambda x, axis: _run("ArgMin", [x], axis=axis, keepdims=0),
    "cumulative_sum": lambda x, axis: _run("CumSum", [x, np.array(axis, np.int64)]),
    "sort": lambda *operands: _sorted(*operands)[0],
    "argsort": lambda *operands: _sorted(*operands)[1],
    "top_k": lambda x, k, axis: _run("TopK", [x, _ints(k)], axis=axis),
    "gelu": lambda x, approximate: _run("Gelu", [x], approximate=approximate),
    "mean": lambda *operands: _reduced("ReduceMean", *operands),
    "softmax": lambda x, axis: _run("Softmax", [x], axis=axis),
    "log_softmax": lambda x, axis: _run("LogSoftmax", [x], axis=axis),
    "logsumexp": lambda x, axis: _reduced("ReduceLogSumExp", x, axis, False),
    "layer_norm": lambda x, weight, bias, eps: _run(
        "LayerNormalization", [x, weight, bias], epsilon=float(eps)
    ),
    "rms_norm": lambda x, weight, eps: _run("RMSNormalization", [x, weight], epsilon=float(eps)),
    "conv2d": lambda x, weight, stride, padding, dilation, groups: _run(
        "Conv", [x, weight], strides=stride, pads=2 * padding, dilations=dilation, group=groups
    ),
    "max_pool2d": lambda *operands: _pool("MaxPool", *operands),
    "avg_pool2d": lambda x, size, stride, padding, ceil_mode, count_padding: _pool(
        "AveragePool", x, size, stride, padding, ceil_mode, count_include_pad=int(count_padding)
    ),
    "attention": lambda q, k, v, causal: _run("Attention", [q, k, v], is_causal=int(causal)),
}


def has_function(name: str) -> bool:
    return name in _CALLS or name in _OPERATORS


def call_function(name: str, *operands: Any) -> Any:
    return _CALLS[name](*operands) if name in _CALLS else _run(_OPERATORS[name], [*operands])
