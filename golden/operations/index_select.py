"""index_select(x, axis, index)"""

from golden.call import Expected
from golden.clauses import Clause
from golden.declaration import operation
from golden.dtypes import ALL, FLOAT32, FLOATS
from golden.families import indexing
from golden.model import Operands
from golden.workloads import language
from golden.workloads.standard import each_axis
from golden.workloads.workload import Workload

CLAUSES = {
    "index_select.select": Clause(
        "core",
        ALL,
        "Slice k of the result, along axis, is slice index[k] of x. index has rank 1. It may be "
        "unsorted, have repeats, and be longer than the axis.",
    ),
    "index_select.grad": Clause(
        "core",
        FLOATS,
        "A slice of dx is the sum of the slices of dout that were taken from it, or 0 if there are "
        "none.",
    ),
}


@operation(
    {"x": "data", "axis": "axis", "index": "slice-index"},
    clauses=CLAUSES,
    gradient=indexing.gathered_gradient,
    gathers=True,
    tests={"form=gradient": "index_select.grad", "": "index_select.select"},
    relies=indexing.RELIES,
    alterations=indexing.ALTERATIONS | {"index rank": "index.forms"},
    cases=indexing.cases,
    workloads=[
        *each_axis("index_select"),
        *each_axis("index_select_grad"),
        Workload("index_select", "embedding", FLOAT32, language.embedding),
        Workload("index_select_grad", "embedding", FLOAT32, language.embedding),
    ],
)
def index_select(o: Operands) -> list[Expected]:
    return indexing.gathered(o)
