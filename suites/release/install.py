"""An installed copy, used from another directory as the manual says."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from suites.support import BUILD, PLUG_IN_WITHOUT_DLPACK, SOURCE, CommandTest


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (SOURCE / page).read_text(), re.S | re.M)


@unittest.skipIf("-fsanitize" in os.environ.get("CFLAGS", ""), "users' programs have no sanitizer")
class Installed(CommandTest):
    @classmethod
    def setUpClass(cls):
        stage = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, stage)
        install = ["make", "--silent", "-C", BUILD, "install", f"DESTDIR={stage}"]
        subprocess.run(install, check=True, capture_output=True, env=os.environ | {"MAKEFLAGS": ""})
        package = next(stage.rglob("opconform.pc"))
        package.write_text(package.read_text().replace("prefix=/", f"prefix={stage}/"))
        cls.bin = next(stage.rglob("bin/opconform")).parent
        cls.lib = package.parents[1]
        cls.environment = os.environ | {
            "PATH": f"{cls.bin}:{os.environ['PATH']}:{Path(sys.executable).parent}",
            "PKG_CONFIG_PATH": str(package.parent),
            "LD_LIBRARY_PATH": str(cls.lib),
            "PYTHON": sys.executable,
            "PYTHONPATH": "",
            "GITHUB_STEP_SUMMARY": "",
        }

    def shell(self, script):
        return self.run_program("sh", "-ec", script, env=self.environment).stdout

    def test_the_guides_work_as_pasted(self):
        printed = self.shell("".join(blocks("docs/porting.md", "sh") + blocks("docs/ci.md", "sh")))
        self.assertEqual(len(re.findall(r"^total +[1-9]", printed, re.M)), 8)
        self.assertIn("- **PASS** my_port.py", (self.directory / "summary.md").read_text())

    def test_it_uses_its_own_files(self):
        golden = self.bin.parent / "share/opconform/golden"
        refusal = self.shell(f"opconform check cpu --json {golden}/apply.h5 2>&1 || true")
        self.assertIn("also names it", refusal)
        self.assertIn("PASS", self.shell("opconform fuzz cpu --cases 30"))
        port = self.write("where.py", "import sys\nraise ValueError(sys._getframe(1).f_code)")
        printed = self.shell(f"opconform check {port} 2>&1 || true")
        self.assertIn(f"{self.bin.parent}/share/opconform/ports", printed)
        self.assertTrue(list(self.bin.parent.rglob("man1/opconform.1")))

    def test_a_file_of_operations_needs_no_python_package(self):
        script = next(each for each in blocks("README.md", "sh") if "--operations" in each)
        self.assertIn("result.accuracy", self.shell(script.replace("# fails", "|| test $? = 1")))

    def test_the_c_example_builds_and_runs(self):
        (source,) = blocks("README.md", "c")
        self.write("example.c", source)
        flags = "$(pkg-config --cflags --libs opconform)"
        static = "-static $(pkg-config --static --cflags --libs opconform)"
        (command,) = blocks("docs/c-api.md", "sh")
        for build in (
            command,
            f"c++ -x c++ example.c {flags}; ./a.out",
            f"cc example.c {static}; ./a.out",
        ):
            self.assertEqual(self.shell(build), "-0.5 2 -0.5\n")

    def test_a_plug_in_needs_only_our_headers(self):
        self.shell(PLUG_IN_WITHOUT_DLPACK)

    def test_the_library_exports_its_interface_and_stands_alone(self):
        if "build_libtool_libs=no" in self.run_program(BUILD / "libtool", "--config").stdout:
            self.skipTest("it was configured with --disable-shared")
        library = self.lib / "libopconform.so.1"
        exported = self.shell(
            f"nm --dynamic --defined-only --format=just-symbols {library}"
        ).split()
        header = (SOURCE / "include/opconform.h").read_text()
        exported = [name for name in exported if not name.startswith("oc_private_")]
        self.assertCountEqual(exported, re.findall(r"^OC_API [^(]*?(\w+)\(", header, re.M))
        released = (SOURCE / "suites/release/symbols.txt").read_text().split()
        self.assertLessEqual(set(released), set(exported))
        needed = re.findall(r"NEEDED +lib([a-z]+)", self.shell(f"objdump -p {library}"))
        self.assertLessEqual(set(needed), {"c", "m", "gomp", "omp"})


if __name__ == "__main__":
    unittest.main()
