"""index_fill's workloads: a share of the slices along each axis."""

import functools

import numpy as np

from golden.call import Argument
from golden.dtypes import FLOAT16, FLOAT32, INT8, Dtype
from golden.tensor import Shape
from golden.workloads.workload import (
    LINE,
    Task,
    Timed,
    Traffic,
    Workload,
    distinct,
    index,
    matrix,
    span,
    values,
)


def _build(place: str, percent: int, task: Task) -> Timed:
    dtype, axis = task.dtype, int(place != "first")
    rows, columns = matrix(task.size // dtype.width)
    outer, inner = matrix(rows)
    shape: Shape = (outer, columns, inner) if place == "middle" else (rows, columns)
    x, length = values(dtype, shape, 0), shape[axis]
    count = max(1, length * percent // 100)
    # In place, the calls on a large tensor take turns to go over all of it.
    turns = length // count if task.is_in_place and task.is_large else 1
    positions = distinct(1, length, turns * count)[0]
    at = index(positions, (count,))
    arguments: dict[str, Argument] = {"x": x, "axis": axis, "index": at}
    if task.is_gradient:
        arguments |= {"value": values(dtype, (), 2), "dout": values(dtype, shape, 3, True)}
        return Timed(arguments, Traffic(span(x) + span(at), span(x)))

    # A line that is filled whole is only written. In place, one that is not touched costs nothing.
    per_line = LINE // dtype.width
    step = min(per_line, x.strides[axis])
    selected = np.isin(np.arange(length), positions[:count]).repeat(x.strides[axis] // step)
    lines = selected.reshape(-1, per_line // step)
    each = LINE * x.count // (length * x.strides[axis])
    whole, touched = each * int(lines.all(axis=1).sum()), each * int(lines.any(axis=1).sum())
    traffic = Traffic(span(at) + span(x) - whole, span(x))
    if task.is_in_place:
        traffic = Traffic(span(at), whole, touched - whole)
    return Timed(arguments | {"value": 99.0 if dtype.is_float else 99}, traffic, turns)


def _workload(form: str, place: str, percent: int, dtype: Dtype) -> Workload:
    what = f"{place}-axis-{percent}pc-{dtype.name}"
    swept = (form, what) == ("index_fill", "last-axis-25pc-float32")
    return Workload(form, what, dtype, functools.partial(_build, place, percent), swept)


_FORWARD = ("index_fill", "index_fill_")
WORKLOADS = [
    _workload(form, place, percent, dtype)
    for form in (*_FORWARD, "index_fill_grad")
    for dtype in ((FLOAT32, FLOAT16, INT8) if form in _FORWARD else (FLOAT32,))
    for place in ("first", "middle", "last")
    for percent in ((1, 25, 90) if form in _FORWARD and dtype == FLOAT32 else (25,))
]
