"""JAX, eager or as jax:jit.

Its arrays are immutable and row-major, so in-place forms and other layouts are unsupported. It has
no index_fill and no apply, so these are the idioms of its users: x.at[index].set(value), and f on
the whole array. Even eager JAX compiles each primitive for each shape, which is most of a run;
the option cache=DIR keeps what it compiled.
"""

import functools
import os
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from common import (
    LEAVES,
    AdapterError,
    Call,
    Settings,
    Unsupported,
    along_axis,
    dense_part,
    dtypes_of_device,
    formula_of,
    functions,
    in_order,
    with_leaves,
)
from formulas import Idioms, allocating, along, integer_copysign, shared_spellings

settings = Settings()
COPIES_BUFFERS = True
DTYPES: list[str] | None = None


def setup(variant: str, options: dict[str, str], threads: int) -> str:
    global DTYPES
    settings.choose(variant, ("jit",), options)
    platform, _, number = settings.device.partition(":")
    # The first worker would take three quarters of a GPU, and leave too little for the next.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_platforms", platform)
    # Every result is waited for, and handing a call to another thread can triple its time.
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    if "cache" in options:
        jax.config.update("jax_compilation_cache_dir", options["cache"])
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
    try:
        jax.config.update("jax_default_device", jax.devices()[int(number or 0)])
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


def _index_fill(x: Any, axis: Any, index: Any, value: Any) -> Any:
    return x.at[along_axis(x, axis, index)].set(value)


# The rest are spelled as in jax.numpy. In each of these, operand 1 is fixed when it is compiled.
_WITH_STATIC: dict[str, Call] = {
    "index_fill": _index_fill,
    "apply": lambda x, f: f(x),
    "index_select": lambda x, axis, index: jnp.take(x, index, axis),
    "gather": lambda x, axis, index: jnp.take_along_axis(x, index, axis),
    "scatter": lambda x, axis, index, src: jnp.put_along_axis(x, index, src, axis, inplace=False),
    "astype": jnp.astype,
}
_SPELLINGS: dict[str, Call] = _WITH_STATIC | {
    "masked_fill": lambda x, mask, value: jnp.where(mask, value, x),
}


def _gradients(name: str, forward: Call, places: list[int], *arguments: Any) -> tuple[Any, ...]:
    *operands, dout = arguments
    of_leaves = with_leaves(forward, operands, places)
    return in_order(name, places, jax.vjp(of_leaves, *(operands[i] for i in places))[1](dout))


@functools.cache
def _function(name: str, places: tuple[int, ...]) -> Any:
    """With `places`, the gradient of the operands there."""
    function = _SPELLINGS.get(name) or getattr(jnp, name)
    if places:
        function = functools.partial(_gradients, name, function, list(places))
    if not settings.variant:
        return function

    def traced(*arguments: Any) -> Any:
        if isinstance(arguments[0], jax.Array) and not isinstance(arguments[0], jax.core.Tracer):
            raise AdapterError("jax.jit ran the call without tracing it")
        return function(*arguments)

    return jax.jit(traced, static_argnums=1 if name in _WITH_STATIC else ())


def _prepared(operation: str, arguments: list[Any]) -> Callable[[], Any]:
    name = operation.removesuffix("_grad")
    first, *later = LEAVES[name] if name != operation else (None,)
    tensors = (place for place in later if isinstance(arguments[place], jax.Array))
    function = _function(name, () if first is None else (first, *tensors))
    if settings.variant and name == "apply":
        arguments = [arguments[0], formula_of(arguments[1])]
    if settings.variant and name in _WITH_STATIC and isinstance(arguments[1], jax.Array):
        raise Unsupported("under jit, the axis must be a Python number")
    return lambda: jax.block_until_ready(function(*arguments))


def _run(suffix: str, name: str, *arguments: Any) -> Any:
    return _prepared(name + suffix, list(arguments))()


globals().update(functions({each: functools.partial(_run, each) for each in ("", "_grad")}))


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
    spellings = {"plain": _SPELLINGS.get(name) or getattr(jnp, name)}
    if name in _UNCHECKED:
        spellings["unchecked"] = _UNCHECKED[name]
    if name == "apply":
        spellings = {"plain": lambda x, f: f.formula(x)}
    if name == "copysign" and jnp.issubdtype(arguments[0].dtype, jnp.integer):
        spellings = {"where": functools.partial(integer_copysign, jnp)}
    if name != formed:
        places = [place for place in LEAVES[name] if isinstance(arguments[place], jax.Array)]
        spellings = {
            f"vjp of {key}": functools.partial(_gradients, name, each, places)
            for key, each in spellings.items()
        }
    spellings |= shared_spellings(jnp, _mask_of, formed)
    if settings.variant:
        fixed = [i for i, each in enumerate(arguments) if not isinstance(each, jax.Array)]
        spellings = {
            key: jax.jit(each, static_argnums=fixed, donate_argnums=(0,) if in_place else ())
            for key, each in spellings.items()
        }
    return {key: allocating(_waiting(each)) for key, each in spellings.items()}
