"""From a row of conditions and a set of shapes to the operands of an exact operation."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from golden import rounding
from golden.bounds.interval import Array
from golden.builder import strides
from golden.builder.relations import relate
from golden.builder.splitmix import SplitMix
from golden.call import Argument
from golden.conditions.rules import Row
from golden.custom import values as ranged
from golden.custom.declaration import Operand
from golden.custom.lengths import Shapes
from golden.custom.outputs import numbers
from golden.custom.shapes import TRAILING
from golden.dtypes import BFLOAT16, FLOAT64, Bits, Dtype
from golden.exact import values
from golden.exact.vocabulary import ExactVocabulary
from golden.tensor import Buffer, Tensor, fixed

FEW = 4  # An operand with no more elements has only hard ones.
U = np.uint64


def widened(dtype: Dtype, bits: Bits) -> Array:
    """As the model gets them. A NaN keeps its payload, even a signalling one."""
    given = numbers(dtype, bits)
    if dtype == FLOAT64 or not dtype.has_infinity or not dtype.has_payload(bits):
        return given
    fraction = (dtype.magnitude(bits) - U(dtype.infinity)) << U(52 - dtype.fraction_bits)
    nans = dtype.sign_bits(bits).astype(U) << U(63) | U(FLOAT64.infinity) | fraction
    return np.where(dtype.is_nan(bits), nans, given.view(U)).view(np.float64)


def narrowed(dtype: Dtype, given: Any, keeps_payloads: bool = False) -> Bits:
    """Rounded once, or cut to the dtype's width."""
    if not dtype.is_float:
        return dtype.from_integers(np.asarray(given))
    given = np.asarray(given, np.float64)
    if dtype == BFLOAT16 or dtype.width == 1:
        bits = rounding.nearest(dtype, given)
    else:
        bits = given.astype(f"f{dtype.width}").view(f"u{dtype.width}").astype(U)
    if not (is_nan := np.isnan(given)).any():
        return bits
    fraction = (FLOAT64.magnitude(given.view(U)) - U(FLOAT64.infinity)) >> U(
        52 - dtype.fraction_bits
    )
    size = U(dtype.infinity) | fraction if keeps_payloads and dtype.has_infinity else U(dtype.nan)
    return np.where(is_nan, np.signbit(given) * U(dtype.sign) | size, bits)


def holding(view: Tensor, bits: Bits) -> Tensor | None:
    """The view, with those elements and as short a pattern as it had, if that can be. None if it
    has an element in several places, and they differ."""
    before, offsets = np.asarray(view.buffer.pattern), view.offsets()
    for length in (min(len(before), view.buffer.length), view.buffer.length):
        # Where it is stored whole, the gaps hold one element, which compresses.
        pattern, places = (
            np.resize(before[: 1 if length > len(before) else None], length),
            offsets % length,
        )
        pattern[places] = bits
        if np.array_equal(pattern[places], bits):
            buffer = Buffer(view.dtype, view.buffer.length, pattern)
            return fixed(Tensor(buffer, view.shape, view.strides, view.offset))
    return None


class Operands:
    """A number is a tensor of rank 0 until the end."""

    def __init__(self, v: ExactVocabulary, row: Row, s: Shapes, seed: int) -> None:
        self._v, self._row, self._s, self._random = v, row, s, SplitMix(seed)
        self._given = [o for o in v.declaration.operands if s.forms.get(o.name) != "none"]
        self.tensors: dict[str, Tensor] = {}

    def _placed(self, o: Operand) -> Tensor:
        row, s, seed = self._row, self._s, self._random.next()
        where = self._v.dtype_of(o, row), s.tensors[o.name]
        if s.expanded and f"{o.name}.expanded" in row:
            view = strides.expanded(*where, s.expanded, row[f"{o.name}.alignment"], seed)
        else:
            view = strides.placed(*where, row[f"{o.name}.layout"], row[f"{o.name}.alignment"], seed)
        return strides.with_odd_strides(view, seed) if s.has_odd_strides else view

    def _filled(self, o: Operand, place: int) -> Tensor | None:
        view, kind, seed = self._placed(o), self._row[f"{o.name}.values"], self._random.next()
        dtype, variant = view.dtype, seed % values.VARIANTS
        if o.range or o.is_distinct:
            ends = [self._s.value_of(each) for each in o.range or (-math.inf, math.inf)]
            shape = view.shape if o.is_distinct else (min(view.buffer.length, values.PERIODS[0]),)
            bits = ranged.elements(o, ends, dtype, kind, shape, seed)
            view.buffer.pattern = bits.ravel() if bits.size else np.zeros(1, U)
            return holding(view, bits) if o.is_distinct else view
        if view.count <= FEW:
            own = values.table(dtype, kind, place, variant)
            view.buffer.pattern = np.roll(own, -(seed >> 8) % 16 if view.count == 1 else 0)
        else:
            view.buffer.pattern = values.mixed(dtype, kind, place, variant, view.offset)
        if (order := self._row.get(f"{o.name}.order", "mixed")) == "mixed" or not view.count:
            return view
        axis = len(self._s.leading) if TRAILING in o.pattern else len(view.shape) - 1
        others = [1 if not s else n for n, s in zip(view.shape, view.strides, strict=True)]
        del others[axis]
        lines = values.lines_in(order, dtype, kind, (math.prod(others), view.shape[axis]), seed)
        lines = np.moveaxis(lines.reshape(*others, -1), -1, axis)
        return holding(view, np.broadcast_to(lines, view.shape))

    def fill(self) -> bool:
        """False if the row's conditions do not go together."""
        for place, o in enumerate(self._given):
            if not (view := self._filled(o, place)):
                return False
            relation = self._row.get(f"{o.name}.relation", "independent")
            first = next(iter(self.tensors.values()), view)
            if relation not in ("independent", "same"):
                relate(first, view, relation, self._random.next())
            self.tensors[o.name] = first if relation == "same" else view
        made = {id(each): fixed(each) for each in self.tensors.values()}
        self.tensors = {name: made[id(each)] for name, each in self.tensors.items()}
        return True

    def change(self, changes: Mapping[str, Any]) -> bool:
        """Gives operands other elements. False if their layouts cannot hold those."""
        for name, given in changes.items():
            old = self.tensors[name]
            bits = narrowed(old.dtype, given, keeps_payloads=True)
            if not np.array_equal(bits, old.bits()):
                if not (new := holding(old, bits)):
                    return False
                self.tensors = {n: new if t is old else t for n, t in self.tensors.items()}
        return True

    def arguments(self) -> dict[str, Argument]:
        made: dict[str, Argument] = {**dict.fromkeys(self._s.forms), **self.tensors}
        for name in self._s.forms.keys() & self.tensors.keys():
            number = made[name] = self.tensors[name].number()
            if self._row[f"{name}.values"] == "whole" and number == int(number):
                made[name] = int(number)
        return made
