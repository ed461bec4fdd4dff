"""PyTorch's adapter, for its `meta` device, which has nothing to wait for."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "ports/adapters"))
from torch_port import call_function, from_numpy, has_function, make_view, setup  # noqa: F401
