"""What is particular to each operation of opconform.h."""

import enum
from collections.abc import Callable
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np

Shape = tuple[int, ...]


class Kind(enum.Enum):
    TENSOR = enum.auto()
    INDICES = enum.auto()  # A tensor, or a list or tuple of ints.
    OPERAND = enum.auto()  # A tensor or a number.
    AXIS = enum.auto()
    DTYPE = enum.auto()
    FUNCTION = enum.auto()


# These give a result's shape if the call is valid. The library refuses any other call, with its own
# message, before it looks at the output.


def _of_x(x: Any, **_: Any) -> Shape:
    return tuple(x.shape)


def _broadcast(**operands: Any) -> Shape:
    axes = zip_longest(*(np.shape(each)[::-1] for each in operands.values()), fillvalue=1)
    return tuple(next((n for n in lengths if n != 1), 1) for lengths in axes)[::-1]


def _of_index(index: Any, **_: Any) -> Shape:
    return tuple(index.shape)


def _of_slices(x: Any, axis: int, index: Any) -> Shape:
    return tuple(index.size if axis in (k, k - x.ndim) else n for k, n in enumerate(x.shape))


@dataclass(frozen=True)
class Signature:
    name: str
    summary: str
    operands: dict[str, Kind]
    shape: Callable[..., Shape] = _of_x
    dtype: str | None = None  # Of the result, unless it is x's or an operand names it.
    in_place: bool = False
    differentiable: tuple[str, ...] = ()

    @property
    def suffixes(self) -> list[str]:
        """Of the names of its forms."""
        return ["", *["_"] * self.in_place, *["_grad"] * bool(self.differentiable)]


TENSOR, INDICES, OPERAND, AXIS, DTYPE, FUNCTION = Kind

SIGNATURES = (
    Signature(
        "copysign",
        "x's magnitude with y's sign, in x's dtype.",
        {"x": TENSOR, "y": OPERAND},
        _broadcast,
        in_place=True,
        differentiable=("x", "y"),
    ),
    Signature("signbit", "x's sign bits, as bools.", {"x": TENSOR}, dtype="bool"),
    Signature("negative", "-x.", {"x": TENSOR}, in_place=True, differentiable=("x",)),
    Signature("abs", "x's magnitude.", {"x": TENSOR}, in_place=True, differentiable=("x",)),
    Signature(
        "where",
        "x where the condition is true, and y elsewhere.",
        {"condition": TENSOR, "x": TENSOR, "y": OPERAND},
        _broadcast,
        differentiable=("x", "y"),
    ),
    Signature(
        "masked_fill",
        "x, with value where the mask is true.",
        {"x": TENSOR, "mask": TENSOR, "value": OPERAND},
        in_place=True,
        differentiable=("x", "value"),
    ),
    Signature(
        "index_fill",
        "x, with the slices at index along axis set to value.",
        {"x": TENSOR, "axis": OPERAND, "index": INDICES, "value": OPERAND},
        in_place=True,
        differentiable=("x", "value"),
    ),
    Signature(
        "index_select",
        "The slices of x at index along axis.",
        {"x": TENSOR, "axis": AXIS, "index": TENSOR},
        _of_slices,
        differentiable=("x",),
    ),
    Signature(
        "gather",
        "The elements of x at index along axis.",
        {"x": TENSOR, "axis": AXIS, "index": TENSOR},
        _of_index,
        differentiable=("x",),
    ),
    Signature(
        "scatter",
        "x, with the elements that gather would take set to those of src.",
        {"x": TENSOR, "axis": AXIS, "index": TENSOR, "src": OPERAND},
        in_place=True,
        differentiable=("x", "src"),
    ),
    Signature("astype", "x's numbers in another dtype.", {"x": TENSOR, "dtype": DTYPE}),
    Signature(
        "apply",
        "f of each element of x, in row-major order.",
        {"x": TENSOR, "f": FUNCTION},
        in_place=True,
    ),
)
