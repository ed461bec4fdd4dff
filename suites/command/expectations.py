"""--expect, --draft, --require, --shard and --junit."""

import json
import unittest
import xml.etree.ElementTree as ET

from suites.support import SOURCE, CommandTest, only, verdicts

# Reads the sign by comparison, so it is wrong for y = -0 and y = -NaN. It crashes on 33 elements.
PORT = """
    import os
    import numpy as np
    def copysign(x, y):
        if x.shape == (33,):
            os.abort()
        return np.where(y < 0, -abs(x), abs(x))
"""
WRONG, RIGHT = (f"copysign/zero/float32/{sign}-zero-y" for sign in ("minus", "plus"))
CRASH, ABSENT = "copysign/size/float32/33", "copysign_/size/float32/7"


class Expectations(CommandTest):
    def expect(self, text, *ids, status=0, more=()):
        self.write("port.py", PORT)
        (self.directory / "known").write_bytes(text.encode())
        filters = [f"--filter={each}" for each in ids]
        return self.check("port.py", "--expect", "known", *filters, *more, status=status)

    def test_a_listed_failure_is_expected(self):
        for text in (
            f"bug {WRONG}: y < 0",
            f"\ufeff# comment\r\n\r\n\tdiffers\t{WRONG} :  y < 0 \r\n",
            "bug copysign.zero !*/plus-*: y < 0\n",
            "bug copysign/zero/{float32,float64}/minus-*: y < 0\n",
        ):
            with self.subTest(text):
                _, cases = self.expect(text, WRONG, RIGHT)
                self.assertEqual(cases[RIGHT]["verdict"], "pass")
                self.assertEqual(
                    (cases[WRONG]["verdict"], cases[WRONG]["observed"]), ("expected", "fail")
                )
                self.assertEqual(cases[WRONG]["expectation"]["reason"], "y < 0")

    def test_another_version_gets_a_note_and_fails_nothing(self):
        self.write("port.py", "from numpy import copysign\ndef setup(*_): return 'Lib 2.4.6: cpu'")
        for lines, other in {
            "": None,
            "version Lib 2.4.6: cpu": None,
            "\ufeffversion\tLib 2.4 \r\n": None,
            "version Lib 1\nversion Lib 2.4.6": None,
            "version Lib 2.4.60": "Lib 2.4.60",
            "version Lib 2.4.6: c\nversion Lib 1": "Lib 2.4.6: c or Lib 1",
        }.items():
            with self.subTest(lines):
                (self.directory / "known").write_bytes(lines.encode())
                printed, _ = self.check("port.py", "--expect=known", *only(RIGHT))
                notes = [line for line in printed.splitlines() if "was made for" in line]
                note = f"Note: known was made for {other}, and this is Lib 2.4.6: cpu."
                self.assertEqual(notes, [note] if other else [])

    def test_the_draft_names_the_version(self):
        for version, line in {" Lib 2\nbuilt today": ["version Lib 2"], "": []}.items():
            self.write("port.py", f"from numpy import copysign\ndef setup(*_): return {version!r}")
            draft = f"draft{len(line)}"
            self.check("port.py", "--draft", draft, *only(RIGHT))
            self.assertEqual(self.read(draft).splitlines()[3:], line)
            self.assertNotIn("Note:", self.check("port.py", "--expect", draft, *only(RIGHT))[0])

    def test_a_listed_pass_fails_the_run(self):
        _, cases = self.expect("bug copysign.zero: y < 0", WRONG, RIGHT, status=1)
        self.assertEqual(cases[RIGHT]["verdict"], "unexpected-pass")

    def test_a_line_that_matches_nothing_fails_the_run(self):
        printed, _ = self.expect(f"bug {WRONG}: a\nbug copysign.typo: b", WRONG, status=1)
        self.assertIn("line 2: copysign.typo matches no case", printed)
        self.expect(f"bug {WRONG}: a case that is not selected is no mistake", RIGHT)

    def test_only_crash_covers_a_crash(self):
        self.assertEqual(verdicts(self.expect(f"bug {CRASH}: a", CRASH, status=1)[1]), {"crash"})
        self.assertEqual(verdicts(self.expect(f"crash {CRASH}: a", CRASH)[1]), {"expected"})
        self.assertEqual(
            verdicts(self.expect(f"unsupported {WRONG}: a", WRONG, status=1)[1]), {"fail"}
        )

    def test_a_waived_mismatch_hides_no_stray_write(self):
        self.write("port.py", "def copysign(x, y):\n y[0] = 1\n return x")
        for kind, status, verdict in (("differs", 1, "fail"), ("crash", 0, "expected")):
            known = self.write("known", f"{kind} {WRONG}: a")
            _, cases = self.check("port.py", "--expect", known, "--filter", WRONG, status=status)
            self.assertEqual((cases[WRONG]["verdict"], cases[WRONG]["cause"]), (verdict, "stray"))

    def test_only_flaky_lets_a_listed_case_pass(self):
        _, cases = self.expect(f"flaky {CRASH} {RIGHT}: a", CRASH, RIGHT)
        self.assertEqual([cases[each]["verdict"] for each in (CRASH, RIGHT)], ["expected", "pass"])

    def test_unsupported_fails_only_when_required(self):
        self.assertEqual(verdicts(self.expect("", RIGHT, ABSENT)[1]), {"pass", "unsupported"})
        self.expect("", RIGHT, ABSENT, more=["--require=copysign_/*"], status=1)
        self.expect(f"unsupported {ABSENT}: later", RIGHT, ABSENT, more=["--require=*"])

    def test_a_run_that_judged_nothing_fails(self):
        known = self.write("known", "unsupported *: not yet\nbroken *: nor this")
        for source in (
            "def copysign(x, y): return typo",
            "def from_numpy(_): 1 / 0\ncopysign = max",
        ):
            self.write("port.py", source)
            words = ("--expect", known, "--filter", RIGHT, "--junit=run.xml")
            self.assertEqual(verdicts(self.check("port.py", *words, status=1)[1]), {"expected"})
            self.assertIn("no case was judged", self.read("run.xml"))
            self.opconform("report", "run.json", "-o", "report")
            self.assertIn("no case was judged", self.read("report/summary.md"))

    def test_a_line_on_a_function_that_the_port_lacks_fails_the_run(self):
        for kind in ("bug", "differs", "crash", "flaky"):
            printed, _ = self.expect(f"{kind} {ABSENT}: a", RIGHT, ABSENT, status=1)
            self.assertIn("line 1: it lists copysign_, which the port lacks", printed)
        self.opconform("report", "run.json", "-o", "report")
        self.assertIn("which the port lacks", self.read("report/index.html"))
        self.expect(f"bug {ABSENT} {WRONG}: one is there", WRONG, ABSENT)
        self.expect(f"bug {ABSENT}: it is not selected", RIGHT)

    def test_a_shard_judges_the_lines_as_the_whole_run_does(self):
        ids = (WRONG, ABSENT, RIGHT, "copysign/size/float32/7")
        for part in (1, 2):
            shard = [f"--shard={part}/2"]
            self.expect(f"edition 2\nbug {ABSENT} {WRONG}: one is there", *ids, more=shard)
            self.expect(f"edition 2\nbug {WRONG}: a\nbug {ABSENT}: b", *ids, more=shard, status=1)

    def test_every_file_is_read(self):
        second = ["--expect", self.write("second", f"crash {CRASH}: b")]
        _, cases = self.expect(f"bug {WRONG}: a", WRONG, CRASH, more=second)
        self.assertEqual(verdicts(cases), {"expected"})
        printed, _ = self.expect("\nbug fft/*: a", RIGHT, CRASH, more=second, status=1)
        self.assertIn("known, line 2", printed)

    def test_a_missing_dtype_is_no_missing_function(self):
        self.write("port.py", "from numpy import copysign\nDTYPES = ['float32']")
        plugin = self.compile_plugin(SOURCE / "ports/examples/my_port.c")
        for port in ("port.py", plugin):
            for lacking, status in (
                ("copysign/size/int8/7", 0),
                ("index_fill/size/float32/axis-33", 1),
            ):
                known = self.write("known", f"bug {lacking}: a")
                selection = only("copysign/scalar/float32/minus-nan", lacking)
                _, cases = self.check(port, "--expect", known, *selection, status=status)
                self.assertEqual(cases[lacking]["verdict"], "unsupported")

    def test_every_id_can_have_a_line_of_its_own(self):
        ids = [line.split()[0] for line in self.opconform("list").stdout.splitlines()]
        known = self.write("known", "".join(f"bug {id}: a\n" for id in ids))
        _, cases = self.check("reference", "--expect", known, "--shard=1/300", status=1)
        listed = {id for id, case in cases.items() if case["verdict"] == "unexpected-pass"}
        self.assertEqual(listed, set(cases))

    def test_the_draft_covers_a_hook_that_fails(self):
        self.write(
            "port.py",
            """
            from numpy import copysign
            def from_numpy(buffer):
                assert buffer.dtype != "float16"
                return buffer
        """,
        )
        selection = only("copysign/size/float{16,32}/7")
        self.check("port.py", *selection, "--draft=draft", status=1)
        self.assertIn("\nbroken ", self.read("draft"))
        self.check("port.py", *selection, "--expect=draft")

    def test_a_bad_line_is_named(self):
        for line, cause in {
            "bug copysign.zero": "needs a reason",
            "wrong copysign.zero: a": 'starts with "wrong"',
            "bug: a": "names no clause",
            "bug a{b: c": "braces",
            "version": "needs the port's version",
        }.items():
            known = self.write("known", f"# first\n\n{line}\n")
            self.refuses("check", "reference", "--expect", known, saying="line 3: ")
            self.refuses("check", "reference", "--expect", known, saying=cause)

    def test_the_draft_makes_the_run_pass(self):
        ids = ["copysign/zero/float*", "copysign/nan/float*", "copysign/size/float*/[0-9][0-9]"]
        _, cases = self.expect("", *ids, more=["--draft", "draft"], status=1)
        draft = (self.directory / "draft").read_text()
        lines = [line for line in draft.splitlines() if line and not line.startswith("#")]
        self.assertEqual(len(lines), 4, draft)
        self.assertGreater(sum(case["verdict"] != "pass" for case in cases.values()), 50)
        self.assertEqual(verdicts(self.expect(draft, *ids)[1]), {"pass", "expected"})

    def test_junit_tells_the_verdicts_apart(self):
        self.expect("", WRONG, RIGHT, CRASH, ABSENT, more=["--junit", "run.xml"], status=1)
        suite = ET.parse(self.directory / "run.xml").find("testsuite")
        inside = {case.get("name"): [child.tag for child in case] for case in suite}
        self.assertEqual(
            inside, {WRONG: ["failure"], RIGHT: [], CRASH: ["error"], ABSENT: ["skipped"]}
        )
        self.assertEqual(
            [suite.get(key) for key in ("tests", "failures", "errors")], ["4", "1", "1"]
        )


