"""A program while it is being written, and the part of it that makes a call."""

from __future__ import annotations

import builtins
import math
import re
from typing import Any

from excerpt import Excerpt, NoProgramError, is_name
from literals import array_literal, elements, float_literal, literal_length, width_of
from opconform_worker.invocation import gives_results, leaves_of

Json = dict[str, Any]
MOST_LITERALS = 2400  # At 20 characters each, they still fit a GitHub issue.
_OUTER_GAP, _INNER_GAP, _ALIGNMENT = 64 << 10, 4096, 64
_OWN_NAMES = re.compile(
    r"out|got|want|right|memory|before|changed|port|bits|kernels|keep|low|high|settings|xp|\w+\d"
)


class _Dtype(str):
    name: str


class Tensor:
    """What is known of a tensor. Any other question raises, and so is left to the program."""

    def __init__(self, framework: str, dtype: str, shape: list[int] | None = None) -> None:
        self.dtype, self.itemsize = _Dtype(f"{framework}.{dtype}"), width_of(dtype)
        self.dtype.name = dtype
        if shape is not None:
            self.shape = shape

    def __getattr__(self, name: str) -> Any:
        raise LookupError(name)


def tensors_of(call: Json) -> list[Json]:
    return [each for each in call["arguments"] if each["kind"] == "tensor"]


