"""The golden cases as NumPy arrays. docs/formats.md describes the files."""

from __future__ import annotations

import json
import math
import mmap
import struct
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import h5py
import numpy as np
from opconform_worker.arrays import strided_view
from opconform_worker.functions import Function

from opconform._command import Listed, Selection, Texts, list_cases
from opconform._kernels import reference_results
from opconform._operands import Array
from opconform._paths import DATA_DIR

if TYPE_CHECKING:
    from typing_extensions import Unpack

Json = dict[str, Any]
_MAP_NORESERVE = 0x4000
_CHUNK_CACHE = 16 << 20
_LIMITS = ("core_low", "core_high", "strict_low", "strict_high")


@dataclass(frozen=True, eq=False)
class Output:
    """What one output of a call must hold, by its comparison `rule`."""

    name: str
    source: str  # "result" if it is returned. Else `place` holds it after the call.
    place: Array = field(repr=False)
    rule: str
    expected: Array | None  # None under "any", "unchanged" and "other". Of "positions", one answer.
    forbidden: Array | None  # Under "other": the one result that is wrong.
    tolerances: Array | None  # Under "sum": high, low and bound, along one more axis.
    limits: Mapping[str, Array]  # Under "bound": core_low, core_high, strict_low and strict_high.
    others: tuple[Array, ...]  # An element may match one of these instead.
    by_dtype: Mapping[str, Array]  # The result may be one of these instead.
    ulps: int  # An element that is no further off is only less accurate.


@dataclass(frozen=True, eq=False)
class Call:
    """`arguments` are in the operation's order. Views of one buffer share its memory."""

    arguments: Mapping[str, Any]
    expect: str  # "result", "refusal", "failure" or "harmless".
    may_refuse: bool
    needs_grad: tuple[str, ...]  # The arguments that must be marked as needing a gradient.
    outputs: tuple[Output, ...]


@dataclass(frozen=True)
class Case:
    id: str
    operation: str
    clause: str
    level: str
    needs: tuple[str, ...]
    _calls: tuple[Callable[[], Call], ...] = field(repr=False, compare=False)

    def calls(self) -> Iterator[Call]:
        """Its calls in order, on new arrays each time."""
        return (make() for make in self._calls)


