"""The kernels that a file of operations names."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from opconform_worker.script import Script


def script_of(path: str, preloaded: set[str]) -> Script:
    sys.path.append(str(Path(__file__).resolve().parents[2] / "python"))  # Unless it is installed.
    return Script(path, preloaded)


def kernel_for(port: str, given: Any) -> Any:
    """A dict has one for a port's name as it was typed, or for that without its variant."""
    if not isinstance(given, Mapping):
        return given
    return given.get(port) or given.get(Path(port).name) or given.get(port.partition(":")[0])


class Kernels:
    def __init__(self, script: Script | None, port: str) -> None:
        declared = []
        if script:
            script.run_body()
            declared = importlib.import_module("opconform._operation").DECLARED
        self.models = [each["model"] for each in declared]
        self.by_name: dict[str, Callable[..., Any]] = {
            each["model"].__name__: kernel
            for each in declared
            if (kernel := kernel_for(port, each["kernel"]))
        }

    def declares(self, name: str) -> bool:
        return any(each.__name__ == name for each in self.models)

    def is_model(self, function: Any) -> bool:
        """A port that imports one has not implemented it."""
        return any(function is each for each in self.models)
