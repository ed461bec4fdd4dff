"""A port's optional hooks, with the defaults that suit NumPy. docs/porting.md describes them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from types import ModuleType
from typing import Any

from opconform_worker.arrays import ML_DTYPES, Array, np, strided_view


class Unsupported(Exception):  # noqa: N818 - the name is the interface.
    pass


def is_a(error: BaseException, name: str) -> bool:
    """By name, because a port defines its own exceptions."""
    return any(kind.__name__ == name for kind in type(error).__mro__)


class HookError(Exception):
    """Names the hook that raised its cause."""


class Hooks:
    DTYPES: Sequence[str] | None = None
    OPERATIONS: Collection[str] | None = None
    COPIES_BUFFERS: bool | None = None

    def setup(self, variant: str, options: dict[str, str], threads: int) -> str:
        if variant:
            raise ValueError(f"it has no variant {variant}")
        return f"NumPy {np.__version__}"

    def reset(self) -> None:
        pass

    def from_numpy(self, buffer: Array) -> Any:
        return buffer

    def make_view(self, buffer: Any, shape: list[int], strides: list[int], offset: int) -> Any:
        return strided_view(buffer, shape, strides, offset)

    def to_numpy(self, tensor: Any) -> Array | None:
        return np.asarray(tensor) if hasattr(tensor, "__array__") else None

    def require_grad(self, tensor: Any) -> Any:
        raise Unsupported("its tensors cannot need a gradient")

    def shares_memory(self, a: Any, b: Any) -> bool:
        return a is b or bool(np.may_share_memory(self.to_numpy(a), self.to_numpy(b)))

    def idioms(self, operation: str, arguments: list[Any]) -> Any:
        return None

    def synchronize(self) -> None:
        pass


def _naming_errors(name: str, hook: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        try:
            return hook(*arguments)
        except HookError:
            raise
        except Exception as error:
            raise HookError(name) from error

    return call


def hooks_of(module: ModuleType) -> Hooks:
    hooks = Hooks()
    for name, default in vars(Hooks).items():
        if not name.startswith("_"):
            hook = getattr(module, name, getattr(hooks, name))
            setattr(hooks, name, _naming_errors(name, hook) if callable(default) else hook)
    return hooks


def copies_buffers(hooks: Hooks, module: ModuleType) -> bool:
    """Unless the port says, a trial does: a copy of a huge sparse buffer would fill the memory."""
    if hooks.COPIES_BUFFERS is not None or not hasattr(module, "from_numpy"):
        return bool(hooks.COPIES_BUFFERS)
    buffer = np.zeros(64, "float32")
    try:
        back = hooks.to_numpy(hooks.from_numpy(buffer))
    except HookError:
        return True
    return back is None or not np.may_share_memory(back, buffer)


def check_lists(hooks: Hooks) -> None:
    """The command knows the operations, and so checks their names."""
    if isinstance(hooks.OPERATIONS, str) or not all(
        isinstance(each, str) for each in hooks.OPERATIONS or ()
    ):
        raise ValueError("OPERATIONS must be a list of names, such as ['gather']")
    known = {*ML_DTYPES, *(np.dtype(code).name for code in np.typecodes["All"])}
    for dtype in hooks.DTYPES or ():
        if dtype not in known:
            raise ValueError(f"DTYPES must hold names such as 'float32', not {dtype!r}")
