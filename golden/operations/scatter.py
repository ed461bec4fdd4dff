"""scatter(x, axis, index, src)"""

import numpy as np

from golden.call import Expected
from golden.clauses import Clause
from golden.declaration import operation
from golden.dtypes import ALL, FLOAT32, FLOATS
from golden.families import indexing
from golden.families.common import SUBNORMAL_DOUT, may_equal_x, payload_in, stores_number
from golden.model import Operands
from golden.workloads import language
from golden.workloads.standard import Options, each_axis, standard
from golden.workloads.workload import Workload

CLAUSES = {
    "scatter.select": Clause(
        "core",
        ALL,
        "index is as in gather. src is a tensor with the shape of index and x's dtype, or a "
        "number that is stored as in where.select. Each indexed element becomes src's, and the "
        "rest equals x.",
    ),
    "scatter.repeat": Clause(
        "core",
        ALL,
        "An element that is indexed more than once gets one of the values that are meant for it.",
    ),
    "scatter.last": Clause(
        "strict",
        ALL,
        "Of those values it gets the last along the axis, and the others have a gradient of 0.",
    ),
    "scatter.grad": Clause(
        "core",
        FLOATS,
        "If no element is indexed twice, dx is dout with 0 at the indexed elements, and dsrc is "
        "what gather takes from dout.",
    ),
}


def _gradient(o: Operands) -> list[Expected]:
    o.stored("src")
    places, dout = indexing.places_of(o), o.dout()
    last, has_repeats = indexing.last_writers(o, places)
    o.relies |= {"scatter.last"} if has_repeats else set()
    dx = o.gradient("x", indexing.with_terms(dout, places, np.array(np.uint64(0))), "dout")
    dsrc = np.where(last == np.arange(last.size), dout.ravel()[places.ravel()], np.uint64(0))
    return dx + o.gradient("src", dsrc)


@operation(
    {"x": "data", "axis": "axis", "index": "element-index", "src": "source"},
    clauses=CLAUSES,
    in_place=True,
    gradient=_gradient,
    differentiable=("x", "src"),
    tests={"form=gradient": "scatter.grad", "": "scatter.select"},
    relies={
        **indexing.RELIES,
        "tensor.payload": payload_in("x", "src"),
        "tensor.subnormal": [SUBNORMAL_DOUT, "src=number&src.values=subnormal"],
        "index_fill.convert": stores_number("src"),
        "scatter.last": ["index.repeats!=none&src=tensor", "index.repeats!=none&form=gradient"],
    },
    unchanging=may_equal_x("src"),
    alterations=indexing.ALTERATIONS
    | {"src shape": "index.forms", "src dtype": "index.forms", "src range": "index_fill.convert"},
    cases=indexing.cases,
    workloads=[
        *each_axis("scatter"),
        Workload("scatter", "top-k", FLOAT32, language.top_k),
        standard("scatter_", "last-axis", Options(axis=1)),
        standard("scatter_grad", "last-axis", Options(axis=1)),
    ],
)
def scatter(o: Operands) -> list[Expected]:
    places, src = indexing.places_of(o), o.stored("src")
    if src.ndim > 0:
        last, has_repeats = indexing.last_writers(o, places)
        o.relies |= {"scatter.last"} if has_repeats else set()
        src = src.ravel()[last]
    return o.moved(indexing.with_terms(o.bits("x"), places, src), "x")
