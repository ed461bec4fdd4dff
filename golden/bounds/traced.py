"""The array type on which a model runs. NumPy hands it every call, by its dispatch protocols."""

import contextlib
import math
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from golden.bounds.interval import Array, Interval, Precision
from golden.dtypes import BY_NAME

# What a float depends on. A step is as coarse as the highest of its operands.
CONSTANT, OTHER_DATA, DATA = range(3)

# By name: the rules of NumPy's ufuncs, and of its other functions.
UFUNCS: dict[str, Callable[..., Any]] = {}
FUNCTIONS: dict[str, Callable[..., Any]] = {}


class UntraceableError(Exception):
    """The model does something whose error is not known."""


class UndecidedError(Exception):
    """The model branches or indexes by a value that is too close to call."""


class TooLargeError(Exception):
    """A step has too many elements."""


class TooLongError(Exception):
    """There are too many steps."""


@dataclass
class Tracing:
    """One run of a model."""

    precision: Precision
    most_elements: int
    most_steps: int
    steps: int = 0

    def admit(self, shape: Sequence[int]) -> None:
        """Counts a step, before there must be room for it."""
        self.steps += 1
        if math.prod(shape) > self.most_elements:
            raise TooLargeError
        if self.steps > self.most_steps:
            raise TooLongError

    def precision_of(self, origin: int) -> Precision:
        """At the strict level, only a step on data of the dtype may be rounded to it."""
        p = self.precision
        return Precision(p.working, True) if p.is_strict and origin != DATA else p

    def lift(self, given: Any, origin: int = CONSTANT) -> "Traced":
        if isinstance(given, Traced):
            return given
        values = np.asarray(given)
        if values.dtype.kind not in "fiub":
            raise UntraceableError(f"no bound is known for a value of the dtype {values.dtype}")
        if values.dtype.kind != "f":
            return self.whole(values, values)
        values = values.astype(np.float64)
        return self.real(Interval(values, values), origin)

    def real(self, x: Interval, origin: int) -> "Traced":
        parts = [np.empty(np.shape(x.low)) for _ in range(4)]
        for part, values in zip(parts, (x.low, x.high, x.slack, x.reach), strict=True):
            part[...] = values
        return Traced(self, parts, origin)

    def whole(self, low: Any, high: Any) -> "Traced":
        return Traced(self, [np.array(low), np.array(high)], CONSTANT)

    def alike(self, given: Sequence[Any]) -> list["Traced"]:
        """In one dtype, as the operands of a step."""
        dtype = np.result_type(*(x.dtype if isinstance(x, Traced) else x for x in given))
        operands = [self.lift(each) for each in given]
        if dtype.kind != "f":
            return [each.astype(dtype) for each in operands]
        origin = max(each.origin for each in operands)
        return [each.entering(origin) for each in operands]


def plain(given: Any) -> Any:
    """An index or a length, however nested, with nothing traced left in it."""
    if isinstance(given, tuple | list):
        return type(given)(map(plain, given))
    return np.asarray(given) if isinstance(given, Traced) else given


def _at_end(given: Any, end: int) -> Any:
    """The same, with the least or the greatest that each integer may be."""
    if isinstance(given, tuple | list):
        return type(given)(_at_end(each, end) for each in given)
    is_integer = isinstance(given, Traced) and given.dtype.kind in "iu"
    return given.parts[end] if is_integer else plain(given)


def _method(name: str) -> Callable[..., Any]:
    return lambda self, *arguments, **options: getattr(np, name)(self, *arguments, **options)


