"""Random calls of a user's operation."""

from collections.abc import Sequence

from golden.case import is_within
from golden.conditions.rules import Constraints
from golden.custom.calls import Builder
from golden.custom.lengths import draw_shapes
from golden.custom.loading import blaming
from golden.fuzz.choices import MOST_CHOICES, Choices, drawn_values
from golden.fuzz.failures import Trial

ROOMS = (*[300] * 12, *[5000] * 9, 40_000, 40_000, 300_000)  # The model takes its time over many.
MOST_COST = 1 << 22


class CustomTarget:
    def __init__(self, b: Builder, level: str, dtypes: Sequence[str]) -> None:
        """Without `dtypes`, a call may have any."""
        self.builder, self.name, self.vocabulary = b, b.d.name, b.vocabulary
        self.level = level if b.d.exact else "core"
        barred = self.vocabulary.rules([f"dtype!={','.join(dtypes)}"] if dtypes else [])
        self.rules = self.vocabulary.infeasible + barred

    def forms(self) -> list["CustomTarget"]:
        return []

    def trial(self, choices: Choices) -> Trial | None:
        with blaming(self.builder.d.place):
            return self._trial(choices)

    def _trial(self, choices: Choices) -> Trial | None:
        """Some calls are plain, or a port without views would get none."""
        b, v = self.builder, self.vocabulary
        drawn_first, seed = drawn_values(v, choices), choices.seed()
        barred = [v.views, v.unusual, v.unusual, []][choices.below(4)] + v.crowded * (
            choices.below(3) < 2
        )
        constraints = Constraints(v.values, self.rules + barred)
        while len(choices.made) < MOST_CHOICES:
            s = draw_shapes(b.d, ROOMS[choices.below(len(ROOMS))], choices.below, may_stray=True)
            if not s or s.cost > MOST_COST:
                continue
            row = constraints.complete(v.geometric(s), b.unset, drawn_first)
            if row and (call := b.call(row, s, seed)) and is_within(call, self.level):
                return Trial(self, choices, call, row, call.clause, sorted(call.relies))
        return None
