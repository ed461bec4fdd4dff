"""The cases of a user's operation. They are the same on every run, and the quick ones lead."""

import hashlib
import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from golden.builder.search import Search, ShapeClass
from golden.builder.splitmix import SplitMix
from golden.call import Call, keeping_results
from golden.case import Case
from golden.conditions.rules import Row, Rule, first_that_holds
from golden.custom import enlarge
from golden.custom.calls import MOST_STEPS, Builder
from golden.custom.declaration import MistakeError
from golden.custom.examples import examples
from golden.custom.lengths import Shapes, shapes_with
from golden.custom.pool import CHEAP, MOST_COST, SMALL, Pool
from golden.custom.sweeps import sweeps
from golden.custom.witness import Witnesses
from golden.dtypes import BY_NAME
from golden.tensor import Tensor

MOST_CALLS, MOST_TRIES = 64, 200
FEW_STEPS, STEP = 300, 100  # A step of a trace costs as much as so many elements.
HUGE = (1 << 22) + 3  # Elements: past 65,535 blocks of 64.
Found = Iterator[tuple[str, list[Call]]]  # For each case, the start of its name, and its calls.


def digest_of(calls: Iterable[Call]) -> str:
    """Of the arguments alone, since the last bit of a model's result may depend on the machine."""
    digest = hashlib.sha256()
    for each in (each for call in calls for each in call.arguments.values()):
        if not isinstance(each, Tensor):
            digest.update(repr(each).encode())
            continue
        digest.update(repr((each.dtype.name, each.shape, each.strides, each.offset)).encode())
        for bits in each.buffer.patches.values() or [each.buffer.pattern]:
            digest.update(np.asarray(bits).tobytes())
    return digest.hexdigest()[:8]


