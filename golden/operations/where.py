"""where(condition, x, y)"""

import numpy as np

from golden.call import Expected
from golden.clauses import Clause
from golden.declaration import operation
from golden.dtypes import ALL, FLOAT32, FLOATS
from golden.families import selects
from golden.families.common import BAD_DOUT, SUBNORMAL_DOUT, may_equal_x, payload_in, stores_number
from golden.model import Operands
from golden.workloads import language
from golden.workloads.standard import Options, dense, standard
from golden.workloads.workload import Workload

CLAUSES = {
    "where.select": Clause(
        "core",
        ALL,
        "The result has x's element where the condition is true and y's elsewhere, even if that is "
        "-0, and whatever the other holds. y may be a number. One of x's kind (bool, integer or "
        "float) that the dtype holds is stored exactly.",
    ),
    "where.broadcast": Clause(
        "core",
        ALL,
        "condition, x and y broadcast together as in NumPy. Shapes that do not are refused.",
    ),
    "where.forms": Clause(
        "strict",
        ALL,
        "The condition must be a bool tensor, and a tensor y must have x's dtype. Any other is "
        "refused.",
    ),
    "where.grad": Clause(
        "core",
        FLOATS,
        "x and y each get dout where they were chosen and 0 elsewhere, even where dout is inf or "
        "NaN. Each gradient sums these terms over its operand's broadcast axes.",
    ),
}


def _gradient(o: Operands) -> list[Expected]:
    selects.other(o, "y")
    condition, dout = o.bits("condition"), o.dout()
    dx = o.gradient("x", np.where(condition, dout, np.uint64(0)), "condition", "dout")
    return dx + o.gradient("y", np.where(condition, np.uint64(0), dout), "condition", "dout")


@operation(
    {"condition": "mask", "x": "data", "y": "data-or-value"},
    clauses=CLAUSES,
    gradient=_gradient,
    differentiable=("x", "y"),
    tests={"form=gradient": "where.grad", "": "where.select"},
    relies={
        "tensor.payload": payload_in("x", "y"),
        "tensor.subnormal": [SUBNORMAL_DOUT, "y=number&y.values=subnormal"],
        "index_fill.convert": [*stores_number("y"), "dtype=bfloat16&y=number"],
    },
    unchanging=may_equal_x("y"),
    alterations={
        "y shape": "where.broadcast",
        "condition shape": "where.broadcast",
        "condition dtype": "where.forms",
        "y dtype": "where.forms",
        "y range": "index_fill.convert",
        **BAD_DOUT,
    },
    cases=selects.cases,
    workloads=[
        *dense("where"),
        standard("where", "number", Options(other="number")),
        Workload("where", "causal", FLOAT32, language.causal_mask),
        *dense("where_grad", FLOAT32),
    ],
)
def where(o: Operands) -> list[Expected]:
    bits = np.where(o.bits("condition"), o.bits("x"), selects.other(o, "y"))
    return o.moved(bits, "x", "condition", "y")
