"""The scalar reference, with exact sums, on NumPy arrays."""

from typing import TYPE_CHECKING

from opconform._kernels import Kernel, kernels_of

_kernels = kernels_of("reference")
globals().update(_kernels)
__all__ = list(_kernels)

if TYPE_CHECKING:

    def __getattr__(name: str) -> Kernel: ...
