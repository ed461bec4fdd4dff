"""The cases of the covering arrays. opconform-rows makes their arguments from the committed rows,
and the operation's model says what must come of them."""

import functools
import json
import struct
import subprocess
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from golden.call import Argument, Function
from golden.case import Case, case, of_edition_2
from golden.clauses import LEVELS
from golden.dtypes import CASTABLE, Bits
from golden.operation import Operation
from golden.signature import Signature
from golden.tensor import Buffer, Tensor
from golden.writer import Json

_DTYPES = {dtype.name: dtype for dtype in CASTABLE}


class _Operand(Tensor):
    """Its buffer never changes, so its elements are a view that is made once."""

    @functools.cached_property
    def _bits(self) -> Bits:
        pattern = self.buffer.pattern
        assert pattern is not None
        whole = np.tile(pattern, -(-self.buffer.length // len(pattern)))
        strides = [whole.itemsize * stride for stride in self.strides]
        return np.ndarray(self.shape, np.uint64, whole, whole.itemsize * self.offset, strides)

    def bits(self) -> Bits:
        return self._bits


def _argument(given: Json, buffers: list[Buffer]) -> Argument:
    if given["kind"] == "tensor":
        shape, strides = tuple(given["shape"]), tuple(given["strides"])
        return _Operand(buffers[given["buffer"]], shape, strides, given["offset"])
    if given["kind"] == "function":
        return Function(given["function"], given["form"])
    if given["kind"] == "dtype":
        return _DTYPES[given["value"]]
    is_float = given["kind"] == "float"
    value: Argument = (
        struct.unpack(">d", bytes.fromhex(given["bits"]))[0] if is_float else given["value"]
    )
    return value


def _buffer(given: Json) -> Buffer:
    dtype = _DTYPES[given["dtype"]]
    pattern = np.frombuffer(bytes.fromhex(given["pattern"]), f"u{dtype.width}")
    return Buffer(dtype, given["length"], pattern.astype(np.uint64))


def _arguments(call: Json) -> dict[str, Argument]:
    buffers = [_buffer(each) for each in call["buffers"]]
    return {each["name"]: _argument(each, buffers) for each in call["arguments"]}


def _require_faults_to_show(made: Case, signature: Signature) -> None:
    """Each element must differ from x in one of the calls. Of a fill, the first and the last must,
    and of a scatter some, since the rest stays on purpose."""
    changes = []
    for call in made.calls:
        x = call.arguments["x"]
        assert isinstance(x, Tensor)
        changes.append((call.outputs[0].expected.bits != x.bits()).ravel())
    changed = functools.reduce(np.logical_or, changes)
    changed = changed[[0, -1]] if signature.named("slice-index") else changed
    if not (changed.any() if signature.named("source") else changed.all()):
        raise ValueError(f"a skipped write would not show in {made.id}")


def _case(row: Json, number: int, operation: Operation) -> Case:
    first, second = row["calls"]
    signature, form, rule = operation.signature, row["op"], "rounded" if row["rounded"] else ""
    given = [_arguments(each) for each in row["calls"][: 1 + (first != second)]]
    calls = [operation.model(form, each, rule) for each in given]
    x = given[0]["x"]
    assert isinstance(x, Tensor)
    if rule:
        calls = [replace(call, relies=call.relies | {"sum.accuracy"}) for call in calls]
    made = case(row["clause"], x.dtype, f"row-{number}", *calls)
    if LEVELS.index(of_edition_2(made).level) > LEVELS.index(row["level"]):
        raise ValueError(f"{made.id} relies on {made.relies}, which its signature does not say")
    is_like_x = not (signature.gathers or signature.gives_bool or signature.named("dtype"))
    if is_like_x and not row["unchanging"] and form != signature.gradient:
        _require_faults_to_show(made, signature)
    return replace(made, is_quick=row["quick"])


def cases(operation: Operation, tool: Path) -> Iterator[Case]:
    numbers: Counter[str] = Counter()
    command = [str(tool), "calls", operation.signature.plain]
    with (
        (Path(__file__).parent / "rows" / f"{operation.signature.plain}.txt").open() as rows,
        subprocess.Popen(command, stdin=rows, stdout=subprocess.PIPE) as process,
    ):
        for row in map(json.loads, process.stdout or ()):
            numbers[row["op"]] += 1
            yield _case(row, numbers[row["op"]], operation)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
