"""What the models share: reading a valid call's operands, and making results of them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np

from golden import sums
from golden.call import Arguments, Call, Expected, make_call
from golden.dtypes import BOOL, Bits, Dtype
from golden.tensor import Places, Tensor


class Model(Protocol):
    """`rule` asks for another comparison than the usual one, and `into` gives the destinations."""

    def __call__(
        self, form: str, arguments: Arguments, rule: str = "", into: Sequence[Tensor] = ()
    ) -> Call: ...


def number_type(dtype: Dtype) -> type:
    return bool if dtype == BOOL else float if dtype.is_float else int


class Operands:
    """It notes in `relies` each clause above core that a result rests on."""

    def __init__(self, arguments: Arguments, rule: str) -> None:
        self.arguments, self.rule = arguments, rule
        self.x: Tensor = arguments["x"]
        self.dtype = self.x.dtype
        self.relies: set[str] = set()
        self.function_calls: int | None = None

    def results_of(self, call: Call) -> list[Expected]:
        """For a model that makes the whole call, as edition 1's do."""
        self.relies |= call.relies
        self.function_calls = call.function_calls
        return [output.expected for output in call.outputs]

    def bits(self, name: str) -> Bits:
        tensor: Tensor = self.arguments[name]
        return tensor.bits()

    def stored(self, name: str) -> Bits:
        """The operand's elements in x's dtype."""
        given = self.arguments[name]
        if isinstance(given, Tensor) and given.dtype == self.dtype:
            return given.bits()
        number = given.number() if isinstance(given, Tensor) else given
        pattern = self.dtype.encode(number)
        if pattern is None:
            raise ValueError(f"{self.dtype.name} does not hold {number}")
        if type(given) is not number_type(self.dtype) or self.dtype.decode(pattern) != number:
            self.relies.add("index_fill.convert")
        return self.unflushed(np.array(pattern, np.uint64))

    def unflushed(self, bits: Bits) -> Bits:
        if self.dtype.has_subnormal(bits):
            self.relies.add("tensor.subnormal")
        return bits

    def moved(self, bits: Bits, *inputs: str) -> list[Expected]:
        """A result whose elements come from the operands, at most with another sign."""
        has_nan = self.dtype.has_nan(bits)
        has_payload = has_nan and self.dtype.has_payload(bits)
        self.relies |= {"tensor.payload"} if has_payload else set()
        rule = "signed" if has_nan and not has_payload else "bits"
        return [Expected("out", self.dtype, bits, rule, inputs)]

    def dout(self) -> Bits:
        return self.unflushed(self.bits("dout"))

    def gradient(self, name: str, terms: Bits, *inputs: str) -> list[Expected]:
        """Sums the terms over the operand's broadcast axes. A number has no gradient."""
        operand = self.arguments[name]
        if not isinstance(operand, Tensor):
            return []
        if terms.size == operand.count:
            return [Expected(f"d{name}", self.dtype, terms.reshape(operand.shape), "value", inputs)]
        return self.summed(name, sums.as_rows(terms, operand.shape))

    def summed(self, name: str, terms: Bits, places: Places | None = None) -> list[Expected]:
        add = sums.rounded if self.rule == "rounded" else sums.exact
        return [add(f"d{name}", self.dtype, terms, self.arguments[name].shape, places)]


Formula = Callable[[Operands], list[Expected]]


def model_of(forward: Formula, gradient: Formula | None = None) -> Model:
    def call(form: str, arguments: Arguments, rule: str = "", into: Sequence[Tensor] = ()) -> Call:
        operands = Operands(arguments, rule)
        results = (gradient if gradient and form.endswith("_grad") else forward)(operands)
        made = make_call(form, arguments, results, operands.relies, into)
        return replace(made, function_calls=operands.function_calls)

    return call
