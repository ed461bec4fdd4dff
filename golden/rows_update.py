"""Searches for the rows of the open edition, which are then committed."""

import zlib
from collections.abc import Sequence

from golden import builtin
from golden.builder import row_search, rows
from golden.builder.family_search import Member, cover_family
from golden.conditions.vocabulary import Conditions
from golden.declaration import declarations
from golden.exact import rows as exact_rows
from golden.exact.calls import ExactBuilder


def _exact(family: str) -> dict[str, ExactBuilder]:
    return {name: b for name, b in builtin.family(family).items() if isinstance(b, ExactBuilder)}


def families() -> dict[str, dict[str, Conditions]]:
    """The operations in each that have committed rows, with their conditions."""
    every: dict[str, dict[str, Conditions]] = {
        family: {name: b.vocabulary for name, b in own.items()}
        for family in builtin.FAMILIES
        if (own := _exact(family))
    }
    for d in declarations():
        every.setdefault(d.family, {})[d.signature.plain] = d.vocabulary
    return every


def _heading(vocabularies: Sequence[Conditions]) -> str:
    """The first line of a file of rows: a digest of the family's conditions."""
    facts = [(v.values, [rule.spelled(v.values) for rule in v.infeasible]) for v in vocabularies]
    return f"# {zlib.crc32(repr(facts).encode()):08x}\n"


def update(family: str, edition: int) -> None:
    """It keeps the rows while the conditions are the same. Delete a file to search again."""
    own = families()[family]
    heading, paths = (
        _heading(list(own.values())),
        {name: rows.path_of(name, edition) for name in own},
    )
    if all(path.exists() and path.read_text().startswith(heading) for path in paths.values()):
        return
    print(f"golden: searching for the rows of the family {family}", flush=True)
    members: dict[str, list[Member]] = {
        d.signature.plain: [row_search.member_of(d, form) for form in d.signature.forms]
        for d in declarations()
        if d.family == family
    } or {name: [exact_rows.member_of(b)] for name, b in _exact(family).items()}
    cover_family([each for forms in members.values() for each in forms])
    for name, forms in members.items():
        paths[name].parent.mkdir(exist_ok=True)
        paths[name].write_text(heading + "".join(line for each in forms for line in each.lines))
