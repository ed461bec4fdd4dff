"""A benchmark and not a test: a seeded search for layouts on which NumPy is faster, on one thread.

Usage: layouts.py LIBRARY [COUNT [SEED]]
"""

import ctypes
import math
import random
import statistics
import sys
import time

import numpy as np

BEHIND = 1.1
TENSOR = 4  # OC_OPERAND_TENSOR
DTYPES = ("int8", "float16", "float32", "float32", "float64")
LENGTHS = (2, 2, 3, 3, 4, 5, 7, 8, 12, 16, 17, 31, 64, 100, 256, 1000)


class DataType(ctypes.Structure):
    _fields_ = (("code", ctypes.c_uint8), ("bits", ctypes.c_uint8), ("lanes", ctypes.c_uint16))


class Tensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device", ctypes.c_int32 * 2),
        ("ndim", ctypes.c_int32),
        ("dtype", DataType),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


class Operand(ctypes.Structure):
    _fields_ = (("kind", ctypes.c_int), ("tensor", ctypes.POINTER(Tensor)))


def tensor_of(array):
    axes = ctypes.c_int64 * array.ndim
    dtype = DataType({"i": 0, "f": 2, "b": 6}[array.dtype.kind], 8 * array.itemsize, 1)
    strides = axes(*(stride // array.itemsize for stride in array.strides))
    fields = array.ctypes.data, (1, 0), array.ndim, dtype, axes(*array.shape), strides, 0
    return ctypes.pointer(Tensor(*fields))


def random_shape(draw):
    """From 2^16 to 2^22 elements, so that the cost of a call through ctypes does not count."""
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


def random_trial(draw, library, context):
    """The operation's name, its result and inputs, and the calls of ours and NumPy's."""
    shape, dtype = random_shape(draw), draw.choice(DTYPES)
    name = draw.choice(("negative", "abs", "astype", "masked_fill_", "copysign", "copysign"))
    name = "negative" if name == "copysign" and dtype == "int8" else name
    result = ("float64" if dtype == "float32" else "float32") if name == "astype" else dtype
    out = random_view(draw, shape, result, draw.choice((0, 0, 1, 2)))
    x = random_view(draw, shape, "bool" if name == "masked_fill_" else dtype, draw.randint(1, 3))
    arrays, arguments = [out, x], [tensor_of(x), tensor_of(out)]
    if name == "copysign":
        arrays.append(random_view(draw, shape, dtype, draw.randint(0, 2), may_broadcast=True))
        arguments.insert(1, Operand(TENSOR, tensor_of(arrays[2])))
    elif name == "astype":
        arguments.insert(1, arguments[1].contents.dtype)
    elif name == "masked_fill_":
        arrays.append(np.ones((), dtype))
        arguments = [*arguments[::-1], Operand(TENSOR, tensor_of(arrays[2]))]
    function = getattr(library, "oc_" + name.replace("fill_", "fill_inplace"))
    theirs = {
        "astype": lambda: np.copyto(out, x),
        "masked_fill_": lambda: np.copyto(out, arrays[2], where=x),
    }.get(name, lambda: getattr(np, name)(*arrays[1:], out=out))
    return name, arrays, lambda: function(context, *arguments), theirs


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
    if ours() != 0 or out.tobytes() != expected.tobytes():
        sys.exit(f"{name} gave a wrong result")


def main(path, count="500", seed="1"):
    library, context = ctypes.CDLL(path), ctypes.c_void_p()
    library.oc_backend_cpu.restype = ctypes.c_void_p
    library.oc_context_create(ctypes.c_void_p(library.oc_backend_cpu()), ctypes.byref(context))
    library.oc_context_set_threads(context, 1)
    found = []
    for number in range(int(count)):
        draw = random.Random(f"{seed} {number}")
        name, arrays, ours, theirs = random_trial(draw, library, context)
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
