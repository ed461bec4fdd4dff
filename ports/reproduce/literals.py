"""Elements as Python source, exact to the bit. NumPy is `np`."""

from __future__ import annotations

import math
import re
import struct
import textwrap
from collections.abc import Sequence
from typing import Any

_SHORTEST_RUN = 64  # On average.
_UNSIGNED: dict[int, Any] = {1: "B", 2: "H", 4: "I", 8: "Q"}
_FLOATS = {"float16": ("e", 2.0**-14), "float32": ("f", 2.0**-126), "float64": ("d", 2.0**-1022)}


def width_of(dtype: str) -> int:
    return int(re.findall(r"\d+", f"{dtype} 8")[0]) // 8


def elements(dtype: str, hexadecimal: str) -> Sequence[int]:
    """The bit patterns in some memory."""
    return memoryview(bytes.fromhex(hexadecimal)).cast(_UNSIGNED[width_of(dtype)])


def digits_of(dtype: str, bits: int) -> str | None:
    """None where they would lose a NaN's payload, or a subnormal to a processor that flushes."""
    width = width_of(dtype)
    if dtype == "bfloat16":
        return digits_of("float32", bits << 16)
    if dtype == "bool":
        return str(bits != 0)
    if "int" in dtype:
        return str(int.from_bytes(bits.to_bytes(width, "big"), "big", signed=dtype[0] == "i"))
    if dtype not in _FLOATS:
        return None
    code, least_normal = _FLOATS[dtype]
    (value,) = struct.unpack(f">{code}", bits.to_bytes(width, "big"))
    if math.isnan(value) or 0 < abs(value) < least_normal:
        return None
    for precision in range(1, 17):
        short = float(f"{value:.{precision}g}")
        if abs(short) <= 65504 or code != "e":
            rounded = struct.unpack(code, struct.pack(code, short))[0]
            if rounded == value:
                return repr(short).replace("inf", "np.inf")
    return repr(value).replace("inf", "np.inf")


def float_literal(bits: int) -> str:
    return digits_of("float64", bits) or f"np.uint64({bits:#x}).view('float64').item()"


def _runs(dtype: str, bits: Sequence[int]) -> list[str]:
    """A sweep over a narrow dtype is a few runs that count up or stay the same. Else none."""
    runs: list[str] = []
    start = 0
    while width_of(dtype) <= 2 and start < len(bits) and len(runs) < len(bits) // _SHORTEST_RUN:
        first, end = bits[start], start + 1
        step = end < len(bits) and bits[end] != first
        while end < len(bits) and bits[end] == first + step * (end - start):
            end += 1
        count, start = end - start, end
        runs.append(f"{first:#x}:{first + count:#x}" if step else f"[{first:#x}] * {count}")
    return runs if start == len(bits) else []


def literal_length(dtype: str, bits: Sequence[int]) -> int:
    """How many numbers array_literal() writes out."""
    return 2 * len(_runs(dtype, bits)) or len(bits)


def _wrapped(items: Sequence[str | None]) -> str:
    return "\n    ".join(textwrap.wrap(", ".join(map(str, items)), 80, break_on_hyphens=False))


def array_literal(dtype: str, bits: Sequence[int]) -> str:
    unsigned = f"uint{8 * width_of(dtype)}"
    if runs := _runs(dtype, bits):
        return f"np.r_[{_wrapped(runs)}].astype({unsigned!r}).view({dtype!r})"
    if all(digits := [digits_of(dtype, each) for each in bits]):
        return f"np.array([{_wrapped(digits)}], {dtype!r})"
    patterns = [f"0x{each:0{2 * width_of(dtype)}x}" for each in bits]
    return f"np.array([{_wrapped(patterns)}], {unsigned!r}).view({dtype!r})"
