"""The text of `opconform list --coverage`."""

import math
from collections.abc import Iterator, Mapping, Sequence

from golden.builder import rows
from golden.conditions.rules import Row, first_that_holds
from golden.conditions.tuples import Tuples
from golden.declaration import Declaration, declaration_of, declarations


def _vocabulary(d: Declaration) -> Iterator[str]:
    values = d.vocabulary.values
    yield f"Conditions of {d.signature.plain}"
    for c in d.vocabulary.conditions[1:]:
        where = f"  (where {c.applies.spelled(values)})" if c.applies.terms else ""
        yield f"  {c.name:16} {' '.join(values[c.name])}{where}"
    yield "Infeasible"
    yield from (f"  {rule.spelled(values)}: {rule.text}" for rule in d.infeasible)
    yield "  So is what no shapes have together, such as rank=1&size=2-63&row=65+, or an x that is"
    yield "  broadcast in place. size=1M+ counts in pairs only.\n"


def _shares(form: str, cases: Sequence[Row]) -> str:
    """A case counts if it breaks no rule. A tuple is feasible if a row or such a case has it."""
    d = declaration_of(form)
    valid = [r for r in cases if not first_that_holds(d.infeasible, r)]
    tuples = Tuples(d.vocabulary)
    for row in valid:
        tuples.add(row)
    covered = {width: tuples.count(width) for width in (2, 3)}
    for recipe, _ in rows.read(d.vocabulary):
        if recipe.geometry.form == form:
            tuples.add(recipe.row)
    line = f"{form:18} {len(valid):6}"
    for width, part in covered.items():
        whole = tuples.count(width)  # The share is rounded down, so that only all is 100%.
        line += f" {part:7} of {whole:<7} {math.floor(1000 * part / whole) / 10:5.1f}%"
    return line


def report(cases: Mapping[str, Sequence[Row]]) -> str:
    """`cases` has the conditions of each function's selected cases."""
    chosen = [d for d in declarations() if any(form in cases for form in d.signature.forms)]
    lines = [line for d in chosen for line in _vocabulary(d)]
    lines.append(f"{'operation':18} {'cases':>6} {'pairs':>25} {'triples':>25}")
    lines += [_shares(f, cases[f]) for d in chosen for f in d.signature.forms if f in cases]
    return "\n".join(lines) + "\n"
