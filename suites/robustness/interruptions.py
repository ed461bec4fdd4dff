"""A signal or a full disk leaves no worker and no half-written output, and never gives status 0."""

import os
import resource
import select
import signal
import subprocess
import unittest

from suites.robustness.containers import case, case_index, write
from suites.support import OPCONFORM, CommandTest

# It and a child of its own hold a pipe open for as long as they live.
HANGING_PORT = """
    #include <fcntl.h>
    #include <opconform_port.h>
    #include <unistd.h>
    static oc_port_result run(void *state, oc_port_call *call)
    {
        int alive = open("alive", O_WRONLY);
        if (fork() == 0 && write(alive, "!", 1) != 1)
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
        self.good = self.write("output", "the last good run")

    def assert_output_kept(self):
        self.assertEqual(self.good.read_text(), "the last good run")
        self.assertEqual(list(self.directory.glob("output?*")), [])

    def next_byte(self, pipe):
        self.assertTrue(select.select([pipe], [], [], 120)[0], "the port is silent, and alive")
        return os.read(pipe, 1)

    def test_a_signal(self):
        port = self.compile_plugin(HANGING_PORT)
        os.mkfifo(self.directory / "alive")
        for number, command in (
            (signal.SIGINT, ["check", port, "--golden", "cases.h5", "--json", "output"]),
            (signal.SIGTERM, ["check", port, "--golden", "cases.h5", "--junit", "output"]),
            (signal.SIGINT, ["fuzz", port, "--save", "output"]),
        ):
            pipe = os.open(self.directory / "alive", os.O_RDONLY | os.O_NONBLOCK)
            with subprocess.Popen([OPCONFORM, *command], cwd=self.directory) as process:
                self.assertEqual(self.next_byte(pipe), b"!")
                process.send_signal(number)
            self.assertEqual(process.returncode, -number)
            self.assertEqual(self.next_byte(pipe), b"")
            os.close(pipe)
            self.assert_output_kept()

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
