"""PaddlePaddle: the dynamic graph, paddle:static or paddle:to_static.

Its apply calls f once, on the whole tensor.
"""

import re
import warnings
from collections.abc import Callable
from typing import Any

import ml_dtypes  # noqa: F401 - NumPy learns its dtypes' names from it.
import numpy as np
import numpy.typing as npt
import paddle
from common import (
    AdapterError,
    Call,
    Leaves,
    Settings,
    Unsupported,
    dtype_name,
    dtypes_of_device,
    formula_of,
    is_row_major,
)
from formulas import Idioms, allocating, along, float_leaves, prepared, shared_spellings
from paddle.nn import functional

Array = npt.NDArray[Any]
Tensor = paddle.Tensor
settings = Settings()
COPIES_BUFFERS = True
DTYPES: list[str] | None = None


def configure(threads: int) -> None:
    paddle.disable_signal_handler()  # Its C++ traceback takes most of a second, and may hang.
    # It would run its CPU kernel wherever the device has none.
    paddle.set_flags({"FLAGS_enable_api_kernel_fallback": False})
    paddle.set_device(settings.device.replace("cuda", "gpu"))
    if threads:
        paddle.base.core.set_num_threads(threads)


def setup(variant: str, options: dict[str, str], threads: int) -> str:
    global DTYPES
    settings.choose(variant, ("static", "to_static"), options)
    settings.choose_spelling(options)
    try:
        configure(threads)
    except ValueError as error:
        raise Unsupported(f"no device {settings.device}: {error}") from None
    DTYPES = None if settings.is_on_host else dtypes_of_device(from_numpy)
    warnings.filterwarnings("ignore", "The shape of broadcast output")
    return f"Paddle {paddle.__version__} on {settings.device}"


def _wrapped(array: Array) -> Any:
    if not settings.is_on_host:
        return paddle.to_tensor(array)
    # Without a copy, a write out of bounds lands in the canaries.
    return paddle.base.core.eager.Tensor(value=array, place=paddle.CPUPlace(), zero_copy=True)


def from_numpy(buffer: Array) -> Any:
    """Paddle reads uint16 as bfloat16."""
    if buffer.dtype.name.startswith("float8"):
        return _wrapped(buffer.view(np.int8)).view(getattr(paddle, buffer.dtype.name))
    return _wrapped(buffer.view(np.uint16) if buffer.dtype.name == "bfloat16" else buffer)


def make_view(buffer: Any, shape: list[int], strides: list[int], offset: int) -> Any:
    if any(stride < 0 for stride in strides):
        raise Unsupported("Paddle has no negative strides")
    if len(shape) > 9:
        raise Unsupported("Paddle has no rank above 9")
    if settings.variant == "static" and (offset or not is_row_major(shape, strides)):
        raise Unsupported("a static graph is fed row-major arrays")
    return paddle.as_strided(buffer, shape, strides, offset and offset * buffer.element_size())


def to_numpy(tensor: Any) -> Any:
    if settings.variant == "static" and isinstance(tensor, np.ndarray):  # As it was fetched.
        return tensor.view("bfloat16") if tensor.dtype == np.uint16 else tensor
    if isinstance(tensor, Tensor):
        return tensor.numpy().view(dtype_name(tensor))
    return None


def require_grad(tensor: Any) -> Any:
    leaf = tensor.detach()
    leaf.stop_gradient = False
    return leaf


def shares_memory(a: Any, b: Any) -> bool:
    return isinstance(a, paddle.Tensor) and bool(a._is_shared_buffer_with(b))


def synchronize() -> None:
    if not settings.is_on_host:
        paddle.device.synchronize()


def _attention(q: Any, k: Any, v: Any, causal: bool) -> Any:
    """Its heads come after the time."""
    operands = (each.transpose([0, 2, 1, 3]) for each in (q, k, v))
    return functional.scaled_dot_product_attention(*operands, is_causal=causal).transpose(
        [0, 2, 1, 3]
    )


