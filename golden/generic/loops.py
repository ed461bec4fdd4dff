"""The same data in each loop of a fast kernel. The covering arrays miss these, because a dtype, a
hard value, a size and a layout are four conditions."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from golden import data, layouts
from golden.case import Case, case
from golden.dtypes import BFLOAT16, BOOL, FLOAT32, INT8, Bits, Dtype
from golden.operation import Operation
from golden.signature import DATA
from golden.tensor import Tensor, repeating

THREADED = 2**16 + 3


def _example(operation: Operation, dtype: Dtype, count: int) -> dict[str, Any]:
    """The result has an odd number of elements, `count` or a few more."""
    if not operation.has_index:
        return operation.example(dtype, (count | 1,))
    return operation.example(dtype, (-(-count // (3 if operation.signature.gathers else 5)) | 1, 5))


def edges(dtype: Dtype) -> dict[str, Bits]:
    """The hard values that core clauses rule. A port that spoils NaNs still gets the others."""
    if not dtype.is_float:
        return {} if dtype == BOOL else {"edges": data.fragile(dtype)}
    groups = (data.zeros, data.infinities, data.subnormals, data.normals)
    return {
        "edges": np.concatenate([group(dtype) for group in groups]),
        "nans": np.concatenate([data.nans(dtype), data.normals(dtype)]),
    }


def in_each_loop(
    operation: Operation, form: str, clause: str, dtype: Dtype, groups: dict[str, Bits]
) -> Iterator[Case]:
    """Every data operand cycles through a group's patterns, and so does dout if `form` has one."""
    signature = operation.signature
    for what, bits in groups.items():
        pattern = np.resize(bits, len(bits) | 1)
        for loop, count in (("vectors", 211), ("gapped", 211), ("threads", THREADED)):
            operands = operation.with_elements(_example(operation, dtype, count), pattern)
            if form == signature.gradient:
                operands |= dict.fromkeys(signature.named("value"), 1.0)
                shape = operation.result_shape(operands)
                operands["dout"] = repeating(dtype, shape, np.resize(bits, len(pattern) + 2))
            for name in {*signature.named(*DATA), "dout"} & set(operands):
                if loop == "gapped":
                    operands[name] = layouts.arrange(operands[name], loop)
            yield case(clause, dtype, f"{what}-in-{loop}", operation.call(form, operands))


def _flipped(tensor: Tensor) -> Tensor:
    flip = np.uint64(1 if tensor.dtype == BOOL else tensor.dtype.sign)
    assert tensor.buffer.pattern is not None
    return repeating(tensor.dtype, tensor.shape, tensor.buffer.pattern ^ flip)


def _long(operation: Operation, form: str, dtype: Dtype, count: int) -> Case:
    """In place, an element that one call leaves as it is changes in the other."""
    signature, operands = operation.signature, _example(operation, dtype, count)
    calls = [operation.call(form, operands)]
    if form == signature.in_place:
        flipped = {name: _flipped(operands[name]) for name in ("x", *signature.named("mask"))}
        calls.append(operation.call(form, operands | flipped))
    return case("tensor.size", dtype, f"odd-from-{count}", *calls)


def cases(operation: Operation) -> Iterator[Case]:
    signature = operation.signature
    for form, dtype in operation.forms_and_dtypes():
        yield _long(operation, form, dtype, THREADED)
        if form != signature.gradient and dtype in (INT8, BFLOAT16):
            yield _long(operation, form, dtype, 2**20 + 3)
    operands = _example(operation, FLOAT32, THREADED)
    (output,) = operation.call(signature.plain, operands).outputs
    call = operation.call(signature.plain, operands, "", [layouts.arrange(output.view, "offset")])
    yield case("tensor.layout", FLOAT32, "out-offset-threads", call)
