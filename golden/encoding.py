"""A call as JSON and pools of bit patterns, as docs/formats.md describes it; and back."""

import hashlib
import math
import struct
from collections.abc import Mapping
from typing import Any

import numpy as np

from golden import data
from golden.call import Argument, Call, Function, Output
from golden.case import Case
from golden.clauses import CLAUSES
from golden.dtypes import BY_NAME, Bits, Dtype
from golden.tensor import Buffer, Tensor

DIGESTED = ("bits", "signed", "computed", "reordered", "value")  # The rules that have one answer.
WIDTHS = (1, 2, 4, 8)
Json = dict[str, Any]
Pools = Mapping[int, bytes | bytearray]


def _shortest_pattern(bits: Bits, input_periods: list[int]) -> Bits:
    """A result repeats where its inputs and its trailing axes do."""
    flat = bits.ravel()
    blocks = [math.prod(bits.shape[axis:]) for axis in range(bits.ndim + 1)]
    for period in sorted({math.lcm(p, block) for p in [1, *input_periods] for block in blocks}):
        if 0 < period < flat.size and np.array_equal(flat[period:], flat[:-period]):
            return flat[:period]
    return flat


def _digest(dtype: Dtype, bits: Bits, rule: str) -> str:
    """As docs/formats.md defines it: one for all results that the rule accepts."""
    bits, sign, extra = bits.ravel(), np.uint64(dtype.sign), 0
    if dtype.is_float and rule != "bits":
        extra = int(np.count_nonzero(bits == sign)) if rule == "reordered" else 0
        kept = bits & sign if rule == "signed" else np.uint64(0)
        bits = np.where(dtype.is_nan(bits), kept | (sign - np.uint64(1)), bits)
        if rule in ("reordered", "value"):
            bits = np.where(bits == sign, np.uint64(0), bits)
    keys = np.arange(1, bits.size + 1, dtype=np.uint64) * data.STEP
    return f"{(int(data.mix(keys + bits).sum()) + extra) % 2**64:016x}"


