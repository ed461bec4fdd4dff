"""Statements about conditions, such as "dtype=floats&y.layout!=dense"."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

# A value for each condition that applies to a call.
Row = dict[str, str]
Values = Mapping[str, Sequence[str]]

_GROUPS = {
    "floats": ("float32", "float64", "float16", "bfloat16"),
    "float8s": ("float8_e4m3fn", "float8_e5m2"),
    "bools": ("bool",),
    "unsigned": ("bool", "uint8"),
    "integers": ("int32", "int64", "int16", "int8", "uint8"),
}


@dataclass(frozen=True)
class Rule:
    """It holds if each term's condition has one of the term's values."""

    terms: tuple[tuple[str, frozenset[str]], ...]
    text: str = ""

    def holds(self, row: Row) -> bool:
        return all(row.get(name) in values for name, values in self.terms)

    def spelled(self, values: Values) -> str:
        """As an expectations file has it."""
        terms = []
        for name, chosen in self.terms:
            is_negated = 2 * len(values[name]) < 3 * len(chosen) < 3 * len(values[name])
            listed = ",".join(each for each in values[name] if (each in chosen) != is_negated)
            terms.append(f"{name}{'!' * is_negated}={listed}")
        return "&".join(terms)


def parse(when: str, values: Values, text: str = "") -> Rule:
    terms = []
    for term in filter(None, when.split("&")):
        left, _, right = term.partition("=")
        name = left.removesuffix("!")
        if name not in values:
            raise ValueError(f"{when}: there is no condition {name}, only {', '.join(values)}")
        words = right.split(",")
        named = {each for word in words for each in _GROUPS.get(word, ()) if each in values[name]}
        named |= set(words) - _GROUPS.keys()
        if unknown := named - set(values[name]):
            raise ValueError(f"{when}: {name} is never {min(unknown)}")
        terms.append((name, frozenset(named if name == left else set(values[name]) - named)))
    return Rule(tuple(terms), text)


def first_that_holds(rules: Iterable[Rule], row: Row) -> Rule | None:
    return next((rule for rule in rules if rule.holds(row)), None)


class Constraints:
    """Chooses values for conditions, so that none of some rules comes to hold."""

    def __init__(self, values: Values, forbidden: Iterable[Rule]) -> None:
        self._values = dict(values)
        self._rules_of: dict[str, list[Rule]] = defaultdict(list)
        for rule in forbidden:
            for name, _ in rule.terms:
                self._rules_of[name].append(rule)
            for name, barred in rule.terms if len(rule.terms) == 1 else ():
                self._values[name] = [each for each in self._values[name] if each not in barred]

    def _narrowed(self, row: Row, name: str, left: Values) -> dict[str, Sequence[str]] | None:
        """What remains of the values `left` for other conditions, now that `name` has its value in
        the row. None at a dead end."""
        narrowed: dict[str, Sequence[str]] = {}
        for rule in self._rules_of[name]:
            undecided = None
            for term in rule.terms:
                if row.get(term[0]) in term[1]:
                    continue
                if undecided or term[0] in row or term[0] not in left:
                    break
                undecided = term
            else:
                if not undecided:
                    return None
                other, barred = undecided
                narrowed[other] = [v for v in narrowed.get(other, left[other]) if v not in barred]
                if not narrowed[other]:
                    return None
        return narrowed

    def allowed(self, row: Row, unset: Iterable[str]) -> dict[str, Sequence[str]] | None:
        """The values that each unset condition may take beside the row's. None if one has none."""
        left = {name: self._values[name] for name in unset if name not in row}
        for name in row:
            if (narrowed := self._narrowed(row, name, left)) is None:
                return None
            left |= narrowed
        return left

    def complete(
        self,
        given: Row,
        unset: Iterable[str],
        prefer: Callable[[Row, str, Sequence[str]], Sequence[str]],
    ) -> Row | None:
        """Gives each unset condition the first value that will do, in the order that `prefer` puts
        its allowed ones. None at a dead end."""
        row = dict(given)
        if (left := self.allowed(row, unset)) is None:
            return None
        for name in left:
            for value in prefer(row, name, left[name]):
                row[name] = value
                if (narrowed := self._narrowed(row, name, left)) is not None:
                    left |= narrowed
                    break
            else:
                return None
        return row