class Cases:
    def __init__(self, b: Builder, seed: int = 0) -> None:
        self.b, self.d, self.pool, self.random = b, b.d, Pool(b, seed), SplitMix(seed)
        self.search = Search(b.vocabulary, {}, self.pool.classes, SMALL / 2)
        self.witnesses, self.spent = Witnesses(b, self.pool.telling()), 0
        self.seen: set[tuple[str, str]] = set()  # The conditions' values that have a case.

        # A model with a loop gets long calls only where there are few.
        (witness, s), before = next(iter(self.witnesses.by_dtype.values())), b.steps
        b.call(witness.conditions, s, 0)
        self.usual_steps = max(FEW_STEPS, 2 * (b.steps - before))

    def _calls(self, row: Row, s: Shapes, steps: int = MOST_STEPS) -> list[Call] | None:
        before = self.b.steps
        call = self.b.call(row, s, self.random.next(), steps=steps)
        self.spent += max((s.cost + CHEAP) * bool(call), STEP * (self.b.steps - before))
        self.seen |= call.conditions.items() if call else set()
        return self.witnesses.backed(call) if call else None

    def _cover(self, barred: list[Rule], width: int, most_cost: float, budget: float) -> Found:
        def make(row: Row, shapes: ShapeClass[list[Shapes]]) -> list[Call] | None:
            s = shapes.examples[self.random.below(len(shapes.examples))]
            return [] if self.spent > end else self._calls(row, s, self.usual_steps)

        end, rules = self.spent + budget, self.b.vocabulary.infeasible + barred
        found = self.search.cover(rules, width, make, most_cost, first="dtype")
        return (("", calls) for calls in itertools.takewhile(bool, found))

    def _declared(self) -> Found:
        """Each value that the declaration lists must have a case, whatever that costs."""
        v = self.b.vocabulary
        for name, value in (each for each in v.listed if each not in self.seen):
            fitting = [c for c in self.pool.classes if c.row.get(name, value) == value]
            for c in sorted(fitting, key=lambda c: c.cost)[:MOST_TRIES]:
                row = self.b.plain_row(c.examples[0], self.d.dtypes[0].name, self.random.next())
                if calls := self._calls(row | {name: value}, c.examples[0]):
                    yield "", calls
                    break
            else:
                error = self.b.first_raised if fitting else None
                why = f", as it raises {type(error).__name__}: {error}" if error else ""
                raise MistakeError(f"no call of {self.d.name} with {name}={value} is feasible{why}")

    def _long(self, dtype: str) -> Found:
        """Equal terms, of which a narrow sum stalls or overflows. They hide a wrong position, so
        one dtype gets ordinary ones too."""
        for s in self.pool.longest():
            row = self.b.plain_row(s, dtype)
            kinds = {f"{o.name}.values": "equal" for o in self.d.operands if not o.is_distinct}
            for each in [row | kinds] + [row] * (dtype == self.d.dtypes[0].name):
                if calls := self._calls(each, s):
                    yield "", calls

    def _misaligned(self, dtype: str) -> Found:
        """Whole vectors in dense rows, for which a kernel may take aligned loads unasked."""
        v, shapes = self.b.vocabulary, [s for c in self.pool.classes for s in c.examples]
        for o in self.d.operands:
            whole = [s for s in shapes if s.tensors[o.name][-1:] in ((16,), (32,), (64,), (128,))]
            key = f"{o.name}.alignment"
            if whole and "element" in v.values.get(key, ()):
                s = min(whole, key=lambda each: each.cost)
                if calls := self._calls(self.b.plain_row(s, dtype) | {key: "element"}, s):
                    yield "", calls

    def _bulky(self, start: int, stop: int) -> Found:
        for i, s in itertools.islice(enumerate(self.pool.bulky()), start, stop):
            dtype = self.d.dtypes[i % len(self.d.dtypes)].name
            if calls := self._calls(self.b.plain_row(s, dtype, i), s):
                yield "", calls

    def _sequences(self, dtype: str) -> Found:
        """Calls in a row that differ in one respect. Another dtype has a case to itself, since a
        port may lack it."""
        (witness, s), v = self.witnesses.by_dtype[dtype], self.b.vocabulary
        row = witness.conditions
        names = [name for name in self.b.unset if name != "dtype" and not name.endswith(".values")]
        others = [row | {n: value} for n in names for value in v.values[n][:3] if value != row[n]]
        wider = [t.name for t in self.d.dtypes if t.width > BY_NAME[dtype].width]
        for rows in [[row, *others], *([row | {"dtype": name}] for name in wider)]:
            plain = (each for each in rows if not first_that_holds(v.infeasible + v.views, each))
            made = filter(None, (self.b.call(each, s, self.random.next()) for each in plain))
            calls = [witness, *(each for call in made for each in (call, witness))]
            yield "sequence-", keeping_results(calls[:MOST_CALLS])

    def _empty(self, dtype: str) -> Found:
        for leading in [(0,), (2, 0)] * self.d.has_leading:
            small = self.witnesses.by_dtype[dtype][1]
            s = shapes_with(self.d, leading, small.lengths, small.trailing)
            if s and (calls := self._calls(self.b.plain_row(s, dtype), s)):
                yield "empty-", calls

    def _far(self) -> Found:
        dtype, small = min(self.d.dtypes, key=lambda each: each.width).name, self.pool.telling()
        for name in (o.name for o in self.d.operands if "padded" in o.layouts):
            fitting = [s for s in small if s.tensors[name][:1] == (3,)]
            for s in [s for s in fitting if math.prod(s.tensors[name]) > 3][:5]:
                call = self.b.call(self.b.plain_row(s, dtype), s, self.random.next())
                if call and self.witnesses.is_one(call):
                    yield "far-", [enlarge.spread(call, name)]
                    break

    def _huge(self, dtype: str) -> Found:
        witness, small = self.witnesses.by_dtype[dtype]
        if one := enlarge.with_outer(self.d, small, 1):
            row = max(math.prod(one.tensors[each.expected.name]) for each in witness.outputs)
            s = enlarge.with_outer(self.d, small, HUGE // max(row, 1) + 1 | 1)
            if (
                s
                and s.cost <= MOST_COST
                and (call := enlarge.tiled(self.b, self.b.plain_row(s, dtype), s))
            ):
                yield "huge-", [call, witness]

    def _examples(self) -> Found:
        """A bad call follows a valid one, so that refusing everything does not pass."""
        for clause, what, call, _ in examples(self.b):
            witness = self.witnesses.by_dtype[call.conditions["dtype"]][0]
            calls = [witness, call] if call.expect == "refusal" else self.witnesses.backed(call)
            yield f"{what}-", [replace(calls[0], clause=clause), *calls[1:]]

    def _sweeps(self) -> Found:
        for dtype in self.d.dtypes:
            for what, (first, *others) in sweeps(self.b, dtype):
                yield f"{what}-", [*self.witnesses.backed(first), *others][:MOST_CALLS]

    def _quick(self) -> Found:
        """Each pair is in the plainest call that can have it, so a port without views loses few.
        The budgets are costs, and keep the time to some seconds."""
        v = self.b.vocabulary
        for barred in (v.views, v.unusual, []):
            yield from self._cover(barred + v.crowded, 2, self.pool.small, 12e6)
        yield from self._cover(v.views + v.crowded, 2, self.pool.large / 8, 1e6)
        for dtype in self.witnesses.by_dtype:
            for special in self._long, self._misaligned, self._sequences, self._empty:
                yield from special(dtype)
        yield from itertools.chain(self._bulky(0, 3), self._far(), self._declared())
        yield from itertools.chain(self._examples(), self._sweeps())

    def _others(self) -> Found:
        v = self.b.vocabulary
        yield from self._cover(v.views, 2, self.pool.small, 1.5e6)
        yield from self._cover(v.unusual + v.crowded, 2, self.pool.large, 5e6)
        yield from self._cover(v.views + v.crowded, 3, self.pool.small, 4e6)
        yield from self._cover(v.unusual + v.crowded, 3, self.pool.small, 3e6)
        yield from self._bulky(3, 18)
        for dtype in self.witnesses.by_dtype:
            yield from self._huge(dtype)

    def _name(self, word: str, kind: str, calls: list[Call]) -> str:
        return f"{word}-{kind}{digest_of(calls)}"

    def cases(self, is_quick_only: bool) -> Iterator[Case]:
        parts, seen = {"quick": self._quick(), "row": self._others()}, set()
        for word in ["quick"] if is_quick_only else parts:
            for kind, calls in parts[word]:
                dtype, clause = BY_NAME[calls[0].conditions["dtype"]], calls[0].clause
                if (key := kind + digest_of(calls)) not in seen:
                    seen.add(key)
                    what = self._name(word, kind, calls)
                    yield Case(clause, dtype, what, tuple(calls), word == "quick")
