"""What a port defines is checked, and what it claims or is told must have an effect."""

import json
import sys
import unittest

from suites.support import SOURCE, CommandTest, verdicts

PORT = """
import numpy as np
def copysign(x, y): return np.copysign(x, y).astype(x.dtype)
def negative(x): return x.copy()
where = "This is no function."
"""
RIGHT, WRONG = "copysign/size/float32/7", "negative/size/float32/33"
BOTH = f"--filter={{{RIGHT},{WRONG}}}"
PYTHON = ("--python", sys.executable)
FUZZ = (
    "fuzz",
    "port.py",
    *PYTHON,
    "--level=core",
    "--cases=40",
    "--filter={copysign,negative}/*/float64/*",
)
BENCH = ("bench", *PYTHON, "--dry-run", "--quick", "--filter=negative/*/small")


class Operations(CommandTest):
    def test_every_function_is_checked_without_a_list(self):
        _, cases = self.check(self.write("port.py", PORT), BOTH, status=1)
        self.assertEqual([case["verdict"] for case in cases.values()], ["pass", "fail"])
        self.check("port.py", f"--filter={RIGHT}", "--filter=where/size/float32/33")
        self.assertIn("fail: negative/fuzz", self.opconform(*FUZZ, status=1).stdout)
        self.assertIn("negative/", self.opconform(*BENCH, "cpu", "port.py", status=1).stdout)

    def test_a_list_narrows_that_and_says_so(self):
        self.write("port.py", PORT + "OPERATIONS = ['copysign']")
        printed, cases = self.check("port.py", BOTH)
        self.assertEqual(verdicts(cases), {"pass", "unsupported"})
        self.assertEqual(json.loads(self.read("run.json"))["unlisted"], ["negative"])
        fuzzed = self.opconform(*FUZZ).stdout
        for output in (printed, fuzzed, self.opconform(*BENCH, "cpu", "port.py").stdout):
            self.assertIn("defines negative, which its OPERATIONS leave out", output)

    def test_a_listed_operation_that_is_not_judged_fails(self):
        listed = "OPERATIONS = ['copysign', 'negative']\n"
        declining = "class Unsupported(Exception): pass\ndef negative(x): raise Unsupported"
        for source in (PORT.replace("negative", "negativ") + listed, PORT + listed + declining):
            self.write("port.py", source)
            for words in (
                ("check", "port.py", *PYTHON, BOTH),
                ("check", "port.py", *PYTHON, BOTH, "--edition=2", "--shard=1/2"),
                FUZZ,
                (*BENCH, "cpu", "port.py"),
            ):
                done = self.opconform(*words, status=1)
                self.assertIn("OPERATIONS lists negative", done.stdout + done.stderr)
            self.check("port.py", f"--filter={RIGHT}")

    def test_a_wrong_list_is_refused(self):
        for line, cause in (
            ("OPERATIONS = ['gahter']", "'gahter'"),
            ("OPERATIONS = 'gather'", "must be a list of names"),
            ("DTYPES = ['float32', 'half']", "not 'half'"),
            ("DTYPES = ['float']", "not 'float'"),
        ):
            port = self.write("port.py", PORT + line)
            self.assertIn(cause, self.opconform("check", port, *PYTHON, BOTH, status=2).stderr)

    def test_dtypes_is_about_data(self):
        source = """
            import numpy as np
            DTYPES = ["float32"]
            where, signbit = np.where, np.signbit
            def masked_fill(x, mask, value): return np.where(mask, value, x)
            def gather(x, axis, index): return np.take_along_axis(x, index, axis)
        """
        selection = "--filter={where,signbit,masked_fill,gather}/size/float{32,64}/33"
        _, cases = self.check(self.write("port.py", source), selection)
        self.assertEqual(len(cases), 8)
        for id, case in cases.items():
            self.assertEqual(case["verdict"], "pass" if "/float32/" in id else "unsupported", id)

    def test_a_hook_that_copies_is_given_no_huge_buffer(self):
        sparse = "--filter=abs/layout/int8/rows-past-2^31"
        source = "from numpy import abs\ndef from_numpy(buffer): return buffer"
        for ending, left_out in (("[:]", {}), (".copy()", {"memory": 1})):
            self.check(self.write("port.py", source + ending), sparse, "--filter=abs/size/int8/33")
            self.assertEqual(json.loads(self.read("run.json"))["left_out"], left_out)


class Options(CommandTest):
    def test_one_that_no_port_reads_is_refused(self):
        plain = self.write("plain.py", PORT)
        reading = self.write("port.py", PORT + "def setup(_, options, n): options.get('device')")
        plug_in = self.compile_plugin(SOURCE / "ports/examples/my_port.c")
        for port, option in (
            *((each, "device=cuda") for each in ("numpy", "cpu", plain, plug_in)),
            (reading, "DEVICE=cuda"),
            ("reference", "streaming-threshold=0"),
        ):
            for command in (("check", *PYTHON, BOTH), ("fuzz", *PYTHON), BENCH):
                words = (*command, port, f"--port-option={option}")
                self.refuses(*words, saying=f"no port of this run reads the option {option}")

    def test_each_way_of_reading_one_counts(self):
        for reading in (
            "options['a']",
            "'a' in options",
            "options.pop('a')",
            "dict(**options)",
            "{} | options",
            "list(options.items())",
            "globals().update(kept=options)",
        ):
            self.write("port.py", f"{PORT}def setup(_, options, n): {reading}")
            self.check("port.py", f"--filter={RIGHT}", "--port-option=a=1")

    def test_in_a_benchmark_one_reader_is_enough(self):
        self.opconform(*BENCH, "reference", "cpu", "--port-option=streaming-threshold=0")


if __name__ == "__main__":
    unittest.main()
