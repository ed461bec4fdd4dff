"""Calls with one length past a GPU's launch limit. Their elements repeat, so the model runs on two
periods only."""

import math
from dataclasses import replace

import numpy as np

from golden.call import Arguments, Call, Evaluate, room_for
from golden.tensor import Buffer, Tensor, dense_strides

PERIOD = 7  # In the small call, the length that grows has this value, and no other has.

# Just past 65,535 blocks of 64 threads, and of 1,024.
LONG, LONGEST = (65535 * threads // PERIOD * PERIOD + PERIOD for threads in (64, 1024))
MOST_BYTES = 600 << 20


def _grown(arguments: Arguments, length: int, step: int) -> Arguments:
    def grown(t: Tensor) -> Tensor:
        shape = tuple(length if n == PERIOD else n for n in t.shape)
        period = t.bits().ravel()[: math.prod(t.shape[t.shape.index(PERIOD) :])]
        buffer = Buffer(t.dtype, step * math.prod(shape), np.repeat(period, step))
        return Tensor(buffer, shape, tuple(step * each for each in dense_strides(shape)))

    return {
        name: grown(each) if isinstance(each, Tensor) and PERIOD in each.shape else each
        for name, each in arguments.items()
    }


def repeated(small: Arguments, evaluate: Evaluate, length: int, step: int = 1) -> Call | None:
    """With gaps if `step` is 2. None unless the results repeat too, and it all fits MOST_BYTES."""
    once, twice = (evaluate(_grown(small, n * PERIOD, step)) for n in (1, 2))
    if not once or not twice:
        return None
    arguments, outputs = _grown(once.arguments, length, step), []
    for a, b in zip(once.outputs, twice.outputs, strict=True):
        if not np.array_equal(np.tile(a.expected.bits.ravel(), 2), b.expected.bits.ravel()):
            return None
        shapes = zip(a.view.shape, b.view.shape, strict=True)
        shape = tuple(n + (more - n) * (length // PERIOD - 1) for n, more in shapes)
        view = room_for(a.expected, shape) if a.source == "result" else arguments["x"]
        outputs.append(replace(a, view=view))
    views = [
        each
        for each in [*arguments.values(), *(o.view for o in outputs)]
        if isinstance(each, Tensor)
    ]
    size = sum(each.length * each.dtype.width for each in {view.buffer for view in views})
    made = replace(once, arguments=arguments, outputs=tuple(outputs), conditions={})
    return made if size <= MOST_BYTES else None
