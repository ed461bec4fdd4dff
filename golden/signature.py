"""An operation's forms, and its operands with their roles."""

from collections.abc import Mapping
from dataclasses import dataclass

from golden.dtypes import BOOL, FLOAT16, FLOATS, INT8, Dtype

ROLES = {
    "data": "A tensor. All such have x's dtype, and broadcast together.",
    "data-or-sign": "The same, or a number of which only the sign counts.",
    "data-or-value": "The same, or a number to be stored in x's dtype.",
    "mask": "A bool tensor that broadcasts.",
    "value": "A number or a tensor of rank 0, to be stored in x's dtype.",
    "axis": "An axis of x.",
    "slice-index": "Positions along the axis, in a tensor of rank 1.",
    "element-index": "The same, in a tensor that is like x on the other axes.",
    "source": "Data in the shape of the index, or a number to be stored.",
    "dtype": "The result's. An operation that has one also takes float8.",
    "function": "One of apply's functions.",
}
DATA = ("data", "data-or-sign", "data-or-value", "source")
BROADCAST = ("data", "data-or-sign", "data-or-value", "mask")
STORED = ("data-or-value", "value", "source")
MAY_BE_NUMBER = ("data-or-sign", *STORED)
INDICES = ("slice-index", "element-index")


@dataclass(frozen=True, eq=False)
class Signature:
    plain: str
    in_place: str | None
    gradient: str | None
    roles: Mapping[str, str]  # Of each operand, in order. x gives the dtype.
    differentiable: tuple[str, ...]
    accepted: tuple[Dtype, ...]
    two_forms: tuple[str, ...]  # Such an axis may also be a tensor, and such an index a list.
    gathers: bool  # The result is as long as the index, along the axis.
    keeps_shape: bool  # No operand may enlarge x.
    gives_bool: bool

    @property
    def forward(self) -> list[str]:
        return [name for name in (self.plain, self.in_place) if name]

    @property
    def forms(self) -> list[str]:
        return [name for name in (*self.forward, self.gradient) if name]

    def kind_of(self, form: str) -> str:
        """The value of the condition `form`."""
        return (
            "plain" if form == self.plain else "gradient" if form == self.gradient else "in-place"
        )

    def operands(self, form: str | None) -> Mapping[str, str]:
        """A gradient also takes dout, which is shaped like the result."""
        return {**self.roles, "dout": "dout"} if form and form == self.gradient else self.roles

    def named(self, *roles: str) -> list[str]:
        """The operands that have one of these roles."""
        return [name for name, role in self.roles.items() if role in roles]

    def dtypes(self, form: str) -> tuple[Dtype, ...]:
        return FLOATS if form == self.gradient else self.accepted

    def result_dtype(self, arguments: Mapping[str, object], dtype: Dtype) -> Dtype:
        given = (each for each in arguments.values() if isinstance(each, Dtype))
        return BOOL if self.gives_bool else next(given, dtype)

    @property
    def narrowest(self) -> Dtype:
        """The dtype of its largest cases."""
        return INT8 if INT8 in self.accepted else FLOAT16
