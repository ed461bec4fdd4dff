"""Numbers and tensors of another dtype, where an operation stores them beside x's elements."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from golden import data
from golden.call import Call, make_call
from golden.case import Case, case
from golden.dtypes import ALL, BFLOAT16, BOOL, FLOAT32, FLOAT64, INT64, Dtype, Number
from golden.model import number_type
from golden.operation import Operation
from golden.signature import STORED
from golden.tensor import Tensor, literal

SHAPE = (3, 67)


def _exact(dtype: Dtype) -> list[Number]:
    if not dtype.is_float:
        return [dtype.decode(int(each)) for each in data.fragile(dtype)]
    groups = [data.zeros(dtype), data.infinities(dtype), data.normals(dtype)]
    return [dtype.decode(int(each)) for each in np.concatenate(groups)]


def _converted(dtype: Dtype) -> list[Number]:
    """Beside each tie is a number that two roundings get wrong."""
    numbers: list[Number] = [
        True,
        2,
        0.0,
        -0.0,
        0.9,
        -0.9,
        2.5,
        126.99,
        -1.5,
        16777217.0,
        2**53 + 1,
    ]
    numbers += [math.nan, -math.nan, 1e300, -1e-300, 65519.999999, -(2**63), 2**32, 256]
    if dtype.is_float:
        half = 2.0 ** -(dtype.fraction_bits + 1)
        numbers += [1 + half, 1 + 3 * half, 1 + half + 2**-52, 2**62 + int(2**62 * half) + 1]
    return [each for each in numbers if dtype.encode(each) is not None]


def _promoted(operation: Operation, form: str, dtype: Dtype, given: Dtype | Number) -> Call:
    """The chosen numbers in any dtype, or a refusal."""
    (name,) = operation.signature.named(*STORED)
    plain = operation.example(dtype, SHAPE)
    is_bool = BOOL in (dtype, given) or isinstance(given, bool)
    own, other = ([0, 1, 0], [1]) if is_bool else ([3, 127, 0, 64, 1], [5, 100, 2])

    def operands(x_dtype: Dtype, stored: Dtype | Number) -> dict[str, Tensor | Number]:
        second = literal(stored, other, plain[name].shape) if isinstance(stored, Dtype) else stored
        return plain | {"x": literal(x_dtype, own, SHAPE), name: second}

    whole = operands(INT64, INT64 if isinstance(given, Dtype) else int(given))
    chosen = operation.call(form, whole).outputs[0].expected
    values = INT64.to_reals(chosen.bits)
    results = {each: each.from_reals(values) for each in ALL if each != BOOL or values.max() <= 1}
    out = replace(chosen, dtype=dtype, bits=results[dtype], by_dtype=results)
    return replace(make_call(form, operands(dtype, given), [out], ()), may_refuse=True)


def _promotions(operation: Operation, form: str, dtype: Dtype) -> Iterator[Case]:
    twin = operation.call(form, operation.example(FLOAT32))
    size = 1 if dtype == BOOL else 100
    givens: dict[str, Dtype | Number] = {f"with-{each.name}": each for each in ALL if each != dtype}
    for number in (True, size, float(size)):
        is_promoted = dtype == BFLOAT16 and not operation.has_index
        if is_promoted or type(number) is not number_type(dtype):
            givens[f"{type(number).__name__}-number"] = number
    for what, given in givens.items():
        yield case("tensor.promoted", dtype, what, twin, _promoted(operation, form, dtype, given))


def cases(operation: Operation) -> Iterator[Case]:
    signature = operation.signature
    for name, form, dtype in itertools.product(signature.named(*STORED), signature.forward, ALL):
        plain = operation.example(dtype, SHAPE)
        # The zeros are equal in Python, so a cache by value mixes them up.
        calls = [operation.call(form, plain | {name: number}) for number in _exact(dtype)]
        yield case(f"{signature.plain}.select", dtype, "exact-numbers", *calls)
        givens: list[Tensor | Number] = [*_converted(dtype)]
        if signature.named("value"):
            givens += [literal(other, [100.75], ()) for other in (FLOAT64, INT64) if other != dtype]
        for part in range(0, len(givens), 5):
            calls = [operation.call(form, plain | {name: each}) for each in givens[part : part + 5]]
            yield case("index_fill.convert", dtype, f"numbers-{part // 5 + 1}", *calls)
        yield from _promotions(operation, form, dtype)
