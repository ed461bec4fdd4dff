"""masked_fill(x, mask, value)"""

import numpy as np

from golden.call import Expected
from golden.clauses import Clause
from golden.declaration import operation
from golden.dtypes import ALL, FLOAT32, FLOATS
from golden.families import selects
from golden.families.common import BAD_DOUT, SUBNORMAL_DOUT, may_equal_x, payload_in, stores_number
from golden.model import Operands
from golden.tensor import Tensor
from golden.workloads import language
from golden.workloads.standard import Options, chained, dense, standard
from golden.workloads.workload import Workload

CLAUSES = {
    "masked_fill.select": Clause(
        "core",
        ALL,
        "The mask broadcasts to x's shape. Where it is true the element becomes value, whatever it "
        "held, and the rest equals x. A number is stored as in where.select.",
    ),
    "masked_fill.forms": Clause(
        "strict",
        ALL,
        "value is a number or a tensor of rank 0, and the mask is a bool tensor that does not "
        "enlarge x. Any other is refused.",
    ),
    "masked_fill.grad": Clause(
        "core",
        FLOATS,
        "dx is dout with 0 where the mask is true. The gradient of a value tensor is the sum of "
        "dout over those positions.",
    ),
}


def _gradient(o: Operands) -> list[Expected]:
    selects.other(o, "value")
    dout = o.dout()
    mask = np.broadcast_to(o.bits("mask") != 0, dout.shape)
    dx = o.gradient("x", np.where(mask, np.uint64(0), dout), "mask", "dout")
    if not isinstance(o.arguments["value"], Tensor):
        return dx
    return dx + o.summed("value", dout[mask].reshape(1, -1))


@operation(
    {"x": "data", "mask": "mask", "value": "value"},
    clauses=CLAUSES,
    in_place=True,
    gradient=_gradient,
    differentiable=("x", "value"),
    keeps_shape=True,
    tests={"form=gradient": "masked_fill.grad", "": "masked_fill.select"},
    relies={
        "tensor.payload": payload_in("x", "value"),
        "tensor.subnormal": [SUBNORMAL_DOUT, "value.values=subnormal"],
        "index_fill.convert": [*stores_number("value"), "dtype=bfloat16&value=number"],
    },
    unchanging=may_equal_x("value"),
    alterations=dict.fromkeys(("mask shape", "mask dtype", "value rank"), "masked_fill.forms")
    | dict.fromkeys(("value dtype", "value range"), "index_fill.convert")
    | BAD_DOUT,
    cases=selects.cases,
    workloads=[
        *dense("masked_fill"),
        standard("masked_fill", "row-broadcast", Options(other="row")),
        Workload("masked_fill", "causal", FLOAT32, language.causal_mask),
        chained("masked_fill"),
        *dense("masked_fill_", FLOAT32),
        Workload("masked_fill_", "causal", FLOAT32, language.causal_mask),
        *dense("masked_fill_grad", FLOAT32),
        Workload("masked_fill_grad", "causal", FLOAT32, language.causal_mask),
    ],
)
def masked_fill(o: Operands) -> list[Expected]:
    value = o.unflushed(selects.other(o, "value"))
    return o.moved(np.where(o.bits("mask"), value, o.bits("x")), "x", "mask")
