"""From a row of conditions to the arguments of a call that has them."""

import functools
import math
from dataclasses import dataclass

import numpy as np

from golden.builder import elements, indices
from golden.builder.elements import PERIOD, U
from golden.builder.relations import relate
from golden.builder.splitmix import SplitMix, sequence
from golden.builder.strides import expanded, placed, with_odd_strides
from golden.call import Argument, Function
from golden.conditions.geometry import Geometry
from golden.conditions.rules import Row
from golden.dtypes import BOOL, BY_NAME, FLOAT64, INT32, INT64, UINT8, Bits, Dtype, Number
from golden.signature import DATA, INDICES, STORED, Signature
from golden.tensor import Tensor, dense

FEW = 4  # An operand with no more elements is all hard, to meet the values with both signs.
LONG_INDEX = 4096
STRETCH = 66  # A mask has so many true elements in a row, and false ones, which fill any vector.


@dataclass(frozen=True)
class Recipe:
    geometry: Geometry
    row: Row
    variant: int  # Chooses among the strides and offsets that the conditions leave open.
    seed: int = 0  # Of the data.

    # A case makes a second call, with the hard values in the other places, the signs of the last
    # data operand flipped, the mask inverted and the index mirrored. What one call leaves as it
    # was, the other changes.
    is_contrast: bool = False

    @property
    def relations(self) -> Row:
        """The conditions that cannot be told from the arguments."""
        return {name: value for name, value in self.row.items() if name.endswith(".relation")}

    def arguments(self) -> dict[str, Argument]:
        made: dict[str, Argument] = {}
        for position, name in enumerate(self.geometry.signature.operands(self.geometry.form)):
            made[name] = _Operand(self, position, name).make(made.get("x"))
            relation, x, y = self.row.get(f"{name}.relation"), made.get("x"), made[name]
            if relation == "same":
                made[name] = x
            elif relation not in (None, "independent"):
                assert relation and isinstance(x, Tensor) and isinstance(y, Tensor)
                relate(x, y, relation, self.variant)
        return made


@functools.lru_cache(4096)
def _noise(seed: int) -> Bits:
    return sequence(seed, PERIOD)


def _own(seed: int, position: int) -> int:
    return SplitMix(seed + (position << 40)).next()


@functools.lru_cache(4096)
def _data(
    signature: Signature,
    position: int,
    dtypes: tuple[Dtype, Dtype | None],
    values: str,
    seed: int,
    is_contrast: bool,
) -> tuple[Bits, Bits]:
    """An operand's pattern if all its elements were ordinary, and if all were hard."""
    (dtype, to), noise = dtypes, _noise(seed)
    names = list(signature.operands(signature.gradient))
    flips = is_contrast and names[position] == signature.named(*DATA)[-1]
    negative = (noise >> U(62) & U(1)) != flips
    is_small = bool(signature.named("function"))
    ordinary = elements.ordinary(dtype, 50 * position, noise, negative, is_small)
    if signature.named("data-or-value", "source") and dtype != BOOL:
        # Where one operand takes the place of another, the two differ in their last bit.
        ordinary = ordinary & ~U(1) | U(names[position] != "x")
    elif to:
        ordinary = elements.castable(dtype, ordinary, to)
    if values == "ordinary":
        return ordinary, ordinary
    # A signalling NaN is the more fragile, so the first call has no other.
    noise = noise if is_contrast else noise & ~U(elements.QUIET)
    return ordinary, elements.hard(dtype, values, noise, negative)


def _filled(view: Tensor, pattern: Bits) -> Tensor:
    view.buffer.pattern = pattern[: view.buffer.length]
    return view