class Encoder:
    """Gathers the patterns of its calls in `pools`, each once."""

    def __init__(self, version: int, longest: float = math.inf) -> None:
        """Of a result with more elements than `longest`, only a digest is stored."""
        self._version, self._longest = version, longest
        self._stored: dict[tuple[int, bytes], list[int]] = {}
        self.pools = {width: bytearray() for width in WIDTHS}
        self.content = hashlib.sha256()  # Of the patterns, in the order of their use.

    def _store(self, bits: Bits, width: int) -> list[int]:
        raw = bits.astype(f"<u{width}").tobytes()
        key = (width, hashlib.sha256(raw).digest())
        self.content.update(key[1])
        if key not in self._stored:
            self._stored[key] = [len(self.pools[width]) // width, bits.size]
            self.pools[width] += raw
        return self._stored[key]

    def _buffer(self, buffer: Buffer) -> Json:
        width = buffer.dtype.width
        entry: Json = {"dtype": buffer.dtype.name, "length": buffer.length}
        if buffer.pattern is not None:
            start, count = self._store(buffer.pattern, width)
            entry["pattern"] = [start, min(count, buffer.length) if self._version > 2 else count]
        elif buffer.patches:
            entry["patches"] = [
                {"offset": offset, "pattern": self._store(patch, width)}
                for offset, patch in buffer.patches.items()
            ]
        return entry

    @staticmethod
    def _view(view: Tensor, buffers: list[Buffer]) -> Json:
        return {
            "buffer": buffers.index(view.buffer),
            "offset": view.offset,
            "shape": view.shape,
            "strides": view.strides,
        }

    def _argument(self, argument: Argument, buffers: list[Buffer]) -> Json:
        if isinstance(argument, Tensor):
            mark = {"needs_grad": True} if argument.needs_grad else {}
            return {"kind": "tensor", **self._view(argument, buffers), **mark}
        if isinstance(argument, Function):
            details = {"form": argument.form, "parameter": argument.parameter}
            return {"kind": "function", "function": argument.name, **details}
        if isinstance(argument, Dtype):
            return {"kind": "dtype", "value": argument.name}
        if isinstance(argument, float):
            return {"kind": "float", "bits": struct.pack(">d", argument).hex()}
        if argument is None:
            return {"kind": "none"}
        return {"kind": type(argument).__name__, "value": argument}

    def _output(self, call: Call, output: Output, buffers: list[Buffer]) -> Json:
        expected = output.expected
        entry = {"name": expected.name, "source": output.source, "rule": expected.rule}
        details = self._view(output.view, buffers)
        if output.source == "argument":
            details["argument"] = next(
                (i for i, name in enumerate(call.arguments) if name == expected.name), 0
            )
        if expected.is_pending:
            return entry | details | {"rule": "any", "pending_rule": expected.rule}
        if expected.rule in ("any", "unchanged"):
            return entry | details
        is_long = self._longest < expected.bits.size == output.view.count
        is_digested = is_long and expected.rule in DIGESTED and expected.others is None
        if is_digested:
            details["digest"] = _digest(expected.dtype, expected.bits, expected.rule)
        elif expected.rule != "positions":
            periods = [len(buffer.pattern) for buffer in buffers if buffer.pattern is not None]
            pattern = (
                _shortest_pattern(expected.bits, periods) if self._version < 3 else expected.bits
            )
            details["expected"] = self._store(pattern, expected.dtype.width)
        if expected.others is not None:
            details["others"] = self._store(expected.others, expected.dtype.width)
        for name, bits in (expected.limits or {}).items() if expected.rule == "bound" else ():
            details[name] = self._store(bits, expected.dtype.width)
        if expected.by_dtype:
            details["by_dtype"] = {
                dtype.name: True
                if expected.rule == "positions"
                else _digest(dtype, bits, expected.rule)
                if is_digested and self._version > 2
                else self._store(bits, dtype.width)
                for dtype, bits in expected.by_dtype.items()
            }
        details["inputs"] = [list(call.arguments).index(name) for name in expected.inputs]
        if expected.fresh:
            details["fresh"] = True
        if expected.tolerances is not None:
            details["tolerances"] = self._store(expected.tolerances.view(np.uint64), 8)
            details["terms"] = expected.terms
        return entry | details | dict(expected.details)

    def call(self, call: Call) -> Json:
        views = [*call.arguments.values(), *(output.view for output in call.outputs)]
        buffers = list(dict.fromkeys(view.buffer for view in views if isinstance(view, Tensor)))
        entry: Json = {
            "buffers": [self._buffer(buffer) for buffer in buffers],
            "arguments": [
                {"name": name, **self._argument(argument, buffers)}
                for name, argument in call.arguments.items()
            ],
            "expect": call.expect,
            "outputs": [self._output(call, output, buffers) for output in call.outputs],
        }
        if call.function_calls is not None:
            entry["function_calls"] = call.function_calls
        flags = {"may_refuse": call.may_refuse, "keeps_results": call.keeps_results}
        return entry | {name: True for name, is_set in flags.items() if is_set}

    def case(self, case: Case) -> Json:
        entry: Json = {
            "id": case.id,
            "op": case.operation,
            "clause": case.clause,
            "level": case.level,
            "relies": case.relies,
            "needs": sorted({need for call in case.calls for need in call.needs}),
            "calls": [self.call(call) for call in case.calls],
        }
        return entry | ({"quick": True} if case.is_quick else {})


def index_of(version: int, digest: str, operation: Json, cases: list[Json]) -> Json:
    """That of a case file with one operation."""
    used = {name for case in cases for name in [case["clause"], *case["relies"]]}
    return {
        "format": "opconform cases",
        "version": version,
        "digest": digest,
        "clauses": {name: each.as_in(version) for name, each in CLAUSES.items() if name in used},
        "operations": {operation["forms"][0]: operation},
        "cases": cases,
    }


def _decode_buffer(given: Json, pools: Pools) -> Buffer:
    dtype = BY_NAME[given["dtype"]]
    pool = np.frombuffer(pools[dtype.width], f"<u{dtype.width}")

    def bits(place: str | list[int]) -> Bits:
        """A call that stands alone has its patterns in hexadecimal."""
        if isinstance(place, str):
            return np.frombuffer(bytes.fromhex(place), pool.dtype).astype(np.uint64)
        return pool[place[0] : sum(place)].astype(np.uint64)

    patches = {each["offset"]: bits(each["pattern"]) for each in given.get("patches", ())}
    pattern = bits(given["pattern"]) if "pattern" in given else None
    return Buffer(dtype, given["length"], pattern, patches)


def _decode_argument(given: Json, buffers: list[Buffer]) -> Any:
    if given["kind"] == "tensor":
        layout = tuple(given["shape"]), tuple(given["strides"]), given["offset"]
        return Tensor(buffers[given["buffer"]], *layout)
    if given["kind"] == "function":
        return Function(given["function"], given["form"], given.get("parameter", 0))
    if given["kind"] == "float":
        return struct.unpack(">d", bytes.fromhex(given["bits"]))[0]
    if given["kind"] == "tuple":
        return tuple(given["value"])
    return BY_NAME[given["value"]] if given["kind"] == "dtype" else given.get("value")


def decode_arguments(call: Json, pools: Pools) -> list[Argument]:
    buffers = [_decode_buffer(each, pools) for each in call["buffers"]]
    return [_decode_argument(each, buffers) for each in call["arguments"]]
