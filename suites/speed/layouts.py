"""A benchmark and not a test: a seeded search for layouts on which NumPy is faster, on one thread.

Usage, where the package is installed: layouts.py [COUNT [SEED]]
"""

import functools
import math
import random
import statistics
import sys
import time

import numpy as np
from opconform import cpu

BEHIND = 1.1
DTYPES = ("int8", "float16", "float32", "float32", "float64")
LENGTHS = (2, 2, 3, 3, 4, 5, 7, 8, 12, 16, 17, 31, 64, 100, 256, 1000)


def random_shape(draw):
    """From 2^16 to 2^22 elements, so that the cost of a call does not count."""
    count = 2 ** draw.randint(16, 22)
    if draw.random() < 0.02:
        return [2] * round(math.log2(count))
    shape = []
    for _ in range(draw.randint(0, 4)):
        length = draw.choice(LENGTHS)
        shape += [length] if math.prod(shape) * length <= count // 2 else []
    shape.insert(draw.choice((0, draw.randint(0, len(shape)))), count // math.prod(shape))
    return shape


def random_view(draw, shape, dtype, twists, may_broadcast=False):
    """Each twist permutes, steps over, pads, reverses or broadcasts."""
    order, steps, pads = list(range(len(shape))), [1] * len(shape), [0] * len(shape)
    own = list(shape)
    for _ in range(twists):
        axis, kind = draw.randrange(len(shape)), draw.randrange(6 if may_broadcast else 5)
        if kind < 2:
            order = order[::-1] if kind else draw.sample(order, len(order))
        elif kind == 2:
            steps[axis] = draw.choice((2, 3, 5, -1)) if math.prod(steps) == 1 else steps[axis]
        elif kind == 3:
            pads[axis] = draw.choice((1, 3))
        elif kind == 4:
            steps[axis] = -steps[axis]
        else:
            own[axis] = 1
    lengths = [own[axis] * abs(steps[axis]) + pads[axis] for axis in order]
    values = np.random.default_rng(draw.getrandbits(32)).integers(-9, 9, 65521)
    memory = np.resize((values > 0 if dtype == "bool" else values).astype(dtype), lengths)
    view = memory.transpose(np.argsort(order))[tuple(slice(None, None, step) for step in steps)]
    view = view[tuple(map(slice, own))]
    return view if own == shape else np.broadcast_to(view, shape)


def random_trial(draw):
    """The operation's name, its result and inputs, and the calls of ours and NumPy's."""
    shape, dtype = random_shape(draw), draw.choice(DTYPES)
    name = draw.choice(("negative", "abs", "astype", "masked_fill_", "copysign", "copysign"))
    name = "negative" if name == "copysign" and dtype == "int8" else name
    result = ("float64" if dtype == "float32" else "float32") if name == "astype" else dtype
    out = random_view(draw, shape, result, draw.choice((0, 0, 1, 2)))
    x = random_view(draw, shape, "bool" if name == "masked_fill_" else dtype, draw.randint(1, 3))
    arrays = [out, x]
    if name == "astype":
        to = out.dtype
        return name, arrays, lambda: cpu.astype(x, to, out=out), lambda: np.copyto(out, x)
    if name == "masked_fill_":
        one = np.ones((), dtype)
        ours = functools.partial(cpu.masked_fill_, out, x, one)
        return name, arrays, ours, lambda: np.copyto(out, one, where=x)
    if name == "copysign":
        arrays.append(random_view(draw, shape, dtype, draw.randint(0, 2), may_broadcast=True))
    calls = (functools.partial(getattr(each, name), *arrays[1:], out=out) for each in (cpu, np))
    return name, arrays, *calls


def speed_over(ours, theirs, rounds):
    fastest = {ours: math.inf, theirs: math.inf}
    for call in [ours, ours, theirs, theirs] * rounds:
        start = time.perf_counter()
        call()
        fastest[call] = min(fastest[call], time.perf_counter() - start)
    return fastest[theirs] / fastest[ours]


def verify(name, out, ours, theirs):
    before = out.copy()
    theirs()
    expected, out[...] = out.copy(), before
    ours()
    if out.tobytes() != expected.tobytes():
        sys.exit(f"{name} gave a wrong result")


def main(count="500", seed="1"):
    cpu.set_threads(1)
    found = []
    for number in range(int(count)):
        draw = random.Random(f"{seed} {number}")
        name, arrays, ours, theirs = random_trial(draw)
        verify(name, arrays[0], ours, theirs)
        ratio = speed_over(ours, theirs, 1)
        ratio = ratio if ratio > 1.5 else speed_over(ours, theirs, 12)
        strides = [[stride // each.itemsize for stride in each.strides] for each in arrays]
        found.append(
            (ratio, f"{number}: {name} {arrays[1].dtype}{list(arrays[0].shape)} {strides}")
        )
    found.sort()
    ratios = [ratio for ratio, _ in found]
    behind = sum(ratio * BEHIND < 1 for ratio in ratios)
    print(f"Speed over NumPy {np.__version__}. The worst, with the strides of out and the inputs:")
    for ratio, text in found[: max(5, behind)]:
        print(f"{ratio:6.2f}x  {text}")
    print(f"The median is {statistics.median(ratios):.2f}x.", end=" ")
    print(f"We are over 10% behind on {behind} of {count} layouts.")
    return behind > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
