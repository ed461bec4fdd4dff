"""What apply must give, with the generator's own copy of the function catalogue."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from golden.call import Argument, Call, Expected, Function, make_call, refusal, unspecified
from golden.dtypes import BOOL, Bits, Dtype
from golden.tensor import Tensor


def _results(f: Function, dtype: Dtype, bits: Bits) -> Bits:
    if f.name == "identity":
        return bits
    if f.name == "previous":
        return np.concatenate([bits.ravel()[:1], bits.ravel()[:-1]]).reshape(bits.shape)
    if f.name in ("counter", "fail"):
        counts = np.arange(bits.size).reshape(bits.shape) % (2 if dtype == BOOL else 101)
        return dtype.from_reals(counts.astype(np.float64))
    if not dtype.is_float:
        whole = dtype.to_integers(bits)
        return dtype.from_integers(3 * whole + 2 if f.name == "affine" else whole * whole)
    real = dtype.to_reals(bits)
    return dtype.from_reals(3 * real + 2 if f.name == "affine" else real * real)


def apply(operation: str, x: Argument, f: Function, into: Sequence[Tensor] = ()) -> Call:
    """For clauses that hold whether f gets elements, blocks or the whole tensor."""
    arguments = {"x": x, "f": f}
    if not isinstance(x, Tensor):
        return refusal(operation, arguments, "tensor.argument")
    if x.needs_grad:
        return refusal(operation, arguments, "apply.no-grad")
    if f.name == "fail":
        call = make_call(operation, arguments, [unspecified("out", x.dtype, x.shape)], ())
        return replace(call, expect="failure")
    bits = _results(f, x.dtype, x.bits())
    relies = {"tensor.subnormal"} if x.dtype.has_subnormal(bits) else set()
    relies |= {"apply.exact"} if x.dtype.has_nan(bits) else set()
    return make_call(
        operation, arguments, [Expected("out", x.dtype, bits, "bits", ("x",))], relies, into
    )


def apply_fresh(operation: str, x: Tensor, f: Function) -> Call:
    """As apply(), and the result must not be x's memory."""
    (output,) = apply(operation, x, f).outputs
    return make_call(operation, {"x": x, "f": f}, [replace(output.expected, fresh=True)], ())


def apply_in_order(operation: str, x: Tensor, f: Function) -> Call:
    """For apply.order. `fail` fails at the call whose number, from 1, is its parameter."""
    fails = f.name == "fail" and f.parameter <= x.count
    bits = _results(f, x.dtype, x.bits())
    result = Expected("out", x.dtype, bits, "bits", ("x",))
    if fails and operation == "apply":
        result = unspecified("out", x.dtype, x.shape)
    elif fails:
        reached = np.arange(x.count).reshape(x.shape) < f.parameter - 1
        result = replace(result, bits=np.where(reached, bits, x.bits()))
    call = make_call(operation, {"x": x, "f": f}, [result], ())
    if fails:
        return replace(call, expect="failure", function_calls=f.parameter)
    return replace(call, function_calls=x.count)