def _digest(result: Array, rule: str) -> str:
    bits = np.ravel(result).view(f"u{result.itemsize}").astype(np.uint64)
    extra = 0
    if rule != "bits" and result.dtype.name.startswith(("float", "bfloat")):
        sign = np.uint64(1 << 8 * result.itemsize - 1)
        extra = int(np.count_nonzero(bits == sign)) if rule == "reordered" else 0
        kept = bits & (sign if rule == "signed" else np.uint64(0))
        with np.errstate(invalid="ignore"):
            bits = np.where(np.isnan(np.ravel(result)), kept | (sign - np.uint64(1)), bits)
        bits[(bits == sign) & (rule in ("reordered", "value"))] = 0
    bits += np.arange(1, bits.size + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        bits = (bits ^ bits >> np.uint64(shift)) * np.uint64(factor)
    return f"{(int(bits.sum()) + extra) % 2**64:016x}"


def _view(view: Json, buffers: list[Array]) -> Array:
    return strided_view(buffers[view["buffer"]], view["shape"], view["strides"], view["offset"])


def _argument(given: Json, buffers: list[Array]) -> Any:
    kind = given["kind"]
    if kind == "tensor":
        return _view(given, buffers)
    if kind == "float":
        return struct.unpack(">d", bytes.fromhex(given["bits"]))[0]
    if kind == "function":
        dtype = buffers[0].dtype.name if buffers else ""
        return Function(given["function"], given["form"], given["parameter"], dtype)
    sequence = {"list": list, "tuple": tuple}.get(kind)
    return sequence(given["value"]) if sequence else given.get("value")


def _footprint(case: Json) -> int:
    """Bytes. A buffer with patches takes memory only where it is touched."""
    return max(
        sum(b["length"] * np.dtype(b["dtype"]).itemsize for b in buffers if "patches" not in b)
        for buffers in (call["buffers"] for call in case["calls"])
    )


class _CaseFile:
    """It stays open for as long as one of its cases is in use."""

    def __init__(self, path: Path) -> None:
        self._file = h5py.File(path, "r", rdcc_nbytes=_CHUNK_CACHE)
        self._pools = {width: self._file[f"bits{8 * width}"] for width in (1, 2, 4, 8)}

    def entries(self) -> list[Json]:
        return list(json.loads(self._file["index"][:].tobytes())["cases"])

    def _read(self, span: list[int], dtype: Any, *shape: int) -> Array:
        """The range, repeated to fill that shape."""
        (start, count), dtype, size = span, np.dtype(dtype), math.prod(shape)
        pattern = self._pools[dtype.itemsize][start : start + count]
        repeated = np.tile(pattern, -(-size // max(count, 1)))[:size]
        array: Array = repeated.view(dtype).reshape(shape)
        return array

    def _buffer(self, buffer: Json) -> Array:
        dtype, length = np.dtype(buffer["dtype"]), buffer["length"]
        if "pattern" in buffer:
            return self._read(buffer["pattern"], dtype, length)
        if "patches" not in buffer:
            return np.zeros(length, dtype)
        memory = mmap.mmap(-1, length * dtype.itemsize, mmap.MAP_PRIVATE | _MAP_NORESERVE)
        array: Array = np.frombuffer(memory, dtype)
        for patch in buffer["patches"]:
            span = patch["pattern"]
            array[patch["offset"] :][: span[1]] = self._read(span, dtype, span[1])
        return array

    def _spelled_out(self, case: Json, call: Json) -> Iterator[Array | None]:
        """For each output that is stored as a digest, the reference's result, held to it."""
        wanted = ["digest" in each or each["rule"] == "positions" for each in call["outputs"]]
        if not any(wanted):
            yield from (None for _ in wanted)
            return
        buffers = [self._buffer(each) for each in call["buffers"]]
        arguments = {each["name"]: _argument(each, buffers) for each in call["arguments"]}
        results = iter(reference_results(case["op"], arguments))
        for output, is_wanted in zip(call["outputs"], wanted, strict=True):
            result = next(results) if output["source"] == "result" else _view(output, buffers)
            if "digest" in output and _digest(result, output["rule"]) != output["digest"]:
                raise RuntimeError(f"{case['id']}: the reference does not give the stored digest")
            yield np.array(result, order="C") if is_wanted else None

    def _output(self, output: Json, buffers: list[Array], stored: Array | None) -> Output:
        place, shape, rule = _view(output, buffers), output["shape"], output["rule"]
        if "expected" in output:
            stored = self._read(output["expected"], place.dtype, *shape)
        others, tolerances = output.get("others"), output.get("tolerances")
        count = others[1] // max(place.size, 1) if others else 0
        return Output(
            name=output["name"],
            source=output["source"],
            place=place,
            rule=rule,
            expected=None if rule == "other" else stored,
            forbidden=stored if rule == "other" else None,
            tolerances=self._read(tolerances, "float64", *shape, 3) if tolerances else None,
            limits={n: self._read(output[n], place.dtype, *shape) for n in _LIMITS if n in output},
            others=tuple(self._read(others, place.dtype, count, *shape)) if others else (),
            by_dtype={
                name: self._read(span, name, *shape)
                if isinstance(span, list)
                else np.asarray(stored).astype(name)
                for name, span in output.get("by_dtype", {}).items()
            },
            ulps=output.get("ulps", 0),
        )

    def _call(self, case: Json, call: Json) -> Call:
        buffers = [self._buffer(each) for each in call["buffers"]]
        outputs = zip(call["outputs"], self._spelled_out(case, call), strict=True)
        return Call(
            arguments={each["name"]: _argument(each, buffers) for each in call["arguments"]},
            expect=call["expect"],
            may_refuse=call.get("may_refuse", False),
            needs_grad=tuple(each["name"] for each in call["arguments"] if each.get("needs_grad")),
            outputs=tuple(self._output(output, buffers, result) for output, result in outputs),
        )

    def case(self, entry: Json, listed: Listed) -> Case:
        calls = tuple(partial(self._call, entry, call) for call in entry["calls"])
        return Case(
            listed.id, entry["op"], listed.clause, listed.level, tuple(entry["needs"]), calls
        )


def _paths(operations: list[str]) -> Iterator[Path]:
    for name in dict.fromkeys(each.removesuffix("_grad").rstrip("_") for each in operations):
        yield from DATA_DIR.glob(f"golden/{name}.h5")
        yield from sorted(DATA_DIR.glob(f"golden/*/{name}-*.h5"))


def _load(selected: dict[str, Listed], memory: int) -> Iterator[Case]:
    too_large = 0
    for path in _paths([each.operation for each in selected.values()]):
        if not selected:
            break
        file = _CaseFile(path)
        for entry in file.entries():
            if listed := selected.pop(entry["id"], None):
                if _footprint(entry) <= memory << 20:
                    yield file.case(entry, listed)
                else:
                    too_large += 1
    if selected:
        raise RuntimeError(f"the files in {DATA_DIR / 'golden'} lack {next(iter(selected))}")
    if too_large:
        warnings.warn(f"left out {too_large} cases that need more than {memory} MiB", stacklevel=2)


def cases(
    filter: Texts | None = None, *, memory: int = 1024, **selection: Unpack[Selection]
) -> Iterator[Case]:
    """The cases that `opconform list` selects with these options, if they fit in `memory` MiB."""
    return _load({each.id: each for each in list_cases({"filter": filter, **selection})}, memory)
