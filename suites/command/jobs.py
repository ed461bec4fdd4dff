"""--jobs and --max-failures."""

import json
import unittest
import xml.etree.ElementTree as ET

from suites.support import CommandTest, not_passed, only, sizes

PORT = """
    import os
    import numpy as np
    seen = []
    def setup(*_):
        open(f"worker-{os.environ['OPCONFORM_WORKER']}", "w").close()
    def copysign(x, y):
        seen.append(x.size)
        if x.size == 255: os.abort()
        if 33 in seen[:-1]: return x
        return np.where(y < 0, -abs(x), abs(x))
"""

# It fails while another worker is inside a call too.
LONER = """
    import os, time
    import numpy as np
    def copysign(x, y):
        os.mkdir("busy")
        time.sleep(0.3)
        os.rmdir("busy")
        return np.copysign(x, y)
"""


class Jobs(CommandTest):
    def test_several_workers_give_the_verdicts_of_one(self):
        self.write("port.py", PORT)
        selection = only("copysign/{size,zero,nan,argument}/float{16,32}/*")
        runs = {}
        for jobs in (1, 2, 5):
            _, cases = self.check("port.py", *selection, f"--jobs={jobs}", status=1)
            runs[jobs] = [(id, case["verdict"], case.get("outcomes")) for id, case in cases.items()]
            workers = sorted(path.name for path in self.directory.glob("worker-*"))
            self.assertEqual(workers, [f"worker-{number}" for number in range(jobs)])
        self.assertEqual(
            {case.get("cause") for case in cases.values()} - {"accepted"}, {None, "state", "value"}
        )
        self.assertEqual(runs[2], runs[1])
        self.assertEqual(runs[5], runs[1])

    def test_a_culprit_is_found_where_its_victim_went_to_another_worker(self):
        self.write("port.py", PORT.replace("np.where(y < 0, -abs(x), abs(x))", "np.copysign(x, y)"))
        _, cases = self.check("port.py", *only(*sizes(33, 80)), "--jobs=2", status=1)
        self.assertEqual(list(not_passed(cases)), sizes(33))

    def test_the_memory_is_their_total(self):
        self.write("port.py", LONER)
        self.check("port.py", *only(*sizes(1048579, "1048579-number")), "--jobs=2", "--memory=16")

    def test_they_work_side_by_side(self):
        self.write(
            "port.py",
            """
            import os, time
            import numpy as np
            def copysign(x, y):
                open(f"worker-{os.environ['OPCONFORM_WORKER']}", "w").close()
                while not (os.path.exists("worker-0") and os.path.exists("worker-1")):
                    time.sleep(0.01)
                return np.copysign(x, y)
        """,
        )
        self.assertNotIn("warning", self.check("port.py", *only(*sizes(7, 33)), "--jobs=2")[0])

    def test_a_worker_that_cannot_start_is_an_error(self):
        self.write(
            "port.py",
            """
            import os
            from numpy import copysign
            class Unsupported(Exception): pass
            if os.environ["OPCONFORM_WORKER"] == "1": raise Unsupported("no second GPU")
        """,
        )
        self.check("port.py", *only(*sizes(7, 33)), "--jobs=2", status=2)
        self.assertIn("no second GPU", json.loads(self.read("run.json"))["stopped"])


class MaxFailures(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("port.py", "def copysign(x, y): return x")
        self.words = ("port.py", "--filter=copysign/size/float*", "--junit=run.xml")

    def test_it_stops_early_and_says_so(self):
        for jobs in (1, 2):
            printed, cases = self.check(
                *self.words, "--max-failures=3", f"--jobs={jobs}", "--save-baseline=base", status=1
            )
            self.assertIn(len(not_passed(cases)), range(3, 3 * jobs + 1))
            self.assertIn("(partial)", printed)
            self.assertTrue(json.loads(self.read("run.json"))["partial"])
            self.assertIn(
                "--max-failures", ET.parse(self.directory / "run.xml").find(".//error").text
            )
            self.refuses("report", "run.json", "-o", "report", saying="incomplete", status=1)
            self.assertEqual(list(self.directory.glob("base*")), [])

    def test_a_known_failure_does_not_count(self):
        self.check(*self.words, "--save-baseline=base")
        self.check(*self.words, "--max-failures=1", "--baseline=base")
        self.assertFalse(json.loads(self.read("run.json"))["partial"])


if __name__ == "__main__":
    unittest.main()
