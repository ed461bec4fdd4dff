"""A port from before edition 2 is not judged on a helper that has a later operation's name."""

import json
import sys
import unittest

from suites.support import CommandTest, verdicts

PORT = """
import numpy as np
def copysign(x, y): return np.copysign(x, y)
def negative(x): return x < 0
"""
BOTH = "--filter={copysign/size/float32/7,negative/sign/float32/zeros}"


class Scope(CommandTest):
    def test_later_operations_are_left_out_and_counted(self):
        printed, cases = self.check(self.write("port.py", PORT), BOTH)
        self.assertEqual(list(cases), ["copysign/size/float32/7"])
        self.assertIn("list the port's OPERATIONS", printed)
        self.assertEqual(json.loads(self.read("run.json"))["left_out"], {"OPERATIONS": 1})

    def test_a_list_or_an_edition_brings_them_in(self):
        listed = PORT + "OPERATIONS = ['copysign', 'negative']"
        for source, words in ((listed, ()), (PORT, ("--edition=2",))):
            _, cases = self.check(self.write("port.py", source), BOTH, *words, status=1)
            self.assertEqual(verdicts(cases), {"pass", "fail"})

    def test_a_port_of_later_operations_alone_needs_no_list(self):
        _, cases = self.check(self.write("port.py", "def negative(x): return -x"), BOTH)
        self.assertEqual(verdicts(cases), {"pass", "unsupported"})

    def test_fuzzing_leaves_them_out_too(self):
        port = self.write("port.py", PORT)
        words = ("fuzz", port, "--python", sys.executable, "--level=core", "--cases=200")
        self.opconform(*words, "--filter=negative", status=1)
        done = self.opconform(*words, "--filter={copysign,negative}", "--cases=1")
        self.assertIn("list the port's OPERATIONS", done.stdout + done.stderr)

    def test_a_wrong_list_is_refused(self):
        for listed, cause in (("['gahter']", "'gahter'"), ("'gather'", "must be a list of names")):
            port = self.write("port.py", f"{PORT}OPERATIONS = {listed}")
            done = self.opconform("check", port, "--python", sys.executable, BOTH, status=2)
            self.assertIn(cause, done.stderr)


if __name__ == "__main__":
    unittest.main()
