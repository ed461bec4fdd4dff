"""An elementwise operation on every hard value, or every pair of them, on each path that a kernel
may have: dense, strided, beside a number, beside a row or a column, and in a loop's head and
tail."""

import contextlib
import itertools
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from golden.bounds.interval import Array
from golden.call import Argument, Call
from golden.clauses import CLAUSES
from golden.custom.cases import MOST_CALLS
from golden.custom.options import called
from golden.custom.outputs import RaisedError, quietly
from golden.dtypes import BOOL, Bits, Dtype
from golden.exact import values
from golden.exact.calls import ExactBuilder, may_be_flushed
from golden.exact.operands import narrowed
from golden.tensor import Tensor, dense, repeating

LEAST = 67  # Elements: two vectors and a tail.
ORDINARY = (
    24  # So many such elements join the hard ones. In 16 bits, some of their results are ties.
)
Sweep = Iterator[tuple[str, str, list[Call]]]  # For each case its clause, its name and its calls.


def _clauses(b: ExactBuilder, dtype: Dtype, columns: Mapping[str, Bits]) -> Array:
    """For each element the clause that it tests, or "" if its result is unspecified."""
    named = b.named({}, {name: dense(dtype, bits) for name, bits in columns.items()})
    found = np.full(len(next(iter(columns.values()))), b.d.clause, object)
    core, above = dict[str, Array](), dict[str, Array]()
    for name, where in reversed(b.holds(named).items()):
        (core if CLAUSES[name].level == "core" else above)[name] = where
    tiny = [dtype.is_subnormal(each) & dtype.is_float for each in columns.values()]
    with contextlib.suppress(RaisedError):
        floats = (each for each in b.true_values(named).values() if each.dtype.kind == "f")
        tiny += [may_be_flushed(dtype, quietly(narrowed, dtype, each)) for each in floats]
    flushes = np.any(tiny, 0)
    unspecified = quietly(called, b.exact.unspecified, named)
    for name, where in (core | {"tensor.subnormal": flushes} | above | {"": unspecified}).items():
        found[np.broadcast_to(where, found.shape)] = name
    return found


def _line(dtype: Dtype, bits: Bits, step: int = 1) -> Tensor:
    """Its pattern has an odd length, so a step of 2 also comes to every element."""
    count = max(len(bits) | 1, LEAST)
    return repeating(dtype, (step * count,), np.resize(bits, len(bits) | 1)).view((count,), (step,))


def _of_tensors(b: ExactBuilder, dtype: Dtype) -> Sweep:
    names = [o.name for o in b.d.operands]
    each = (
        values.every_binade(dtype)
        if len(names) * dtype.width <= 2 or len(names) == 1
        else values.specials(dtype)
    )
    grids = np.meshgrid(*[each] * len(names), indexing="ij")
    columns = {name: grid.ravel() for name, grid in zip(names, grids, strict=True)}
    clauses = _clauses(b, dtype, columns)
    steps = {"sweep": 1, "sweep-gapped": 2}
    for clause, what in itertools.product(filter(None, dict.fromkeys(clauses)), steps):
        chosen = {
            name: _line(dtype, bits[clauses == clause], steps[what])
            for name, bits in columns.items()
        }
        is_taken = (
            all("gapped" in o.layouts for o in b.d.operands) and CLAUSES[clause].level == "core"
        )
        if (what == "sweep" or is_taken) and (call := b.evaluate(chosen)):
            yield clause, what, [call]


def _is_core(clauses: Array) -> Array:
    return np.array([bool(each) and CLAUSES[each].level == "core" for each in clauses])


def _partners(b: ExactBuilder, dtype: Dtype, name: str, other: str) -> dict[int, Bits]:
    """For each hard or ordinary element of one operand, those of the other that keep a call
    core."""
    pool = np.append(values.specials(dtype), values.table(dtype, "ordinary", 0, 0)[:ORDINARY])
    own, others = np.meshgrid(pool, pool, indexing="ij")
    is_core = _is_core(_clauses(b, dtype, {name: own.ravel(), other: others.ravel()}))
    rows = zip(pool.tolist(), is_core.reshape(own.shape), strict=True)
    return {bits: np.resize(pool[kept], len(pool) | 1) for bits, kept in rows if kept.any()}


