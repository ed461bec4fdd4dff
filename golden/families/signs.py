"""What signbit, negative and abs share."""

from collections.abc import Iterator

import numpy as np

from golden import data
from golden.case import Case, case
from golden.dtypes import BOOL, FLOATS, SIGNED, Bits, Dtype, Flags
from golden.generic import loops
from golden.model import Operands
from golden.operation import Operation
from golden.tensor import repeating


def is_negative(o: Operands) -> Flags:
    return np.asarray(o.dtype.sign_bits(o.bits("x")) & (o.dtype.is_float or o.dtype in SIGNED))


def negated(dtype: Dtype, bits: Bits) -> Bits:
    if dtype.is_float:
        return np.asarray(bits ^ np.uint64(dtype.sign))
    with np.errstate(over="ignore"):
        return dtype.from_integers(-dtype.to_integers(bits))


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
