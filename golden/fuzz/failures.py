"""Shrinks a failing call, and finds the conditions that tell its failure from others."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from golden.call import Call
from golden.conditions.rules import Row, Rule
from golden.conditions.vocabulary import Conditions
from golden.encoding import Json
from golden.fuzz.choices import Choices
from golden.tensor import Tensor

SEARCH_SECONDS = 60  # For each search. Every call of it that fails costs a process.
SMALL_CHOICE = 24  # A choice among more is a seed or a length.


class Source(Protocol):
    """The random calls of one function. `name` is its operation's."""

    name: str
    level: str

    @property
    def vocabulary(self) -> Conditions: ...

    def forms(self) -> Sequence["Source"]:
        """The sources of the operation's functions."""

    def trial(self, choices: Choices) -> "Trial | None":
        """None if the choices do not give a call that may be made."""


@dataclass
class Trial:
    source: Source
    choices: Choices
    call: Call
    row: Row
    clause: str  # That a failure is filed under.
    relies: Sequence[str] = ()
    is_altered: bool = False
    answer: Json = field(default_factory=dict)  # The command's, once it has judged the call.

    @property
    def elements(self) -> int:
        return sum(t.count for t in self.call.arguments.values() if isinstance(t, Tensor))

    @property
    def complexity(self) -> tuple[int, int, list[int]]:
        return self.elements, len(self.choices.made), self.choices.made

    def fails_like(self, other: "Trial") -> bool:
        """An answer has a failure unless the expectations cover it."""
        return "failure" in self.answer and self.answer["failure"] == other.answer["failure"]


Judge = Callable[[Trial], Json]


def _with_choice(trial: Trial, position: int, choice: int) -> Trial | None:
    made = trial.choices.made
    return trial.source.trial(Choices([*made[:position], choice, *made[position + 1 :]]))


def _smaller(choice: int) -> Iterator[int]:
    """Each smaller value of a small choice, and for a large one 0 and then ever nearer values."""
    other = 0
    while other < choice:
        yield other
        other += 1 if choice <= SMALL_CHOICE else (choice - other + 1) // 2


def shrink(best: Trial, judge: Judge) -> Trial:
    deadline, before = time.monotonic() + SEARCH_SECONDS, None
    while best is not before:
        before, position = best, 0
        while position < len(best.choices.made) and time.monotonic() < deadline:
            for choice in _smaller(best.choices.made[position]):
                trial = _with_choice(best, position, choice)
                if trial and trial.complexity < best.complexity and time.monotonic() < deadline:
                    trial.answer = judge(trial)
                    if trial.answer["stopped"]:
                        return best
                    if trial.fails_like(best) and trial.answer["level"] <= best.answer["level"]:
                        best = trial
                        break
            position += 1
    return best


def _neighbours(trial: Trial) -> Iterator[Trial | None]:
    """The calls that differ in one small choice, or in their form."""
    own = trial.choices
    for position, (made, limit) in enumerate(zip(own.made, own.limits, strict=True)):
        for choice in range(limit) if limit <= SMALL_CHOICE else ():
            yield _with_choice(trial, position, choice) if choice != made else None
    yield from (each.trial(Choices(own.made)) for each in trial.source.forms())


class Failure:
    """A shrunk trial, and the values that each condition may have for a call to fail like it."""

    def __init__(self, shrunk: Trial, judge: Judge) -> None:
        self.shrunk, self.vocabulary = shrunk, shrunk.source.vocabulary
        self.values: dict[str, set[str | None]] = {
            name: {*values, None} for name, values in self.vocabulary.values.items()
        }
        deadline, failing, passing = time.monotonic() + SEARCH_SECONDS, [shrunk.row], []
        for trial in filter(None, _neighbours(shrunk)):
            trial.answer = judge(trial)
            if time.monotonic() > deadline or trial.answer["stopped"]:
                break
            failing += [trial.row] if trial.fails_like(shrunk) else []
            passing += [trial.row] if trial.answer["passes"] else []
        self._explain(passing, {name: {row.get(name) for row in failing} for name in self.values})

    def _allows(self, row: Row) -> bool:
        return all(row.get(name) in values for name, values in self.values.items())

    def _explain(self, passing: Sequence[Row], failing: dict[str, set[str | None]]) -> None:
        """One choice may change several conditions, so the passes that leave least doubt go first.
        A pass is put down to a condition in which it has a value that no failure has had."""
        conditions = [c for c in self.vocabulary.conditions if c.name in self.shrunk.row]
        suspects = [
            (row, [c for c in conditions if c.name in row and row[c.name] not in failing[c.name]])
            for row in passing
        ]
        for row, found in sorted(suspects, key=lambda each: len(each[1])):
            if found and self._allows(row):
                name = found[0].name
                is_sampled = found[0].is_geometric and name != "form"  # Not every value was tried.
                self.values[name] = self.values[name] - {row[name]} if is_sampled else failing[name]

    def covers(self, trial: Trial) -> bool:
        own = self.shrunk
        return (
            trial.source.name == own.source.name
            and trial.fails_like(own)
            and (not own.is_altered or trial.clause == own.clause)
            and self._allows(trial.row)
        )

    def widen(self, row: Row) -> None:
        self.values = {name: {*values, row.get(name)} for name, values in self.values.items()}

    def pattern(self) -> str:
        """As an expectations file has it."""
        every = self.vocabulary.values
        terms = [(name, frozenset(filter(None, values))) for name, values in self.values.items()]
        rule = Rule(tuple((name, own) for name, own in terms if len(own) < len(every[name])))
        return f"operation={self.shrunk.source.name}&{rule.spelled(every)}".rstrip("&")
