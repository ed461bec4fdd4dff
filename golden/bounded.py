"""The golden set's cases of a bounded operation. They are made as a user's are, but each result is
stored with four limits, so they are fewer and their elements repeat."""

import itertools
from collections import Counter
from collections.abc import Iterator

from golden.builder.search import Search
from golden.call import Call
from golden.case import Case
from golden.conditions.rules import Row, Rule
from golden.custom.calls import Builder
from golden.custom.cases import Cases, Found
from golden.custom.pool import SMALL, shape_classes

PERIOD = 19  # Of the elements in a row.
ENDLESS = float("inf")


def _named(kind: str, found: Found) -> Found:
    return ((kind, calls) for _, calls in found)


class GoldenCases(Cases):
    def __init__(self, b: Builder) -> None:
        super().__init__(b)
        self._counts: Counter[tuple[str, ...]] = Counter()
        self._scale = 1 if b.d.is_elementwise else 2

    def _rows(self, barred: list[Rule], count: int, most_cost: float = SMALL / 4) -> Found:
        rows = self._cover(barred + self.b.vocabulary.crowded, 2, most_cost, ENDLESS)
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
        for s, dtype in zip(self.pool.longest(), itertools.cycle(names)):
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
    own.period = PERIOD
    return GoldenCases(own).cases(is_quick_only=False)


def every_pair(b: Builder) -> Iterator[Row]:
    """Rows that have all feasible pairs of conditions. The cases have only some of them."""
    search = Search(b.vocabulary, {}, shape_classes(b), SMALL)
    return search.cover(b.vocabulary.infeasible, 2, lambda row, _: row)
