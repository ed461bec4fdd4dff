"""apply(x, f)"""

from collections.abc import Iterator

import numpy as np

from golden.call import Expected
from golden.case import Case
from golden.clauses import Clause
from golden.declaration import operation
from golden.dtypes import (
    ALL,
    FLOATS,
)
from golden.model import Operands
from golden.operations.apply import model, order, pure
from golden.workloads.standard import Options, standard

CLAUSES = {
    "apply.map": Clause(
        "core", ALL, "out[i] = f(x[i]), in the shape and dtype of x, and x does not change."
    ),
    "apply.error": Clause(
        "core",
        ALL,
        "If f fails at its first call, so does apply, and the out-of-place form leaves x as it "
        "was. A C caller gets f's own status.",
    ),
    "apply.no-grad": Clause("rfc", FLOATS, "Both forms refuse a tensor that needs a gradient."),
    "apply.exact": Clause(
        "strict",
        ALL,
        "No bit changes on the way from x to f, or from f to out. out has no memory in common "
        "with x.",
    ),
    "apply.order": Clause(
        "strict",
        ALL,
        "The element form calls f once for each element, in row-major order and on the caller's "
        "thread, until f fails. In place, the elements before the failing one then hold their "
        "results and the others are as they were.",
    ),
}


def _first_cases() -> Iterator[Case]:
    for form in ("apply", "apply_"):
        for function_form in ("element", "block"):
            yield from pure.cases(form, function_form)
        yield from order.cases(form)


@operation(
    {"x": "data", "f": "function"},
    clauses=CLAUSES,
    in_place=True,
    tests={"f=previous": "apply.order", "": "apply.map"},
    relies={
        "tensor.subnormal": ["x.values=subnormal"],
        "apply.exact": ["x.values=nan,payload", "dtype=floats&f=identity&x.values=zero"],
        "apply.order": ["f=previous"],
    },
    infeasible={
        "f=affine,square&x.values!=ordinary,zero,infinite": "The function would round or overflow.",
        "f=affine&dtype=bool": "3 * x + 2 is not a bool.",
        "f=previous&f.form=block": "Blocks come in any order.",
    },
    unchanging=["f=identity,previous", "dtype=bool"],
    alterations={"x needs-grad": "apply.no-grad"},
    first_cases=_first_cases,
    workloads=[
        standard("apply", "block-dense", swept=True),
        standard("apply", "block-transposed", Options(x="transposed")),
        standard("apply_", "element"),
    ],
)
def apply(o: Operands) -> list[Expected]:
    f = o.arguments["f"]
    (out,) = o.results_of(
        (model.apply_in_order if f.name == "previous" else model.apply)("apply", o.x, f)
    )
    if f.name == "identity" and o.dtype.is_float and np.any(out.bits == np.uint64(o.dtype.sign)):
        o.relies.add("apply.exact")
    return [out]
