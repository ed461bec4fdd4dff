"""abs(x)"""

from dataclasses import replace

import numpy as np

from golden.call import Expected
from golden.clauses import Clause
from golden.declaration import operation
from golden.dtypes import BOOL, FLOAT32, FLOATS, INTEGERS
from golden.families import signs
from golden.families.common import BAD_DOUT, SUBNORMAL_DOUT, payload_in
from golden.model import Operands
from golden.workloads.standard import Options, dense

CLAUSES = {
    "abs.sign": Clause("core", FLOATS, "A float loses its sign bit, even if it is -0 or NaN."),
    "abs.integer": Clause(
        "core",
        INTEGERS,
        "An integer gives its magnitude, exactly at every width. The most negative one gives "
        "itself, as does any uint8.",
    ),
    "abs.bool": Clause("strict", (BOOL,), "A bool gives itself."),
    "abs.grad": Clause("core", FLOATS, "dx is dout where x > 0, and -dout where x < 0."),
    "abs.grad-edge": Clause(
        "strict", FLOATS, "dx is +0 where x is zero or NaN, whatever dout holds."
    ),
}


def _gradient(o: Operands) -> list[Expected]:
    x, dout = o.unflushed(o.bits("x")), o.dout()
    at_edge = (o.dtype.magnitude(x) == 0) | o.dtype.is_nan(x)
    terms = np.where(signs.is_negative(o), signs.negated(o.dtype, dout), dout)
    (dx,) = o.gradient("x", np.where(at_edge, np.uint64(0), terms), "x", "dout")
    if not np.any(at_edge):
        return [dx]
    o.relies.add("abs.grad-edge")
    return [dx if o.dtype.has_nan(dx.bits) else replace(dx, rule="signed")]


@operation(
    {"x": "data"},
    clauses=CLAUSES,
    in_place=True,
    gradient=_gradient,
    tests={
        "form=gradient": "abs.grad",
        "dtype=floats": "abs.sign",
        "dtype=bool": "abs.bool",
        "": "abs.integer",
    },
    relies={
        "tensor.payload": payload_in("x"),
        "tensor.subnormal": [SUBNORMAL_DOUT, "form=gradient&x.values=subnormal"],
        "abs.bool": ["dtype=bool"],
        "abs.grad-edge": ["form=gradient&x.values=zero,nan,payload"],
    },
    unchanging=["dtype=uint8,bool", "dtype=integers&x.values=zero,lowest"],
    alterations=BAD_DOUT,
    cases=signs.cases,
    workloads=[
        *dense("abs"),
        *dense("abs_", FLOAT32),
        *dense("abs_grad", FLOAT32, options=Options(needs_data=True)),
    ],
)
def abs(o: Operands) -> list[Expected]:
    o.relies |= {"abs.bool"} if o.dtype == BOOL else set()
    x = o.bits("x")
    return o.moved(np.where(signs.is_negative(o), signs.negated(o.dtype, x), x), "x")
