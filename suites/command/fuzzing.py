"""`opconform fuzz` ends, takes check's filters, and judges as check does."""

import re
import sys
import unittest

from suites.support import CommandTest

PORT = """
import os, time
import numpy as np
def negative(x):
    with open("calls", "a") as log:
        print(x.dtype, file=log)
    %s
    return np.negative(x)
def abs(x): os.abort()
"""


class Fuzzing(CommandTest):
    def fuzz(self, fault, *words, status=0):
        self.write("port.py", PORT % fault)
        self.write("calls", "")
        words = ("fuzz", "port.py", "--python", sys.executable, "--level=core", *words)
        return self.opconform(*words, status=status).stdout

    def test_it_ends_at_every_level(self):
        for level in ("core", "rfc", "strict"):
            for seed in range(1, 11):
                words = ("fuzz", "cpu", f"--level={level}", f"--seed={seed}", "--threads=1")
                printed = self.opconform(*words, "--cases=560").stdout  # 20 of each function.
                self.assertGreater(int(re.search(r"in (\d+) judged", printed)[1]), 500)
        self.opconform("fuzz", "cpu", "--level=core", "--filter=index_fill", "--cases=200")

    def test_a_python_port_can_be_asked_every_call(self):
        source = """
            class Unsupported(Exception): pass
            def decline(*_): raise Unsupported
            def __getattr__(name):
                if name.startswith(("index_", "gather", "scatter", "apply")): return decline
                raise AttributeError
        """
        words = ("fuzz", self.write("port.py", source), "--python", sys.executable, "--cases=600")
        self.assertIn("0 fail, 600 are unsupported", self.opconform(*words, status=1).stdout)

    def test_a_failure_at_core_is_shrunk_and_shown(self):
        self.write("port.py", "def index_fill(x, axis, index, value): return x.copy()")
        words = ("fuzz", "port.py", "--python", sys.executable, "--level=core")
        self.assertRegex(self.opconform(*words, status=1).stdout, r"shrunk .* to \d\n")

    def test_a_failure_that_needs_an_earlier_call_names_it(self):
        port = """
            import numpy as np
            dtypes = []
            def negative(x):
                dtypes.append(x.dtype.name)
                return np.asarray(x + 1 if dtypes[-2:] == ["int32", "int64"] else -x, x.dtype)
        """
        words = ("--python", sys.executable, "--filter=negative/*/int{32,64}/*", "--level=core")
        printed = self.opconform(
            "fuzz", self.write("port.py", port), *words, "--cases=60", status=1
        )
        self.assertRegex(
            printed.stdout, r"but not alone.*\n.*\n  It needs call \d+: negative\(x = int32"
        )

    def test_seconds_end_it(self):
        printed = self.fuzz("time.sleep(0.1)", "--filter=negative/*/int8/*", "--seconds=0.5")
        self.assertRegex(printed, "in [1-6] judged")

    def test_the_filters_choose_functions_and_dtypes(self):
        for words, dtypes in (
            (["--filter=negative/*/int{8,16}/*"], {"int8", "int16"}),
            (["--filter=negative", "--exclude=*/*/[bfu]*/*", "--exclude=*/int??/*"], {"int8"}),
            (["--clause=tensor.size", "--filter=*/int64/*", "--exclude=abs"], {"int64"}),
        ):
            self.fuzz("", "--cases=60", *words)
            self.assertEqual(set(self.read("calls").split()) - {"complex64", "bool"}, dtypes)
        self.refuses("fuzz", "cpu", "--filter=fft", saying="no case matches")

    def test_one_timeout_may_be_a_stalled_machine_and_two_are_not(self):
        words = ("--filter=negative/*/int8/*", "--cases=9", "--timeout=2")
        stall = "if len(open('calls').readlines()) in %s: time.sleep(60)"
        self.assertRegex(self.fuzz(stall % [3], *words), r"PASS.*1 timeout did not come back")
        self.assertRegex(self.fuzz(stall % [3, 6], *words, status=1), r"FAIL.*2 timeouts")


if __name__ == "__main__":
    unittest.main()
