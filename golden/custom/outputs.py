"""Runs the model on a call's operands, for the right results and their limits."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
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
from golden.custom.declaration import Custom, MistakeError
from golden.custom.lengths import Shapes
from golden.dtypes import BY_NAME, FLOAT32, Bits, Dtype
from golden.tensor import Tensor

LEVELS = ("core", "strict")


class RaisedError(Exception):
    """The model raised its cause, so the call is not made."""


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
        with np.errstate(all="ignore"), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            returned = d.call_model(given)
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

    def _floats(self) -> list[Dtype]:
        own = [each.dtype for each in self.arguments.values() if isinstance(each, Tensor)]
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
        try:
            traced = {n: self._traced(t) for n, t in tracings.items() if self.d.ulps is None}
        except (MistakeError, TooLargeError, TooLongError, UndecidedError):
            raise
        except Exception as error:
            self.true_values()  # If it raises here too, that is the model's own doing.
            error.args = (f"{error}. Write it otherwise, or give a bound by hand with ulps=",)
            raise
        with np.errstate(all="ignore"):
            return [
                self._expected(name, true, traced, tuple(tracings))
                for name, true in self.true_values().items()
            ]

    def _expected(
        self, name: str, true: Array, traced: dict[str, dict[str, Traced]], levels: tuple[str, ...]
    ) -> Expected:
        dtype = self._dtype_of(name, true)
        given = true.astype(np.float64) if true.dtype == object else true
        true = given.astype(np.float64 if dtype.is_float else dtype.name)
        bits = rounding.nearest(dtype, true) if dtype.is_float else dtype.from_integers(true)
        found, nearest = {}, numbers(dtype, bits)
        for level in levels:
            if self.d.ulps is not None:
                found[level] = limits.by_hand(self.d.ulps, dtype, true, nearest, level == "strict")
                continue
            if not limits.contains(traced[level][name], given):
                raise MistakeError(
                    f"{self.d.name} gives other results when it is traced: it is not "
                    "deterministic, or it computes in less than float64"
                )
            found[level] = limits.derived(traced[level][name], dtype, nearest)
        # A NaN that no operand has comes of inf - inf or the like, which another formula avoids.
        tensors = [x for x in self.arguments.values() if isinstance(x, Tensor)]
        if dtype.has_nan(bits) and not any(x.dtype.has_nan(x.bits()) for x in tensors):
            found = {level: limits.admitting_infinity(dtype, each) for level, each in found.items()}
        ends = {
            f"{level}_{end}": each
            for level in LEVELS
            for end, each in zip(("low", "high"), found.get(level, found[levels[0]]), strict=True)
        }
        lined_up = [o.name for o in self.d.operands if self.shapes.tensors[o.name] == true.shape]
        return Expected(name, dtype, bits, "bound", tuple(lined_up), limits=ends)
