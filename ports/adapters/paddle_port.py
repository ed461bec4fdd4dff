"""PaddlePaddle: the dynamic graph, paddle:static or paddle:to_static.

Paddle takes index_fill's index before its axis. Its apply calls f once, on the whole tensor.
"""

import functools
import warnings
from collections.abc import Callable
from typing import Any

import ml_dtypes
import numpy as np
import numpy.typing as npt
import paddle
from common import AdapterError, Settings, Unsupported, formula_of, is_row_major

Array = npt.NDArray[Any]
Operation = Callable[..., Any]
settings = Settings()
COPIES_BUFFERS = True


def setup(variant: str, options: dict[str, str], threads: int) -> str:
    settings.choose(variant, ("static", "to_static"), options)
    try:
        paddle.set_device(settings.device.replace("cuda", "gpu"))
    except ValueError as error:
        raise Unsupported(f"no device {settings.device}: {error}") from None
    if threads:
        paddle.base.core.set_num_threads(threads)
    warnings.filterwarnings("ignore", "The shape of broadcast output")
    paddle.disable_signal_handler()  # Its C++ traceback takes most of a second.
    return f"Paddle {paddle.__version__} on {settings.device}"


def from_numpy(buffer: Array) -> Any:
    # Paddle reads uint16 as bfloat16.
    bits = buffer.view(np.uint16) if buffer.dtype == ml_dtypes.bfloat16 else buffer
    if settings.device != "cpu":
        return paddle.to_tensor(bits)
    # Without a copy, a write out of bounds lands in the canaries.
    return paddle.base.core.eager.Tensor(value=bits, place=paddle.CPUPlace(), zero_copy=True)


def make_view(buffer: Any, shape: list[int], strides: list[int], offset: int) -> Any:
    if any(stride < 0 for stride in strides):
        raise Unsupported("Paddle has no negative strides")
    if len(shape) > 9:
        raise Unsupported("Paddle has no rank above 9")
    if settings.variant == "static" and (offset or not is_row_major(shape, strides)):
        raise Unsupported("a static graph is fed row-major arrays")
    return paddle.as_strided(buffer, shape, strides, offset * buffer.element_size())


def to_numpy(tensor: Any) -> Any:
    if not isinstance(tensor, (paddle.Tensor, np.ndarray)):
        return None
    array = tensor if isinstance(tensor, np.ndarray) else tensor.numpy()
    return array.view(ml_dtypes.bfloat16) if array.dtype == np.uint16 else array


def require_grad(tensor: Any) -> Any:
    leaf = tensor.detach()
    leaf.stop_gradient = False
    return leaf


def shares_memory(a: Any, b: Any) -> bool:
    return isinstance(a, paddle.Tensor) and bool(a._is_shared_buffer_with(b))


def synchronize() -> None:
    if settings.device != "cpu":
        paddle.device.synchronize()


# The calls, which work on tensors and on a graph's values alike


def _spelled(name: str, x: Any, *rest: Any) -> Any:
    if isinstance(x, (paddle.Tensor, paddle.pir.Value)) and settings.wants_method(x):
        return getattr(x, name)(*rest)
    return getattr(paddle, name)(x, *rest)


def _copysign(x: Any, y: Any) -> Any:
    return _spelled("copysign", x, y)


def _index_fill(x: Any, axis: Any, index: Any, value: Any) -> Any:
    return _spelled("index_fill", x, index, axis, value)


def _apply(x: Any, f: Any) -> Any:
    return x.apply(f)


# The three ways to run one


def _tensor_places(arguments: list[Any]) -> list[int]:
    return [i for i, each in enumerate(arguments) if isinstance(each, paddle.Tensor)]


def _run_to_static(function: Operation, *arguments: Any) -> Any:
    traced = []

    def graph(values: list[Any]) -> Any:
        traced.append(not paddle.in_dynamic_mode())
        return function(*values)

    result = paddle.jit.to_static(graph, full_graph=True, backend=None)(list(arguments))
    if not traced or not all(traced):
        raise AdapterError("to_static ran the call without building a graph")
    return result


def _run_static(function: Operation, *arguments: Any) -> Any:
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


def _run(function: Operation, *arguments: Any) -> Any:
    if not settings.variant:
        return function(*arguments)
    return (_run_static if settings.variant == "static" else _run_to_static)(function, *arguments)


def _only_dynamic() -> None:
    if settings.variant:
        raise Unsupported("the in-place forms belong to the dynamic graph")


def _backward(forward: Operation, *arguments: Any) -> Callable[[], tuple[Any, Any]]:
    """Runs the forward call, and returns the gradient of its first and last operands, to call."""
    *operands, dout = arguments
    out = forward(*operands)
    leaves = [operands[i] for i in (0, -1) if hasattr(operands[i], "stop_gradient")]

    def gradients() -> tuple[Any, Any]:
        if paddle.in_dynamic_mode():
            found = paddle.grad([out], leaves, [dout], retain_graph=True, allow_unused=True)
        else:
            found = paddle.static.gradients([out], leaves, [dout])
        return found[0], found[1] if len(found) > 1 else None

    return gradients


def _as_leaves(arguments: tuple[Any, ...]) -> list[Any]:
    leaves = {0, len(arguments) - 2} & set(_tensor_places(list(arguments)))
    return [require_grad(each) if i in leaves else each for i, each in enumerate(arguments)]


def _gradients(forward: Operation, *arguments: Any) -> Any:
    if settings.variant == "static":
        return _run_static(lambda *values: _backward(forward, *values)(), *_as_leaves(arguments))
    return _backward(functools.partial(_run, forward), *_as_leaves(arguments))()


# The operations

copysign = functools.partial(_run, _copysign)
index_fill = functools.partial(_run, _index_fill)
copysign_grad = functools.partial(_gradients, _copysign)
index_fill_grad = functools.partial(_gradients, _index_fill)


def copysign_(x: Any, y: Any) -> None:
    _only_dynamic()
    _spelled("copysign_", x, y)


def index_fill_(x: Any, axis: Any, index: Any, value: Any) -> None:
    _only_dynamic()
    _spelled("index_fill_", x, index, axis, value)


def apply(x: Any, f: Any) -> Any:
    if not settings.variant:
        return paddle.Tensor.apply(x, f)
    formula = formula_of(f)
    return _run(lambda value: _apply(value, formula), x)


def apply_(x: Any, f: Any) -> None:
    _only_dynamic()
    paddle.Tensor.apply_(x, f)


def benchmark(operation: str, arguments: list[Any], outputs: list[Any]) -> Callable[[], Any]:
    if settings.variant or operation == "apply_":
        raise Unsupported("only the dynamic graph is timed, and it has no element form of apply")
    if operation.endswith("_grad"):
        forward = _copysign if operation == "copysign_grad" else _index_fill
        return _backward(forward, *_as_leaves(tuple(arguments)))
    if operation == "apply":
        return functools.partial(paddle.scale, arguments[0], 3.0, 2.0)
    if operation.startswith("index_fill"):
        arguments = [arguments[i] for i in (0, 2, 1, 3)]
    return functools.partial(getattr(paddle, operation), *arguments)
