"""Runs one section of docs/deviations.md under its framework, with nothing of opconform involved.

python reproductions.py SECTION
"""

import os
import re
import resource
import runpy
import signal
import sys
import tempfile
import warnings
from pathlib import Path

PAGE = Path(__file__).resolve().parents[2] / "docs/deviations.md"


def outcome(preamble, code):
    """What the last expression gives, the exception's name or the signal's, from a new process."""
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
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


def main(title):
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    section = re.search(rf"^## {title} .*?(?=^## |\Z)", PAGE.read_text(), re.S | re.M)[0]
    preamble = re.search(r"```python\n(.*?)```", section, re.S)[1]
    exec("\n".join(line for line in preamble.splitlines() if line.startswith("import ")), {})
    rows = re.findall(r"^\|[^|]*\|[^|]*\|[^|]*\| `(.*)` \| `(.*?)` \| `?(.*?)`? \|$", section, re.M)
    wrong = 0
    scratch = tempfile.TemporaryDirectory()
    file = Path(scratch.name) / "preamble.py"
    file.write_text(preamble)
    for code, gives, right in rows:
        got = outcome(file, code)
        if got != gives or got == right:
            print(f"{code}\n  gives {got}, but the page says {gives}")
            wrong += 1
    scratch.cleanup()
    print(f"{title}: {len(rows) - wrong} passed, {wrong} failed")
    sys.exit(wrong > 0 or not rows)


if __name__ == "__main__":
    main(sys.argv[1])
