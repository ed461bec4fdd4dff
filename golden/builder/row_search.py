"""Finds the rows that the first twelve operations lack for the conditions of edition 3."""

import random

from golden.builder import rows
from golden.builder.family_search import Member
from golden.builder.search import Search, ShapeClass
from golden.builder.shapes import draw_geometry
from golden.conditions.geometry import Geometry
from golden.conditions.rules import Row, Rule
from golden.declaration import Declaration

ROOMS = (60, 4000, 4000, 40_000, 200_000)  # Only the rows of edition 2 have a million elements.
DRAWS = 16_000
INDEX_WEIGHT = 50  # An index is stored whole, and other operands as a short pattern.
CHEAP = 2000  # Below this many elements, a call's time does not depend on them.
COSTLY = 60_000

# With their costs: the smallest geometry, and one hardly larger, so that rows use many lengths.
Examples = list[tuple[float, Geometry]]


def _cost(g: Geometry) -> int:
    if g.axis < 0:
        return g.count
    lines = 0 if g.signature.named("value") else g.count // g.shape[g.axis]
    return g.count + (INDEX_WEIGHT + lines) * g.index_length


def _classes(d: Declaration, form: str) -> list[ShapeClass[Examples]]:
    found: dict[object, ShapeClass[Examples]] = {}
    source = random.Random(form)
    for _ in range(DRAWS):
        g = draw_geometry(d.signature, form, source.choice(ROOMS), source.randrange)
        row, others = g.conditions(d.vocabulary)
        cost = _cost(g)
        examples = [(cost, g), ((cost + CHEAP) * (1 + source.random()), g)]
        new = ShapeClass(row, [c.name for c in others], cost, examples)
        known = found.setdefault((*row.values(), len(others)), new)
        pairs = zip(known.examples, examples, strict=True)
        known.examples = [min(pair, key=lambda each: each[0]) for pair in pairs]
        known.cost = known.examples[0][0]
    return list(found.values())


def member_of(d: Declaration, form: str) -> Member:
    v = d.vocabulary

    def barred(level: str) -> list[list[Rule]]:
        """A row says little if its result may equal its input."""
        at_level = d.forbidden_at(level) + v.slow
        plain = at_level + v.unusual + d.unchanging
        # A framework without views has no in-place forms either.
        return [plain + v.views * (form != d.signature.in_place), plain, at_level]

    def line_of(row: Row, shapes: ShapeClass[Examples], level: str, is_quick: bool) -> str:
        return rows.line_of(v, shapes.examples[not is_quick][1], row, is_quick)

    search = Search(v, {"form": d.signature.kind_of(form)}, _classes(d, form), COSTLY)
    known = [recipe.row for recipe, _ in rows.read(v, 2) if recipe.geometry.form == form]
    return Member(search, barred, line_of, known)
