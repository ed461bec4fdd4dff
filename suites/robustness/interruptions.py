"""A signal or a full disk leaves no worker and no half-written output, and never gives status 0."""

import json
import os
import resource
import select
import signal
import subprocess
import unittest
import xml.etree.ElementTree as ET

from suites.robustness.containers import case, case_index, write
from suites.support import OPCONFORM, CommandTest

BASELINE = "baseline version 1\noptions {}\nselection {}\n"

# It hangs in its fourth call. It and its child then hold a pipe open for as long as they live.
HANGING_PORT = """
    #include <fcntl.h>
    #include <opconform_port.h>
    #include <stdlib.h>
    #include <unistd.h>
    static oc_port_result run(void *state, oc_port_call *call)
    {
        static int calls;
        if (++calls <= 3)
            return OC_PORT_REFUSED;
        int alive = open("alive", O_WRONLY);
        if (fork() == 0 && atoi(getenv("OPCONFORM_WORKER")) == 0 && write(alive, "!", 1) != 1)
            _exit(1);
        sleep(300);
        _exit(1);
    }
    const oc_port *opconform_port(void)
    {
        static const oc_port port = {OC_PORT_VERSION, 0, run};
        return &port;
    }
"""


class Interruptions(CommandTest):
    def setUp(self):
        super().setUp()
        cases = [case(f"copysign/sign/float32/{'long-' * 30}{i}") for i in range(1500)]
        write(self.directory / "cases.h5", case_index() | {"cases": cases})
        self.good = self.write("output", BASELINE)
        os.mkfifo(self.directory / "alive")

    def assert_output_kept(self):
        self.assertEqual(self.good.read_text(), BASELINE)
        self.assertEqual(list(self.directory.glob("output?*")), [])

    def next_byte(self, pipe):
        self.assertTrue(select.select([pipe], [], [], 120)[0], "the port is silent, and alive")
        return os.read(pipe, 1)

    def interrupt(self, number, *command):
        """Signals the command once the port hangs. Returns what it printed."""
        pipe = os.open(self.directory / "alive", os.O_RDONLY | os.O_NONBLOCK)
        with subprocess.Popen(
            [OPCONFORM, *command],
            cwd=self.directory,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            # Under nohup we would hand down an ignored SIGHUP, which the command respects.
            preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
        ) as process:
            self.assertEqual(self.next_byte(pipe), b"!")
            process.send_signal(number)
            printed = process.communicate()[0]
        self.assertEqual(process.returncode, -number, printed[-3000:])
        self.assertEqual(self.next_byte(pipe), b"")
        os.close(pipe)
        return printed

    def test_a_signal_leaves_partial_results_and_no_baseline(self):
        words = ["--golden=cases.h5", "--json=run.json", "--junit=run.xml", "--draft=draft"]
        port = self.compile_plugin(HANGING_PORT)
        for number, jobs in ((signal.SIGINT, 1), (signal.SIGTERM, 1), (signal.SIGHUP, 2)):
            command = ("check", port, *words, f"--jobs={jobs}", "--save-baseline=output")
            self.assertIn("it refused a valid call", self.interrupt(number, *command))
            self.assert_output_kept()
            self.assertEqual(list(self.directory.glob("draft*")), [])

            run = json.loads((self.directory / "run.json").read_text())
            self.assertTrue(run["partial"])
            self.assertGreaterEqual(len(run["cases"]), 3)
            self.assertEqual(len(run["cases"]) + run["not_run"], 1500)
            errors = ET.parse(self.directory / "run.xml").findall(".//error")
            self.assertEqual([each.get("message")[:7] for each in errors], ["partial"])
            self.refuses("report", "run.json", "-o", "report", saying="is incomplete", status=1)
            self.assertIn("incomplete", (self.directory / "report/summary.md").read_text())

    def test_a_signal_to_fuzz_or_bench(self):
        port = self.compile_plugin(HANGING_PORT.replace("OC_PORT_REFUSED", "OC_PORT_UNSUPPORTED"))
        printed = self.interrupt(signal.SIGINT, "fuzz", port, "--save=output")
        self.assertIn("3 are unsupported", printed)
        self.assert_output_kept()

        self.interrupt(signal.SIGTERM, "bench", "cpu", port, "--filter=*/small", "--json=run.json")
        run = json.loads((self.directory / "run.json").read_text())
        self.assertEqual((run["partial"], len(run["untimed"])), (True, 3))
        self.refuses("report", "run.json", "-o", "report", saying="is incomplete", status=1)

    def test_a_disk_that_fills_up(self):
        def limit_file_size():
            # The least that the shared memory of a call needs, and less than either output.
            resource.setrlimit(resource.RLIMIT_FSIZE, (256 << 10, 256 << 10))

        for option in ("--json", "--junit"):
            command = ("check", "reference", "--golden", "cases.h5", option, "output")
            errors = self.opconform(*command, status=2, preexec_fn=limit_file_size).stderr
            self.assertIn("output: File too large", errors)
            self.assert_output_kept()

    def test_a_full_device(self):
        command = ("check", "reference", "--golden", "cases.h5", "--shard", "1/100")
        self.refuses(*command, "--json", "/dev/full", saying="No space left")
        done = self.run_program("sh", "-c", '"$@" >/dev/full', "sh", OPCONFORM, *command, status=2)
        self.assertIn("standard output", done.stderr)


if __name__ == "__main__":
    unittest.main()
