"""What a workload is, and what all are made from."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from golden.builder.splitmix import sequence
from golden.call import Argument, Call, pending, pending_call
from golden.dtypes import BOOL, INT64, UINT8, Dtype
from golden.operation import Operation
from golden.tensor import Buffer, Places, Shape, Tensor, blank, dense_strides

LINE = 64  # Bytes of a cache line.
PERIOD = 65521  # A prime, and too long for a branch predictor to learn.


@dataclass(frozen=True)
class Traffic:
    """The least that a call must move, in bytes of whole cache lines."""

    read: int
    written: int = 0
    updated: int = 0  # Read, and written back to the same place.


@dataclass(frozen=True)
class Task:
    operation: Operation
    form: str
    dtype: Dtype
    size: int  # Of an operand, in bytes.
    is_large: bool  # Its operands must not be found in the cache.

    @property
    def is_gradient(self) -> bool:
        return self.form == self.operation.signature.gradient

    @property
    def is_in_place(self) -> bool:
        return self.form == self.operation.signature.in_place


@dataclass(frozen=True)
class Timed:
    arguments: dict[str, Argument]
    traffic: Traffic
    turns: int = 1  # So many indices lie in one buffer, and take turns.


@dataclass(frozen=True)
class Workload:
    form: str
    what: str
    dtype: Dtype
    build: Callable[[Task], Timed]
    swept: bool = False  # It is also timed over a range of sizes.
    chained: bool = False  # The next call reads the result, as its first argument.


def values(dtype: Dtype, shape: Shape, seed: int, are_terms: bool = False) -> Tensor:
    """Whole numbers from -40 to 40, but not 0. Terms are -1, 0 or 1, so that sums are exact."""
    draws = (sequence(seed, PERIOD) >> np.uint64(1)).astype(np.int64)
    sizes, signs = draws // 2 % 2 if are_terms else 1 + draws // 2 % 40, draws % 2
    numbers = signs if dtype == BOOL else sizes * (1 - 2 * signs)
    pattern = (
        dtype.from_reals(numbers.astype(np.float64))
        if dtype.is_float
        else dtype.from_integers(numbers)
    )
    return Tensor(Buffer(dtype, max(1, math.prod(shape)), pattern), shape, dense_strides(shape))


def index(positions: Places, shape: Shape) -> Tensor:
    buffer = Buffer(INT64, positions.size, positions.astype(np.uint64).ravel())
    return Tensor(buffer, shape, dense_strides(shape))


def distinct(lines: int, length: int, count: int) -> Places:
    """Each line has `count` positions below `length`, in a random order of its own."""
    every, own = np.tile(np.arange(length), (lines, 1)), np.arange(lines)
    draws = sequence(0, lines * count).reshape(lines, count)
    for i in range(count):
        other = i + (draws[:, i] % np.uint64(length - i)).astype(np.intp)
        every[own, i], every[own, other] = every[own, other], every[own, i]
    return every[:, :count]


def matrix(count: int) -> tuple[int, int]:
    """The squarest of that many elements whose rows have a power of two."""
    columns = 1 << math.isqrt(count - 1).bit_length()
    return count // columns, columns


def whole_lines(size: int) -> int:
    return -(-size // LINE) * LINE


def span(view: Tensor) -> int:
    """The bytes of the cache lines from its first element to its last."""
    width = view.dtype.width
    return whole_lines((view.last_offset + 1) * width) - view.offset * width // LINE * LINE


def touched(x: Tensor, axis: int, positions: Places) -> int:
    """The bytes of the cache lines that a matrix of indices names in a row-major matrix."""
    rows = np.arange(len(positions))[:, None] if axis else positions
    columns = positions if axis else np.arange(positions.shape[1])
    lines = np.zeros(span(x) // LINE, np.bool_)
    lines[(rows * x.shape[1] + columns) * x.dtype.width // LINE] = True
    return LINE * int(lines.sum())


def call_of(task: Task, timed: Timed) -> Call:
    """The reference gives its results, since the model would take long over so many."""
    signature, arguments = task.operation.signature, timed.arguments
    x = arguments["x"]
    assert isinstance(x, Tensor)
    if task.is_gradient:
        leaves = {name: arguments[name] for name in signature.differentiable}
        outputs = [
            pending(f"d{name}", blank(x.dtype, leaf.shape), "value")
            for name, leaf in leaves.items()
            if isinstance(leaf, Tensor)
        ]
        return pending_call(task.form, arguments, outputs)
    out = blank(signature.result_dtype(arguments, x.dtype), task.operation.result_shape(arguments))
    if signature.named("function"):  # The frameworks give the result x's layout.
        out = replace(out, strides=x.strides)
    return pending_call(
        task.form, arguments, [pending("out", x if task.is_in_place else out, "bits")]
    )


def copy(traffic: Traffic, on_device: bool) -> Call:
    """A call of the port `limit`, which only moves that many bytes. A device copies half of them,
    and is judged on that. The host's loops have a test of their own."""
    if on_device:
        half = whole_lines((traffic.read + traffic.written + 2 * traffic.updated) // 2)
        traffic = Traffic(half, half)
    x, y = values(UINT8, (traffic.read,), 0), values(UINT8, (traffic.updated,), 1)
    out = pending("out", blank(UINT8, (traffic.written,)), "bits")
    if on_device and x.buffer.pattern is not None:
        out = replace(out, expected=replace(out.expected, bits=x.buffer.pattern, is_pending=False))
    return pending_call("copy", {"x": x, "method": 0, "y": y, "written": traffic.written}, [out])
