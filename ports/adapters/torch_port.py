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

import ml_dtypes  # noqa: F401 - NumPy learns its dtypes' names from it.
import numpy.typing as npt
import torch
import torch.fx.experimental.symbolic_shapes  # Autograd would import it in every fresh process.
import torch.utils.deterministic
from common import (
    ML_DTYPES,
    AdapterError,
    Call,
    Leaves,
    Settings,
    Unsupported,
    dtype_name,
    dtypes_of_device,
    formula_of,
    pairs,
)
from formulas import Idioms, float_leaves, prepared
from torch.nn import functional
from torch_idioms import torch_idioms

Array = npt.NDArray[Any]
Tensor = torch.Tensor
settings = Settings()
COPIES_BUFFERS = False
DTYPES: list[str] | None = None

# On CUDA, the default kernels of these may give other bits in each run.
_NONDETERMINISTIC = ("scatter", "scatter_", "gather_grad", "index_select_grad")

_backend: Any = "inductor"  # setup() wraps it.


def configure(threads: int) -> None:
    if _compiles():
        _let_inductor_vectorize()
        torch._dynamo.config.recompile_limit = 256  # One case may call in dozens of layouts.
    if settings.variant == "deterministic":
        torch.use_deterministic_algorithms(True)
        torch.utils.deterministic.fill_uninitialized_memory = False
    if threads:
        torch.set_num_threads(threads)


def setup(variant: str, options: dict[str, str], threads: int) -> str:
    global COPIES_BUFFERS, DTYPES, _backend
    settings.choose(variant, ("compile", "deterministic"), options)
    settings.choose_spelling(options)
    COPIES_BUFFERS = not settings.is_on_host
    try:
        torch.empty(1, device=settings.device)
    except (AssertionError, RuntimeError) as error:
        raise Unsupported(f"no device {settings.device}: {error}") from None
    DTYPES = None if settings.is_on_host else dtypes_of_device(from_numpy)
    _backend = _Graphs()
    configure(threads)
    return f"PyTorch {torch.__version__} on {settings.device}"


def _moved(array: Array) -> Any:
    if settings.device == "cpu":
        return torch.from_numpy(array)
    return torch.from_numpy(array).to(settings.device)


def from_numpy(buffer: Array) -> Any:
    """Neither library takes ML_DTYPES from the other, so they cross as integers."""
    if buffer.dtype.name in ML_DTYPES:
        return _moved(buffer.view(f"i{buffer.itemsize}")).view(getattr(torch, buffer.dtype.name))
    return _moved(buffer)


def make_view(buffer: Any, shape: list[int], strides: list[int], offset: int) -> Any:
    if any(stride < 0 for stride in strides):
        raise Unsupported("PyTorch has no negative strides")
    return buffer.as_strided(shape, strides, offset)


def _integers_like(tensor: Any) -> Any:
    return getattr(torch, f"int{8 * tensor.itemsize}")


def to_numpy(tensor: Any) -> Any:
    if not isinstance(tensor, Tensor):
        return None
    if dtype_name(tensor) in ML_DTYPES:
        return tensor.detach().view(_integers_like(tensor)).cpu().numpy().view(dtype_name(tensor))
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


def reset() -> None:
    # After so many recompilations of a function, torch.compile stops compiling it.
    if _compiles():
        torch.compiler.reset()


def _require_a_graph(compiled: Call) -> Call:
    def run(*arguments: Any) -> Any:
        before = _backend.runs
        try:
            result = compiled(*arguments)
        except torch._dynamo.exc.BackendCompilerFailed as error:
            if "CppCompileError" in str(error) or "InvalidCxxCompiler" in str(error):
                raise AdapterError(str(error)) from None
            raise
        if _backend.runs == before:
            raise Unsupported("torch.compile ran no compiled graph for this call")
        return result

    return run


@functools.cache
def _in_python(function: Call) -> Call:
    """torch.compile wants a Python function."""
    return lambda *operands: function(*operands)


def _compiled(function: Call) -> Call:
    if settings.variant != "compile":
        return function
    return _require_a_graph(torch.compile(_in_python(function), fullgraph=True, backend=_backend))


# The operations. The rest have our name and our order of operands, as a function and as a method.