def place_of_buffer(call: Json, number: int) -> int:
    """Where it starts in `memory`. It is aligned as it was in the check."""
    sizes = (each["length"] * width_of(each["dtype"]) for each in call["buffers"][:number])
    return _OUTER_GAP + sum(-(-(size + _INNER_GAP) // _ALIGNMENT) * _ALIGNMENT for size in sizes)


class Program:
    def __init__(
        self, source: Excerpt, framework: str, function: str, known: Json, kernel: str | None
    ) -> None:
        """`framework` is empty for a user's file. `known` holds throughout the program. `kernel`
        is an expression to call in place of the port's function."""
        self.source, self.framework, self.function, self.kernel = (
            source,
            framework,
            function,
            kernel,
        )
        self.lines: list[str] = []
        self._known, self._literals = known, 0

    def add(self, *lines: str) -> None:
        self.lines += lines

    def spell(self, expression: str, **known: Any) -> str:
        """An expression in the adapter's functions, as one in the framework's."""
        return self.source.folded(expression, self._known | known)

    def variable(self, argument: Json) -> str:
        name: str = argument["name"]
        is_taken = name in self.source.definitions or hasattr(builtins, name)
        is_free = is_name(name) and not is_taken and not _OWN_NAMES.fullmatch(name)
        return name if is_free else f"operand_{name}"

    def literal(self, dtype: str, bits: Any) -> str:
        self._literals += literal_length(dtype, bits)
        if self._literals > MOST_LITERALS:
            raise NoProgramError(f"it has over {MOST_LITERALS} numbers, too many to paste")
        return array_literal(dtype, bits)

    def _add_buffer(self, call: Json, number: int, lays_out_memory: bool) -> str:
        """Returns an expression for it."""
        name, buffer = f"buffer{number}", call["buffers"][number]
        dtype, length = buffer["dtype"], buffer["length"]
        array = f"np.zeros({length}, {dtype!r})"
        if "pattern" in buffer:
            bits = elements(dtype, buffer["pattern"])[:length]
            array = self.literal(dtype, bits)
            array = array if len(bits) == length else f"np.resize({array}, {length})"
        if not (lays_out_memory or "patches" in buffer):
            return array
        if lays_out_memory:
            start = place_of_buffer(call, number)
            self.add(f"{name} = memory[{start}:{start + length * width_of(dtype)}].view({dtype!r})")
        self.add(f"{name}{'[:]' * lays_out_memory} = {array}")
        for patch in buffer.get("patches", []):
            bits, start = elements(dtype, patch["pattern"]), patch["offset"]
            self.add(f"{name}[{start}:{start + len(bits)}] = {self.literal(dtype, bits)}")
        return name

    def _assign(self, variable: str, expression: str, name: str, array: str) -> None:
        """The buffer `name` is that array, which is written in its place if it is used once."""
        pieces = re.split(rf"\b{name}\b", expression)
        if len(pieces) > 2 and array != name:
            self.add(f"{name} = {array}")
        self.add(f"{variable} = {array.join(pieces) if len(pieces) == 2 else expression}")

    def _add_tensors(self, call: Json, number: int, array: str, keeps_buffer: bool) -> None:
        """A buffer is converted once, so that the framework knows which views share it."""
        views = [each for each in tensors_of(call) if each["buffer"] == number]
        buffer, name = call["buffers"][number], f"buffer{number}"
        known = {name: Tensor("numpy", buffer["dtype"])}
        whole = self.spell(f"from_numpy({name})", **known)
        if len(views) > 1 or (whole != name and keeps_buffer):
            self._assign(f"whole{number}", whole, name, array)
            whole = f"whole{number}"
        for view in views:
            shape, strides, offset = view["shape"], view["strides"], view["offset"]
            tensor = self.spell(f"make_view({whole}, {shape}, {strides}, {offset})", **known)
            dense = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
            is_whole = (strides, math.prod(shape)) == (dense, buffer["length"])
            if tensor.startswith("strided_view(") and is_whole:
                tensor = whole if len(shape) == 1 else f"{whole}.reshape({shape})"
            variable = self.variable(view)
            self._assign(variable, tensor, name, array)
            if view.get("needs_grad"):
                hook = "require_grad" if self.framework else "port.require_grad"
                self.add(f"{variable} = {self.spell(f'{hook}({variable})')}")

    def _add_function(self, call: Json, given: Json) -> None:
        name, f = given["function"], self.variable(given)
        dtype = call["buffers"][0]["dtype"] if call["buffers"] else ""
        made = self.spell(f"function_named({name!r}, {given.get('parameter', 0)!r}, {dtype!r})")
        self.add(f"{f} = {made}", f"{f}.formula = {self.spell(f'FORMULAS.get({name!r})')}")
        if not self.framework:
            self.add(f"{f}.name, {f}.form = {name!r}, {given['form']!r}")

    def add_inputs(self, call: Json, lays_out_memory: bool) -> None:
        if lays_out_memory:
            size = place_of_buffer(call, len(call["buffers"])) + _OUTER_GAP
            self.add(f"memory = np.frombuffer(mmap.mmap(-1, {size}), 'uint8')", "memory[:] = 0xC7")
        for number in sorted({each["buffer"] for each in tensors_of(call)}):
            array = self._add_buffer(call, number, lays_out_memory)
            self._add_tensors(call, number, array, lays_out_memory)
        for each in call["arguments"]:
            if each["kind"] == "function":
                self._add_function(call, each)
            elif each["kind"] == "float":
                self.add(f"{self.variable(each)} = {float_literal(int(each['bits'], 16))}")

    def _invocation(self, call: Json) -> str:
        known: Json = {}
        words = []
        for each in call["arguments"]:
            kind, name, value = each["kind"], self.variable(each), each.get("value")
            if kind == "tensor":
                dtype = call["buffers"][each["buffer"]]["dtype"]
                known[name] = Tensor(self.framework, dtype, each["shape"])
            value = tuple(each["value"]) if kind == "tuple" else None if kind == "none" else value
            words.append(name if kind in ("tensor", "float", "function") else repr(value))
        name, arguments = self.function, ", ".join(words)
        plain = name.removesuffix("_grad")
        if self.kernel and "call_kernel" in self.source.definitions:
            return self.spell(f"call_kernel({self.kernel})({arguments})", **known)
        if self.kernel:
            return f"{self.kernel}({arguments})"
        if not self.framework:
            return f"{self.spell(f'getattr(port, {name!r})')}({arguments})"
        if name in self.source.definitions:
            return self.spell(f"{name}({arguments})", **known)
        lacks_gradients = plain != name and "call_gradient" not in self.source.definitions
        if lacks_gradients or self.source.folded(f"has_function({plain!r})", {}) == "False":
            raise NoProgramError(f"the port has no {name}")
        if plain == name:
            return self.spell(f"call_function({name!r}, {arguments})", **known)
        return self.spell(f"call_gradient({plain!r}, {leaves_of(call)}, {arguments})", **known)

    def add_call(self, call: Json, may_fail: bool, *afterwards: str) -> None:
        """Leaves the result in `out`, or a tuple of them where there may be several."""
        lines = [
            "out = " * gives_results(call | {"operation": self.function}) + self._invocation(call)
        ]
        if not self.framework or not self._known["settings"].is_on_host:
            lines.append(self.spell("synchronize()"))
        if (self.kernel or not self.framework) and self.gives_several(call):
            lines.append("out = out if isinstance(out, (tuple, list)) else (out,)")
        lines += afterwards
        if not may_fail:
            self.add(*lines)
            return
        self.add("try:", *(f"    {each}" for each in lines), "except Exception as error:")
        self.add("    print('It was refused:', repr(error))")

    def gives_several(self, call: Json) -> bool:
        results = sum(each["source"] == "result" for each in call["outputs"])
        return results > 1 or self.function.endswith("_grad")
