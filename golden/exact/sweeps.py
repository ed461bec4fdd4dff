"""An elementwise operation on every hard value, or every pair of them."""

import contextlib
import itertools
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from golden.bounds.interval import Array
from golden.call import Argument, Call
from golden.clauses import CLAUSES
from golden.custom.options import called
from golden.custom.outputs import RaisedError
from golden.dtypes import Bits, Dtype
from golden.exact import values
from golden.exact.calls import ExactBuilder, quietly
from golden.exact.operands import narrowed
from golden.tensor import Tensor, dense, repeating

LEAST = 67  # Elements: two vectors and a tail.
Sweep = Iterator[tuple[str, str, list[Call]]]  # For each case its clause, its name and its calls.


def _clauses(b: ExactBuilder, dtype: Dtype, columns: Mapping[str, Bits]) -> Array:
    """For each element the clause that it tests, or "" if its result is unspecified."""
    named = b.named({}, {name: dense(dtype, bits) for name, bits in columns.items()})
    found = np.full(len(next(iter(columns.values()))), b.exact.clause, object)
    core, above = {}, {}
    for name, where in reversed(b.holds(named).items()):
        (core if CLAUSES[name].level == "core" else above)[name] = where
    computed = list(columns.values())
    with contextlib.suppress(RaisedError):
        true = b.true_values(named).values()
        computed += [quietly(narrowed, dtype, each) for each in true if each.dtype.kind == "f"]
    flushes = np.any([dtype.is_subnormal(each) for each in computed], 0) & dtype.is_float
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


def _of_numbers(b: ExactBuilder, dtype: Dtype, name: str) -> Sweep:
    """Each hard number, beside those hard elements with which it breaks no core clause."""
    first, specials = b.d.operands[0].name, values.specials(dtype)
    absent: dict[str, Argument] = dict.fromkeys(b.d.parameters)
    by_kind: dict[str, list[Call]] = {}
    for bits in specials[~dtype.is_payload(specials)] if dtype.is_float else specials:
        clauses = _clauses(b, dtype, {first: specials, name: np.full_like(specials, bits)})
        kept = specials[[bool(each) and CLAUSES[each].level == "core" for each in clauses]]
        x = len(kept) and repeating(dtype, (len(specials) | 1,), kept)
        if x and (call := b.valid(absent | {first: x, name: dtype.decode(int(bits))})):
            by_kind.setdefault(call.conditions.get(f"{name}.values", ""), []).append(call)
    for kind, calls in by_kind.items():
        yield b.exact.clause, f"{name}-{kind}-numbers", calls
    tenth = dtype.encode(0.1) if dtype.is_float and dtype.width < 8 else None
    x = tenth and dense(dtype, np.append(values.table(dtype, "ordinary", 0, 0), np.uint64(tenth)))
    if x and (call := b.valid(absent | {first: x, name: 0.1})):
        yield "tensor.number", f"{name}-a-tenth", [replace(call, clause="tensor.number")]


def sweeps(b: ExactBuilder, dtype: Dtype) -> Sweep:
    operands, forms = b.d.operands, b.exact.forms
    if not b.is_elementwise or any(o.range or o.dtypes for o in operands):
        return
    if len(operands) <= 2 and all(
        o.pattern and "tensor" in forms.get(o.name, "tensor") for o in operands
    ):
        yield from _of_tensors(b, dtype)
    for name in (name for name in forms if "number" in forms[name]):
        if all(o.name == name or "none" in forms.get(o.name, ()) for o in operands[1:]):
            yield from _of_numbers(b, dtype, name)
