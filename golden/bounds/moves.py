"""The rules of NumPy's functions that only move, choose or make elements."""

import types
from collections.abc import Callable
from typing import Any

import numpy as np

from golden.bounds import arithmetic
from golden.bounds.traced import CONSTANT, FUNCTIONS, Traced, Tracing, UntraceableError, plain

Rule = Callable[..., Any]
_OF_ONE = (
    *(np.reshape, np.ravel, np.transpose, np.swapaxes, np.moveaxis, np.expand_dims, np.squeeze),
    *(np.broadcast_to, np.flip, np.roll, np.repeat, np.tile, np.take, np.take_along_axis),
    *(np.tril, np.triu, np.diagonal, np.copy, np.atleast_1d, np.atleast_2d),
    np.lib.stride_tricks.sliding_window_view,
)


def _move(function: Rule) -> Rule:
    def rule(t: Tracing, x: Any, *rest: Any, **options: Any) -> Traced:
        options = {name: plain(each) for name, each in options.items()}
        if function in (np.take, np.take_along_axis):
            return t.lift(x).picked(lambda part, known: function(part, *known, **options), rest)
        return t.lift(x).moved(lambda part: function(part, *plain(rest), **options))

    return rule


def _join(function: Rule) -> Rule:
    def rule(t: Tracing, given: Any, *rest: Any, **options: Any) -> Traced:
        pieces = t.alike(list(given))
        parts = zip(*(each.parts for each in pieces), strict=True)
        return Traced(t, [function(each, *rest, **options) for each in parts], pieces[0].origin)

    return rule


def _split(function: Rule) -> Rule:
    def rule(t: Tracing, x: Traced, *rest: Any, **options: Any) -> list[Traced]:
        pieces = (function(part, *plain(rest), **options) for part in x.parts)
        return [Traced(t, parts, x.origin) for parts in zip(*pieces, strict=True)]

    return rule


def _where(t: Tracing, condition: Any, *branches: Any) -> Any:
    if not branches:
        return np.nonzero(plain(t.lift(condition).astype(bool)))
    surely, possibly = t.lift(condition).astype(bool).parts
    a, b = t.alike(branches)
    t.admit(np.broadcast_shapes(surely.shape, a.shape, b.shape))
    if a.is_real:
        return t.real(arithmetic.select((surely, possibly), a.interval, b.interval), a.origin)
    ends = [
        np.where(c, *pair)
        for c in (surely, possibly)
        for pair in zip(a.parts, b.parts, strict=True)
    ]
    return t.whole(np.minimum(ends[0], ends[2]), np.maximum(ends[1], ends[3]))


def _pad(
    t: Tracing, x: Traced, pad_width: Any, mode: Any = "constant", constant_values: Any = 0
) -> Any:
    if mode not in ("constant", "edge", "reflect", "symmetric", "wrap"):
        raise UntraceableError(f"no bound is known for numpy.pad with mode={mode!r}")
    padded = x.moved(lambda part: np.pad(part, pad_width, mode))
    if mode == "constant":
        padded[~np.pad(np.ones(x.shape, bool), pad_width)] = constant_values
    return padded


def _clip(t: Tracing, x: Any, a_min: Any = None, a_max: Any = None, **named: Any) -> Any:
    low, high, x = named.get("min", a_min), named.get("max", a_max), t.lift(x)
    x = x if low is None else np.maximum(x, low)
    return x if high is None else np.minimum(x, high)


def _round(t: Tracing, x: Traced, decimals: int = 0) -> Any:
    if decimals:
        raise UntraceableError("no bound is known for numpy.round with decimals")
    return np.rint(x) if x.is_real else x


def _put_along_axis(t: Tracing, x: Traced, indices: Any, values: Any, axis: int) -> None:
    places: list[Any] = list(np.indices(np.shape(indices), sparse=True))
    places[axis] = indices
    x[tuple(places)] = values


def _full(t: Tracing, shape: Any, fill_value: Any, dtype: Any = None) -> Traced:
    t.admit(np.atleast_1d(shape).tolist())
    value = t.lift(fill_value)
    value = value if dtype is None else value.astype(dtype)
    return value.moved(lambda part: np.broadcast_to(part, shape).copy())


def _full_like(t: Tracing, x: Traced, fill_value: Any, dtype: Any = None, shape: Any = None) -> Any:
    return _full(t, x.shape if shape is None else shape, fill_value, dtype or x.dtype)


def _filled_like(value: int) -> Rule:
    return lambda t, x, *rest, **options: _full_like(t, x, value, *rest, **options)


def traced_numpy(t: Tracing) -> types.ModuleType:
    """NumPy, in which arrays that are made from nothing are traced too. So a model can assign to
    one, and a table of sines has the error that it would have in a kernel."""

    def filled(value: int) -> Rule:
        return lambda shape, dtype=float: _full(t, shape, value, dtype)

    def lifted(function: Rule) -> Rule:
        return lambda *arguments, **options: t.lift(function(*arguments, **options), CONSTANT)

    def matrix(function: Rule) -> Rule:
        def make(N: int, M: int | None = None, *rest: Any, **options: Any) -> Any:  # noqa: N803
            t.admit([N, M or N])
            return lifted(function)(N, M, *rest, **options)

        return make

    def array(function: Rule) -> Rule:
        def convert(x: Any, dtype: Any = None, **options: Any) -> Any:
            if isinstance(x, list | tuple) and any(isinstance(each, Traced) for each in x):
                x = np.stack(x)
            if not isinstance(x, Traced):
                return function(x, dtype, **options)
            return x.astype(dtype or x.dtype) if dtype or function is np.array else x

        return convert

    module = types.ModuleType("numpy")
    vars(module).update(
        __getattr__=lambda name: getattr(np, name),
        full=lambda *arguments, **options: _full(t, *arguments, **options),
        zeros=filled(0),
        ones=filled(1),
        empty=filled(0),
        **{f.__name__: lifted(f) for f in (np.arange, np.linspace)},
        **{f.__name__: matrix(f) for f in (np.tri, np.eye)},
        **{f.__name__: array(f) for f in (np.array, np.asarray, np.ascontiguousarray)},
    )
    return module


FUNCTIONS.update(
    {
        **{f.__name__: _move(f) for f in _OF_ONE},
        **{f.__name__: _join(f) for f in (np.concatenate, np.stack, np.hstack, np.vstack)},
        **{f.__name__: _split(f) for f in (np.split, np.array_split)},
        **dict.fromkeys(("round", "around", "round_"), _round),
        **dict.fromkeys(("zeros_like", "empty_like"), _filled_like(0)),
        "ones_like": _filled_like(1),
        "full_like": _full_like,
        "where": _where,
        "nonzero": _where,
        "pad": _pad,
        "clip": _clip,
        "put_along_axis": _put_along_axis,
        "shape": lambda t, x: x.shape,
        "ndim": lambda t, x: x.ndim,
        "size": lambda t, x, axis=None: x.size if axis is None else x.shape[axis],
    }
)
