"""gather(x, axis, index)"""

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
    "gather.select": Clause(
        "core",
        ALL,
        "index has x's rank, and x's length on every axis but axis. The result has the shape of "
        "index. Each element comes from the same place in x, except that along axis the index "
        "gives the position.",
    ),
    "gather.grad": Clause(
        "core",
        FLOATS,
        "An element of dx is the sum of the elements of dout that were taken from it, or 0 if "
        "there are none.",
    ),
}


@operation(
    {"x": "data", "axis": "axis", "index": "element-index"},
    clauses=CLAUSES,
    gradient=indexing.gathered_gradient,
    gathers=True,
    tests={"form=gradient": "gather.grad", "": "gather.select"},
    relies=indexing.RELIES,
    alterations=indexing.ALTERATIONS,
    cases=indexing.cases,
    workloads=[
        *each_axis("gather"),
        *each_axis("gather_grad"),
        Workload("gather", "logits", FLOAT32, language.logits),
        Workload("gather_grad", "logits", FLOAT32, language.logits),
    ],
)
def gather(o: Operands) -> list[Expected]:
    return indexing.gathered(o)
