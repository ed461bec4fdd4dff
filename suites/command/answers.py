"""The last line of a run, and what stands before it."""

import subprocess
import sys
import unittest

from suites.support import OPCONFORM, CommandTest, only

# It is wrong for a float32 y of -0, and turns integers into floats.
PORT = """
    import numpy as np
    def copysign(x, y):
        return np.copysign(x, y + 0.0 if np.asarray(x).dtype == "float32" else y)
"""
WRONG, RIGHT = (f"copysign/zero/float32/{sign}-zero-y" for sign in ("minus", "plus"))
RFC, ABSENT = "copysign/size/int8/7", "copysign_/size/float32/7"


class Answers(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("port.py", PORT)

    def lines(self, *words, status, command="check", port="port.py"):
        """With both streams in one pipe, as in a CI log."""
        done = subprocess.run(
            [OPCONFORM, command, port, "--python", sys.executable, *words],
            cwd=self.directory,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.assertEqual(done.returncode, status, done.stdout)
        lines = done.stdout.splitlines()
        word = "SAVED" if "--save-baseline=base" in words else "PASS"
        self.assertRegex(lines[-1], rf"^{'FAIL' if status else word}\b.*\. Next: .*\.$")
        return lines

    def test_it_agrees_with_the_exit_status(self):
        self.write("known", f"bug {WRONG}: a\ndiffers {RFC}: b")
        self.write("stale\nfile", f"bug {RIGHT}: a\nbug copysign.typo: b")
        self.write("old", "version NumPy 0.9")
        for words, status, saying in (
            (only(RIGHT), 0, "PASS (filtered): 0 core findings in 1 judged case. Next: check the"),
            (only(RIGHT, ABSENT), 0, "in 1 judged case; 1 case unsupported."),
            ([*only(RIGHT), "--level=core", "--edition=1"], 0, "up to level core, edition 1)"),
            (
                ["--quick", "--filter=*/float64/*", "--level=core", "--shard=1/9"],
                0,
                "(quick subset",
            ),
            (only(WRONG, RIGHT), 1, "FAIL (filtered): 1 core finding in 2 judged cases."),
            (only(WRONG, RFC), 1, "1 core finding, 1 rfc and 0 strict in 2"),
            (only(RFC), 1, "0 core findings, 1 rfc and 0 strict in 1 judged case. Next: look for"),
            (only(ABSENT), 1, "0 core findings, and no case was judged; 1 case unsupported."),
            ([*only(RIGHT, ABSENT), "--require=*"], 1, "1 case must be supported, and is not."),
            ([*only(WRONG, RFC), "--expect=known"], 0, "; 2 known deviations (1 core)."),
            ([*only(RIGHT), "--expect=stale\nfile"], 1, "1 listed case passes; 1 line of the exp"),
            ([*only(WRONG), "--expect=old"], 1, "Next: install the version"),
            (["--filter=copysign/size/int8/*", "--max-failures=1"], 1, "; partial, with"),
            ([*only(WRONG), "--save-baseline=base"], 0, "so check with --baseline base."),
            ([*only(WRONG), "--baseline=base"], 0, "; 1 known deviation (1 core)."),
            ([*only(WRONG, RFC), "--baseline=base"], 1, "0 core findings, 1 rfc"),
        ):
            with self.subTest(words):
                self.assertIn(saying, self.lines(*words, status=status)[-1])

    def test_a_port_that_is_lost_fails(self):
        self.write(
            "port.py",
            """
            import os
            assert not os.path.exists("dead")
            def copysign(x, y):
                open("dead", "w")
                os.abort()
            """,
        )
        last = self.lines(*only(WRONG, RIGHT), status=2)[-1]
        self.assertIn("Next: find out why the port no longer starts", last)

    def test_unsupported_gives_its_reasons(self):
        self.write("ml_dtypes.py", "raise ModuleNotFoundError(name='ml_dtypes')")
        lines = self.lines(*only(RIGHT, ABSENT, "copysign/size/bfloat16/{7,33}"), status=0)
        self.assertEqual(
            [line for line in lines if line.startswith("Unsupported in")],
            [
                "Unsupported in 2 cases: bfloat16 needs the package ml_dtypes",
                "Unsupported in 1 case: the port lacks the function",
            ],
        )

    def test_conventions_do_not_bury_a_bug(self):
        words = only(
            WRONG, RFC, "copysign/{mixed,argument}/float32/*", "copysign/integer-edge/int8/*"
        )
        brief, whole = (self.lines(*words, *more, status=1) for more in ([], ["--verbose"]))
        reruns = [[line for line in each if "  rerun  " in line] for each in (brief, whole)]
        self.assertEqual([line.split()[-1] for line in reruns[0]], [WRONG])
        self.assertGreater(len(reruns[1]), 3)
        self.assertLess(len(brief), 40)
        closing = "\n".join(brief).partition("Above the core level")[2]
        self.assertRegex(closing, r"(?s)copysign/mixed/.*\nBugs:\n  copysign: .* wrong sign")

    def test_a_long_table_adds_up_the_operations(self):
        words = ("--filter=*/float32/*", "--quick", "--shard=1/5", "--edition=2")
        brief, whole = (self.lines(*words, *more, status=0, port="cpu") for more in ([], ["-v"]))
        rows = [[line.split() for line in each if " core  " in line] for each in (brief, whole)]
        self.assertEqual(rows[0], [["all", "core", str(sum(int(r[2]) for r in rows[1])), "0"]])

    def test_fuzzing_ends_alike(self):
        for words, port, status, saying in (
            (["--cases=50"], "cpu", 0, "PASS: 0 core findings in 50 judged random calls."),
            (["--filter=copysign", "--level=core"], "port.py", 1, "FAIL: 1 core finding in"),
            (["--filter=copysign_", "--cases=5"], "port.py", 1, "no valid call passed"),
        ):
            self.assertIn(saying, self.lines(*words, status=status, command="fuzz", port=port)[-1])


if __name__ == "__main__":
    unittest.main()
