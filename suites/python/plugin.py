"""pytest --opconform shows the command's verdicts, and nothing else as a pass."""

import json
import re
import sys
import textwrap
from collections import defaultdict

from suites.python import PORT, WheelTest

FILTER = "{copysign/zero,copysign/nan,signbit/float,abs/sign}/float32/*[ys]"
ZERO = "copysign/copysign.zero"
COUNTED = "\ndef reset(): print(end='.', file=open('cases.log', 'a'))\n"


class Plugin(WheelTest):
    def setUp(self):
        super().setUp()
        self.write("port.py", PORT + COUNTED)

    def pytest(self, *words, status=1, port="port.py"):
        """Returns each test's outcome. What was printed is in self.printed."""
        options = (f"--opconform={port}", f"--opconform-filter={FILTER}")
        command = (sys.executable, "-m", "pytest", "-v", *options, *words)
        done = self.run_program(*command, status=status, env={"COLUMNS": "300"})
        self.printed = done.stdout + done.stderr
        serial = re.findall(r"^opconform::(\S+) ([A-Z]+)", self.printed, re.M)
        shared = re.findall(r"\] ([A-Z]+) opconform::(\S+)", self.printed)
        return dict(serial) | {name: outcome for outcome, name in shared}

    def command(self, *words, status=1):
        words = ("--filter", FILTER, "--json=run.json", *words)
        self.opconform("check", "port.py", *words, status=status)
        return json.loads(self.read("run.json"))["cases"]

    def test_an_operation_of_ones_own(self):
        """The file declares it, and has a test of its own that calls check()."""
        self.write(
            "test_ops.py",
            """
            from opconform import check, operation
            @operation("n -> n", sizes={"n": [4, 5]}, kernel=lambda x: x + x * (len(x) < 5))
            def twice(x): return 2 * x
            def test_it():
                assert check("numpy", operations=__file__).findings[0].when == {"n.length": ["5"]}
            """,
        )
        words = ("--opconform=numpy", "--opconform-operations=test_ops.py", "--opconform-quick")
        printed = self.run_program(sys.executable, "-m", "pytest", "-v", *words, status=1).stdout
        self.assertRegex(printed, r"(?s)test_it PASSED.*twice/result.bound FAILED")

    def cases_run(self):
        count = len(self.read("cases.log"))
        (self.directory / "cases.log").unlink()
        return count

    def test_the_outcomes_are_the_commands_with_or_without_xdist(self):
        cases, verdicts = self.command(), defaultdict(set)
        for case in cases:
            verdicts["{op}/{clause}".format(**case)].add(case["verdict"])
        expected = {
            name: "FAILED" if "fail" in each else "PASSED" if "pass" in each else "SKIPPED"
            for name, each in verdicts.items()
        }
        self.assertEqual(set(expected.values()), {"FAILED", "PASSED", "SKIPPED"})
        once = self.cases_run()
        for words in ([], ["-n2", "--opconform-jobs=1"]):
            self.assertEqual(self.pytest("--opconform-json=own.json", *words), expected)
            self.assertEqual(json.loads(self.read("own.json"))["cases"], cases)
            self.assertEqual(self.cases_run(), once)
            self.assertRegex(self.printed, r"(?s)copysign.zero \(core\).*expected +-.*rerun ")
            self.assertIn(f"the interpreter is {sys.executable}", self.printed)

    def test_k_and_last_failed_run_only_their_cases(self):
        self.write("test_own.py", "def test_own(): pass")
        failed = {name for name, outcome in self.pytest().items() if outcome == "FAILED"}
        self.assertIn("test_own PASSED", self.printed)
        for words, status, names in (
            (["--lf"], 1, failed),
            (["--lf", "-n2"], 1, failed),
            (["-k", "signbit"], 0, {"signbit/signbit.float"}),
        ):
            self.assertEqual(set(self.pytest("--opconform-json=r", *words, status=status)), names)
            cases = json.loads(self.read("r"))["cases"]
            self.assertEqual({"{op}/{clause}".format(**case) for case in cases}, names)
        self.cases_run()
        self.assertEqual(self.pytest("-k", "test_own", status=0), {})
        self.assertFalse((self.directory / "cases.log").exists())

    def test_it_takes_the_ids_that_it_prints(self):
        self.write("test_own.py", "def test_own(): pass")
        for words in ([], ["-n2"]):
            self.assertEqual(self.pytest(f"opconform::{ZERO}", *words), {ZERO: "FAILED"})
            self.assertNotIn("test_own", self.printed)
        self.pytest("opconform::signbit/signbit.float", "test_own.py", status=0)
        self.assertIn("2 passed", self.printed)
        self.pytest("opconform::fft/fft.order", status=2)
        self.assertIn("no test opconform::fft", self.printed)

    def test_it_shows_the_last_line_and_so_a_timeout_that_did_not_come_back(self):
        stall = """
            import os, time
            def signbit(x):
                if not os.path.exists("once"):
                    os.mkdir("once")
                    time.sleep(60)
                return reference.signbit(x)
        """
        self.write("port.py", PORT + textwrap.dedent(stall))
        self.pytest("-ksignbit", "--opconform-timeout=3", status=0)
        self.assertRegex(self.printed, r"\nPASS.*1 timeout did not come back")

    def test_known_deviations_are_xfail(self):
        cases = self.command("--save-baseline=b", status=0)
        ids = " ".join(c["id"] for c in cases if c["verdict"] == "fail")
        self.write("e", f"edition 2\nbug {ids}: It drops the sign.")
        self.assertEqual(self.pytest("--opconform-baseline=b", status=0)[ZERO], "XFAIL")
        self.assertEqual(self.pytest("--opconform-expect=e", status=0)[ZERO], "XFAIL")
        self.assertIn("It drops the sign.", self.printed)
        self.assertEqual(self.pytest("--opconform-expect=e", "--runxfail")[ZERO], "FAILED")

        self.write("port.py", "from opconform.cpu import copysign")
        self.assertEqual(self.pytest("--opconform-expect=e")[ZERO], "FAILED")
        self.assertIn("unexpected-pass", self.printed)
        outcomes = self.pytest("--opconform-baseline=b")
        self.assertEqual((outcomes[ZERO], outcomes["signbit/signbit.float"]), ("PASSED", "FAILED"))

    def test_a_required_case_fails_if_it_is_unsupported(self):
        outcomes = self.pytest("--opconform-require=abs/*", "--opconform-edition=2")
        self.assertEqual(outcomes["abs/abs.sign"], "FAILED")

    def test_a_run_that_cannot_judge_is_an_error_of_every_test(self):
        self.write("stale", "edition 2\nbug fft/*: It is gone.")
        lost = """
            import os
            def setup(*_): assert not os.path.exists("crashed")
            def copysign(x, y):
                open("crashed", "w")
                os.abort()
        """
        for source, words, saying in (
            ("def f(:", [], "SyntaxError"),
            ("import absent_framework", ["-n1"], "cannot run here"),
            ("", [], "no case was judged"),
            (lost, [], "partial"),
            (PORT + "OPERATIONS += ['abs']", [], "OPERATIONS lists abs"),
            ("from opconform.cpu import *", ["--opconform-expect=stale"], "fft/*"),
        ):
            with self.subTest(saying):
                self.write("port.py", source)
                self.assertEqual(set(self.pytest(*words).values()), {"ERROR"})
                self.assertIn(saying, self.printed)

    def test_wrong_usage_is_refused(self):
        self.pytest("--opconform-level=high", status=2)
        self.assertIn("core, rfc or strict", self.printed)
        self.pytest("--opconform=cpu", status=4)
        self.assertIn("takes one port", self.printed)

    def test_an_old_pytest_runs_beside_it(self):
        pip = (sys.executable, "-m", "pip", "install", "--quiet", "--target=old")
        self.run_program(*pip, "pytest==6.2.5")
        self.write("test_own.py", "def test_own(): pass")
        command = (sys.executable, "-m", "pytest", "-pno:xdist", "-pno:xdist.looponfail")
        done = self.run_program(*command, "test_own.py", env={"PYTHONPATH": "old"})
        self.assertRegex(done.stdout, r"(?s)pytest-6\.2\.5.*opconform.*1 passed")

    def test_without_the_option_it_loads_and_adds_nothing(self):
        own = """
            import sys
            def test_own(request):
                loaded = {m for m in sys.modules if m.startswith(("opconform", "numpy", "h5py"))}
                assert loaded == {"opconform", "opconform.pytest_plugin"}
                assert len(request.session.items) == 1
        """
        self.run_program(sys.executable, "-m", "pytest", self.write("test_own.py", own))
