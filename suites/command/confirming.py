"""A failure is blamed on the case that caused it, is never dropped, and costs few processes."""

import json
import unittest
import xml.etree.ElementTree as ET

from suites.support import CommandTest, not_passed, only, sizes, verdicts

IDS = sizes(1, 7, 33, 80, 255, 1025)
FAMILY = "--filter=copysign/size/float*"

# once() is true the first time that any of the run's processes asks.
PREAMBLE = """
import os, random, time
import numpy as np
seen = []
def once():
    try:
        os.mkdir("once")
    except FileExistsError:
        return False
    return True
def setup(*_):
    with open("processes", "a") as log:
        log.write("x")
def copysign(x, y):
    out = np.copysign(x, y)
    seen.append(x.size)
"""


class Confirming(CommandTest):
    def judge(self, fault, *words, status=1):
        self.write("port.py", f"{PREAMBLE}    {fault}\n    return out\n")
        return self.check("port.py", *(words or only(*IDS)), status=status)

    def causes(self, *arguments):
        return {
            id: case.get("cause", case["verdict"])
            for id, case in not_passed(self.judge(*arguments)[1]).items()
        }

    def test_damage_is_blamed_on_its_cause(self):
        for fault, victim in {
            "if 33 in seen[:-1]: return -out": IDS[3],
            "if 33 in seen[:-1]: os.abort()": IDS[3],
            "if 33 in seen and x.size == 1025: return -out": IDS[5],
            "if seen[-4:-3] == [33]: return -out": IDS[5],
        }.items():
            with self.subTest(fault):
                failed = not_passed(self.judge(fault)[1])
                self.assertEqual(list(failed), [IDS[2]])
                self.assertEqual(
                    (failed[IDS[2]]["cause"], failed[IDS[2]]["victim"]), ("state", victim)
                )

    def test_culprits_that_fail_themselves_make_no_other_case_fail(self):
        failed = self.causes("if 33 in seen: return -out", FAMILY)
        self.assertEqual(set(failed.values()), {"value"})
        self.assertEqual({id.split("/")[-1] for id in failed}, {"33"})

    def test_a_waiver_for_a_wrong_result_hides_no_crash_that_it_causes(self):
        fault = "if 33 in seen: return -out if x.size == 33 else os.abort()"
        for kind, status in (("bug", 1), ("crash", 0)):
            known = self.write("known", f"{kind} {IDS[2]}: a")
            _, cases = self.judge(fault, *only(*IDS), "--expect", known, status=status)
            self.assertEqual(list(not_passed(cases)), [IDS[2]])

    def test_a_waiver_for_a_cases_own_result_hides_no_wrong_result_of_another(self):
        fault = "if 33 in seen: return -out"
        for more, status in (("", 1), (f"spoils {IDS[2]}: b", 0)):
            known = self.write("known", f"differs {IDS[2]}: a\n{more}")
            self.judge(fault, *only(*IDS), "--expect", known, status=status)

    def test_a_culprit_hides_no_chance_failure(self):
        fault = (
            "if x.size == 255 and once(): os.abort()\n    if 7 in seen and x.size == 33: out = -out"
        )
        self.assertEqual(self.causes(fault), {IDS[1]: "state", IDS[4]: "crash"})

    def test_a_failure_that_is_seen_once_fails_the_run(self):
        for fault, cause in {
            "os.abort()": "crash",
            "out = -out": "value",
            "y[0] = 7": "stray",
        }.items():
            with self.subTest(fault):
                self.setUp()
                fault = f"if x.size == 80 and once(): {fault}"
                printed, cases = self.judge(fault, *only(*IDS), "--junit=run.xml")
                ((id, case),) = not_passed(cases).items()
                self.assertEqual(
                    (id, case.get("cause", "crash"), case["intermittent"]), (IDS[3], cause, True)
                )
                self.opconform("report", "run.json", "-o", "report")
                for shown in (
                    printed,
                    *map(self.read, ("run.xml", "report/index.html", "report/summary.md")),
                ):
                    self.assertIn("on some runs only", shown)

    def test_only_a_flaky_line_covers_it(self):
        for kind, status in (("bug", 1), ("crash", 1), ("flaky", 0)):
            self.setUp()
            known = self.write("known", f"{kind} {IDS[3]}: a")
            self.judge(
                "if x.size == 80 and once(): out = -out",
                *only(*IDS),
                "--expect",
                known,
                status=status,
            )

    def test_a_crash_in_every_twentieth_call_has_no_culprit(self):
        self.assertEqual(
            set(self.causes("if len(seen) == 20: os.abort()", FAMILY).values()), {"crash"}
        )

    def test_a_timeout_fails_only_if_it_recurs(self):
        words = (*only(*IDS), "--timeout=3", "--junit=run.xml")
        for size in (1, 80):
            self.setUp()
            printed, cases = self.judge(
                f"if x.size == {size} and once(): time.sleep(60)", *words, status=0
            )
            self.assertEqual(verdicts(cases), {"pass"})
            self.assertEqual(cases[sizes(size)[0]]["unconfirmed"]["verdict"], "timeout")
            self.opconform("report", "run.json", "-o", "report")
            junit = ET.parse(self.directory / "run.xml").findtext(".//system-out")
            for shown in (
                printed,
                junit,
                self.read("report/index.html"),
                self.read("report/summary.md"),
            ):
                self.assertIn("timeout once", shown)
            self.assertIn("1 timeout did not come back", printed.splitlines()[-1])
        self.assertEqual(self.causes("if x.size == 1: time.sleep(60)", *words), {IDS[0]: "timeout"})

    def test_a_second_timeout_fails_though_neither_recurs(self):
        fault = "if x.size in (7, 80) and not os.path.exists(s := str(x.size)):"
        fault += " os.mkdir(s); time.sleep(60)"
        causes = self.causes(fault, *only(*IDS), "--timeout=3")
        self.assertEqual(causes, dict.fromkeys(sizes(7, 80), "timeout"))

        self.setUp()
        for part in (1, 2):  # Each shard has one, and only the report sees both.
            self.judge(
                fault.replace("80", "33"), *only(*IDS), "--timeout=3", f"--shard={part}/2", status=0
            )
            (self.directory / "run.json").rename(self.directory / f"{part}.json")
        done = self.opconform("report", "1.json", "2.json", "-o", "report", status=1)
        self.assertIn("fails: 2 calls timed out", done.stderr)

    def test_a_death_after_the_answer_costs_no_other_case(self):
        fault = "if x.size == 80: os.write = lambda *a, write=os.write: (write(*a), os.abort())"
        self.assertEqual(list(self.causes(fault)), [IDS[3]])

    def test_a_death_between_an_answer_and_a_restart_costs_no_other_case(self):
        fault = "if x.size == 80: out = -out; os.write = lambda *a, write=os.write:"
        fault += " (write(*a), time.sleep(0.3), os.abort())"
        self.assertEqual(list(self.causes(fault)), [IDS[3]])

    def test_many_failures_cost_few_processes(self):
        selection = ("--edition=1", "--filter=copysign/*/float32/*")
        self.assertGreater(len(self.causes("if x.size % 2: out = -out", *selection)), 100)
        findings = len(json.loads(self.read("run.json"))["findings"])  # Shrinking one takes one.
        self.assertLessEqual(len(self.read("processes")) - findings, 13)

    def test_a_bad_call_that_is_let_through_spoils_no_other_verdict(self):
        source = """
            import os
            import numpy as np
            damaged = []
            def index_fill(x, axis, index, value):
                out = x.copy()
                try:
                    np.moveaxis(out, axis, 0)[index] = value
                except IndexError:
                    damaged.append(True)
                    return out
                if damaged: %s
                return out
        """
        for symptom in ("return x", "os.abort()"):
            self.write("port.py", source % symptom)
            _, cases = self.check(
                "port.py", "--filter=index_fill/{bounds,size}/float32/*", status=1
            )
            self.assertEqual(
                {(case["clause"], case.get("cause")) for case in cases.values()},
                {("index_fill.bounds", "accepted"), ("tensor.size", None)},
            )

    def test_the_luck_of_a_flaky_bad_call_is_blamed_on_no_other_case(self):
        source = """
            import numpy as np
            calls = []
            def index_fill(x, axis, index, value):
                out = x.copy()
                calls.append(x.shape[axis])
                if 33 in calls: index = index[(-x.shape[axis] <= index) & (index < x.shape[axis])]
                np.moveaxis(out, axis, 0)[index] = value
                return out
        """
        self.write("port.py", source)
        known = self.write("known", "flaky index_fill.bounds: a")
        selection = only("index_fill/size/float32/axis-33", "index_fill/bounds/float32/*")
        self.check("port.py", *selection, "--exclude=*/list", "--expect", known)

    def test_a_bad_call_is_no_excuse_for_damage_by_a_valid_one(self):
        self.write(
            "port.py",
            """
            import numpy as np
            spoiled = []
            def index_fill(x, axis, index, value):
                out = x.copy()
                if not spoiled:
                    np.moveaxis(out, axis, 0)[index[abs(index) < x.shape[axis]]] = value
                if x.shape[axis] == 33: spoiled.append(True)
                return out
        """,
        )
        names = ("untouched/float32/index-n", "size/float32/axis-33", "size/float32/axis-255")
        _, cases = self.check("port.py", *only(*(f"index_fill/{name}" for name in names)), status=1)
        self.assertEqual(
            {id: case["cause"] for id, case in not_passed(cases).items()},
            {f"index_fill/{names[1]}": "state"},
        )

    def test_a_port_that_stops_loading_leaves_partial_results(self):
        self.write(
            "port.py",
            f"""{PREAMBLE}    return out if x.size < 80 else os.abort()
if not once():
    raise ModuleNotFoundError(name="driver")
""",
        )
        _, cases = self.check("port.py", *only(*IDS), status=2)
        self.assertEqual([case["verdict"] for case in cases.values()], ["pass"] * 3 + ["crash"])
        self.assertIn("lacks driver", self.read("run.json"))


if __name__ == "__main__":
    unittest.main()
