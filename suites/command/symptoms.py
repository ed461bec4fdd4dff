"""What is wrong with the elements tells bugs apart, in findings and in expectations."""

import json
import re
import unittest

from suites.support import SOURCE, CommandTest, not_passed, only, verdicts

PORT = """
import numpy as np
DTYPES = ["float16", "float32", "float64", "int32", "int64"]
def copysign(x, y):
    out = np.asarray(np.copysign(x, y)).astype(x.dtype)
    tiny = np.finfo(x.dtype).tiny if x.dtype.kind == "f" else 0
    %s
    return out.astype(x.dtype)
"""
FLUSH = "if x.dtype == 'f4': out = np.where(abs(out) < tiny, out * 0, out)"
NAN_SIGN = "if x.dtype == 'f4': out = np.where(out != out, abs(out), out)"
NARROW = "if x.dtype == 'f8': out = np.where(abs(np.log(abs(out))) < 70, out.astype('f4'), out)"
REFUSAL = "if x.dtype == 'f2' and np.isscalar(y): raise TypeError('y must be an array')"
ZERO_SIGN = "if x.dtype == 'f2': out = np.where(out == 0, abs(out), out)"
FLOATS = (
    "--level=core",
    "--filter=copysign/*/float*",
    "--exclude=*/{promoted,mixed,argument,atomic}/*",
)


class Symptoms(CommandTest):
    def run_port(self, bugs, *words, status=1):
        self.write("port.py", PORT % "\n    ".join(bugs))
        return self.check("port.py", *words, status=status)

    def test_five_bugs_are_five_findings_that_name_them(self):
        bugs = [FLUSH, NAN_SIGN, NARROW, REFUSAL, ZERO_SIGN]
        printed, _ = self.run_port(bugs, *FLOATS)
        self.assertEqual(len(json.loads(self.read("run.json"))["findings"]), 5, printed[-2000:])
        for line in (
            "float32.*: subnormals are flushed to zero",
            "float32.*: a NaN has the wrong sign",
            "float64.*: it computes in a narrower dtype",
            'float16, y a number: it refuses a valid call, saying "y must be an array"',
            "float16.*: a zero has the wrong sign",
        ):
            self.assertRegex(printed, f"\n  copysign with {line}")

    def test_a_line_with_a_symptom_hides_no_other_bug_in_its_cases(self):
        known = self.write("known", "differs dtype=float32&symptom=flushed: The device flushes.")
        words = (*only("copysign/{sign,nan}/float32/*"), "--quick", "--expect", known)
        cases = self.run_port([FLUSH], *words, status=0)[1]
        listed = {id for id, case in cases.items() if case["verdict"] == "expected"}
        self.assertEqual(verdicts(cases), {"pass", "expected"})
        cases = self.run_port([FLUSH, "out = -out"], *words)[1]
        self.assertEqual({cases[id]["verdict"] for id in listed}, {"fail"})

    def test_an_unknown_symptom_is_refused(self):
        known = self.write("known", "bug symptom=flushes: a")
        self.refuses("check", "cpu", "--quick", "--expect", known, saying="flushes")

    def test_a_sum_that_is_far_off_is_not_called_rounded(self):
        port = """
            import numpy as np
            def index_fill_grad(x, axis, index, value, dout):
                dx = dout.copy()
                np.moveaxis(dx, axis, 0)[index] = 0
                return dx, np.float32(%s * (dout.sum(dtype="f8") - dx.sum(dtype="f8")))
        """
        for factor, symptom in ((1.01, "rounded"), (3.7, "value")):
            self.write("port.py", port % factor)
            cases = self.check("port.py", *only("index_fill_grad/accuracy/float32/*17"), status=1)[
                1
            ]
            self.assertEqual({case["symptom"] for case in not_passed(cases).values()}, {symptom})

    def test_no_shipped_file_lists_many_rows_by_number(self):
        files = list(SOURCE.glob("ports/adapters/*.expect"))
        self.assertGreater(len(files), 10)
        for file in files:
            rows = re.findall(r"row-[{\d][\d,]*", file.read_text())
            self.assertLessEqual(len(re.findall(r"\d+", " ".join(rows))), 20, file)


if __name__ == "__main__":
    unittest.main()
