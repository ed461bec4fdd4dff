"""list, show, the options, and what is printed where."""

import os
import pty
import re
import subprocess
import sys
import unittest

from suites.support import BUILD, OPCONFORM, SOURCE, CommandTest, only, sizes, verdicts


class Usage(CommandTest):
    def test_every_command_has_help(self):
        overview = self.opconform("--help").stdout
        for command in ("list", "show", "check", "diff", "fuzz", "bench", "report"):
            self.assertIn(command, overview)
            self.assertIn(f"Usage: opconform {command}", self.opconform(command, "--help").stdout)

    def test_mistakes_are_named(self):
        for words, cause in {
            ("chek",): 'no command "chek"',
            ("check",): "usage: opconform check",
            ("check", "cpu", "--level=all"): "--level must be core, rfc or strict",
            ("check", "cpu", "--shard=0/2"): "from 1 to 2",
            ("check", "cpu", "--jobs=0"): "--jobs must be",
            ("check", "cpu", "--max-failures=0"): "--max-failures must be",
            ("diff", "old.json"): "usage: opconform diff",
            ("check", "cpu", "--timeout=soon"): "--timeout must be",
            ("check", "cpu", "--port-option=fast"): "KEY=VALUE",
            ("check", "cpu", "--filter=copysign"): "no case matches --filter",
            ("check", "cpu", "--require=nothing"): "no case matches --require",
            ("check", "cpu", "--clause=zero"): 'no clause "zero"',
            ("check", "cpu", "--exclude=*"): "no case is selected",
            ("check", "cpu", "--json=absent/run.json"): "cannot write absent/run.json",
            ("check", "cpu", "--json=same", "--junit=same"): "also names it",
            ("check", "cpu", "--filter=a{b"): "braces must be in pairs",
            ("check", "numpy", "--python=nunpy=python3"): "names none of the ports",
            ("check", "numpy", "--python=/usr"): "is a directory",
            ("check", "cpu:mmx"): "no instruction set mmx",
            ("show", "copysign"): 'no case "copysign"',
            ("bench", "cpu", "--filter=nothing"): "no workload",
            ("report", "run.json"): "-o DIR",
        }.items():
            with self.subTest(words):
                self.refuses(*words, saying=cause)

    def test_a_filter_takes_braces(self):
        lines = self.opconform("list", "--filter=copysign/size/{int8,float32}/7").stdout
        self.assertEqual(len(lines.splitlines()), 2)

    def test_an_idle_alternative_gets_a_note(self):
        for option in ("--filter", "--require"):
            done = self.opconform(
                "check", "cpu", "--clause=copysign.zero", option, "{copysign,cumsum}/*"
            )
            self.assertIn("no case matches cumsum/*", done.stderr)
            self.refuses("check", "cpu", option, "{fft,cumsum}/*", saying="no case matches")

    def test_a_port_with_one_operation_gets_one_line_for_the_rest(self):
        self.write("port.py", "from numpy import copysign")
        selection = only(*sizes(7), "{apply,index_fill}*/size/float32/*")
        printed, _ = self.check("port.py", *selection, "--level=core")
        self.assertEqual(re.findall(r"^(\w+) +core", printed, re.M), ["copysign"])
        self.assertRegex(printed, r"\nUnsupported: all of apply, .*index_fill")

    def test_a_results_file_of_one_operation_lacks_the_others(self):
        writer = SOURCE / "ports/examples/write_results.py"
        self.run_program(sys.executable, writer, BUILD / "golden/copysign.h5", "results.h5")
        selection = only("copysign/zero/float32/*-y", "index_fill*/size/*")
        printed, cases = self.check("results.h5", *selection)
        self.assertEqual(verdicts(cases), {"pass", "unsupported"})
        self.assertIn("Unsupported: all of index_fill, index_fill_, index_fill_grad.", printed)
        self.assertLess(len(printed.splitlines()), 10)
        self.check("results.h5", *selection, "--require=*", status=1)

    def test_a_log_gets_a_line_of_progress(self):
        self.write("port.py", "import time\ndef copysign(x, y): time.sleep(100)")
        words = [OPCONFORM, "check", "port.py", "--python", sys.executable, *only(*sizes(7, 33))]
        with subprocess.Popen(
            words, cwd=self.directory, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        ) as process:
            line = process.stderr.readline()
            process.terminate()
            process.communicate()
        self.assertRegex(line, r"^opconform: 0 of 2 cases after \d+ s, 0 failed\n$")

    def test_a_level_takes_those_before_it(self):
        for level, wanted in (("core", {"core"}), ("rfc", {"core", "rfc"})):
            lines = self.opconform("list", "--level", level).stdout.splitlines()
            self.assertEqual({line.split()[2] for line in lines}, wanted)

    def test_only_a_terminal_gets_a_progress_bar(self):
        for words in (
            ["check", "cpu", "--filter=copysign/zero/float32/*-y"],
            ["bench", "cpu", "--quick", "--filter=abs/*/small"],
        ):
            self.assertEqual(self.opconform(*words).stderr, "")
            screen, terminal = pty.openpty()
            command = [OPCONFORM, *words]
            subprocess.run(command, stdout=subprocess.DEVNULL, stderr=terminal, check=True)
            self.assertIn(b"\r[", os.read(screen, 4096))
            os.close(screen)
            os.close(terminal)


if __name__ == "__main__":
    unittest.main()
