"""The expectations, baselines and JSON of each release still fit the port they were made for."""

import json
import os
import re
import shutil
import sys
import unittest
from pathlib import Path

import h5py
import numpy as np

from suites.support import BUILD, CommandTest, only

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

    def test_a_case_file_without_conditions_gets_those_of_the_golden_set(self):
        shown = self.opconform(
            "show", "apply/subnormal/float16/identity", "--golden", FIRST / "cases.h5"
        )
        self.assertIn("x.values=subnormal", shown.stdout)
        golden, stripped = BUILD / "golden/index_fill.h5", self.directory / "stripped.h5"
        with h5py.File(shutil.copyfile(golden, stripped), "r+") as file:
            text = re.sub(rb',"conditions":"\w+"', b"", file["index"][:].tobytes())
            self.assertLess(len(text), len(file.pop("index")))
            file["index"] = np.frombuffer(text, np.uint8)
        shares = [
            self.opconform("list", "--coverage", "--golden", each).stdout
            for each in (golden, stripped)
        ]
        self.assertIn("\nindex_fill_grad ", shares[0])
        self.assertEqual(*shares)

    def test_without_python_its_cases_are_judged_and_no_condition_lists_them(self):
        self.write("known", "bug dtype=float32,float64,float16,bfloat16: a")
        words = ("check", FIRST / "results.h5", "--golden", FIRST / "cases.h5")
        bare = {"env": os.environ | {"PATH": "", "OPCONFORM_PYTHON": ""}}
        done = self.opconform(*words, "--expect=known", status=1, **bare)
        self.assertIn("have no conditions", done.stderr)
        self.assertEqual(
            *(
                re.findall("^total.*", each.stdout, re.M)
                for each in (done, self.opconform(*words, status=1))
            )
        )
        for command in (("fuzz", "cpu"), ("bench", "cpu"), ("list", "--coverage", "--quick")):
            self.refuses(*command, saying="needs Python 3.10 or later with NumPy", **bare)


if __name__ == "__main__":
    unittest.main()
