"""opconform.check() gives what the command gives."""

import json
import sys

import opconform

from suites.python import PORT, WheelTest

ZEROS = "copysign/zero/*"
WRONG = "copysign/zero/float32/minus-zero-y"


class Check(WheelTest):
    def setUp(self):
        super().setUp()
        self.port = self.write("port.py", PORT)

    def test_the_verdicts_and_findings_are_the_commands(self):
        result = opconform.check(self.port, filter=ZEROS, level="core")
        words = ("--filter", ZEROS, "--level=core", "--json=run.json")
        self.opconform("check", self.port, *words, status=1)
        run = json.loads(self.read("run.json"))
        self.assertEqual([case.data for case in result.cases.values()], run["cases"])
        self.assertEqual(
            [[case.id for case in each.cases] for each in result.findings],
            [each["cases"] for each in run["findings"]],
        )
        self.assertFalse(result.ok or result)
        self.assertEqual(set(result.counts), {"pass", "fail"})
        self.assertTrue(result.cases[WRONG].failed)
        self.assertRegex(str(result.findings[0]), r"(?s)copysign.zero \(core\).*expected +-.*rerun")
        self.assertIn(sys.executable, result.notes)

    def test_keywords_become_options(self):
        self.write(
            "-odd.py", "def setup(variant, options, threads): return f'{dict(options)} {threads}'"
        )
        options = {"port_option": {"a": "b=c d", "n": 1}, "threads": 3, "expect": None}
        filters = [WRONG, "abs/size/float32/*"]
        result = opconform.check(
            "-odd.py", cwd=self.directory, filter=filters, edition=2, json="r.json", **options
        )
        self.assertEqual(result.port_version, "{'a': 'b=c d', 'n': '1'} 3")
        self.assertEqual(result.data["selection"]["filter"], filters)
        self.assertEqual(json.loads(self.read("r.json")), result.data)

    def test_only_a_whole_run_that_judged_something_is_ok(self):
        self.assertTrue(opconform.check("cpu", filter=ZEROS, quick=True))
        self.assertFalse(opconform.check(self.port, filter="abs/sign/*", quick=True).ok)
        stopped = opconform.check(self.port, filter=ZEROS, max_failures=1)
        self.assertEqual((stopped.ok, stopped.partial), (False, True))

    def test_a_run_without_a_verdict_raises(self):
        for options, saying in (
            ({"colour": "red"}, "--colour"),
            ({"level": "high"}, "core, rfc or strict"),
            ({"filter": "fft/*"}, "no case matches"),
            ({"help": True}, "left no results"),
        ):
            with self.assertRaisesRegex(opconform.CommandError, saying):
                opconform.check("cpu", **options)
        with self.assertRaisesRegex(opconform.CannotRunError, "absent_framework"):
            opconform.check(self.write("absent.py", "import absent_framework"))
