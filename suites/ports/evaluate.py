"""Runs lines of Python after a preamble, each in a process of its own, and says what each gave.

It reads [PREAMBLE, [LINE, ...]] as JSON, and prints a list of texts.
"""

import json
import os
import resource
import runpy
import signal
import sys
import tempfile
import warnings
from pathlib import Path


def outcome(preamble, code):
    """What the last expression gives, the exception's name or the signal's, from a new process."""
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        warnings.simplefilter("ignore")
        # Compilers read a function's source, so the preamble must be a file.
        names = runpy.run_path(str(preamble))
        statements, _, last = code.rpartition("; ")
        try:
            exec(statements, names)
            value = eval(last, names)
            text = str(value.tolist() if hasattr(value, "tolist") else value)
        except Exception as error:
            text = type(error).__name__
        os.write(writer, text.encode())
        os._exit(0)
    os.close(writer)
    with os.fdopen(reader) as answer:
        text = answer.read()
    status = os.waitpid(child, 0)[1]
    return signal.Signals(os.WTERMSIG(status)).name if os.WIFSIGNALED(status) else text


def main():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    preamble, lines = json.load(sys.stdin)
    # Importing is the slow part, so it is done once.
    exec("\n".join(line for line in preamble.splitlines() if line.startswith("import ")), {})
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "preamble.py")
        file.write_text(preamble)
        print(json.dumps([outcome(file, line) for line in lines]))


if __name__ == "__main__":
    main()
