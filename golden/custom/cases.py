"""The cases of a user's operation. They are the same on every run, and the quick ones come first."""

import hashlib
import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from golden.bounds import limits
from golden.builder.search import Search, ShapeClass
from golden.builder.splitmix import SplitMix, hash_of
from golden.call import Call, keeping_results
from golden.case import Case
from golden.conditions.rules import Row, Rule, first_that_holds
from golden.custom.calls import CLAUSE, Builder, spread
from golden.custom.declaration import MistakeError
from golden.custom.lengths import Shapes, draw_shapes, shapes_with
from golden.custom.outputs import numbers
from golden.dtypes import BY_NAME
from golden.tensor import Tensor

DRAWS, MOST_DRAWS, FEWEST_SHAPES = 2000, 60_000, 300
ROOMS = (64, 600, 5000, 5000, 40_000, 300_000, 1 << 20, 1 << 24)
MOST_COST = 1 << 25  # About the elements of all of a call's tensors.
CHEAP, SMALL, LARGE = 2000, 26_000, 600_000  # Costs, unless even the smallest call is larger.
MOST_CALLS = 64
TILE = 129
HUGE = (1 << 22) + 3  # Elements: past 65,535 blocks of 64.
Examples = list[Shapes]
Found = Iterator[tuple[str, list[Call]]]  # For each case, a word for its id, and its calls.


def _shape_classes(b: Builder) -> list[ShapeClass[Examples]]:
    found: dict[object, ShapeClass[Examples]] = {}
    random, count = SplitMix(0), 0
    for draw in range(MOST_DRAWS):
        if draw >= DRAWS * min(len(b.d.lengths) + b.d.has_leading, 4) and count >= FEWEST_SHAPES:
            break
        s = draw_shapes(b.d, ROOMS[draw % len(ROOMS)], random.below)
        if s and s.cost <= MOST_COST:
            row, count = b.vocabulary.geometric(s), count + 1
            known = found.setdefault(tuple(row.values()), ShapeClass(row, b.unset, s.cost, []))
            known.examples += [s] * (s not in known.examples)
            known.cost = min(known.cost, s.cost)
    if not found:
        raise MistakeError(
            f"{b.d.name} has no feasible call of up to {MOST_COST:,} elements. Look at its shapes and "
            "`requires`, and list rare lengths in `sizes`"
        )
    for each in found.values():
        each.examples = [s for s in each.examples if s.cost <= 2 * each.cost + CHEAP]
    return list(found.values())


def _digest(calls: Iterable[Call]) -> str:
    """Of the arguments alone, since the last bit of a model's result may depend on the machine."""
    digest = hashlib.sha256()
    for each in (each for call in calls for each in call.arguments.values()):
        if isinstance(each, Tensor):
            digest.update(repr((each.dtype.name, each.shape, each.strides, each.offset)).encode())
            for bits in (
                [each.buffer.pattern] if not each.buffer.patches else each.buffer.patches.values()
            ):
                digest.update(np.asarray(bits).tobytes())
        else:
            digest.update(repr(each).encode())
    return digest.hexdigest()[:8]


def _admits(call: Call, position: int, guess: Tensor | None) -> bool:
    """Whether zeros, or a copy of that operand, would pass for an output at the core level."""
    expected = call.outputs[position].expected
    ends = expected.limits or {}
    if guess and guess.shape != expected.bits.shape:
        return False
    values = numbers(guess.dtype, guess.bits()) if guess else 0
    return bool(limits.admits(expected.dtype, [ends["core_low"], ends["core_high"]], values).all())


def _guesses(call: Call) -> set[tuple[int, str]]:
    """For each output, the operands whose copy would pass, and "" if zeros would."""
    tensors = {name: each for name, each in call.arguments.items() if isinstance(each, Tensor)}
    guesses: dict[str, Tensor | None] = {"": None, **tensors}
    every = itertools.product(range(len(call.outputs)), guesses)
    return {(i, name) for i, name in every if _admits(call, i, guesses[name])}


def _is_exact(call: Call, position: int) -> bool:
    ends = call.outputs[position].expected.limits or {}
    return np.array_equal(ends["strict_low"], ends["strict_high"])


