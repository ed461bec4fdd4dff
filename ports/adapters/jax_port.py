"""JAX, eager or as jax:jit.

Its arrays are immutable and row-major, so in-place forms and other layouts are unsupported. It has
no index_fill and no apply, so these are the idioms of its users: x.at[index].set(value), and f on
the whole array. Even eager JAX compiles each primitive for each shape, which is most of a run;
the option cache=DIR keeps what it compiled.
"""

import functools
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from common import AdapterError, Settings, Unsupported, formula_of, integer_copysign, is_row_major

settings = Settings()
COPIES_BUFFERS = True


def setup(variant: str, options: dict[str, str], threads: int) -> str:
    settings.choose(variant, ("jit",), options)
    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_platforms", settings.device)
    if "cache" in options:
        jax.config.update("jax_compilation_cache_dir", options["cache"])
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
    try:
        jax.devices()
    except (AssertionError, RuntimeError) as error:
        raise Unsupported(f"no device {settings.device}: {error}") from None
    return f"JAX {jax.__version__} on {settings.device}"


def make_view(buffer: Any, shape: list[int], strides: list[int], offset: int) -> Any:
    if offset or not is_row_major(shape, strides):
        raise Unsupported("JAX has no views")
    return jax.device_put(buffer[: np.prod(shape, dtype=int)].reshape(shape))


def shares_memory(a: Any, b: Any) -> bool:
    return bool(a.unsafe_buffer_pointer() == b.unsafe_buffer_pointer())


def _index_fill(x: Any, axis: Any, index: Any, value: Any) -> Any:
    where: list[Any] = [slice(None)] * x.ndim
    where[axis] = index
    return x.at[tuple(where)].set(value)


def _apply(x: Any, f: Any) -> Any:
    return f(x)


def _gradients(forward: Callable[..., Any], of_both: bool, *arguments: Any) -> tuple[Any, Any]:
    """Of the first operand, and of the last one too if it is a tensor."""
    x, *middle, last, dout = arguments
    if of_both:
        dx, dlast = jax.vjp(lambda a, b: forward(a, *middle, b), x, last)[1](dout)
        return dx, dlast
    return jax.vjp(lambda a: forward(a, *middle, last), x)[1](dout)[0], None


_FORWARD: dict[str, Callable[..., Any]] = {
    "copysign": jnp.copysign,
    "index_fill": _index_fill,
    "apply": _apply,
    "copysign_of_integers": functools.partial(integer_copysign, jnp),
}


@functools.cache
def _function(operation: str, of_both: bool) -> Any:
    function = _FORWARD[operation.removesuffix("_grad")]
    if operation.endswith("_grad"):
        function = functools.partial(_gradients, function, of_both)
    if not settings.variant:
        return function

    def traced(*arguments: Any) -> Any:
        if isinstance(arguments[0], jax.Array) and not isinstance(arguments[0], jax.core.Tracer):
            raise AdapterError("jax.jit ran the call without tracing it")
        return function(*arguments)

    return jax.jit(traced, static_argnums=() if operation.startswith("copysign") else 1)


def _prepared(operation: str, arguments: list[Any]) -> Callable[[], Any]:
    function = _function(operation, isinstance(arguments[-2], jax.Array))
    if settings.variant and operation == "apply":
        arguments = [arguments[0], formula_of(arguments[1])]
    if settings.variant and "index_fill" in operation and isinstance(arguments[1], jax.Array):
        raise Unsupported("under jit, the axis must be a Python number")
    return lambda: jax.block_until_ready(function(*arguments))


def _operation(name: str) -> Callable[..., Any]:
    return lambda *arguments: _prepared(name, list(arguments))()


copysign = _operation("copysign")
copysign_grad = _operation("copysign_grad")
index_fill = _operation("index_fill")
index_fill_grad = _operation("index_fill_grad")
apply = _operation("apply")


def benchmark(operation: str, arguments: list[Any], outputs: list[Any]) -> Callable[[], Any]:
    if operation == "copysign" and jnp.issubdtype(arguments[0].dtype, jnp.integer):
        operation = "copysign_of_integers"
    return _prepared(operation, arguments)
