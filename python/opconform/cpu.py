"""The OpenMP kernels, with the widest instruction set that this machine runs, on NumPy arrays."""

from typing import TYPE_CHECKING

from opconform._kernels import Kernel, kernels_of
from opconform._native import set_threads as set_threads

_kernels = kernels_of("cpu")
globals().update(_kernels)
__all__ = list(_kernels)

if TYPE_CHECKING:

    def __getattr__(name: str) -> Kernel: ...
