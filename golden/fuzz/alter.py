"""Ways to make a valid call unusual, or one that must be refused. Each gives the new argument, or
None if it does not apply."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from golden.builder import elements
from golden.call import Argument
from golden.conditions.geometry import Geometry
from golden.dtypes import ALL, BOOL, Dtype
from golden.fuzz.choices import Choices
from golden.signature import INDICES, MAY_BE_NUMBER
from golden.tensor import Shape, Tensor, repeating


def _constant(choices: Choices, dtype: Dtype, shape: Shape) -> Tensor:
    noise = np.array([choices.below(2**63)], np.uint64)
    negative = (noise & np.uint64(64)) != 0
    if dtype != BOOL and choices.one_in(3):
        return repeating(dtype, shape, elements.hard(dtype, "extreme", noise, negative))
    return repeating(dtype, shape, elements.ordinary(dtype, 0, noise, negative, False))


def _shape(choices: Choices, g: Geometry, name: str, given: Argument) -> Argument:
    """The last axis is one too long, so that it fits no other operand."""
    if not isinstance(given, Tensor) or min(given.shape[-1:], g.shape_of("x")[-1:]) < (2,):
        return None
    return _constant(choices, given.dtype, (*given.shape[:-1], given.shape[-1] + 1))


def _dtype(choices: Choices, g: Geometry, name: str, given: Argument) -> Argument:
    dtype = ALL[choices.below(len(ALL))]
    if not isinstance(given, Tensor) or dtype == given.dtype:
        return None
    return _constant(choices, dtype, given.shape)


def _range(choices: Choices, g: Geometry, name: str, given: Argument) -> Argument:
    """An axis or an index is out of range, or a number is any at all."""
    role, is_below = g.signature.roles[name], choices.below(2)
    if role == "axis":
        return -len(g.shape) - 1 if is_below else len(g.shape)
    if role in INDICES and isinstance(given, Tensor) and given.count:
        length, pattern = g.shape[g.axis], np.array(given.buffer.pattern)
        bad = np.array(-length - 1 if is_below else length + choices.below(200))
        place = np.dot(given.strides, np.unravel_index(choices.below(given.count), given.shape))
        pattern[(given.offset + place) % len(pattern)] = given.dtype.from_integers(bad)
        return replace(given, buffer=replace(given.buffer, pattern=pattern))
    if role not in MAY_BE_NUMBER or isinstance(given, Tensor):
        return None
    whole, scale = choices.below(2**63) * (-1 if is_below else 1), choices.below(164)
    return whole >> scale if scale < 64 else math.ldexp(whole, scale - 154)


def _rank(choices: Choices, g: Geometry, name: str, given: Argument) -> Argument:
    return given.view((1, 1), (1, 1), given.offset) if isinstance(given, Tensor) else None


def _needs_grad(choices: Choices, g: Geometry, name: str, given: Argument) -> Argument:
    is_float = isinstance(given, Tensor) and given.dtype.is_float
    return replace(given, needs_grad=True) if isinstance(given, Tensor) and is_float else None


ALTERATIONS: dict[str, Callable[[Choices, Geometry, str, Argument], Argument]] = {
    "shape": _shape,
    "dtype": _dtype,
    "range": _range,
    "rank": _rank,
    "needs-grad": _needs_grad,
    # The argument stays, and a gradient that is not a sum is compared bit for bit.
    "bits": lambda choices, g, name, given: given,
}
