"""From a row of conditions and a set of shapes to a call of a user's operation."""

import contextlib
import math
import operator
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from golden.bounds.traced import TooLargeError, TooLongError, UndecidedError
from golden.builder.splitmix import SplitMix, hash_of
from golden.builder.strides import placed
from golden.call import Arguments, Call, Expected, Output, room_for
from golden.clauses import CLAUSES
from golden.conditions.observe import layout_of
from golden.conditions.rules import Row
from golden.custom import values
from golden.custom.declaration import BOUNDS, Custom, Operand
from golden.custom.lengths import Shapes, shapes_of
from golden.custom.options import called, is_attribute, require
from golden.custom.outputs import Evaluation, RaisedError, numbers
from golden.custom.shapes import TRAILING
from golden.custom.vocabulary import CustomVocabulary
from golden.dtypes import BY_NAME, Dtype
from golden.tensor import Tensor, dense

RAISES = "raises"
MOST_STEPS = 5000  # Each takes about 0.2 ms, however small it is.


def is_allowed(d: Custom, o: Operand, x: Tensor, s: Shapes) -> bool:
    own = numbers(x.dtype, x.bits())
    low, high = map(s.value_of, o.range or (-math.inf, math.inf))
    is_in_range = not ((own < low) | (own > high)).any()
    is_placed = (
        layout_of(x) in ("dense", *o.layouts) and x.offset * x.dtype.width % d.alignment == 0
    )
    return is_in_range and is_placed and not (o.is_distinct and len(np.unique(own)) < own.size)


def placed_result(s: Shapes, arguments: Arguments, result: Expected) -> Output:
    if isinstance(written := arguments.get(result.name), Tensor):
        return Output("argument", written, result)
    return Output("result", room_for(result, s.tensors.get(result.name, result.bits.shape)), result)


