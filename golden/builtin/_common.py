"""What the families share. Our floats lead in each list, since the first dtype gets most cases."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import numpy.typing as npt
from opconform import Clause

Array = npt.NDArray[Any]
Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
INF, NAN = float("inf"), float("nan")

FLOATS = ["float32", "float64", "float16", "bfloat16"]
INTEGERS = ["int32", "int64", "int16", "int8", "uint8"]
NUMBERS = [*FLOATS, *INTEGERS]
ALL = [*NUMBERS, "bool"]
INDEX = ["int64", "int32"]
LENGTHS = [4**n for n in range(1, 9)]  # Of the sweeps.
MATRIX = [[1, 2, 3], [4, 5, 6]]
Axes = int | tuple[int, ...] | None
AXES = {
    "positive": lambda axis: axis,
    "negative": lambda axis, rank: axis - rank,
    "none": None,
    "single": lambda axis: (axis,),
    "adjacent": lambda axis, rank: (
        (axis, axis + 1) if axis + 1 < rank else (axis, axis - 1) if axis else NotImplemented
    ),
    "apart": lambda axis, rank: (
        (axis, -1) if axis + 2 < rank else (axis, 0) if axis > 1 else NotImplemented
    ),
}


def axis_clause(call: Callable[[int], Sequence[Any]]) -> dict[str, Clause]:
    """`call` gives the arguments for an axis of MATRIX."""
    text = "An axis outside [-rank, rank) is refused. A negative one counts from the end."
    return {"tensor.axis": Clause("core", text, examples=[call(2), call(-3)])}


def nan_clause(when: Callable[..., Any], examples: Sequence[Any] = ()) -> dict[str, Clause]:
    text = (
        "In a mean, a variance, a softmax, a norm, a convolution or a pool, a NaN in x makes a "
        "NaN of each element that depends on it."
    )
    return {"result.nan": Clause("core", text, when, examples)}


def one_hot(length: int, places: Sequence[int], value: int) -> Array:
    """A row for each place."""
    return np.asarray(np.equal.outer(places, np.arange(length)) * value)


def counting(*shape: int) -> Array:
    """Whole numbers from -2 to 2, which repeat after 101."""
    return (np.arange(math.prod(shape)) ** 2 % 101 % 5 - 2).reshape(shape)


def adds_exactly(factors: Sequence[Array], total: Callable[..., Any], dtype: Any) -> Any:
    """Where the sums that `total` makes of the factors' products are exact in any order, even if
    each factor is cut to the 8 bits of a bfloat16."""
    sizes = [np.abs(each) for each in factors]
    is_whole = all(((each == np.rint(each)) & (each <= 256)).all() for each in sizes)
    return is_whole and total(*sizes) <= 2 ** (dtype.fraction_bits + 1)


def is_exact_mean(x: Array, total: Callable[[Array], Any], count: Any, dtype: Any) -> Any:
    """The count is a power of two, so small that no quotient is subnormal."""
    is_power = (np.frexp(count)[0] == 0.5) & (count <= 1 / dtype.least_normal)
    return is_power & adds_exactly([x], total, dtype)
