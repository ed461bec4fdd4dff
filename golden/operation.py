"""An operation's signature with its model, and valid calls of it from which cases derive."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from golden import data, sums
from golden.call import Arguments, Call, Function
from golden.dtypes import ALL, BOOL, FLOAT32, FLOAT64, INT64, UINT8, Bits, Dtype
from golden.model import Model
from golden.signature import DATA, INDICES, STORED, Signature
from golden.tensor import Places, Shape, Tensor, dense, literal, ordinary, repeating, small_values


def index_of(positions: Places | Sequence[int], dtype: Dtype = INT64) -> Tensor:
    return dense(dtype, dtype.from_integers(np.asarray(positions, np.int64)))


def with_length(shape: Shape, axis: int, length: int) -> Shape:
    lengths = list(shape)
    lengths[axis] = length
    return tuple(lengths)


@dataclass(frozen=True, eq=False)
class Operation:
    signature: Signature
    model: Model

    def example(
        self, dtype: Dtype, shape: Shape = (5, 7), axis: int = -1, seed: str = ""
    ) -> dict[str, Any]:
        """Ordinary operands, all of them tensors. An index names half of the positions, once."""
        operands: dict[str, Any] = {}
        for name, role in self.signature.roles.items():
            if role in DATA or role == "mask":
                make = small_values if "function" in self.signature.roles.values() else ordinary
                operands[name] = make(BOOL if role == "mask" else dtype, shape, name + seed)
            elif role == "value":
                operands[name] = literal(dtype, [data.fill_value(dtype)], ())
            elif role == "dtype":
                wider = FLOAT64 if dtype == FLOAT32 else FLOAT32
                operands[name] = UINT8 if dtype.width == 1 and dtype != UINT8 else wider
            else:
                operands[name] = Function("affine") if role == "function" else axis
        if "index" not in operands:
            return operands
        positions = data.shuffled(shape[axis], seed)[: (shape[axis] + 1) // 2]
        return self.indexed(operands, positions, is_varied=True)

    def indexed(
        self, operands: Arguments, positions: Places | Sequence[int], is_varied: bool = False
    ) -> dict[str, Any]:
        """With an index of these positions, which may move on by one in each line."""
        x, axis = operands["x"], operands["axis"]
        index = np.asarray(positions, np.int64)
        shape = with_length(x.shape, axis, len(index))
        if self.signature.named("element-index"):
            lines = with_length(x.shape, axis, 1)
            shifts = np.arange(math.prod(lines)).reshape(lines)
            index = index.reshape(with_length((1,) * len(shape), axis, len(index)))
            index = (index + shifts) % max(1, x.shape[axis]) if is_varied else index + 0 * shifts
        sources = {name: ordinary(x.dtype, shape, name) for name in self.signature.named("source")}
        return {**operands, "index": index_of(index), **sources}

    def with_numbers(self, operands: Arguments) -> dict[str, Any]:
        """A number wherever one may stand."""
        names = self.signature.named(*STORED, "data-or-sign")
        return {**operands, **dict.fromkeys(names, data.fill_value(operands["x"].dtype))}

    def with_elements(self, operands: Arguments, pattern: Bits) -> dict[str, Any]:
        """Each data operand cycles through the pattern, from another start."""
        return dict(operands) | {
            name: repeating(operands["x"].dtype, operands[name].shape, np.roll(pattern, 3 * i))
            for i, name in enumerate(self.signature.named(*DATA))
        }

    def result_shape(self, operands: Arguments) -> Shape:
        x, index = operands["x"], operands.get("index")
        if index is None:
            shapes = [each.shape for each in operands.values() if isinstance(each, Tensor)]
            return np.broadcast_shapes(*shapes)
        if not self.signature.gathers:
            return tuple(x.shape)
        axis = operands["axis"]
        return with_length(x.shape, axis, index.shape[axis if len(index.shape) > 1 else 0])

    def complete(self, form: str, operands: Arguments, seed: str = "") -> dict[str, Any]:
        """For the gradient, with a dout whose sums are exact."""
        if form != self.signature.gradient or "dout" in operands:
            return dict(operands)
        shape = self.result_shape(operands)
        leaves = [operands[name] for name in self.signature.differentiable]
        fewest = min(each.count for each in leaves if isinstance(each, Tensor))
        per_sum = math.prod(shape) // max(1, fewest)
        if self.signature.gathers:
            per_sum = min(shape[operands["axis"]], 8)
        return {**operands, "dout": sums.addends(operands["x"].dtype, shape, per_sum, seed)}

    def call(
        self, form: str, operands: Arguments, rule: str = "", into: Sequence[Tensor] = ()
    ) -> Call:
        return self.model(form, self.complete(form, operands), rule, into)

    def forms_and_dtypes(self, dtypes: Sequence[Dtype] = ALL) -> list[tuple[str, Dtype]]:
        forms = self.signature.forms
        return [
            (form, each) for form in forms for each in self.signature.dtypes(form) if each in dtypes
        ]

    @property
    def has_index(self) -> bool:
        return bool(self.signature.named(*INDICES))
