"""measure.py MODULE [FAULT...]: prints which of a module's faults the golden set catches, by a core
case that NumPy passes. It fails if one escapes, or if one in the module's QUICK needs more than
--quick. Run it in the build directory, with a Python that has NumPy and ml_dtypes."""

import functools
import importlib
import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

module = importlib.import_module(sys.argv[1])
names = sys.argv[2:] or list(module.FAULTS)


@functools.cache
def failures(operation, name, is_quick):
    with tempfile.NamedTemporaryFile(suffix=".json") as file:
        command = ["./opconform", "check", Path(__file__).with_name("port.py"), "--level", "core"]
        command += ["--python", sys.executable, "--filter", f"{operation}/*", "--json", file.name]
        command += ["--port-option", f"fault={module.__name__}.{name}", *["--quick"] * is_quick]
        subprocess.run(command, capture_output=True, check=False)
        cases = json.loads(Path(file.name).read_text())["cases"]
    return {each["id"] for each in cases if each["verdict"] in ("fail", "crash", "timeout")}


def catcher(name):
    operation = module.FAULTS[name][0]
    for cases, is_quick in ("quick", True), ("whole", False):
        if new := failures(operation, name, is_quick) - failures(operation, "", is_quick):
            print(f"{name}: {len(new)} of the {cases} set", flush=True)
            return cases
    print(f"{name}: MISSED", flush=True)
    return None


with ThreadPoolExecutor(2) as pool:
    found = dict(zip(names, pool.map(catcher, names), strict=True))
caught, quick = [n for n in found if found[n]], [n for n in found if found[n] == "quick"]
print(f"Of {len(found)} faults, the set catches {len(caught)}, and --quick {len(quick)}.")
sys.exit(
    len(caught) < len(found) or bool(set(getattr(module, "QUICK", ())) & set(found) - set(quick))
)