class Traced(NDArrayOperatorsMixin):
    """`parts` are the four arrays of an Interval; or of integers, the least and the greatest. A
    view has views of them."""

    def __init__(self, tracing: Tracing, parts: Sequence[Array], origin: int) -> None:
        self.tracing, self.parts, self.origin = tracing, [np.asarray(x) for x in parts], origin

    shape = property(lambda self: self.parts[0].shape)
    ndim = property(lambda self: self.parts[0].ndim)
    size = property(lambda self: self.parts[0].size)
    dtype = property(lambda self: self.parts[0].dtype)
    T = property(lambda self: self.transpose())
    mT = property(lambda self: self.swapaxes(-1, -2))  # noqa: N815 - NumPy's name.

    @property
    def is_real(self) -> bool:
        return len(self.parts) == 4

    @property
    def is_certain(self) -> bool:
        return bool(np.array_equal(self.parts[0], self.parts[1]))

    @property
    def interval(self) -> Interval:
        if self.is_real:
            return Interval(*self.parts)
        low, high = (each.astype(np.float64) for each in self.parts)
        return Interval(low, high, *[np.zeros(self.shape)] * 2)

    def entering(self, origin: int) -> "Traced":
        """As a float operand of a step with that origin."""
        if self.origin == DATA:
            return self
        return self.tracing.real(self.tracing.precision_of(origin).converted(self.interval), origin)

    def moved(self, move: Callable[[Array], Array]) -> "Traced":
        return Traced(self.tracing, [move(each) for each in self.parts], self.origin)

    def picked(self, pick: Callable[[Array, Any], Array], index: Any) -> "Traced":
        """As moved(), but an element is unbounded if its index is in doubt."""
        with contextlib.suppress(UndecidedError):
            known = plain(index)
            return self.moved(lambda part: pick(part, known))
        ends, places = [_at_end(index, end) for end in (0, 1)], np.arange(self.size)
        try:
            is_lost = np.not_equal(*(pick(places.reshape(self.shape), end) for end in ends))
        except IndexError:
            raise UndecidedError from None
        made = self.moved(lambda part: np.array(pick(part, ends[0])))
        every = [-np.inf, np.inf] if self.is_real else [self.parts[0].min(), self.parts[1].max()]
        made.parts[0][is_lost], made.parts[1][is_lost] = every
        return made

    def astype(self, dtype: Any, copy: bool = True) -> "Traced":
        dtype, tracing = np.dtype(dtype), self.tracing
        if dtype.kind not in "iub":
            if dtype.name not in BY_NAME or dtype.kind == "c":
                raise UntraceableError(f"no bound is known for a cast to {dtype}")
            x, to = self.interval, BY_NAME[dtype.name]
            return tracing.real(x.cast(to) if to.width < 8 else x, self.origin)
        if dtype.kind == "b" and self.dtype != dtype:
            return UFUNCS["not_equal"](tracing, self, 0)  # type: ignore[no-any-return]
        if self.dtype == dtype or (not self.is_real and self.is_certain):
            return self.moved(lambda part: part.astype(dtype))
        low, high, limits = np.trunc(self.parts[0]), np.trunc(self.parts[1]), np.iinfo(dtype)
        fits = (low >= limits.min) & (high < limits.max + 1.0)
        least, most = np.array([limits.min, limits.max], dtype)
        low, high = (
            np.where(fits, low.astype(dtype), least),
            np.where(fits, high.astype(dtype), most),
        )
        return tracing.whole(low, high)

    def reshape(self, *shape: Any) -> "Traced":
        return self.moved(lambda part: part.reshape(*shape))

    def transpose(self, *axes: Any) -> "Traced":
        return self.moved(lambda part: part.transpose(*axes))

    def flatten(self) -> "Traced":
        return self.moved(np.ndarray.flatten)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(name)
        if name not in FUNCTIONS or name == "sort":  # The method sorts in place.
            raise UntraceableError(f"no bound is known for ndarray.{name}")
        return _method(name).__get__(self)

    def __len__(self) -> int:
        return len(self.parts[0])

    def __iter__(self) -> Iterator["Traced"]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, index: Any) -> "Traced":
        return self.picked(operator.getitem, index)

    def __setitem__(self, index: Any, given: Any) -> None:
        index, value = plain(index), self.tracing.lift(given)
        origin = max(self.origin, value.origin)
        value = value.entering(origin) if self.is_real else value.astype(self.dtype)
        for part, new in zip(self.parts, value.parts, strict=True):
            part[index] = new
        self.origin = origin

    def __array__(self, dtype: Any = None, copy: Any = None) -> Array:
        if self.is_real and (self.origin != CONSTANT or not self.is_certain):
            raise UntraceableError(
                "a float leaves NumPy's own functions here, as through math or np.vectorize, so "
                "its error cannot be followed"
            )
        if not self.is_certain:
            raise UndecidedError
        return np.array(self.parts[0], dtype)

    def __bool__(self) -> bool:
        return bool(np.asarray(self.astype(bool)))

    def __index__(self) -> int:
        return np.asarray(self).__index__()

    def __float__(self) -> float:
        return float(np.asarray(self).item())

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> Any:
        name = ufunc.__name__.removesuffix(" (vectorized)")
        name += "" if method == "__call__" else f".{method}"
        (out,) = options.pop("out", [None])
        if name not in UFUNCS or (method == "__call__" and options):
            given = "".join(f" with {each}=" for each in options if name in UFUNCS)
            raise UntraceableError(f"no bound is known for the function {name}{given}")
        result = UFUNCS[name](self.tracing, *operands, **options)
        if out is not None:
            out[...] = result
        return result if out is None else out

    def __array_function__(self, function: Any, _: Any, arguments: Any, options: Any) -> Any:
        if function.__name__ in FUNCTIONS:
            return FUNCTIONS[function.__name__](self.tracing, *arguments, **options)
        with contextlib.suppress(UntraceableError):  # Any function is exact on integers.
            made = function(*plain(arguments), **{k: plain(each) for k, each in options.items()})
            if isinstance(made, np.ndarray | np.generic) and made.dtype.kind in "iub":
                return self.tracing.lift(made)
        raise UntraceableError(f"no bound is known for {function.__module__}.{function.__name__}")
