"""Buffers, and strided views of them."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import numpy.typing as npt

from golden import data
from golden.dtypes import BOOL, SIGNED, Bits, Dtype, Number

Shape = tuple[int, ...]
Places = npt.NDArray[np.int64]


@dataclass(eq=False)
class Buffer:
    """Holds `pattern` repeated to `length`; or zeros with `patches`; or, with neither, poison."""

    dtype: Dtype
    length: int
    pattern: Bits | None = None
    patches: dict[int, Bits] = field(default_factory=dict)

    def at(self, offsets: Places) -> Bits:
        if self.pattern is not None:
            return np.asarray(self.pattern[offsets % len(self.pattern)])
        bits = np.zeros(offsets.shape, np.uint64)
        for start, patch in self.patches.items():
            inside = (offsets >= start) & (offsets < start + len(patch))
            bits[inside] = patch[offsets[inside] - start]
        return bits


@dataclass(frozen=True)
class Tensor:
    buffer: Buffer
    shape: Shape
    strides: Shape  # In elements, as is the offset.
    offset: int = 0
    needs_grad: bool = False

    @property
    def dtype(self) -> Dtype:
        return self.buffer.dtype

    @property
    def count(self) -> int:
        return math.prod(self.shape)

    @property
    def is_dense(self) -> bool:
        return self.strides == dense_strides(self.shape)

    @property
    def last_offset(self) -> int:
        """That of its last element in row-major order."""
        return self.offset + sum(
            [(n - 1) * s for n, s in zip(self.shape, self.strides, strict=True)]
        )

    def offsets(self) -> Places:
        offsets = np.array(self.offset, np.int64)
        for length, stride in zip(self.shape, self.strides, strict=True):
            offsets = np.add.outer(offsets, np.arange(length, dtype=np.int64) * stride)
        return np.asarray(offsets)

    def bits(self) -> Bits:
        pattern = self.buffer.pattern
        if pattern is not None and self.is_dense and self.offset == 0:
            return np.resize(pattern, self.shape)
        return self.buffer.at(self.offsets())

    def number(self) -> Number:
        return self.dtype.decode(int(self.bits().item()))

    def view(self, shape: Shape, strides: Shape, offset: int = 0) -> "Tensor":
        """Another view of the same buffer."""
        return replace(self, shape=shape, strides=strides, offset=offset)


class Fixed(Tensor):
    """Its buffer's pattern never changes, so its elements are a view that is made once."""

    @functools.cached_property
    def _bits(self) -> Bits:
        pattern = self.buffer.pattern
        assert pattern is not None
        if not self.count:
            return np.zeros(self.shape, np.uint64)
        whole = np.tile(pattern, -(-self.buffer.length // len(pattern)))
        strides = [whole.itemsize * stride for stride in self.strides]
        return np.ndarray(self.shape, np.uint64, whole, whole.itemsize * self.offset, strides)

    def bits(self) -> Bits:
        return self._bits


def fixed(view: Tensor) -> Fixed:
    return Fixed(view.buffer, view.shape, view.strides, view.offset, view.needs_grad)


def dense_strides(shape: Shape) -> Shape:
    return tuple(math.prod(max(1, n) for n in shape[axis + 1 :]) for axis in range(len(shape)))


def repeating(dtype: Dtype, shape: Shape, pattern: Bits) -> Tensor:
    """A row-major tensor whose elements cycle through `pattern`."""
    length = max(1, math.prod(shape))
    buffer = Buffer(dtype, length, np.resize(pattern, max(1, min(length, pattern.size))))
    return Tensor(buffer, shape, dense_strides(shape))


def dense(dtype: Dtype, bits: Bits) -> Tensor:
    return repeating(dtype, bits.shape, bits)


def literal(dtype: Dtype, numbers: Sequence[Number], shape: Shape | None = None) -> Tensor:
    shape = (len(numbers),) if shape is None else shape
    return repeating(dtype, shape, data.patterns(dtype, numbers))


def ordinary(dtype: Dtype, shape: Shape, seed: str) -> Tensor:
    return repeating(dtype, shape, data.ordinary(dtype, data.PERIOD, seed))


def small_values(dtype: Dtype, shape: Shape, seed: str = "x") -> Tensor:
    """Values on which every step of 3 * x + 2 and of x * x is exact, even in bfloat16 and int8."""
    if dtype == BOOL:
        return repeating(dtype, shape, data.ordinary(dtype, data.PERIOD, seed))
    values = (2 + data.below(10, data.PERIOD, seed)).astype(np.float64)
    if dtype.is_float or dtype in SIGNED:
        values *= data.signs(data.PERIOD, seed)
    return repeating(dtype, shape, dtype.from_reals(values / 4 if dtype.is_float else values))


def blank(dtype: Dtype, shape: Shape) -> Tensor:
    """Room for an output."""
    return Tensor(Buffer(dtype, max(1, math.prod(shape))), shape, dense_strides(shape))
