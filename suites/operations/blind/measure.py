"""measure.py OPCONFORM CASES [OPTION...]: prints the faults that the generated cases miss."""

import subprocess
import sys
from pathlib import Path

from faults import FAULTS


def is_caught(command, cases, fault, options):
    words = [command, "check", Path(__file__).with_name("port.py"), "--python", sys.executable]
    words += ["--golden", f"{cases}/{FAULTS[fault][0]}.h5", "--port-option", f"fault={fault}"]
    done = subprocess.run([*words, "--max-failures=1", *options], capture_output=True, text=True)
    if done.returncode > 1 or "no case was judged" in done.stdout:
        sys.exit(done.stdout + done.stderr)
    return done.returncode == 1


def missed(command, cases, *options):
    return [fault for fault in FAULTS if not is_caught(command, cases, fault, options)]


if __name__ == "__main__":
    names = missed(*sys.argv[1:])
    print(*names, f"{len(FAULTS) - len(names)} of {len(FAULTS)} are caught", sep="\n")
