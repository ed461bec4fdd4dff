"""An index of a given order and sign."""

import functools
import math
from dataclasses import dataclass

import numpy as np

from golden.builder.splitmix import SplitMix
from golden.tensor import Places

# A long index is irregular only within such blocks, and its mean step is in eighths. Its low bytes
# then repeat, so that it compresses.
BLOCK = 64


@dataclass(frozen=True)
class Plan:
    axis_length: int
    distinct: int
    length: int
    order: str
    sign: str
    is_mirrored: bool  # It has the last position, where otherwise it has the first.
    seed: int


def _positions(plan: Plan, random: SplitMix) -> Places:
    """Ascending, from 0. Unless they are a run they have a gap, and avoid the far end."""
    count, steps = plan.distinct, np.arange(plan.distinct)
    if plan.order == "run" or count == 1:
        return steps
    last = min(max(count, plan.axis_length - 2), plan.axis_length - 1)
    positions = steps * last // (count - 1)
    if count > 16 * BLOCK:
        positions[:-1] = steps[:-1] * (8 * last // (count - 1)) // 8
    for i in range(1, count - 1) if count < BLOCK else ():
        positions[i] -= random.below(int(positions[i] - positions[i - 1]))
    return positions


@functools.lru_cache(256)
def _block_order(length: int, seed: int) -> list[int]:
    order, random = list(range(length)), SplitMix(seed)
    for i in range(1, length):
        other = i - random.below(i + 1)
        order[i], order[other] = order[other], order[i]
    return order


def _shuffled(line: Places, seed: int) -> Places:
    count, whole = len(line), len(line) // BLOCK * BLOCK
    near = np.arange(0, count // 2, 2)
    line[near], line[count - 1 - near] = line[count - 1 - near], line[near]
    if whole:
        line[:whole] = line[:whole].reshape(-1, BLOCK)[:, _block_order(BLOCK, seed)].ravel()
    line[whole:] = line[whole:][_block_order(count - whole, seed)]
    random = SplitMix(seed)
    for _ in range((count - 2) % BLOCK + 1):
        random.next()
    while count > 2 and line[0] != line[-1]:
        if (steps := np.diff(line)).min() < 0 < steps.max():
            break
        a, b = random.below(count), random.below(count)
        line[a], line[b] = line[b], line[a]
    return line


def _alternating(line: Places, plan: Plan) -> Places:
    """Every other index is negative, but a position that is named again gets the other sign."""
    places = np.argsort(line, kind="stable")
    first = np.searchsorted(line[places], line[places])
    is_negative = np.empty(len(line), np.int64)
    is_negative[places] = (places[first] + plan.is_mirrored + 1 + np.arange(len(line)) - first) % 2
    return line - is_negative * plan.axis_length


def line_of(plan: Plan, more: int = 0) -> Places:
    """The plan's indices, and after them `more`. Those repeat no position unless the line does."""
    random, end = SplitMix(plan.seed), plan.axis_length - 1
    line = _positions(plan, random)[np.arange(plan.length) * plan.distinct // plan.length]
    line = end - line if plan.is_mirrored else line
    line = line[::-1] if plan.is_mirrored != (plan.order == "descending") else line
    line = _shuffled(line, random.state) if plan.order == "shuffled" else line
    if more:
        is_free = np.ones(plan.axis_length, np.bool_)
        is_free[line] = plan.length > plan.distinct
        free = end - np.flatnonzero(is_free[::-1][: plan.length + more])
        line = np.concatenate([line, np.resize(free, more)])
    if plan.sign == "mixed":
        return _alternating(line, plan)
    return line - plan.axis_length if plan.sign == "negative" else line


def pattern_of(plan: Plan, offset: int, stride: int) -> Places:
    """A short pattern for the buffer of an index of many lines. The line that starts at `offset`
    follows the plan. Any other is much the same, from another start.

    Each step of `stride` moves one place along a cycle of indices. That needs no more room than
    the cycle if the two lengths share no factor. Else it needs `spread` times as much."""
    stride, cycle, spread = stride or 1, max(plan.length + 1, 5), 1
    while math.gcd(cycle, stride) > 1:
        cycle += 1
    if plan.length == plan.distinct:
        cycle = min(cycle, plan.axis_length)
    while (shared := math.gcd(cycle, stride // spread)) > 1:
        spread *= shared
    indices = line_of(plan, cycle - plan.length)
    lines, steps = np.arange(spread)[:, None], np.arange(cycle)
    pattern = np.zeros(spread * cycle, np.int64)
    pattern[(offset + lines + steps * stride) % len(pattern)] = indices[(steps + lines % 7) % cycle]
    return pattern
