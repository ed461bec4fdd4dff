"""Whatever `check` writes, `report` and `diff` read."""

import json
import os
import resource
import unittest

from suites.support import CommandTest, only


def cap_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))


class LargeRuns(CommandTest):
    def test_a_passing_case_costs_about_100_bytes(self):
        _, cases = self.check("cpu", *only("abs/*/float32/*"), "--quick")
        cases_text = self.read("run.json").partition('"cases":')[2]
        self.assertLess(len(cases_text) / len(cases), 130)

    @unittest.skipIf(os.environ.get("SANITIZED"), "a sanitizer needs memory of its own")
    def test_as_many_failures_as_edition_2_has_cases_fit_in_1_gib(self):
        """The failures are real ones, repeated under other ids."""
        self.write("port.py", "def copysign(x, y): return x.copy()")
        _, cases = self.check("port.py", *only("copysign/sign/float32/*"), "--quick", status=1)
        failures = [case for case in cases.values() if case["verdict"] == "fail"]
        count = len(self.opconform("list", "--edition=2").stdout.splitlines())
        run = json.loads(self.read("run.json"))
        for number in range(count):
            case = failures[number % len(failures)]
            run["cases"].append(case | {"id": f"{case['id']}-{number}"})
        self.write("run.json", json.dumps(run))
        self.assertGreater((self.directory / "run.json").stat().st_size, 64 << 20)

        self.opconform("report", "run.json", "-o", "report", preexec_fn=cap_memory)
        self.assertIn(str(count + len(failures)), self.read("report/summary.md"))
        done = self.opconform("diff", "run.json", "run.json", preexec_fn=cap_memory)
        self.assertIn(f"{count + len(cases)} the same", done.stdout)


if __name__ == "__main__":
    unittest.main()
