"""index_fill, index_fill_ and index_fill_grad."""

from collections.abc import Iterator, Sequence

from golden.call import Call
from golden.case import Case, case
from golden.dtypes import INT8
from golden.index_fill import gradient, indices, long_sums, model, shortcuts, tensors, values
from golden.index_fill.operands import plain
from golden.model import Arguments
from golden.operation import Operation
from golden.sweeps import HUGE
from golden.tensor import Tensor


def cases() -> Iterator[Case]:
    """Edition 1's, which never change."""
    for operation in ("index_fill", "index_fill_"):
        for module in (indices, values, tensors):
            yield from module.cases(operation)
    yield from gradient.cases()
    yield from long_sums.cases()
    yield from shortcuts.cases()


def added_cases(_: Operation) -> Iterator[Case]:
    for form in ("index_fill", "index_fill_"):
        # float32 does not hold this index.
        call = model.index_fill(form, plain(INT8, (HUGE,), 0, []).but(index=[2**24 + 1]))
        yield case("index_fill.forms", INT8, "list-index-past-2^24", call)


def _call(form: str, arguments: Arguments, rule: str = "", into: Sequence[Tensor] = ()) -> Call:
    fill = model.Fill(*(arguments[name] for name in ("x", "axis", "index", "value")))
    if form == "index_fill_grad":
        return model.index_fill_grad(fill, arguments["dout"], rule or "value", into)
    return model.index_fill(form, fill, into)


MODELS = {"index_fill": _call}