def _of_broadcasts(b: ExactBuilder, dtype: Dtype) -> Sweep:
    """Each operand in turn has one element for each row of the other, and then for each column."""
    for name, other in itertools.permutations(o.name for o in b.d.operands):
        partners = _partners(b, dtype, name, other)
        own, matrix = np.array(list(partners), np.uint64), np.array(list(partners.values()))
        column, row = dense(dtype, own[:, None]), dense(dtype, own)
        rows, columns = dense(dtype, matrix), dense(dtype, matrix.T.copy())
        flipped = [t.view(t.shape[::-1], t.strides[::-1]) for t in (columns, rows)]
        spread = dense(dtype, np.broadcast_to(own[:, None], matrix.shape).copy())
        singles = [
            (dense(dtype, np.array(bits)), dense(dtype, partners[int(bits)]))
            for bits in values.outermost(dtype)
            if bits in partners
        ]
        small = values.table(dtype, "ordinary" if dtype == BOOL else "whole", 0, 0)
        small = small if dtype.is_float else small % np.uint64(7) | np.uint64(1)
        outer = dense(dtype, small[:5, None]), dense(dtype, small[:LEAST])
        groups = {
            "dense": [(column, rows), (row, columns), outer, *singles],
            "transposed": [(column, flipped[0]), (row, flipped[1]), (spread, flipped[0])],
        }
        for what, pairs in groups.items():
            made = (b.call_with({name: one, other: two}) for one, two in pairs)
            if calls := [each for each in made if each and not each.relies]:
                yield b.d.clause, f"sweep-{name}-repeated-{what}", calls


def _ties(b: ExactBuilder, dtype: Dtype, names: list[str]) -> list[dict[str, Bits]]:
    """Some ordinary elements whose result lies halfway between two floats."""
    grids = np.meshgrid(*[values.table(dtype, "ordinary", 0, 0)] * len(names), indexing="ij")
    columns = {name: grid.ravel() for name, grid in zip(names, grids, strict=True)}
    if not dtype.is_float or dtype.width == 8:
        return []
    true = next(
        iter(b.true_values(b.named({}, {n: dense(dtype, t) for n, t in columns.items()})).values())
    )
    below, above = (quietly(narrowed, dtype, true * (1 + each)) for each in (-(2.0**-45), 2.0**-45))
    places = np.flatnonzero(below != above)
    return [{n: t[i : i + 1] for n, t in columns.items()} for i in places[:: len(places) // 8 + 1]]


def _of_ends(b: ExactBuilder, dtype: Dtype) -> Sweep:
    """One hard value throughout, so that a loop's peeled head and its tail have it too."""
    names, hard = [o.name for o in b.d.operands], values.specials(dtype)
    hard = hard if len(names) == 1 else values.outermost(dtype)
    grids = np.meshgrid(*[hard] * len(names), indexing="ij")
    columns = {name: grid.ravel() for name, grid in zip(names, grids, strict=True)}
    places = np.flatnonzero(_is_core(_clauses(b, dtype, columns)))
    chosen = _ties(b, dtype, names) + [
        {n: t[i : i + 1] for n, t in columns.items()} for i in places
    ]

    def line(bits: Bits) -> Tensor:
        return repeating(dtype, (LEAST + 1,), bits).view((LEAST,), (1,), 1)

    made = (b.call_with({name: line(bits) for name, bits in each.items()}) for each in chosen)
    if calls := [each for each in made if each and not each.relies]:
        yield b.d.clause, "sweep-ends", calls[:MOST_CALLS]


def _of_numbers(b: ExactBuilder, dtype: Dtype, name: str) -> Sweep:
    """Each hard number, beside those hard elements with which it breaks no core clause."""
    first, specials = b.d.operands[0].name, values.specials(dtype)
    absent: dict[str, Argument] = dict.fromkeys(b.d.parameters)
    by_kind: dict[str, list[Call]] = {}
    for bits, kept in _partners(b, dtype, name, first).items():
        is_hard = bits in specials and not dtype.has_payload(np.array(bits, np.uint64))
        arguments = absent | {first: dense(dtype, kept), name: dtype.decode(bits)}
        if is_hard and (call := b.valid(arguments)):
            by_kind.setdefault(call.conditions.get(f"{name}.values", ""), []).append(call)
    for kind, calls in by_kind.items():
        yield b.d.clause, f"{name}-{kind}-numbers", calls[:MOST_CALLS]
    tenth = dtype.encode(0.1) if dtype.is_float and dtype.width < 8 else None
    x = tenth and dense(
        dtype,
        np.append(
            values.table(dtype, "ordinary", 0, 0),
            np.uint64(tenth) + np.arange(3, dtype=np.uint64) - np.uint64(1),
        ),
    )
    if x and (call := b.valid(absent | {first: x, name: 0.1})):
        yield "tensor.number", f"{name}-a-tenth", [replace(call, clause="tensor.number")]


def sweeps(b: ExactBuilder, dtype: Dtype) -> Sweep:
    operands, forms = b.d.operands, b.exact.forms
    if not b.is_elementwise or any(o.range or o.dtypes for o in operands):
        return
    if len(operands) <= 2 and all(
        o.pattern and "tensor" in forms.get(o.name, "tensor") for o in operands
    ):
        yield from itertools.chain(_of_tensors(b, dtype), _of_ends(b, dtype))
        yield from _of_broadcasts(b, dtype) if b.d.broadcast and len(operands) == 2 else ()
    for name in (name for name in forms if "number" in forms[name]):
        if all(o.name == name or "none" in forms.get(o.name, ()) for o in operands[1:]):
            yield from _of_numbers(b, dtype, name)
