"""--save-baseline and --baseline."""

import fnmatch
import re
import resource
import sys
import unittest
import xml.etree.ElementTree as ET

from suites.support import SOURCE, CommandTest, not_passed, only, sizes, verdicts

# Its known deviations: 33 elements come out wrong, 80 are refused and 255 crash.
PORT = """
import os, random
import numpy as np
class Unsupported(Exception): pass
seen = []
def setup(variant, options, threads): options.get("log")
def copysign(x, y):
    out = np.copysign(x, y)
    seen.append(x.size)
    %s
    if x.size == 33: out[:2] = 5
    if x.size == 80: raise TypeError(f"process {os.getpid()} declines")
    if x.size == 255: os.abort()
    return out
"""
RIGHT, WRONG, REFUSED, CRASH = IDS = sizes(7, 33, 80, 255)
CASES = only(*IDS)
VISIT = "open('visits', 'a').write('x') and os.path.getsize('visits')"  # In whichever process.


class BaselineTest(CommandTest):
    def run_port(self, change, *words, status=0):
        self.write("port.py", PORT % change)
        return self.check("port.py", *words, status=status)

    def lines(self, keyword, name="base"):
        return [
            line.split(" ", 1)[1]
            for line in self.read(name).splitlines()
            if line.startswith(keyword)
        ]


