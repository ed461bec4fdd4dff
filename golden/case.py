"""A case: the calls that test one clause."""

from dataclasses import dataclass, replace

import numpy as np

from golden.call import Argument, Call
from golden.clauses import CLAUSES, LEVELS
from golden.dtypes import Dtype
from golden.tensor import Tensor


@dataclass(frozen=True)
class Case:
    clause: str
    dtype: Dtype
    what: str
    calls: tuple[Call, ...]
    is_quick: bool = False

    @property
    def operation(self) -> str:
        return self.calls[0].operation

    @property
    def id(self) -> str:
        return f"{self.operation}/{self.clause.partition('.')[2]}/{self.dtype.name}/{self.what}"

    @property
    def relies(self) -> list[str]:
        """The other clauses above core that a port must keep to pass."""
        clauses = {clause for call in self.calls for clause in call.relies} - {self.clause}
        return sorted(clause for clause in clauses if CLAUSES[clause].level != "core")

    @property
    def level(self) -> str:
        return max((CLAUSES[name].level for name in [self.clause, *self.relies]), key=LEVELS.index)


def is_within(call: Call, level: str) -> bool:
    """Whether it relies on no clause above that level."""
    return all(LEVELS.index(CLAUSES[each].level) <= LEVELS.index(level) for each in call.relies)


def case(clause: str, dtype: Dtype, what: str, *calls: Call) -> Case:
    """A case whose last call is meant to be accepted."""
    made = Case(clause, dtype, what, calls)
    if calls[-1].expect in ("refusal", "harmless"):
        raise ValueError(f"{made.id} is refused, by one of {sorted(calls[-1].relies)}")
    return made


def _same(a: Argument, b: Argument) -> bool:
    if isinstance(a, Tensor) and isinstance(b, Tensor):
        same_view = (a.dtype, a.strides, a.needs_grad) == (b.dtype, b.strides, b.needs_grad)
        return same_view and np.array_equal(a.bits(), b.bits())
    return repr(a) == repr(b)


def _dtypes(call: Call) -> set[Dtype]:
    return {each.dtype for each in call.arguments.values() if isinstance(each, Tensor)}


def bad_case(clause: str, dtype: Dtype, what: str, twin: Call, bad: Call) -> Case:
    """A bad call, after a valid twin which shows that the port does not just refuse everything."""
    made = Case(clause, dtype, what, (twin, bad))
    changed = sum(not _same(twin.arguments[name], each) for name, each in bad.arguments.items())
    if changed == 0 and "destinations" in bad.needs:
        changed = 1
    if changed > 1 and _dtypes(bad) == {dtype} != _dtypes(twin):
        changed = 1  # Operands that must share a dtype change it together.
    if twin.expect != "result" or bad.expect not in ("refusal", "harmless") or changed != 1:
        raise ValueError(f"{made.id} must be a valid call and a bad one, an argument apart")
    return made


def of_edition_2(made: Case) -> Case:
    """A port that has an in-place form is held to it. A bool as y is the proposal's own."""
    calls = []
    for call in made.calls:
        has_bool = made.operation.startswith("copysign") and isinstance(call.arguments["y"], bool)
        more = {"copysign.bool"} if has_bool else set()
        calls.append(replace(call, relies=(call.relies - {"tensor.in-place"}) | more))
    return replace(made, calls=tuple(calls))