# The calls, which work on tensors and on a graph's values alike. `api` is the module, or the class
# whose method is wanted. The rest have our name and our order of operands.
_CALLS: dict[str, Call] = {
    "negative": lambda api, x: api.neg(x),
    "negative_": lambda api, x: api.neg_(x),
    "index_fill": lambda api, x, axis, index, value: api.index_fill(x, index, axis, value),
    "index_fill_": lambda api, x, axis, index, value: api.index_fill_(x, index, axis, value),
    "index_select": lambda api, x, axis, index: api.index_select(x, index, axis),
    "gather": lambda api, x, axis, index: api.take_along_axis(x, index, axis),
    "scatter": lambda api, x, axis, index, src: api.put_along_axis(x, index, src, axis),
    "scatter_": lambda _, x, axis, index, src: paddle.Tensor.put_along_axis_(x, index, src, axis),
    "astype": lambda api, x, dtype: api.cast(x, dtype),
    "concat": lambda _, x, y, axis: paddle.concat([x, y], axis),
    "pad": lambda _, x, widths, value: functional.pad(x, list(widths), value=value),
    "index_add": lambda api, x, axis, index, src: api.index_add(x, index, axis, src),
    "sum": lambda api, x, axis, keepdims: api.sum(x, axis, keepdim=keepdims),
    "cumulative_sum": lambda api, x, axis: api.cumsum(x, axis),
    "argsort": lambda api, x, axis, descending: api.argsort(x, axis, descending, stable=True),
    "top_k": lambda api, x, k, axis: tuple(api.topk(x, k, axis)),
    "searchsorted": lambda _, x, values, side: paddle.searchsorted(x, values, side=side),
    "silu": lambda _, x: functional.silu(x),
    "gelu": lambda _, x, approximate: functional.gelu(x, approximate == "tanh"),
    "var": lambda api, x, axis, correction: api.var(x, axis, correction=correction),
    "softmax": lambda _, x, axis: functional.softmax(x, axis),
    "log_softmax": lambda _, x, axis: functional.log_softmax(x, axis),
    "layer_norm": lambda _, x, weight, *rest: functional.layer_norm(x, weight.shape, weight, *rest),
    "conv2d": lambda _, x, weight, *rest: functional.conv2d(x, weight, None, *rest),
    "max_pool2d": lambda _, x, size, stride, padding, ceil_mode: functional.max_pool2d(
        x, size, stride, padding, ceil_mode=ceil_mode
    ),
    "avg_pool2d": lambda _, x, size, stride, padding, ceil_mode, count_padding: (
        functional.avg_pool2d(x, size, stride, padding, ceil_mode, not count_padding)
    ),
    "attention": lambda _, *operands: _attention(*operands),
}
# The functions take only tensors, so a number goes to the operator.
_OPERATORS: dict[str, Call] = {
    "add": lambda x, y: x + y,
    "subtract": lambda x, y: x - y,
    "multiply": lambda x, y: x * y,
    "divide": lambda x, y: x / y,
    "floor_divide": lambda x, y: x // y,
    "remainder": lambda x, y: x % y,
    "equal": lambda x, y: x == y,
    "not_equal": lambda x, y: x != y,
    "less": lambda x, y: x < y,
    "less_equal": lambda x, y: x <= y,
    "greater": lambda x, y: x > y,
    "greater_equal": lambda x, y: x >= y,
    "bitwise_left_shift": lambda x, y: x << y,
    "bitwise_right_shift": lambda x, y: x >> y,
}


def has_function(name: str) -> bool:
    return name in _CALLS or hasattr(paddle, name)


def _api(x: Any) -> Any:
    if isinstance(x, Tensor) and settings.wants_method(x):
        return paddle.pir.Value if settings.variant else paddle.Tensor
    return paddle


def _spelled(name: str, api: Any) -> Any:
    if name in _CALLS:
        return lambda *operands: _CALLS[name](api, *operands)
    return getattr(api, name)


# The three ways to run one


def _tensor_places(arguments: list[Any]) -> list[int]:
    return [i for i, each in enumerate(arguments) if isinstance(each, paddle.Tensor)]


def _run_to_static(function: Call, *arguments: Any) -> Any:
    traced = []

    def graph(values: list[Any]) -> Any:
        traced.append(not paddle.in_dynamic_mode())
        return function(*values)

    result = paddle.jit.to_static(graph, full_graph=True, backend=None)(list(arguments))
    if not traced or not all(traced):
        raise AdapterError("to_static ran the call without building a graph")
    return result


def _run_static(function: Call, *arguments: Any) -> Any:
    feed = {f"input{i}": arguments[i].numpy() for i in _tensor_places(list(arguments))}
    with paddle.base.framework._dygraph_guard(None):
        program, values = paddle.static.Program(), list(arguments)
        with paddle.static.program_guard(program, paddle.static.Program()):
            for i in _tensor_places(values):
                tensor = arguments[i]
                values[i] = paddle.static.data(f"input{i}", tensor.shape, tensor.dtype)
                values[i].stop_gradient = tensor.stop_gradient
            made = function(*values)
        wanted = made if isinstance(made, tuple) else (made,)
        fetch = [each for each in wanted if each is not None]
        fetched = iter(paddle.static.Executor().run(program, feed=feed, fetch_list=fetch))
    results = tuple(None if each is None else next(fetched) for each in wanted)
    return results if isinstance(made, tuple) else results[0]


def _run(function: Call, *arguments: Any) -> Any:
    if not settings.variant:
        return function(*arguments)
    return (_run_static if settings.variant == "static" else _run_to_static)(function, *arguments)


def call_kernel(kernel: Call) -> Call:
    return lambda *arguments: _run(kernel, *arguments)


