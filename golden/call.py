"""One call and its expected outcome, and the rules that all operations share."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from golden.dtypes import Bits, Dtype, Number, Reals
from golden.tensor import Buffer, Shape, Tensor, blank, dense_strides


@dataclass(frozen=True)
class Function:
    """A function of the apply catalogue."""

    name: str
    form: str = "element"
    parameter: int = 0


Argument = Tensor | Number | list[int] | tuple[int, ...] | Function | Dtype | str | None
Arguments = Mapping[str, Any]


@dataclass(frozen=True)
class Expected:
    name: str
    dtype: Dtype
    bits: Bits
    rule: str
    inputs: tuple[str, ...] = ()  # The arguments that line up with it, element for element.
    fresh: bool = False  # It must not share memory with an argument.
    tolerances: Reals | None = None  # For `sum`: the exact value as high + low, and the bound.
    terms: int = 0
    by_dtype: Mapping[Dtype, Bits] | None = None  # If the result may have any of these dtypes.
    others: Bits | None = None  # Whole results, any of which may supply an element.
    limits: Mapping[str, Bits] | None = None  # Stored under these names, if it is `bound`.
    details: Mapping[str, int] = field(default_factory=dict)  # `ulps`, or the `axis` of positions.
    is_pending: bool = False  # The command has yet to get its bits from the reference.


def unspecified(name: str, dtype: Dtype, shape: Shape) -> Expected:
    return Expected(name, dtype, np.zeros(shape, np.uint64), "any")


@dataclass(frozen=True)
class Output:
    source: str  # "result", "argument" or "memory"
    view: Tensor
    expected: Expected


@dataclass(frozen=True)
class Call:
    operation: str
    arguments: Mapping[str, Argument]
    outputs: tuple[Output, ...]
    relies: frozenset[str]  # Clauses above core that the outcome rests on.
    needs: frozenset[str]  # Features of the port.
    expect: str = "result"  # Or "refusal", "failure" or "harmless".
    function_calls: int | None = None
    may_refuse: bool = False
    keeps_results: bool = False  # Those of the case's earlier calls must still be as they were.
    conditions: dict[str, str] = field(default_factory=dict)  # If they have been computed already.
    clause: str = ""  # That which it tests, if its model says.


Evaluate = Callable[[Arguments], Call | None]  # None unless the arguments make a valid call.


class RefusedError(Exception):
    """Raised by a model, with the clause that rules the refusal."""

    def __init__(self, clause: str) -> None:
        self.clause = clause


def features(arguments: Iterable[Argument]) -> set[str]:
    needs = set()
    for argument in arguments:
        if isinstance(argument, list | tuple):
            needs.add("sequences")
        elif isinstance(argument, Function):
            needs.add(f"{argument.form}-functions")
    return needs


def _collide(views: Sequence[Tensor]) -> bool:
    """Whether any two elements of these views are in one place."""
    for buffer in {view.buffer for view in views}:
        sharing = [view for view in views if view.buffer is buffer]
        if len(sharing) > 1 or not sharing[0].is_dense:
            places = np.concatenate([view.offsets().ravel() for view in sharing])
            if len(np.unique(places)) < len(places):
                return True
    return False


def room_for(result: Expected, shape: Shape) -> Tensor:
    view = blank(result.dtype, shape)
    if result.by_dtype:
        view.buffer.length *= 8 // result.dtype.width
    return view


def make_call(
    operation: str,
    arguments: Mapping[str, Argument],
    results: Sequence[Expected],
    relies: Iterable[str],
    into: Sequence[Tensor] = (),
) -> Call:
    """Gives the results their places: x for an in-place operation, else `into` or new buffers."""
    relies, needs = set(relies), features(arguments.values())
    inputs = [argument for argument in arguments.values() if isinstance(argument, Tensor)]
    x = arguments["x"]
    if operation.endswith("_"):
        relies.add("tensor.in-place")
        outputs = []
        if isinstance(x, Tensor):
            outputs = [Output("argument", x, replace(results[0], name="x", fresh=False))]
            inputs = inputs[1:]
    else:
        needs |= {"destinations"} if into else set()
        views = into or [room_for(result, result.bits.shape) for result in results]
        outputs = [Output("result", *pair) for pair in zip(views, results, strict=True)]

    written = [output.view for output in outputs]
    call = Call(operation, arguments, tuple(outputs), frozenset(relies), frozenset(needs))
    if _collide(written):
        return refused(call, "tensor.overlap")
    buffers = [view.buffer for view in written]
    if len(set(buffers)) < len(buffers) or any(view.buffer in buffers for view in inputs):
        return replace(call, relies=call.relies | {"tensor.overlap"})
    return call


def pending(name: str, view: Tensor, rule: str) -> Output:
    expected = Expected(name, view.dtype, np.zeros(0, np.uint64), rule, is_pending=True)
    return Output("result", view, expected)


def pending_call(form: str, arguments: Mapping[str, Argument], outputs: list[Output]) -> Call:
    source = "argument" if form.endswith("_") else "result"
    placed = tuple(replace(each, source=source) for each in outputs)
    return Call(form, arguments, placed, frozenset(), frozenset())


def _with_rule(call: Call, rule: str) -> tuple[Output, ...]:
    return tuple(replace(each, expected=replace(each.expected, rule=rule)) for each in call.outputs)


def refused(call: Call, clause: str) -> Call:
    """Below the strict level, a refused call may leave anything in its outputs."""
    return replace(
        call, expect="refusal", outputs=_with_rule(call, "any"), relies=call.relies | {clause}
    )


def refusal(operation: str, arguments: Mapping[str, Argument], clause: str) -> Call:
    """A refused call whose one output is like x."""
    x = arguments["x"]
    results = [unspecified("out", x.dtype, x.shape)] if isinstance(x, Tensor) else []
    return refused(make_call(operation, arguments, results, ()), clause)


def atomic(call: Call) -> Call:
    """The refusal, which must also have written nothing."""
    return replace(call, outputs=_with_rule(call, "unchanged"))


def harmless(call: Call) -> Call:
    """The bad call, which need not be refused so long as it stays inside its outputs."""
    return replace(call, expect="harmless", relies=call.relies & {"tensor.in-place"})


def written_through(call: Call) -> Call:
    """The in-place call, judged by the memory that x had before it."""
    return replace(call, outputs=tuple(replace(each, source="memory") for each in call.outputs))


def fresh(call: Call) -> Call:
    """The call, whose results must share no memory with its arguments."""
    outputs = [replace(each, expected=replace(each.expected, fresh=True)) for each in call.outputs]
    return replace(call, outputs=tuple(outputs))


def keeping_results(calls: Iterable[Call]) -> list[Call]:
    return [replace(call, keeps_results=True) for call in calls]


def enlarged(call: Call, rows: int) -> Call:
    """The call with each matrix's one row repeated. The result is never spelled out."""
    grown: dict[Buffer, Buffer] = {}

    def grow(view: Tensor) -> Tensor:
        shape = (rows, view.shape[1])
        buffer = grown.setdefault(view.buffer, replace(view.buffer, length=math.prod(shape)))
        return Tensor(buffer, shape, dense_strides(shape))

    arguments = {
        name: grow(each) if isinstance(each, Tensor) and len(each.shape) == 2 else each
        for name, each in call.arguments.items()
    }
    outputs = tuple(replace(each, view=grow(each.view)) for each in call.outputs)
    return replace(call, arguments=arguments, outputs=outputs)
