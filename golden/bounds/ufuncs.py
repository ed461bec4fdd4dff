"""The rules of NumPy's elementwise functions."""

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from golden.bounds import arithmetic, elementary
from golden.bounds.interval import Interval, Precision
from golden.bounds.traced import CONSTANT, FUNCTIONS, UFUNCS, Traced, Tracing, UndecidedError
from golden.dtypes import FLOAT64

MOST_FACTORS = 8  # Up to this exponent, a power is a product.
Rule = Callable[..., Any]


def _exactly(t: Tracing, name: str, given: tuple[Any, ...]) -> Traced | None:
    """NumPy's own result, if it is an integer or a bool that follows from known integers."""
    operands = [t.lift(each) for each in given]
    t.admit(np.broadcast_shapes(*(each.shape for each in operands)))
    if any(each.is_real or not each.is_certain for each in operands) or not hasattr(np, name):
        return None
    result = getattr(np, name)(*(x.parts[0] if isinstance(x, Traced) else x for x in given))
    return t.lift(result) if result.dtype.kind != "f" else None


def _register(name: str, otherwise: Rule) -> None:
    def rule(t: Tracing, *given: Any) -> Any:
        exact = _exactly(t, name, given)
        return otherwise(t, *given) if exact is None else exact

    UFUNCS[name] = rule


def step(t: Tracing, rule: Rule, *given: Any, keeps_integers: bool = False) -> Traced:
    """Applies a rule for intervals."""
    operands = [t.lift(each) for each in given]
    origin = max(each.origin for each in operands)
    if keeps_integers and not any(each.is_real for each in operands):
        dtype = t.alike(given)[0].dtype
        x = rule(Precision(FLOAT64, True), *(each.interval for each in operands))
        return t.real(Interval(np.ceil(x.low), np.floor(x.high)), CONSTANT).astype(dtype)
    intervals = {id(each): each.entering(origin).interval for each in operands}
    return t.real(rule(t.precision_of(origin), *(intervals[id(each)] for each in operands)), origin)


def _test(rule: Rule, is_swapped: bool = False) -> Rule:
    def test(t: Tracing, *given: Any) -> Traced:
        operands = t.alike(given[::-1] if is_swapped else given)
        return t.whole(*rule(*(each.interval for each in operands)))

    return test


def _logical(function: np.ufunc) -> Rule:
    def rule(t: Tracing, *given: Any) -> Traced:
        a, b = (t.lift(each).astype(bool).parts for each in given)
        return t.whole(function(a[0], b[0]), function(a[1], b[1]))

    return rule


def _bitwise(name: str) -> Rule:
    def rule(t: Tracing, *given: Any) -> Any:
        if name not in UFUNCS or t.alike(given)[0].dtype != bool:
            raise UndecidedError
        return UFUNCS[name](t, *given)

    return rule


def _power(t: Tracing, base: Any, exponent: Any) -> Any:
    x, n = t.lift(base), exponent if isinstance(exponent, int | float) else 0
    if n < 0 and (n == -0.5 or n in range(-MOST_FACTORS, 0)):
        return 1 / _power(t, x, -n)
    if n in range(1, MOST_FACTORS + 1):
        return functools.reduce(operator.mul, [x] * int(n))
    return np.sqrt(x) if n == 0.5 else step(t, elementary.power, base, exponent)


def _composed(formula: Rule) -> Rule:
    return lambda t, *given: formula(*map(t.lift, given))


_ARITHMETIC: dict[str, Rule] = {
    **{
        name: getattr(arithmetic, name)
        for name in ("add", "subtract", "multiply", "negative", "absolute")
    },
    **{
        name: arithmetic.monotone(getattr(np, name))
        for name in ("maximum", "minimum", "fmax", "fmin", "floor", "ceil", "rint", "trunc", "sign")
    },
}
_OF_FLOATS: dict[str, Rule] = elementary.RULES | {
    "divide": arithmetic.divide,
    "reciprocal": arithmetic.reciprocal,
    "fabs": arithmetic.absolute,
    "copysign": arithmetic.copysign,
}
_FORMULAS: dict[str, Rule] = {
    "positive": lambda x: x.copy(),
    "square": lambda x: x * x,
    "tan": lambda x: np.sin(x) / np.cos(x),
    "hypot": lambda x, y: np.sqrt(x * x + y * y),
    "expit": lambda x: np.exp(np.minimum(x, 0)) / (1 + np.exp(-abs(x))),
    "logaddexp": lambda x, y: np.maximum(x, y) + np.log1p(np.exp(-abs(x - y))),
    "floor_divide": lambda x, y: np.floor(x / y),
    "remainder": lambda x, y: x - np.floor(x / y) * y,
    "logical_not": lambda x: x == 0,
    "logical_xor": lambda x, y: x.astype(bool) != y.astype(bool),
}
_OTHERS: dict[str, Rule] = {
    "power": _power,
    **{
        name: _test(getattr(arithmetic, name))
        for name in ("less", "less_equal", "equal", "not_equal")
    },
    "greater": _test(arithmetic.less, is_swapped=True),
    "greater_equal": _test(arithmetic.less_equal, is_swapped=True),
    **{
        f.__name__: _test(arithmetic.classified(f))
        for f in (np.isnan, np.isinf, np.isfinite, np.signbit)
    },
    **{f.__name__: _logical(f) for f in (np.logical_and, np.logical_or)},
    **{f"bitwise_{name}": _bitwise(f"logical_{name}") for name in ("and", "or", "xor")},
    "invert": _bitwise("logical_not"),
    **dict.fromkeys(("left_shift", "right_shift"), _bitwise("")),
}


def _stepping(rule: Rule, keeps_integers: bool) -> Rule:
    return lambda t, *given: step(t, rule, *given, keeps_integers=keeps_integers)


for _name, _rule in _ARITHMETIC.items():
    _register(_name, _stepping(_rule, keeps_integers=True))
for _name, _rule in _OF_FLOATS.items():
    _register(_name, _stepping(_rule, keeps_integers=False))
for _name, _rule in elementary.REPRODUCIBLE.items():
    FUNCTIONS[_name] = _stepping(_rule, keeps_integers=False)
for _name, _rule in _FORMULAS.items():
    _register(_name, _composed(_rule))
for _name, _rule in _OTHERS.items():
    _register(_name, _rule)
