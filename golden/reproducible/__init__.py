"""Functions of float64 arrays that give the same bits on every machine. NumPy's exp, sum and matmul
do not, so a model in the golden set calls these. They use only IEEE 754's basic operations."""

from golden.reproducible.elementary import (
    cos,
    erf,
    exp,
    expm1,
    gelu,
    gelu_tanh,
    log,
    log1p,
    power,
    rsqrt,
    sigmoid,
    silu,
    sin,
    tanh,
)
from golden.reproducible.sums import matmul, mean, sum, var

__all__ = [
    "cos",
    "erf",
    "exp",
    "expm1",
    "gelu",
    "gelu_tanh",
    "log",
    "log1p",
    "matmul",
    "mean",
    "power",
    "rsqrt",
    "sigmoid",
    "silu",
    "sin",
    "sum",
    "tanh",
    "var",
]
