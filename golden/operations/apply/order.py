"""Cases whose f has a memory, and so shows how the element form calls it."""

from collections.abc import Iterator

from golden import layouts
from golden.call import Function
from golden.case import Case, case
from golden.dtypes import ALL, FLOAT32, INT8, Dtype
from golden.layouts import arrange
from golden.operations.apply.model import apply_in_order
from golden.sweeps import label, rotating
from golden.tensor import Tensor, literal, ordinary


def _arrangements(in_place: bool) -> Iterator[tuple[str, Tensor]]:
    for dtype in ALL:
        yield "dense", ordinary(dtype, (5, 7), "x")
    for turn, layout in enumerate(layouts.WRITABLE if in_place else layouts.READABLE):
        yield layout, arrange(ordinary(rotating(ALL, turn + 1), (9, 2, 10), "x"), layout)
    yield "tiles", arrange(ordinary(FLOAT32, (35, 67), "x"), "transposed")
    yield "threads", ordinary(INT8, (2**17 + 5,), "x")
    yield "long", ordinary(FLOAT32, (4099,), "x")


def cases(operation: str) -> Iterator[Case]:
    def order_case(dtype: Dtype, what: str, x: Tensor, f: Function) -> Case:
        return case("apply.order", dtype, what, apply_in_order(operation, x, f))

    for name, x in _arrangements(operation == "apply_"):
        yield order_case(x.dtype, f"counter-{name}", x, Function("counter"))
        if name != "threads":
            yield order_case(x.dtype, f"previous-{name}", x, Function("previous"))
        fail = Function("fail", parameter=x.count // 2 + 2)
        yield order_case(x.dtype, f"fails-midway-{name}", x, fail)
    x = ordinary(FLOAT32, (5, 7), "x")
    for name, call in (("first", 1), ("last", 35), ("never", 36)):
        yield order_case(FLOAT32, f"fails-{name}", x, Function("fail", parameter=call))
    for shape in ((), (0, 3)):
        x = ordinary(FLOAT32, shape, "x")
        yield order_case(FLOAT32, f"counter-{label(shape)}", x, Function("counter"))
    x = literal(FLOAT32, [2.5, 2.5, 0.0, 0.0, 2.5])
    yield order_case(FLOAT32, "counter-equal-elements", x, Function("counter"))
