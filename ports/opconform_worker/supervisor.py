"""Gives the command its fresh processes, by forking after the port's imports if that is safe."""

from __future__ import annotations

import atexit
import contextlib
import ctypes
import faulthandler
import gc
import json
import mmap
import os
import resource
import signal
import sys
import time
import traceback
import weakref
from pathlib import Path
from typing import Any, NoReturn

from opconform_worker.script import Script
from opconform_worker.session import Session

CHANNEL = 3
PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36

# Seconds. The command's own patience, in harness/ports/process.c, is longer than each.
CLEANUP_TIME, INTERRUPTED_TIME, REAPING_TIME = 4, 1, 1

# How a child says that it ended on purpose. An exit status would not do: a port may exit with any.
CRASHED, RESTARTING, FINISHED = range(3)

_prctl = ctypes.CDLL(None).prctl


def _send(reply: dict[str, Any]) -> None:
    line = json.dumps(reply, ensure_ascii=False) + "\n"
    with contextlib.suppress(ConnectionError):
        os.write(CHANNEL, line.encode(errors="replace"))


def _answer_requests(session: Session) -> int:
    is_open = False
    for line in os.fdopen(CHANNEL, "rb", closefd=False):
        request = json.loads(line)
        is_open |= request["request"] == "open"
        if not is_open:  # It was meant for a process that died first, and has had its answer.
            continue
        if request["request"] == "restart":
            return RESTARTING
        _send(session.answer(request))
    return FINISHED


def _exit(status: int) -> NoReturn:
    """Runs the port's cleanup, but not the rest of a normal exit, which is slow in a framework."""
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(CLEANUP_TIME)
    try:
        atexit._run_exitfuncs()
        sys.stdout.flush()
    finally:
        os._exit(status)


def _serve(session: Session, ending: mmap.mmap) -> NoReturn:
    status = 0
    try:
        ending[0] = _answer_requests(session)
    except SystemExit as error:
        status = error.code if isinstance(error.code, int) else int(error.code is not None)
    except KeyboardInterrupt:
        status = 128 + signal.SIGINT
    except BaseException:
        traceback.print_exc()
        status = 1
    _exit(status)


def _open_files() -> set[str]:
    return {each.name for each in Path("/proc/self/fd").iterdir() if each.exists()}


def _is_safe_to_fork(files_before: set[str]) -> bool:
    """A child would lack this process's other threads, and share its helpers and open files."""
    # A library that is ready for forks, as OpenBLAS is, stops its threads at the first.
    trial = os.fork()
    if trial == 0:
        os._exit(0)
    with contextlib.suppress(ChildProcessError):
        os.waitpid(trial, 0)
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        return False
    return len(list(Path("/proc/self/task").iterdir())) == 1 and _open_files() <= files_before


def _forget_inherited_cleanup() -> None:
    """What the imports made is the supervisor's to remove, because the next child needs it too."""
    atexit._clear()
    finalize: Any = weakref.finalize
    for inherited in list(finalize._registry):
        inherited.atexit = False
    finalize._registered_with_atexit = False
    if "multiprocessing.util" in sys.modules:  # It keeps track of which process owns what.
        atexit.register(sys.modules["multiprocessing.util"]._exit_function)


def _end_group(leader: int) -> None:
    """Returns when its members are gone, and so hold no lock that the next child needs."""
    with contextlib.suppress(OSError):
        os.killpg(leader, signal.SIGKILL)
        deadline = time.monotonic() + REAPING_TIME
        while time.monotonic() < deadline:
            if os.waitpid(-leader, os.WNOHANG)[0] == 0:
                time.sleep(0.001)


def _wait_for(child: int) -> int | None:
    """Its wait status. None if we were interrupted first, which is passed on to it."""
    while True:
        ended, status = os.waitpid(child, os.WNOHANG)
        if ended:
            return status
        if signal.sigwait({signal.SIGCHLD, signal.SIGINT}) == signal.SIGINT:
            os.kill(child, signal.SIGINT)
            os.kill(child, signal.SIGCONT)
            deadline = time.monotonic() + INTERRUPTED_TIME
            while time.monotonic() < deadline and not os.waitpid(child, os.WNOHANG)[0]:
                time.sleep(0.001)
            return None


def _fork_children(script: Script, operations: Script | None, ending: mmap.mmap) -> NoReturn:
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGCHLD, signal.SIGINT})
    # If the port ignores SIGCHLD, no child could be waited for.
    is_ignored = signal.getsignal(signal.SIGCHLD) == signal.SIG_IGN
    if is_ignored:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    _prctl(PR_SET_PDEATHSIG, signal.SIGINT)
    _prctl(PR_SET_CHILD_SUBREAPER, 1)
    gc.freeze()
    while True:
        ending[0] = CRASHED
        sys.stdout.flush()
        child = os.fork()
        if child == 0:
            os.setpgid(0, 0)
            _prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
            if is_ignored:
                signal.signal(signal.SIGCHLD, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            _forget_inherited_cleanup()
            _serve(Session(script, operations, forked=True), ending)
        status = _wait_for(child)
        _end_group(child)
        if status is None or ending[0] == FINISHED:
            _exit(0)
        _send({"status": "ok"} if ending[0] == RESTARTING else {"wait_status": status})


def supervise(script: Script, operations: Script | None) -> NoReturn:
    _prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.set_inheritable(CHANNEL, False)
    faulthandler.enable(all_threads=False)
    ending, files_before = mmap.mmap(-1, 1), _open_files()
    for each in filter(None, (script, operations)):
        each.run_head()
    if _is_safe_to_fork(files_before):
        _fork_children(script, operations, ending)
    _serve(Session(script, operations, forked=False), ending)
