"""The shapes from which an operation's cases are chosen."""

import math

from golden.builder.search import ShapeClass
from golden.builder.splitmix import SplitMix
from golden.custom.calls import Builder
from golden.custom.declaration import MistakeError
from golden.custom.lengths import Shapes, draw_shapes

DRAWS_PER_LENGTH, MOST_DRAWS, FEWEST_SHAPES = 2000, 60_000, 300
ROOMS = (64, 600, 5000, 5000, 40_000, 300_000, 1 << 20, 1 << 24)
MOST_EXACT = 300_000  # Elements in a tensor of an exact operation, but for its launch limits.
EXACT_ROOMS = (8, 60, 600, 5000, 5000, 20_000, MOST_EXACT, MOST_EXACT)
TILE = 129  # A length that spans several of any usual tile.

# A cost is about the number of elements in all of a call's tensors.
CHEAP = 2000  # Below it, a call's time does not depend on them.
SMALL, LARGE, MOST_COST = 26_000, 600_000, 1 << 25


def shape_classes(b: Builder, seed: int = 0) -> list[ShapeClass[list[Shapes]]]:
    found: dict[object, ShapeClass[list[Shapes]]] = {}
    random, count, rooms = SplitMix(seed), 0, EXACT_ROOMS if b.d.exact else ROOMS
    enough = DRAWS_PER_LENGTH * (5 if b.d.exact else min(len(b.d.lengths) + b.d.has_leading, 4))
    for draw in range(MOST_DRAWS):
        if draw >= enough and count >= FEWEST_SHAPES:
            break
        s = draw_shapes(b.d, rooms[draw % len(rooms)], random.below)
        if s and s.cost <= MOST_COST and not (b.d.exact and s.size > MOST_EXACT):
            row, count = b.vocabulary.geometric(s), count + 1
            known = found.setdefault(tuple(row.values()), ShapeClass(row, b.unset, s.cost, []))
            known.examples += [s] * (s not in known.examples)
            known.cost = min(known.cost, s.cost)
    for each in found.values():
        each.examples = [s for s in each.examples if s.cost <= 2 * each.cost + CHEAP]
    return list(found.values())


class Pool:
    def __init__(self, b: Builder, seed: int) -> None:
        self._d, self.classes = b.d, shape_classes(b, seed)
        if not self.classes:
            raise MistakeError(
                f"{b.d.name} has no feasible call of up to {MOST_COST:,} elements. Look at its "
                "shapes and `requires`, and list rare lengths in `sizes`"
            )
        self._shapes = sorted((s for c in self.classes for s in c.examples), key=lambda s: s.cost)
        scale = max(1, 4 * self._shapes[0].cost / SMALL)  # Even the smallest call may be large.
        self.small, self.large = scale * SMALL, scale * LARGE

    def _lengths(self, s: Shapes) -> dict[str, int]:
        leading = {"...": math.prod(s.leading)} if self._d.has_leading else {}
        return leading | {name: s.lengths[name] for name in self._d.lengths}

    def _up_to(self, cost: float) -> list[Shapes]:
        return [s for s in self._shapes if s.cost <= cost and s.size]

    def telling(self) -> list[Shapes]:
        """The small ones. Those with most lengths of 3 or more lead, from the smallest."""
        small = self._up_to(self.small)
        return sorted(small, key=lambda s: -sum(min(n, 3) for n in self._lengths(s).values()))

    def bulky(self) -> list[Shapes]:
        """Those in which all lengths together span most tiles lead."""

        def least(s: Shapes) -> int:
            return min([TILE, *(n for k, n in self._lengths(s).items() if k not in self._d.sizes)])

        return sorted(self._up_to(self.large), key=least, reverse=True)

    def longest(self, others: int = 1) -> list[Shapes]:
        """For each length, the smallest in which it is past 2^16, or else at its greatest, and in
        which most other lengths reach `others`."""

        def reach(s: Shapes, name: str) -> tuple[int, int]:
            own = self._lengths(s)
            free = (n for k, n in own.items() if k not in self._d.sizes)
            return min(own[name], 2**16 + 1), sum(min(n, others) for n in free)

        every = self._up_to(self.large)
        names = self._lengths(every[0]) if every else ()
        return [max(every, key=lambda s: reach(s, name)) for name in names]
