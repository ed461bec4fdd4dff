"""A port's optional hooks, with the defaults that suit NumPy. docs/porting.md describes them."""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]

PORT_MODULE = "opconform_port"


class Unsupported(Exception):  # noqa: N818 - the name is the interface.
    pass


def is_unsupported(error: BaseException) -> bool:
    return any(kind.__name__ == "Unsupported" for kind in type(error).__mro__)


def load(path: Path) -> ModuleType:
    sys.path.append(str(path.parent))
    specification = importlib.util.spec_from_file_location(PORT_MODULE, path)
    assert specification and specification.loader
    module = sys.modules[PORT_MODULE] = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    return module


class Defaults:
    DTYPES: Sequence[str] | None = None
    COPIES_BUFFERS = False

    def setup(self, variant: str, options: dict[str, str], threads: int) -> str:
        if variant:
            raise ValueError(f"it has no variant {variant}")
        return f"NumPy {np.__version__}"

    def reset(self) -> None:
        pass

    def from_numpy(self, buffer: Array) -> Any:
        return buffer

    def make_view(self, buffer: Any, shape: list[int], strides: list[int], offset: int) -> Any:
        width = buffer.itemsize
        raw = buffer.view(f"u{width}")
        view: Array = np.ndarray(
            shape, raw.dtype, raw, offset * width, [s * width for s in strides]
        )
        return view.view(buffer.dtype)

    def to_numpy(self, tensor: Any) -> Array | None:
        return np.asarray(tensor) if hasattr(tensor, "__array__") else None

    def require_grad(self, tensor: Any) -> Any:
        raise Unsupported("its tensors cannot need a gradient")

    def shares_memory(self, a: Any, b: Any) -> bool:
        return bool(np.may_share_memory(np.asarray(a), np.asarray(b)))

    def benchmark(self, operation: str, arguments: list[Any], outputs: list[Any]) -> Any:
        return None

    def synchronize(self) -> None:
        pass


def hooks_of(module: ModuleType) -> Defaults:
    hooks = Defaults()
    for name in vars(Defaults):
        if not name.startswith("_") and hasattr(module, name):
            setattr(hooks, name, getattr(module, name))
    for dtype in hooks.DTYPES or ():
        if dtype != "bfloat16" and dtype not in np.sctypeDict:
            raise ValueError(f"DTYPES must hold names such as 'float32', not {dtype!r}")
    return hooks
