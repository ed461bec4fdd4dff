"""negative(x)"""

from golden.call import Expected
from golden.clauses import Clause
from golden.declaration import operation
from golden.dtypes import BOOL, FLOAT32, FLOATS, INTEGERS
from golden.families import signs
from golden.families.common import BAD_DOUT, SUBNORMAL_DOUT, payload_in
from golden.model import Operands
from golden.workloads.standard import chained, dense

CLAUSES = {
    "negative.sign": Clause(
        "core", FLOATS, "A float gets the other sign bit, even if it is +0 or NaN."
    ),
    "negative.integer": Clause(
        "core",
        INTEGERS,
        "An integer of n bits gives -x modulo 2^n. So the most negative one gives itself, and "
        "uint8 200 gives 56.",
    ),
    "negative.bool": Clause("strict", (BOOL,), "A bool x is refused."),
    "negative.grad": Clause("core", FLOATS, "dx is -dout."),
}


def _gradient(o: Operands) -> list[Expected]:
    return o.gradient("x", signs.negated(o.dtype, o.dout()), "dout")


@operation(
    {"x": "data"},
    clauses=CLAUSES,
    dtypes=(*INTEGERS, *FLOATS),
    in_place=True,
    gradient=_gradient,
    tests={
        "form=gradient": "negative.grad",
        "dtype=floats": "negative.sign",
        "": "negative.integer",
    },
    relies={"tensor.payload": payload_in("x"), "tensor.subnormal": [SUBNORMAL_DOUT]},
    alterations=BAD_DOUT,
    cases=signs.cases,
    workloads=[
        *dense("negative"),
        chained("negative"),
        *dense("negative_", FLOAT32),
        *dense("negative_grad", FLOAT32),
    ],
)
def negative(o: Operands) -> list[Expected]:
    return o.moved(signs.negated(o.dtype, o.bits("x")), "x")
