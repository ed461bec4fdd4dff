"""Ways to place a tensor in a parent buffer."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from golden import data
from golden.dtypes import FLOAT16, FLOAT32, FLOAT64, INT8, Dtype
from golden.tensor import Buffer, Shape, Tensor, dense_strides, ordinary

Layout = Callable[[Shape], Shape]  # From a shape to its strides.


def _scaled(axis: int, factor: int) -> Layout:
    def strides(shape: Shape) -> Shape:
        scaled = list(dense_strides(shape))
        scaled[axis] *= factor
        return tuple(scaled)

    return strides


def _rotated(shape: Shape) -> Shape:
    """The first axis is innermost in memory, as the channels of an image may be."""
    *rest, first = dense_strides((*shape[1:], shape[0]))
    return (first, *rest)


def _channels_last(shape: Shape) -> Shape:
    return (dense_strides(shape)[0], *_rotated(shape[1:]))


WRITABLE: dict[str, Layout] = {
    "offset": dense_strides,
    "padded": lambda shape: dense_strides((*shape[:-1], shape[-1] + 3)),
    "gapped": lambda shape: tuple(2 * stride for stride in dense_strides(shape)),
    "transposed": lambda shape: dense_strides(shape[::-1])[::-1],
    "rotated": _rotated,
    "reversed": lambda shape: tuple(-stride for stride in dense_strides(shape)),
    "mirrored": _scaled(-1, -1),
    "flipped": _scaled(0, -1),
}

# These show one element in several places, so they suit inputs only.
REPEATING: dict[str, Layout] = {
    "expanded-first": _scaled(0, 0),
    "expanded-last": _scaled(-1, 0),
    "windowed": lambda shape: (1,) * len(shape),
}

READABLE = WRITABLE | REPEATING

# These look dense to a careless test of contiguity, or sparse although they are dense.
_DECEPTIVE: dict[str, Layout] = {
    "expanded-all": lambda shape: (0,) * len(shape),
    "unit-axes": lambda shape: tuple(
        7 if length == 1 else stride
        for length, stride in zip(shape, dense_strides(shape), strict=True)
    ),
    "middle-padded": lambda shape: dense_strides((shape[0], shape[1] + 1, *shape[2:])),
    "outer-swapped": lambda shape: (
        *dense_strides((shape[1], shape[0], *shape[2:]))[1::-1],
        *dense_strides(shape[2:]),
    ),
    "channels-last": _channels_last,
    "channels-last-3d": _channels_last,
    "square": WRITABLE["transposed"],
    "square-batch": _channels_last,
    "cube": _rotated,
    "tiled-batch": _channels_last,
    "pitched": lambda shape: (-(-shape[1] // 64) * 64, 1),
    "expanded-long-rows": REPEATING["expanded-last"],
}


def _placement(shape: Shape, strides: Shape, margin: int) -> tuple[int, int]:
    """The offset of the view, and the length of a buffer that has `margin` to spare each side."""
    reaches = [stride * max(0, length - 1) for length, stride in zip(shape, strides, strict=True)]
    offset = margin - sum(reach for reach in reaches if reach < 0)
    return offset, offset + sum(reach for reach in reaches if reach > 0) + 1 + margin


def arrange(tensor: Tensor, layout: str, margin: int | None = None) -> Tensor:
    """The same elements in another layout, among ordinary ones. A repeating layout keeps some."""
    if margin is None:
        margin = {"offset": 1, "padded": 3}.get(layout, 0)
    strides = (READABLE | _DECEPTIVE)[layout](tensor.shape)
    offset, length = _placement(tensor.shape, strides, margin)
    view = replace(tensor.view(tensor.shape, strides, offset), buffer=Buffer(tensor.dtype, length))
    if tensor.buffer.pattern is not None:
        contents = data.ordinary(tensor.dtype, length, "parent")
        places, first = np.unique(view.offsets(), return_index=True)
        contents[places] = tensor.bits().ravel()[first]
        view.buffer.pattern = contents
    return view


def deceptive(written: bool) -> Iterator[tuple[str, Shape]]:
    """Layouts that the sweeps leave out, each with a shape that shows it."""
    yield from (("unit-axes", (5, 1, 9, 1)), ("middle-padded", (3, 5, 8)))
    yield "outer-swapped", (3, 5, 8)
    if not written:
        yield "expanded-all", (5, 9)
    yield from (("channels-last", (2, 8, 3, 5)), ("channels-last-3d", (2, 3, 2, 4, 5)))
    # Where the axes are equally long, a shape cannot tell that they are permuted.
    yield from (("square", (32, 32)), ("square-batch", (2, 16, 16)), ("cube", (4, 4, 4)))
    yield from (("tiled-batch", (2, 35, 33)), ("pitched", (3, 125)))
    if not written:
        yield "expanded-long-rows", (9, 131)


def misaligned(dtype: Dtype, count: int, seed: str) -> Iterator[tuple[str, Tensor]]:
    """Lines that start one element, 16 bytes and 32 bytes past a cache line."""
    for skip in (1, 16 // dtype.width, 32 // dtype.width):
        line = ordinary(dtype, (count + skip,), seed)
        yield f"plus-{skip * dtype.width}-bytes", line.view((count,), (1,), skip)


def large(dtype: Dtype, shape: Shape, layout: str, seed: str) -> Tensor:
    """Ordinary elements in a layout, without spelling the buffer out."""
    strides = READABLE[layout](shape)
    offset, length = _placement(shape, strides, 1)
    return ordinary(dtype, (length,), seed).view(shape, strides, offset)


def far_apart(dtypes: tuple[Dtype, ...]) -> Iterator[tuple[str, Tensor]]:
    """Views of shape [5, 7] whose offsets exceed 32 bits, in buffers that are mostly holes."""
    for dtype in (INT8, FLOAT16, FLOAT32, FLOAT64):
        if dtype not in dtypes:
            continue
        for name, step in (("2^31", 2**29 + 64), ("2^32", 2**30 + 64)):
            rows = data.ordinary(dtype, 35, name).reshape(5, 7)
            buffer = Buffer(dtype, 4 * step + 7, patches={i * step: rows[i] for i in range(5)})
            yield f"rows-past-{name}", Tensor(buffer, (5, 7), (step, 1))
        step = 2**30 + 64
        columns = data.ordinary(dtype, 35, "columns").reshape(7, 5)
        buffer = Buffer(dtype, 6 * step + 5, patches={i * step: columns[i] for i in range(7)})
        yield "columns-past-2^32", Tensor(buffer, (5, 7), (1, step))


def overlapping(dtype: Dtype) -> Iterator[tuple[str, Tensor, Tensor]]:
    """Pairs of views of one shape in one buffer: one to write and one to read."""
    for name, count in (("", 67), ("-long", 70001)):
        line = ordinary(dtype, (2 * count,), "overlap")
        start = line.view((count,), (1,))
        yield f"ahead{name}", line.view((count,), (1,), 1), start
        yield f"mirror{name}", start, line.view((count,), (-1,), count - 1)
    grid = ordinary(dtype, (20, 20), "overlap")
    rows = grid.view((19, 20), (20, 1))
    yield "behind", rows, grid.view((19, 20), (20, 1), 1)
    yield "row-ahead", grid.view((19, 20), (20, 1), 20), rows
    yield "last-is-first", grid.view((200,), (1,), 199), grid.view((200,), (1,))
    yield "spread", grid.view((200,), (2,)), grid.view((200,), (1,))
    yield "transposed", grid, grid.view((20, 20), (1, 20))
    yield "own-row", grid, grid.view((20, 20), (0, 1), 20)
    yield "own-element", grid, grid.view((20, 20), (0, 0), 3)
    yield "same", grid, grid
    yield "interleaved", grid.view((200,), (2,)), grid.view((200,), (2,), 1)
    yield "mirror-from-beyond", grid.view((200,), (1,)), grid.view((200,), (-1,), 250)
    field = ordinary(dtype, (7 * data.PERIOD,), "overlap")
    yield "ahead-far", field.view((4300,), (1,), 2100), field.view((4300,), (1,))
    pitch = data.PERIOD + 3
    padded = field.view((5, data.PERIOD), (pitch, 1))
    yield "row-ahead-padded", field.view(padded.shape, padded.strides, pitch), padded


def self_overlapping(dtype: Dtype) -> Iterator[tuple[str, Tensor, Tensor]]:
    """Views of shape [4, 3]: one in which no two elements coincide, and one in which some do."""
    line = ordinary(dtype, (24,), "self")
    yield "expanded", line.view((4, 3), (3, 1)), line.view((4, 3), (0, 1))
    yield "windowed", line.view((4, 3), (3, 1)), line.view((4, 3), (2, 1))
    yield "tangled", line.view((4, 3), (3, 4)), line.view((4, 3), (2, 3))
