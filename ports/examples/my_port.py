"""A Python port. Each function is optional; this one has two."""

from typing import Any

import numpy as np


def copysign(x: Any, y: Any) -> Any:
    return np.copysign(x, y)


def index_fill(x: Any, axis: Any, index: Any, value: Any) -> Any:
    out = x.copy()
    np.moveaxis(out, axis, 0)[index, ...] = value
    return out
