"""An operation's operands and their roles, as core/signature.h has them."""

import json
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from golden.dtypes import ALL, FLOAT16, FLOATS, INT8, Dtype

DATA = ("data", "data-or-sign", "data-or-value", "source")
STORED = ("data-or-value", "value", "source")  # As a number, it is converted to x's dtype.
INDICES = ("slice-index", "element-index")


@dataclass(frozen=True)
class Signature:
    plain: str
    in_place: str | None
    gradient: str | None
    roles: Mapping[str, str]  # Of each operand, in order.
    differentiable: tuple[str, ...]
    gathers: bool
    keeps_shape: bool
    first_dtype: int  # Its place in ALL.
    gives_bool: bool

    @property
    def forward(self) -> list[str]:
        return [name for name in (self.plain, self.in_place) if name]

    @property
    def forms(self) -> list[str]:
        return [name for name in (*self.forward, self.gradient) if name]

    def named(self, *roles: str) -> list[str]:
        """The operands that have one of these roles."""
        return [name for name, role in self.roles.items() if role in roles]

    def dtypes(self, form: str) -> tuple[Dtype, ...]:
        return FLOATS if form == self.gradient else ALL[self.first_dtype :]

    @property
    def narrowest(self) -> Dtype:
        """The dtype of its largest cases."""
        return INT8 if INT8 in self.dtypes(self.plain) else FLOAT16


def signatures(tool: Path) -> list[Signature]:
    found = []
    for entry in json.loads(subprocess.check_output([tool, "signatures"])):
        plain, in_place, gradient = entry.pop("names")
        operands = entry.pop("operands")
        roles = {name: role for name, role, _ in operands}
        differentiable = tuple(name for name, _, has_gradient in operands if has_gradient)
        found.append(Signature(plain, in_place, gradient, roles, differentiable, **entry))
    return found
