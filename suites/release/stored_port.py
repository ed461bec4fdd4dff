"""A Python port and its expectations from release 1 give that release's verdicts."""

import sys
import unittest
from pathlib import Path

from suites.support import CommandTest

STORED = Path(__file__).resolve().parent / "version-1"


class StoredPort(CommandTest):
    def test_the_totals_are_those_of_release_1(self):
        words = ("--python", sys.executable, "--expect", STORED / "port.expect")
        printed = self.opconform("check", STORED / "port.py", *words).stdout
        # Passed, failed, unsupported, and failed as expected.
        self.assertRegex(printed, r"\ntotal +387 +0 +9204 +61\n")


if __name__ == "__main__":
    unittest.main()
