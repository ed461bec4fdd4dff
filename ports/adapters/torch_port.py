"""PyTorch, eager, as torch:compile, or with deterministic algorithms as torch:deterministic.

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
import torch.utils.deterministic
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
)
from formulas import Idioms, prepared
from torch_idioms import torch_idioms

Array = npt.NDArray[Any]
settings = Settings()
COPIES_BUFFERS = False
DTYPES: list[str] | None = None

# On CUDA, the default kernels of these may give other bits in each run.
_NONDETERMINISTIC = ("scatter", "scatter_", "gather_grad", "index_select_grad")

# Neither library takes these from the other, so they cross as integers.
_FOREIGN = {
    getattr(torch, name): np.dtype(getattr(ml_dtypes, name))
    for name in ("bfloat16", "float8_e4m3fn", "float8_e5m2")
}


def setup(variant: str, options: dict[str, str], threads: int) -> str:
    global COPIES_BUFFERS, DTYPES
    settings.choose(variant, ("compile", "deterministic"), options)
    settings.choose_spelling(options)
    COPIES_BUFFERS = not settings.is_on_host
    try:
        torch.empty(1, device=settings.device)
    except (AssertionError, RuntimeError) as error:
        raise Unsupported(f"no device {settings.device}: {error}") from None
    DTYPES = None if settings.is_on_host else dtypes_of_device(from_numpy)
    if _compiles():
        _let_inductor_vectorize()
    if variant == "deterministic":
        torch.use_deterministic_algorithms(True)
        torch.utils.deterministic.fill_uninitialized_memory = False
    if threads:
        torch.set_num_threads(threads)
    return f"PyTorch {torch.__version__} on {settings.device}"


def from_numpy(buffer: Array) -> Any:
    if buffer.dtype in _FOREIGN.values():
        bits = torch.from_numpy(buffer.view(f"i{buffer.itemsize}")).to(settings.device)
        return bits.view(getattr(torch, buffer.dtype.name))
    return torch.from_numpy(buffer).to(settings.device)


def make_view(buffer: Any, shape: list[int], strides: list[int], offset: int) -> Any:
    if any(stride < 0 for stride in strides):
        raise Unsupported("PyTorch has no negative strides")
    return buffer.as_strided(shape, strides, offset)


def to_numpy(tensor: Any) -> Any:
    if not isinstance(tensor, torch.Tensor):
        return None
    if tensor.dtype in _FOREIGN:
        bits = tensor.detach().view(getattr(torch, f"int{8 * tensor.itemsize}"))
        return bits.cpu().numpy().view(_FOREIGN[tensor.dtype])
    return tensor.detach().cpu().numpy()


def require_grad(tensor: Any) -> Any:
    return tensor.detach().requires_grad_()


def shares_memory(a: Any, b: Any) -> bool:
    return bool(a.untyped_storage().data_ptr() == b.untyped_storage().data_ptr())


def synchronize() -> None:
    if not settings.is_on_host:
        torch.accelerator.synchronize(settings.device)


# Compiling


def _compiles() -> bool:
    return settings.variant == "compile"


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
    if _compiles():
        torch.compiler.reset()


def _run(function: Callable[..., Any], *arguments: Any) -> Any:
    if not _compiles():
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


# The operations. Most have our name and our order of operands, as a function and as a method.

_FUNCTIONS: dict[str, Call] = {
    "apply": lambda x, formula: formula(x),
    "astype": lambda x, dtype: torch.Tensor.to(x, getattr(torch, dtype)),
}
_METHODS: dict[str, Call] = _FUNCTIONS | {
    "apply_": lambda x, formula: torch.Tensor.copy_(x, formula(x)),
    "where": lambda condition, x, y: torch.Tensor.where(x, condition, y),
}


@functools.cache
def _spelled(name: str, is_method: bool) -> Call:
    own = (_METHODS if is_method else _FUNCTIONS).get(name)
    function = own or getattr(torch.Tensor if is_method else torch, name)
    return lambda *operands: function(*operands)  # torch.compile wants a Python function.


def _apply_eagerly(x: Any, f: Any) -> Any:
    if not settings.is_on_host:
        raise Unsupported("Tensor.apply_ runs only on the CPU")
    return torch.Tensor.apply_(x, f)


def _forward(name: str, x: Any, *rest: Any) -> Any:
    if name.startswith("apply") and not _compiles():
        return _apply_eagerly(torch.clone(x) if name == "apply" else x, *rest)
    if name.startswith("apply"):
        rest = (formula_of(*rest),)
    is_method = name.endswith("_") or (isinstance(x, torch.Tensor) and settings.wants_method(x))
    return _run(_spelled(name, is_method), x, *rest)


def _in_place(name: str, *operands: Any) -> None:
    _forward(f"{name}_", *operands)


def _backward(name: str, forward: Call, arguments: list[Any]) -> Callable[[], tuple[Any, ...]]:
    """Runs the forward call, and returns its gradient, to call."""
    *operands, dout = arguments
    places = [place for place in LEAVES[name] if isinstance(operands[place], torch.Tensor)]
    for place in places:
        operands[place] = require_grad(operands[place])
    out, leaves = forward(*operands), [operands[place] for place in places]
    return lambda: in_order(name, places, torch.autograd.grad(out, leaves, dout, retain_graph=True))


def _gradient(name: str, *arguments: Any) -> tuple[Any, ...]:
    return _backward(name, functools.partial(_forward, name), list(arguments))()


globals().update(functions({"": _forward, "_": _in_place, "_grad": _gradient}))


def idioms(operation: str, arguments: list[Any]) -> Idioms:
    name, compiles = operation.removesuffix("_grad"), _compiles()
    if settings.variant == "deterministic" and operation not in _NONDETERMINISTIC:
        raise Unsupported("the default kernel is deterministic already")
    if name == "apply_":
        if compiles or not settings.is_on_host:
            raise Unsupported("Tensor.apply_ runs only eagerly, on the CPU")
        return {"plain": lambda _, x, f: x.apply_(f.formula)}
    plain = _spelled(name, name.endswith("_"))
    if name == "apply":
        formula = arguments[1].formula
        return torch_idioms(operation, arguments, lambda x, _: formula(x), compiles)
    found = torch_idioms(operation, arguments, plain if name == operation else None, compiles)
    if name != operation:
        if compiles:
            torch._functorch.config.donated_buffer = False  # It forbids a second backward pass.
            plain = torch.compile(plain, fullgraph=True, dynamic=False)
        found["autograd"] = prepared(lambda *each: _backward(name, plain, list(each)))
    return found