def _backward(forward: Call, leaves: Leaves, *arguments: Any) -> Callable[[], tuple[Any, ...]]:
    """Runs the forward call, and returns its gradient, to call."""
    *operands, dout = arguments
    result, inputs = forward(*operands), [operands[i] for i in leaves]
    if settings.variant == "static":
        return lambda: tuple(paddle.static.gradients([result], inputs, [dout]))
    return lambda: tuple(
        paddle.grad([result], inputs, [dout], retain_graph=True, allow_unused=True)
    )


def _as_leaves(leaves: Leaves, *arguments: Any) -> list[Any]:
    return [require_grad(each) if i in leaves else each for i, each in enumerate(arguments)]


# How Paddle says that it has no kernel for a dtype, at the call and when it builds a graph.
_NO_KERNEL = re.compile(
    r"kernel with key \((?![^`]*complex)[^`]*`\w+` is not registered"
    r"|data type of '(x|X|input\[0\])' in \w+ must be"
    r"|Check data type error for op: \w+, "
    r"(input: (x|y|arr|input|sorted_sequence), \w+\.)?dtype: (?!complex)"
)


def _require_a_kernel(function: Call) -> Call:
    def call(*arguments: Any) -> Any:
        try:
            return function(*arguments)
        except (RuntimeError, TypeError) as error:
            if _NO_KERNEL.search(str(error)):
                raise Unsupported(str(error)) from None
            raise

    return call


def _require_dynamic_graph() -> None:
    if settings.variant:
        raise Unsupported("the in-place forms belong to the dynamic graph")


@_require_a_kernel
def call_function(name: str, x: Any, *rest: Any) -> Any:
    if name.endswith("_"):
        _require_dynamic_graph()
    if (
        settings.variant == "static"
        and name == "astype"
        and "float8" in f"{getattr(x, 'dtype', '')}{rest}"
    ):
        raise Unsupported("a static graph can neither be fed nor fetch float8")
    if name in _OPERATORS and not isinstance(rest[0], Tensor):
        return _run(_OPERATORS[name], x, *rest)
    return _run(_spelled(name, _api(x)), x, *rest)


def _gradients(forward: Call, leaves: Leaves, *arguments: Any) -> Any:
    if settings.variant == "static":
        return _run_static(lambda *values: _backward(forward, leaves, *values)(), *arguments)
    return _backward(lambda *operands: _run(forward, *operands), leaves, *arguments)()


@_require_a_kernel
def call_gradient(name: str, leaves: Leaves, x: Any, *rest: Any) -> Any:
    return _gradients(_spelled(name, _api(x)), leaves, *_as_leaves(leaves, x, *rest))


def apply(x: Any, f: Any) -> Any:
    if not settings.variant:
        return paddle.Tensor.apply(x, f)
    formula = formula_of(f)
    return _run(lambda value: value.apply(formula), x)


def apply_(x: Any, f: Any) -> None:
    _require_dynamic_graph()
    paddle.Tensor.apply_(x, f)


# Benchmarks


def _mask_of(x: Any, axis: int, index: Any) -> Any:
    marks = paddle.zeros([x.shape[axis]], "int32").index_fill(index, 0, 1)
    return along(marks.astype("bool"), x, axis)


_OTHER_SPELLINGS: dict[str, dict[str, Call]] = {
    "index_fill": {
        "mask and masked_fill": lambda x, axis, index, value: x.masked_fill(
            _mask_of(x, axis, index), value
        )
    },
    "index_fill_": {
        "mask and masked_fill_": lambda x, axis, index, value: x.masked_fill_(
            _mask_of(x, axis, index), value
        )
    },
    "index_select": {"gather": lambda x, axis, index: paddle.gather(x, index, axis)},
}


def idioms(operation: str, arguments: list[Any]) -> Idioms:
    if settings.variant or operation == "apply_":
        raise Unsupported("only the dynamic graph is timed, and it has no element form of apply")
    if operation == "apply":
        return {"scale": lambda _, x, f: paddle.scale(x, 3.0, 2.0)}
    if (name := operation.removesuffix("_grad")) != operation:
        forward, leaves = _spelled(name, _api(arguments[0])), float_leaves(arguments)
        found = {
            "autograd": prepared(lambda *a: _backward(forward, leaves, *_as_leaves(leaves, *a)))
        }
        if name == "masked_fill" and isinstance(arguments[2], paddle.Tensor):
            found = {}  # Its autograd gives the value a gradient of 0.
        others = shared_spellings(paddle, _mask_of, operation)
    else:
        found = {"plain": allocating(_spelled(operation, paddle))}
        others = _OTHER_SPELLINGS.get(operation, {})
    found |= {key: allocating(each) for key, each in others.items()}
    return {key: _require_a_kernel(each) for key, each in found.items()}
