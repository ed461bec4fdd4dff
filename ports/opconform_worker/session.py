"""Answers the command's requests for one port."""

from __future__ import annotations

import functools
import mmap
import sys
import traceback
from pathlib import Path
from types import ModuleType

from opconform_worker import FRAMEWORKS, hooks
from opconform_worker.invocation import Invocation, Json
from opconform_worker.timing import take_samples

ARENA = 4
LONGEST_MESSAGE = 600


def _text(error: BaseException) -> str:
    return " ".join(str(error).replace("\0", " ").split())[:LONGEST_MESSAGE]


def _ended_by(error: Exception, status: str) -> Json:
    kind, text = type(error).__name__, _text(error)
    if hooks.is_unsupported(error):
        status = "unsupported"
    elif any(each.__name__ == "AdapterError" for each in type(error).__mro__):
        status = "broken"
    message = f"{kind}: {text}" if status == "broken" else text
    lines = [
        line
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") == hooks.PORT_MODULE
    ]
    if lines and status != "unsupported":
        message += f" (line {lines[-1]})"
    return {"status": status, "message": message, "exception": {"type": kind, "message": text}}


class Session:
    def __init__(self) -> None:
        self._module = ModuleType("no port")
        self._hooks = hooks.Defaults()
        self._mapping: tuple[int, mmap.mmap] | None = None

    def answer(self, request: Json) -> Json:
        if request["request"] == "open":
            return self._open(request)
        try:
            return self._call(request)
        except Exception as error:
            # Not raised by the operation, so never a refusal.
            return _ended_by(error, "broken")

    def _open(self, request: Json) -> Json:
        try:
            self._module = hooks.load(Path(request["port"]))
            self._hooks = hooks.hooks_of(self._module)
            version = self._hooks.setup(request["variant"], request["options"], request["threads"])
        except ModuleNotFoundError as error:
            return {"status": "unsupported", "message": f"{sys.executable} lacks {error.name}"}
        except Exception as error:
            return _ended_by(error, "broken")
        return {
            "status": "ok",
            "message": str(version or ""),
            "features": ["sequences", "element-functions", "tensor-functions"],
            "copies_buffers": bool(self._hooks.COPIES_BUFFERS),
            "forks": True,
            "framework": any(name in sys.modules for name in FRAMEWORKS),
        }

    def _memory(self, start: int, size: int) -> mmap.mmap:
        # An old mapping goes when the last array in it does.
        if not self._mapping or (self._mapping[0], len(self._mapping[1])) != (start, size):
            self._mapping = start, mmap.mmap(ARENA, size, offset=start)
        return self._mapping[1]

    def _call(self, request: Json) -> Json:
        name, budget = request["operation"], request.get("seconds", 0)
        operation = getattr(self._module, name, None)
        if operation is None:
            return {"status": "unsupported", "message": f"it has no function {name}"}
        if request["starts_case"]:
            self._hooks.reset()
        invocation = Invocation(
            request, self._memory(request["start"], request["size"]), self._hooks
        )
        call = functools.partial(operation, *invocation.arguments)
        if request["request"] == "time":
            outputs = invocation.preallocated_outputs()
            call = self._hooks.benchmark(name, invocation.arguments, outputs) or call
        if budget:
            return {"status": "ok", "seconds": take_samples(call, self._hooks.synchronize, budget)}

        reply, returned = {"status": "ok"}, None
        try:
            returned = call()
        except Exception as error:
            reply = _ended_by(error, "refused")
        self._hooks.synchronize()
        return reply | invocation.finish(returned)
