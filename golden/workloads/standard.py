"""The workloads that follow from a signature, on matrices."""

import functools
from dataclasses import dataclass, replace

from golden.call import Argument, Function
from golden.dtypes import BFLOAT16, BOOL, FLOAT32, INT8, Dtype
from golden.signature import BROADCAST, INDICES
from golden.tensor import Shape, Tensor, blank
from golden.workloads.workload import (
    Task,
    Timed,
    Traffic,
    Workload,
    distinct,
    index,
    matrix,
    span,
    touched,
    values,
)

VECTORS = ("stride-2", "misaligned")


@dataclass(frozen=True)
class Options:
    """x, and the last other operand that broadcasts, are each one of: dense, transposed, row,
    rows-of-4, column, scalar and number. With one of VECTORS as `other`, every operand is that."""

    x: str = "dense"
    other: str = "dense"
    axis: int = 0
    to: Dtype | None = None
    needs_data: bool = False  # The gradient depends on the differentiable operands.


def _tensor(dtype: Dtype, shape: Shape, kind: str, position: int) -> Tensor:
    if kind in VECTORS:
        step, skip = (2, 0) if kind == "stride-2" else (1, 1 + 2 * position)
        return values(dtype, (skip + shape[0] * step,), position).view(shape, (step,), skip)
    shapes = {"scalar": (), "row": shape[1:], "rows-of-4": shape[1:], "column": (shape[0], 1)}
    tensor = values(dtype, shapes.get(kind, shape), position)
    return replace(tensor, strides=(1, shape[0])) if kind == "transposed" else tensor


def _build(o: Options, task: Task) -> Timed:
    signature, dtype, count = task.operation.signature, task.dtype, task.size // task.dtype.width
    shapes = {"stride-2": (count,), "misaligned": (count - 1,), "rows-of-4": (count // 4, 4)}
    shape = shapes.get(o.other, matrix(count))
    indexed = list(shape)
    indexed[o.axis] //= 1 if signature.gathers else 4  # A scatter writes to most cache lines.
    kinds = dict.fromkeys(signature.named("value"), "scalar" if task.is_gradient else "number")
    kinds |= {signature.named(*BROADCAST)[-1]: o.other, "x": o.other if o.other in VECTORS else o.x}
    arguments: dict[str, Argument] = {}
    read = updated = 0
    for position, (name, role) in enumerate(signature.operands(task.form).items()):
        given: Argument
        if role in ("axis", "dtype", "function"):
            f = Function("affine", "element" if task.is_in_place else "block")
            given = o.axis if role == "axis" else o.to if role == "dtype" else f
        elif kinds.get(name) == "number":
            given = -1.0 if dtype.is_float else -1
        elif role in INDICES:
            lines = 1 if role == "slice-index" else shape[1 - o.axis]
            positions = distinct(lines, shape[o.axis], indexed[o.axis])
            positions = positions[0] if lines == 1 else positions if o.axis else positions.T
            given = index(positions, positions.shape)
            updated = touched(blank(dtype, shape), o.axis, positions) if task.is_in_place else 0
        elif role in ("source", "dout"):
            given = values(
                dtype, shape if role == "dout" else (*indexed,), position, role == "dout"
            )
        else:
            own = BOOL if role == "mask" else dtype
            given = _tensor(own, shape, kinds.get(name, "dense"), position)
        arguments[name] = given
        is_unread = task.is_gradient and name in signature.differentiable and not o.needs_data
        if isinstance(given, Tensor) and not is_unread and not (task.is_in_place and name == "x"):
            read += span(given)

    if task.is_gradient:
        leaves = (arguments[name] for name in signature.differentiable)
        written = sum(span(blank(dtype, each.shape)) for each in leaves if isinstance(each, Tensor))
        return Timed(arguments, Traffic(read, written))
    out = span(blank(signature.result_dtype(arguments, dtype), shape))
    return Timed(
        arguments, Traffic(read, 0, updated or out) if task.is_in_place else Traffic(read, out)
    )


def standard(
    form: str,
    what: str,
    options: Options | None = None,
    dtype: Dtype = FLOAT32,
    *,
    swept: bool = False,
) -> Workload:
    return Workload(form, what, dtype, functools.partial(_build, options or Options()), swept)


def dense(form: str, *dtypes: Dtype, options: Options | None = None) -> list[Workload]:
    """In these dtypes, or in three of different widths."""
    chosen = dtypes or (FLOAT32, BFLOAT16, INT8)
    return [standard(form, f"dense-{dtype.name}", options, dtype) for dtype in chosen]


def chained(form: str) -> Workload:
    return replace(standard(form, "chained"), chained=True)


def each_axis(form: str) -> list[Workload]:
    return [standard(form, "first-axis"), standard(form, "last-axis", Options(axis=1))]
