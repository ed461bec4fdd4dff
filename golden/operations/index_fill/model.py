"""What index_fill and its gradient must give."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from golden import sums
from golden.call import (
    Argument,
    Call,
    Expected,
    RefusedError,
    make_call,
    refusal,
    refused,
    unspecified,
)
from golden.dtypes import BOOL, INT32, INT64, Bits, Dtype, Flags, Number
from golden.tensor import Tensor

Index = Tensor | list[int] | tuple[int, ...]


@dataclass(frozen=True)
class Fill:
    """The arguments of a call. Cases derive from one another by replacing one."""

    x: Argument
    axis: Tensor | int
    index: Index
    value: Tensor | Number

    def but(self, **changes: Argument) -> "Fill":
        return replace(self, **changes)  # type: ignore[arg-type]

    @property
    def tensor(self) -> Tensor:
        if not isinstance(self.x, Tensor):
            raise RefusedError("tensor.argument")
        return self.x


def _axis(axis: Tensor | int, rank: int, relies: set[str]) -> int:
    if isinstance(axis, Tensor):
        relies.add("index_fill.forms")
        axis = int(axis.number())
    if rank == 0:
        raise RefusedError("index_fill.edge")
    if not -rank <= axis < rank:
        raise RefusedError("index_fill.axis")
    return axis


def _indices(index: Index, relies: set[str]) -> list[int]:
    if not isinstance(index, Tensor) or index.dtype != INT64:
        relies.add("index_fill.forms")
    if not isinstance(index, Tensor):
        return list(index)
    if index.dtype not in (INT32, INT64) or len(index.shape) != 1:
        raise RefusedError("index_fill.forms" if index.shape else "index_fill.edge")
    return [int(each) for each in index.dtype.to_integers(index.bits())]


def _filled(fill: Fill, relies: set[str]) -> Flags:
    x = fill.tensor
    axis = _axis(fill.axis, len(x.shape), relies)
    indices, length = _indices(fill.index, relies), x.shape[axis]
    if not all(-length <= each < length for each in indices):
        raise RefusedError("index_fill.bounds" if x.count else "index_fill.edge")
    filled = np.zeros(x.shape, np.bool_)
    np.moveaxis(filled, axis, 0)[indices] = True
    return filled


def _value_bits(value: Tensor | Number, dtype: Dtype, relies: set[str]) -> int:
    if isinstance(value, Tensor):
        if value.shape:
            raise RefusedError("index_fill.edge" if value.count == 1 else "index_fill.forms")
        if value.dtype != dtype or dtype.has_nan(value.bits()):
            relies.add("index_fill.convert")
        if value.dtype == dtype:
            return int(value.bits())
        value = value.number()
    bits = dtype.encode(value)
    if bits is None:
        raise RefusedError("index_fill.convert")
    if dtype.decode(bits) != value:
        relies.add("index_fill.convert")
    if type(value) is not (bool if dtype == BOOL else float if dtype.is_float else int):
        relies.add("index_fill.forms")
    return bits


def _kept_bits_rely_on(dtype: Dtype, bits: Bits) -> set[str]:
    relies = {"tensor.subnormal"} if dtype.has_subnormal(bits) else set()
    return relies | ({"index_fill.edge"} if dtype.has_payload(bits) else set())


def index_fill(operation: str, fill: Fill, into: Sequence[Tensor] = ()) -> Call:
    relies = {"index_fill.forms"} if isinstance(fill.value, Tensor) else set()
    try:
        x, filled = fill.tensor, _filled(fill, relies)
        value = _value_bits(fill.value, x.dtype, relies)
    except RefusedError as error:
        return refusal(operation, vars(fill), error.clause)
    bits = np.where(filled, np.uint64(value), x.bits())
    relies |= _kept_bits_rely_on(x.dtype, bits)
    is_own_bits = isinstance(fill.value, Tensor) and fill.value.dtype == x.dtype
    is_nan = math.isnan(x.dtype.decode(value))
    rule = "signed" if is_nan and not is_own_bits else "bits"
    result = Expected("out", x.dtype, bits, rule, inputs=("x",))
    return make_call(operation, vars(fill), [result], relies, into)


def index_fill_grad(
    fill: Fill, dout: Tensor, rule: str = "value", into: Sequence[Tensor] = ()
) -> Call:
    arguments = {**vars(fill), "dout": dout}
    relies: set[str] = set()
    try:
        x, filled = fill.tensor, _filled(fill, relies)
        _value_bits(fill.value, x.dtype, relies)
        if (dout.shape, dout.dtype) != (x.shape, x.dtype):
            raise RefusedError("grad.argument")
    except RefusedError:
        gradients = []
        if isinstance(fill.x, Tensor):
            gradients = [unspecified("dx", dout.dtype, fill.x.shape)]
            if isinstance(fill.value, Tensor):
                gradients.append(unspecified("dvalue", dout.dtype, ()))
        return refused(make_call("index_fill_grad", arguments, gradients, ()), "grad.argument")

    dtype, bits = x.dtype, dout.bits()
    relies |= _kept_bits_rely_on(dtype, bits)
    dx = np.where(filled, np.uint64(0), bits)
    results = [Expected("dx", dtype, dx, "bits" if rule == "bits" else "value", ("dout",))]
    if isinstance(fill.value, Tensor):
        results.append(sums.total(rule)("dvalue", dtype, bits[filled].reshape(1, -1), ()))
    return make_call("index_fill_grad", arguments, results, relies, into)
