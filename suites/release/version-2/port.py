"""A port with a fault in each function. The other files here hold what release 2 made of it."""

import numpy as np

OPERATIONS = ["negative", "gather", "index_fill"]
DTYPES = ["int32", "int64", "float32"]
lost = []


def synchronize():
    if lost:
        raise RuntimeError("device-side assert triggered")


def negative(x):
    return np.zeros_like(x) - x


def gather(x, axis, index):
    lost.extend(index[(index < 0) | (index >= x.shape[axis])])
    return x.copy() if lost else np.take_along_axis(x, index, axis)


def index_fill(x, axis, index, value):
    if np.any(np.asarray(index) < 0):
        raise IndexError("a negative index")
    out = x.copy()
    np.moveaxis(out, axis, 0)[index, ...] = value
    return out
