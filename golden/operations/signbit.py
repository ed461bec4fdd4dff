"""signbit(x)"""

import numpy as np

from golden.call import Expected
from golden.clauses import Clause
from golden.declaration import operation
from golden.dtypes import BOOL, FLOATS, INTEGERS_AND_BOOL
from golden.families import signs
from golden.model import Operands
from golden.workloads.standard import dense

CLAUSES = {
    "signbit.float": Clause(
        "core",
        FLOATS,
        "The result is a bool tensor of x's sign bits. Zeros, subnormals, infinities and NaNs have "
        "one too.",
    ),
    "signbit.integer": Clause(
        "core", INTEGERS_AND_BOOL, "An integer gives x < 0, so uint8 and bool give false."
    ),
}


@operation(
    {"x": "data"},
    clauses=CLAUSES,
    gives_bool=True,
    tests={"dtype=floats": "signbit.float", "": "signbit.integer"},
    cases=signs.cases,
    workloads=dense("signbit"),
)
def signbit(o: Operands) -> list[Expected]:
    return [Expected("out", BOOL, np.asarray(signs.is_negative(o), np.uint64), "bits", ("x",))]