class Shards(CommandTest):
    def test_shards_part_a_run_and_the_report_joins_them(self):
        selection = ["--clause", "copysign.zero"]
        whole = self.check("cpu", *selection)[1]
        ids = []
        for part in (1, 2, 3):
            self.opconform("check", "cpu", *selection, f"--shard={part}/3", f"--json={part}.json")
            ids += [
                case["id"]
                for case in json.loads((self.directory / f"{part}.json").read_text())["cases"]
            ]
        self.assertCountEqual(ids, whole)

        self.opconform("report", "3.json", "1.json", "2.json", "-o", "all")
        self.assertRegex(self.read("all/summary.md"), rf"\| +{len(whole)} (\| +0 ){{3}}\|")
        self.refuses(
            "report", "1.json", "3.json", "-o", "some", saying="shard 2/3 is missing", status=1
        )
        self.assertIn("incomplete", (self.directory / "some/index.html").read_text())
        self.assertIn("- **INCOMPLETE** cpu", self.read("some/summary.md"))
        self.refuses("report", "1.json", "1.json", "-o", "twice", saying="given before")

    def test_shards_that_were_held_to_different_standards_are_refused(self):
        def shard(part, *words):
            self.opconform(
                "check",
                "cpu",
                "--clause=copysign.zero",
                f"--shard={part}/2",
                f"--json={part}.json",
                *words,
            )

        self.write("one", "flaky copysign.zero: a")
        self.write("same", "# A copy\r\nflaky  copysign.zero: b\r\n")
        self.write("other", "flaky copysign.nan: a")
        shard(1, "--expect=one")
        for words, cause in {
            ("--expect=other",): "--expect files differ: one and other",
            (): "--expect files differ: one and none",
            ("--expect=one", "--require=*"): "--require options differ",
        }.items():
            shard(2, *words)
            self.refuses(
                "report",
                "1.json",
                "2.json",
                "-o",
                "all",
                saying=f"1.json and 2.json are shards of one run, but their {cause}",
            )
        shard(2, "--expect=same")
        self.opconform("report", "1.json", "2.json", "-o", "all")


if __name__ == "__main__":
    unittest.main()
