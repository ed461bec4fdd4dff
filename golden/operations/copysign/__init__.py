"""copysign(x, y)"""

from collections.abc import Iterator

from golden.call import Expected
from golden.case import Case
from golden.clauses import Clause
from golden.declaration import operation
from golden.dtypes import (
    ALL,
    BFLOAT16,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    FLOATS,
    INT8,
    INT32,
    INTEGERS_AND_BOOL,
    SIGNED,
)
from golden.families.common import BAD_DOUT, SUBNORMAL_DOUT
from golden.model import Operands
from golden.operations.copysign import (
    conventions,
    gradient,
    long_sums,
    model,
    shortcuts,
    tensors,
    values,
)
from golden.workloads.standard import Options, chained, dense, standard

CLAUSES = {
    "copysign.sign": Clause(
        "core",
        FLOATS,
        "A float result has the magnitude of x and the sign bit of y. That includes subnormals "
        "and infinities.",
    ),
    "copysign.zero": Clause(
        "core",
        FLOATS,
        "y = +0 counts as positive and y = -0 as negative. A zero x takes the sign like any other.",
    ),
    "copysign.nan": Clause(
        "core", FLOATS, "A NaN y supplies its sign bit. A NaN x remains a NaN and takes y's sign."
    ),
    "copysign.broadcast": Clause(
        "core",
        ALL,
        "x and y broadcast against each other as in NumPy. Shapes that do not broadcast are "
        "refused, as is an in-place call whose result is larger than x.",
    ),
    "copysign.scalar": Clause(
        "core",
        ALL,
        "y may be an int or a float. A float x of any dtype takes that number's own sign, even "
        "from -0.0, -1e-300 or -NaN.",
        (
            "y may be a bool, an int or a float. A float x of any dtype takes that number's own "
            "sign, even from -0.0, -1e-300 or -NaN.",
        ),
    ),
    "copysign.bool": Clause("rfc", FLOATS, "y may be a bool, which counts as positive."),
    "copysign.dtype": Clause(
        "rfc",
        ALL,
        "The result keeps x's dtype: integers are not promoted, nor is bfloat16 beside a number. "
        "Complex tensors are refused.",
    ),
    "copysign.integer": Clause(
        "rfc",
        INTEGERS_AND_BOOL,
        "A signed integer gives abs(x), negated if y < 0, exactly at every width. uint8 and bool "
        "give x.",
    ),
    "copysign.payload": Clause(
        "strict",
        FLOATS,
        "No bit but the sign changes: a NaN keeps its payload, and a signalling NaN stays "
        "signalling.",
    ),
    "copysign.integer-edge": Clause(
        "strict",
        SIGNED,
        "The most negative integer gives itself. The sign of a number y is read without casting y "
        "to an integer x's dtype.",
    ),
    "copysign.mixed": Clause("strict", ALL, "x and y of different dtypes are refused."),
    "copysign.grad": Clause(
        "core",
        FLOATS,
        "Where x is finite and not zero, the term is dout if x and y have the same sign bit and "
        "-dout if not. dx sums the terms over the axes along which x was broadcast. dy is zeros "
        "in y's shape.",
    ),
    "copysign.grad-edge": Clause(
        "rfc",
        FLOATS,
        "The term is 0 where x is zero and dout finite, and NaN where x is infinite or NaN.",
    ),
    "copysign.grad-bits": Clause(
        "strict",
        FLOATS,
        "-dout differs from dout in the sign bit alone. Where x is zero the term is +0 for any "
        "dout. A NaN term is the positive quiet NaN without payload.",
    ),
}


def _first_cases() -> Iterator[Case]:
    for form in ("copysign", "copysign_"):
        yield from values.cases(form)
        yield from tensors.cases(form)
    yield from gradient.cases()
    yield from long_sums.cases()
    yield from shortcuts.cases()


def _gradient(o: Operands) -> list[Expected]:
    return o.results_of(model.copysign_grad(**o.arguments, rule=o.rule or "value"))


_LAYOUTS = {
    "number": "number",
    "row-broadcast": "row",
    "column-broadcast": "column",
    "rows-of-4": "rows-of-4",
    "y-transposed": "transposed",
    "stride-2": "stride-2",
    "misaligned-odd": "misaligned",
}
_SUMS = {"sum-first-axis": "row", "sum-last-axis": "column", "sum-all": "scalar"}


@operation(
    {"x": "data", "y": "data-or-sign"},
    clauses=CLAUSES,
    in_place=True,
    gradient=_gradient,
    differentiable=("x", "y"),
    tests={
        "form=gradient": "copysign.grad",
        "dtype!=floats": "copysign.integer",
        "": "copysign.sign",
    },
    relies={
        "copysign.integer": ["dtype!=floats"],
        "copysign.dtype": ["dtype!=floats", "dtype=bfloat16&y=number"],
        "copysign.bool": ["y.type=bool"],
        "copysign.grad-edge": ["form=gradient&x.values=zero,infinite,nan,payload"],
        "tensor.subnormal": [
            "form=gradient&x.values=subnormal",
            "form=gradient&y=tensor&y.values=subnormal",
            SUBNORMAL_DOUT,
        ],
        "copysign.payload": ["x.values=payload", "y.values=payload"],
        "copysign.grad-bits": ["dout.values=payload", "x.values=zero&dout.values=infinite,nan"],
        "copysign.integer-edge": [
            "x.values=lowest",
            "dtype!=floats&y=number&y.values!=ordinary",
            "dtype=uint8,bool&y=number",
        ],
    },
    unchanging=[
        "dtype=uint8,bool",
        "dtype!=floats&x.values=zero,lowest",
        "dtype!=floats&y=tensor&y.values=zero,lowest",
        "y.type=int&y.values=zero,lowest",
        "y.type=bool",
    ],
    alterations={
        "y shape": "copysign.broadcast",
        "y dtype": "copysign.mixed",
        "dout bits": "copysign.grad-bits",
        **BAD_DOUT,
    },
    cases=conventions.cases,
    first_cases=_first_cases,
    workloads=[
        standard("copysign", "dense-float32", swept=True),
        *dense("copysign", FLOAT16, BFLOAT16, FLOAT64, INT8, INT32),
        chained("copysign"),
        *dense("copysign_", FLOAT32),
        *(standard("copysign", what, Options(other=y)) for what, y in _LAYOUTS.items()),
        standard("copysign_grad", "dense-float32", Options(needs_data=True), swept=True),
        *(
            standard("copysign_grad", what, Options(x, needs_data=True))
            for what, x in _SUMS.items()
        ),
    ],
)
def copysign(o: Operands) -> list[Expected]:
    return o.results_of(model.copysign("copysign", **o.arguments))
