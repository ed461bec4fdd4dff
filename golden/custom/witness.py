"""A loose bound proves nothing. A witness is a call that neither zeros nor a copy would pass."""

import itertools
from collections.abc import Iterator

import numpy as np

from golden.bounds import limits
from golden.call import Call
from golden.conditions.rules import first_that_holds
from golden.custom.calls import Builder
from golden.custom.declaration import MistakeError
from golden.custom.lengths import Shapes
from golden.custom.outputs import Evaluation, numbers
from golden.dtypes import BY_NAME
from golden.tensor import Tensor

Guess = tuple[str, str]  # An output, and the operand that is copied to it, or "" for zeros.


def _passing_guesses(call: Call) -> set[Guess]:
    """At the core level."""
    tensors = {name: each for name, each in call.arguments.items() if isinstance(each, Tensor)}
    found = set()
    for output, name in itertools.product(call.outputs, ["", *tensors]):
        e, x = output.expected, tensors.get(name)
        if e.limits and (not x or x.shape == e.bits.shape):
            ends = e.limits["core_low"], e.limits["core_high"]
            if limits.admits(e.dtype, ends, numbers(x.dtype, x.bits()) if x else 0).all():
                found.add((e.name, name))
    return found


def passes_zeros(call: Call) -> bool:
    return any(name == "" for _, name in _passing_guesses(call))


def _is_exact(call: Call, output: str) -> bool:
    (ends,) = (each.expected.limits or {} for each in call.outputs if each.expected.name == output)
    return np.array_equal(ends["strict_low"], ends["strict_high"])


class Witnesses:
    def __init__(self, b: Builder, shapes: list[Shapes]) -> None:
        self._b, self._name = b, b.d.name
        self._shapes = shapes[:10] + shapes[10 :: 1 + len(shapes) // 30]
        # Ordinary values, and those that keep a 16-bit sum tight.
        names = [f"{o.name}.values" for o in b.d.operands]
        whole = {name: "whole" for name in names if "whole" in b.vocabulary.values[name]}
        tight: list[dict[str, str]] = [
            {n: k} for n in names for k in ("spike", "tiny") if k in b.vocabulary.values[n]
        ]
        self._kinds: list[dict[str, str]] = [{}, whole, *tight]
        self._right: set[Guess] = set()  # By the model's nature, as for an operation that copies.
        self.by_dtype = {dtype.name: self._find(dtype.name) for dtype in b.d.dtypes}

    def is_one(self, call: Call) -> bool:
        return _passing_guesses(call) <= self._right

    def backed(self, call: Call) -> list[Call]:
        """A call that is no witness can still show a NaN or a crash, so one follows it."""
        return [call] if self.is_one(call) else [call, self.by_dtype[call.conditions["dtype"]][0]]

    def _probes(self, dtype: str) -> Iterator[tuple[Call, Shapes]]:
        """Dense calls, which also show whether the model is deterministic."""
        barred = [r for r in self._b.vocabulary.infeasible if r.terms[-1][0].endswith(".values")]
        for seed, (s, kinds) in enumerate(itertools.product(self._shapes, self._kinds)):
            row = self._b.plain_row(s, dtype, seed) | kinds
            if not first_that_holds(barred, row) and (call := self._b.call(row, s, seed)):
                if call.relies:
                    continue
                e = Evaluation(self._b.d, BY_NAME[dtype], s, call.arguments)
                first, second = e.true_values(), e.true_values()
                if any(first[name].tobytes() != second[name].tobytes() for name in first):
                    raise MistakeError(f"{self._name} is not deterministic: a call has two results")
                yield call, s

    def _refuse_empty_passes(self, dtype: str, calls: list[Call], guesses: set[Guess]) -> None:
        for output, name in sorted(guesses):
            if not all(_is_exact(call, output) for call in calls):
                raise MistakeError(
                    f"in {dtype}, {output} of {self._name} is left unbounded, or so loosely "
                    f"bounded that {f'a copy of {name}' if name else 'zeros'} would pass every "
                    "call. Write the stable formula, or give `ranges` or `ulps`"
                )
            if name == output:
                raise MistakeError(
                    f"{self._name} never changes {name}; write to it, as in {name}[...] = new"
                )

    def _find(self, dtype: str) -> tuple[Call, Shapes]:
        tried = []
        for call, s in self._probes(dtype):
            if self.is_one(call):
                return call, s
            tried.append((call, s))
        if not tried and (error := self._b.first_raised):
            error.args = (f"{error}. It raises on every call, so none is feasible",)
            raise error
        if not tried:
            raise MistakeError(
                f"{self._name} has no feasible call in {dtype}: its model "
                f"{next(iter(self._b.skipped), 'has steps that are too large')}"
            )
        always = set.intersection(*(_passing_guesses(call) for call, _ in tried))
        self._refuse_empty_passes(dtype, [call for call, _ in tried], always)
        self._right |= always
        return min(tried, key=lambda each: len(_passing_guesses(each[0])))
