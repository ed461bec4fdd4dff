"""The first twelve operations, which have in-place forms, gradients and rules for bad calls. Each
is declared in a module of golden/operations/ that has its name. Later ones are in
golden/builtin/."""

import functools
import importlib
import pkgutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from golden import operations
from golden.case import Case
from golden.clauses import CLAUSES, LEVELS, Clause
from golden.conditions.rules import Row, Rule, first_that_holds
from golden.conditions.vocabulary import Vocabulary
from golden.dtypes import ALL, Dtype
from golden.model import Formula, model_of
from golden.operation import Operation
from golden.signature import ROLES, Signature
from golden.workloads.workload import Workload

_NONE: Mapping[str, str] = {}


@dataclass(frozen=True, eq=False)
class Declaration(Operation):
    """operation() says what the members mean."""

    vocabulary: Vocabulary
    clauses: Mapping[str, Clause]
    tests: list[Rule]
    relies: list[Rule]
    infeasible: list[Rule]
    unchanging: list[Rule]
    loose_nans: list[Rule]
    alterations: Mapping[str, str]
    wrapping_clause: str | None
    cases: Callable[[Operation], Iterable[Case]]
    first_cases: Callable[[], Iterable[Case]] | None
    workloads: Sequence[Workload]

    @property
    def family(self) -> str:
        return "indexing" if self.has_index else "maps"

    def clause_of(self, row: Row) -> str:
        if rule := first_that_holds(self.tests, row):
            return rule.text
        raise ValueError(f"{self.signature.plain} tests no clause with the conditions {row}")

    def forbidden_at(self, level: str) -> list[Rule]:
        """What a call cannot have, if it is to rely on no clause above that level."""
        higher = LEVELS[LEVELS.index(level) + 1 :]
        return self.infeasible + [r for r in self.relies if CLAUSES[r.text].level in higher]

    def description(self) -> dict[str, object]:
        """All that the command knows of the operation, as docs/formats.md describes it."""
        s, values = self.signature, self.vocabulary.values
        return {
            "forms": [s.plain, s.in_place, s.gradient],
            "operands": s.roles,
            "conditions": values,
            "tests": [[rule.spelled(values), rule.text] for rule in self.tests],
            "wrapping_clause": self.wrapping_clause,
        }


def operation(
    operands: Mapping[str, str],
    *,
    clauses: Mapping[str, Clause],
    dtypes: tuple[Dtype, ...] = ALL,
    in_place: bool = False,
    gradient: Formula | None = None,
    differentiable: tuple[str, ...] = ("x",),
    gathers: bool = False,
    keeps_shape: bool = False,
    gives_bool: bool = False,
    two_forms: tuple[str, ...] = (),
    tests: Mapping[str, str] = _NONE,
    relies: Mapping[str, Iterable[str]] | None = None,
    infeasible: Mapping[str, str] = _NONE,
    unchanging: Iterable[str] = (),
    loose_nans: Mapping[str, str] = _NONE,
    alterations: Mapping[str, str] = _NONE,
    wrapping_clause: str | None = None,
    cases: Callable[[Operation], Iterable[Case]] = lambda _: (),
    first_cases: Callable[[], Iterable[Case]] | None = None,
    workloads: Sequence[Workload] = (),
) -> Callable[[Formula], Declaration]:
    """Declares the operation whose model is the decorated function. Conditions are written as in
    docs/conditions.md, where `floats`, `float8s` and `integers` stand for lists of dtypes.

    operands:     each one's role, from golden/signature.py. One is named x.
    first_cases:  those of edition 1.
    clauses:      its own rules. Each needs a case in each of its dtypes.
    dtypes:       those that x may have. Declare a clause NAME.dtype, which refuses the others.
    gradient:     the model of NAME_grad, which gives a gradient for each `differentiable` tensor.
    gathers, keeps_shape, gives_bool, two_forms: see Signature.
    tests:        conditions, and the clause that a call with them tests. The first that hold count.
                  By default every call tests the first clause.
    relies:       clauses above core, and the conditions under which a call may rely on each. They
                  must foresee all that the model notes in `relies`.
    infeasible:   conditions that no call can have, beyond what the roles imply, and the reason.
    unchanging:   conditions under which a right result may equal x, and hide a skipped write.
    loose_nans:   conditions, and the comparison rule that `fuzz` needs under them.
    alterations:  how `fuzz` may make a call unusual, from golden/fuzz/alter.py, and the clause.
    wrapping_clause: the general clause that is broken by refusing a negative index.
    cases:        gives cases for its hard values, beside those that follow from the signature.
    workloads:    what `bench` times.
    """

    def declare(model: Formula) -> Declaration:
        name = model.__name__
        if "x" not in operands or not set(operands.values()) <= set(ROLES):
            raise ValueError(f"{name} needs an operand x, and roles among {', '.join(ROLES)}")
        CLAUSES.update(clauses)
        signature = Signature(
            plain=name,
            in_place=f"{name}_" if in_place else None,
            gradient=f"{name}_grad" if gradient else None,
            roles=operands,
            differentiable=differentiable if gradient else (),
            accepted=dtypes,
            two_forms=two_forms,
            gathers=gathers,
            keeps_shape=keeps_shape,
            gives_bool=gives_bool,
        )
        v = Vocabulary(signature)
        relied = {"sum.accuracy": ["sum.terms=rounded"] if gradient else [], **(relies or {})}
        if unknown := {*tests.values(), *relied, *alterations.values()} - set(CLAUSES):
            raise ValueError(f"{name} names the clause {min(unknown)}, which is not declared")
        related = [f"{each}!=independent" for each in v.values if each.endswith(".relation")]
        return Declaration(
            signature,
            model_of(model, gradient),
            vocabulary=v,
            clauses=clauses,
            tests=v.rules(tests or {"": next(iter(clauses))}),
            relies=[r for c, whens in relied.items() for r in v.rules(dict.fromkeys(whens, c))],
            infeasible=v.infeasible + v.rules(infeasible),
            unchanging=v.rules([*unchanging, *related]),
            loose_nans=v.rules(loose_nans),
            alterations=alterations,
            wrapping_clause=wrapping_clause,
            cases=cases,
            first_cases=first_cases,
            workloads=workloads,
        )

    return declare


@functools.cache
def declaration_of(function: str) -> Declaration:
    """That of the operation which has a form of this name."""
    name = function.removesuffix("_grad").removesuffix("_")
    found: Declaration = getattr(importlib.import_module(f"{operations.__name__}.{name}"), name)
    return found


def declarations() -> list[Declaration]:
    return [declaration_of(module.name) for module in pkgutil.iter_modules(operations.__path__)]
