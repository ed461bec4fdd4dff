"""What copysign and its gradient must give."""

import math
from collections.abc import Sequence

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
from golden.dtypes import ALL, BFLOAT16, SIGNED, Bits, Flags, Number
from golden.tensor import Shape, Tensor


def _check(x: Argument, y: Tensor | Number) -> tuple[Tensor, Shape]:
    if not isinstance(x, Tensor):
        raise RefusedError("tensor.argument")
    if not isinstance(y, Tensor):
        y = x
    if x.dtype not in ALL or y.dtype not in ALL:
        raise RefusedError("copysign.dtype")
    if x.dtype != y.dtype:
        raise RefusedError("copysign.mixed")
    try:
        return x, np.broadcast_shapes(x.shape, y.shape)
    except ValueError:
        raise RefusedError("copysign.broadcast") from None


def _is_negative(y: Tensor | Number) -> Flags:
    if isinstance(y, Tensor):
        return y.dtype.sign_bits(y.bits())
    return np.array(math.copysign(1, y) < 0)


def _relies(x: Tensor, y: Tensor | Number) -> set[str]:
    dtype, is_number = x.dtype, not isinstance(y, Tensor)
    relies = set()
    if not dtype.is_float:
        relies |= {"copysign.integer", "copysign.dtype"}
    if dtype == BFLOAT16 and is_number:
        relies.add("copysign.dtype")
    if any(isinstance(each, Tensor) and dtype.has_payload(each.bits()) for each in (x, y)):
        relies.add("copysign.payload")
    if dtype in SIGNED and np.any(x.bits() == np.uint64(dtype.sign)):
        relies.add("copysign.integer-edge")
    if not dtype.is_float and not isinstance(y, Tensor):
        cast = dtype.encode(y)
        if cast is None or dtype.decode(cast) != y or _is_negative(y) != (y < 0):
            relies.add("copysign.integer-edge")
    return relies


def _with_sign(x: Tensor, negative: Flags) -> Bits:
    dtype = x.dtype
    if dtype.is_float:
        magnitude = dtype.magnitude(x.bits())
        return np.where(negative, magnitude + np.uint64(dtype.sign), magnitude)
    if dtype not in SIGNED:
        return np.where(negative, x.bits(), x.bits())
    with np.errstate(over="ignore"):
        size = np.abs(dtype.to_integers(x.bits()))
        return dtype.from_integers(np.where(negative, -size, size))


def copysign(operation: str, x: Argument, y: Tensor | Number, into: Sequence[Tensor] = ()) -> Call:
    arguments = {"x": x, "y": y}
    try:
        x, shape = _check(x, y)
    except RefusedError as error:
        return refusal(operation, arguments, error.clause)
    if operation == "copysign_" and shape != x.shape:
        return refusal(operation, arguments, "copysign.broadcast")
    relies = _relies(x, y)
    bits = _with_sign(x, _is_negative(y))
    rule = "signed" if x.dtype.has_nan(bits) and "copysign.payload" not in relies else "bits"
    result = Expected("out", x.dtype, bits, rule, inputs=("x", "y"))
    return make_call(operation, arguments, [result], relies, into)


def _gradient_terms(x: Tensor, y: Tensor | Number, dout: Tensor) -> tuple[Bits, set[str]]:
    dtype, x_bits, dout_bits = x.dtype, x.bits(), dout.bits()
    flips = dtype.sign_bits(x_bits) != _is_negative(y)
    at_zero, is_finite = dtype.magnitude(x_bits) == 0, dtype.is_finite(x_bits)
    terms = np.where(flips, dout_bits ^ np.uint64(dtype.sign), dout_bits)
    terms = np.where(at_zero, np.uint64(0), np.where(is_finite, terms, np.uint64(dtype.nan)))

    operands = [x_bits, dout_bits, *([y.bits()] if isinstance(y, Tensor) else [])]
    relies = _relies(x, y)
    if np.any(at_zero | ~is_finite):
        relies.add("copysign.grad-edge")
    if np.any(at_zero & ~dtype.is_finite(dout_bits)) or dtype.has_payload(dout_bits):
        relies.add("copysign.grad-bits")
    if any(dtype.has_subnormal(each) for each in operands):
        relies.add("tensor.subnormal")
    return terms, relies


def copysign_grad(
    x: Argument, y: Tensor | Number, dout: Tensor, rule: str = "value", into: Sequence[Tensor] = ()
) -> Call:
    arguments = {"x": x, "y": y, "dout": dout}
    try:
        x, shape = _check(x, y)
        if (dout.shape, dout.dtype) != (shape, x.dtype):
            raise RefusedError("grad.argument")
    except RefusedError:
        gradients = [
            unspecified(name, each.dtype, each.shape)
            for name, each in (("dx", x), ("dy", y))
            if isinstance(x, Tensor) and isinstance(each, Tensor)
        ]
        return refused(make_call("copysign_grad", arguments, gradients, ()), "grad.argument")

    dtype = x.dtype
    terms, relies = _gradient_terms(x, y, dout)
    if terms.size == x.count:
        results = [Expected("dx", dtype, terms.reshape(x.shape), rule, ("x", "y", "dout"))]
    else:
        results = [sums.total(rule)("dx", dtype, sums.as_rows(terms, x.shape), x.shape)]
    if isinstance(y, Tensor):
        results.append(Expected("dy", dtype, np.zeros(y.shape, np.uint64), "value", ("y",)))
    return make_call("copysign_grad", arguments, results, relies, into)
