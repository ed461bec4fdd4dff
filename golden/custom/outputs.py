"""Runs the model on a call's operands, for the right results and their limits."""

import functools
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from golden import rounding
from golden.bounds import limits
from golden.bounds.interval import Array, Precision
from golden.bounds.traced import (
    DATA,
    OTHER_DATA,
    TooLargeError,
    TooLongError,
    Traced,
    Tracing,
    UndecidedError,
)
from golden.call import Argument, Expected
from golden.custom.declaration import BOUNDS, Custom, MistakeError
from golden.custom.lengths import Shapes
from golden.custom.options import called
from golden.dtypes import BY_NAME, FLOAT32, Bits, Dtype
from golden.tensor import Tensor, dense


class RaisedError(Exception):
    """The model raised its cause, so the call is not made."""


def quietly(function: Callable[..., Any], *arguments: Any) -> Any:
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return function(*arguments)


def numbers(dtype: Dtype, bits: Bits) -> Array:
    """As the model gets them."""
    return dtype.to_reals(bits) if dtype.is_float else dtype.to_integers(bits).astype(dtype.name)


def results_of(d: Custom, returned: Any) -> dict[str, Any]:
    results = list(returned) if isinstance(returned, tuple | list) else [returned]
    if d.results and (len(results) != len(d.results) or any(each is None for each in results)):
        count = sum(each is not None for each in results)
        raise MistakeError(
            f"the shapes are of {len(d.results)} results, but {d.name} returns {count}"
        )
    return dict(zip(d.results, results, strict=False))


def require_shapes(d: Custom, s: Shapes, results: Mapping[str, Array]) -> None:
    for name, each in results.items():
        if each.shape != s.tensors.get(name, each.shape):
            operands = ", ".join(f"{o.name}{list(s.tensors[o.name])}" for o in d.operands)
            raise MistakeError(
                f"{d.name} gives {name} the shape {list(each.shape)}, but the shapes say "
                f"{list(s.tensors[name])}, for {operands}"
            )


def usual_dtype(d: Custom, name: str, true: Array, dtype: Dtype) -> Dtype:
    """That of a result for which the declaration names none, in a call of `dtype`."""
    own = dtype if true.dtype.kind in "fO" else BY_NAME.get(true.dtype.name)
    if not own or own.name == "complex64" or own.is_float != (true.dtype.kind in "fO"):
        raise MistakeError(f"{d.name} gives {name} as {true.dtype}; name its dtype in dtype_of")
    return own


