"""The sizes, ranks and layouts that every operation is put through, and the dtypes for each."""

from collections.abc import Iterator, Sequence

from golden.data import PERIOD
from golden.dtypes import FLOAT32, Dtype
from golden.tensor import Shape

# Both sides of every likely vector width, block size and threading threshold.
_POWERS = [2**exponent for exponent in (2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 15, 16)]
_BOUNDARIES = [2, *(power + step for power in _POWERS for step in (-1, 0, 1)), 48, 96, 100003]
_IN_EVERY_DTYPE = (1, 7, 33, 80, 255, 1025, 65537, 2**20 + 3)

# These leave no tail, for vectors of 4 elements, of up to 128, and for blocks of up to 2048.
_WHOLE_BLOCKS = (20, 384, 6144)

# Past float32's whole numbers, and past any last-level cache.
HUGE = 2**24 + 43

# Past 16 bits and a GPU grid's second dimension. It is whole periods, so that results repeat.
LONG_AXIS = 67 * PERIOD

# So many rows of one period have more than 2^31 elements.
MANY_ROWS = 2**31 // PERIOD + 8

EMPTY_SHAPES: tuple[Shape, ...] = ((0,), (0, 5), (3, 0), (2, 0, 5))


def rotating(dtypes: Sequence[Dtype], turn: int) -> Dtype:
    return dtypes[turn % len(dtypes)]


def one_of_each_width(dtypes: Sequence[Dtype], turn: int) -> list[Dtype]:
    widths = sorted({dtype.width for dtype in dtypes})
    return [rotating([each for each in dtypes if each.width == width], turn) for width in widths]


def lengths(dtypes: Sequence[Dtype], turn: int = 0) -> Iterator[tuple[Dtype, int]]:
    """A few lengths in every dtype, and every boundary in one. Two in three of those are floats,
    because only they give core cases for every operation."""
    for dtype in dtypes:
        yield from ((dtype, length) for length in _IN_EVERY_DTYPE)
    floats = [dtype for dtype in dtypes if dtype.is_float]
    others = [dtype for dtype in dtypes if not dtype.is_float] or floats
    rest = [length for length in _BOUNDARIES if length not in _IN_EVERY_DTYPE]
    for i, length in enumerate(rest, turn):
        yield rotating(floats, i) if i % 3 else rotating(others, i // 3), length
    yield FLOAT32, HUGE
    for dtype in dtypes:
        yield from ((dtype, length) for length in _WHOLE_BLOCKS)
    yield from ((dtype, 2**18) for dtype in one_of_each_width(dtypes, turn + 1))


def shape_of_rank(rank: int) -> Shape:
    """Neighbouring axes differ in length, and past rank 8 most have length 1."""
    shape = (3, 2, 4, 3, 2, 3, 2, 5)[-min(rank, 8) :]
    return (*shape[:1], *(1,) * (rank - 8), *shape[1:])


def label(shape: Shape) -> str:
    return "x".join(map(str, shape)) or "0d"
