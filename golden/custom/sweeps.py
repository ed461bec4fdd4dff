"""The calls of the option `sweeps`, from which the error can be plotted: against the input of an
elementwise operation, or against a length."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from golden import rounding
from golden.builder.splitmix import hash_of, sequence
from golden.call import Call
from golden.custom import values
from golden.custom.calls import Builder
from golden.custom.lengths import Shapes, shapes_with
from golden.custom.outputs import Evaluation
from golden.dtypes import Bits, Dtype
from golden.tensor import Tensor, dense, repeating

Sweep = Iterator[tuple[str, list[Call]]]  # For each case its name and its calls.
USUAL_BINADES, PER_USUAL_BINADE = range(-12, 10), 24  # Where most functions change most.
NEIGHBOURS = 2  # On each side of an edge.
LEAST = 67  # Elements: two vectors and a tail.
RUN = 128  # The other operands change after so many elements, or the results would store badly.
TERMS, PERIOD = (0.25, 1.0), 127  # Such terms do not cancel, and 65,536 do not overflow float16.
ROWS = 2


def _signed(dtype: Dtype, sizes: Bits) -> Bits:
    sizes = np.unique(sizes)
    return np.concatenate([sizes, sizes | np.uint64(dtype.sign)])


def _edges(dtype: Dtype, edges: Sequence[float], neighbours: int = 0) -> Bits:
    """With both signs. Zero, one, infinity and NaN are edges of any function."""
    sizes = rounding.nearest(dtype, np.abs(np.array([0.0, 1.0, *edges]))).astype(np.int64)
    near = np.clip(sizes[:, None] + np.arange(-neighbours, neighbours + 1), 0, dtype.overflow)
    return _signed(dtype, np.append(near, [dtype.overflow, dtype.nan]).astype(np.uint64))


def _inputs(dtype: Dtype, edges: Sequence[float]) -> Bits:
    """All of up to 16 bits. Else some of each binade, and those around each edge."""
    if dtype.width <= 2:
        return np.arange(2 * dtype.sign, dtype=np.uint64)
    unit = np.uint64(1 << dtype.fraction_bits)
    fractions = sequence(0, PER_USUAL_BINADE) % unit
    every = np.arange(0, dtype.overflow, unit, dtype=np.uint64)
    usual = every[dtype.bias + USUAL_BINADES.start : dtype.bias + USUAL_BINADES.stop]
    subnormal = np.uint64(3) << np.arange(dtype.fraction_bits - 1, dtype=np.uint64)
    ends = [dtype.least_normal, dtype.largest]
    sizes = [
        every + np.resize(fractions[:3], len(every)),
        (usual[:, None] + np.append(fractions, [np.uint64(0), unit - np.uint64(1)])).ravel(),
        subnormal,
        dtype.magnitude(_edges(dtype, [*edges, *ends], NEIGHBOURS)),
    ]
    return _signed(dtype, np.concatenate(sizes))


def _vector(dtype: Dtype, bits: Bits, step: int) -> Tensor:
    count = max(len(bits), LEAST)
    return repeating(dtype, (step * count,), np.repeat(bits, step)).view((count,), (step,))


def _by_clause(
    b: Builder, dtype: Dtype, attributes: Mapping[str, Any], columns: Mapping[str, Bits], step: int
) -> Iterator[Call]:
    """The elements that a clause fixes get a call of their own, in which a zero's sign counts. With
    a subnormal operand, an element is fixed only if the device does not flush."""

    def arguments(kept: Any) -> dict[str, Any]:
        made = {name: _vector(dtype, bits[kept], step) for name, bits in columns.items()}
        return {name: made.get(name) or attributes[name] for name in b.d.parameters}

    count = len(next(iter(columns.values())))
    held = Evaluation(b.d, dtype, Shapes((), (), {}, {}, 0), arguments(np.s_[:])).held
    left = np.ones(count, bool)
    is_normal = ~np.any([dtype.is_subnormal(each) for each in columns.values()], 0)
    places = [(name, np.resize(each, count) & is_normal) for name, each in held.items()]
    for clause, where in [*places, (b.d.clause, left)]:
        kept, left = left & where, left & ~where
        if kept.any() and (call := b.evaluate(arguments(kept))):
            yield replace(call, clause=clause)


def _beside_one(
    b: Builder, dtype: Dtype, attributes: Mapping[str, Any], edges: Mapping[str, Bits]
) -> Iterator[Call]:
    """Each edge of an operand as its only element, for which a kernel may have a shortcut."""
    vectors = {name: _vector(dtype, each, 1) for name, each in edges.items()}
    for name in edges if b.d.broadcast and len(edges) == 2 else ():
        for i, bits in enumerate(edges[name]):
            given = {**attributes, **vectors, name: dense(dtype, np.full((1,) * (i % 2), bits))}
            yield from filter(None, [b.evaluate({each: given[each] for each in b.d.parameters})])


def _of_values(b: Builder, dtype: Dtype) -> Sweep:
    """Each operand in turn has all inputs. Then all combinations of edges, dense and strided."""
    d = b.d
    edges = {name: _edges(dtype, each) for name, each in d.sweeps.items()}
    sets: dict[tuple[str, int], dict[str, Bits]] = {}  # By their name and their stride.
    for o in d.operands:
        inputs = _inputs(dtype, d.sweeps[o.name])
        runs = np.arange(len(inputs)) // RUN
        others = {n: np.resize(d.sweeps[n], len(inputs))[runs] for n in edges if n != o.name}
        columns = {n: rounding.nearest(dtype, each.astype(float)) for n, each in others.items()}
        sets[f"-{o.name}" if sets else "", 1] = columns | {o.name: inputs}
    grids = np.meshgrid(*edges.values(), indexing="ij")
    for key in [("-edges", 1)] * (len(edges) > 1) + [("-gapped", 2)]:
        if key[1] == 1 or all("gapped" in o.layouts for o in d.operands):
            sets[key] = {name: grid.ravel() for name, grid in zip(edges, grids, strict=True)}

    for i, words in enumerate(itertools.product(*d.attributes.values())):
        attributes = {n: d.attributes[n][word] for n, word in zip(d.attributes, words, strict=True)}
        for (what, step), columns in sets.items():
            for call in _by_clause(b, dtype, attributes, columns, step):
                is_last = what == "-edges" and call.clause == d.clause
                more = _beside_one(b, dtype, attributes, edges) if is_last else ()
                yield "-".join([f"sweep{what}", *words * bool(i)]), [call, *more]


def _of_lengths(b: Builder, dtype: Dtype, name: str) -> Sweep:
    d = b.d
    others = {each: d.sizes.get(each, [ROWS])[0] for each in d.lengths}
    others |= d.usual_shaping
    leading = (ROWS,) * (d.has_leading and len(d.lengths) == 1)
    for n in d.sweeps[name]:
        if not (s := shapes_with(d, leading, others | {name: n})):
            continue
        made = b.attributes(b.plain_row(s, dtype.name), s, 0) or {}
        for o in d.operands:
            own, ends = (o.dtypes or [dtype])[0], [s.value_of(each) for each in o.range or TERMS]
            size, seed = math.prod(s.tensors[o.name]), hash_of(o.name)
            bits = values.elements(o, ends, own, "ordinary", (min(size, PERIOD),), seed)
            made[o.name] = dense(own, np.resize(bits, s.tensors[o.name]))
        if call := b.evaluate({each: made[each] for each in d.parameters}):
            yield f"sweep-{name}-{n}", [call]


def sweeps(b: Builder, dtype: Dtype) -> Sweep:
    if b.d.sweeps and b.d.is_elementwise:
        yield from _of_values(b, dtype)
    elif dtype.is_float:
        for name in b.d.sweeps:
            yield from _of_lengths(b, dtype, name)
