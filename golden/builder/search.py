"""Searches for a covering array: few rows that have every feasible pair and triple of values.

It is greedy. Each row starts from a tuple that no row has yet, and takes the shapes and values
that add most other such tuples."""

import functools
import itertools
import math
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from golden.conditions.rules import Constraints, Row, Rule
from golden.conditions.tuples import Tuples
from golden.conditions.vocabulary import Conditions

MOST_TRIED = 300  # Classes of shapes, for one row.
MOST_REFUSALS = 8  # Of rows for one tuple.
Shapes = TypeVar("Shapes")
Made = TypeVar("Made")


@dataclass
class ShapeClass(Generic[Shapes]):
    """The shapes that have one set of geometric conditions."""

    row: Row
    unset: list[str]
    cost: float  # Of the smallest.
    examples: Shapes


class Search(Generic[Shapes]):
    def __init__(
        self, vocabulary: Conditions, given: Row, classes: list[ShapeClass[Shapes]], costly: float
    ) -> None:
        """All rows have what is `given`. One that is `costly` must cover twice as much as a small
        one."""
        self.vocabulary, self.given, self.classes, self.costly = vocabulary, given, classes, costly
        self.compared = (
            20  # So many feasible classes for each row. More take longer, for fewer rows.
        )
        self.random, self.covered = random.Random(0), Tuples(vocabulary)
        conditions = vocabulary.conditions
        self.geometric = {c.name for c in conditions if c.is_geometric}
        # Any other may not apply, so that it is no dead end if it has no value left.
        self.open = [c.name for c in conditions if c.is_geometric or not c.applies.terms]
        self.costs = np.array([c.cost for c in classes])
        # For each condition and value, which classes allow it.
        self.having = {
            (name, value): np.array([c.row.get(name) == value or name in c.unset for c in classes])
            for name, value in self.covered.items
        }

    def _by_gain(self, width: int, row: Row, name: str, values: Sequence[str]) -> Sequence[str]:
        if len(values) == 1:
            return values
        gains = self.covered.gains(row, name, values, width)
        return sorted(values, key=lambda value: self.random.random() - gains[value])

    def _by_chance(self, row: Row, name: str, values: Sequence[str]) -> list[str]:
        return sorted(values, key=lambda _: self.random.random())

    def _rows_with(
        self, seed: Row, rules: Constraints, width: int, most_cost: float
    ) -> Iterator[tuple[Row, ShapeClass[Shapes]]]:
        """The best, and then any: what gains most may be what is always refused."""
        fits = np.all([self.costs <= most_cost, *(self.having[item] for item in seed.items())], 0)
        if not fits.any() or (left := rules.allowed(self.given | seed, self.open)) is None:
            return
        for name in left.keys() & self.geometric:
            for value in set(self.vocabulary.values[name]) - set(left[name]):
                fits &= ~self.having[name, value]
        fitting = np.flatnonzero(fits)
        tried = self.random.sample(range(len(fitting)), min(len(fitting), MOST_TRIED))
        classes = (self.classes[fitting[i]] for i in tried)
        feasible = (c for c in classes if rules.allowed(c.row | seed, c.unset) is not None)

        def worth(c: ShapeClass[Shapes]) -> float:
            gain = self.covered.lacking(c.row | seed, width) + len(c.unset) ** (width - 1) / 8
            return float(gain / (1 + c.cost / self.costly))

        compared = list(itertools.islice(feasible, self.compared))
        for shapes in itertools.chain(sorted(compared, key=worth, reverse=True), feasible):
            by_gain = functools.partial(self._by_gain, width)
            if row := rules.complete(shapes.row | seed, shapes.unset, by_gain):
                yield row, shapes
                break
        for shapes in compared * MOST_REFUSALS:
            if row := rules.complete(shapes.row | seed, shapes.unset, self._by_chance):
                yield row, shapes

    def cover(
        self,
        forbidden: list[Rule],
        width: int,
        make: Callable[[Row, ShapeClass[Shapes]], Made | None],
        most_cost: float = math.inf,
        first: str = "",
        within: Tuples | None = None,
        seeds: Iterable[Row] | None = None,
    ) -> Iterator[Made]:
        """What `make` gives for each row. It may refuse one. Tuples with the condition `first` are
        taken first, and triples only if their pairs are `within`. With `seeds`, there is a row for
        each of those instead."""
        rules = Constraints(self.vocabulary.values, forbidden)
        allowed = rules.allowed(self.given, self.vocabulary.values) or {}
        possible = [
            (name, value)
            for (name, value), classes in self.having.items()
            if (classes & (self.costs <= most_cost)).any() and value in allowed.get(name, [value])
        ]
        pairs = within.pairs(possible) if within else None
        for seed in self.covered.missing(possible, width, first, pairs) if seeds is None else seeds:
            rows = self._rows_with(seed, rules, width, most_cost)
            for row, shapes in itertools.islice(rows, MOST_REFUSALS):
                if (made := make(row, shapes)) is not None:
                    self.covered.add(row)
                    yield made
                    break
