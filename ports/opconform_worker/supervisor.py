"""Imports the frameworks once, and forks a fresh process whenever the command wants one."""

from __future__ import annotations

import contextlib
import ctypes
import faulthandler
import gc
import importlib
import json
import mmap
import os
import re
import resource
import signal
import sys
import traceback
from pathlib import Path
from typing import Any, NoReturn

from opconform_worker import FRAMEWORKS

CHANNEL = 3
PR_SET_PDEATHSIG = 1

# How a child says that it ended on purpose. An exit status would not do: a port may exit with any.
CRASHED, RESTARTING, FINISHED = range(3)


def _send(reply: dict[str, Any]) -> None:
    line = json.dumps(reply, ensure_ascii=False) + "\n"
    os.write(CHANNEL, line.encode(errors="replace"))


def _die_with_parent() -> None:
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def _preload(port: Path) -> None:
    # Any failure will come again, and be reported, when the child loads the port.
    with contextlib.suppress(Exception):
        source = port.read_text(errors="replace")
        for name in re.findall(r"^(?:import|from) ([\w.]+)", source, re.MULTILINE):
            if name.partition(".")[0] in FRAMEWORKS:
                importlib.import_module(name)
    with contextlib.suppress(Exception):
        importlib.import_module("opconform_worker.session")
    gc.freeze()


def _serve() -> int:
    try:
        from opconform_worker.session import Session
    except ModuleNotFoundError as error:
        _send({"status": "unsupported", "message": f"{sys.executable} lacks {error.name}"})
        return FINISHED
    session, is_open = Session(), False
    for line in os.fdopen(CHANNEL, "rb", closefd=False):
        request = json.loads(line)
        is_open |= request["request"] == "open"
        if not is_open:
            continue  # It was meant for a process that died first, and has had that for its answer.
        if request["request"] == "restart":
            _send({"status": "ok"})
            return RESTARTING
        _send(session.answer(request))
    return FINISHED


def _be_child(ending: mmap.mmap) -> NoReturn:
    status = 0
    _die_with_parent()
    faulthandler.enable(all_threads=False)
    try:
        ending[0] = _serve()
    except SystemExit as error:
        status = error.code if isinstance(error.code, int) else int(error.code is not None)
    except BaseException:
        traceback.print_exc()
        status = 1
    sys.stdout.flush()
    os._exit(status)


def supervise(port: Path) -> None:
    _die_with_parent()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.set_inheritable(CHANNEL, False)
    _preload(port)
    ending = mmap.mmap(-1, 1)
    while ending[0] != FINISHED:
        ending[0] = CRASHED
        child = os.fork()
        if child == 0:
            _be_child(ending)
        _, status = os.waitpid(child, 0)
        if ending[0] == CRASHED:
            _send({"wait_status": status})
    os._exit(0)
