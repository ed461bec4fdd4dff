"""No output costs the user a file, and no old result passes for a new one."""

import json
import shutil
import sys
import unittest

from suites.support import BUILD, OPCONFORM, CommandTest, only, sizes

CASES = only(*sizes(7, 33))
WRONG = "def copysign(x, y):\n print('chatter')\n return x"
OUTPUTS = ("--python", sys.executable, "--json", "run.json", "--junit=run.xml")
FUZZ = ("fuzz", "port.py", "--python", sys.executable, "--filter=copysign", "--cases=20")


class Outputs(CommandTest):
    def shell(self, script, *words, status=0):
        return self.run_program("sh", "-c", script, "sh", OPCONFORM, *words, status=status)

    def contents(self):
        return {path: path.is_dir() or path.read_bytes() for path in self.directory.rglob("*")}

    def test_no_output_may_name_an_input(self):
        (self.directory / "g").mkdir()
        shutil.copy(BUILD / "golden/apply.h5", self.directory / "g")
        (self.directory / "link").symlink_to("g/apply.h5")
        for name in ("port.py", "sibling.py", "known", "base", "python"):
            self.write(name, "# mine")
        before = {path: path.read_bytes() for path in self.directory.rglob("*") if path.is_file()}

        inputs = ("--golden=g", "--expect=known", "--baseline=base", "--python=./python")
        for option in ("--json", "--junit", "--draft", "--save-baseline"):
            for name in ("./port.py", "sibling.py", "g/apply.h5", "link", "known", "python"):
                self.refuses(
                    "check", "port.py", *inputs, option, name, saying=f"cannot write {name}"
                )
        self.refuses("check", "port.py", *inputs, "--json=base", saying="cannot write base")
        self.refuses("check", "cpu", "--json=new", "--junit=./new", saying="also names it")
        self.refuses("check", "cpu", "--draft=known", saying="remove it")
        self.refuses("fuzz", "port.py", "--save=port.py", saying="also names it")
        self.refuses("bench", "port.py", "--json=port.py", saying="also names it")
        self.assertEqual(before, {path: path.read_bytes() for path in before})

    def test_a_stream_is_written_to_and_not_replaced(self):
        for redirect in (
            "--junit /dev/stdout >>log",
            "--json /dev/stderr 2>>log",
            "--json /dev/fd/5 5>>log",
        ):
            self.write("log", "earlier\n")
            self.shell(f'"$@" {redirect}', "check", "cpu", *CASES)
            self.assertRegex(self.read("log"), r"^earlier\n(.|\n)*copysign/size/float32/33")

    def test_a_closed_stream_spoils_no_file(self):
        self.write("port.py", WRONG)
        words = ("check", "port.py", "--python", sys.executable, *CASES, "-v", "--json=run.json")
        for closing in ("2>&-", ">&-", "<&- >&- 2>&-"):
            self.shell(f'"$@" {closing}', *words, status=1)
            self.assertEqual(len(json.loads(self.read("run.json"))["cases"]), 2)

    def test_a_port_that_cannot_start_leaves_no_old_result(self):
        self.write("broken.py", "def f(:")
        self.write("absent.py", "import absent_framework")
        for port, status in (("broken.py", 2), ("absent.py", 77)):
            self.opconform("check", "cpu", *CASES, *OUTPUTS)
            self.opconform("check", port, *OUTPUTS, status=status)
            self.assertEqual(list(self.directory.glob("run.*")), [])

    def test_a_usage_error_touches_nothing(self):
        self.opconform("check", "cpu", *CASES, *OUTPUTS)
        before = self.contents()
        for words in (
            ("check", "cpu", *OUTPUTS, "--levle=core"),
            ("check", "cpu", *OUTPUTS, "--expect=absent"),
            ("check", "cpu", *OUTPUTS, "--filter=fft/*"),
            ("check", "cpu", *OUTPUTS, "--port-option=device=cuda"),
            ("check", "cup", *OUTPUTS),
            ("bench", "cpu", "--json=run.json", "--qiuck"),
            ("bench", "cpu", "--json=run.json", "--filter=fft/*"),
        ):
            self.opconform(*words, status=2)
            self.assertEqual(self.contents(), before, words)

    def test_a_full_disk_costs_neither_the_findings_nor_the_other_outputs(self):
        self.write("port.py", WRONG)
        outputs = ("--json=/dev/full", "--junit=run.xml", "--save-baseline=base")
        done = self.opconform("check", "port.py", *OUTPUTS[:2], *CASES, *outputs, status=2)
        self.assertIn("fail: copysign/size/float32/7", done.stdout)
        self.assertIn("No space left", done.stderr)
        for name in ("run.xml", "base"):
            self.assertIn("copysign/size/float32/7", self.read(name))

    def test_a_report_replaces_only_a_report_and_only_when_it_is_whole(self):
        self.check("cpu", *only("index_fill_grad/accuracy/float32/*"), "--quick")
        report = ("report", "run.json", "-o", "report")
        self.opconform(*report)
        self.opconform(*report)
        self.write("cut.json", self.read("run.json")[:99])
        self.check("reference", *only("index_fill_grad/accuracy/float32/*"), "--quick")
        self.write("gnuplot", "#!/bin/sh\nexit 1").chmod(0o755)
        before = self.contents()
        self.refuses("report", "cut.json", "-o", "report", saying="cut short")
        self.refuses(*report, saying="gnuplot failed", env={"PATH": str(self.directory)})
        self.assertEqual(self.contents(), before)

        for name in ("index.html", "summary.md", "accuracy-float32-gradient-sums-terms.tsv"):
            shutil.rmtree(self.directory / "report")
            (self.directory / "report").mkdir()
            mine = self.write(f"report/{name}", "mine")
            self.refuses(*report, saying=f"will not replace report/{name}")
            self.assertEqual((list(mine.parent.iterdir()), mine.read_text()), ([mine], "mine"))

    def test_a_file_that_appears_under_the_drafts_name_is_kept(self):
        self.write("port.py", f"open('known.expect', 'w').write('# mine')\n{WRONG}")
        self.check("port.py", *CASES, "--draft=known.expect", status=1)
        self.assertEqual(self.read("known.expect"), "# mine")
        self.assertIn("\nbug ", self.read("known-2.expect"))

    def test_fuzz_keeps_an_earlier_failure(self):
        self.write("port.py", WRONG)
        self.write("fuzz-failure.h5", "earlier")
        self.assertIn("--golden fuzz-failure-2.h5", self.opconform(*FUZZ, status=1).stdout)
        self.assertEqual(self.read("fuzz-failure.h5"), "earlier")
        self.check("port.py", "--golden=fuzz-failure-2.h5", status=1)

        self.write("found.h5", "earlier")
        self.opconform(*FUZZ, "--save=found.h5", status=1)
        self.assertEqual(self.read("found-2.h5"), "earlier")
        self.check("port.py", "--golden=found.h5", status=1)

    def test_fuzz_prints_a_failure_that_it_cannot_save(self):
        self.write("port.py", WRONG)
        done = self.opconform(*FUZZ, "--save=absent/found.h5", status=1)
        self.assertIn("fail: copysign/fuzz/seed-1", done.stdout)
        self.assertIn("cannot write absent/found.h5", done.stderr)


if __name__ == "__main__":
    unittest.main()
