"""Prints which of the blind faults the golden set catches: those that fail a core case which NumPy
passes. Run it in the build directory, with a Python that has NumPy and ml_dtypes."""

import functools
import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from faults import FAULTS


@functools.cache
def failures(operation, fault, is_quick):
    with tempfile.NamedTemporaryFile(suffix=".json") as file:
        command = ["./opconform", "check", Path(__file__).with_name("port.py"), "--level", "core"]
        command += ["--python", sys.executable, "--filter", f"{operation}/*", "--json", file.name]
        command += ["--port-option", f"fault={fault}", *["--quick"] * is_quick]
        subprocess.run(command, capture_output=True, check=False)
        cases = json.loads(Path(file.name).read_text())["cases"]
    return {each["id"] for each in cases if each["verdict"] in ("fail", "crash", "timeout")}


def measured(name):
    """By the quick cases, and by all."""
    operation = FAULTS[name][0]
    for is_quick in (True, False):
        if new := failures(operation, name, is_quick) - failures(operation, "", is_quick):
            print(f"{name}: {len(new)} {'quick ' * is_quick}cases", flush=True)
            return is_quick, True
    print(f"{name}: MISSED", flush=True)
    return False, False


with ThreadPoolExecutor(2) as pool:
    quick, whole = map(sum, zip(*pool.map(measured, sys.argv[1:] or FAULTS), strict=True))
print(f"Of {len(sys.argv[1:] or FAULTS)} faults, the set catches {whole}, and --quick {quick}.")
