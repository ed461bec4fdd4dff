"""Runs the programs that `check --json` and `show` write, and says whether they did as claimed."""

import contextlib
import multiprocessing
import os
import re
import runpy
import sys
import tempfile
import traceback
from typing import NamedTuple

ASSERTIONS = {
    "value": "wrong result",
    "dtype": "wrong dtype or shape",
    "shape": "wrong dtype or shape",
    "accepted": "accepted, but must be refused",
    "stray": "wrong write",
    "memory": r"wrong write|\w+ shares memory",
}


class Ending(NamedTuple):
    status: int
    printed: str


def _execute(path, log):
    os.dup2(log, 1)
    os.dup2(log, 2)
    try:
        runpy.run_path(path, run_name="__main__")
    except Exception:
        traceback.print_exc()
        sys.exit(1)


def run(program, seconds=300):
    """In a forked process, which saves importing the framework again."""
    imports = ", ".join(re.findall(r"^import (.*)", program, re.M))
    for name in re.findall(r"(?:^|, )([\w.]+)", imports):
        with contextlib.suppress(ImportError):
            __import__(name)
    with tempfile.TemporaryFile() as log, tempfile.NamedTemporaryFile(suffix=".py") as file:
        file.write(program.encode())
        file.flush()
        arguments = (file.name, log.fileno())
        child = multiprocessing.get_context("fork").Process(target=_execute, args=arguments)
        child.start()
        child.join(seconds)
        child.kill()
        child.join()
        log.seek(0)
        return Ending(child.exitcode, log.read().decode(errors="replace"))


def count_numbers(program):
    return sum(
        each.count(",") + 1 for each in re.findall(r"np\.(?:array\(|r_)\[(.*?)\]", program, re.S)
    )


def is_short(program):
    return len(program.splitlines()) <= 15 and count_numbers(program) <= 16


def shows_failure(case, ending):
    """Whether the program failed for the reason that the case's entry gives."""
    case = case.get("shrunk", case)
    cause = case.get("cause")
    if cause is None:
        return ending.status < 0 or "AssertionError: wrong write" in ending.printed
    if cause == "refused":
        said = case["exception"]["message"][:40].partition("/")[0] or case["exception"]["type"]
        return ending.status == 1 and said in " ".join(ending.printed.split())
    if "element" in case:
        wanted = int(re.search(r"\((0x\w+)\)", case["element"]["expected"])[1], 16)
        if not re.search(rf"want \S+ \(0x0*{wanted:x}\)", ending.printed):
            return False
    failed = re.search(rf"^(AssertionError: )?({ASSERTIONS[cause]})", ending.printed, re.M)
    return bool(failed) or (cause == "stray" and ending.status < 0)
