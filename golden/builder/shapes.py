"""Draws a geometry. It makes as many choices whatever they are, so each keeps its place."""

from bisect import bisect_right
from collections.abc import Callable

from golden.conditions.geometry import Geometry, highest_bit, long_axes, lowest_bit
from golden.signature import BROADCAST, INDICES, MAY_BE_NUMBER, Signature
from golden.tensor import Shape

# Gives a number below its argument. Smaller choices make a simpler call.
Chooser = Callable[[int], int]

MOST_POSITIONS = 76000  # A line of an index is stored whole,
LONGEST_LIST = 600  # and a list as text.

# These lie on both sides of every bound between the classes of a condition.
RANKS = (0, 1, 2, 3, 4, 5, 6, 8, 9, 12)
ROWS = (1, 2, 3, 4, 7, 8, 9, 16, 19, 24, 35, 64, 67, 128, 131, 320, 1031, 4096, 4099)
ROWS_AND_LONG_ONES = (*ROWS, 65536, 66571, 1048576, 1048583)
LENGTHS = (1, 2, 3, 5, 16, 33, 131, 521, 2200, 8200, 33000, 76000, 524400, 1048600)
TILED = (32, 33, 64, 65, 128, 129)  # Whole tiles, and one more.


def _shape(choose: Chooser, least_rank: int, room: int) -> Shape:
    """The last two axes and the first are free. The others have 3 and 2 in turn, or 1."""

    def length(is_needed: bool, ascending: Shape) -> int:
        nonlocal room
        ascending = (1, *TILED) if is_tiled else ascending
        chosen = ascending[choose(bisect_right(ascending, room) if is_needed else 1)]
        room //= chosen
        return chosen

    rank = RANKS[least_rank + choose(len(RANKS) - least_rank)]
    has_long_middle, is_tiled = choose(1 + (rank > 3)), choose(5) == 4
    last, second_last = length(rank > 0, ROWS_AND_LONG_ONES), length(rank > 1, LENGTHS)
    middle = []
    for axis in range(1, rank - 2):
        middle.append(2 + axis % 2 if has_long_middle and axis < 6 and room > 2 else 1)
        room //= middle[-1]
    shape = (length(rank > 2, LENGTHS), *middle, second_last, last)
    return shape[len(shape) - rank :]


def repeated_axes(choose: Chooser, axes: int, allowed: int) -> int:
    first, last = lowest_bit(axes), highest_bit(axes)
    second = lowest_bit(axes - first)
    ways = (0, axes, axes - last, last, first, second, axes - first, first | last, axes - second)
    distinct = [way for way in dict.fromkeys(ways) if not way & ~allowed]
    return distinct[choose(len(distinct))]


def _draw_operands(choose: Chooser, g: Geometry) -> None:
    """x goes last, and supplies whatever axes and rank the other tensors lack."""
    signature, axes, supplied, has_full_rank = g.signature, g.long_axes, 0, False
    for name in sorted(signature.named(*BROADCAST, *MAY_BE_NUMBER), key="x".__eq__):
        role, is_x = signature.roles[name], name == "x"
        if choose(1 + (role in MAY_BE_NUMBER)):
            g.numbers.add(name)
        is_fixed = is_x and (signature.keeps_shape or g.form == signature.in_place)
        is_free = role in BROADCAST and name not in g.numbers and not is_fixed
        g.repeated[name] = repeated_axes(choose, axes, is_free * (supplied if is_x else axes))
        kept = axes & ~g.repeated[name]
        leading_ones = lowest_bit(kept).bit_length() - 1 if kept else len(g.shape)
        may_be_lower = is_free and leading_ones > 0 and (has_full_rank or not is_x)
        g.missing[name] = leading_ones * choose(1 + may_be_lower)
        supplied |= is_free * kept
        has_full_rank |= is_free and not g.missing[name]


def _draw_index(choose: Chooser, g: Geometry, name: str, most: int) -> None:
    rank = len(g.shape)
    g.axis = choose(min(rank, 4))
    g.axis += max(0, rank - 4) if g.axis >= 2 else 0
    n = g.shape[g.axis]
    counts = (1, 2, 3, 33, n // 9, 260, n // 2, n - n // 8 - 1, n)
    p = g.positions = max(1, min(n, MOST_POSITIONS, counts[choose(len(counts))]))
    lengths = [p, p + 1 + p // 2, 17 * p + 2, 257 * p, 65536 * p + 3]
    room = min(MOST_POSITIONS, most // (g.count // n))
    g.index_length = lengths[choose(max(1, bisect_right(lengths, room)))]
    g.repeats = -(-g.index_length // p)
    if choose(1 + (name in g.signature.two_forms and g.index_length <= LONGEST_LIST)):
        g.numbers.add(name)
    if g.signature.roles[name] == "element-index" and choose(2):
        axes, along = long_axes(g.shape_of(name)), 1 << g.axis
        g.expanded = repeated_axes(choose, axes, axes & ~along) or axes & along * (p == 1)


def draw_geometry(signature: Signature, form: str, most: int, choose: Chooser) -> Geometry:
    """A valid one, of at most `most` elements."""
    indices = signature.named(*INDICES)
    g = Geometry(signature, form, _shape(choose, len(indices), most))
    _draw_operands(choose, g)
    for name in indices:
        _draw_index(choose, g, name, most)
    g.has_odd_strides = choose(3) == 2
    return g
