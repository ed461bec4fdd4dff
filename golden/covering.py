"""The cases of the covering arrays. opconform-rows makes their arguments from the committed rows,
and the operation's model says what must come of them."""

import functools
import json
import struct
import subprocess
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from golden.call import Argument, Call, Function
from golden.case import Case, case, of_edition_2
from golden.clauses import LEVELS
from golden.dtypes import ALL, Bits
from golden.tensor import Buffer, Tensor
from golden.writer import Json

Model = Callable[[str, Mapping[str, Any]], Call]
_DTYPES = {dtype.name: dtype for dtype in ALL}


class _Operand(Tensor):
    """Its buffer never changes, so its elements are gathered once."""

    @functools.cached_property
    def _bits(self) -> Bits:
        return super().bits()

    def bits(self) -> Bits:
        return self._bits


def _argument(given: Json, buffers: list[Buffer]) -> Argument:
    if given["kind"] == "tensor":
        shape, strides = tuple(given["shape"]), tuple(given["strides"])
        return _Operand(buffers[given["buffer"]], shape, strides, given["offset"])
    if given["kind"] == "function":
        return Function(given["function"], given["form"])
    is_float = given["kind"] == "float"
    number: float = (
        struct.unpack(">d", bytes.fromhex(given["bits"]))[0] if is_float else given["value"]
    )
    return number


def _arguments(call: Json) -> dict[str, Argument]:
    buffers = [
        Buffer(
            _DTYPES[each["dtype"]],
            each["length"],
            np.array(each["pattern"], np.int64).astype(np.uint64),
        )
        for each in call["buffers"]
    ]
    return {each["name"]: _argument(each, buffers) for each in call["arguments"]}


def _require_faults_to_show(made: Case) -> None:
    """Each element must differ from its input in one of the calls. Of a selection, the first and
    the last must, since the rest stays on purpose."""
    changes = []
    for call in made.calls:
        expected = call.outputs[0].expected
        source = call.arguments[expected.inputs[0]]
        assert isinstance(source, Tensor)
        changes.append((expected.bits != source.bits()).ravel())
    changed = np.any(changes, axis=0)
    if not np.all(changed[[0, -1]] if "index" in made.calls[0].arguments else changed):
        raise ValueError(f"a skipped write would not show in {made.id}")


def _case(row: Json, number: int, model: Model) -> Case:
    first, second = row["calls"]
    calls = [model(row["op"], _arguments(each)) for each in row["calls"][: 1 + (first != second)]]
    made = case(row["clause"], calls[0].outputs[0].view.dtype, f"row-{number}", *calls)
    if LEVELS.index(of_edition_2(made).level) > LEVELS.index(row["level"]):
        raise ValueError(f"{made.id} relies on {made.relies}, which its signature does not say")
    if not row["unchanging"] and not row["op"].endswith("_grad"):
        _require_faults_to_show(made)
    return replace(made, is_quick=row["quick"])


def cases(operation: str, model: Model, tool: Path) -> Iterator[Case]:
    numbers: Counter[str] = Counter()
    command = [str(tool), "calls", operation]
    with (
        (Path(__file__).parent / "rows" / f"{operation}.txt").open() as rows,
        subprocess.Popen(command, stdin=rows, stdout=subprocess.PIPE) as process,
    ):
        for row in map(json.loads, process.stdout or ()):
            numbers[row["op"]] += 1
            yield _case(row, numbers[row["op"]], model)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