class Steady(BaselineTest):
    @classmethod
    def setUpClass(cls):
        cls.saved = None

    def setUp(self):
        super().setUp()
        if not self.saved:
            self.run_port("", *CASES, "--save-baseline=base")
            type(self).saved = self.read("base")
        self.write("base", self.saved)

    def against(self, change, *words, status=0):
        return self.run_port(change, *CASES, "--baseline=base", *words, status=status)

    def test_the_file_is_sorted_text_that_says_what_each_case_did(self):
        lines = self.saved.splitlines()
        self.assertEqual((lines, lines[0]), (sorted(lines), "baseline version 1"))
        outcomes = dict(line.split(" ", 1) for line in self.lines("case"))
        self.assertRegex(outcomes.pop(WRONG), "^fail value=[0-9a-f]{16}$")
        self.assertEqual(
            outcomes, {RIGHT: "pass", REFUSED: "fail refused:TypeError", CRASH: "crash"}
        )
        self.assertIn(RIGHT, self.lines("selection")[0])
        self.run_port("", *CASES, "--save-baseline=again", "--jobs=2")
        self.assertEqual(self.read("again"), self.saved)

    def test_known_failures_are_expected_in_every_output(self):
        printed, cases = self.against("", "--junit=run.xml")
        self.assertEqual([case["verdict"] for case in cases.values()], ["pass"] + ["expected"] * 3)
        self.assertIn("Against the baseline: no change", printed)
        suite = ET.parse(self.directory / "run.xml").find("testsuite")
        self.assertEqual(
            [suite.get(key) for key in ("failures", "errors", "skipped")], ["0", "0", "3"]
        )
        self.opconform("report", "run.json", "-o", "report")
        self.assertRegex(self.read("report/summary.md"), r"\| +1 \| +3 \| +0 \| +0 \|")

    def test_each_regression_fails(self):
        for change, (id, kind) in {
            "if x.size == 7: out[3] = 9": (RIGHT, "new"),
            "if x.size == 33: out[-1] = 9": (WRONG, "changed"),
            "if x.size == 33: out[0], out[1] = 5, 6; return out": (WRONG, "changed"),
            "if x.size == 33: typo": (WRONG, "changed"),
            "if x.size == 33: y[0] = 7": (WRONG, "changed"),
            "if x.size == 80: typo": (REFUSED, "changed"),
            "if x.size == 80: os.abort()": (REFUSED, "changed"),
            "if x.size == 7: raise Unsupported": (RIGHT, "lost"),
            "if x.size == 33: raise Unsupported": (WRONG, "lost"),
        }.items():
            with self.subTest(change):
                printed, cases = self.against(change, "--junit=run.xml", status=1)
                changes = {
                    each: case["baseline"]["change"]
                    for each, case in cases.items()
                    if "baseline" in case
                }
                self.assertEqual(changes, {id: kind})
                suite = ET.parse(self.directory / "run.xml").find("testsuite")
                self.assertEqual(int(suite.get("failures")) + int(suite.get("errors")), 1)
                self.assertIn("    baseline  ", printed)

    def test_a_result_of_the_wrong_dtype_is_pinned_too(self):
        self.run_port("return out.astype('f8')", *CASES, "--save-baseline=base")
        self.against("return out.astype('f8')")
        self.against("return -out.astype('f8')", status=1)

    def test_a_fixed_case_is_reported_and_fails_nothing(self):
        printed, cases = self.against("if x.size == 33: return out")
        self.assertEqual(
            (cases[WRONG]["verdict"], cases[WRONG]["baseline"]["change"]), ("pass", "fixed")
        )
        self.assertRegex(printed, f"Fixed since the baseline\n.*\n    {WRONG}\n")

    def test_a_case_that_it_lacks_must_pass(self):
        self.assertIn("It lacks 1 case", self.against("", *only(*sizes(1025)))[0])
        self.against("", *only(*sizes(33, dtype="float64")), status=1)

    def test_it_sees_through_a_waiver(self):
        known = self.write(
            "known", f"edition 3\nbug {WRONG} {sizes(33, dtype='float64')[0]}: The sum is wrong."
        )
        _, cases = self.against("", "--expect", known, *only(*sizes(33, dtype="float64")))
        self.assertEqual(cases[WRONG]["expectation"]["reason"], "The sum is wrong.")
        _, cases = self.against("if x.size == 33: typo", "--expect", known, status=1)
        self.assertEqual(cases[WRONG]["verdict"], "fail")

    def test_a_flaky_line_lets_a_failure_come_and_go_but_not_change(self):
        known = self.write("known", f"edition 3\nflaky {RIGHT} {WRONG}: a")
        self.against(f"if x.size == 7 and {VISIT} % 2: os.abort()", "--expect", known)
        self.against("if x.size == 7: os.abort()", "--expect", known, status=1)
        self.against("if x.size == 33: out[-1] = 9", "--expect", known, status=1)

    def test_lost_cases_fail_under_other_options_too(self):
        option, lacking = "--port-option=log=1", "if x.size == 33: raise Unsupported"
        self.against("", option)
        printed, cases = self.against(lacking, option, status=1)
        self.assertEqual(cases[WRONG]["baseline"]["change"], "lost")
        self.assertIn("save a baseline of its own", printed)

    def test_saving_touches_only_the_cases_that_ran(self):
        for words in (["--save-baseline=base"], ["--baseline=base", "--save-baseline=./base"]):
            self.write("base", "# mine\n" + self.saved)
            self.run_port("return out", "--filter", WRONG, *words)
            changed = set(self.read("base").splitlines()) ^ set(self.saved.splitlines())
            self.assertEqual({line.split()[1] for line in changed}, {WRONG, "mine"})
            self.assertIn(f"{WRONG} pass", self.lines("case"))
            self.refuses("check", "cpu", *words, "--port-option=log=1", saying="other port options")

    def test_a_run_that_cannot_start_or_judges_nothing_leaves_it_as_it_was(self):
        for source, status in (("def f(:", 2), ("import absent_framework", 77), ("", 1)):
            self.write("port.py", source)
            self.opconform(
                "check",
                "port.py",
                "--python",
                sys.executable,
                *CASES,
                "--save-baseline=base",
                status=status,
            )
            self.assertEqual(self.read("base"), self.saved)
            self.assertEqual(list(self.directory.glob("base?*")), [])

    def test_shards_can_be_joined(self):
        for part in (1, 2):
            self.run_port("", *CASES, f"--shard={part}/2", f"--save-baseline={part}")
        self.run_program("sh", "-c", "cat 1 2 >cat; LC_ALL=C sort -u 1 2 >sort")
        self.assertEqual(self.lines("case", "sort"), self.lines("case"))
        for words in (["--baseline=cat"], ["--baseline=sort"], ["--baseline=1", "--baseline=2"]):
            self.run_port("", *CASES, *words)
        self.run_port("", *CASES, "--baseline=1", status=1)

    def test_the_report_joins_no_shards_of_different_baselines(self):
        self.write("other", self.saved.replace(f"{RIGHT} pass", f"{RIGHT} crash"))
        for part, name in ((1, "base"), (2, "other")):
            self.opconform(
                "check",
                "cpu",
                *CASES,
                f"--shard={part}/2",
                f"--baseline={name}",
                f"--json={part}.json",
            )
        self.refuses("report", "1.json", "2.json", "-o", "report", saying="differ: base and other")

    def test_line_ends_and_blank_lines_make_no_difference(self):
        text = "\ufeff\n# a note\n" + self.saved.replace("\n", " \n\n")
        (self.directory / "base").write_bytes(text.replace("\n", "\r\n").encode())
        self.against("")

    def test_alone_it_repeats_the_selection_that_was_saved(self):
        self.assertEqual(list(self.run_port("", "--baseline=base")[1]), IDS)
        self.assertEqual(list(self.run_port("", "--baseline=base", *only(RIGHT))[1]), [RIGHT])

    def test_another_port_or_processor_is_noted(self):
        self.assertNotIn("Note:", self.against("")[0])
        for keyword in ("port", "processor"):
            self.write("base", re.sub(rf"(?m)^{keyword} .*", f"{keyword} old", self.saved))
            self.assertIn(f'the baseline\'s {keyword} was "old", and', self.against("")[0])
        self.write("base", re.sub(r"(?m)^processor .*\n", "", self.saved))
        self.assertNotIn("Note:", self.against("")[0])

    def test_damage_is_refused_with_its_line(self):
        cut = self.saved[: self.saved.index("options")]
        for text, cause in {
            "": "line 1: it is empty",
            "bug copysign.zero: a": "line 1: it is not a baseline",
            self.saved.replace("version 1", "version 2"): "line 1: it says",
            cut: "line 6: it is cut short",
            cut + self.saved: "line 7: the baseline before this one is cut short",
            self.saved[:-9]: "line 10: it must hold a JSON object",
            self.saved.replace("/7 ", "/77 "): "line 4: there is no case",
            self.saved.replace("value=", "value=0"): 'line 3: "fail value=0',
            self.saved.replace(" pass", ""): 'line 4: "" is not an outcome',
            self.saved.replace("options", "<<<<<<< HEAD\noptions"): "line 7: it starts with",
            self.saved.replace("options", "flaky *\noptions"): "line 7: flaky needs",
            self.saved + self.saved.replace(" pass", " crash"): f"line 14: {RIGHT} has another",
            self.saved + self.saved.replace("{}", '{"a": "b"}'): "line 17: it was saved with other",
            self.saved.replace("port ", "port \0"): "line 8: it is not UTF-8",
            self.saved + "#" * (32 << 20): "is larger than the limit of 32 MiB",
        }.items():
            with self.subTest(cause):
                (self.directory / "base").write_text(text)
                self.refuses("check", "cpu", "--baseline=base", saying=cause)
        self.refuses("check", "cpu", "--baseline=absent", saying="cannot read absent")


