"""The cases are made as a user's are, but each result is stored with four limits, so they are fewer
and their elements repeat."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from golden.bounded import paths
from golden.builder.search import Search
from golden.builder.splitmix import hash_of
from golden.call import Call
from golden.case import Case
from golden.conditions.rules import Row, Rule
from golden.custom.calls import MOST_STEPS, Builder
from golden.custom.cases import MOST_CALLS, Cases, Found
from golden.custom.lengths import Shapes
from golden.custom.pool import SMALL, shape_classes

PERIODS = {True: 61, False: 19}  # Of the elements in a row, by whether an operation is elementwise.


def _named(kind: str, found: Found) -> Found:
    return ((kind, calls) for _, calls in found)


class GoldenCases(Cases):
    def __init__(self, b: Builder) -> None:
        super().__init__(b, hash_of(b.d.name))
        self._counts: Counter[tuple[str, ...]] = Counter()
        self._scale = 1 if b.d.is_elementwise else 2

    def _calls(self, row: Row, s: Shapes, steps: int = MOST_STEPS) -> list[Call] | None:
        """A call has few distinct rows, so a small one is made twice. Then come whole numbers,
        which keep a sum tight in 16 bits too."""
        whole = {f"{o.name}.values": "whole" for o in self.d.operands}
        more = [row] * (s.cost < SMALL / 4) + [row | whole] * self.d.is_traced
        if not (first := self.b.call(row, s, self.random.next())):
            return None
        self.seen |= first.conditions.items()
        others = (self.b.call(each, s, self.random.next()) for each in more)
        return self._backed([first, *filter(None, others)])

    def _backed(self, calls: list[Call]) -> list[Call]:
        is_telling = any(map(self.witnesses.is_one, calls))
        return calls if is_telling else [*calls[:-1], *self.witnesses.backed(calls[-1])]

    def _packed(self, kind: str, calls: Iterator[Call]) -> Found:
        """In as few cases as will hold them."""
        while own := list(itertools.islice(calls, MOST_CALLS - 1)):
            yield kind, self._backed([replace(own[0], clause=self.d.clause), *own[1:]])

    def _rows(self, barred: list[Rule], count: int, most_cost: float = SMALL) -> Found:
        rows = self._cover(barred + self.b.vocabulary.crowded, 2, most_cost, math.inf)
        return _named("row-", itertools.islice(rows, count))

    def _quick(self) -> Found:
        v, first = self.b.vocabulary, self.d.dtypes[0].name
        yield from itertools.chain(self._examples(), self._sweeps())
        yield from self._rows(v.views, 16 + 24 * self._scale)
        yield from self._rows(v.unusual, 10 * self._scale)
        yield from itertools.islice(self._sequences(first), 1)
        yield from self._packed("empty-", (c for _, calls in self._empty(first) for c in calls))
        yield from _named("row-", self._declared())
        yield from _named("bulky-", self._bulky(0, 1))
        for dtype in (each.name for each in self.d.dtypes if each.is_float):
            is_thorough = dtype == first or self.d.is_elementwise
            yield from self._packed("layouts-", paths.by_layout(self.b, dtype, is_thorough))
        for dtype in first, "float16":
            yield from self._packed("shapes-", paths.by_shape(self.b, dtype))

    def _others(self) -> Found:
        v, names = self.b.vocabulary, [each.name for each in self.d.dtypes]
        yield from self._rows(v.views, 44 * (self._scale - 1))
        yield from self._rows([], 16 * self._scale)
        yield from self._rows(v.views, 6 * self._scale, self.pool.large / 8)
        yield from _named("bulky-", self._bulky(1, 2 * self._scale - 1))
        for s, dtype in zip(self.pool.longest(others=2), itertools.cycle(names)):
            if calls := self._calls(self.b.plain_row(s, dtype), s):
                yield "long-", calls
        yield from itertools.chain(self._far(), self._huge(names[0]))
        # Only the bounds of float64 tell some attributes' values apart.
        yield from itertools.islice(self._sequences("float64"), bool(self.d.attributes))

    def _name(self, word: str, kind: str, calls: list[Call]) -> str:
        """Those of one kind are numbered, from the second on unless they are rows."""
        key = (kind,) if kind == "row-" else (kind, calls[0].clause, calls[0].conditions["dtype"])
        self._counts[key] += 1
        is_numbered = kind == "row-" or self._counts[key] > 1
        return f"{kind}{self._counts[key]}" if is_numbered else kind.removesuffix("-")


def cases(b: Builder) -> Iterator[Case]:
    own = Builder(b.d)
    own.period = PERIODS[b.d.is_elementwise]
    return GoldenCases(own).cases(is_quick_only=False)


def every_pair(b: Builder) -> Iterator[Row]:
    """Rows that have all feasible pairs of conditions. The cases have only some of them."""
    search = Search(b.vocabulary, {}, shape_classes(b, hash_of(b.d.name)), SMALL)
    return search.cover(b.vocabulary.infeasible, 2, lambda row, _: row)