_CALLS: dict[str, Call] = {
    "apply": lambda x, formula: formula(x),
    "apply_": lambda x, formula: torch.Tensor.copy_(x, formula(x)),
    "astype": lambda x, dtype: torch.Tensor.to(x, getattr(torch, dtype)),
    "equal": torch.eq,
    "concat": lambda x, y, axis: torch.cat([x, y], axis),
    "flip": lambda x, axis: torch.flip(x, [axis]),
    "pad": lambda x, widths, value: functional.pad(x, sum(pairs(widths)[::-1], ()), value=value),
    "max": torch.amax,
    "min": torch.amin,
    "cumulative_sum": torch.cumsum,
    "sort": lambda x, axis, descending: torch.sort(x, axis, descending).values,
    "argsort": lambda x, axis, down: torch.argsort(x, dim=axis, descending=down, stable=True),
    "top_k": torch.topk,
    "searchsorted": lambda x, values, side: torch.searchsorted(x, values, side=side),
    "silu": functional.silu,
    "gelu": lambda x, approximate: functional.gelu(x, approximate=approximate),
    "var": lambda x, axis, correction: torch.var(x, axis, correction=correction),
    "layer_norm": lambda x, weight, bias, eps: functional.layer_norm(
        x, weight.shape, weight, bias, eps
    ),
    "rms_norm": lambda x, weight, eps: functional.rms_norm(x, weight.shape, weight, eps),
    "conv2d": lambda x, weight, *rest: functional.conv2d(x, weight, None, *rest),
    "max_pool2d": lambda x, size, stride, padding, ceil_mode: functional.max_pool2d(
        x, size, stride, padding, ceil_mode=ceil_mode
    ),
    "avg_pool2d": functional.avg_pool2d,
    "attention": lambda q, k, v, causal: functional.scaled_dot_product_attention(
        q, k, v, is_causal=causal, enable_gqa=q.shape[1] != k.shape[1]
    ),
}
_METHODS: dict[str, Call] = {"where": lambda condition, x, y: torch.Tensor.where(x, condition, y)}


def has_function(name: str) -> bool:
    return name in _CALLS or hasattr(torch.Tensor if name.endswith("_") else torch, name)


def _spelled(name: str, x: Any) -> Any:
    if name in _CALLS:
        return _CALLS[name]
    if name.endswith("_") or (isinstance(x, Tensor) and settings.wants_method(x)):
        return _METHODS.get(name) or getattr(torch.Tensor, name)
    return getattr(torch, name)


def call_function(name: str, x: Any, *rest: Any) -> Any:
    if name not in ("apply", "apply_"):
        return _compiled(_spelled(name, x))(x, *rest)
    if _compiles():
        return _compiled(_CALLS[name])(x, formula_of(*rest))
    if not settings.is_on_host:
        raise Unsupported("Tensor.apply_ runs only on the CPU")
    return torch.Tensor.apply_(torch.clone(x) if name == "apply" else x, *rest)


def call_kernel(kernel: Call) -> Call:
    return _compiled(kernel)


def _backward(forward: Call, leaves: Leaves, *arguments: Any) -> Callable[[], Any]:
    """Runs the forward call, and returns its gradient, to call."""
    *operands, dout = (require_grad(a) if i in leaves else a for i, a in enumerate(arguments))
    result, inputs = forward(*operands), [operands[i] for i in leaves]
    return lambda: torch.autograd.grad(result, inputs, dout, retain_graph=True)


def call_gradient(name: str, leaves: Leaves, x: Any, *rest: Any) -> Any:
    return _backward(_compiled(_spelled(name, x)), leaves, x, *rest)()


def idioms(operation: str, arguments: list[Any]) -> Idioms:
    name, compiles = operation.removesuffix("_grad"), _compiles()
    if settings.variant == "deterministic" and operation not in _NONDETERMINISTIC:
        raise Unsupported("the default kernel is deterministic already")
    if name == "apply_":
        if compiles or not settings.is_on_host:
            raise Unsupported("Tensor.apply_ runs only eagerly, on the CPU")
        return {"plain": lambda _, x, f: x.apply_(f.formula)}
    plain = _in_python(_spelled(name, None))
    if name == "apply":
        formula = arguments[1].formula
        return torch_idioms(operation, arguments, lambda x, _: formula(x), compiles)
    found = torch_idioms(operation, arguments, plain if name == operation else None, compiles)
    if name != operation:
        if compiles:
            torch._functorch.config.donated_buffer = False  # It forbids a second backward pass.
            plain = torch.compile(plain, fullgraph=True, dynamic=False)
        leaves = float_leaves(arguments)
        found["autograd"] = prepared(lambda *each: _backward(plain, leaves, *each))
    return found
