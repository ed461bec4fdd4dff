"""Writes programs that need nothing of opconform, as harness/ports/reproducer.c asks for
them. It needs neither NumPy nor a framework."""

from __future__ import annotations

import functools
import json
import math
import re
import socket
import sys
from pathlib import Path

PORTS = Path(__file__).resolve().parents[1]
sys.path[1:1] = [str(PORTS), str(PORTS / "adapters")]

from c_program import c_program  # noqa: E402
from checks import add_checked_call, choose_check, keep, outputs_of  # noqa: E402
from common import Settings, is_row_major  # noqa: E402
from excerpt import Excerpt, NoProgramError  # noqa: E402
from literals import width_of  # noqa: E402
from opconform_worker.arrays import ML_DTYPES  # noqa: E402
from opconform_worker.kernels import kernel_for  # noqa: E402
from program import Json, Program, Tensor, tensors_of  # noqa: E402

CHANNEL = 3
LONGEST_REPLY = 60_000
MOST_BYTES = 1 << 30
LONGEST_COMMENT = 120

# It comes first, since the file may configure NumPy.
LOAD = """import importlib.util, os, sys
path = os.path.realpath({port!r})
sys.path.insert(0, os.path.dirname(path))
spec = importlib.util.spec_from_file_location('port', path)
port = sys.modules['port'] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(port)
if hasattr(port, 'setup'):
    port.setup('', {options!r}, {threads})
"""

# A stand-in for the decorator keeps the kernels.
LOAD_KERNEL = """import os, runpy, sys, unittest.mock
kernels = {{}}
keep = lambda *_, kernel=None, **__: lambda model: kernels.setdefault(model.__name__, kernel)
sys.modules['opconform'] = unittest.mock.Mock(operation=keep)
sys.path.insert(0, os.path.dirname(os.path.realpath({operations!r})))
runpy.run_path({operations!r})
"""


def kernel_of(request: Json) -> str | None:
    """An expression for the kernel that the declaration names for this port, if it names one."""
    given, found = request.get("kernel"), f"kernels[{request['function']!r}]"
    if isinstance(given, list):
        return kernel_for(request["port"], {key: f"{found}[{key!r}]" for key in given})  # type: ignore[no-any-return]
    return found if given else None


@functools.cache
def source_of(framework: str) -> Excerpt:
    """Without a framework, the hooks are those of a user's file, or else the worker's own."""
    worker = [f"opconform_worker/{name}.py" for name in ("arrays", "functions", "hooks")]
    adapter = f"adapters/{framework.replace('-', '_')}_port.py"
    if framework and not (re.fullmatch("[a-z_-]+", framework) and (PORTS / adapter).exists()):
        raise NoProgramError("the port is not in Python, nor a plug-in")
    own = ["adapters/common.py", adapter] if framework else []
    source = Excerpt()
    source.define("import mmap, numpy as np; kept = []")
    for each in worker + own:
        source.define((PORTS / each).read_text("utf-8"))
    source.definitions.pop("settings", None)  # A program has its values.
    if not framework:
        for hook in ("from_numpy", "make_view", "to_numpy", "shares_memory", "synchronize"):
            source.defer_to("port", hook)
    return source


def about_fault(request: Json, entry: Json) -> list[str]:
    """Python takes "coding:" in the first two lines for an order, so these must come later."""
    message = re.sub(r" \(line \d+( of .*)?\)$", "", entry.get("message", ""))[:LONGEST_COMMENT]
    options = "".join(f", {key}={value}" for key, value in request["options"].items())
    fault = f"{request['version'] or request['port']}{options}: {message}"
    lines = ["".join(c if c.isprintable() else " " for c in fault)] * bool(entry)
    return lines + ["If it does not crash, try a memory checker."] * (
        entry.get("verdict") == "crash"
    )


def without_data(call: Json) -> Json:
    """A call is bad for its shapes, dtypes, indices or single values. Other elements become 0."""
    kept = {
        t["buffer"] for t in tensors_of(call) if "index" in t["name"] or math.prod(t["shape"]) == 1
    }
    buffers = [
        each if i in kept else {k: each[k] for k in ("dtype", "length")}
        for i, each in enumerate(call["buffers"])
    ]
    return call | {"buffers": buffers}


def write_program(request: Json) -> str:
    port, calls, entry = request["port"], request["calls"], request.get("entry", {})
    if port.endswith(".so"):
        return c_program(request, about_fault(request, entry))
    framework, _, variant = ("", "", "") if port.endswith(".py") else port.partition(":")
    source, check = source_of(framework), choose_check(calls[-1], entry)
    for call in calls:
        if sum(each["length"] * width_of(each["dtype"]) for each in call["buffers"]) > MOST_BYTES:
            raise NoProgramError("its tensors take more than 1 GiB")
    if check == "refusal":
        calls[-1] = without_data(calls[-1])
    settings = Settings()
    if framework:
        settings.choose(variant, (variant,), request["options"])
        settings.choose_spelling(
            {"spelling": "function"} | request["options"]
            if "operations" in request
            else request["options"]
        )
    known = {"settings": settings, "Tensor": Tensor, "math": math, "is_row_major": is_row_major}
    program = Program(source, framework, request["function"], known, kernel_of(request))
    program.add(*source.body_of("configure", known, threads=request["threads"]), "")
    for call in calls:
        program.add_inputs(call, request["aligns"] or check == "memory")
        if call is calls[-1]:
            add_checked_call(program, call, check, entry)
            break
        may_fail = call["expect"] != "result" or call.get("may_refuse", False)
        program.add_call(call, may_fail)
        for tensor, output in outputs_of(program, call):
            if check == "aliases" and output["source"] == "result" and not may_fail:
                keep(program, tensor)
        program.add("")

    body = "\n".join(program.lines)
    dtypes = {each["dtype"] for call in calls for each in call["buffers"]}
    dtypes |= {
        each["value"] for call in calls for each in call["arguments"] if each["kind"] == "dtype"
    }
    needed = source.needed_by(body, known)
    modules = [each.removeprefix("import ") for each in needed if each.startswith("import ")]
    modules = ["ml_dtypes"] * bool(dtypes & set(ML_DTYPES)) + modules
    if not re.search(r"\bformula\b(?! =)", "\n".join([*needed, body])) and framework:
        body = re.sub(r"(?m)^\w+\.formula = .*", "", body)
    parts = [f"# The case {request['id']}", LOAD.format(**request) * (not framework)]
    parts += [LOAD_KERNEL.format(**request)] if program.kernel else []
    parts += [f"import {', '.join(dict.fromkeys(modules))}" if modules else "pass"]
    parts += [f"# {line}" for line in about_fault(request, entry)]
    parts += [each for each in needed if not each.startswith("import ")]
    return re.sub("\n+", "\n", "\n".join([*parts, body])).rstrip() + "\n"


def answer(request: Json) -> str:
    try:
        reply = json.dumps({"status": "ok", "program": write_program(request)})
        if len(reply) > LONGEST_REPLY:
            raise NoProgramError("it has too many numbers to paste")
        return reply
    except Exception as error:  # One odd case must not cost the others their programs.
        reason = str(error) if isinstance(error, NoProgramError) else f"writing it raised {error!r}"
        return json.dumps({"status": "ok", "reason": reason})


if __name__ == "__main__":
    with socket.socket(fileno=CHANNEL) as channel:
        for line in channel.makefile("rb"):
            channel.sendall(answer(json.loads(line)).encode() + b"\n")
