"""The accuracy report: errors that a port is given on purpose come out where they were put."""

import json
import math
import unittest

from suites.support import CommandTest

PORT = """
    import numpy as np
    np.seterr(all="ignore")
    DTYPES = ["float32"]

    def moved(exact, ulps):
        return (exact.astype("float32").view("int32") + ulps).astype("int32").view("float32")

    def sqrt(x):
        out = moved(np.sqrt(x.astype(float)), 3 * ((4 <= x) & (x < 8)) + 9 * (x == 9))
        return np.where((0 < x) & (x < 1e-38), 0 * x, out)

    def mean(x, axis, keepdims):
        return moved(x.astype(float).mean(axis, keepdims=keepdims), 20 * (x.shape[-1] == 256))

    def tanh(x):
        return np.where(x == 10, np.nan, np.tanh(x.astype(float))).astype("float32")
"""


class Accuracy(CommandTest):
    def measure(self, operations, *words, status=1):
        self.write("port.py", PORT)
        self.check("port.py", f"--filter={operations}/*/float32/sweep*", *words, status=status)
        self.opconform("report", "run.json", "-o", "report")
        return self.read("report/index.html")

    def points(self, name):
        """{place: [error, strict bound, core bound]}"""
        lines = self.read(f"report/accuracy-float32-{name}.tsv").splitlines()[1:]
        rows = [[float(cell) for cell in line.split("\t")] for line in lines]
        return {row[0]: row[1:] for row in rows}

    def test_errors_lie_at_their_inputs_and_flushing_hides_none(self):
        page = self.measure("sqrt")
        points = self.points("sqrt-x")
        self.assertEqual({at: each[0] for at, each in points.items() if each[0] >= 1}, {4: 3, 8: 9})
        self.assertEqual(points[4][2], 4)
        self.assertIn('✗ 9<span class="tag">x = 9.0<', page)
        self.assertGreater(
            (self.directory / "report/accuracy-float32-sqrt-x.png").stat().st_size, 0
        )

    def test_errors_lie_at_their_lengths_at_any_level(self):
        page = self.measure("mean", "--level=core", status=0)
        errors = {at: each[0] for at, each in self.points("mean-n").items() if each[0] >= 1}
        self.assertEqual(errors, {256: 20})
        self.assertIn('>20<span class="tag">n = 256<', page)

    def test_a_nan_is_an_infinite_error(self):
        self.assertIn('✗ ∞<span class="tag">x = 10.0<', self.measure("tanh"))
        points = self.points("tanh-x")
        self.assertEqual(points[8][0], max(max(each) for each in points.values()))
        self.assertTrue(math.isfinite(points[8][0]))

    def test_names_stay_text(self):
        text = "`touch x` ../'<b>"
        errors = {"function": text, "dtype": "float32", "input": text, "worst": text}
        errors["points"] = [[1, 2, 3, None], [text], [-1e308, 1e308, -5, text]]
        case = {"id": "a", "op": "a", "clause": "a", "level": "core", "verdict": "pass"}
        run = {"version": 1, "port": "mine", "cases": [case | {"errors": errors}]}
        self.write("run.json", json.dumps(run))
        self.opconform("report", "run.json", "-o", "report")
        self.assertNotIn("<b>", self.read("report/index.html"))
        self.assertEqual([each.name for each in self.directory.rglob("x")], [])
        self.assertEqual(len(list(self.directory.glob("report/accuracy-*.svg"))), 1)


if __name__ == "__main__":
    unittest.main()
