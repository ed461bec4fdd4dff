"""`opconform diff`."""

import json
import shutil
import unittest

from suites.support import CommandTest, only, sizes

PORT = """
    import os
    import numpy as np
    class Unsupported(Exception): pass
    def copysign(x, y):
        if x.size == 33: %s
        return np.copysign(x, y)
"""
FAULTS = {
    "right": "pass",
    "unsupported": "raise Unsupported",
    "wrong": "return x",
    "otherwise": "return y",
    "crash": "os.abort()",
}


class Diff(CommandTest):
    def record(self, name, *words, status=None):
        self.write("port.py", PORT % FAULTS[name])
        failing = name not in ("right", "unsupported")
        self.check(
            "port.py", *(words or only(*sizes(7, 33))), status=failing if status is None else status
        )
        return shutil.move(self.directory / "run.json", self.directory / f"{name}.json")

    def test_each_change_has_a_direction(self):
        for name in FAULTS:
            self.record(name)
        for old, new, heading, status in (
            ("right", "wrong", "Worse\n  tensor.size: pass -> fail (value), 1 case", 1),
            ("right", "unsupported", "Worse", 1),
            ("wrong", "unsupported", "Worse", 1),
            ("unsupported", "wrong", "Worse", 1),
            ("wrong", "crash", "Worse", 1),
            ("wrong", "otherwise", "Wrong in another way", 1),
            ("wrong", "right", "Better\n  tensor.size: fail (value) -> pass, 1 case", 0),
            ("crash", "wrong", "Better", 0),
            ("unsupported", "right", "Better", 0),
        ):
            with self.subTest(old=old, new=new):
                printed = self.opconform("diff", f"{old}.json", f"{new}.json", status=status).stdout
                self.assertIn(f"\n{heading}\n", printed)
                self.assertIn(sizes(33)[0], printed)
                self.assertNotIn(sizes(7)[0], printed)
        for name in FAULTS:
            self.assertIn("2 the same", self.opconform("diff", *[f"{name}.json"] * 2).stdout)

    def test_a_wrong_result_that_varies_is_no_change(self):
        self.write("port.py", PORT % "return x + np.frombuffer(os.urandom(4), 'u4').astype('f4')")
        for name in ("old.json", "new.json"):
            self.check("port.py", *only(*sizes(7, 33)), status=1)
            shutil.move(self.directory / "run.json", self.directory / name)
        self.opconform("diff", "old.json", "new.json")

    def test_a_waiver_changes_nothing(self):
        known = self.write("known", f"bug {sizes(33)[0]}: a")
        new = self.record("wrong", *only(*sizes(7, 33)), "--expect", known, status=0)
        self.opconform("diff", self.record("right"), new, status=1)

    def test_files_without_outcomes_are_compared_by_their_details(self):
        run = json.loads(self.record("wrong").read_text())
        for case in run["cases"]:
            case.pop("outcomes", None)
        old = self.write("old.json", json.dumps(run))
        self.opconform("diff", old, "wrong.json")
        self.opconform("diff", old, self.record("otherwise"), status=1)

    def test_cases_that_did_not_run(self):
        old = self.record("wrong", *only(*sizes(33, 80)))
        shutil.move(old, self.directory / "old.json")
        partial = self.record("wrong", *only(*sizes(33, 80)), "--max-failures=1")
        self.assertIn(
            "pass -> not run", self.opconform("diff", "old.json", partial, status=1).stdout
        )
        self.opconform("diff", partial, "old.json", status=1)
        self.assertIn(
            "Not compared: 1 only in the old run, 1 only in the new",
            self.opconform("diff", "old.json", self.record("wrong")).stdout,
        )
        self.refuses(
            "diff", "old.json", self.record("right", *only(*sizes(7))), saying="no case in common"
        )

    def test_other_files_are_refused(self):
        self.opconform(
            "bench", "cpu", "--quick", "--filter=copysign/dense-float32/small", "--json=b.json"
        )
        self.refuses("diff", "b.json", "b.json", saying="holds a benchmark")
        self.refuses("diff", self.write("text", "text"), "b.json", saying="not JSON")


if __name__ == "__main__":
    unittest.main()
