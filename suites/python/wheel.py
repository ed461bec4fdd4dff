"""What the wheel holds and needs, and the command that it installs."""

import os
import re
import signal
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import opconform

from golden.sums import add_rows
from suites.python import BIN, WheelTest
from suites.support import PLUG_IN_WITHOUT_DLPACK, only, sizes

GLIBC = r"lib(c|m|dl|rt|pthread)\.so\.\d|ld-linux.*"


class Wheel(WheelTest):
    def setUp(self):
        super().setUp()
        self.wheel = Path(os.environ["WHEEL"])

    def test_it_is_small_and_needs_only_glibc(self):
        with zipfile.ZipFile(self.wheel) as archive:
            archive.extractall(self.directory)
        files = [each for each in self.directory.rglob("*") if each.is_file()]
        programs = [each for each in files if each.read_bytes()[:4] == b"\x7fELF"]
        names = {each.name for each in programs}
        print(f"\n{self.wheel.name}: {self.wheel.stat().st_size / 1e6:.1f} MB")
        for program in programs:
            headers = self.run_program("objdump", "-p", program).stdout
            needed = re.findall(r"NEEDED +(\S+)", headers)
            print(f"  {program.name} needs {' '.join(needed)}")
            self.assertTrue(needed)
            self.assertEqual([n for n in set(needed) - names if not re.fullmatch(GLIBC, n)], [])
            unused = re.search(rb"curl_|krb5|gnutls|icudt|OPENSSL", program.read_bytes())
            self.assertIsNone(unused, program.name)
        self.assertCountEqual(
            [re.sub(r"(-\w{8})?\.so.*", "", name) for name in names],
            ["_native.abi3", "opconform", "opconform-worker", "libopconform", "libgomp"],
        )
        self.assertLess(self.wheel.stat().st_size, 70e6)

    def test_a_build_from_source_adds_in_the_released_order_under_the_newest_numpy(self):
        terms = np.random.RandomState(1).rand(9, 70001)
        self.assertEqual(zlib.crc32(add_rows(terms).tobytes()), 0x8487D611)

    def test_it_has_the_licences_of_what_it_bundles(self):
        with zipfile.ZipFile(self.wheel) as archive:
            names = " ".join(name for name in archive.namelist() if "/licenses/" in name)
        for name in ("aec", "gomp", "hdf5", "jansson", "lzma", "xml2", "zlib", "GPL-3"):
            self.assertIn(name, names)

    def test_ports_run_with_its_own_interpreter_unless_another_is_named(self):
        self.write("port.py", "import sys\nraise ValueError(sys.prefix)")
        said = self.opconform("check", "port.py", status=2).stderr
        self.assertIn(f"the interpreter is {BIN}/python", said)
        self.assertIn(f"ValueError: {sys.prefix}", said)
        self.refuses("check", "port.py", "--python=/absent", saying="cannot run /absent")

    def test_reports_are_written_without_gnuplot_or_icu(self):
        port = self.write("é<.py", "def copysign(x, y): return x")
        outputs = ("--json=run.json", "--junit=run.xml")
        self.opconform("check", port, *only(*sizes(33)), *outputs, status=1)
        self.opconform("report", "run.json", "-o", "report", env={"PATH": "/absent"})
        self.assertIn("é&lt;.py", self.read("report/index.html"))
        self.assertIsNotNone(ElementTree.parse(self.directory / "run.xml").find(".//failure"))

    def test_the_shipped_files_can_be_found(self):
        data = Path(self.opconform("--data-dir").stdout.rstrip("\n"))
        self.assertEqual(data, opconform.DATA_DIR)
        self.assertTrue((data / "ports/adapters/numpy.expect").exists())
        path = f"{BIN}:{os.environ['PATH']}"
        self.run_program("sh", "-ec", PLUG_IN_WITHOUT_DLPACK, env={"PATH": path})

    def test_a_closed_pipe_ends_the_command_quietly(self):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen([BIN / "opconform", "list"], **pipes) as process:
            process.stdout.close()
            self.assertEqual(process.stderr.read(), b"")
        self.assertIn(process.returncode, (-signal.SIGPIPE, 128 + signal.SIGPIPE))
