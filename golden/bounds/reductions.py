"""The rules of NumPy's functions that combine many elements."""

import functools
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from golden import reproducible
from golden.bounds import sums
from golden.bounds.interval import Array, Interval, hull
from golden.bounds.traced import FUNCTIONS, UFUNCS, Traced, Tracing, UntraceableError, plain
from golden.bounds.ufuncs import step

Rule = Callable[..., Any]


def _folded(t: Tracing, x: Traced, fold: sums.Fold) -> Traced:
    if not x.is_real:
        return x.moved(lambda part: fold(np.add, part))
    return step(t, lambda p, terms: sums.total(p, terms, fold), x)


def _sum(t: Tracing, x: Traced, axis: Any = None, dtype: Any = None, keepdims: bool = False) -> Any:
    def fold(f: np.ufunc, terms: Array) -> Any:
        if f is np.add and terms.dtype.kind == "f":
            return reproducible.sum(terms, axis, keepdims=keepdims)
        return f.reduce(terms, axis, keepdims=keepdims, initial=0)

    return _folded(t, x if dtype is None else x.astype(dtype), fold)


def _cumsum(t: Tracing, x: Traced, axis: int | None = None) -> Traced:
    x = x.flatten() if axis is None else x
    return _folded(t, x, lambda f, terms: f(f.accumulate(terms, axis or 0), 0))


def _add_at(t: Tracing, target: Traced, index: Any, given: Any) -> None:
    every = np.arange(target.size)
    places = every.reshape(target.shape)[plain(index)]
    added = np.broadcast_to(t.lift(given), places.shape)
    owners = np.concatenate([every, places.ravel()])
    terms: Any = np.concatenate([target.flatten(), added.flatten()])

    def fold(f: np.ufunc, terms: Array) -> Array:
        made = np.zeros(len(every), terms.dtype)
        f.at(made, owners, terms)
        return made.reshape(target.shape)

    target[...] = _folded(t, terms, fold)


