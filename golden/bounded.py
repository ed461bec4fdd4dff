"""The golden set's cases of a bounded operation. They are made as a user's are, but each result is
stored with four limits, so they are fewer and their elements repeat."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator

from golden.builder.search import Search
from golden.builder.splitmix import hash_of
from golden.call import Call
from golden.case import Case
from golden.conditions.rules import Row, Rule
from golden.custom.calls import MOST_STEPS, Builder
from golden.custom.cases import Cases, Found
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
        *calls, last = first, *filter(None, (self.b.call(r, s, self.random.next()) for r in more))
        is_telling = any(map(self.witnesses.is_one, calls))
        return [*calls, last] if is_telling else [*calls, *self.witnesses.backed(last)]

    def _rows(self, barred: list[Rule], count: int, most_cost: float = SMALL) -> Found:
        rows = self._cover(barred + self.b.vocabulary.crowded, 2, most_cost, math.inf)
        return _named("row-", itertools.islice(rows, count))

    def _quick(self) -> Found:
        v, first = self.b.vocabulary, self.d.dtypes[0].name
        yield from itertools.chain(self._examples(), self._sweeps())
        yield from self._rows(v.views, 16 + 24 * self._scale)
        yield from self._rows(v.unusual, 10 * self._scale)
        yield from itertools.islice(self._sequences(first), 1)
        yield from itertools.chain(self._empty(first), _named("row-", self._declared()))
        yield from _named("bulky-", self._bulky(0, 1))

    def _others(self) -> Found:
        v, names = self.b.vocabulary, [each.name for each in self.d.dtypes]
        yield from self._rows(v.views, 44 * (self._scale - 1))
        yield from self._rows([], 16 * self._scale)
        yield from self._rows(v.views, 6 * self._scale, self.pool.large / 8)
        yield from _named("bulky-", self._bulky(1, 2 * self._scale - 1))
        for s, dtype in zip(self.pool.longest(others=2), itertools.cycle(names)):
            if calls := self._calls(self.b.plain_row(s, dtype), s):
                yield "long-", calls
        for dtype in names[:4]:
            yield from _named("misaligned-", self._misaligned(dtype))
        yield from itertools.chain(self._far(), self._huge(names[0]))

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
