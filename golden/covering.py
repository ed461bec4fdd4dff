"""The cases of the covering arrays: two calls for each committed row."""

import functools
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from golden.builder import rows
from golden.builder.recipe import Recipe
from golden.call import Argument, Call, Function
from golden.case import Case, case, of_edition_2
from golden.clauses import CLAUSES, LEVELS
from golden.conditions.observe import conditions_of
from golden.conditions.rules import first_that_holds
from golden.declaration import Declaration
from golden.dtypes import BY_NAME, Dtype
from golden.signature import Signature
from golden.tensor import Tensor, fixed


def _require_faults_to_show(made: Case, signature: Signature) -> None:
    """Each element must differ from x in one of the calls. Of a fill, the first and the last must,
    and of a scatter some, since the rest stays on purpose."""
    changes = []
    for call in made.calls:
        x = call.arguments["x"]
        assert isinstance(x, Tensor)
        changes.append((call.outputs[0].expected.bits != x.bits()).ravel())
    changed = functools.reduce(np.logical_or, changes)
    changed = changed[[0, -1]] if signature.named("slice-index") else changed
    if not (changed.any() if signature.named("source") else changed.all()):
        raise ValueError(
            f"a skipped write would not show in {made.id}. Say so in `unchanging`: it has "
            f"{made.calls[0].conditions}"
        )


def _contents(arguments: Mapping[str, Argument]) -> list[object]:
    """Two calls of one row can differ only in these. A NaN's sign counts."""
    varying = (
        each.buffer.pattern if isinstance(each, Tensor) else each for each in arguments.values()
    )
    return [
        np.asarray(each).tobytes() for each in varying if not isinstance(each, Function | Dtype)
    ]


def _call(d: Declaration, recipe: Recipe) -> Call:
    arguments = {
        name: fixed(each) if isinstance(each, Tensor) else each
        for name, each in recipe.arguments().items()
    }
    form = recipe.geometry.form
    seen = conditions_of(d.vocabulary, form, arguments) | recipe.relations
    for c in (c for c in d.vocabulary.conditions if c.name in recipe.row):
        # The second call inverts a mask, and a tiny x may have no hard element left in it.
        may_differ = recipe.is_contrast and c.aspect in ("values", "mask-density")
        may_differ |= c.aspect == "values" and "neighbours" in recipe.relations.values()
        if seen.get(c.name) != recipe.row[c.name] and not may_differ:
            raise ValueError(f"the call has {c.name}={seen.get(c.name)}, in the row {recipe.row}")
    is_rounded = recipe.row.get("sum.terms") == "rounded"
    call = d.model(form, arguments, "rounded" if is_rounded else "")
    relies = call.relies | {"sum.accuracy"} if is_rounded else call.relies
    return replace(call, relies=relies, conditions=seen)


def case_of(d: Declaration, recipe: Recipe, what: str) -> Case:
    signature, row = d.signature, recipe.row
    first, second = _call(d, recipe), _call(d, replace(recipe, is_contrast=True))
    calls = (
        [first] if _contents(first.arguments) == _contents(second.arguments) else [first, second]
    )
    made = case(d.clause_of(row), BY_NAME[row["dtype"]], what, *calls)
    foreseen = [LEVELS.index(CLAUSES[rule.text].level) for rule in d.relies if rule.holds(row)]
    if LEVELS.index(of_edition_2(made).level) > max(foreseen, default=0):
        raise ValueError(f"{made.id} relies on {made.relies}. Say so in `relies`: it has {row}")
    is_like_x = not (signature.gathers or signature.gives_bool or signature.named("dtype"))
    if is_like_x and row["form"] != "gradient" and not first_that_holds(d.unchanging, row):
        _require_faults_to_show(made, signature)
    return made


def cases(d: Declaration, edition: int) -> Iterator[Case]:
    numbers: Counter[str] = Counter()
    prefix = "row" if edition == 2 else f"row{edition}"
    for recipe, is_quick in rows.read(d.vocabulary, edition):
        numbers[recipe.geometry.form] += 1
        made = case_of(d, recipe, f"{prefix}-{numbers[recipe.geometry.form]}")
        yield replace(made, is_quick=is_quick)
