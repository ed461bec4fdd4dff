"""Elementary functions. docs/semantics.md gives the source of each bound."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from opconform import Clause, operation

from golden import reproducible, rounding
from golden.builtin._common import FLOATS, INF, Array, Decorator
from golden.dtypes import FLOAT32, FLOAT64

Bound = Callable[[Array, Array, "Units"], Any]  # Of x, the true result, and their units.
NARROW = {"core": 4, "strict": 1}  # A 16-bit result may be off by so many of its own ulps as well.
ROW_KINDS = "spike,equal,offset,negative,masked"  # They mean nothing to a single element.

# Where exp overflows, is subnormal, is zero, or is lost beside 1: in float32, then in float64.
EXP_EDGES = [88.72284, 87.33655, 103.97208, 17.32868, 16.635532]
EXP_EDGES += [709.782712893384, 708.3964185322641, 745.1332191019412, 37.42994775023705]
EXP_EDGES += [0.34657359027997264, 0.6931471805599453, 1.0397207708399179, 20, 88, 88.376, 127]
LOG_EDGES = [0.5, 0.7071067811865476, 2 / 3, 4 / 3, 1.4142135623730951, 2, math.e, 10]
SMALL_EDGES = [2.0**-54, 2.0**-29, 2.0**-24, 1e-5, 1e-4, 4e-4]  # Below these, f(x) is taken for x.
TURNS = [n * math.pi / 4 for n in (1, 2, 3, 4, 6, 8, 200, 4000)]
# Where libraries change their reduction, and the floats that lie nearest to a multiple of pi / 2.
TURNS += [120, 8192, 39000, 71476.0625, 105615, 117435.992, 2.0**20 * math.pi / 2, 2.0**31, 1e14]
TURNS += [math.ldexp(16367173, 72), math.ldexp(6381956970095103, 797)]


class Units:
    """Those of float32, or in float64 its own."""

    def __init__(self, dtype: Any) -> None:
        self._working = FLOAT64 if dtype == FLOAT64 else FLOAT32
        self.eps = 2.0**-self._working.fraction_bits
        self.coarse = 8192 * self.eps  # In float32, 2^-10.
        # What a step loses if it is rounded to a 16-bit dtype, and flushed there.
        self.narrow_eps = 2.0**-dtype.fraction_bits * (dtype.width == 2)
        self.narrow_tiny = dtype.least_normal * (dtype.width == 2)

    def ulp(self, y: Array) -> Any:
        return rounding.ulp(self._working, y)


def _ulps(count: float) -> Bound:
    return lambda x, y, u: count * u.ulp(y)


def _coarse(count: float) -> Bound:
    return lambda x, y, u: np.maximum(u.coarse, count * u.ulp(y))


def _growing(x: Array, least: float) -> Any:
    """By 1,000, exp is 0 or infinite in every dtype."""
    return least + 2 * np.minimum(np.abs(x), 1000)


def _special(*inputs: float) -> dict[str, Clause]:
    """Beside those that give a NaN."""
    text = (
        "C's special values (Annex F) are exact, and so is the sign of a zero among them. A NaN, "
        "or an x outside the domain, gives NaN. Zeros and infinities give the function's value or "
        "limit there. log(1) is 0, and log1p(-1) is -inf. silu and gelu of -inf are unspecified, "
        "and gelu of inf is only strict."
    )

    def when(x: Array, out: Array) -> Any:
        is_open = np.isinf(x) & (-INF not in inputs)
        return np.isin(x, inputs) | np.isnan(out) & ~is_open

    return {"elementary.special": Clause("core", text, when)}


USUAL = (0, INF, -INF)


def _function(
    name: str,
    text: str,
    core: Bound,
    strict: Bound,
    edges: Sequence[float],
    special: dict[str, Clause] = _special(*USUAL),  # noqa: B008 - Nothing changes it.
    shapes: str = "... -> ...",
    **options: Any,
) -> Decorator:
    def error(level: str, bound: Bound) -> Callable[..., Any]:
        def allowed(x: Array, out: Array, dtype: Any) -> Any:
            narrow = NARROW[level] * rounding.ulp(dtype, out) * (dtype.width == 2)
            return bound(x, out, Units(dtype)) + narrow

        return allowed

    usual: dict[str, Any] = {"sweeps": {"x": edges}, "without": [f"x.values={ROW_KINDS}"]}
    return operation(
        shapes,
        dtypes=FLOATS,
        benchmarks=[{"...": 512 * 11008}],  # A feed-forward layer's activations.
        error={"core": error("core", core), "strict": error("strict", strict)},
        clauses={f"{name}.bound": Clause("core", f"{name} is off by at most {text}")} | special,
        **usual | options,
    )


@_function("sqrt", "4 ulps. At strict, it is correctly rounded.", _ulps(4), _ulps(0), [2, 4, 9])
def sqrt(x: Array) -> Any:
    return np.sqrt(x)


@_function("rsqrt", "4 ulps from 1 / sqrt(x), and at strict 2.", _ulps(4), _ulps(2), [2, 4, 9])
def rsqrt(x: Array) -> Any:
    return reproducible.rsqrt(x)


@_function(
    "exp",
    "32 + 2 abs(x) ulps, and at strict 3.",
    lambda x, y, u: _growing(x, 32) * u.ulp(y),
    _ulps(3),
    EXP_EDGES,
)
def exp(x: Array) -> Any:
    return reproducible.exp(x)


@_function(
    "expm1",
    "what exp(x) may be, plus 1 ulp, and at strict 3 ulps.",
    lambda x, y, u: _growing(x, 32) * u.ulp(y + 1) + u.ulp(y),
    _ulps(3),
    EXP_EDGES + SMALL_EDGES,
)
def expm1(x: Array) -> Any:
    return reproducible.expm1(x)


@_function(
    "log", "2^-10, and at strict 3 ulps.", _coarse(3), _ulps(3), LOG_EDGES, _special(*USUAL, 1)
)
def log(x: Array) -> Any:
    return reproducible.log(x)


@_function(
    "log1p",
    "2^-10, and at strict 2 ulps.",
    _coarse(3),
    _ulps(2),
    [*(each - 1 for each in LOG_EDGES), *SMALL_EDGES, 2.0**24, 2.0**53],
    _special(*USUAL, -1),
)
def log1p(x: Array) -> Any:
    return reproducible.log1p(x)


@_function(
    "tanh",
    "2^-10, and at strict 5 ulps.",
    _coarse(5),
    _ulps(5),
    [*SMALL_EDGES, 0.55, 0.625, 7.905311, 8.664339, 9, 10, 19.061547465398498, 22, 44.36142, 354.9],
)
def tanh(x: Array) -> Any:
    return reproducible.tanh(x)


ERF_EDGES = [0.46875, 0.84375, 0.921875, 1.25, 2, 1 / 0.35, 3.832507, 3.925, 4, 5.9215872, 6, 28]


@_function("erf", "2^-10, and at strict 16 ulps.", _coarse(16), _ulps(16), SMALL_EDGES + ERF_EDGES)
def erf(x: Array) -> Any:
    return reproducible.erf(x)


def _wave(name: str) -> Decorator:
    text = "2^-10 max(1, abs(x)), and at strict 4 ulps."
    return _function(
        name, text, lambda x, y, u: u.coarse * np.maximum(1, np.abs(x)), _ulps(4), TURNS
    )


@_wave("sin")
def sin(x: Array) -> Any:
    return reproducible.sin(x)


@_wave("cos")
def cos(x: Array) -> Any:
    return reproducible.cos(x)


POW_SPECIAL = Clause(
    "core",
    "C's special values (Annex F) are exact, with the sign of a zero: where x is 0, 1 or not "
    "finite, or y is 0 or not finite. So pow(1, NaN) and pow(NaN, 0) are 1. A negative x gives NaN "
    "unless y is whole.",
    lambda x, y, out: np.isnan(out) | (x == 0) | (x == 1) | (y == 0) | ~np.isfinite(x * 0 + y),
)


@_function(
    "pow",
    "8192 ulps, and at strict 16. x and y broadcast.",
    _ulps(8192),
    _ulps(16),
    [],
    {"pow.special": POW_SPECIAL},
    "..., ... -> ...",
    broadcast=True,
    sweeps={
        "x": [2, 0.5, 10, 1.01, -3, -1],
        "y": [2, 0.5, 3, -1, -0.5, 1 / 3, -2, 31, 45, 2.0**31],
    },
    without=[f"{name}.values={ROW_KINDS}" for name in "xy"],
)
def pow(x: Array, y: Array) -> Any:
    return reproducible.power(x, y)


@_function(
    "sigmoid",
    "34 + 2 abs(x) ulps plus 2^-20 from 1 / (1 + exp(-x)), and at strict 8 ulps.",
    lambda x, y, u: _growing(x, 34) * u.ulp(y) + 8 * u.eps,
    _ulps(8),
    [*EXP_EDGES, 9, 18],
)
def sigmoid(x: Array) -> Any:
    return reproducible.sigmoid(x)


def _open_below(bound: Bound) -> Bound:
    """At -inf the formula gives NaN, and the limit is 0."""
    return lambda x, y, u: np.where(x == -INF, INF, bound(x, y, u))


@_function(
    "silu",
    "34 + 2 abs(x) ulps plus 2^-20 abs(x) from x sigmoid(x), and at strict 8 ulps. In "
    "float16 the core bound has 2^-14 abs(x).",
    lambda x, y, u: _growing(x, 34) * u.ulp(y) + max(8 * u.eps, u.narrow_tiny) * np.abs(x),
    _open_below(_ulps(8)),
    [*EXP_EDGES, 1.2784645427610738],
    _special(0, INF),
)
def silu(x: Array) -> Any:
    return reproducible.silu(x)


@_function(
    "gelu",
    "2^-10 abs(x) from x (1 + erf(x / sqrt(2))) / 2, and at strict 2^-20 abs(x) or 1 ulp. If "
    'approximate is "tanh" and not "none", tanh(sqrt(2 / pi) (x + 0.044715 x^3)) replaces the erf.'
    " In bfloat16 the core bound is 2^-8 abs(x).",
    lambda x, y, u: max(u.coarse, u.narrow_eps / 2) * np.abs(x),
    _open_below(lambda x, y, u: np.maximum(8 * u.eps * np.abs(np.nan_to_num(x)), u.ulp(y))),
    [*(each * math.sqrt(2) for each in ERF_EDGES), 0.7517915246935645, 10, 40.3, 7e12, 1.9e19],
    _special(0),
    attributes={"approximate": ["none", "tanh"]},
)
def gelu(x: Array, approximate: str) -> Any:
    return reproducible.gelu_tanh(x) if approximate == "tanh" else reproducible.gelu(x)
