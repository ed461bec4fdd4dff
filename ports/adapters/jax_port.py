"""JAX, eager or as jax:jit.

Its arrays are immutable and row-major, so in-place forms and other layouts are unsupported. It has
no index_fill and no apply, so these are the idioms of its users: x.at[index].set(value), and f on
the whole array. Even eager JAX compiles each primitive for each shape, which is most of a run;
the option cache=DIR keeps what it compiled.
"""

from __future__ import annotations

import functools
import os
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from common import (
    REDUCTIONS,
    AdapterError,
    Call,
    Leaves,
    Settings,
    Unsupported,
    along_axis,
    dense_part,
    dtypes_of_device,
    formula_of,
    pairs,
    places_along,
    with_leaves,
)
from formulas import Idioms, allocating, along, float_leaves, integer_copysign, shared_spellings

Tensor = jax.Array
settings = Settings()
COPIES_BUFFERS = True
DTYPES: list[str] | None = None


def configure(threads: int) -> None:
    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_platforms", settings.device.partition(":")[0])
    if settings.device != "cpu":
        number = int(settings.device.partition(":")[2] or 0)
        jax.config.update("jax_default_device", jax.devices()[number])


def setup(variant: str, options: dict[str, str], threads: int) -> str:
    global DTYPES
    settings.choose(variant, ("jit",), options)
    # The first worker would take three quarters of a GPU, and leave too little for the next.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    # Every result is waited for, and handing a call to another thread can triple its time.
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    if "cache" in options:
        jax.config.update("jax_compilation_cache_dir", options["cache"])
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
    try:
        configure(threads)
        jax.devices()
    except (AssertionError, IndexError, RuntimeError) as error:
        raise Unsupported(f"no device {settings.device}: {error}") from None
    DTYPES = None if settings.is_on_host else dtypes_of_device(_put)
    return f"JAX {jax.__version__} on {settings.device}"


def _put(array: Any) -> Any:
    return jax.block_until_ready(jax.device_put(array))


def make_view(buffer: Any, shape: list[int], strides: list[int], offset: int) -> Any:
    return jax.device_put(dense_part(buffer, shape, strides, offset, "JAX has no views"))


def shares_memory(a: Any, b: Any) -> bool:
    return bool(a.unsafe_buffer_pointer() == b.unsafe_buffer_pointer())


def _max_pool(x: Any, size: Any, stride: Any, padding: Any, ceil_mode: bool) -> Any:
    if ceil_mode:
        raise Unsupported("reduce_window has no ceil mode")
    ends = [(each, each) for each in (0, 0, *padding)]
    return jax.lax.reduce_window(x, -np.inf, jax.lax.max, (1, 1, *size), (1, 1, *stride), ends)


def _attention(q: Any, k: Any, v: Any, causal: bool) -> Any:
    if k.shape != v.shape:
        raise Unsupported("its attention takes k and v of one width")
    operands = (each.swapaxes(1, 2) for each in (q, k, v))
    return jax.nn.dot_product_attention(*operands, is_causal=causal).swapaxes(1, 2)


# The rest have our name and our order of operands.
_CALLS: dict[str, Call] = {
    "masked_fill": lambda x, mask, value: jnp.where(mask, value, x),
    "index_fill": lambda x, axis, index, value: x.at[along_axis(x, axis, index)].set(value),
    "apply": lambda x, f: f(x),
    "index_select": lambda x, axis, index: jnp.take(x, index, axis),
    "gather": lambda x, axis, index: jnp.take_along_axis(x, index, axis),
    "scatter": lambda x, axis, index, src: jnp.put_along_axis(x, index, src, axis, inplace=False),
    "concat": lambda x, y, axis: jnp.concatenate([x, y], axis),
    "pad": lambda x, widths, value: jnp.pad(x, pairs(widths), constant_values=value),
    "scatter_add": lambda x, axis, index, src: x.at[places_along(jnp, axis, index)].add(src),
    "index_add": lambda x, axis, index, src: x.at[along_axis(x, axis, index)].add(src),
    "cumulative_sum": jnp.cumsum,
    "sort": lambda x, axis, descending: jnp.sort(x, axis, descending=descending),
    "argsort": lambda x, axis, descending: jnp.argsort(x, axis, stable=True, descending=descending),
    "top_k": lambda x, k, axis: jax.lax.top_k(x, k, axis=axis),
    "rsqrt": jax.lax.rsqrt,
    "erf": jax.lax.erf,
    "sigmoid": jax.nn.sigmoid,
    "silu": jax.nn.silu,
    "gelu": lambda x, approximate: jax.nn.gelu(x, approximate == "tanh"),
    "var": lambda x, axis, correction: jnp.var(x, axis, correction=correction),
    "softmax": jax.nn.softmax,
    "log_softmax": jax.nn.log_softmax,
    "logsumexp": jax.nn.logsumexp,
    "layer_norm": lambda x, weight, bias, eps: jax.nn.standardize(x, epsilon=eps) * weight + bias,
    "conv2d": lambda x, weight, stride, padding, dilation, groups: jax.lax.conv_general_dilated(
        x, weight, stride, list(zip(padding, padding)), None, dilation, None, groups
    ),
    "max_pool2d": _max_pool,
    "attention": _attention,
}
# Their operands that are not tensors are fixed when they are compiled. Others' numbers are traced.
_WITH_ATTRIBUTES = (
    *("concat", "flip", "roll", "tile", "tril", "triu", "argmax", "argmin", "cumulative_sum"),
    *("sort", "argsort", "top_k", "searchsorted", "scatter_add", "index_add", *REDUCTIONS),
    *("gelu", "var", "softmax", "log_softmax", "logsumexp", "layer_norm", "conv2d", "max_pool2d"),
    "attention",
)
# Of these, only operand 1 is.
_WITH_STATIC = ("index_fill", "apply", "index_select", "gather", "scatter", "astype", "pad")


