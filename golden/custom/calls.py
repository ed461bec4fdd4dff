"""From a row of conditions and a set of shapes to a call of a user's operation."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from golden.builder.splitmix import SplitMix, hash_of
from golden.builder.strides import placed
from golden.call import Argument, Call, Expected, Output, features
from golden.clauses import CLAUSES, Clause
from golden.conditions.rules import Row
from golden.custom import values
from golden.custom.declaration import Custom, Operand
from golden.custom.lengths import Shapes, shapes_with
from golden.custom.outputs import LEVELS, Evaluation, RaisedError
from golden.custom.shapes import LEADING
from golden.custom.vocabulary import CustomVocabulary
from golden.dtypes import BY_NAME
from golden.tensor import Buffer, Tensor, blank, dense_strides

CLAUSE = "result.bound"
ACCURACY = Clause(
    "strict",
    (),
    "Each element is within the tighter bound, in which sums and ranges are at least those of "
    "float32. Where the true result is NaN or infinite, so is the element.",
)
CLAUSES[CLAUSE] = Clause(
    "core",
    (),
    "A call succeeds, changes only its outputs, and gives each element within the bound that "
    "follows from the model. That allows for any order of summing, for rounding at each step, and "
    "for a GPU's fast functions.",
)
PERIOD = 7  # A tiled call repeats after so many rows. It is prime, so no block is in step with it.
FAR = (1 << 30) + 64  # With this stride, the third row is past any 32-bit offset.


class Builder:
    def __init__(self, d: Custom) -> None:
        self.d, self.vocabulary = d, CustomVocabulary(d)
        self.unset = [c.name for c in self.vocabulary.conditions if not c.is_geometric]
        self.raised: list[BaseException] = []  # By the model: the first, and then as often.

    def description(self) -> dict[str, object]:
        """As docs/formats.md has it."""
        d = self.d
        return {
            "forms": [d.name, None, None],
            "operands": {
                name: "attribute" if name in d.attributes else "tensor" for name in d.parameters
            },
            "conditions": self.vocabulary.values,
            "tests": [["", CLAUSE]],
            "kernel": list(d.kernel) if isinstance(d.kernel, Mapping) else d.kernel is not None,
        }

    def plain_row(self, s: Shapes, dtype: str) -> Row:
        """Dense, aligned and ordinary."""
        firsts = {name: self.vocabulary.values[name][0] for name in self.unset}
        return firsts | self.vocabulary.geometric(s) | {"dtype": dtype}

    def _tensor(self, o: Operand, row: Row, s: Shapes, seed: int) -> Tensor:
        random, dtype = SplitMix(seed), self.vocabulary.dtype_of(o, row)
        layout, alignment, kind = (
            row[f"{o.name}.{each}"] for each in ("layout", "alignment", "values")
        )
        view = placed(dtype, s.tensors[o.name], layout, alignment, random.next())
        axes = list(zip(view.shape, view.strides, strict=True))
        own = view.view(tuple(n if stride else 1 for n, stride in axes), view.strides, view.offset)
        ends = [s.value_of(each) for each in o.range or (-math.inf, math.inf)]
        bits = values.elements(o, ends, dtype, kind, own.shape, random.next())
        # A NaN shows even where it is only multiplied by zero. An index must stay valid.
        gap = dtype.nan if dtype.is_float else bits.flat[-1] if bits.size else 0
        view.buffer.pattern = np.full(view.buffer.length, gap, np.uint64)
        view.buffer.pattern[own.offsets()] = bits
        if alignment == "64":
            return view
        # The stride of an axis of length 1 means nothing, and a framework may give any.
        strides = (stride if n != 1 else 1 + random.below(5) for n, stride in axes)
        return replace(view, strides=tuple(strides))

    def evaluation(self, row: Row, s: Shapes, seed: int) -> Evaluation:
        arguments: dict[str, Argument] = {
            o.name: self._tensor(o, row, s, seed ^ hash_of(o.name)) for o in self.d.operands
        }
        return Evaluation(
            self.d, BY_NAME[row["dtype"]], s, arguments | self.vocabulary.attributes(row)
        )

    def _assembled(
        self, row: Row, s: Shapes, arguments: Mapping[str, Argument], results: Sequence[Expected]
    ) -> Call:
        outputs = [
            Output("argument", written, each)
            if isinstance(written := arguments.get(each.name), Tensor)
            else Output("result", blank(each.dtype, s.tensors[each.name]), each)
            for each in results
        ]
        needs, row = frozenset(features(arguments.values())), row | self.vocabulary.geometric(s)
        return Call(self.d.name, arguments, tuple(outputs), frozenset(), needs, conditions=row)

    def call(self, row: Row, s: Shapes, seed: int, levels: tuple[str, ...] = LEVELS) -> Call | None:
        """None if it cannot be made."""
        e = self.evaluation(row, s, seed)
        try:
            results = e.expected(
                max(8 * s.cost, 1 << 16) if s.cost < 1 << 18 else 2 * s.cost, levels
            )
        except RaisedError as error:
            self.raised.append(self.raised[0] if self.raised else error.__cause__ or error)
            return None
        return results and self._assembled(row, s, e.arguments, results) or None

    def outer_length(self) -> str | None:
        """The one that is the first of every output, and is nowhere but first."""
        d = self.d
        outputs = [*d.results.values(), *(o.pattern for o in d.operands if o.is_written)]
        firsts = {pattern[0].text if pattern else "" for pattern in outputs}
        (name, *others), every = firsts, [*outputs, *(o.pattern for o in d.operands)]
        later = [each for pattern in every for each in pattern[1:]]
        later += [
            end for o in d.operands for end in o.range or () if not isinstance(end, int | float)
        ]
        is_inner = any(name == each.text or name in each.names for each in later)
        is_known = name in d.lengths or name == LEADING.text
        is_tied = any(o.is_distinct for o in d.operands)
        return name if is_known and not (others or is_inner or is_tied) else None

    def with_outer(self, s: Shapes, length: int) -> Shapes | None:
        name = self.outer_length()
        if name is None or length not in self.d.sizes.get(name, [length]):
            return None
        if name == LEADING.text:
            return shapes_with(self.d, (length,), s.lengths)
        return shapes_with(self.d, s.leading, {**s.lengths, name: length})

    def tiled(self, dtype: str, s: Shapes, levels: tuple[str, ...] = LEVELS) -> Call | None:
        """A plain call whose rows repeat, so that the model runs on a few. None unless the results
        repeat too, as two periods show."""
        few, more = self.with_outer(s, PERIOD), self.with_outer(s, 2 * PERIOD)
        row = self.plain_row(s, dtype)
        if not few or not more or not (call := self.call(row, few, 0, levels)):
            return None

        def grown(to: Shapes) -> dict[str, Argument]:
            made = dict(call.arguments)
            for name, each in made.items():
                if isinstance(each, Tensor):
                    shape = to.tensors[name]
                    buffer = replace(each.buffer, length=max(1, math.prod(shape)))
                    made[name] = Tensor(buffer, shape, dense_strides(shape))
            return made

        try:
            once, twice = (
                Evaluation(self.d, BY_NAME[dtype], n, grown(n)).true_values() for n in (few, more)
            )
        except RaisedError:
            return None
        for name, each in once.items():
            doubled, scale = np.concatenate([each, each]), np.abs(each * 1.0).max(initial=0)
            if doubled.shape != twice[name].shape or not np.allclose(
                doubled, twice[name], 0, 1e-12 * scale
            ):
                return None
        return self._assembled(row, s, grown(s), [each.expected for each in call.outputs])


def spread(call: Call, name: str) -> Call:
    """The plain call, with an operand's first axis so strided that its offsets pass 2^31. The holes
    take no memory."""
    x = call.arguments[name]
    assert isinstance(x, Tensor)
    patches = {i * FAR: each.ravel() for i, each in enumerate(x.bits())}
    buffer = Buffer(x.dtype, (len(patches) - 1) * FAR + x.strides[0], None, patches)
    far = Tensor(buffer, x.shape, (FAR, *x.strides[1:]))
    outputs = [replace(each, view=far) if each.view is x else each for each in call.outputs]
    row = {**(call.conditions or {}), f"{name}.layout": "padded"}
    return replace(
        call, arguments={**call.arguments, name: far}, outputs=tuple(outputs), conditions=row
    )
