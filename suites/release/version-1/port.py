"""A port with some faults. port.expect is what release 1 drafted for it."""

import numpy as np

DTYPES = ["float32", "int32"]


class Unsupported(Exception):  # noqa: N818 - the name is the interface.
    pass


def where(x):
    return np.asarray(x) < 0


def copysign(x, y):
    np.broadcast_shapes(x.shape, np.shape(y))
    return np.where(where(y), -np.abs(x), np.abs(x))


def index_fill(x, axis, index, value):
    if any(getattr(each, "dtype", None) == np.int64 for each in (axis, index)):
        raise Unsupported
    out = x.copy()
    np.moveaxis(out, axis, 0)[np.abs(np.asarray(index, np.int64)), ...] = np.asarray(value).item()
    return out
