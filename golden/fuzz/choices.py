"""A random call is a function of its sequence of choices, and smaller choices make a simpler call.
That is how a failure is shrunk without knowing the operation."""

import random
from collections.abc import Callable, Sequence

from golden.conditions.rules import Row
from golden.conditions.vocabulary import Conditions

MOST_CHOICES = 512


class Choices:
    """They come from `given`, and after those from `source`, or else are 0."""

    def __init__(self, given: Sequence[int] = (), source: random.Random | None = None) -> None:
        self._given, self._source = given, source
        self.made: list[int] = []
        self.limits: list[int] = []

    def below(self, limit: int) -> int:
        if len(self.made) < len(self._given):
            choice = self._given[len(self.made)]
        else:
            choice = self._source.getrandbits(64) if self._source else 0
        self.made.append(choice % limit)
        self.limits.append(limit)
        return self.made[-1]

    def one_in(self, times: int) -> bool:
        """The highest choice stands for true, so that shrinking makes it false."""
        return self.below(times) == times - 1

    def seed(self) -> int:
        return self.below(1 << 20)


def drawn_values(
    v: Conditions, choices: Choices
) -> Callable[[Row, str, Sequence[str]], Sequence[str]]:
    """An order of preference for Constraints.complete(). Each condition's choice has a fixed place,
    so that shrinking one leaves the meaning of the rest."""
    drawn = {
        c.name: choices.below(len(v.values[c.name])) for c in v.conditions if not c.is_geometric
    }

    def drawn_first(_: Row, name: str, allowed: Sequence[str]) -> Sequence[str]:
        value = v.values[name][drawn[name]]
        first = allowed.index(value) if value in allowed else drawn[name] % len(allowed)
        return [*allowed[first:], *allowed[:first]]

    return drawn_first
