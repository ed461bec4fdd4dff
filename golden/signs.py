"""signbit, negative and abs: their models and value cases."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from golden import data
from golden.call import Expected
from golden.case import Case, case
from golden.dtypes import BOOL, FLOATS, SIGNED, Bits, Dtype, Flags
from golden.generic import loops
from golden.model import Operands, model_of
from golden.operation import Operation
from golden.tensor import repeating


def _is_negative(o: Operands) -> Flags:
    return np.asarray(o.dtype.sign_bits(o.bits("x")) & (o.dtype.is_float or o.dtype in SIGNED))


def _negated(dtype: Dtype, bits: Bits) -> Bits:
    if dtype.is_float:
        return np.asarray(bits ^ np.uint64(dtype.sign))
    with np.errstate(over="ignore"):
        return dtype.from_integers(-dtype.to_integers(bits))


def _signbit(o: Operands) -> list[Expected]:
    return [Expected("out", BOOL, np.asarray(_is_negative(o), np.uint64), "bits", ("x",))]


def _negative(o: Operands) -> list[Expected]:
    return o.moved(_negated(o.dtype, o.bits("x")), "x")


def _negative_grad(o: Operands) -> list[Expected]:
    return o.gradient("x", _negated(o.dtype, o.dout()), "dout")


def _abs(o: Operands) -> list[Expected]:
    o.relies |= {"abs.bool"} if o.dtype == BOOL else set()
    return o.moved(np.where(_is_negative(o), _negated(o.dtype, o.bits("x")), o.bits("x")), "x")


def _abs_grad(o: Operands) -> list[Expected]:
    x, dout = o.unflushed(o.bits("x")), o.dout()
    at_edge = (o.dtype.magnitude(x) == 0) | o.dtype.is_nan(x)
    terms = np.where(_is_negative(o), _negated(o.dtype, dout), dout)
    (dx,) = o.gradient("x", np.where(at_edge, np.uint64(0), terms), "x", "dout")
    if not np.any(at_edge):
        return [dx]
    o.relies.add("abs.grad-edge")
    return [dx if o.dtype.has_nan(dx.bits) else replace(dx, rule="signed")]


MODELS = {
    "signbit": model_of(_signbit),
    "negative": model_of(_negative, _negative_grad),
    "abs": model_of(_abs, _abs_grad),
}


def _clause(name: str, dtype: Dtype) -> str:
    if dtype.is_float:
        return "signbit.float" if name == "signbit" else f"{name}.sign"
    return "abs.bool" if (name, dtype) == ("abs", BOOL) else f"{name}.integer"


def _gradients(operation: Operation, form: str) -> Iterator[Case]:
    for dtype in FLOATS:
        plain = np.concatenate([data.normals(dtype), data.infinities(dtype)])
        edges = np.concatenate([data.zeros(dtype), data.nans(dtype)])
        families = {f"{operation.signature.plain}.grad": plain}
        families |= {"abs.grad-edge": edges} if form == "abs_grad" else {}
        for clause, xs in families.items():
            crossed = data.cross(xs, np.concatenate([plain, edges]))
            x, dout = (repeating(dtype, (3 * len(each),), each) for each in crossed)
            yield case(clause, dtype, "every-kind", operation.call(form, {"x": x, "dout": dout}))
            yield from loops.in_each_loop(
                operation, form, clause, dtype, {"edges": np.union1d(xs, plain)}
            )


def cases(operation: Operation) -> Iterator[Case]:
    signature = operation.signature
    for form in signature.forward:
        for dtype in signature.dtypes(form):
            clause = _clause(signature.plain, dtype)
            groups = {"many-patterns": data.many_patterns(dtype)}
            if dtype.is_float:
                every = groups["many-patterns"]
                groups["many-patterns"] = every[~dtype.is_nan(every)]
                groups |= {"zeros": data.zeros(dtype), "nans": data.nans(dtype)}
                groups["payloads"] = every[dtype.is_payload(every)]
            for what, bits in groups.items():
                call = operation.call(form, {"x": repeating(dtype, (len(bits) + 143,), bits)})
                yield case(clause, dtype, what, call)
            yield from loops.in_each_loop(operation, form, clause, dtype, loops.edges(dtype))
    if signature.gradient:
        yield from _gradients(operation, signature.gradient)
