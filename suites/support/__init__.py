"""What the Python tests share. They run from the build directory."""

import json
import os
import subprocess
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path

BUILD = Path.cwd()
SOURCE = Path(__file__).resolve().parents[2]
OPCONFORM = BUILD / "opconform"

# A script that builds and checks the example, with the system's headers less any of DLPack's.
PLUG_IN_WITHOUT_DLPACK = """
mkdir system
for each in /usr/include/*; do [ "${each##*/}" = dlpack ] || ln -s "$each" system; done
cc -shared -fPIC -nostdinc -isystem "$(cc -print-file-name=include)" -isystem system \\
    -isystem "system/$(cc -print-multiarch)" -I"$(opconform --include-dir)" \\
    "$(opconform --data-dir)/ports/examples/my_port.c" -o my_port.so -lm
opconform check ./my_port.so --filter 'copysign/scalar/float32/*'
"""


class CommandTest(unittest.TestCase):
    """Runs the command in a scratch directory."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.directory = Path(scratch.name)

    def write(self, name, text):
        path = self.directory / name
        path.write_text(textwrap.dedent(text))
        return path

    def run_program(self, *command, status=0, **options):
        done = subprocess.run(
            [str(word) for word in command],
            cwd=self.directory,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=600,
            **options,
        )
        self.assertEqual(done.returncode, status, done.stdout[-3000:] + done.stderr[-3000:])
        return done

    def opconform(self, *arguments, status=0, **options):
        return self.run_program(OPCONFORM, *arguments, status=status, **options)

    def refuses(self, *arguments, saying, status=2, **options):
        """The command ends with one line that names the cause."""
        errors = self.opconform(*arguments, status=status, **options).stderr
        self.assertIn(saying, errors)
        self.assertEqual(len(errors.splitlines()), 1, errors)

    def check(self, port, *arguments, status=0, **options):
        """Returns what `check` printed, and its cases by id."""
        words = ["check", port, "--python", sys.executable, "--json", "run.json", *arguments]
        printed = self.opconform(*words, status=status, **options).stdout
        cases = json.loads((self.directory / "run.json").read_text())["cases"]
        return printed, {case["id"]: case for case in cases}

    def read(self, name):
        return (self.directory / name).read_text()

    def compile_plugin(self, source):
        """`source` is a path, or C text."""
        if isinstance(source, str):
            source = self.write("port.c", source)
        compiler = os.environ.get("CC", "cc").split()
        self.run_program(
            *compiler, "-shared", "-fPIC", f"-I{SOURCE}/include", source, "-oport.so", "-lm"
        )
        return "./port.so"


def sizes(*lengths, dtype="float32"):
    """The ids of the copysign cases with that many elements."""
    return [f"copysign/size/{dtype}/{length}" for length in lengths]


def only(*globs):
    return [f"--filter={glob}" for glob in globs]


def not_passed(cases):
    return {id: case for id, case in cases.items() if case["verdict"] != "pass"}


def verdicts(cases):
    return {case["verdict"] for case in cases.values()}