class Varying(BaselineTest):
    def save(self, change, *selection):
        self.run_port(change, *selection, "--save-baseline=base", "--draft=draft")
        for _ in range(3):
            self.run_port(change, *selection, "--baseline=base")
            self.run_port(change, *selection, "--expect=draft")

    def test_a_result_that_varies_is_pinned_by_its_verdict(self):
        self.save("if x.size == 7: out[0] = random.random()", *CASES)
        self.assertIn(f"{RIGHT} fail value", self.lines("case"))
        self.assertEqual(self.lines("flaky"), [])
        self.run_port("if x.size == 7: os.abort()", *CASES, "--baseline=base", status=1)

    def test_uninitialised_memory_is_noticed(self):
        self.save("if x.size == 1025: return np.empty(9999, x.dtype)[-1025:]", *only(*sizes(1025)))
        self.assertEqual(self.lines("case"), [f"{sizes(1025)[0]} fail value"])

    def test_a_verdict_that_varies_gets_a_pattern_for_its_cause(self):
        change = f"if x.size == 7 and {VISIT} % 2: os.abort()"
        self.save(change, *CASES)
        self.assertEqual(self.lines("flaky"), [f"{RIGHT} crash"])
        self.assertIn(f"\nflaky {RIGHT}: ", self.read("draft"))
        self.run_port("if x.size == 7: out[3] = 9", *CASES, "--baseline=base", status=1)

    def test_a_crash_that_strikes_anywhere_is_covered_everywhere(self):
        selection = only("copysign/{size,zero,nan,scalar}/float32/*")
        self.save("if random.random() < 0.1: os.abort()", *selection)
        self.assertEqual(self.lines("flaky"), ["copysign/*/float32/* crash"])
        self.run_port("if x.size == 33: out[-1] = 9", *selection, "--baseline=base", status=1)

    def test_a_case_that_spoils_others_may_pass_where_none_follows(self):
        change = "if 7 in seen[:-1]: return -out"
        self.save(change, *only(*sizes(1, 7, 1025)))
        for words in ("--baseline=base", "--expect=draft"):
            printed, cases = self.run_port(change, "--filter", RIGHT, words)
            self.assertEqual(verdicts(cases), {"pass"})
            self.assertNotIn("Fixed", printed)

    def test_a_flaky_line_is_announced_and_hides_no_lasting_failure(self):
        selection = only("copysign/size/float64/*")
        once = "if x.size == 7 and not os.path.exists('seen'): os.mkdir('seen'); return -out"
        printed, _ = self.run_port(once, *selection, "--save-baseline=base")
        self.assertRegex(printed, r"\n  copysign/size/\*, \d+ cases: value")
        change = f"if x.size == 1025 and {VISIT} % 3: return -out"
        self.assertIn("excused as flaky", self.run_port(change, *selection, "--baseline=base")[0])
        change = "if x.size == 1025: return -out"
        self.run_port(change, *selection, "--baseline=base", status=1)

    def test_a_case_that_passed_at_times_may_not_fail_always(self):
        selection, racing = only(RIGHT), f"if {VISIT} % 4: return -out"
        self.run_port(racing, *selection, "--save-baseline=base")
        self.assertEqual(self.lines("case"), [f"{RIGHT} fail value | pass"])
        self.run_port(racing, *selection, "--baseline=base")
        self.run_port("return -out", *selection, "--baseline=base", status=1)

    def test_no_earlier_case_is_blamed_for_a_failure_that_is_known_to_be_chance(self):
        selection = only(*sizes(1, 7))
        self.run_port(
            f"if x.size == 7 and {VISIT} % 2: return -out",
            *selection,
            "--save-baseline=base",
        )
        self.run_port("if seen[-2:] == [1, 7]: return -out", *selection, "--baseline=base")

    def test_an_update_does_not_weaken_the_cases_that_it_did_not_run(self):
        others = only("copysign/{zero,scalar}/float64/*")
        self.run_port("", *others, "--save-baseline=base")
        both = ("--baseline=base", "--save-baseline=base")
        change = "if random.random() < 0.2: return -out"
        self.run_port(change, *only("copysign/{zero,nan,payload}/float16/*"), *both, status=1)
        kept = [line.split()[0] for line in self.lines("case") if "/float64/" in line]
        matches = [fnmatch.filter(kept, line.split()[0]) for line in self.lines("flaky")]
        self.assertEqual({len(each) for each in matches}, {0})

    def test_where_one_bad_call_crashes_by_luck_all_do(self):
        source = """
            import os
            import numpy as np
            def index_fill(x, axis, index, value):
                out = x.copy()
                try:
                    np.moveaxis(out, axis, 0)[index] = value
                except IndexError:
                    is_spared = type(index) is list and not os.path.exists("once")
                    return os.mkdir("once") or out if is_spared else os.abort()
                return out
        """
        self.write("port.py", source)
        selection = only("index_fill/bounds/float32/list", "index_fill/untouched/float32/index-n")
        self.check("port.py", *selection, "--save-baseline=base")
        globs = [line.split()[0] for line in self.lines("flaky")]
        self.assertEqual(globs, ["index_fill/bounds/*", "index_fill/untouched/*"])

    def test_any_case_may_be_the_one_that_spoils(self):
        change = "if len(seen) > 1 and x.size == 1025: os.abort()"
        selection = only(*sizes(1, 7, 1025))
        self.save(change, *selection)
        for words in ("--baseline=base", "--expect=draft"):
            self.run_port(change, *only(*sizes(1, 1025)), words)