class _Operand:
    def __init__(self, recipe: Recipe, position: int, name: str) -> None:
        self.recipe, self.position, self.name = recipe, position, name
        self.geometry, self.is_contrast = recipe.geometry, recipe.is_contrast
        self.signature = self.geometry.signature
        self.dtype = BY_NAME[recipe.row["dtype"]]
        self.seed, self.variant = _own(recipe.seed, position), _own(recipe.variant, position)

    def chosen(self, aspect: str) -> str:
        return self.recipe.row[f"{self.name}.{aspect}"]

    def make(self, x: Argument) -> Argument:
        role = self.signature.roles.get(self.name, "dout")
        is_number = self.name in self.geometry.numbers
        if role == "value" or (role in STORED and is_number):
            assert isinstance(x, Tensor)
            return self._value(x)
        if role in INDICES:
            return self._index()
        if role == "axis":
            return self._axis()
        if role == "mask":
            return self._mask()
        if role == "dtype":
            return BY_NAME[self.recipe.row["to"]]
        if role == "function":
            return Function(self.recipe.row[self.name], self.chosen("form"))
        if is_number:
            carrier = FLOAT64 if self.chosen("type") == "float" else INT64
            return self._number(carrier, self._single(carrier, not self.is_contrast))
        per_sum = self.geometry.terms_per_sum() if role == "dout" else 0
        return self._terms(per_sum) if per_sum else self._tensor()

    def _placed(self, dtype: Dtype, varying: int = -1) -> Tensor:
        g, alignment = self.geometry, self.chosen("alignment")
        shape = g.shape_of(self.name)
        if g.expanded and self.signature.roles.get(self.name) in INDICES:
            view = expanded(dtype, shape, g.expanded, alignment, self.variant)
        else:
            view = placed(dtype, shape, self.chosen("layout"), alignment, self.variant, varying)
        return with_odd_strides(view, self.variant) if g.has_odd_strides else view

    def _tensor(self) -> Tensor:
        """Half of the elements are hard: in the first call, the half with the first element."""
        view, row = self._placed(self.dtype), self.recipe.row
        dtypes = self.dtype, BY_NAME.get(row.get("to", ""))
        values = row.get(f"{self.name}.values", "ordinary")
        ordinary, hard = _data(
            self.signature, self.position, dtypes, values, self.seed, self.is_contrast
        )
        if hard is ordinary or (view.count <= FEW and self.name != "x"):
            return _filled(view, hard)
        halves = _noise(self.seed) >> U(63)
        is_hard = halves == U(int(halves[view.offset % PERIOD]) ^ self.is_contrast)
        return _filled(view, np.where(is_hard, hard, ordinary))

    def _terms(self, per_sum: int) -> Tensor:
        view = self._placed(self.dtype)
        if self.recipe.row.get("sum.terms") == "rounded":
            return _filled(view, elements.rounded_terms(self.dtype, self.seed))
        # Other lines of an index may name a position a few times more than the first does.
        per_sum += 4 * len(self.signature.named("element-index"))
        pattern, is_sparse = elements.exact_terms(self.dtype, per_sum, self.seed)
        if is_sparse and view.count:
            ends = [view.offset % len(pattern), view.last_offset % len(pattern)]
            pattern[ends] = elements.quarters(self.dtype)[1]
        return _filled(view, pattern)

    def _mask(self) -> Tensor:
        density, shape = self.chosen("density"), self.geometry.shape_of(self.name)
        long = [axis for axis, length in enumerate(shape) if length > 1 and density == "some"]
        varying = long[0 if self.recipe.variant % 2 else -1] if long else -1
        view, flags = self._placed(BOOL, varying), np.full(PERIOD, density == "all")
        if density == "some":
            flags = _noise(self.seed) >= U(1 << 63)
            flags[-2 * STRETCH : -STRETCH], flags[-STRETCH:] = True, False
        if long and view.count:
            flags[(view.offset + view.strides[varying]) % PERIOD] = not flags[view.offset % PERIOD]
        return _filled(view, (flags != self.is_contrast).astype(U))

    def _single(self, dtype: Dtype, negative: bool) -> int:
        values = self.chosen("values")
        noise = self.variant if self.is_contrast else self.variant & ~elements.QUIET
        return elements.single(dtype, values, noise * (values != "ordinary"), negative)

    def _number(self, dtype: Dtype, bits: int) -> Number:
        """The element as a number of the chosen type."""
        number = dtype.decode(bits)
        if self.chosen("type") == "bool":
            return (number > 0) != (dtype == UINT8 and number == 5)
        if self.chosen("type") == "int":
            return int(number)
        has_left_int64 = abs(float(number)) == 2**63 and self.chosen("values") == "extreme"
        return math.nextafter(number, 0) if has_left_int64 else float(number)

    def _value(self, x: Tensor) -> Argument:
        """It differs from the corner of x that the index selects, if its class has two members."""
        corner = 0 if not x.count else x.last_offset if self.is_contrast else x.offset
        bits = self._single(self.dtype, not self.is_contrast)
        if bits == int(x.buffer.at(np.array(corner))):
            bits = self._single(self.dtype, self.is_contrast)
        if self.name not in self.geometry.numbers:
            return dense(self.dtype, np.array(bits, U))
        if (
            self.chosen("type") == "int"
            and self.dtype.is_float
            and self.chosen("values") == "extreme"
        ):
            # The small extremes of float16 are not whole.
            bits = elements.single(self.dtype, "extreme", 1, not self.is_contrast)
        return self._number(self.dtype, bits)

    def _axis(self) -> Argument:
        axis = self.geometry.axis - len(self.geometry.shape) * (self.chosen("sign") == "negative")
        if self.recipe.row.get(f"{self.name}.kind") != "tensor":
            return axis
        dtype = INT32 if self.recipe.variant % 2 else INT64
        return dense(dtype, dtype.from_integers(np.array(axis)))

    def _index(self) -> Argument:
        g = self.geometry
        # Only a fill needs both ends of the axis, so the others store a long index once.
        may_mirror = g.index_length < LONG_INDEX or bool(self.signature.named("value"))
        lengths = g.shape[g.axis], g.positions, g.index_length
        kind = self.chosen("order"), self.chosen("sign")
        plan = indices.Plan(*lengths, *kind, self.is_contrast and may_mirror, self.recipe.seed)
        if self.name in g.numbers:
            return [int(each) for each in indices.line_of(plan)]
        view = self._placed(BY_NAME[self.chosen("dtype")], g.axis)
        if not view.count:
            pattern = np.zeros(1, np.int64)
        elif len(view.shape) > 1:
            stride = view.strides[g.axis] if plan.length > 1 else 1
            pattern = indices.pattern_of(plan, view.offset, stride)
        else:
            # The gaps hold a valid position, so that reading them only gives a wrong result.
            pattern = np.full(view.buffer.length, 0 if plan.is_mirrored else plan.axis_length - 1)
            pattern[view.offsets()] = indices.line_of(plan)
        return _filled(view, view.dtype.from_integers(pattern[: view.buffer.length]))
