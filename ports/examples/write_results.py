"""Writes a results file from case files, as a program on another machine would.

    python3 write_results.py golden/copysign.h5 golden/2/copysign-2.h5 results.h5

It runs NumPy's copysign, in place and not, on float32 and float64.
"""

import json
import struct
import sys
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]
Json = dict[str, Any]
WIDTHS = (1, 2, 4, 8)


def argument(given: Json, buffers: list[Array]) -> Any:
    if given["kind"] == "tensor":
        buffer = buffers[given["buffer"]]
        strides = [stride * buffer.itemsize for stride in given["strides"]]
        offset = given["offset"] * buffer.itemsize
        return np.ndarray(given["shape"], buffer.dtype, buffer, offset, strides)
    if given["kind"] == "float":
        return struct.unpack(">d", bytes.fromhex(given["bits"]))[0]
    return given.get("value")


class Results:
    def __init__(self) -> None:
        self.patterns: dict[int, Array] = {}  # Of the case file that is being read.
        self.stored = {width: bytearray() for width in WIDTHS}

    def store(self, array: Array) -> list[int]:
        pool = self.stored[array.itemsize]
        start = len(pool) // array.itemsize
        pool += array.tobytes()
        return [start, array.size]

    def initial(self, buffer: Json) -> Array:
        dtype = np.dtype(buffer["dtype"])
        start, count = buffer.get("pattern", (0, 1))
        pattern = self.patterns[dtype.itemsize][start : start + count]
        return np.resize(pattern, buffer["length"]).view(dtype)

    def outcome(self, operation: str, call: Json) -> Json:
        if operation not in ("copysign", "copysign_") or any(
            buffer["dtype"] not in ("float32", "float64") or "patches" in buffer
            for buffer in call["buffers"]
        ):
            return {"status": "unsupported"}
        buffers = [self.initial(buffer) for buffer in call["buffers"]]
        x, y = (argument(given, buffers) for given in call["arguments"])
        outcome: Json = {"status": "ok"}
        try:
            out = np.asarray(np.copysign(x, y, out=x if operation == "copysign_" else None))
            if operation == "copysign":
                result = {"dtype": out.dtype.name, "shape": out.shape, "bits": self.store(out)}
                outcome["results"] = [result]
        except (TypeError, ValueError) as error:
            outcome = {"status": "refused", "message": str(error)}
        outcome["changed"] = [
            {"buffer": number, "bits": self.store(buffer)}
            for number, buffer in enumerate(buffers)
            if buffer.tobytes() != self.initial(call["buffers"][number]).tobytes()
        ]
        return outcome


def main(case_files: list[Path], results_file: Path) -> None:
    results = Results()
    index: Json = {
        "format": "opconform results",
        "version": 1,
        "port": f"NumPy {np.__version__}",
        "golden": {},
        "features": [],
        "cases": {},
    }
    for case_file in case_files:
        with h5py.File(case_file) as file:
            golden = json.loads(file["index"][:].tobytes())
            results.patterns = {width: file[f"bits{8 * width}"][:] for width in WIDTHS}
        index["golden"][case_file.name] = golden["digest"]
        index["cases"] |= {
            case["id"]: [results.outcome(case["op"], call) for call in case["calls"]]
            for case in golden["cases"]
            if not case.get("needs")
        }
    with h5py.File(results_file, "w") as file:
        file["index"] = np.frombuffer(json.dumps(index).encode(), np.uint8)
        for width, pool in results.stored.items():
            file[f"bits{8 * width}"] = np.frombuffer(pool, f"u{width}")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:-1]], Path(sys.argv[-1]))
