"""PaddlePaddle: the dynamic graph, paddle:static or paddle:to_static.

Its apply calls f once, on the whole tensor.
"""

import functools
import re
import warnings
from collections.abc import Callable
from typing import Any

import ml_dtypes
import numpy as np
import numpy.typing as npt
import paddle
from common import (
    LEAVES,
    AdapterError,
    Call,
    Settings,
    Unsupported,
    dtypes_of_device,
    formula_of,
    functions,
    in_order,
    is_row_major,
)
from formulas import Idioms, allocating, along, prepared, shared_spellings

Array = npt.NDArray[Any]
settings = Settings()
COPIES_BUFFERS = True
DTYPES: list[str] | None = None


def setup(variant: str, options: dict[str, str], threads: int) -> str:
    global DTYPES
    settings.choose(variant, ("static", "to_static"), options)
    settings.choose_spelling(options)
    # It would run its CPU kernel wherever the device has none.
    paddle.set_flags({"FLAGS_enable_api_kernel_fallback": False})
    try:
        paddle.set_device(settings.device.replace("cuda", "gpu"))
    except ValueError as error:
        raise Unsupported(f"no device {settings.device}: {error}") from None
    DTYPES = None if settings.is_on_host else dtypes_of_device(from_numpy)
    if threads:
        paddle.base.core.set_num_threads(threads)
    warnings.filterwarnings("ignore", "The shape of broadcast output")
    paddle.disable_signal_handler()  # Its C++ traceback takes most of a second.
    return f"Paddle {paddle.__version__} on {settings.device}"


def from_numpy(buffer: Array) -> Any:
    if buffer.dtype.name.startswith("float8"):
        return from_numpy(buffer.view(np.int8)).view(getattr(paddle, buffer.dtype.name))
    # Paddle reads uint16 as bfloat16.
    bits = buffer.view(np.uint16) if buffer.dtype == ml_dtypes.bfloat16 else buffer
    if not settings.is_on_host:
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
    if (name := str(tensor.dtype).removeprefix("paddle.")).startswith("float8"):
        return array.view(getattr(ml_dtypes, name))
    return array.view(ml_dtypes.bfloat16) if array.dtype == np.uint16 else array


def require_grad(tensor: Any) -> Any:
    leaf = tensor.detach()
    leaf.stop_gradient = False
    return leaf


def shares_memory(a: Any, b: Any) -> bool:
    return isinstance(a, paddle.Tensor) and bool(a._is_shared_buffer_with(b))


def synchronize() -> None:
    if not settings.is_on_host:
        paddle.device.synchronize()


# The calls, which work on tensors and on a graph's values alike


# Paddle's name, and the order in which it takes our operands. The rest are as ours.
_SPELLINGS = {
    "index_fill": ("index_fill", (0, 2, 1, 3)),
    "negative": ("neg", (0,)),
    "index_select": ("index_select", (0, 2, 1)),
    "gather": ("take_along_axis", (0, 2, 1)),
    "scatter": ("put_along_axis", (0, 2, 3, 1)),
    "astype": ("cast", (0, 1)),
}


def _translated(operation: str, operands: tuple[Any, ...]) -> tuple[str, list[Any]]:
    name = operation.removesuffix("_")
    own, order = _SPELLINGS.get(name, (name, range(len(operands))))
    return own + operation.removeprefix(name), [operands[place] for place in order]


def _function(name: str) -> Any:
    """put_along_axis_ is a method only."""
    return getattr(paddle if hasattr(paddle, name) else paddle.Tensor, name)


def _call(operation: str, *operands: Any) -> Any:
    name, (x, *rest) = _translated(operation, operands)
    if isinstance(x, (paddle.Tensor, paddle.pir.Value)) and settings.wants_method(x):
        return getattr(x, name)(*rest)
    return _function(name)(x, *rest)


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


def _only_dynamic() -> None:
    if settings.variant:
        raise Unsupported("the in-place forms belong to the dynamic graph")


def _backward(name: str, forward: Call, *arguments: Any) -> Callable[[], tuple[Any, ...]]:
    """Runs the forward call, and returns its gradient, to call."""
    *operands, dout = arguments
    places = [place for place in LEAVES[name] if hasattr(operands[place], "stop_gradient")]
    out, leaves = forward(*operands), [operands[place] for place in places]

    def gradients() -> tuple[Any, ...]:
        if paddle.in_dynamic_mode():
            found = paddle.grad([out], leaves, [dout], retain_graph=True, allow_unused=True)
        else:
            found = paddle.static.gradients([out], leaves, [dout])
        return in_order(name, places, found)

    return gradients


def _as_leaves(name: str, arguments: tuple[Any, ...]) -> list[Any]:
    leaves = set(LEAVES[name]) & set(_tensor_places(list(arguments)))
    return [require_grad(each) if i in leaves else each for i, each in enumerate(arguments)]


# The operations


def _forward(name: str, *operands: Any) -> Any:
    dtypes = (str(getattr(each, "dtype", each)) for each in operands)
    if settings.variant == "static" and name == "astype" and any("float8" in d for d in dtypes):
        raise Unsupported("a static graph can neither be fed nor fetch float8")
    return _run(functools.partial(_call, name), *operands)


def _in_place(name: str, *operands: Any) -> None:
    _only_dynamic()
    _call(f"{name}_", *operands)


def _gradient(name: str, *arguments: Any) -> Any:
    forward, leaves = functools.partial(_call, name), _as_leaves(name, arguments)
    if settings.variant == "static":
        return _run_static(lambda *values: _backward(name, forward, *values)(), *leaves)
    return _backward(name, functools.partial(_run, forward), *leaves)()


# How Paddle says that it has no kernel for a dtype, at the call and when it builds a graph.
_NO_KERNEL = re.compile(
    r"kernel with key \((?![^`]*complex)[^`]*`\w+` is not registered"
    r"|data type of '(x|X)' in \w+ must be"
    r"|Check data type error for op: \w+, (input: (x|y|arr), \w+\.)?dtype: (?!complex)"
)


def _unless_no_kernel(form: Call, *arguments: Any) -> Any:
    try:
        return form(*arguments)
    except (RuntimeError, TypeError) as error:
        if _NO_KERNEL.search(str(error)):
            raise Unsupported(str(error)) from None
        raise


_FORMS: dict[str, Call] = {"": _forward, "_": _in_place, "_grad": _gradient}
globals().update(
    functions({key: functools.partial(_unless_no_kernel, form) for key, form in _FORMS.items()})
)


def apply(x: Any, f: Any) -> Any:
    if not settings.variant:
        return paddle.Tensor.apply(x, f)
    formula = formula_of(f)
    return _run(lambda value: value.apply(formula), x)


def apply_(x: Any, f: Any) -> None:
    _only_dynamic()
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
        forward = functools.partial(_call, name)
        found = {"autograd": prepared(lambda *a: _backward(name, forward, *_as_leaves(name, a)))}
        if name == "masked_fill" and isinstance(arguments[2], paddle.Tensor):
            found = {}  # Its autograd gives the value a gradient of 0.
        others = shared_spellings(paddle, _mask_of, operation)
    else:
        own, order = _translated(operation, tuple(range(len(arguments))))
        function = _function(own)
        found = {"plain": lambda _, *a: function(*[a[place] for place in order])}
        others = _OTHER_SPELLINGS.get(operation, {})
    found |= {key: allocating(each) for key, each in others.items()}
    return {key: functools.partial(_unless_no_kernel, each) for key, each in found.items()}
