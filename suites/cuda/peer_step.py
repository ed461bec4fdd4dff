"""The bundle's step `torch`, on a mock of a peer. It needs neither nvcc nor a GPU."""

import os
import shutil
import sys
import unittest

from suites.support import BUILD, SOURCE, CommandTest
from suites.support.devices import ASSERTING_PORT


class PeerStep(CommandTest):
    def run_step(self, peer, status):
        self.write("peer.py", peer)
        places = {"RESULTS": str(self.directory), "SCRATCH": str(self.directory)}
        environment = os.environ | places | {"PYTHON": sys.executable, "EAGER_PEERS": "peer.py"}
        return self.run_program("./steps", "torch", status=status, env=environment).stdout

    def setUp(self):
        super().setUp()
        shutil.copy(SOURCE / "optimized/cuda/bundle/steps", self.directory)
        (self.directory / "bin").symlink_to(BUILD)

    def test_it_costs_few_processes(self):
        self.write("losses", "")
        self.assertRegex(self.run_step(ASSERTING_PORT, 0), r"0 worse.* \d{4,} the same")
        self.assertEqual(self.read("losses"), "")

    def test_another_result_on_the_device_shows(self):
        self.write("emulated", "")  # It takes a tenth of the cases.
        wrong = "np.abs(x) if state['device'] == 'cpu' or x.size == 33 else x.copy()"
        printed = self.run_step(ASSERTING_PORT.replace("np.abs(x)", wrong), 3)
        self.assertRegex(printed, r"Worse\n  abs.\w+: pass -> fail")


if __name__ == "__main__":
    unittest.main()
