"""The pairs and triples of conditions' values that some rows have, within one form."""

from collections.abc import Iterator, Sequence

import numpy as np
import numpy.typing as npt

from golden.builder.splitmix import sequence
from golden.conditions.rules import Row
from golden.conditions.vocabulary import Conditions

Item = tuple[str, str]
Matrix = npt.NDArray[np.bool_]


class Tuples:
    def __init__(self, *vocabularies: Conditions) -> None:
        every = ((n, v) for each in vocabularies for n, own in each.values.items() for v in own)
        self.items = [item for item in dict.fromkeys(every) if item[0] != "form"]
        self._numbers = {item: i for i, item in enumerate(self.items)}
        names = np.array([name for name, _ in self.items])
        apart = names[:, None] != names
        triples = apart[:, :, None] & apart[:, None] & apart
        costly = set().union(*(each.pairs_only for each in vocabularies))
        huge = [i for i, item in enumerate(self.items) if item in costly]
        triples[huge] = triples[:, huge] = triples[:, :, huge] = False
        # Each is true for a tuple that no row has yet, with its items in any order.
        self._lacking = {2: apart, 3: triples}
        self._totals = {width: int(each.sum()) for width, each in self._lacking.items()}

    def _numbers_in(self, row: Row) -> list[int]:
        return [self._numbers[item] for item in row.items() if item[0] != "form"]

    def add(self, row: Row, width: int = 3) -> None:
        """Its tuples up to that width."""
        own = np.array(self._numbers_in(row), np.intp)
        self._lacking[2][own[:, None], own] = False
        if width > 2:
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

    def pairs(self, items: Sequence[Item]) -> Matrix:
        """Which pairs of these items a row has."""
        own = [self._numbers[item] for item in items]
        return np.asarray(~self._lacking[2][np.ix_(own, own)])

    def missing(
        self, items: Sequence[Item], width: int, first: str = "", pairs: Matrix | None = None
    ) -> Iterator[Row]:
        """The tuples of these items that no row has by their turn, in a scrambled order. Those with
        the condition `first` lead. A triple must consist of `pairs`, if those are given."""
        lacking, own = self._lacking[width], np.array([self._numbers[item] for item in items])
        wanted = lacking[np.ix_(*[own] * width)]
        if pairs is not None:
            wanted &= pairs[:, :, None] & pairs[:, None] & pairs
        found = np.argwhere(wanted)
        found = own[found[(np.diff(found) > 0).all(axis=1)]]
        follows = np.array([name != first for name, _ in self.items])[found].all(axis=1)
        found = found[np.lexsort((sequence(0, len(found)), follows))]
        for block in np.array_split(found, 1 + len(found) // 1000):
            for each in block[lacking[tuple(block.T)]].tolist():
                if lacking[tuple(each)]:
                    yield dict(self.items[i] for i in each)