class Builder:
    def __init__(self, d: Custom, vocabulary: CustomVocabulary | None = None) -> None:
        self.period: int | None = None  # After so many elements, a row repeats.
        self.d, self.vocabulary = d, vocabulary or CustomVocabulary(d)
        self.unset = [c.name for c in self.vocabulary.conditions if not c.is_geometric]
        self.skipped: Counter[str] = Counter()  # The calls that were not made, by their reason.
        self.first_raised: BaseException | None = None
        self.steps = 0  # Of all traces so far.
        self._too_long: list[tuple[int, list[int]]] = []  # Steps that lengths were seen to exceed.

    def description(self) -> dict[str, object]:
        """As docs/formats.md has it."""
        d = self.d
        return {
            "forms": [d.name, None, None],
            "operands": {
                name: "attribute" if name in d.attributes else "tensor" for name in d.parameters
            },
            "conditions": self.vocabulary.values,
            "tests": [["", d.clause]],
            "kernel": list(d.kernel) if isinstance(d.kernel, Mapping) else d.kernel is not None,
        }

    def dtype_in(self, arguments: Arguments) -> Dtype:
        own = (arguments[o.name].dtype for o in self.d.operands if not o.dtypes)
        return next(own, self.d.dtypes[0])

    def _operands(self, arguments: Arguments) -> dict[str, Tensor]:
        """A number is rounded to the dtype."""
        dtype, found = self.dtype_in(arguments), {}
        for o in self.d.operands:
            if isinstance(given := arguments[o.name], Tensor):
                found[o.name] = given
            elif given is not None:
                found[o.name] = dense(dtype, np.array(dtype.encode(given), np.uint64))
        return found

    def conditions_of(self, arguments: Arguments) -> Row:
        row = self.vocabulary.observed(arguments, self._operands(arguments))
        return row | {"dtype": self.dtype_in(arguments).name}

    def filed(self, held: list[str]) -> tuple[str, frozenset[str]]:
        """From the clauses whose `when` is true of a call: that which it tests, and those that it
        relies on."""
        above = [name for name in held if CLAUSES[name].level != "core"]
        others = [name for name in held if name != self.d.clause]
        return [*above, *others, self.d.clause][0], frozenset(above)

    def plain_row(self, s: Shapes, dtype: str, seed: int = 0) -> Row:
        """Dense, aligned and ordinary. A seed other than 0 chooses the attributes."""
        own, random = self.vocabulary.values, SplitMix(seed)
        row = {name: own[name][0] for name in self.unset}
        for name in map(self.vocabulary.name_of, self.d.attributes) if seed else ():
            row |= {name: own[name][random.below(len(own[name]))]} if name in row else {}
        return row | self.vocabulary.geometric(s) | {"dtype": dtype}

    def _tensor(self, o: Operand, row: Row, s: Shapes, seed: int) -> Tensor:
        random, dtype = SplitMix(seed), self.vocabulary.dtype_of(o, row)
        layout, alignment, kind = (
            row[f"{o.name}.{each}"] for each in ("layout", "alignment", "values")
        )
        view = placed(dtype, s.tensors[o.name], layout, alignment, random.next())
        axes = list(zip(view.shape, view.strides, strict=True))
        own = view.view(tuple(n if stride else 1 for n, stride in axes), view.strides, view.offset)
        ends = [s.value_of(each) for each in o.range or (-math.inf, math.inf)]
        axis = len(s.leading) if TRAILING in o.pattern else -1
        bits = values.elements(o, ends, dtype, kind, own.shape, random.next(), axis, self.period)
        # A NaN shows even where it is only multiplied by zero. An index must stay valid.
        gap = dtype.nan if dtype.is_float else bits.flat[-1] if bits.size else 0
        view.buffer.pattern = np.full(view.buffer.length, gap, np.uint64)
        view.buffer.pattern[own.offsets()] = bits
        if alignment == "64":
            return view
        # The stride of an axis of length 1 means nothing, and a framework may give any.
        strides = (stride if n != 1 else 1 + random.below(5) for n, stride in axes)
        return replace(view, strides=tuple(strides))

    def context(self, dtype: Dtype, s: Shapes) -> dict[str, Any]:
        """What the functions in a declaration may ask for, beside the arguments."""
        shape = s.tensors[self.d.operands[0].name]
        return {
            "dtype": dtype,
            "shape": shape,
            "rank": len(shape),
            "axis": len(s.leading),
            **s.lengths,
        }

    def attributes(self, row: Row, s: Shapes, seed: int) -> dict[str, Any] | None:
        """None if a function says that the call cannot have its value."""
        context = self.context(BY_NAME[row["dtype"]], s) | {"random": SplitMix(seed).below}
        found = {}
        for name, own in self.d.attributes.items():
            given = own[row[self.vocabulary.name_of(name)]]
            found[name] = called(given, context) if callable(given) else given
            if found[name] is NotImplemented:
                return None
            require(is_attribute(found[name]), f"{name} cannot be {found[name]!r}")
        return found

    def evaluation(self, row: Row, s: Shapes, seed: int) -> Evaluation | None:
        if (made := self.attributes(row, s, seed)) is None:
            return None
        made |= {o.name: self._tensor(o, row, s, seed ^ hash_of(o.name)) for o in self.d.operands}
        return Evaluation(self.d, BY_NAME[row["dtype"]], s, {n: made[n] for n in self.d.parameters})

    def _assembled(self, row: Row, e: Evaluation, results: Sequence[Expected]) -> Call:
        outputs = tuple(placed_result(e.shapes, e.arguments, each) for each in results)
        # A wrong element beside a few that a core clause fixes is seldom that clause's doing.
        held = [n for n, where in e.held.items() if np.all(where) or CLAUSES[n].level != "core"]
        clause, relies = self.filed(held)
        return Call(
            self.d.name, e.arguments, outputs, relies, frozenset(), conditions=row, clause=clause
        )

    def call(
        self,
        row: Row,
        s: Shapes,
        seed: int,
        levels: tuple[str, ...] = BOUNDS,
        steps: int = MOST_STEPS,
    ) -> Call | None:
        """None if the model raises, or takes more steps, or one far larger than the tensors."""
        lengths = [math.prod(s.leading), *(s.lengths[name] for name in self.d.lengths)]
        if any(n >= steps and all(map(operator.ge, lengths, own)) for n, own in self._too_long):
            return None
        try:
            e = self.evaluation(row, s, seed)
            return (
                self._evaluated(row | self.vocabulary.geometric(s), e, levels, steps) if e else None
            )
        except TooLongError:
            self._too_long.append((steps, lengths))
            self.skipped["takes too many steps; so do all longer calls"] += 1
            return None

    def call_with(self, arguments: Arguments, conditions: str) -> Call | None:
        """One like that of a case with those conditions. None if the declaration rules it out."""
        d, row = self.d, self.vocabulary.decode(conditions)
        s = shapes_of(d, arguments)
        if not s or not all(is_allowed(d, o, arguments[o.name], s) for o in d.operands):
            return None
        with contextlib.suppress(TooLongError):
            e = Evaluation(d, BY_NAME[row["dtype"]], s, arguments)
            return self._evaluated(row | self.vocabulary.geometric(s), e, BOUNDS, MOST_STEPS)
        return None

    def evaluate(self, arguments: Arguments) -> Call | None:
        """With any arguments, whether the shapes allow them or not. If the model raises, the call
        must be refused."""
        shapes = {o.name: arguments[o.name].shape for o in self.d.operands}
        s = shapes_of(self.d, arguments) or Shapes(
            (), (), {}, shapes, sum(map(math.prod, shapes.values()))
        )
        e = Evaluation(self.d, self.dtype_in(arguments), s, arguments)
        row = self.conditions_of(arguments)
        try:
            e.true  # noqa: B018 - It runs the model.
        except RaisedError:
            return Call(
                self.d.name, arguments, (), frozenset(), frozenset(), "refusal", conditions=row
            )
        call = self._evaluated(row, e, BOUNDS, MOST_STEPS)
        return call and replace(call, clause=self.filed(list(e.held))[0])

    def _evaluated(
        self, row: Row, e: Evaluation, levels: tuple[str, ...], steps: int
    ) -> Call | None:
        s = e.shapes
        most = 2 * s.cost + min(6 * s.cost, 1 << 21) + (1 << 16)
        tracings = {level: e.tracing(level, most, steps) for level in levels}
        try:
            return self._assembled(row, e, e.expected(tracings))
        except RaisedError as error:
            self.first_raised = self.first_raised or error.__cause__
            self.skipped[RAISES] += 1
        except UndecidedError:
            self.skipped["branches or indexes by a value that is too close to call"] += 1
        except TooLargeError:
            pass
        finally:
            self.steps += tracings[levels[0]].steps
        return None
