"""Answers the command's requests for one port."""

from __future__ import annotations

import errno
import functools
import mmap
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from opconform_worker.arrays import Array, same_bits
from opconform_worker.hooks import HookError, Hooks, check_lists, copies_buffers, hooks_of, is_a
from opconform_worker.idioms import Workload
from opconform_worker.invocation import Invocation, Json, gives_results, leaves_of
from opconform_worker.kernels import Kernels
from opconform_worker.options import run_setup
from opconform_worker.script import Script

ARENA = 4
LONGEST_MESSAGE = 600


def _text(error: BaseException) -> str:
    return " ".join(str(error).replace("\0", " ").split())[:LONGEST_MESSAGE]


def _original(error: BaseException) -> BaseException:
    return error.__cause__ if isinstance(error, HookError) and error.__cause__ else error


class Session:
    def __init__(self, script: Script, operations: Script | None, forked: bool) -> None:
        self._script, self._operations, self._forked = script, operations, forked
        self._kernels = Kernels(None, "")
        self._module = ModuleType("no port")
        self._hooks = Hooks()
        self._mapping: tuple[int, mmap.mmap] | None = None
        self._kept: list[tuple[Any, Array]] = []  # Earlier results, and what each held.
        self._workload: Workload | None = None

    def answer(self, request: Json) -> Json:
        if request["request"] == "open":
            return self._open(request)
        try:
            return self._call(request)
        except Exception as error:
            # Not raised by the operation, so never a refusal.
            return self._ended_by(error, "broken")

    def _ended_by(self, raised: Exception, status: str) -> Json:
        error = _original(raised)
        kind, text = type(error).__name__, _text(error)
        exception = {"type": kind, "message": text}
        if is_a(error, "Unsupported"):
            return {"status": "unsupported", "message": text, "exception": exception}
        if is_a(error, "AdapterError"):
            status = "broken"
        message = f"{kind}: {text}" if status == "broken" else text
        if status == "broken" and error is not raised:
            message = f"the hook {raised}() raised {message}"
        return {
            "status": status,
            "message": message + self._place_of(error),
            "exception": exception,
        }

    def _place_of(self, error: BaseException) -> str:
        """The last line of the port's file that led to it, or of one beside the operations'."""
        place, beside = "", self._operations and self._operations.path.parent
        for frame, line in traceback.walk_tb(error.__traceback__):
            file = Path(frame.f_code.co_filename)
            if file == self._script.path:
                place = f" (line {line})"
            elif file.parent == beside:
                place = f" (line {line} of {file.name})"
        return place

    def _open(self, request: Json) -> Json:
        try:
            self._module = self._script.run_body()
            if self._operations and hasattr(self._module, "call_kernel"):
                request["options"].setdefault("spelling", "function")  # There may be no method.
            version, unread = run_setup(hooks_of(self._module).setup, request)
            self._hooks = hooks_of(self._module)  # setup() may have changed them, for a device.
            check_lists(self._hooks)
            self._kernels = Kernels(self._operations, request["name"])
        except Exception as raised:
            error = _original(raised)
            if isinstance(error, ModuleNotFoundError) and error.name and "." not in error.name:
                return {"status": "unsupported", "message": f"{sys.executable} lacks {error.name}"}
            return self._ended_by(raised, "broken")
        operations = self._hooks.OPERATIONS
        return {
            "status": "ok",
            "message": str(version or ""),
            "features": ["sequences", "element-functions", "tensor-functions"],
            "copies_buffers": copies_buffers(self._hooks, self._module),
            "python": True,
            "operations": None if operations is None else list(operations),
            "unread": unread,
            "child": os.getpid() if self._forked else 0,
        }

    def _memory(self, start: int, size: int, is_timed: bool) -> mmap.mmap | None:
        """None if there is no room for it. An old mapping goes when the last array in it does."""
        held = len(self._mapping[1]) if self._mapping and self._mapping[0] == start else 0
        if not self._mapping or held < size or (held > size and not is_timed):
            self._mapping = None
            flags = mmap.MAP_SHARED | (mmap.MAP_POPULATE if is_timed else 0)
            try:
                self._mapping = start, mmap.mmap(ARENA, size, flags, offset=start)
            except OSError as error:
                if error.errno != errno.ENOMEM:
                    raise
                return None
        return self._mapping[1]

    def _wait(self, reply: Json) -> Json:
        """A device reports a call's error at the wait. If it does so again, it is lost."""
        try:
            self._hooks.synchronize()
            return reply
        except HookError as error:
            try:
                self._hooks.synchronize()
            except HookError:
                return self._ended_by(error, "broken") | {"status": "device-error"}
            return self._ended_by(error, "refused") if reply["status"] == "ok" else reply

    def _function(self, name: str, request: Json) -> Any:
        """A declared kernel; or the port's own function; or what an adapter's rules make of it."""
        port, plain = self._module, name.removesuffix("_grad")
        if kernel := self._kernels.by_name.get(name):
            return port.call_kernel(kernel) if hasattr(port, "call_kernel") else kernel
        if callable(own := getattr(port, name, None)):
            return None if self._kernels.is_model(own) else own
        plain = name if self._kernels.declares(name) else plain
        rule = getattr(port, "call_function" if name == plain else "call_gradient", None)
        if not (rule and hasattr(port, "has_function") and port.has_function(plain)):
            return None
        if name == plain:
            return functools.partial(rule, name)
        return functools.partial(rule, plain, leaves_of(request) if "outputs" in request else ())

    def _call(self, request: Json) -> Json:
        name, budget = request["operation"], request.get("seconds", 0)
        operation = self._function(name, request)
        listed = self._hooks.OPERATIONS
        is_users = self._kernels.declares(name)
        plain = name if is_users else name.removesuffix("_grad").removesuffix("_")
        if listed is not None and plain not in listed and name not in self._kernels.by_name:
            message = f"its OPERATIONS leave out {name}"
            return {"status": "absent", "message": message, "unlisted": operation is not None}
        is_timed = request["request"] == "time"
        absent = {"status": "absent", "message": f"it has no function {name}"}
        # An adapter's idioms are for the built-in operations, and a kernel is timed as it is.
        is_adapter = hasattr(self._module, "has_function")
        has_idioms = not (is_users and (is_adapter or name in self._kernels.by_name))
        if operation is None and not (is_timed and has_idioms and hasattr(self._module, "idioms")):
            return absent
        if request["request"] == "find":
            return {"status": "ok"}
        memory = self._memory(request["start"], request["size"], is_timed)
        if memory is None:
            return {"status": "no-room", "message": "it cannot map the call's memory"}
        if request["starts_case"]:
            self._kept.clear()
            self._workload = None
            self._hooks.reset()
        if not is_timed:
            invocation = Invocation(request, memory, self._hooks)
            return self._run(
                request, invocation, functools.partial(operation, *invocation.arguments)
            )

        self._workload = self._workload or Workload(
            request, memory, self._hooks, operation, has_idioms
        )
        if not self._workload.idioms:
            return absent
        if "idiom" not in request:
            return {"status": "ok", "idiom": self._workload.choose(budget)}
        if budget:
            return {"status": "ok", "seconds": self._workload.samples(request["idiom"], budget)}
        invocation = Invocation(request, memory, self._hooks)
        return self._run(
            request, invocation, self._workload.call_once(request["idiom"], invocation)
        )

    def _run(self, request: Json, invocation: Invocation, call: Callable[[], Any]) -> Json:
        reply, returned = {"status": "ok"}, None
        try:
            returned = call()
        except Exception as error:
            reply = self._ended_by(error, "refused")
        reply = self._wait(reply)
        if reply["status"] not in ("ok", "refused"):
            return reply
        returned = returned if reply["status"] == "ok" else None
        report = invocation.finish(returned)
        if request.get("keeps_results") and gives_results(request):
            report["changed_result"] = self._keep(returned)
        return reply | report

    def _keep(self, returned: Any) -> bool:
        """Holds on to a call's results. True if an earlier one has changed."""
        changed = False
        for tensor, held in self._kept:
            now = self._hooks.to_numpy(tensor)
            changed |= now is None or not same_bits(now, held)
        for tensor in returned if isinstance(returned, tuple) else (returned,):
            if tensor is not None and (array := self._hooks.to_numpy(tensor)) is not None:
                self._kept.append((tensor, array.copy()))
        return changed
