"""The pairs and triples of conditions' values that some rows have, within one form."""

from collections.abc import Iterator, Sequence

import numpy as np

from golden.builder.splitmix import sequence
from golden.conditions.rules import Row
from golden.conditions.vocabulary import Conditions

Item = tuple[str, str]
HUGE = ("size", "1M+")  # Such cases are so costly that it counts in no triple.


class Tuples:
    def __init__(self, vocabulary: Conditions) -> None:
        self.items = [(n, v) for n, own in vocabulary.values.items() for v in own if n != "form"]
        self._numbers = {item: i for i, item in enumerate(self.items)}
        names = np.array([name for name, _ in self.items])
        apart = names[:, None] != names
        triples = apart[:, :, None] & apart[:, None] & apart
        huge = self._numbers[HUGE]
        triples[huge] = triples[:, huge] = triples[:, :, huge] = False
        # Each is true for a tuple that no row has yet, with its items in any order.
        self._lacking = {2: apart, 3: triples}
        self._totals = {width: int(each.sum()) for width, each in self._lacking.items()}

    def _numbers_in(self, row: Row) -> list[int]:
        return [self._numbers[item] for item in row.items() if item[0] != "form"]

    def add(self, row: Row) -> None:
        own = np.array(self._numbers_in(row), np.intp)
        self._lacking[2][own[:, None], own] = False
        self._lacking[3][own[:, None, None], own[:, None], own] = False

    def count(self, width: int) -> int:
        orders = 2 if width == 2 else 6
        return (self._totals[width] - int(self._lacking[width].sum())) // orders

    def lacking(self, row: Row, width: int) -> int:
        """How many of the row's tuples are new, counting each order of their items."""
        own = self._numbers_in(row)
        if len(own) == width:
            return int(self._lacking[width][tuple(own)])
        return int(self._lacking[width][np.ix_(*[own] * width)].sum())

    def gains(self, row: Row, name: str, values: Sequence[str], width: int) -> dict[str, int]:
        """The same for the tuples that each value of one more condition would add."""
        added = [self._numbers[name, value] for value in values]
        new = self._lacking[width][np.ix_(added, *[self._numbers_in(row)] * (width - 1))]
        return dict(zip(values, new.reshape(len(added), -1).sum(axis=1).tolist(), strict=True))

    def missing(self, items: Sequence[Item], width: int, first: str = "") -> Iterator[Row]:
        """The tuples of these items that no row has by their turn, in a scrambled order. Those with
        the condition `first` lead."""
        lacking, own = self._lacking[width], np.array([self._numbers[item] for item in items])
        found = own[np.argwhere(lacking[np.ix_(*[own] * width)])]
        found = found[(np.diff(found) > 0).all(axis=1)]
        follows = np.array([name != first for name, _ in self.items])[found].all(axis=1)
        for each in found[np.lexsort((sequence(0, len(found)), follows))].tolist():
            if lacking[tuple(each)]:
                yield dict(self.items[i] for i in each)
