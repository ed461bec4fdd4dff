"""PyTorch, eager or as torch:compile.

It has only the in-place Tensor.apply_, so apply is that on a clone. A compiled graph cannot hold
Tensor.apply_, so there f is applied to the whole tensor.
"""

import ctypes
import functools
import importlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import numpy.typing as npt
import torch
import torch.fx.experimental.symbolic_shapes  # Autograd would import it in every fresh process.
from common import AdapterError, Settings, Unsupported, formula_of, integer_copysign

Array = npt.NDArray[Any]
settings = Settings()
COPIES_BUFFERS = False


def setup(variant: str, options: dict[str, str], threads: int) -> str:
    global COPIES_BUFFERS
    settings.choose(variant, ("compile",), options)
    COPIES_BUFFERS = settings.device != "cpu"
    try:
        torch.empty(1, device=settings.device)
    except (AssertionError, RuntimeError) as error:
        raise Unsupported(f"no device {settings.device}: {error}") from None
    if variant:
        _let_inductor_vectorize()
    if threads:
        torch.set_num_threads(threads)
    return f"PyTorch {torch.__version__} on {settings.device}"


def from_numpy(buffer: Array) -> Any:
    if buffer.dtype == ml_dtypes.bfloat16:
        return torch.from_numpy(buffer.view(np.int16)).to(settings.device).view(torch.bfloat16)
    return torch.from_numpy(buffer).to(settings.device)


def make_view(buffer: Any, shape: list[int], strides: list[int], offset: int) -> Any:
    if any(stride < 0 for stride in strides):
        raise Unsupported("PyTorch has no negative strides")
    return buffer.as_strided(shape, strides, offset)


def to_numpy(tensor: Any) -> Any:
    if not isinstance(tensor, torch.Tensor):
        return None
    if tensor.dtype == torch.bfloat16:
        return tensor.detach().view(torch.int16).cpu().numpy().view(ml_dtypes.bfloat16)
    return tensor.detach().cpu().numpy()


def require_grad(tensor: Any) -> Any:
    return tensor.detach().requires_grad_()


def shares_memory(a: Any, b: Any) -> bool:
    return bool(a.untyped_storage().data_ptr() == b.untyped_storage().data_ptr())


def synchronize() -> None:
    if settings.device != "cpu":
        torch.accelerator.synchronize()


# Compiling


def _let_inductor_vectorize() -> None:
    """conda-forge's build keeps SLEEF in a library that Inductor does not link. Its probe for
    vector instructions then fails, and it quietly writes scalar code."""
    sleef = Path(sys.prefix) / "lib/libsleef.so"
    if sleef.exists():
        ctypes.CDLL(str(sleef), ctypes.RTLD_GLOBAL)
        importlib.import_module("torch._inductor.config").cpp.vec_isa_ok = True


class _Graphs:
    """Inductor, with a count of the runs of what it compiled."""

    def __init__(self) -> None:
        self.runs = 0

    def __call__(self, graph: Any, inputs: list[Any]) -> Callable[..., Any]:
        compiled = torch._dynamo.lookup_backend("inductor")(graph, inputs)

        def run(*arguments: Any) -> Any:
            self.runs += 1
            return compiled(*arguments)

        return run


_graphs = _Graphs()


def reset() -> None:
    # After eight recompilations of a function, torch.compile stops compiling it.
    if settings.variant:
        torch.compiler.reset()


def _run(function: Callable[..., Any], *arguments: Any) -> Any:
    if not settings.variant:
        return function(*arguments)
    before = _graphs.runs
    try:
        result = torch.compile(function, fullgraph=True, backend=_graphs)(*arguments)
    except torch._dynamo.exc.BackendCompilerFailed as error:
        if "CppCompileError" in str(error) or "InvalidCxxCompiler" in str(error):
            raise AdapterError(str(error)) from None
        raise
    if _graphs.runs == before:
        raise Unsupported("torch.compile ran no compiled graph for this call")
    return result


# The operations


def _copysign_function(x: Any, y: Any) -> Any:
    return torch.copysign(x, y)


def _copysign_method(x: Any, y: Any) -> Any:
    return torch.Tensor.copysign(x, y)


def _copysign_in_place(x: Any, y: Any) -> Any:
    return torch.Tensor.copysign_(x, y)


