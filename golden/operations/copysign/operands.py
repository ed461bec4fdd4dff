"""Operands that the forward and the gradient cases both use."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from golden import data
from golden.dtypes import SIGNED, Bits, Dtype, Number
from golden.layouts import arrange
from golden.tensor import Shape, Tensor, dense, ordinary, repeating

NUMBERS: dict[str, Number] = {
    "positive": 2.5,
    "negative": -2.5,
    "zero": 0.0,
    "minus-zero": -0.0,
    "tiny": 1e-300,
    "minus-tiny": -1e-300,
    "minus-huge": -1e300,
    "minus-inf": -math.inf,
    "nan": math.copysign(math.nan, 1),
    "minus-nan": math.copysign(math.nan, -1),
    "int-zero": 0,
    "int-negative": -3,
    "int-2^31": 2**31,
    "int-lowest": -(2**63),
    "true": True,
    "false": False,
}

NO_BROADCAST: tuple[tuple[Shape, Shape, Shape], ...] = (
    # x, a y that fits, and one that does not
    ((2, 3), (3,), (2,)),
    ((2, 3), (2, 3), (3, 2)),
    ((6,), (6,), (3,)),
    ((4,), (4,), (8,)),
    ((2, 3, 4), (2, 3, 4), (3, 3, 4)),
    ((2, 3), (2, 3), (0, 3)),
    ((0, 3), (1, 3), (1, 2)),
)


def pair(dtype: Dtype, x_shape: Shape, y_shape: Shape, seed: str = "") -> tuple[Tensor, Tensor]:
    """Ordinary x and y. Their signs differ at the first and the last element, so that skipping
    either shows even in place."""
    x = ordinary(dtype, x_shape, f"x{seed}")
    pattern = data.ordinary(dtype, data.PERIOD, f"y{seed}")
    if dtype.is_float or dtype in SIGNED:
        x_negative = dtype.sign_bits(data.ordinary(dtype, data.PERIOD, f"x{seed}"))
        for at_x, at_y in ((0, 0), (x.count - 1, math.prod(y_shape) - 1)):
            opposite = 9 if x_negative[at_x % data.PERIOD] else -9
            pattern[at_y % data.PERIOD] = data.patterns(dtype, [opposite])[0]
    return x, repeating(dtype, y_shape, pattern)


def paths(dtype: Dtype, xs: Bits, ys: Bits) -> Iterator[tuple[str, Tensor, Tensor]]:
    """Every x with every y, in each arrangement that a fast kernel may give a loop of its own."""
    x_pairs, y_pairs = data.cross(xs, ys)
    period = len(x_pairs)
    for name, count in (("body", 64 * period), ("threads", 2**17 + 5)):
        yield name, repeating(dtype, (count,), x_pairs), repeating(dtype, (count,), y_pairs)

    # Rows that cannot be merged, and are all tail, or a body and a long tail.
    for name, columns in (("tails", 1), ("long-tails", 63)):
        shape = (period, columns)
        x, y = (
            dense(dtype, np.repeat(each, columns).reshape(shape)) for each in (x_pairs, y_pairs)
        )
        yield name, arrange(x, "padded"), arrange(y, "padded")

    shape = (max(19, period // 37 + 1), 37)
    x, y = repeating(dtype, shape, x_pairs), repeating(dtype, shape, y_pairs)
    yield "x-gapped", arrange(x, "gapped"), y
    tiles = (65, 67)
    x, y = repeating(dtype, tiles, x_pairs), repeating(dtype, tiles, y_pairs)
    yield "y-transposed", x, arrange(y, "transposed")

    width = 67
    x_rows = dense(dtype, np.tile(np.resize(xs, width), (len(ys), 1)))
    x_columns = dense(dtype, np.repeat(xs, width).reshape(len(xs), width))
    yield "y-column", x_rows, dense(dtype, ys.reshape(-1, 1))
    yield "y-row", x_columns, repeating(dtype, (width,), ys)


def broadcast_shapes() -> Iterator[tuple[Shape, Shape]]:
    """Every pattern of full and broadcast axes up to rank 4, a sample up to rank 8, and operands
    of unequal rank."""
    lengths = (2, 3, 2, 2, 4, 3, 2, 5)
    kinds = [(True, True), (True, False), (False, True)]
    patterns = [each for rank in range(1, 5) for each in itertools.product(kinds, repeat=rank)]
    for rank, sample in itertools.product(range(5, 9), range(5)):
        choices = data.below(2 if sample < 2 else 3, rank, f"broadcast {rank} {sample}")
        patterns.append(tuple(kinds[choice] for choice in choices))
    for pattern in dict.fromkeys(patterns):
        axes = list(zip(lengths[-len(pattern) :], pattern, strict=True))
        x_shape, y_shape = (tuple(n if full[i] else 1 for n, full in axes) for i in (0, 1))
        yield x_shape, y_shape
    for short in ((), (1,), (5,), (2, 1), (2, 5), (1, 1, 1, 1)):
        yield (3, 2, 5), short
        yield short, (3, 2, 5)
    yield from (((4, 1, 5), (4, 1, 1)), ((1, 4), (4,)), ((4,), (1, 4)), ((4, 4), (4,)))


def large_broadcast_shapes() -> Iterator[tuple[Shape, Shape]]:
    """Long and short rows, enough of them to be split over threads."""
    for rows, columns in ((20011, 4), (9001, 3), (131, 1021), (3, 21 * 1021)):
        yield (rows, columns), (columns,)
        if columns > 4:
            yield (rows, columns), (rows, 1)
    yield (5003, 4), (5003, 1)
    yield (7, 33, 65), (33, 1)
    yield (2**17 + 1,), (1,)
