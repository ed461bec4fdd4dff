"""One finding for one cause, with the conditions that bring it about."""

import json
import sys
import unittest

from suites.support import CommandTest, not_passed, verdicts

PORT = """
import numpy as np
DTYPES = ["float16", "float32", "float64", "int32", "int64"]
def copysign(x, y):
    out = np.copysign(x, y)
    if np.isscalar(y) and x.dtype.kind == "f": out = out.astype(x.dtype)  # As NumPy 2 does.
    %s
    return out
def index_fill(x, axis, index, value):
    out = x.copy()
    %s
    np.moveaxis(out, axis, 0)[index, ...] = value
    return out
"""
NUMBER_BUG = "if x.dtype == np.float16 and np.isscalar(y): out = -out"
LAYOUT_BUG = (
    "if x.dtype == 'f8' and any(s < 0 < n - 1 for s, n in zip(x.strides, x.shape)): out = -out"
)
SELECTION = ("--level=core", "--filter=copysign/*/float*", "--exclude=*/promoted/*")


class Findings(CommandTest):
    def findings(self, sign_bug, fill_bug="", words=SELECTION):
        self.write("port.py", PORT % (sign_bug, fill_bug))
        self.printed, self.cases = self.check("port.py", *words, status=1)
        return json.loads(self.read("run.json"))["findings"]

    def test_a_fault_in_a_first_call_is_not_blamed_on_earlier_calls(self):
        port = """
            import numpy as np
            def where(condition, x, y):
                out = np.where(condition, x, y)
                return out if isinstance(y, np.ndarray) else out.astype(np.complex64)
        """
        words = ("--quick", "--level=core", "--filter=where/*/float32/*")
        _, cases = self.check(self.write("port.py", port), *words, status=1)
        self.assertIn("tensor.stateless", [case["clause"] for case in not_passed(cases).values()])
        found = json.loads(self.read("run.json"))["findings"]
        self.assertEqual([each["clause"] for each in found], ["where.select"])

    def test_two_bugs_are_two_findings(self):
        found = self.findings(f"{NUMBER_BUG}\n    {LAYOUT_BUG}")
        self.assertCountEqual(
            [each["when"] for each in found],
            [
                {"dtype": ["float16"], "y": ["number"]},
                {"dtype": ["float64"], "x.layout": ["reversed"]},
            ],
        )
        listed = [id for each in found for id in each["cases"]]
        self.assertCountEqual(listed, not_passed(self.cases))
        self.opconform("report", "run.json", "-o", "report")
        for each in found:
            sizes = [self.cases[id]["elements"] for id in each["cases"]]
            self.assertEqual(sizes, sorted(sizes))
            self.assertEqual(
                [self.cases[each["cases"][0]]["conditions"]["dtype"]], each["when"]["dtype"]
            )
            self.assertIn(each["cases"][0], self.printed)
            (example,) = [id for id in each["cases"] if "reproduction" in self.cases[id]]
            self.assertIn(f"# The case {example}\n", self.read("report/index.html"))
            for shown in (self.printed, self.read("report/index.html")):
                self.assertRegex(shown, r"copysign with float16, y a number: (\d+) of \1 fail")

    def test_a_failing_twin_is_no_charge_of_unsafe_memory(self):
        found = self.findings("", "index = abs(index)", ("--level=core", "--filter=index_fill/*"))
        self.assertEqual({each["clause"] for each in found}, {"index_fill.negative"})
        self.assertEqual(found[0]["when"]["index.sign"], ["negative", "mixed"])
        self.assertTrue(any(case.get("twin") for case in self.cases.values()))

    def test_a_draft_names_conditions_and_hides_no_other_bug(self):
        self.findings(NUMBER_BUG, words=(*SELECTION, "--draft=known"))
        self.assertIn("\nbug operation=copysign&dtype=float16&y=number", self.read("known"))
        _, cases = self.check("port.py", *SELECTION, "--expect=known")
        self.assertEqual(verdicts(cases) - {"unsupported"}, {"pass", "expected"})
        other = NUMBER_BUG.replace("== np.float16", "!= np.float64")
        (found,) = self.findings(other, words=(*SELECTION, "--expect=known"))
        self.assertEqual(found["when"], {"dtype": ["float32"], "y": ["number"]})

    def test_a_condition_that_does_not_exist_is_refused(self):
        for term in ("dtype=float17", "colour=red", "operation=copysign_", "y!="):
            known = self.write("known", f"\nbug copysign/*&{term}: a")
            saying = f'line 2: there is no condition "{term}"'
            self.refuses("check", "cpu", "--quick", "--edition=2", "--expect", known, saying=saying)

    def test_a_large_result_has_its_first_wrong_element(self):
        self.findings("if out.size >= 70000: out.flat[69999] *= -1", words=(*SELECTION, "--quick"))
        rows = [case for id, case in not_passed(self.cases).items() if "/row-" in id]
        self.assertEqual({case["element"]["differing"] for case in rows}, {1})


class Fuzzing(CommandTest):
    def fuzz(self, bugs, known, status):
        self.write("port.py", PORT % (bugs, ""))
        words = ("--python", sys.executable, "--level=core", "--filter=copysign", "--cases=3000")
        known = self.write("known", known)
        return self.opconform("fuzz", "port.py", *words, "--expect", known, status=status).stdout

    def test_it_goes_on_past_known_bugs(self):
        printed = self.fuzz(NUMBER_BUG, "bug dtype=float16&y=number: a", 0)
        self.assertRegex(printed, r" [1-9]\d+ deviate as expected; 0 findings")

    def test_it_reports_each_finding_once(self):
        printed = self.fuzz(f"{NUMBER_BUG}\n    {LAYOUT_BUG}", "", 1)
        self.assertIn("; 2 findings", printed)
        self.assertIn("operation=copysign&form=plain&dtype=float16&y=number\n", printed)
        self.assertEqual(len(list(self.directory.glob("fuzz-failure*.h5"))), 2)


if __name__ == "__main__":
    unittest.main()
