"""Writes a C program that makes a failing call of a plug-in."""

from __future__ import annotations

import json
import struct
import textwrap

from excerpt import NoProgramError
from literals import elements, width_of
from program import MOST_LITERALS, Json

_CODES = {"bool": "OC_DL_BOOL", "bfloat16": "kDLBfloat", "float8_e4m3fn": "OC_DL_FLOAT8_E4M3FN"}
_CODES |= {"float8_e5m2": "OC_DL_FLOAT8_E5M2", "uint8": "kDLUInt", "complex64": "kDLComplex"}

_PROGRAM = """\
// The case {id}
{comments}
// cc -I"$(opconform --include-dir)" program.c PLUG-IN.so && ./a.out
#include <opconform_port.h>
#include <stdio.h>
#include <stdlib.h>

{tensors}

static const DLTensor *output(oc_port_call *call, int position, DLDataType dtype, int rank,
                              const int64_t *shape)
{{
    static const DLTensor *const results[8] = {{{results}}};
    const DLTensor *t = results[position];
    if (t && t->dtype.code == dtype.code && t->dtype.bits == dtype.bits && t->ndim == rank &&
        (rank == 0 || memcmp(t->shape, shape, rank * sizeof *shape) == 0))
        return t;
    exit(puts("wrong dtype or shape") != 0);
}}

int main(void)
{{
    const oc_port *port = opconform_port();
    oc_port_setup setup = {{"", {threads}, {options}}};
    void *state = NULL;
    if (port->memory || (port->open && port->open(&setup, &state) != OC_PORT_OK))
        return puts("it does not open, or needs a device's memory"), 2;
    const oc_port_argument *arguments[] = {{
        {arguments}}};
    oc_port_call call = {{"{function}", {count}, arguments, output}};
    if (port->run(state, &call) != {status})
        return printf("{complaint}: %s\\n", call.message), 1;
{check}}}
"""


def _dtype(name: str) -> str:
    code = _CODES.get(name, "kDLFloat" if "float" in name else "kDLInt")
    return f"{{{code}, {8 * width_of(name)}, 1}}"


def _buffer(number: int, buffer: Json) -> str:
    length, bits = buffer["length"], elements(buffer["dtype"], buffer.get("pattern", ""))
    if "patches" in buffer or (bits and length > MOST_LITERALS):
        raise NoProgramError("it has too many numbers to paste")
    values = ", ".join(hex(bits[i % len(bits)]) for i in range(length)) if bits else "0"
    line = f"static _Alignas(64) uint{8 * width_of(buffer['dtype'])}_t buffer{number}[{length}]"
    return "\n    ".join(textwrap.wrap(f"{line} = {{{values}}};", 100))


def _tensor(name: str, view: Json, dtype: str) -> str:
    shape, strides = (", ".join(map(str, view[key])) or "0" for key in ("shape", "strides"))
    return (
        f"static DLTensor {name} = {{buffer{view['buffer']}, {{kDLCPU, 0}}, {len(view['shape'])}, "
        f"{_dtype(dtype)}, (int64_t[]){{{shape}}}, (int64_t[]){{{strides}}}, "
        f"{view['offset'] * width_of(dtype)}}};"
    )


def _argument(given: Json) -> str:
    kind = given["kind"]
    if kind == "tensor":
        rest = f".tensor = &in_{given['name']}" + ", .needs_grad = 1" * ("needs_grad" in given)
    elif kind == "float":
        (number,) = struct.unpack(">d", bytes.fromhex(given["bits"]))
        sign = "-" * (given["bits"] >= "8" and number != number)
        rest = f'.real = strtod("{sign}{number.hex()}", NULL)'
    elif kind == "dtype":
        rest = f".dtype = {_dtype(given['value'])}"
    elif kind == "tuple":
        integers = ", ".join(map(str, given["value"])) or "0"
        rest = f".count = {len(given['value'])}, .integers = (int64_t[]){{{integers}}}"
    elif kind == "str":
        kind, rest = "word", f'.word = "{given["value"]}"'
    elif kind in ("bool", "int", "none"):
        rest = f".integer = (int64_t){given.get('value', 0) % 2**64:#x}U"
    else:
        raise NoProgramError(f"a C program cannot pass a {kind}")
    return f"&(oc_port_argument){{OC_PORT_{kind.upper()}, {rest}}}"


def _check(call: Json, element: Json) -> str:
    """Where the rule admits several values, the program fails on the one that was seen."""
    (output,) = (each for each in call["outputs"] if each["name"] == element["output"])
    at = output["offset"] + sum(i * s for i, s in zip(element["position"], output["strides"]))
    wanted, seen = (element[key].rstrip(")").partition(" (") for key in ("expected", "got"))
    is_exact = output["rule"] == "bits" or (
        output["rule"] in ("signed", "computed", "value")
        and wanted[0].lstrip("-") not in ("nan", "0.0")
    )
    test = f"got != {wanted[2]}U" if is_exact else f"got == {seen[2]}U"
    said = f"{element['output']}{element['position']} is %#llx, want {element['expected']}"
    return (
        f"    unsigned long long got = buffer{output['buffer']}[{at}];\n"
        f'    if ({test})\n        return printf("wrong result: {said}\\n", got), 1;\n'
    )


def c_program(request: Json, comments: list[str]) -> str:
    call, entry = request["calls"][-1], request.get("entry", {})
    if not entry or entry.get("cause") in (
        "stray",
        "memory",
        "state",
        "function",
        "port",
        "device",
    ):
        raise NoProgramError("a C program is written only for a wrong result, a refusal or a crash")
    if entry.get("intermittent") or any("by_dtype" in each for each in call["outputs"]):
        raise NoProgramError("only opconform's own worker can see this kind of failure")
    views = {f"in_{each['name']}": each for each in call["arguments"] if each["kind"] == "tensor"}
    results = {each["name"]: each for each in call["outputs"] if each["source"] == "result"}
    results = {f"out_{name}": each for name, each in results.items()}
    lines = [_buffer(*each) for each in enumerate(call["buffers"])]
    for name, view in (views | results).items():
        lines.append(_tensor(name, view, call["buffers"][view["buffer"]]["dtype"]))
    options = [list(request["options"]), list(request["options"].values())]
    texts = [", ".join(json.dumps(t, ensure_ascii=False) for t in each) or "0" for each in options]
    is_valid = call["expect"] == "result"
    return _PROGRAM.format(
        id=request["id"],
        comments="\n".join(f"// {line}." for line in comments),
        tensors="\n".join(lines),
        results=", ".join(f"&{name}" for name in results) or "NULL",
        threads=request["threads"],
        options=", ".join([str(len(options[0])), *(f"(const char *[]){{{t}}}" for t in texts)]),
        arguments=",\n        ".join(map(_argument, call["arguments"])),
        function=request["function"],
        count=len(call["arguments"]),
        status="OC_PORT_OK" if is_valid else "OC_PORT_REFUSED",
        complaint="it refused a valid call" if is_valid else "accepted, but must be refused",
        check=_check(call, entry["element"]) if "element" in entry else "",
    )
