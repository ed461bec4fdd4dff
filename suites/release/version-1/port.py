"""A port from before edition 2, with some faults, and a helper with a later operation's name."""

import numpy as np

DTYPES = ["float32", "int32"]


def where(x):
    return np.asarray(x) < 0


def copysign(x, y):
    np.broadcast_shapes(x.shape, np.shape(y))
    return np.where(where(y), -np.abs(x), np.abs(x))


def index_fill(x, axis, index, value):
    out = x.copy()
    np.moveaxis(out, axis, 0)[np.abs(np.asarray(index, np.int64)), ...] = np.asarray(value).item()
    return out
