"""One request, turned into a port's arguments; and its results, put where the judge looks."""

from __future__ import annotations

import functools
import importlib
import math
import mmap
import struct
import zlib
from typing import Any

from opconform_worker.arrays import ML_DTYPES, Array, copy_bits, digest, np, same_bits, strided_view
from opconform_worker.functions import Function
from opconform_worker.hooks import Hooks, Unsupported

Json = dict[str, Any]


@functools.cache
def _ml_dtypes() -> Any:
    try:
        return importlib.import_module("ml_dtypes")
    except ModuleNotFoundError:
        return None


# The dtypes that these may have although DTYPES, which is about data, lacks them.
_BESIDE_DATA = {
    "mask": ("bool",),
    "condition": ("bool",),
    "index": ("int32", "int64"),
    "axis": ("int32", "int64"),
}


def _is_open(output: Json) -> bool:
    """Whether it may have int32 as well as its own int64, so that a port without that can give
    it."""
    return {"int32", "int64"} <= set(output.get("by_dtype", ())) and "float32" not in output[
        "by_dtype"
    ]


def _data_dtypes(request: Json) -> list[str]:
    dtypes = [buffer["dtype"] for buffer in request["buffers"]]
    given = [
        dtypes[each["buffer"]]
        for each in request["arguments"]
        if each["kind"] == "tensor"
        and dtypes[each["buffer"]] not in _BESIDE_DATA.get(each["name"], ())
    ]
    results = [dtypes[each["buffer"]] for each in request["outputs"] if not _is_open(each)]
    return given + [each for each in results if each != "bool" or request["operation"] == "astype"]


def _dtype(name: str) -> np.dtype[Any]:
    if name in ML_DTYPES and _ml_dtypes() is None:
        raise Unsupported(f"{name} needs the package ml_dtypes")
    return np.dtype(getattr(_ml_dtypes(), name) if name in ML_DTYPES else name)


def _layout(view: Json) -> tuple[Any, ...]:
    return view["buffer"], view["shape"], view["strides"], view["offset"]


def gives_results(request: Json) -> bool:
    """What an in-place function returns does not count."""
    sources = {each["source"] for each in request["outputs"]}
    return "result" in sources if sources else not request["operation"].endswith("_")


def leaves_of(call: Json) -> tuple[int, ...]:
    """The places of the tensors that a gradient's call asks for: x's, if it has an output dx."""
    wanted = {each["name"] for each in call["outputs"]}
    return tuple(
        place
        for place, each in enumerate(call["arguments"])
        if each["kind"] == "tensor" and f"d{each['name']}" in wanted
    )


