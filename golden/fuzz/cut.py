"""Makes a failing call of a case smaller, by cutting its tensors and simplifying their elements."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from golden.builder.strides import placed
from golden.call import Argument
from golden.conditions.observe import layout_of
from golden.dtypes import Bits
from golden.signature import INDICES
from golden.tensor import Buffer, Tensor, dense, repeating

Arguments = dict[str, Argument]
Roles = Mapping[str, str]
MOST_TRIALS, MOST_CONSTANTS = 1000, 4


def _tensors(arguments: Arguments) -> dict[str, Tensor]:
    return {name: each for name, each in arguments.items() if isinstance(each, Tensor)}


def _complexity(arguments: Arguments) -> tuple[int, int, int]:
    """Its elements, its axes, and the numbers in a program that makes it."""
    tensors = _tensors(arguments).values()
    buffers = [(t.buffer.length, np.asarray(t.buffer.pattern).size) for t in tensors]
    numbers = sum(min(length, given) + length // 999 for length, given in buffers)
    return sum(t.count for t in tensors), sum(len(t.shape) for t in tensors), numbers


def _holding(view: Tensor, bits: Bits) -> Tensor:
    view.buffer.pattern = np.zeros(view.buffer.length, np.uint64)
    view.buffer.pattern[view.offsets()] = bits
    return view


def _with_valid_index(arguments: Arguments, roles: Roles) -> Arguments:
    """Positions past a shortened axis wrap around, and keep their sign."""
    x, axis = arguments.get("x"), arguments.get("axis")
    for name, t in _tensors(arguments).items():
        if roles.get(name) in INDICES and isinstance(x, Tensor) and isinstance(axis, int):
            n, given = x.shape[axis], t.dtype.to_integers(np.asarray(t.buffer.pattern))
            pattern = t.dtype.from_integers(given % n - n * (given < 0))
            return arguments | {name: replace(t, buffer=replace(t.buffer, pattern=pattern))}
    return arguments


def _cuts(arguments: Arguments) -> Iterator[Arguments]:
    """Axes of one length are cut together: all of them, those at one place, or those of a few
    operands. Many such calls are not valid."""
    tensors = _tensors(arguments)
    axes = [
        (name, i - len(t.shape), n) for name, t in tensors.items() for i, n in enumerate(t.shape)
    ]
    groups = [[a for a in axes if a[1:] == each[1:]] for each in axes]
    groups += [[a for a in axes if a[2] == each[2]] for each in axes]
    groups += [list(few) for g in groups for k in (1, 2) for few in itertools.combinations(g, k)]
    for group in sorted(dict.fromkeys(map(tuple, groups)), key=lambda each: -each[0][2]):
        n = group[0][2]
        parts = (0, 1), (n - 1, 1), (0, n // 2), (n // 2, n - n // 2), (0, n - 1), (1, n - 1)
        for start, length in dict.fromkeys(parts) if n > 1 else ():
            made = dict(tensors)
            for name, axis, _ in group:
                t, shape = made[name], list(made[name].shape)
                shape[axis] = length
                made[name] = t.view(tuple(shape), t.strides, t.offset + start * t.strides[axis])
            yield arguments | made


def _squeezes(arguments: Arguments, roles: Roles) -> Iterator[Arguments]:
    """Without an axis whose length is 1 in every tensor, or a leading one of one tensor."""
    tensors = {k: t for k, t in _tensors(arguments).items() if roles.get(k) != "slice-index"}
    rank = max((len(t.shape) for t in tensors.values()), default=0)

    def without(t: Tensor, axis: int) -> Tensor:
        kept = [i for i in range(len(t.shape)) if i != len(t.shape) + axis]
        return t.view(tuple(t.shape[i] for i in kept), tuple(t.strides[i] for i in kept), t.offset)

    for place in range(-rank, 0):
        if all(t.shape[place] == 1 for t in tensors.values() if len(t.shape) >= -place):
            made: Arguments = {name: without(t, place) for name, t in tensors.items()}
            if roles.get("axis") == "axis" and isinstance(axis := arguments["axis"], int):
                made["axis"] = axis - (axis > rank + place) + (axis < place)
            yield arguments | made
    for name, t in tensors.items():
        if t.shape[:1] == (1,):
            yield arguments | {name: without(t, -len(t.shape))}


def _constants(t: Tensor) -> list[int]:
    return list(dict.fromkeys(t.bits().ravel().tolist()))[:MOST_CONSTANTS]


def _simpler(t: Tensor) -> Iterator[Tensor]:
    """The same elements in less memory, or one of them everywhere."""
    bits, per_line = t.bits(), 64 // t.dtype.width
    constants = _constants(t) if t.count > 2 else []
    yield from (repeating(t.dtype, t.shape, np.array([each], np.uint64)) for each in constants)
    yield dense(t.dtype, bits)
    yield _holding(placed(t.dtype, t.shape, layout_of(t), "64", 0), bits)
    first, last = int(t.offsets().min()) // per_line * per_line, int(t.offsets().max())
    cropped = Tensor(Buffer(t.dtype, last + 1 - first), t.shape, t.strides, t.offset - first)
    yield _holding(cropped, bits) if last - first < 1 << 20 else t


def _fills(arguments: Arguments) -> Iterator[Arguments]:
    """One element all over a buffer. Tensors that share it still do."""
    tensors = _tensors(arguments)
    for t in (each for each in tensors.values() if each.count):
        for bits in _constants(t):
            buffer = Buffer(t.dtype, t.buffer.length, np.array([bits], np.uint64))
            sharing = {name: each for name, each in tensors.items() if each.buffer is t.buffer}
            yield arguments | {name: replace(each, buffer=buffer) for name, each in sharing.items()}


def _candidates(arguments: Arguments, roles: Roles) -> Iterator[Arguments]:
    yield from (_with_valid_index(each, roles) for each in _cuts(arguments))
    yield from _squeezes(arguments, roles)
    for name, t in _tensors(arguments).items():
        yield from (arguments | {name: each} for each in _simpler(t)) if t.count else ()
    yield from _fills(arguments)


def cut(arguments: Arguments, roles: Roles, fails: Callable[[Arguments], bool]) -> None:
    """Each call of `fails` that is true has smaller arguments than the one before. The first has
    the given ones, which may fail only after earlier calls."""
    trials = 0 if fails(arguments) else MOST_TRIALS
    while trials < MOST_TRIALS:
        least = _complexity(arguments)
        candidates = _candidates(arguments, roles)
        for candidate in (each for each in candidates if _complexity(each) < least):
            if (trials := trials + 1) > MOST_TRIALS or fails(candidate):
                arguments = candidate
                break
        else:
            return