def _mean(
    t: Tracing, x: Traced, axis: Any = None, dtype: Any = None, keepdims: bool = False
) -> Any:
    summed = _sum(t, x, axis, dtype, keepdims)
    return summed / (x.size // max(summed.size, 1))


def _var(t: Tracing, x: Traced, axis: Any = None, *, ddof: int = 0, keepdims: bool = False) -> Any:
    """The core level also admits one pass, which cancels."""
    mean = _mean(t, x, axis, keepdims=True)
    count = x.size // max(mean.size, 1)
    result = _sum(t, (x - mean) ** 2, axis, keepdims=keepdims) / (count - ddof)
    if t.precision.is_strict:
        return result
    squares = _sum(t, x * x, axis, keepdims=keepdims)
    # The square of the sum may overflow, but no kernel multiplies that by the count.
    squared = replace((mean.reshape(squares.shape) ** 2).interval, reach=0.0)
    other = (squares - count * t.real(squared, mean.origin)) / (count - ddof)
    return t.real(hull(*result.parts[:2], *np.maximum(other, 0).parts[:2]), result.origin)


def _norm(t: Tracing, x: Traced, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    if ord is not None and (ord != 2 or not isinstance(axis, int)):
        raise UntraceableError(f"no bound is known for numpy.linalg.norm with ord={ord!r}")
    return np.sqrt(_sum(t, x * x, axis, keepdims=keepdims))


def _has_unbounded(x: Traced, axis: Any, keepdims: bool) -> Any:
    return np.broadcast_to(x.interval.is_unbounded, x.shape).any(axis, keepdims=keepdims)


def _extreme(function: Rule) -> Rule:
    def rule(
        t: Tracing, x: Traced, axis: Any = None, *, keepdims: bool = False, **rest: Any
    ) -> Any:
        ends = [function(part, axis, keepdims=keepdims, **rest) for part in x.parts[:2]]
        if not x.is_real:
            return t.whole(*ends)
        return t.real(Interval(*ends).unbounded_at(_has_unbounded(x, axis, keepdims)), x.origin)

    return rule


def _truth(function: Rule) -> Rule:
    return lambda t, x, *rest, **options: _extreme(function)(t, x.astype(bool), *rest, **options)


def _argmax(t: Tracing, x: Traced, axis: int | None = None, *, keepdims: bool = False) -> Traced:
    """From the first place that may hold the maximum, to the last that may be the first to."""
    x, axis = (x.flatten(), 0) if axis is None else (x, axis)
    low, high = x.parts[:2]
    may_win = (high >= low.max(axis, keepdims=True)) | np.isnan(high)
    earlier = np.roll(np.maximum.accumulate(low, axis), 1, axis)
    may_lead = (high > earlier) | np.isnan(high) & ~np.isnan(earlier)
    np.moveaxis(may_lead, axis, 0)[0] = True
    may_win = may_win & may_lead | _has_unbounded(x, axis, keepdims=True)
    last = x.shape[axis] - 1 - np.flip(may_win, axis).argmax(axis, keepdims=keepdims)
    return t.whole(may_win.argmax(axis, keepdims=keepdims), last)


def _sort(t: Tracing, x: Traced, axis: int = -1, kind: Any = None) -> Traced:
    ends = [np.sort(part, axis) for part in x.parts[:2]]
    if not x.is_real:
        return t.whole(*ends)
    return t.real(Interval(*ends).unbounded_at(_has_unbounded(x, axis, True)), x.origin)


def _argsort(t: Tracing, x: Traced, axis: int = -1, kind: Any = None) -> Traced:
    """A place whose element is in doubt may hold any index. Only a stable sort orders ties."""
    order = np.argsort(x.parts[0], axis, kind="stable")
    low, high = (np.moveaxis(np.take_along_axis(p, order, axis), axis, 0) for p in x.parts[:2])
    is_tie = (low[:-1] == high[1:]) & (high[:-1] == low[1:]) & (kind == "stable")
    is_gap = (np.maximum.accumulate(high)[:-1] <= low[1:]) & ((high[:-1] < low[1:]) | is_tie)
    gaps = np.pad(is_gap, [(1, 1)] + [(0, 0)] * (x.ndim - 1), constant_values=True)
    is_sure = np.moveaxis(gaps[:-1] & gaps[1:] & ~np.isnan(low).any(0), 0, axis)
    return t.whole(np.where(is_sure, order, 0), np.where(is_sure, order, x.shape[axis] - 1))


def _contracted(t: Tracing, contract: sums.Contraction, *given: Any) -> Traced:
    a, b = map(t.lift, given)
    # A trial on small arrays gives the result's shape, before there must be room for it.
    lengths = [0, 1, *sorted({*a.shape, *b.shape} - {0, 1})]
    trial = contract(*(np.zeros([lengths.index(n) for n in x.shape]) for x in (a, b)))
    t.admit([lengths[n] for n in np.shape(trial)])
    if not any(x.is_real or not x.is_certain for x in (a, b)):
        return t.lift(contract(a.parts[0], b.parts[0]))
    return step(
        t, functools.partial(sums.contraction, contract=contract), a, b, keeps_integers=True
    )


def _contraction(function: Rule) -> Rule:
    def rule(t: Tracing, a: Any, b: Any, *rest: Any, **options: Any) -> Traced:
        return _contracted(t, lambda x, y: np.asarray(function(x, y, *rest, **options)), a, b)

    return rule


def _einsum(t: Tracing, spelling: Any, *given: Any, optimize: Any = None) -> Any:
    if not isinstance(spelling, str) or len(given) != 2:
        raise UntraceableError("a bound is known for numpy.einsum only with two operands")
    return _contraction(functools.partial(np.einsum, spelling, optimize=True))(t, *given)


def _reducing(rule: Rule) -> Rule:
    return lambda t, x, axis=0, **options: rule(t, x, axis, **options)


FUNCTIONS.update(
    {
        "sum": _sum,
        "cumsum": _cumsum,
        "mean": _mean,
        "var": _var,
        "std": lambda *arguments, **options: np.sqrt(_var(*arguments, **options)),
        "norm": _norm,
        **dict.fromkeys(("max", "amax"), _extreme(np.max)),
        **dict.fromkeys(("min", "amin"), _extreme(np.min)),
        "any": _truth(np.any),
        "all": _truth(np.all),
        "argmax": _argmax,
        "argmin": lambda t, x, *rest, **more: _argmax(t, -x if x.is_real else ~x, *rest, **more),
        "sort": _sort,
        "argsort": _argsort,
        **{name: _contraction(getattr(np, name)) for name in ("dot", "inner", "tensordot")},
        "matmul": _contraction(reproducible.matmul),
        "einsum": _einsum,
        "outer": lambda t, a, b: t.lift(a).reshape(math.prod(np.shape(a)), 1) * np.ravel(b),
    }
)
UFUNCS.update(
    {
        "matmul": _contraction(np.matmul),
        "add.at": _add_at,
        "add.reduce": _reducing(_sum),
        "maximum.reduce": _reducing(FUNCTIONS["max"]),
        "minimum.reduce": _reducing(FUNCTIONS["min"]),
    }
)
