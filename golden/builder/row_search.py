"""Finds the rows of a built-in operation, which are then committed."""

import random
import zlib
from collections.abc import Iterator, Sequence

from golden.builder import rows
from golden.builder.recipe import Recipe
from golden.builder.search import Search, ShapeClass
from golden.builder.shapes import draw_geometry
from golden.clauses import LEVELS
from golden.conditions.geometry import Geometry
from golden.conditions.rules import Constraints, Row, Rule
from golden.declaration import Declaration

MOST_ELEMENTS = 1_200_000
DRAWS_IN_VAIN = 5000  # So many geometries in a row without a new class end the search for classes.
MOST_DRAWS = 1 << 18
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
    source, last_new = random.Random(0), 0
    for draw in range(MOST_DRAWS):
        if draw > last_new + DRAWS_IN_VAIN:
            break
        most = source.choice((60, 4000, 65_000, MOST_ELEMENTS, MOST_ELEMENTS))
        g = draw_geometry(d.signature, form, most, source.randrange)
        row, others = g.conditions(d.vocabulary)
        cost = _cost(g)
        examples = [(cost, g), ((cost + CHEAP) * (1 + source.random()), g)]
        new = ShapeClass(row, [c.name for c in others], cost, examples)
        known = found.setdefault((*row.values(), len(others)), new)
        pairs = zip(known.examples, examples, strict=True)
        known.examples = [min(pair, key=lambda each: each[0]) for pair in pairs]
        known.cost = known.examples[0][0]
        last_new = draw if known is new else last_new
    return list(found.values())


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
    v = d.vocabulary
    search = Search(v, {"form": d.signature.kind_of(form)}, _classes(d, form), COSTLY)

    def cover(forbidden: list[Rule], width: int) -> Iterator[str]:
        def line_of(row: Row, shapes: ShapeClass[Examples]) -> str:
            return rows.line_of(v, shapes.examples[width > 2][1], row, is_quick=width == 2)

        return search.cover(forbidden, width, line_of)

    for width in (2, 3):
        for level in LEVELS:
            at_level = d.forbidden_at(level) + v.slow
            plain = at_level + v.unusual + d.unchanging
            # A framework without views has no in-place forms either.
            if form != d.signature.in_place and (width == 2 or level == "core"):
                yield from cover(plain + v.views, width)
            yield from cover(plain, width)
            yield from cover(at_level, width)
        yield from cover(d.infeasible, width) if v.slow else ()
