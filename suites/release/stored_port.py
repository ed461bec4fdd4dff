"""The expectations, baselines and JSON of each release still fit the port they were made for."""

import json
import sys
import unittest
from pathlib import Path

from suites.support import CommandTest, only

FIRST, SECOND = (Path(__file__).resolve().parent / f"version-{number}" for number in (1, 2))


class StoredPort(CommandTest):
    def test_the_totals_are_those_of_release_1(self):
        known = self.write("known", "edition 1\n" + (FIRST / "port.expect").read_text())
        words = ("--python", sys.executable, "--expect", known)
        printed = self.opconform("check", FIRST / "port.py", *words).stdout
        # Passed, failed, unsupported, and failed as expected.
        self.assertRegex(printed, r"\ntotal +387 +0 +9204 +61\n")

    def test_nothing_has_changed_since_release_2(self):
        selection = only(*json.loads((SECOND / "check.json").read_text())["selection"]["filter"])
        for level in ("core", "strict"):
            words = (SECOND / "port.py", *selection, f"--level={level}")
            self.check(*words, "--expect", SECOND / "port.expect")
            printed, _ = self.check(*words, "--baseline", SECOND / "port.baseline")
            self.assertIn("Against the baseline: no change", printed)
        printed = self.opconform("diff", SECOND / "check.json", "run.json").stdout
        self.assertIn("0 worse, 0 wrong in another way, 0 better, 58 the same", printed)


if __name__ == "__main__":
    unittest.main()