def _index_fill_function(x: Any, axis: Any, index: Any, value: Any) -> Any:
    return torch.index_fill(x, axis, index, value)


def _index_fill_method(x: Any, axis: Any, index: Any, value: Any) -> Any:
    return torch.Tensor.index_fill(x, axis, index, value)


def _index_fill_in_place(x: Any, axis: Any, index: Any, value: Any) -> Any:
    return torch.Tensor.index_fill_(x, axis, index, value)


def _apply_whole(x: Any, formula: Any) -> Any:
    return formula(x)


def _apply_whole_in_place(x: Any, formula: Any) -> Any:
    return torch.Tensor.copy_(x, formula(x))


def _wants_method(x: Any) -> bool:
    return isinstance(x, torch.Tensor) and settings.wants_method(x)


def copysign(x: Any, y: Any) -> Any:
    return _run(_copysign_method if _wants_method(x) else _copysign_function, x, y)


def copysign_(x: Any, y: Any) -> None:
    _run(_copysign_in_place, x, y)


def index_fill(x: Any, *rest: Any) -> Any:
    return _run(_index_fill_method if _wants_method(x) else _index_fill_function, x, *rest)


def index_fill_(x: Any, *rest: Any) -> None:
    _run(_index_fill_in_place, x, *rest)


def _apply_eagerly(x: Any, f: Any) -> Any:
    if settings.device != "cpu":
        raise Unsupported("Tensor.apply_ runs only on the CPU")
    return torch.Tensor.apply_(x, f)


def apply(x: Any, f: Any) -> Any:
    if settings.variant:
        return _run(_apply_whole, x, formula_of(f))
    return _apply_eagerly(torch.clone(x), f)


def apply_(x: Any, f: Any) -> None:
    if settings.variant:
        _run(_apply_whole_in_place, x, formula_of(f))
    else:
        _apply_eagerly(x, f)


def _backward(forward: Callable[..., Any], arguments: list[Any]) -> Callable[[], tuple[Any, Any]]:
    """Runs the forward call, and returns the gradient of its first and last operands, to call."""
    *operands, dout = arguments
    leaves = []
    for place in (0, -1):
        if isinstance(operands[place], torch.Tensor):
            operands[place] = require_grad(operands[place])
            leaves.append(operands[place])
    out = forward(*operands)

    def gradients() -> tuple[Any, Any]:
        found = torch.autograd.grad(out, leaves, dout, retain_graph=True)
        return found[0], found[1] if len(found) > 1 else None

    return gradients


def copysign_grad(*arguments: Any) -> tuple[Any, Any]:
    return _backward(copysign, list(arguments))()


def index_fill_grad(*arguments: Any) -> tuple[Any, Any]:
    return _backward(index_fill, list(arguments))()


# Benchmarks

_PLAIN: dict[str, Callable[..., Any]] = {
    "copysign": _copysign_function,
    "copysign_": _copysign_in_place,
    "index_fill": _index_fill_function,
    "index_fill_": _index_fill_in_place,
    "apply": _apply_whole,
}


def benchmark(operation: str, arguments: list[Any], outputs: list[Any]) -> Callable[[], Any]:
    if operation == "apply_":
        if settings.variant or settings.device != "cpu":
            raise Unsupported("Tensor.apply_ runs only eagerly, on the CPU")
        return functools.partial(arguments[0].apply_, arguments[1].formula)
    function = _PLAIN[operation.removesuffix("_grad")]
    if operation == "copysign" and not arguments[0].is_floating_point():
        function = functools.partial(integer_copysign, torch)
    if operation == "apply":
        arguments = [arguments[0], arguments[1].formula]
    if settings.variant:
        torch._functorch.config.donated_buffer = False  # It forbids a second backward pass.
        function = torch.compile(function, fullgraph=True, dynamic=False)
    elif operation == "copysign" and arguments[0].is_floating_point():
        return functools.partial(torch.copysign, *arguments, out=outputs[0])
    elif operation == "apply":
        two = arguments[0].new_full((), 2)
        return functools.partial(torch.add, two, arguments[0], alpha=3, out=outputs[0])
    if operation.endswith("_grad"):
        return _backward(function, arguments)
    return functools.partial(function, *arguments)
