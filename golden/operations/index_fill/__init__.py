"""index_fill(x, axis, index, value)"""

from collections.abc import Iterator

from golden.call import Expected
from golden.case import Case, case
from golden.clauses import Clause
from golden.declaration import operation
from golden.dtypes import (
    ALL,
    FLOATS,
    INT8,
)
from golden.families.common import BAD_DOUT, SUBNORMAL_DOUT, payload_in
from golden.model import Operands
from golden.operation import Operation
from golden.operations.index_fill import (
    gradient,
    indices,
    long_sums,
    model,
    shortcuts,
    tensors,
    values,
)
from golden.operations.index_fill.operands import plain
from golden.operations.index_fill.workloads import WORKLOADS
from golden.sweeps import HUGE

CLAUSES = {
    "index_fill.select": Clause(
        "core",
        ALL,
        "The slices at index along axis become value, whatever they held, and the rest equals x. "
        "Indices may be unsorted, repeated or absent.",
    ),
    "index_fill.axis": Clause(
        "core",
        ALL,
        "For x of rank 1 or more, axis lies in [-rank, rank). Any other axis is refused.",
    ),
    "index_fill.value": Clause(
        "core",
        ALL,
        "A value that the dtype can hold exactly is stored exactly, such as -0.0, inf, 2^63 - 1 "
        "or float64 0.1.",
    ),
    "index_fill.negative": Clause(
        "core",
        ALL,
        "On an axis of length n, an index in [-n, 0) either counts from the end or is refused. "
        "The gradient refuses it only if the forward call does.",
    ),
    "index_fill.wraps": Clause("rfc", (), "index_fill does not refuse an index in [-n, 0)."),
    "index_fill.bounds": Clause(
        "rfc", ALL, "On an axis of length n, an index outside [-n, n) is refused."
    ),
    "index_fill.forms": Clause(
        "rfc",
        ALL,
        "axis is an int or an int32 or int64 tensor of rank 0. index is an int32 or int64 tensor "
        "of rank 1, or a Python list or tuple. value is a bool, an int, a float or a tensor of "
        "rank 0. An index of floats or of rank 2 or more is refused, as is a value of several "
        "elements.",
    ),
    "index_fill.edge": Clause(
        "strict",
        ALL,
        "The indices are checked even if x is empty, and the value even if there are no indices. "
        "An x or index of rank 0 is refused, as is a value of shape [1]. Elements that are not "
        "filled keep every bit.",
    ),
    "index_fill.grad": Clause(
        "core", FLOATS, "dx is dout with 0 in the filled slices, even where dout is inf or NaN."
    ),
    "index_fill.grad-value": Clause(
        "core",
        FLOATS,
        "The gradient of a value tensor of rank 0 is the sum of dout over the filled positions. "
        "Each counts once, however often and with whichever sign it is indexed.",
    ),
}


def _first_cases() -> Iterator[Case]:
    for form in ("index_fill", "index_fill_"):
        for module in (indices, values, tensors):
            yield from module.cases(form)
    yield from gradient.cases()
    yield from long_sums.cases()
    yield from shortcuts.cases()


def _cases(_: Operation) -> Iterator[Case]:
    for form in ("index_fill", "index_fill_"):
        # float32 does not hold this index.
        call = model.index_fill(form, plain(INT8, (HUGE,), 0, []).but(index=[2**24 + 1]))
        yield case("index_fill.forms", INT8, "list-index-past-2^24", call)


def _gradient(o: Operands) -> list[Expected]:
    *arguments, dout = o.arguments.values()
    return o.results_of(model.index_fill_grad(model.Fill(*arguments), dout, o.rule or "value"))


@operation(
    {"x": "data", "axis": "axis", "index": "slice-index", "value": "value"},
    clauses=CLAUSES,
    in_place=True,
    gradient=_gradient,
    differentiable=("x", "value"),
    two_forms=("axis", "index"),
    tests={
        "form=gradient&value=tensor": "index_fill.grad-value",
        "form=gradient": "index_fill.grad",
        "": "index_fill.select",
    },
    relies={
        "index_fill.forms": [
            "index.dtype=int32",
            "axis.kind=tensor",
            "index=list",
            "form!=gradient&value=tensor",
            "dtype!=floats&value.type=float",
            "dtype=bool,floats&value.type=int",
            "dtype!=bool&value.type=bool",
        ],
        "tensor.subnormal": [
            "form!=gradient&x.values=subnormal",
            "form!=gradient&value.values=subnormal",
            SUBNORMAL_DOUT,
        ],
        "index_fill.edge": [*payload_in("x"), "dout.values=payload"],
        "index_fill.convert": ["value.values=nan,payload"],
    },
    unchanging=[
        "dtype!=floats&x.values=zero&value.values=zero",
        "x.values=lowest&value.values=lowest",
        "x.values=zero&value.type=int,bool",
        "dtype=uint8&x.values=extreme&value.values=extreme",
    ],
    alterations={
        "axis range": "index_fill.axis",
        "index range": "index_fill.bounds",
        "index rank": "index_fill.forms",
        "value range": "index_fill.convert",
        "value dtype": "index_fill.convert",
        "dout bits": "index_fill.edge",
        **BAD_DOUT,
    },
    wrapping_clause="index_fill.wraps",
    cases=_cases,
    first_cases=_first_cases,
    workloads=WORKLOADS,
)
def index_fill(o: Operands) -> list[Expected]:
    return o.results_of(model.index_fill("index_fill", model.Fill(**o.arguments)))
