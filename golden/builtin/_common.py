"""What the families share. Our floats lead in each list, since the first dtype gets most cases."""

from collections.abc import Callable, Sequence
from typing import Any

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
MATRIX = [[1, 2, 3], [4, 5, 6]]


def axis_clause(call: Callable[[int], Sequence[Any]]) -> dict[str, Clause]:
    """`call` gives the arguments for an axis of MATRIX."""
    text = "An axis outside [-rank, rank) is refused. A negative one counts from the end."
    return {"tensor.axis": Clause("core", text, examples=[call(2), call(-3)])}