class Cases:
    def __init__(self, b: Builder) -> None:
        self.b, self.d, self.random = b, b.d, SplitMix(hash_of(b.d.name))
        classes = _shape_classes(b)
        self.smallest = sorted((s for c in classes for s in c.examples), key=lambda s: s.cost)
        self.search = Search(b.vocabulary, {}, classes, SMALL / 2)
        self.scale = max(1, 4 * self.smallest[0].cost / SMALL)
        self.spent = 0
        self.innocent: set[tuple[int, str]] = set()  # Guesses that are right by the model's nature.
        self.witnesses = {dtype.name: self._witness(dtype.name) for dtype in self.d.dtypes}

    def _telling_shapes(self) -> list[Shapes]:
        """Small ones, with as many long axes as can be."""
        small = [s for s in self.smallest if s.cost <= self.scale * SMALL and s.size]
        return sorted(
            small, key=lambda s: sum(min(n, 3) - 3 for n in self._lengths(s)), reverse=True
        )

    def _lengths(self, s: Shapes) -> list[int]:
        return [math.prod(s.leading)] * self.d.has_leading + [s.lengths[n] for n in self.d.lengths]

    def _any_attributes(self, row: Row) -> Row:
        values = self.b.vocabulary.values
        free = [name for name in self.b.unset if name in self.d.attributes]
        return row | {name: values[name][self.random.below(len(values[name]))] for name in free}

    def _probes(self, dtype: str) -> Iterator[tuple[Call, Shapes]]:
        """Plain calls, which also show whether the model is deterministic."""
        shapes = self._telling_shapes()
        for i, s in enumerate(shapes[:20] + shapes[20 :: 1 + len(shapes) // 100]):
            row = self.b.plain_row(s, dtype)
            row = self._any_attributes(row) if i else row
            if call := self.b.call(row, s, i):
                first, second = (self.b.evaluation(row, s, i).true_values() for _ in range(2))
                if any(first[name].tobytes() != second[name].tobytes() for name in first):
                    raise MistakeError(
                        f"{self.d.name} is not deterministic: one call gave two results"
                    )
                yield call, s

    def _witness(self, dtype: str) -> tuple[Call, Shapes]:
        """A small call that neither zeros nor a copy would pass."""
        tried = []
        for call, s in self._probes(dtype):
            if not _guesses(call) - self.innocent:
                return call, s
            tried.append((call, s))
        if not tried and self.b.raised:
            error = self.b.raised[0]
            error.args = (
                f"{error}. It raises on every call, so {self.d.name} has no feasible one",
            )
            raise error
        if not tried:
            raise MistakeError(
                f"{self.d.name} has no feasible call: it branches or indexes by values that are too close to call, or is too large"
            )
        always = set.intersection(*(_guesses(call) for call, _ in tried))
        names = [each.expected.name for each in tried[0][0].outputs]
        for i, guess in sorted(always):
            is_exact = all(_is_exact(call, i) for call, _ in tried)
            if is_exact and guess == names[i]:
                raise MistakeError(
                    f"{self.d.name} never changes {guess}; write to it, as in {guess}[...] = new"
                )
            if not is_exact:
                raise MistakeError(
                    f"in {dtype}, {names[i]} of {self.d.name} is left unbounded, or so loosely bounded that "
                    f"{f'a copy of {guess}' if guess else 'zeros'} would pass every call. Write the stable formula, or give `ranges` or `ulps`"
                )
        self.innocent |= always
        return min(tried, key=lambda each: len(_guesses(each[0])))

    def _made(self, row: Row, shapes: ShapeClass[Examples]) -> list[Call] | None:
        return self._with_witness(row, shapes.examples[self.random.below(len(shapes.examples))])

    def _with_witness(self, row: Row, s: Shapes) -> list[Call] | None:
        """A call that zeros or a copy would pass can still show a NaN or a crash. It is no case by
        itself, so it is followed by one that they would fail."""
        if not (call := self.b.call(row, s, self.random.next())):
            return None
        self.spent += s.cost + CHEAP
        return [call, self.witnesses[row["dtype"]][0]] if _guesses(call) - self.innocent else [call]

    def _cover(
        self, barred: list[Rule], width: int, most_cost: float, budget: float = math.inf
    ) -> Found:
        end, rules = self.spent + budget, self.b.vocabulary.infeasible + barred
        for calls in self.search.cover(rules, width, self._made, self.scale * most_cost, "dtype"):
            yield "", calls
            if self.spent > end:
                break

    def _sequences(self, dtype: str) -> Found:
        """Calls in a row that differ in one respect, and one without elements."""
        (witness, s), v = self.witnesses[dtype], self.b.vocabulary
        row = witness.conditions or {}
        names = [name for name in self.b.unset if name != "dtype" and not name.endswith(".values")]
        others = [row | {name: value} for name in names for value in v.values[name][:3]]
        # Another dtype has a case to itself, since a port may lack it.
        wider = [each for each in self.d.dtypes if each.width > BY_NAME[dtype].width]
        for rows in [
            [row, *filter(row.__ne__, others)],
            *([row | {"dtype": t.name}] for t in wider),
        ]:
            plain = (each for each in rows if not first_that_holds(v.infeasible + v.views, each))
            made = filter(None, (self.b.call(each, s, self.random.next()) for each in plain))
            calls = [witness, *(each for call in made for each in (call, witness))]
            yield "sequence-", keeping_results(calls[:MOST_CALLS])
        for leading in [(0,), (2, 0)] * self.d.has_leading:
            empty = shapes_with(self.d, leading, s.lengths)
            if empty and (call := self.b.call(self.b.plain_row(empty, dtype), empty, 0)):
                yield "empty-", [call, witness]

    def _bulky(self, start: int, stop: int) -> Found:
        """Plain calls in which every length spans several tiles, if there are several lengths."""

        def least(s: Shapes) -> int:
            free = [s.lengths[name] for name in self.d.lengths if name not in self.d.sizes]
            return min([*free, *[math.prod(s.leading)] * self.d.has_leading, TILE], default=0)

        fitting = [s for s in self.smallest if s.cost <= self.scale * LARGE]
        for i, s in list(enumerate(sorted(fitting, key=least, reverse=True)))[start:stop]:
            dtype = self.d.dtypes[i % len(self.d.dtypes)].name
            if calls := self._with_witness(self._any_attributes(self.b.plain_row(s, dtype)), s):
                yield "", calls

    def _far(self) -> Found:
        dtype = min(self.d.dtypes, key=lambda each: each.width).name
        for o in (o for o in self.d.operands if "padded" in o.layouts):
            fitting = (s for s in self._telling_shapes() if s.tensors[o.name][:1] == (3,))
            for s in itertools.islice((s for s in fitting if math.prod(s.tensors[o.name]) > 3), 5):
                call = self.b.call(self.b.plain_row(s, dtype), s, self.random.next())
                if call and not _guesses(call) - self.innocent:
                    yield "far-", [spread(call, o.name)]
                    break

    def _huge(self, dtype: str) -> Found:
        small = self.witnesses[dtype][1]
        one = self.b.with_outer(small, 1)
        sizes = (
            [
                math.prod(one.tensors[each.expected.name])
                for each in self.witnesses[dtype][0].outputs
            ]
            if one
            else []
        )
        s = one and self.b.with_outer(small, -(-HUGE // max([1, *sizes])) | 1)
        if s and s.cost <= MOST_COST and (call := self.b.tiled(dtype, s)):
            yield "huge-", [call, self.witnesses[dtype][0]]

    def _quick(self) -> Found:
        """Each pair is in the plainest call that can have it, so a port without views loses little."""
        v = self.b.vocabulary
        for barred in (v.views, v.unusual, []):
            yield from self._cover(barred + v.crowded, 2, SMALL, 12e6)
        yield from self._cover(v.views + v.crowded, 2, LARGE, 3e6)
        for dtype in self.witnesses:
            yield from self._sequences(dtype)
        yield from self._bulky(0, 3)
        yield from self._far()

    def _others(self) -> Found:
        v = self.b.vocabulary
        yield from self._cover(v.views, 2, SMALL, 1.5e6)
        yield from self._cover(v.unusual + v.crowded, 2, LARGE, 4e6)
        yield from self._cover(v.views + v.crowded, 3, SMALL, 4e6)
        yield from self._cover(v.unusual + v.crowded, 3, SMALL, 3e6)
        yield from self._bulky(3, 18)
        for dtype in self.witnesses:
            yield from self._huge(dtype)

    def cases(self, is_quick_only: bool) -> Iterator[Case]:
        seen = set()
        for word, found in (
            ("quick", self._quick()),
            ("row", [] if is_quick_only else self._others()),
        ):
            for kind, calls in found:
                dtype = BY_NAME[(calls[0].conditions or {})["dtype"]]
                made = Case(CLAUSE, dtype, f"{word}-{kind}{_digest(calls)}", tuple(calls))
                if made.id not in seen:
                    seen.add(made.id)
                    yield replace(made, is_quick=word == "quick")
