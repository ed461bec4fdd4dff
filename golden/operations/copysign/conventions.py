"""Cases of edition 2 that hold whichever dtype a framework gives its result."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from golden import data
from golden.call import Call, Expected, make_call
from golden.case import Case, case
from golden.dtypes import (
    ALL,
    BFLOAT16,
    BOOL,
    FLOAT32,
    FLOATS,
    SIGNED,
    UINT8,
    Bits,
    Dtype,
    Flags,
    Number,
)
from golden.operation import Operation
from golden.operations.copysign.model import copysign
from golden.operations.copysign.operands import NUMBERS, pair
from golden.tensor import Tensor, literal, ordinary, repeating

# Two whole vectors of any width, and a tail that meets each kind of y.
LENGTH = 2 * 64 + 15


def _whole_numbers(*dtypes: Dtype) -> list[int]:
    if BOOL in dtypes:
        return [1, 0, 1, 1, 1, 0, 1]
    sizes = [5, 127, 0, 1, 64, 3, 100]
    return sizes if UINT8 in dtypes else [*sizes, -5, -127, -1, -64]


def _signs(dtype: Dtype) -> Bits:
    if not dtype.is_float:
        return data.patterns(dtype, [dtype.lowest, dtype.highest, 0, 1, max(-1, dtype.lowest)])
    groups = [data.nans(dtype), data.zeros(dtype), data.infinities(dtype), data.normals(dtype)[:2]]
    return np.concatenate([*groups, data.patterns(dtype, [-2.5])])


def _in_each_dtype(numbers: list[int], negative: Flags) -> dict[Dtype, Bits]:
    sizes = np.abs(np.array(numbers, np.float64))
    results = {
        dtype: dtype.from_reals(np.where(negative, -sizes, sizes)) for dtype in (*SIGNED, *FLOATS)
    }
    for dtype in (UINT8, BOOL):
        if all(0 <= number <= dtype.highest for number in numbers):
            results[dtype] = data.patterns(dtype, numbers)
    return results


def _promoted(operation: str, dtype: Dtype, y: Tensor | Number) -> tuple[Call, Call]:
    """A plain twin, and the call."""
    others = [y.dtype] if isinstance(y, Tensor) else []
    numbers = list(itertools.islice(itertools.cycle(_whole_numbers(dtype, *others)), LENGTH))
    if isinstance(y, Tensor):
        negative = y.dtype.sign_bits(y.bits()) & (y.dtype not in (BOOL, UINT8))
    else:
        negative = np.full(LENGTH, math.copysign(1, y) < 0)
    results = _in_each_dtype(numbers, negative)
    out = Expected("out", dtype, results[dtype], "bits", ("x", "y"), by_dtype=results)
    call = make_call(operation, {"x": literal(dtype, numbers), "y": y}, [out], ())
    return copysign(operation, *pair(FLOAT32, (7,), (7,))), replace(call, may_refuse=True)


def _promotions(operation: str) -> Iterator[Case]:
    for dtype, other in itertools.product(ALL, ALL):
        if dtype != other or not dtype.is_float:
            y = repeating(other, (LENGTH,), _signs(other))
            yield case(
                "tensor.promoted", dtype, f"with-{other.name}", *_promoted(operation, dtype, y)
            )
    for dtype in ALL:
        names = ("positive", "negative", "minus-zero", "minus-nan", "int-negative", "int-zero")
        for name in names if not dtype.is_float or dtype == BFLOAT16 else ():
            yield case("tensor.promoted", dtype, name, *_promoted(operation, dtype, NUMBERS[name]))


def cases(_: Operation) -> Iterator[Case]:
    for operation in ("copysign", "copysign_"):
        yield from _promotions(operation)
        for dtype in FLOATS:
            x = ordinary(dtype, (67,), "x")
            calls = [copysign(operation, x, flag) for flag in (False, True)]
            yield case("copysign.bool", dtype, "false-and-true", *calls)
