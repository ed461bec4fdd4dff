"""The calls that the examples of an operation's clauses spell out."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from golden.call import Argument, Call
from golden.custom.calls import Builder
from golden.custom.declaration import MistakeError, Operand
from golden.dtypes import Dtype, Number
from golden.tensor import dense


@functools.cache
def _held(dtype: Dtype, text: str, number: Number) -> int:
    """Raises ValueError unless the dtype holds it. `text` tells -0.0 from 0.0."""
    bits = dtype.encode(number)
    if bits is None or not (dtype.is_float or isinstance(number, int)):
        raise ValueError
    if number == number != dtype.decode(bits):
        raise ValueError
    return bits


def _operand(b: Builder, o: Operand, given: Any, dtype: Dtype) -> Argument:
    if given is None:
        return None
    own, numbers = (o.dtypes or [dtype])[0], np.array(given, object)
    bits = np.array([_held(own, repr(n), n) for n in numbers.flat], np.uint64)
    made = dense(own, bits.reshape(numbers.shape))
    forms = b.d.exact.forms.get(o.name, ()) if b.d.exact else ()
    return made.number() if not made.shape and "number" in forms else made


def examples(b: Builder) -> Iterator[tuple[str, str, Call, bool]]:
    """Each in every dtype that holds its numbers; a bad call only in the first. They come with
    their clause, their name, and whether that dtype is the first."""
    for name, clause in b.d.clauses.items():
        for number, example in enumerate(clause.examples, 1):
            given, is_first = dict(zip(b.d.parameters, example, strict=True)), True
            for dtype in b.d.dtypes:
                try:
                    operands = {o.name: _operand(b, o, given[o.name], dtype) for o in b.d.operands}
                except ValueError:
                    continue
                call = b.evaluate(given | operands)
                if call and (not clause.when or name in (call.clause, *call.relies)):
                    yield name, f"example-{number}", call, is_first
                    is_first = False
                    if call.expect == "refusal":
                        break
            if is_first:
                raise MistakeError(f"example {number} of {name} makes no call in any dtype")
