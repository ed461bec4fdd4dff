"""Writes a case file, as docs/formats.md describes it."""

import hashlib
import json
import math
import struct
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from golden import data
from golden.call import Argument, Call, Expected, Function, Output
from golden.case import Case
from golden.clauses import CLAUSES
from golden.dtypes import Bits, Dtype
from golden.tensor import Buffer, Tensor

LONGEST_SPELLED_OUT = 256  # From version 2 on, a longer result is stored as a digest.
CHUNK = 1 << 16  # Elements. The command reads patterns in blocks of this size.
Json = dict[str, Any]


def _shortest_pattern(bits: Bits, input_periods: list[int]) -> Bits:
    """A result repeats where its inputs and its trailing axes do."""
    flat = bits.ravel()
    blocks = [math.prod(bits.shape[axis:]) for axis in range(bits.ndim + 1)]
    for period in sorted({math.lcm(p, block) for p in [1, *input_periods] for block in blocks}):
        if 0 < period < flat.size and np.array_equal(flat[period:], flat[:-period]):
            return flat[:period]
    return flat


def _digest(expected: Expected) -> str:
    """As docs/formats.md defines it: one for all results that the rule accepts."""
    dtype, bits = expected.dtype, expected.bits.ravel()
    if dtype.is_float and expected.rule != "bits":
        sign, size = np.uint64(dtype.sign), dtype.magnitude(bits)
        kept = bits & sign if expected.rule == "signed" else np.uint64(0)
        bits = np.where(dtype.is_nan(bits), kept | (sign - np.uint64(1)), bits)
        bits = np.where(size == 0, kept, bits)
    keys = np.arange(1, bits.size + 1, dtype=np.uint64) * data.STEP
    return f"{int(data.mix(keys + bits).sum()):016x}"


class CaseFile:
    def __init__(self, version: int) -> None:
        self._version = version
        self._cases: list[Json] = []
        self._pools = {width: bytearray() for width in (1, 2, 4, 8)}
        self._stored: dict[tuple[int, bytes], list[int]] = {}
        self._content = hashlib.sha256()  # Of the case being added.
        self._digests: dict[str, Any] = defaultdict(hashlib.sha256)
        self._counts: Counter[str] = Counter()

    def _store(self, bits: Bits, width: int) -> list[int]:
        raw = bits.astype(f"<u{width}").tobytes()
        key = (width, hashlib.sha256(raw).digest())
        self._content.update(key[1])
        if key not in self._stored:
            self._stored[key] = [len(self._pools[width]) // width, bits.size]
            self._pools[width] += raw
        return self._stored[key]

    def _buffer(self, buffer: Buffer) -> Json:
        width = buffer.dtype.width
        entry: Json = {"dtype": buffer.dtype.name, "length": buffer.length}
        if buffer.pattern is not None:
            entry["pattern"] = self._store(buffer.pattern, width)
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
            details["argument"] = 0
        if expected.rule in ("any", "unchanged"):
            return entry | details
        is_long = LONGEST_SPELLED_OUT < expected.bits.size == output.view.count
        has_one_answer = expected.rule in ("bits", "signed", "value") and expected.others is None
        if self._version > 1 and is_long and has_one_answer:
            details["digest"] = _digest(expected)
        else:
            periods = [len(buffer.pattern) for buffer in buffers if buffer.pattern is not None]
            pattern = _shortest_pattern(expected.bits, periods)
            details["expected"] = self._store(pattern, expected.dtype.width)
        if expected.others is not None:
            details["others"] = self._store(expected.others, expected.dtype.width)
        if expected.by_dtype:
            details["by_dtype"] = {
                dtype.name: self._store(bits, dtype.width)
                for dtype, bits in expected.by_dtype.items()
            }
        details["inputs"] = [list(call.arguments).index(name) for name in expected.inputs]
        if expected.fresh:
            details["fresh"] = True
        if expected.tolerances is not None:
            details["tolerances"] = self._store(expected.tolerances.view(np.uint64), 8)
            details["terms"] = expected.terms
        return entry | details

    def _call(self, call: Call) -> Json:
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

    def add(self, case: Case) -> None:
        self._content = hashlib.sha256()
        entry: Json = {
            "id": case.id,
            "op": case.operation,
            "clause": case.clause,
            "level": case.level,
            "relies": case.relies,
            "needs": sorted({need for call in case.calls for need in call.needs}),
            "calls": [self._call(call) for call in case.calls],
        }
        entry |= {"quick": True} if case.is_quick else {}
        self._cases.append(entry)
        self._content.update(json.dumps(_without_places(entry)).encode())
        family = f"{case.operation} {case.clause}"
        self._digests[family].update(self._content.digest())
        self._counts[family] += 1

    def manifest(self) -> str:
        """One line for each operation and clause: its count of cases and a digest of them."""
        return "".join(
            f"{family:42} {count:4} {self._digests[family].hexdigest()[:32]}\n"
            for family, count in sorted(self._counts.items())
        )

    def save(self, path: Path) -> None:
        used = {name for case in self._cases for name in [case["clause"], *case["relies"]]}
        index = {
            "format": "opconform cases",
            "version": self._version,
            "digest": hashlib.sha256(self.manifest().encode()).hexdigest()[:32],
            "clauses": {
                name: clause.as_in(self._version)
                for name, clause in CLAUSES.items()
                if name in used
            },
            "cases": self._cases,
        }
        text = json.dumps(index, separators=(",", ":")).encode()
        arrays = {f"bits{8 * w}": np.frombuffer(pool, f"<u{w}") for w, pool in self._pools.items()}
        with h5py.File(path, "w") as file:
            for name, array in {"index": np.frombuffer(text, np.uint8), **arrays}.items():
                packing: Json = {"compression": "gzip"} if name == "index" else {}
                if self._version > 1:
                    chunk = min(len(array), CHUNK * (4 if name == "index" else 1))
                    packing = {"compression": 9, "shuffle": True, "chunks": (chunk,)}
                file.create_dataset(name, data=array, track_times=False, **packing)


def _without_places(entry: object) -> object:
    """Leaves out where patterns are stored, so that one case's digest is free of the others."""
    if isinstance(entry, list):
        return [_without_places(each) for each in entry]
    if isinstance(entry, dict):
        places = ("pattern", "expected", "tolerances", "by_dtype", "others")
        return {key: key in places or _without_places(each) for key, each in entry.items()}
    return entry
