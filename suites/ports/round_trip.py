"""Checks that an adapter's hooks carry every bit in and out. A loss would look like a framework's.

python round_trip.py PORT
"""

import importlib
import sys
from pathlib import Path

import ml_dtypes  # noqa: F401 - NumPy learns its dtypes' names from it.
import numpy as np

sys.dont_write_bytecode = True
PORTS = Path(__file__).resolve().parents[2] / "ports"
sys.path[:0] = [str(PORTS), str(PORTS / "adapters")]

from common import ORDINARY_DTYPES  # noqa: E402
from opconform_worker.arrays import same_bits, strided_view  # noqa: E402
from opconform_worker.hooks import HookError, hooks_of, is_a  # noqa: E402

COUNT = 2**17


def patterns(name):
    """Each pattern of the top 16 bits, with the lower ones all 0, and with only the lowest set."""
    if name == "bool":
        return np.arange(COUNT) % 3 == 0
    width = np.dtype(name).itemsize
    tops, lows = np.divmod(np.arange(COUNT, dtype="u8"), 2)
    bits = tops << 8 * (width - 2) | lows if width > 2 else tops
    return bits.astype(f"u{width}").view(name)


def views(buffer):
    """A buffer, a shape, strides and an offset. Rank 0 may take another way, by a Python number."""
    yield buffer, [256, 512], [512, 1], 0
    yield buffer, [512, 256], [1, 512], 0
    yield buffer, [COUNT // 2], [-2], COUNT - 1
    yield buffer, [3, COUNT - 1], [0, 1], 1
    yield buffer, [0, 3], [3, 1], 0
    for top in (0x0000, 0x7C01, 0x7F80, 0x7F81, 0x7FF0, 0x8000, 0xFFFF):
        yield buffer[2 * top + 1 :][:1].copy(), [], [], 0


def main(port):
    family, _, variant = port.partition(":")
    adapter = importlib.import_module(f"{family.replace('-', '_')}_port")
    hooks_of(adapter).setup(variant, {}, 1)
    hooks = hooks_of(adapter)
    passed = failed = 0
    for name in hooks.DTYPES or (*ORDINARY_DTYPES, "float8_e4m3fn", "float8_e5m2"):
        for buffer, *layout in views(patterns(name)):
            try:
                back = hooks.to_numpy(hooks.make_view(hooks.from_numpy(buffer.copy()), *layout))
            except HookError as error:
                if is_a(error.__cause__, "Unsupported"):
                    continue
                raise
            if same_bits(back, strided_view(buffer, *layout)):
                passed += 1
            else:
                failed += 1
                print(f"{name} changes with the shape, strides and offset {layout}")
    print(f"{port}, in and out: {passed} passed, {failed} failed")
    sys.exit(failed > 0 or not passed)


if __name__ == "__main__":
    main(sys.argv[1])
