"""One request, turned into a port's arguments; and its results, put where the judge looks."""

from __future__ import annotations

import importlib
import mmap
import struct
from typing import Any

import numpy as np

from opconform_worker.functions import Function
from opconform_worker.hooks import Array, Defaults, Unsupported

Json = dict[str, Any]

try:
    BFLOAT16 = importlib.import_module("ml_dtypes").bfloat16
except ModuleNotFoundError:
    BFLOAT16 = None


def _dtype(name: str, hooks: Defaults) -> np.dtype[Any]:
    if hooks.DTYPES is not None and name not in hooks.DTYPES:
        raise Unsupported(f"it has no {name}")
    if name == "bfloat16" and BFLOAT16 is None:
        raise Unsupported("bfloat16 needs the package ml_dtypes")
    return np.dtype(BFLOAT16 if name == "bfloat16" else name)


def _copy_bits(source: Array, target: Array) -> None:
    if (source.ctypes.data, source.strides) != (target.ctypes.data, target.strides):
        bits = f"u{source.itemsize}"
        np.copyto(target.view(bits), source.view(bits))


class Invocation:
    def __init__(self, request: Json, memory: mmap.mmap, hooks: Defaults) -> None:
        self._request, self._hooks = request, hooks
        self._buffers = [
            np.frombuffer(memory, _dtype(buffer["dtype"], hooks), buffer["length"], at)
            for buffer, at in zip(request["buffers"], request["at"])
        ]
        self._converted: dict[int, Any] = {}
        self._function: Function | None = None
        self.arguments = [self._argument(each) for each in request["arguments"]]

    def _tensor(self, view: Json) -> Any:
        """Each buffer is converted once, so that the framework knows which views share it."""
        number = view["buffer"]
        if number not in self._converted:
            self._converted[number] = self._hooks.from_numpy(self._buffers[number])
        buffer = self._converted[number]
        return self._hooks.make_view(buffer, view["shape"], view["strides"], view["offset"])

    def _argument(self, given: Json) -> Any:
        kind = given["kind"]
        if kind == "tensor":
            tensor = self._tensor(given)
            return self._hooks.require_grad(tensor) if given.get("needs_grad") else tensor
        if kind == "float":
            return struct.unpack(">d", bytes.fromhex(given["bits"]))[0]
        if kind == "function":
            dtype = self._buffers[0].dtype.name if self._buffers else ""
            self._function = Function(given["function"], given["form"], given["parameter"], dtype)
            return self._function
        return tuple(given["value"]) if kind == "tuple" else given.get("value")

    def _outputs(self, source: str) -> list[Json]:
        return [each for each in self._request["outputs"] if each["source"] == source]

    def preallocated_outputs(self) -> list[Any]:
        return [self._tensor(each) for each in self._outputs("result")]

    def _deliver(self, tensor: Any, output: Json | None) -> Json | None:
        """Describes a tensor, and copies it to its place if it has that place's dtype and shape."""
        if tensor is None:
            return None
        array = self._hooks.to_numpy(tensor)
        if array is None:
            return {"dtype": type(tensor).__name__}
        if output:
            buffer = self._buffers[output["buffer"]]
            if array.dtype == buffer.dtype and list(array.shape) == output["shape"]:
                place = Defaults().make_view(
                    buffer, output["shape"], output["strides"], output["offset"]
                )
                _copy_bits(array, place)
        description: Json = {"dtype": str(array.dtype), "shape": array.shape}
        if output and output.get("fresh"):
            description["aliases"] = self._hooks.shares_memory(tensor, self.arguments[0])
        return description

    def _bring_buffers_back(self) -> None:
        for number, converted in self._converted.items():
            array = self._hooks.to_numpy(converted)
            if array is None:
                raise TypeError("to_numpy() does not take what from_numpy() gave")
            _copy_bits(array, self._buffers[number])

    def finish(self, returned: Any) -> Json:
        self._bring_buffers_back()
        report: Json = {"function": self._function.report()} if self._function else {}
        for output in self._outputs("argument"):
            report["argument"] = self._deliver(self.arguments[output["argument"]], output)
        if not self._request["operation"].endswith("_"):
            places = dict(enumerate(self._outputs("result")))
            gives_several = len(places) > 1 or self._request["operation"].endswith("_grad")
            results = returned if gives_several and isinstance(returned, tuple) else (returned,)
            report["results"] = [
                self._deliver(each, places.get(i)) for i, each in enumerate(results[:8])
            ]
        return report
