"""The committed rows of the covering arrays, in golden/rows/.

A row is a JSON array: whether it is quick; its conditions; the shape; for each operand that
broadcasts, its repeated axes and its missing ones; the axis; the index's positions and length.
From edition 3 on, the axes along which the index is expanded follow."""

import json
from collections.abc import Iterator
from pathlib import Path

from golden.builder.recipe import Recipe
from golden.builder.splitmix import hash_of
from golden.conditions.geometry import Geometry
from golden.conditions.rules import Row
from golden.conditions.vocabulary import Vocabulary
from golden.signature import BROADCAST


def path_of(name: str, edition: int) -> Path:
    return Path(__file__).parents[1] / "rows" / (str(edition) * (edition > 2)) / f"{name}.txt"


def lines_of(name: str, edition: int) -> list[str]:
    return [each for each in path_of(name, edition).read_text().splitlines() if each[0] != "#"]


def line_of(vocabulary: Vocabulary, g: Geometry, row: Row, is_quick: bool) -> str:
    names = vocabulary.signature.named(*BROADCAST)
    operands = [each[name] for name in names for each in (g.repeated, g.missing)]
    fields = [int(is_quick), vocabulary.encode(row), g.shape, operands, g.axis]
    return (
        json.dumps([*fields, g.positions, g.index_length, g.expanded], separators=(",", ":")) + "\n"
    )


def read(vocabulary: Vocabulary, edition: int) -> Iterator[tuple[Recipe, bool]]:
    """Each row's recipe, and whether it is quick."""
    signature = vocabulary.signature
    forms = {signature.kind_of(form): form for form in signature.forms}
    names = signature.named(*BROADCAST)
    for line in lines_of(signature.plain, edition):
        is_quick, digits, shape, operands, axis, positions, length, *expanded = json.loads(line)
        row = vocabulary.decode(digits)
        g = Geometry(signature, forms[row["form"]], tuple(shape), axis=axis)
        g.numbers = {name for name in signature.roles if row.get(name) in ("number", "list")}
        g.repeated = dict(zip(names, operands[::2], strict=True))
        g.missing = dict(zip(names, operands[1::2], strict=True))
        g.positions, g.index_length = positions, length
        g.repeats = -(-length // positions) if positions > 0 else 0
        g.expanded, g.has_odd_strides = sum(expanded), row.get("unit-strides") == "odd"
        yield Recipe(g, row, hash_of(digits)), bool(is_quick)
