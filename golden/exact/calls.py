"""The calls of an exact operation, with their results and the clauses that they rely on."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from golden.bounds.interval import Array
from golden.call import Arguments, Call, Expected, Output, room_for
from golden.conditions.rules import Row
from golden.custom.calls import MOST_STEPS, RAISES, Builder, is_allowed
from golden.custom.declaration import BOUNDS, Custom, MistakeError
from golden.custom.lengths import Shapes, shapes_of
from golden.custom.options import called
from golden.custom.outputs import RaisedError, quietly, require_shapes, results_of, usual_dtype
from golden.dtypes import BY_NAME, Bits, Dtype, Flags
from golden.exact.operands import Operands, narrowed, widened
from golden.exact.vocabulary import ExactVocabulary
from golden.tensor import Tensor


def may_be_flushed(dtype: Dtype, result: Bits) -> Flags:
    """A device may flush before it rounds, and so lose the least normal number too."""
    size = dtype.magnitude(result)
    return np.asarray((size > 0) & (size <= np.uint64(1 << dtype.fraction_bits)) & dtype.is_float)


def _under_rule(rule: str, dtype: Dtype, bits: Bits) -> Bits:
    """One choice among what the rule leaves open, since NumPy's differs between its versions."""
    if not dtype.is_float or rule in ("bits", "signed"):
        return bits
    bits = np.where(dtype.is_nan(bits), np.uint64(dtype.nan), bits)
    return dtype.without_negative_zeros(bits) if rule == "value" else bits


class ExactBuilder(Builder):
    vocabulary: ExactVocabulary

    def __init__(self, d: Custom) -> None:
        assert d.exact
        super().__init__(d, ExactVocabulary(d, d.exact))
        self.exact = d.exact
        self.is_elementwise = d.is_elementwise and not d.attributes

    def named(self, arguments: Arguments, operands: Mapping[str, Tensor]) -> dict[str, Any]:
        """The arguments as the model gets them, and what else the declaration's functions may."""
        arrays = {name: widened(each.dtype, each.bits()) for name, each in operands.items()}
        dtype = self.dtype_in(operands)
        return {"dtype": dtype, **dict.fromkeys(self.d.parameters), **arguments, **arrays}

    def holds(self, named: Mapping[str, Any]) -> dict[str, Array]:
        """Where each clause's `when` is true."""
        clauses = self.d.clauses.items()
        return {n: np.asarray(quietly(called, c.when, named)) for n, c in clauses if c.when}

    def true_values(self, named: Mapping[str, Any]) -> dict[str, Array]:
        try:
            returned = quietly(self.d.call_model, {name: named[name] for name in self.d.parameters})
        except (MistakeError, NameError, AttributeError):  # No model means to raise these.
            raise
        except Exception as error:
            raise RaisedError from error
        return {name: np.asarray(each) for name, each in results_of(self.d, returned).items()}

    def _expected(self, name: str, true: Array, named: Mapping[str, Any]) -> Expected:
        dtypes = self.exact.dtypes_of(name, named["dtype"])
        dtype = dtypes[0] if dtypes else usual_dtype(self.d, name, true, named["dtype"])
        bits = quietly(narrowed, dtype, true, self.exact.only_moves)
        rule = self.exact.rules[name]
        rule = "bits" if rule == "signed" and dtype.has_payload(bits) else rule
        details = {"ulps": int(self.d.ulps)} if self.d.ulps and dtype.is_float else {}
        if rule == "positions":
            details["axis"] = named.get("axis", -1) % true.ndim
        operands = [o.name for o in self.d.operands if named[o.name] is not None]
        return Expected(
            name,
            dtype,
            _under_rule(rule, dtype, bits),
            rule,
            tuple(operands if self.is_elementwise else ()),
            by_dtype={t: narrowed(t, true) for t in dtypes} if len(dtypes) > 1 else None,
            details=details,
        )

    def _relies(
        self, arguments: Arguments, operands: Mapping[str, Tensor], results: list[Expected]
    ) -> set[str]:
        """Those general clauses. A tensor that is only moved is never flushed."""
        numbers = {n: t for n, t in operands.items() if not isinstance(arguments[n], Tensor)}
        moves = self.exact.only_moves
        flushes = [
            t.dtype.has_subnormal(t.bits()) for t in (numbers if moves else operands).values()
        ]
        flushes += [
            bool(may_be_flushed(each.dtype, each.bits).any()) for each in results if not moves
        ]
        found = {
            "tensor.subnormal": any(flushes),
            "tensor.payload": any(each.rule == "bits" for each in results),
            "tensor.number": any(
                arguments[n] == arguments[n] != t.number() for n, t in numbers.items()
            ),
        }
        return {name for name, is_so in found.items() if is_so}

    def evaluate(
        self, arguments: Arguments, row: Row | None = None, s: Shapes | None = None
    ) -> Call | None:
        """None if the result is unspecified. If the model raises, the call must be refused."""
        operands = self._operands(arguments)
        named = self.named(arguments, operands)
        try:
            true = self.true_values(named)
        except RaisedError as error:
            self.first_raised, true = self.first_raised or error.__cause__, {}
        if true and np.any(quietly(called, self.exact.unspecified, named)):
            return None
        if s:
            require_shapes(self.d, s, true)
        results = [self._expected(name, each, named) for name, each in true.items()]
        held = [name for name, where in self.holds(named).items() if where.any()] if true else []
        clause, above = self.filed(held)
        return Call(
            self.d.name,
            {name: arguments[name] for name in self.d.parameters},
            tuple(Output("result", room_for(each, each.bits.shape), each) for each in results),
            frozenset(self._relies(arguments, operands, results) | above),
            frozenset(),
            "result" if true else "refusal",
            conditions=row or self.conditions_of(arguments),
            clause=clause,
        )

    def valid(
        self, arguments: Arguments, row: Row | None = None, s: Shapes | None = None
    ) -> Call | None:
        call = self.evaluate(arguments, row, s)
        self.skipped.update([RAISES] if call and call.expect != "result" else [])
        return call if call and call.expect == "result" else None

    def arguments(self, row: Row, s: Shapes, seed: int) -> Arguments | None:
        attributes, operands = (
            self.attributes(row, s, seed),
            Operands(self.vocabulary, row, s, seed),
        )
        if attributes is None or not operands.fill():
            return None
        if self.exact.prepare:
            context = self.context(BY_NAME[row["dtype"]], s) | self.named(
                attributes, operands.tensors
            )
            if not quietly(operands.change, quietly(called, self.exact.prepare, context)):
                return None
        return {**attributes, **operands.arguments()}

    def call(
        self,
        row: Row,
        s: Shapes,
        seed: int,
        levels: tuple[str, ...] = BOUNDS,
        steps: int = MOST_STEPS,
    ) -> Call | None:
        arguments = self.arguments(row, s, seed)
        return self.valid(arguments, row | self.vocabulary.geometric(s), s) if arguments else None

    def call_with(self, arguments: Arguments, conditions: str = "") -> Call | None:
        s = shapes_of(self.d, arguments)
        tensors = [o for o in self.d.operands if isinstance(arguments[o.name], Tensor)]
        if not s or not all(is_allowed(self.d, o, arguments[o.name], s) for o in tensors):
            return None
        return self.valid(arguments)