@dataclass(frozen=True)
class Evaluation:
    d: Custom
    dtype: Dtype
    shapes: Shapes
    arguments: Mapping[str, Argument]

    def _run(self, convert: Callable[[Any, Dtype | None], Any]) -> dict[str, Any]:
        """The operands that are written, and the results."""
        d, given = self.d, {}
        for name, each in self.arguments.items():
            if isinstance(each, Tensor):
                given[name] = convert(numbers(each.dtype, each.bits()), each.dtype)
            else:
                given[name] = convert(each, None)
        returned = quietly(d.call_model, given)
        written = {o.name: given[o.name] for o in d.operands if o.is_written}
        return written | results_of(d, returned)

    def true_values(self) -> dict[str, Array]:
        try:
            made = {name: np.asarray(each) for name, each in self._run(lambda x, _: x).items()}
        except (MistakeError, NameError, AttributeError):  # No model means to raise these.
            raise
        except Exception as error:
            raise RaisedError from error
        require_shapes(self.d, self.shapes, made)
        return made

    @functools.cached_property
    def true(self) -> dict[str, Array]:
        found = self.true_values().items()
        return {name: x.astype(np.float64) if x.dtype == object else x for name, x in found}

    @functools.cached_property
    def _named(self) -> dict[str, Any]:
        """What the functions in the declaration may ask for."""
        arrays = {name: numbers(x.dtype, x.bits()) for name, x in self._tensors.items()}
        return {"dtype": self.dtype, **self.true, **self.arguments, **arrays}

    @functools.cached_property
    def held(self) -> dict[str, Any]:
        """The clauses whose `when` is true of any element, and of which."""
        whens = {name: each.when for name, each in self.d.clauses.items() if each.when}
        found = {name: quietly(called, when, self._named) for name, when in whens.items()}
        return {name: where for name, where in found.items() if np.any(where)}

    @functools.cached_property
    def is_fixed(self) -> Array:
        """Where a core clause says that a result is exact."""
        core = (where for name, where in self.held.items() if self.d.clauses[name].level == "core")
        return np.asarray(functools.reduce(np.logical_or, core, False))

    @functools.cached_property
    def _tensors(self) -> dict[str, Tensor]:
        return {name: x for name, x in self.arguments.items() if isinstance(x, Tensor)}

    @functools.cached_property
    def _flushed(self) -> "Evaluation | None":
        """The call as a device sees it that takes subnormals for zeros, if that differs."""
        changed = {
            name: dense(x.dtype, np.where(x.dtype.is_subnormal(bits), bits & sign, bits))
            for name, x in self._tensors.items()
            for bits, sign in [(x.bits(), np.uint64(x.dtype.sign))]
            if x.dtype.has_subnormal(bits)
        }
        return replace(self, arguments={**self.arguments, **changed}) if changed else None

    def _floats(self) -> list[Dtype]:
        own = [each.dtype for each in self._tensors.values()]
        return [each for each in [*own, *self.d.result_dtypes.values()] if each.is_float]

    def tracing(self, level: str, most_elements: int, most_steps: int) -> Tracing:
        """A kernel computes in the dtype, if that is a float of 16 bits or more."""
        floats = [t for t in [self.dtype, *self._floats()] if t.is_float and t.width > 1]
        precision = Precision(floats[0] if floats else FLOAT32, level == "strict")
        return Tracing(precision, most_elements, most_steps)

    def _traced(self, t: Tracing) -> dict[str, Traced]:
        def convert(x: Any, dtype: Dtype | None) -> Any:
            if dtype is None:
                return t.lift(x) if isinstance(x, float) else x
            lifted = t.lift(x, DATA if dtype == t.precision.dtype else OTHER_DATA)
            # Some devices take a subnormal for zero even where they only compare it.
            is_kept = t.precision.is_strict or not dtype.is_float
            return (
                lifted if is_kept else t.real(t.precision.flushed(lifted.interval), lifted.origin)
            )

        made = limits.trace(t, self.d.model, lambda: self._run(convert))
        return {name: t.lift(each) for name, each in made.items()}

    def _dtype_of(self, name: str, true: Array) -> Dtype:
        if isinstance(written := self.arguments.get(name), Tensor):
            return written.dtype
        return self.d.result_dtypes.get(name) or usual_dtype(self.d, name, true, self.dtype)

    def expected(self, tracings: dict[str, Tracing]) -> list[Expected]:
        """With a tracing for one level only, its limits serve for both."""
        is_traced = self.d.is_traced and not self.is_fixed.all()
        try:
            traced = {level: self._traced(t) if is_traced else {} for level, t in tracings.items()}
        except (MistakeError, TooLargeError, TooLongError, UndecidedError):
            raise
        except Exception as error:
            self.true_values()  # If it raises here too, that is the model's own doing.
            error.args = (f"{error}. Write it otherwise, or give a bound by hand with ulps=",)
            raise
        return [quietly(self._expected, name, traced) for name in self.true]

    @functools.cached_property
    def _rounded(self) -> dict[str, tuple[Dtype, Bits]]:
        return {name: self._round(name) for name in self.true}

    def _round(self, name: str) -> tuple[Dtype, Bits]:
        """The true result. The sign of a NaN would depend on the processor."""
        dtype = self._dtype_of(name, true := self.true[name])
        if not dtype.is_float:
            return dtype, dtype.from_integers(true.astype(dtype.name))
        return dtype, rounding.nearest(dtype, np.where(true != true, np.nan, true.astype(float)))

    def _error(self, level: str, name: str, dtype: Dtype, nearest: Array) -> Any:
        """By hand. The core bound is never the tighter."""
        if self.d.error:
            given = (called(self.d.error[each], self._named) for each in (level, "strict"))
            return np.maximum(*given)
        error = self.d.ulps * rounding.ulp(dtype, self.true[name].astype(float))
        return np.where(np.isfinite(nearest) | (level == "strict"), error, np.inf)

    def _limits(self, level: str, name: str, traced: Traced | None) -> limits.Limits:
        (dtype, bits), true = self._rounded[name], self.true[name]
        nearest, is_strict = numbers(dtype, bits), level == "strict"
        if traced is not None:
            if not limits.contains(traced, true):
                raise MistakeError(
                    f"{self.d.name} gives other results when it is traced: it is not "
                    "deterministic, or it computes in less than float64"
                )
            found = limits.derived(traced, dtype, nearest)
        elif self.d.is_traced or not dtype.is_float:
            found = bits, bits
        else:
            error = self._error(level, name, dtype, nearest)
            found = limits.by_hand(error, dtype, true.astype(float), nearest, is_strict)
        # A NaN that no operand has comes of inf - inf or the like, which another formula avoids.
        if dtype.has_nan(bits) and not self.d.error:
            is_given = any(x.dtype.has_nan(x.bits()) for x in self._tensors.values())
            found = found if is_given else limits.admitting_infinity(dtype, found)
        low, high = (np.where(self.is_fixed, bits, end) for end in found)
        if is_strict or self.d.is_traced or not self._flushed:
            return low, high
        return limits.either(dtype, (low, high), self._flushed._limits(level, name, None))

    def _expected(self, name: str, traced: dict[str, dict[str, Traced]]) -> Expected:
        dtype, bits = self._rounded[name]
        found = {level: self._limits(level, name, own.get(name)) for level, own in traced.items()}
        ends = {
            f"{level}_{end}": dtype.without_negative_zeros(each)
            for level in BOUNDS
            for end, each in zip(
                ("low", "high"), found.get(level) or next(iter(found.values())), strict=True
            )
        }
        is_exact = self.is_fixed.all() and (self.d.is_traced or not self._flushed)
        rule = "bound" if not is_exact else "computed" if self.d.is_elementwise else "value"
        bits = bits if rule == "computed" else dtype.without_negative_zeros(bits)
        lined_up = [o.name for o in self.d.operands if self.shapes.tensors[o.name] == bits.shape]
        return Expected(name, dtype, bits, rule, tuple(lined_up), limits=ends)
