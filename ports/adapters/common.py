"""What the adapters share. docs/frameworks.md says how an adapter is written."""

import math
import zlib
from collections.abc import Callable, Iterable
from typing import Any

# All but astype's two float8s.
ORDINARY_DTYPES = (
    *("bool", "uint8", "int8", "int16", "int32", "int64"),
    *("float16", "bfloat16", "float32", "float64"),
)
ML_DTYPES = ("bfloat16", "float8_e4m3fn", "float8_e5m2")  # NumPy has them from that package.
_ALL_DTYPES = (*ORDINARY_DTYPES, "float8_e4m3fn", "float8_e5m2", "complex64")
REDUCTIONS = ("sum", "max", "min", "any", "all", "mean")  # They take an axis and keepdims.
Call = Callable[..., Any]
Leaves = tuple[int, ...]  # The places of the operands that get a gradient.


def dtypes_of_device(put: Call, names: Iterable[str] = _ALL_DTYPES) -> list[str]:
    """DTYPES, by asking. `put` takes a NumPy array to the device, which may refuse its dtype."""
    import numpy as np  # Programs are written without it.

    found = []
    for name in names:
        try:
            put(np.zeros(1, name))
            found.append(name)
        except Exception:
            put(np.zeros(1, "float32"))  # If this raises too, the dtype is not to blame.
    return found


def dtype_name(tensor: Any) -> str:
    return str(tensor.dtype).rpartition(".")[2]


class Unsupported(Exception):  # noqa: N818 - the name is the interface.
    """The framework has no way to be asked this."""


class AdapterError(Exception):
    """The adapter's own failure, which must not be taken for a refusal."""


class Settings:
    """What setup() was told."""

    def __init__(self) -> None:
        self.variant, self.device, self.spelling = "", "cpu", "both"

    def choose(self, variant: str, variants: tuple[str, ...], options: dict[str, str]) -> None:
        self.variant = variant
        self.device = options.get("device", "cpu")
        if variant and not variants:
            raise ValueError(f"it has no variant {variant}")
        if variant not in ("", *variants):
            raise ValueError(f"the variants are {', '.join(variants)}, not {variant}")

    def choose_spelling(self, options: dict[str, str]) -> None:
        self.spelling = options.get("spelling", "both")
        if self.spelling not in ("function", "method", "both"):
            raise ValueError(f"spelling must be function, method or both, not {self.spelling}")

    @property
    def is_on_host(self) -> bool:
        return self.device.lower().partition(":")[0] == "cpu"

    def wants_method(self, x: Any) -> bool:
        """With `both`, the choice follows from x alone, so that a rerun makes the same one."""
        if self.spelling == "both":
            return zlib.crc32(f"{x.dtype}{list(x.shape)}".encode()) % 2 == 1
        return self.spelling == "method"


def is_row_major(shape: list[int], strides: list[int]) -> bool:
    expected = 1
    for length, stride in zip(reversed(shape), reversed(strides)):
        if length > 1 and stride != expected:
            return 0 in shape
        expected *= length
    return True


def dense_part(buffer: Any, shape: list[int], strides: list[int], offset: int, why: str) -> Any:
    """make_view() for a framework without views. A copy of one would pass for a layout it lacks."""
    if offset or not is_row_major(shape, strides):
        raise Unsupported(why)
    return buffer[: math.prod(shape)].reshape(shape)


def along_axis(x: Any, axis: Any, index: Any) -> tuple[Any, ...]:
    """The subscript that has the index at that axis of x."""
    subscript: list[Any] = [slice(None)] * x.ndim
    subscript[axis] = index
    return tuple(subscript)


def pairs(widths: Any) -> list[tuple[int, int]]:
    """pad's, for each axis."""
    return list(zip(widths[::2], widths[1::2]))


def places_along(xp: Any, axis: int, index: Any) -> tuple[Any, ...]:
    """The subscript that has scatter_add's index at that axis, and each position on the others."""
    places = list(xp.indices(index.shape, sparse=True))
    places[axis] = index
    return tuple(places)


def with_leaves(function: Call, operands: list[Any], places: Leaves) -> Call:
    """The function of only the operands at `places`, for a vjp."""

    def of_leaves(*leaves: Any) -> Any:
        given = dict(zip(places, leaves))
        return function(*(given.get(place, each) for place, each in enumerate(operands)))

    return of_leaves


def formula_of(f: Any) -> Any:
    """The part of f that a compiler can trace."""
    if f.formula is None:
        raise Unsupported(f"the function {f.name} has a memory, which a compiled graph cannot keep")
    return f.formula
