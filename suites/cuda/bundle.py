"""The bundle and its script. The emulated programs stand in for those that need a GPU."""

import gzip
import json
import os
import shutil
import signal
import subprocess
import sys
import tarfile
import tempfile
import time
import unittest
from pathlib import Path

from suites.support import BUILD, CommandTest
from suites.support.devices import ASSERTING_PORT

(ARCHIVE,) = BUILD.glob("opconform-*-cuda.tar.xz")

# Under it, ASan in the emulated worker does the watching. It fails if `sanitizer-fails` has a word
# of its command line.
SANITIZER = """\
    #!/bin/sh
    echo "$*" >>sanitizer.log
    ! echo "$*" | grep -qsFf sanitizer-fails || exit 1
    while [ "${1#--}" != "$1" ]; do shift 2; done
    exec "$@"
"""


def unpack(directory):
    subprocess.run(["tar", "xf", ARCHIVE, "-C", directory], check=True)
    return Path(directory) / ARCHIVE.name.removesuffix(".tar.xz")


class Bundle(CommandTest):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.root = unpack(scratch.name)
        cls.script = cls.root / "run-on-gpu"
        cls.as_built = subprocess.run(
            [cls.script, "--steps=smoke", f"{scratch.name}/results"], capture_output=True, text=True
        )
        for name in ("opconform-worker-cuda", "opconform-tune-cuda"):
            shutil.copy(BUILD / f"{name}-emulated", next(cls.root.rglob(name)))

    def setUp(self):
        super().setUp()
        self.write("compute-sanitizer", SANITIZER).chmod(0o755)
        self.environment = os.environ | {
            "PATH": f"{self.directory}:{os.environ['PATH']}",
            "PYTHON": sys.executable,
            "EAGER_PEERS": self.write("peer.py", ASSERTING_PORT).name + " torch",
            "OTHER_PEERS": "jax:jit ./peer.py",
        }

    def run_steps(self, steps, status=0):
        self.run_program(self.script, "--steps", steps, status=status, env=self.environment)
        return self.summary()

    def summary(self):
        lines = self.read("results/summary.txt").splitlines()[1:]
        return {line[12:].split()[0]: line[:11].strip() for line in lines}

    def result(self, step):
        with tarfile.open(self.directory / "results/files.tar") as files:
            return json.loads(gzip.decompress(files.extractfile(f"{step}.json.gz").read()))

    def listed(self):
        return [
            line.split() for line in self.run_program(self.script, "--list").stdout.splitlines()
        ]

    def test_it_is_small_and_either_runs_or_says_why_not(self):
        self.assertLess(ARCHIVE.stat().st_size, 40e6)
        if self.as_built.returncode != 0:
            self.assertEqual(self.as_built.returncode, 77, self.as_built.stderr)
            self.assertRegex(self.as_built.stderr, "cannot run here: .*(driver|GPU)")

    def test_the_default_steps_fit_nine_minutes(self):
        seconds = sum(int(step[1]) for step in self.listed() if step[2] == "yes")
        self.assertTrue(0 < seconds <= 520, seconds)

    def test_every_step(self):
        names = [step[0] for step in self.listed()[1:]]
        summary = self.run_steps(",".join(f"{name}=300" for name in names))
        self.assertEqual(summary, dict.fromkeys(names, "passed"))
        self.assertIn("(emulated)", self.read("results/summary.txt"))
        self.assertLessEqual(len(list((self.directory / "results").iterdir())), 8)
        self.assertEqual(self.read("sanitizer.log").count("allocations=separate"), 3)

        bench = self.result("bench")
        self.assertEqual(list(bench["ports"]), ["cuda", "cuda:deferred", "peer.py"])
        self.assertEqual(bench["rows"], [])

        self.assertFalse(self.result("torch")["partial"])

    def test_it_has_the_licences_of_what_it_bundles(self):
        names = {each.stem for each in (self.root / "licenses").iterdir()}
        self.assertLessEqual({"cudart", "libgomp1", "libhdf5", "libjansson", "libxml2"}, names)

    def test_the_benchmark_runs_without_peers(self):
        self.environment["EAGER_PEERS"] = "torch"
        self.assertEqual(self.run_steps("bench=300"), {"bench": "passed"})

    def test_a_sanitizer_that_cannot_run_is_skipped_and_one_that_objects_fails(self):
        self.write("sanitizer-fails", "--tool\n")
        self.assertEqual(self.run_steps("memcheck", status=77), {"memcheck": "skipped"})
        self.write("sanitizer-fails", "--quick\n")
        self.assertEqual(self.run_steps("memcheck", status=1), {"memcheck": "FAILED"})

    def test_a_peer_that_is_absent_is_skipped_and_one_that_is_broken_fails(self):
        steps = ("torch", "compiled")
        for error, verdict, status in (("Unsupported", "skipped", 77), ("TypeError", "FAILED", 1)):
            self.write("peer.py", f"class Unsupported(Exception): pass\nraise {error}")
            self.assertEqual(self.run_steps(",".join(steps), status), dict.fromkeys(steps, verdict))

    def start_a_long_step(self, steps):
        """Returns when the step `whole` has begun."""
        job = subprocess.Popen(
            [self.script, "--steps", steps],
            cwd=self.directory,
            env=self.environment,
            stdout=subprocess.DEVNULL,
        )
        log = self.directory / "results/log.txt"
        while job.poll() is None and not (log.exists() and "== whole" in log.read_text()):
            time.sleep(0.1)
        return job

    def test_a_step_that_is_out_of_time_leaves_its_results(self):
        self.environment["THINNING"] = "10"
        summary = self.run_steps("whole=8,tune=60", status=1)
        self.assertEqual(summary, {"whole": "out of time", "tune": "passed"})
        run = self.result("whole")
        self.assertTrue(run["partial"])
        self.assertEqual({case["verdict"] for case in run["cases"]}, {"pass"})

    def test_a_job_that_is_killed_leaves_a_true_summary(self):
        for number in (signal.SIGTERM, signal.SIGKILL):
            shutil.rmtree(self.directory / "results", ignore_errors=True)
            job = self.start_a_long_step("smoke=60,whole,tune")
            job.send_signal(number)
            self.assertNotEqual(job.wait(), 0)
            summary = self.summary()
            self.assertEqual(summary, {"smoke": "passed", "whole": "killed", "tune": "not run"})
            self.assertIn("total", self.read("results/log.txt"))

    def test_bad_steps_are_refused(self):
        for steps, cause in (("smoke,smok", 'no step "smok"'), ("quick=1.5", "whole number")):
            refusal = self.run_program(self.script, "--steps", steps, status=2)
            self.assertIn(cause, refusal.stderr)
        self.assertFalse((self.directory / "results").exists())


if __name__ == "__main__":
    unittest.main()
