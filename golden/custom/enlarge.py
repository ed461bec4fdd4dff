"""Makes large calls out of small ones, so that the model need not run on them."""

import math
from dataclasses import replace

import numpy as np

from golden.call import Argument, Call
from golden.conditions.rules import Row
from golden.custom.calls import Builder, placed_result
from golden.custom.declaration import BOUNDS, Custom
from golden.custom.lengths import Shapes, shapes_with
from golden.custom.outputs import Evaluation, RaisedError
from golden.custom.shapes import LEADING, UNKNOWN, Length
from golden.dtypes import BY_NAME
from golden.tensor import Buffer, Tensor, dense_strides

PERIOD = 7  # A tiled call repeats after so many rows. It is prime, so no block is in step with it.
FAR = (1 << 30) + 64  # With this stride, the third row is past any 32-bit offset.


def _outer_length(d: Custom) -> str | None:
    """The one that is the first of every output, and is nowhere but first."""
    outputs = [*d.results.values(), *(o.pattern for o in d.operands if o.is_written)]
    name, *others = {pattern[0].text if pattern else "" for pattern in outputs}
    inner = [each for p in [*outputs, *(o.pattern for o in d.operands)] for each in p[1:]]
    inner += [end for o in d.operands for end in o.range or () if isinstance(end, Length)]
    if (
        others
        or d.axis
        or d.exact
        or UNKNOWN in outputs
        or any(name in (each.text, *each.names) for each in inner)
    ):
        return None
    is_free = name in (*d.lengths, LEADING.text) and not any(o.is_distinct for o in d.operands)
    return name if is_free else None


def with_outer(d: Custom, s: Shapes, length: int) -> Shapes | None:
    name = _outer_length(d)
    if name is None or length not in d.sizes.get(name, [length]):
        return None
    if name == LEADING.text:
        return shapes_with(d, (length,), s.lengths)
    return shapes_with(d, s.leading, {**s.lengths, name: length})


def _grown(call: Call, to: Shapes) -> dict[str, Argument]:
    made = dict(call.arguments)
    for name, each in made.items():
        if isinstance(each, Tensor):
            shape = to.tensors[name]
            buffer = replace(each.buffer, length=max(1, math.prod(shape)))
            made[name] = Tensor(buffer, shape, dense_strides(shape))
    return made


def tiled(b: Builder, row: Row, s: Shapes, levels: tuple[str, ...] = BOUNDS) -> Call | None:
    """A plain call whose rows repeat. None unless the results do too, as two periods show."""
    few, more = with_outer(b.d, s, PERIOD), with_outer(b.d, s, 2 * PERIOD)
    if not few or not more or not (call := b.call(row, few, 0, levels)):
        return None
    try:
        once, twice = (
            Evaluation(b.d, BY_NAME[row["dtype"]], each, _grown(call, each)).true_values()
            for each in (few, more)
        )
    except RaisedError:
        return None
    for name, each in once.items():
        doubled, noise = np.concatenate([each, each]), 1e-12 * np.abs(each[np.isfinite(each)] * 1.0)
        if doubled.shape != twice[name].shape or not np.allclose(
            doubled, twice[name], 0, noise.max(initial=0), equal_nan=True
        ):
            return None
    arguments = _grown(call, s)
    outputs = [placed_result(s, arguments, each.expected) for each in call.outputs]
    return replace(call, arguments=arguments, outputs=tuple(outputs), conditions=row)


def spread(call: Call, name: str) -> Call:
    """The plain call, with an operand's first axis so strided that its offsets pass 2^31. The holes
    take no memory."""
    x = call.arguments[name]
    assert isinstance(x, Tensor)
    patches = {i * FAR: each.ravel() for i, each in enumerate(x.bits())}
    buffer = Buffer(x.dtype, (len(patches) - 1) * FAR + x.strides[0], None, patches)
    far = Tensor(buffer, x.shape, (FAR, *x.strides[1:]))
    return replace(
        call,
        arguments={**call.arguments, name: far},
        outputs=tuple(replace(each, view=far) if each.view is x else each for each in call.outputs),
        conditions=call.conditions | {f"{name}.layout": "padded"},
    )
