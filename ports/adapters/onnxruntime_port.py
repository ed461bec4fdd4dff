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
_OPSETS = [onnx.helper.make_opsetid("", 21)]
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
    schema = onnx.defs.get_schema(operator, _OPSETS[0].version)
    place = 1 if operator == "Where" else 0
    name = onnx.TensorProto.DataType.Name(types[place]).lower()
    if f"tensor({name})" not in schema.inputs[place].types:
        raise Unsupported(f"ONNX has no {operator} of {name}")


@functools.lru_cache(maxsize=64)
def _session(operator: str, types: tuple[int, ...], **attributes: int) -> Any:
    _require_defined(operator, types)
    names = [f"input{i}" for i in range(len(types))]
    graph = onnx.helper.make_graph(
        [onnx.helper.make_node(operator, names, ["result"], **attributes)],
        operator,
        [onnx.helper.make_tensor_value_info(*each, None) for each in zip(names, types)],
        [onnx.helper.make_empty_tensor_value_info("result")],
    )
    model = onnx.helper.make_model_gen_version(graph, opset_imports=_OPSETS).SerializeToString()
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


def _run(operator: str, inputs: list[Any], **attributes: Any) -> Array:
    if not all(isinstance(each, np.ndarray) for each in inputs):
        raise Unsupported("ONNX takes only tensors as operands")
    if not all(isinstance(each, int) for each in attributes.values()):
        raise Unsupported("in ONNX the axis is an attribute, and so an int")
    types = tuple(_onnx_type(each.dtype) for each in inputs)
    session = _session(operator, types, **attributes)
    wrap = onnxruntime.OrtValue.ortvalue_from_numpy_with_onnx_type
    feed = {f"input{i}": wrap(*each) for i, each in enumerate(zip(inputs, types))}
    return _read(*session.run_with_ort_values(["result"], feed))


_CALLS: dict[str, Call] = {
    "negative": lambda x: _run("Neg", [x]),
    "abs": lambda x: _run("Abs", [x]),
    "where": lambda condition, x, y: _run("Where", [condition, x, y]),
    "index_select": lambda x, axis, index: _run("Gather", [x, index], axis=axis),
    "gather": lambda x, axis, index: _run("GatherElements", [x, index], axis=axis),
    "scatter": lambda x, axis, index, src: _run("ScatterElements", [x, index, src], axis=axis),
    # saturate=0 asks for astype's rules for float8. Other dtypes refuse the attribute.
    "astype": lambda x, dtype: (
        _run("Cast", [x], to=_onnx_type(dtype), saturate=0)
        if dtype.startswith("float8")
        else _run("Cast", [x], to=_onnx_type(dtype))
    ),
}


def has_function(name: str) -> bool:
    return name in _CALLS


def call_function(name: str, *operands: Any) -> Any:
    return _CALLS[name](*operands)
