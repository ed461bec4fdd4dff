"""Places a view in a buffer, with a layout and an alignment."""

from golden.builder.splitmix import SplitMix
from golden.call import Arguments
from golden.dtypes import Dtype
from golden.tensor import Buffer, Shape, Tensor, dense_strides


def _nesting(axes: list[int], layout: str, way: int) -> list[int]:
    """From the outermost axis in memory to the innermost."""
    if layout == "transposed":
        return [*axes[:-2], axes[-1], axes[-2]]
    if layout == "permuted" and way == 0:
        return axes[::-1]
    if layout == "permuted":
        channels = int(way == 1 and len(axes) > 3)  # They go last, with or without a batch.
        return [*axes[:channels], *axes[channels + 1 :], axes[channels]]
    if layout == "padded" and way == 0 and len(axes) > 2:
        return [axes[1], axes[0], *axes[2:]]
    return axes


def _strides(shape: Shape, layout: str, varying: int, random: SplitMix) -> Shape:
    strides = list(dense_strides(shape))
    long = [axis for axis, length in enumerate(shape) if length > 1]
    if layout == "dense" or len(long) < {"permuted": 3, "transposed": 2}.get(layout, 1):
        return tuple(strides)
    way = random.below(3)
    axes = _nesting(long, layout, way)
    if layout == "expanded" and way > 0 and axes[0 if way == 1 else -1] == varying:
        way = 3 - way
    is_padded = layout == "padded" and not (way == 0 and len(axes) > 2)
    padded = -1 if not is_padded else 0 if way == 1 else len(axes) - 2
    factor = {"reversed": -1, "expanded": 0}.get(layout, 1)
    stride = 2 + (way == 0) if layout == "gapped" else 1
    for place, axis in reversed(list(enumerate(axes))):
        if place == padded:
            stride += 16 - stride % 16 if random.below(2) else 1 + random.below(5)
        is_chosen = way == 0 or axis == axes[0 if way == 1 else -1]
        must_vary = layout == "expanded" and axis == varying and len(axes) > 1
        strides[axis] = factor * stride if is_chosen and not must_vary else stride
        stride *= shape[axis] if strides[axis] else 1
    return tuple(strides)


def placed(
    dtype: Dtype, shape: Shape, layout: str, alignment: str, seed: int, varying: int = -1
) -> Tensor:
    """In a new buffer without contents. The seed chooses among the strides and offsets of a class.
    If it can be helped, the axis `varying` is not the one that is expanded."""
    random = SplitMix(seed)
    strides = _strides(shape, layout, varying, random)
    spans = [stride * max(0, length - 1) for length, stride in zip(shape, strides, strict=True)]
    before, after = -sum([each for each in spans if each < 0]), sum([s for s in spans if s > 0])
    per_line, skip = 64 // dtype.width, 0
    if alignment != "64":
        skip = (
            per_line // 4 * (1 + random.below(3)) if alignment == "16" else 1 + 2 * random.below(2)
        )
    offset = -(-before // per_line) * per_line + skip
    length = offset + after + 1 + (random.below(4) if skip else 0)
    return Tensor(Buffer(dtype, length), shape, strides, offset)


def expanded(dtype: Dtype, shape: Shape, axes: int, alignment: str, seed: int) -> Tensor:
    """As placed(), with a stride of 0 on each axis that has its bit in `axes`."""
    own = tuple(1 if axes >> axis & 1 else n for axis, n in enumerate(shape))
    view, usual = placed(dtype, own, "dense", alignment, seed), dense_strides(shape)
    strides = (
        0 if axes >> axis & 1 else view.strides[axis] if n > 1 else usual[axis]
        for axis, n in enumerate(shape)
    )
    return view.view(shape, tuple(strides), view.offset)


def with_odd_strides(view: Tensor, seed: int) -> Tensor:
    """The stride of an axis of length 1 means nothing, and a framework may give any."""
    random, strides = SplitMix(seed), list(view.strides)
    for axis in (axis for axis, n in enumerate(view.shape) if n == 1):
        others = [each for each in (0, 0, 1, 2, 1001) if each != strides[axis]]
        strides[axis] = others[random.below(len(others))]
    return view.view(view.shape, tuple(strides), view.offset)


def with_unit_strides(arguments: Arguments, stride: int) -> Arguments:
    """Every tensor has that stride on its axes of length 1."""
    return {
        name: t.view(
            t.shape,
            tuple(stride if n == 1 else s for n, s in zip(t.shape, t.strides, strict=True)),
            t.offset,
        )
        if isinstance(t, Tensor)
        else t
        for name, t in arguments.items()
    }


def scrambled(shape: Shape, buffer: Buffer, may_repeat: bool, seed: int) -> Tensor:
    """With any strides at all. The buffer grows if it must."""
    random, axes, strides = SplitMix(seed), list(range(len(shape))), [0] * len(shape)
    margin = offset = random.below(20)
    stride = span = 1
    while axes:
        axis = axes.pop(-1 - random.below(len(axes)))
        steps = max(shape[axis], 1) - 1
        way = ("doubled", "padded", "backward", "still", "unit", *[""] * 7)[random.below(12)]
        if steps:
            stride = {"doubled": 2 * stride, "padded": stride + 3}.get(way, stride)
        repeating = {"still": 0, "unit": 1} if may_repeat else {}
        strides[axis] = -stride if way == "backward" else repeating.get(way, stride)
        offset += steps * stride * (way == "backward")
        span += steps * abs(strides[axis])
        stride *= steps + 1
    buffer.length = max(buffer.length, margin + span)
    return Tensor(buffer, shape, tuple(strides), offset)