def has_function(name: str) -> bool:
    return name in _CALLS or (name[-1] != "_" and hasattr(jnp, name))


def _spelled(name: str) -> Any:
    if name in REDUCTIONS:
        return lambda x, axis, keepdims: getattr(jnp, name)(x, axis, keepdims=keepdims)
    return _CALLS.get(name) or getattr(jnp, name)


def _gradients(forward: Call, leaves: Leaves, *arguments: Any) -> Any:
    *operands, dout = arguments
    return jax.vjp(with_leaves(forward, operands, leaves), *(operands[i] for i in leaves))[1](dout)


def _require_tracing(function: Call) -> Call:
    def traced(*arguments: Any) -> Any:
        if isinstance(arguments[0], Tensor) and not isinstance(arguments[0], jax.core.Tracer):
            raise AdapterError("jax.jit ran the call without tracing it")
        return function(*arguments)

    return traced


def _compiled(function: Call, fixed: tuple[int, ...]) -> Any:
    return (
        jax.jit(_require_tracing(function), static_argnums=fixed) if settings.variant else function
    )


@functools.cache
def _function(name: str, leaves: Leaves | None, fixed: tuple[int, ...]) -> Any:
    """With `leaves`, their gradient."""
    if leaves is None:
        return _compiled(_spelled(name), fixed)
    return _compiled(lambda *arguments: _gradients(_spelled(name), leaves, *arguments), fixed)


def _untraced(*arguments: Any) -> tuple[int, ...]:
    return tuple(i for i, each in enumerate(arguments) if not isinstance(each, Tensor))


def _fixed(name: str, *arguments: Any) -> tuple[int, ...]:
    if settings.variant and name in _WITH_ATTRIBUTES:
        return _untraced(*arguments)
    return (1,) if name in _WITH_STATIC else ()


def _run(name: str, leaves: Leaves | None, *arguments: Any) -> Any:
    if settings.variant and name in _WITH_STATIC and isinstance(arguments[1], Tensor):
        raise Unsupported("under jit, the axis must be a Python number")
    return jax.block_until_ready(_function(name, leaves, _fixed(name, *arguments))(*arguments))


def call_function(name: str, x: Any, *rest: Any) -> Any:
    if settings.variant and name == "apply":
        return _run(name, None, x, formula_of(*rest))
    return _run(name, None, x, *rest)


def call_gradient(name: str, leaves: Leaves, *arguments: Any) -> Any:
    return _run(name, leaves, *arguments)


@functools.cache
def _jitted(kernel: Call, fixed: tuple[int, ...]) -> Any:
    return jax.jit(kernel, static_argnums=fixed)


def _run_kernel(kernel: Call, *arguments: Any) -> Any:
    if settings.variant:
        kernel = _jitted(kernel, _untraced(*arguments))
    return jax.block_until_ready(kernel(*arguments))


def call_kernel(kernel: Call) -> Call:
    return lambda *arguments: _run_kernel(kernel, *arguments)


# Benchmarks


def _mask_of(x: Any, axis: int, index: Any) -> Any:
    return along(jnp.zeros(x.shape[axis], bool).at[index].set(True), x, axis)


_TRUSTED = "promise_in_bounds"
_UNCHECKED: dict[str, Call] = {
    "index_select": lambda x, axis, index: x.at[(slice(None),) * axis + (index,)].get(
        mode=_TRUSTED
    ),
    "gather": lambda x, axis, index: jnp.take_along_axis(x, index, axis, mode=_TRUSTED),
    "scatter": lambda x, axis, index, src: jnp.put_along_axis(
        x, index, src, axis, inplace=False, mode=_TRUSTED
    ),
}


_last_result: list[Any] = []


def synchronize() -> None:
    """JAX can wait only for an array. A new one shows whether the device still works."""
    if _last_result:
        jax.block_until_ready(_last_result.pop())
    elif not settings.is_on_host:
        _put(np.zeros(1, np.float32))


def _waiting(function: Call) -> Call:
    """A device runs its calls in order, so there a batch waits only for its last."""

    def queue(*arguments: Any) -> Any:
        _last_result[:] = [function(*arguments)]
        return _last_result[0]

    if not settings.is_on_host:
        return queue
    return lambda *arguments: jax.block_until_ready(function(*arguments))


def idioms(operation: str, arguments: list[Any]) -> Idioms:
    """Under jit, an in-place form is the plain one with x donated."""
    in_place, formed = operation.endswith("_"), operation.removesuffix("_")
    name = formed.removesuffix("_grad")
    if in_place and (not settings.variant or name == "apply"):
        return {}
    spellings = {"plain": _spelled(name)}
    if name in _UNCHECKED:
        spellings["unchecked"] = _UNCHECKED[name]
    if name == "apply":
        spellings = {"plain": lambda x, f: f.formula(x)}
    if name == "copysign" and jnp.issubdtype(arguments[0].dtype, jnp.integer):
        spellings = {"where": functools.partial(integer_copysign, jnp)}
    if name != formed:
        spellings = {
            f"vjp of {key}": functools.partial(_gradients, each, float_leaves(arguments))
            for key, each in spellings.items()
        }
    spellings |= shared_spellings(jnp, _mask_of, formed)
    if settings.variant:
        fixed = _untraced(*arguments)
        spellings = {
            key: jax.jit(each, static_argnums=fixed, donate_argnums=(0,) if in_place else ())
            for key, each in spellings.items()
        }
    return {key: allocating(_waiting(each)) for key, each in spellings.items()}
