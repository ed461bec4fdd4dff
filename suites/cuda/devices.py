"""What the command asks of a port with a device: how many processes, and how many bytes."""

import collections
import json
import os
import unittest

from suites.support import SOURCE, CommandTest, only, verdicts

SPARSE = [*only("negative{,_}/layout/int8/rows-past-2^31"), "--memory=3000"]
SEPARATE = "--port-option=allocations=separate"


class Device(CommandTest):
    def setUp(self):
        super().setUp()
        source = (SOURCE / "suites/cuda/mock_device.c").read_text()
        self.port = self.compile_plugin("#define _GNU_SOURCE\n" + source)

    def events(self):
        found = collections.defaultdict(list)
        for line in self.read("device.log").splitlines():
            event, number = line.split()
            found[event].append(int(number))
        (self.directory / "device.log").unlink()
        return found

    def test_a_clean_run_needs_one_process_and_one_allocation(self):
        _, cases = self.check(self.port, *only("negative{,_}/size/int8/??"))
        events = self.events()
        self.assertGreater(len(cases), 3)
        self.assertEqual((len(events["cores"]), len(events["allocate"])), (1, 1))

    def test_holes_are_not_moved(self):
        for options in ([], [SEPARATE]):
            _, cases = self.check(self.port, *SPARSE, *options)
            self.assertEqual((len(cases), verdicts(cases)), (2, {"pass"}))
            events = self.events()
            self.assertGreater(max(events["allocate"]), 2**31)
            self.assertLess(sum(events["upload"] + events["download"]), 4 << 20)

    def test_a_write_into_a_hole_is_found(self):
        for byte in (4096, 2**29 + 12345):
            stray = os.environ | {"STRAY": str(byte)}
            printed = self.opconform("check", self.port, *SPARSE, status=1, env=stray).stdout
            self.assertIn(f"changed element {byte} in", printed)

    def test_separate_allocations_have_the_size_of_their_tensors(self):
        self.check(self.port, SEPARATE, *only("negative/size/int8/33"))
        self.assertEqual(self.events()["allocate"], [33, 33])
        self.refuses("check", self.port, "--port-option=allocations=own", saying="try shared or")

    def bench(self, size, *options):
        workload = f"--filter=negative/dense-int8/{size}"
        self.opconform("bench", self.port, "--quick", workload, "--json=bench.json", *options)
        return json.loads(self.read("bench.json"))

    def test_the_rounds_of_a_benchmark_share_an_upload_and_all_cores(self):
        (row, _) = self.bench("small", "--threads=1")["rows"]
        events = self.events()
        self.assertGreaterEqual(row["rounds"], 3)
        self.assertEqual((len(events["upload"]), len(events["download"])), (2, 1))
        self.assertEqual(set(events["cores"]), {len(os.sched_getaffinity(0))})

    def test_large_operands_rotate_through_512_mib(self):
        self.bench("large")
        self.assertGreaterEqual(self.events()["upload"][-1], 512 << 20)

    def test_a_dry_run_gives_no_times(self):
        run = self.bench("small", "--dry-run")
        self.assertEqual(run["rows"], [])
        self.assertEqual([row["verdict"] for row in run["untimed"]], ["pass", "pass"])


if __name__ == "__main__":
    unittest.main()
