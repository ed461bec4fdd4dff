"""Searches for a covering array: few rows that have every feasible pair and triple of values.

It is greedy. Each row starts from a tuple that no row has yet, and takes the shapes and values
that add most other such tuples."""

import functools
import itertools
import random
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from golden.builder import rows
from golden.builder.recipe import Recipe
from golden.builder.shapes import draw_geometry
from golden.clauses import LEVELS
from golden.conditions.geometry import Geometry
from golden.conditions.rules import Constraints, Row, Rule
from golden.conditions.tuples import Tuples
from golden.conditions.vocabulary import GEOMETRIC
from golden.declaration import Declaration

MOST_ELEMENTS = 1_200_000
DRAWS_IN_VAIN = 5000  # So many geometries in a row without a new class end the search for classes.
MOST_DRAWS = 1 << 18
CLASSES_PER_ROW, MOST_TRIED = 20, 300  # That many feasible ones are compared, out of so many.
INDEX_WEIGHT = 50  # An index is stored whole, and other operands as a short pattern.
CHEAP = 2000  # Below this many elements, a call's time does not depend on them.
COSTLY = 60_000  # A row of this cost must cover twice as much as a small one.


@dataclass
class ShapeClass:
    """The geometries that have one set of conditions."""

    row: Row
    unset: list[str]
    smallest: tuple[float, Geometry]  # With its cost.
    varied: tuple[float, Geometry]  # Hardly larger, so that the classes use many lengths.


def _cost(g: Geometry) -> int:
    if g.axis < 0:
        return g.count
    lines = 0 if g.signature.named("value") else g.count // g.shape[g.axis]
    return g.count + (INDEX_WEIGHT + lines) * g.index_length


class _Search:
    def __init__(self, declaration: Declaration, form: str) -> None:
        self.vocabulary, self.random = declaration.vocabulary, random.Random(0)
        self.kind, self.covered = declaration.signature.kind_of(form), Tuples(self.vocabulary)
        conditions = self.vocabulary.conditions
        self.geometric = {c.name for c in conditions if c.aspect in GEOMETRIC}
        # Any other may not apply, so that it is no dead end if it has no value left.
        self.open = [c.name for c in conditions if c.name in self.geometric or not c.applies.terms]
        self.classes = self._find_classes(form)
        # For each condition and value, which classes allow it.
        self.having = {
            (name, value): np.array(
                [c.row.get(name) == value or name in c.unset for c in self.classes]
            )
            for name, value in self.covered.items
        }

    def _find_classes(self, form: str) -> list[ShapeClass]:
        found: dict[object, ShapeClass] = {}
        last_new = 0
        for draw in range(MOST_DRAWS):
            if draw > last_new + DRAWS_IN_VAIN:
                break
            most = self.random.choice((60, 4000, 65_000, MOST_ELEMENTS, MOST_ELEMENTS))
            g = draw_geometry(self.vocabulary.signature, form, most, self.random.randrange)
            row, others = g.conditions(self.vocabulary)
            cost, key = _cost(g), (*row.values(), len(others))
            new = ShapeClass(row, [c.name for c in others], (cost, g), (cost, g))
            new.varied = (cost + CHEAP) * (1 + self.random.random()), g
            known = found.setdefault(key, new)
            known.smallest = min(known.smallest, new.smallest, key=lambda each: each[0])
            known.varied = min(known.varied, new.varied, key=lambda each: each[0])
            last_new = draw if known is new else last_new
        return list(found.values())

    def _by_gain(self, width: int, row: Row, name: str, values: Sequence[str]) -> list[str]:
        gains = self.covered.gains(row, name, values, width)
        return sorted(values, key=lambda value: self.random.random() - gains[value])

    def _row_with(self, seed: Row, rules: Constraints, width: int) -> tuple[Row, ShapeClass] | None:
        left = rules.allowed({"form": self.kind} | seed, self.open)
        if left is None:
            return None
        fits = np.logical_and.reduce([self.having[item] for item in seed.items()])
        for name in left.keys() & self.geometric:
            for value in set(self.vocabulary.values[name]) - set(left[name]):
                fits &= ~self.having[name, value]
        fitting = np.flatnonzero(fits)
        tried = self.random.sample(range(len(fitting)), min(len(fitting), MOST_TRIED))
        classes = (self.classes[fitting[i]] for i in tried)
        feasible = (c for c in classes if rules.allowed(c.row | seed, c.unset) is not None)

        def worth(c: ShapeClass) -> float:
            gain = self.covered.lacking(c.row | seed, width) + len(c.unset) ** (width - 1) / 8
            return float(gain / (1 + c.smallest[0] / COSTLY))

        best = sorted(itertools.islice(feasible, CLASSES_PER_ROW), key=worth, reverse=True)
        for shapes in itertools.chain(best, feasible):
            by_gain = functools.partial(self._by_gain, width)
            if row := rules.complete(shapes.row | seed, shapes.unset, by_gain):
                return row, shapes
        return None

    def cover(self, forbidden: list[Rule], width: int) -> Iterator[str]:
        rules = Constraints(self.vocabulary.values, forbidden)
        possible = [item for item, classes in self.having.items() if classes.any()]
        seeds = self.covered.missing(possible, width)
        self.random.shuffle(seeds)
        for seed in seeds:
            if self.covered.lacking(seed, width) and (found := self._row_with(seed, rules, width)):
                row, shapes = found
                self.covered.add(row)
                _, g = shapes.smallest if width == 2 else shapes.varied
                yield rows.line_of(self.vocabulary, g, row, is_quick=width == 2)


def random_recipes(d: Declaration, form: str, draws: int) -> Iterator[Recipe]:
    """Small ones, of any level."""
    source, rules = random.Random(1), Constraints(d.vocabulary.values, d.infeasible)

    def shuffled(row: Row, name: str, values: Sequence[str]) -> list[str]:
        return source.sample(list(values), len(values))

    for _ in range(draws):
        g = draw_geometry(d.signature, form, source.choice((60, 5000)), source.randrange)
        geometric, others = g.conditions(d.vocabulary)
        if row := rules.complete(geometric, [each.name for each in others], shuffled):
            yield Recipe(g, row, source.getrandbits(64))


def heading(d: Declaration) -> str:
    """The first line of a file of rows: a digest of what the search takes from a declaration."""
    s, values = d.signature, d.vocabulary.values
    rules = [*map(d.forbidden_at, LEVELS), d.unchanging]
    facts = s.forms, s.roles, s.gathers, values, [[r.spelled(values) for r in own] for own in rules]
    return f"# {zlib.crc32(repr(facts).encode()):08x}\n"


def covering_array(d: Declaration, form: str) -> Iterator[str]:
    """A row says nothing of a port that breaks a higher clause in it, or cannot be asked it, and
    little if its result may equal its input. So each tuple gets the plainest possible row."""
    v, search = d.vocabulary, _Search(d, form)
    for width in (2, 3):
        for level in LEVELS:
            at_level = d.forbidden_at(level) + v.slow
            plain = at_level + v.unusual + d.unchanging
            # A framework without views has no in-place forms either.
            if form != d.signature.in_place and (width == 2 or level == "core"):
                yield from search.cover(plain + v.views, width)
            yield from search.cover(plain, width)
            yield from search.cover(at_level, width)
        yield from search.cover(d.infeasible, width) if v.slow else ()
