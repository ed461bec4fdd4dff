"""Small case files and results files, for tests to spoil."""

import json

import h5py
import numpy as np

ID = "copysign/sign/float32/small"
ONE, MINUS_ONE = 0x3F800000, 0xBF800000


def case(name=ID):
    """copysign([1, 1], -1), whose patterns are those that write() stores."""
    view = {"offset": 0, "shape": [2], "strides": [1]}
    out = {"name": "out", "source": "result", "rule": "bits", "buffer": 1, "expected": [1, 2]}
    call = {
        "buffers": [
            {"dtype": "float32", "length": 2, "pattern": [0, 1]},
            {"dtype": "float32", "length": 2},
        ],
        "arguments": [
            {"name": "x", "kind": "tensor", "buffer": 0, **view},
            {"name": "y", "kind": "int", "value": -1},
        ],
        "expect": "result",
        "outputs": [out | view],
        "conditions": "01",
    }
    return {"id": name, "op": "copysign", "clause": "c.sign", "level": "core", "calls": [call]}


def case_index():
    clauses = {"c.sign": {"level": "core", "text": "x's magnitude with y's sign."}}
    header = {"format": "opconform cases", "version": 1, "digest": "d"}
    copysign = {
        "forms": ["copysign", None, None],
        "operands": {"x": "data", "y": "data-or-sign"},
        "conditions": {"form": ["plain"], "y": ["tensor", "number"]},
        "tests": [["y=number", "c.sign"]],
        "wrapping_clause": None,
    }
    return header | {"clauses": clauses, "operations": {"copysign": copysign}, "cases": [case()]}


def results_index():
    outcome = {"status": "ok", "results": [{"dtype": "float32", "shape": [2], "bits": [1, 2]}]}
    header = {"format": "opconform results", "version": 1, "golden": {"cases.h5": "d"}}
    return header | {"features": [], "cases": {ID: [outcome]}}


def write(path, index, order="<", **storage):
    text = index if isinstance(index, bytes) else json.dumps(index).encode()
    with h5py.File(path, "w") as file:
        file.create_dataset("index", data=np.frombuffer(text, np.uint8), **storage)
        for width in (1, 2, 4, 8):
            bits = np.array(
                [ONE, MINUS_ONE, MINUS_ONE] if width == 4 else [0] * 3, f"{order}u{width}"
            )
            file.create_dataset(f"bits{8 * width}", data=bits, **storage)
    return path
