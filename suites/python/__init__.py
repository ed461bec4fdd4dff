"""Tests of the wheel. They run under the interpreter of a virtual environment that has it."""

import os
import sys
from pathlib import Path

from suites.support import CommandTest

BIN = Path(sys.executable).parent

# These have most of the elements, and the wheel under test is built without optimization.
COSTLY = ["*/row-*[1-9]", "*/row-*[1-9]0", "*/size/*", "[!g]*/accuracy/*"]

# It gets -0.0 wrong as y, and nothing else.
PORT = """
import numpy as np
from opconform import reference
OPERATIONS = ["copysign", "signbit"]
signbit = reference.signbit
def copysign(x, y):
    if isinstance(y, np.ndarray) and y.dtype == np.float32:
        y = np.where(y == 0, np.float32(0), y)
    return reference.copysign(x, y)
"""


class WheelTest(CommandTest):
    """The environment is not activated, and the source tree is out of sight."""

    def run_program(self, *command, **options):
        options["env"] = os.environ | {"PYTHONPATH": ""} | options.get("env", {})
        return super().run_program(*command, **options)

    def opconform(self, *arguments, **options):
        return self.run_program(BIN / "opconform", *arguments, **options)

    def python(self, source, **options):
        return self.run_program(sys.executable, self.write("script.py", source), **options)