class Invocation:
    def __init__(self, request: Json, memory: mmap.mmap, hooks: Hooks) -> None:
        self._request, self._hooks = request, hooks
        if hooks.DTYPES is not None and (lacking := set(_data_dtypes(request)) - set(hooks.DTYPES)):
            raise Unsupported(f"it has no {min(lacking)}")
        self._buffers = [
            np.frombuffer(memory, _dtype(buffer["dtype"]), buffer["length"], at)
            for buffer, at in zip(request["buffers"], request["at"])
        ]
        self._converted: dict[int, Any] = {}
        self._function: Function | None = None
        self.arguments = [self._argument(each) for each in request["arguments"]]

        written = [_layout(each) for each in request["outputs"] if each["source"] != "result"]
        if not written and not request["operation"].endswith("_grad"):
            # Two arguments that are one view are one tensor, as in x * x.
            places = [each["kind"] == "tensor" and _layout(each) for each in request["arguments"]]
            for position, place in enumerate(places):
                self.arguments[position] = self.arguments[
                    places.index(place) if place else position
                ]
        self._inputs = {
            position: each
            for position, each in enumerate(request["arguments"])
            if each["kind"] == "tensor" and _layout(each) not in written
        }
        # Only an input beside an output can rightly differ from the shared memory afterwards.
        self._before = {
            position: self._place(each).copy()
            for position, each in self._inputs.items()
            if any(each["buffer"] == layout[0] for layout in written)
        }

    def _place(self, view: Json) -> Array:
        number, *layout = _layout(view)
        return strided_view(self._buffers[number], *layout)

    def _tensor(self, view: Json) -> Any:
        """Each buffer is converted once, so that the framework knows which views share it."""
        number, *layout = _layout(view)
        if number not in self._converted:
            self._converted[number] = self._hooks.from_numpy(self._buffers[number])
        return self._hooks.make_view(self._converted[number], *layout)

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

    def block(self, position: int, number: int) -> Any:
        """A dense argument, moved on in its buffer by that many times its own size."""
        view = self._request["arguments"][position]
        count = math.prod(view["shape"])
        buffer = self._buffers[view["buffer"]][number * count : (number + 1) * count]
        converted = self._hooks.from_numpy(buffer)
        return self._hooks.make_view(converted, view["shape"], view["strides"], 0)

    def _deliver(self, tensor: Any, output: Json | None) -> Json | None:
        """Describes a tensor, and copies it to its place if it has that place's dtype and shape."""
        if tensor is None:
            return None
        array = self._hooks.to_numpy(tensor)
        if array is None:
            shown = repr(tensor).encode(errors="replace")
            return {"dtype": type(tensor).__name__, "digest": zlib.crc32(shown)}
        description: Json = {"dtype": str(array.dtype), "shape": array.shape}
        place = self._place(output) if output else None
        if output and place is not None and description["dtype"] in output.get("by_dtype", ()):
            if output["source"] == "result":
                room = self._buffers[output["buffer"]].view(array.dtype)
                place = room[: place.size].reshape(place.shape)
            elif array.dtype != place.dtype:
                description["bits"] = [
                    f"{each:x}" for each in array.view(f"u{array.itemsize}").flat
                ]
        if place is not None and (array.dtype, array.shape) == (place.dtype, place.shape):
            copy_bits(array, place)
        else:
            description["digest"] = digest(array)
        if output and output.get("fresh"):
            inputs = (self.arguments[position] for position in self._inputs)
            description["aliases"] = any(self._hooks.shares_memory(tensor, each) for each in inputs)
        return description

    def _read_back(self, tensor: Any, made_by: str) -> Array:
        array = self._hooks.to_numpy(tensor)
        if array is None:
            raise TypeError(f"to_numpy() does not take what {made_by}() gave")
        return array

    def _changed_input(self) -> Json | None:
        """Where tensors have value semantics, assigning to a view leaves its buffer as it was."""
        for position, view in self._inputs.items():
            after = self._read_back(self.arguments[position], "make_view")
            place = self._place(view)
            if same_bits(after, place):
                continue
            # The hooks may lose something by themselves, so a new view of the old bits is the test.
            before = np.array(self._before.get(position, place), order="C")
            strides = [stride // before.itemsize for stride in before.strides]
            buffer = self._hooks.from_numpy(before.reshape(-1))
            unused = self._hooks.make_view(buffer, view["shape"], strides, 0)
            if not same_bits(after, self._read_back(unused, "make_view")):
                return {"argument": position, "digest": digest(after)}
        return None

    def finish(self, returned: Any) -> Json:
        for number, converted in self._converted.items():
            if converted is not self._buffers[number]:
                copy_bits(self._read_back(converted, "from_numpy"), self._buffers[number])
        report: Json = {"function": self._function.report()} if self._function else {}
        report["changed_input"] = self._changed_input()
        for output in self._outputs("argument"):
            described = self._deliver(self.arguments[output["argument"]], output)
            report.setdefault("argument", described)
        if gives_results(self._request):
            places = dict(enumerate(self._outputs("result")))
            gives_several = len(places) > 1 or self._request["operation"].endswith("_grad")
            results = (
                returned if gives_several and isinstance(returned, (tuple, list)) else (returned,)
            )
            report["results"] = [
                self._deliver(each, places.get(i)) for i, each in enumerate(results[:8])
            ]
        return report