class Digests(BaselineTest):
    def test_more_damage_is_a_change(self):
        for before, after in (
            ("y[0] = 7", "y[0] = 7; y[-1] = 7"),
            ("return float(out[0])", "return 42.0"),
        ):
            self.run_port(before, *only(RIGHT), "--save-baseline=base")
            self.run_port(before, *only(RIGHT), "--baseline=base")
            self.run_port(after, *only(RIGHT), "--baseline=base", status=1)


class Files(BaselineTest):
    def test_another_kind_of_file_is_not_replaced(self):
        known = self.write("known", "bug copysign.zero: mine")
        self.refuses("check", "cpu", "--save-baseline", known, saying="is not a baseline")

    def test_an_update_keeps_what_another_shard_wrote_meanwhile(self):
        self.check("cpu", *only(RIGHT), "--save-baseline=base")
        self.check("cpu", *only(RIGHT, WRONG), "--save-baseline=other")
        self.write(
            "port.py", "from numpy import copysign\nopen('base', 'w').write(open('other').read())"
        )
        self.check("port.py", *only(CRASH), "--baseline=base", "--save-baseline=base")
        self.assertEqual(len(self.lines("case")), 3)

    def test_a_version_cannot_break_a_line(self):
        self.write("port.py", "from numpy import copysign\ndef setup(*_): return '1\\rbuild\\n2'")
        self.check("port.py", *only(RIGHT), "--save-baseline=base")
        self.check("port.py", *only(RIGHT), "--baseline=base")


class Memory(CommandTest):
    def test_a_case_that_no_longer_gets_any_is_lost(self):
        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (2 << 20, 2 << 20))

        words = ("check", "cpu", *only("copysign/size/float64/*"))
        self.opconform(*words, "--save-baseline=base")
        for more, options in ((["--memory=2"], {}), ([], {"preexec_fn": limit_file_size})):
            done = self.opconform(*words, "--baseline=base", *more, status=1, **options)
            self.assertRegex(done.stdout, r"Against the baseline: \d+ no longer")
        self.opconform(*words, "--memory=2", "--save-baseline=base")
        self.opconform(*words, "--memory=2", "--baseline=base")


class PlugIn(CommandTest):
    def test_a_feature_that_is_withdrawn_fails(self):
        selection = only("copysign/overlap/float32/*", RIGHT)
        self.check("cpu", *selection, "--save-baseline=base")
        port = self.compile_plugin(SOURCE / "ports/examples/my_port.c")
        _, cases = self.check(port, *selection, "--baseline=base", status=1)
        messages = {case["message"] for case in not_passed(cases).values()}
        self.assertIn("it does not take destinations", messages)


if __name__ == "__main__":
    unittest.main()
