"""The text of `opconform list --coverage`."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

from golden import builtin
from golden.bounded import cases as bounded
from golden.builder import rows
from golden.conditions.rules import Row, first_that_holds
from golden.conditions.tuples import Tuples
from golden.conditions.vocabulary import Conditions
from golden.declaration import declaration_of
from golden.exact import rows as exact_rows
from golden.exact.calls import ExactBuilder
from golden.rows_update import families


def _vocabulary(name: str, v: Conditions) -> Iterator[str]:
    yield f"Conditions of {name}"
    for c in (c for c in v.conditions if c.name != "form"):
        where = f"  (where {c.applies.spelled(v.values)})" if c.applies.terms else ""
        yield f"  {c.name:16} {' '.join(v.values[c.name])}{where}"
    yield "Infeasible"
    yield from (f"  {rule.spelled(v.values)}: {rule.text}" for rule in v.infeasible if rule.text)
    yield "  So is what no shapes have together, such as rank=1&size=2-63&row=65+."
    yield f"  These count in pairs only: {' '.join(sorted(map('='.join, v.pairs_only)))}\n"


def _committed(name: str) -> dict[str, list[Row]]:
    """The rows of each of an operation's forms."""
    if isinstance(b := builtin.builders().get(name), ExactBuilder):
        family = next(each for each in builtin.FAMILIES if name in builtin.family(each))
        lines = rows.lines_of(name, builtin.edition_of(family))
        return {name: [exact_rows.read(b, line)[0] for line in lines]}
    d = declaration_of(name)
    found: dict[str, list[Row]] = {form: [] for form in d.signature.forms}
    for recipe, _ in (each for edition in (2, 3) for each in rows.read(d.vocabulary, edition)):
        found[recipe.geometry.form].append(recipe.row)
    return found


def _share(
    name: str, of: Iterable[Conditions], cases: Sequence[Row], feasible: Iterable[Row], width: int
) -> str:
    """A tuple is feasible if a committed row or one of the cases has it."""
    tuples = Tuples(*of)
    for row in cases:
        tuples.add(row, width)
    part = tuples.count(width)
    seen = {frozenset(row.items()) for row in cases}
    for row in (each for each in feasible if frozenset(each.items()) not in seen):
        tuples.add(row, width)
    whole = tuples.count(width)  # The share is rounded down, so that only all is 100%.
    share = math.floor(1000 * part / whole) / 10
    return f"{name:20} {len(cases):6} {part:8} of {whole:<8} {share:5.1f}%"


def report(cases: Mapping[str, Sequence[Row]]) -> str:
    """`cases` has the conditions of each function's selected cases. One counts if it breaks no
    rule."""
    described: list[str] = []
    pairs, triples = (
        [f"{'operation':20} {'cases':>6} {'pairs':>14}"],
        [f"\n{'family':20} {'cases':>6} {'triples':>15}"],
    )
    for family, members in families().items():
        if not any(form.removesuffix("_grad").removesuffix("_") in members for form in cases):
            continue
        valid: list[Row] = []
        feasible: list[Row] = []
        for name, v in members.items():
            committed = _committed(name)
            described += _vocabulary(name, v) if committed.keys() & cases.keys() else ()
            for form, own in committed.items():
                counted = [r for r in cases.get(form, ()) if not first_that_holds(v.infeasible, r)]
                pairs += [_share(form, [v], counted, own, 2)] if form in cases else []
                valid, feasible = valid + counted, feasible + own
        triples.append(
            f"{_share(family, members.values(), valid, feasible, 3)}  {' '.join(members)}"
        )
    for name, b in builtin.builders().items():
        if name in cases and not b.d.exact:
            described += _vocabulary(name, b.vocabulary)
            counted = [r for r in cases[name] if not first_that_holds(b.vocabulary.infeasible, r)]
            pairs.append(_share(name, [b.vocabulary], counted, bounded.every_pair(b), 2))
    return "\n".join([*described, *pairs, *triples]) + "\n"
