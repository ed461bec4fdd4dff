"""Operations that move elements as they are."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from opconform import Clause, operation

from golden.builtin._common import ALL, INF, MATRIX, Array, axis_clause

Shape = tuple[int, ...]
Random = Callable[[int], int]
_move = functools.partial(operation, dtypes=ALL, exact="signed")

JOIN = Clause(
    "core",
    "concat gives x and then y along the axis. Either may be empty. Shapes that differ on another "
    "axis are refused.",
    examples=[(MATRIX, [[7], [8]], 1), (MATRIX, [[7], [8]], 0)],
)


@_move(
    "... n ..., ... m ... -> ... n+m ...",
    clauses={"concat.join": JOIN} | axis_clause(lambda axis: (MATRIX, MATRIX, axis)),
)
def concat(x: Array, y: Array, axis: int) -> Any:
    return np.concatenate([x, y], axis)


REVERSE = Clause("core", "flip reverses the order of the elements along the axis.")


@_move(
    "... n ... -> ... n ...",
    clauses={"flip.reverse": REVERSE} | axis_clause(lambda axis: (MATRIX, axis)),
)
def flip(x: Array, axis: int) -> Any:
    return np.flip(x, axis)


SHIFT = Clause(
    "core",
    "roll moves the element at i to (i + shift) modulo the length of the axis, for any shift of 64 "
    "bits.",
    examples=[([1, 2, 3, 4, 5], shift, 0) for shift in (2**63 - 1, -(2**63))],
)
SHIFTS = {
    "one": 1,
    "zero": 0,
    "within": lambda n, random: 1 + random(n + 1) * 6 // 7,
    "negative": lambda n, random: -1 - random(n + 1) * 6 // 7,
    "turns": lambda n, random: n * (-1, 1, 2)[random(3)],
    "past": lambda n, random: (2 * n + 1 + random(n + 1)) * (-1, 1)[random(2)],
    "huge": lambda random: (2**31 + 1, 2**32 + 1, 2**62 + 3)[random(3)] * (-1, 1)[random(2)],
}


@_move(
    "... n ... -> ... n ...",
    attributes={"shift": SHIFTS},
    clauses={"roll.shift": SHIFT} | axis_clause(lambda axis: (MATRIX, 1, axis)),
)
def roll(x: Array, shift: int, axis: int) -> Any:
    return np.roll(x, shift % max(1, x.shape[axis]), axis)


def _at(rank: int, usual: Shape, own: dict[int, Shape]) -> Any:
    """For each axis the usual numbers, or its own."""
    if any(not -rank <= axis < rank for axis in own):
        return NotImplemented
    return tuple(n for axis in range(rank) for n in own.get(axis, own.get(axis - rank, usual)))


REPEAT = Clause(
    "core",
    "tile repeats the whole of x along each axis. The repetitions line up with the last axes, and "
    "whichever has fewer gains leading ones. A repetition of 0 gives an empty axis.",
    examples=[(MATRIX, (0, 2)), (MATRIX, (2, 1, 2))],
)
REPETITIONS = {
    "last": lambda rank, random: _at(rank, (1,), {-1: (2 + random(3),)}),
    "first": lambda rank, random: _at(rank, (1,), {0: (2 + random(3),)}),
    "middle": lambda rank: _at(rank, (1,), {1: (3,)}) if rank > 2 else NotImplemented,
    "each": lambda shape: (
        (2,) * len(shape) if math.prod(shape) << len(shape) < 10**6 else NotImplemented
    ),
    "ones": lambda rank: (1,) * rank,
    "fewer": lambda rank, random: (2, 1)[: 1 + random(2)] if rank > 2 else (2,),
    "more": lambda rank: (2, *_at(rank + 1, (1,), {-1: (2,)})[1:]),
    "many": lambda shape, random: (
        _at(len(shape), (1,), {-random(2): (33 + 31 * random(9),)})
        if math.prod(shape) < 300
        else NotImplemented
    ),
}


@_move("... -> ?", attributes={"repetitions": REPETITIONS}, clauses={"tile.repeat": REPEAT})
def tile(x: Array, repetitions: Shape) -> Any:
    return np.tile(x, repetitions)


MASK = Clause(
    "core",
    "tril keeps the element in row i and column j of the last two axes if j - i is at most k, and "
    "triu if it is at least k, for any k of 64 bits. The others become +0, whatever they held.",
    examples=[([[-INF] * 3] * 3, 1), *((MATRIX, k) for k in (2**63 - 1, -(2**63)))],
)
DIAGONALS = {
    "zero": 0,
    "next": lambda random: (-1, 1)[random(2)],
    "above": lambda n, random: 2 + random(max(1, n - 3)),
    "below": lambda m, random: -2 - random(max(1, m - 3)),
    "corner": lambda m, n, random: (n - 1, n, 1 - m, -m)[random(4)],
    "huge": SHIFTS["huge"],
}
_triangle = _move(
    "... m n -> ... m n", attributes={"k": DIAGONALS}, clauses={"triangle.mask": MASK}
)


def _diagonals(x: Array) -> Any:
    return np.arange(x.shape[-1]) - np.arange(x.shape[-2])[:, None]


@_triangle
def tril(x: Array, k: int) -> Any:
    return np.where(_diagonals(x) <= np.int64(k), x, np.zeros(1, x.dtype))


@_triangle
def triu(x: Array, k: int) -> Any:
    return np.where(_diagonals(x) >= np.int64(k), x, np.zeros(1, x.dtype))


PAD = {
    "pad.constant": Clause(
        "core",
        "pad surrounds x with the value, which is a number that the dtype holds, and is stored "
        "exactly. `widths` has two counts for each axis, from the first: before, and after.",
        examples=[([1], (1, 2), value) for value in (-0.0, 2**24 + 1, 2**53 + 1, 2**63 - 1, 0.1)],
    ),
    "pad.crop": Clause(
        "strict",
        "A negative width takes that many elements away.",
        lambda widths: min(widths, default=0) < 0,
        [(MATRIX, (0, -1, -1, 2), 7)],
    ),
}
WIDTHS = {
    "last": lambda rank, random: _at(rank, (0, 0), {-1: (1 + random(3), 1 + random(3))}),
    "first": lambda rank, random: _at(rank, (0, 0), {0: (1 + random(3), 1 + random(3))}),
    "before": lambda rank, random: _at(rank, (0, 0), {random(rank + 1) - 1: (1 + random(3), 0)}),
    "after": lambda rank, random: _at(rank, (0, 0), {random(rank + 1) - 1: (0, 1 + random(3))}),
    "each": lambda shape, random: (
        tuple(random(2) + i % 2 for i in range(2 * len(shape)))
        if math.prod(n + 3 for n in shape) < 10**6
        else NotImplemented
    ),
    "zeros": lambda rank: (0, 0) * rank,
    "wide": lambda shape, random: (
        _at(len(shape), (0, 0), {-random(2): (16 * random(5), 31 + random(3))})
        if math.prod(shape) < 5000
        else NotImplemented
    ),
}


@_move(
    "..., () -> ?",
    attributes={"widths": WIDTHS},
    forms={"value": ["number"]},
    without=["rank=0"],
    clauses=PAD,
)
def pad(x: Array, widths: Shape, value: Array) -> Any:
    pairs = list(zip(x.shape, widths[::2], widths[1::2], strict=True))
    out = np.full([before + n + after for n, before, after in pairs], value, x.dtype)
    kept = x[tuple(slice(max(-before, 0), n + min(after, 0)) for n, before, after in pairs)]
    starts = [max(before, 0) for _, before, _ in pairs]
    out[tuple(slice(at, at + n) for at, n in zip(starts, kept.shape, strict=True))] = kept
    return out
