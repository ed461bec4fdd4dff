"""The report: its figures, and what it does with other people's text."""

import json
import re
import shutil
import unittest
import xml.etree.ElementTree as ET
from html.parser import HTMLParser

from suites.support import SOURCE, CommandTest, only

HOSTILE = "`touch pwned` '.system('touch pwned').' \"\\\n@m \n```\n"
HOSTILE += "<script>alert(1)</script> &amp; | [a](b) ]]> é"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text, self.links = set(), "", []
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def bench_run(peer, family):
    times = {"cpu": 1e-3, peer: 4e-3, "numpy": 9e-3, "limit": 0.8e-3}
    rows = [
        {"workload": f"{family}/{size}", "port": port, "threads": threads, "bytes": 3 * operand}
        | {
            "operand_bytes": operand,
            "seconds": seconds * (4 if (port, size) == ("cpu", "medium") else 1),
        }
        for threads in (1, 2)
        for size, operand in (("medium", 2**20), ("large", 2**26))
        for port, seconds in times.items()
    ]
    return {"version": 1, "rows": rows, "command": family, "ports": {peer: family}}


def check_run(port, text):
    case = {"id": text, "op": text, "clause": text, "level": "core", "message": text}
    accuracy = {"dtype": "float32", "terms": 17, "ulps": 2.25}
    cases = [
        case | {"verdict": verdict}
        for verdict in ("pass", "pass", "crash", "expected", "unsupported")
    ]
    cases[0]["accuracy"] = accuracy
    return {"version": 1, "port": port, "port_version": text, "emulated": True, "cases": cases}


class Report(CommandTest):
    def report(self, *runs, **options):
        names = [self.write(f"{i}.json", json.dumps(run)) for i, run in enumerate(runs)]
        done = self.opconform("report", *names, "-o", "deep/out", **options)
        self.out = self.directory / "deep/out"
        return done, Page(self.out / "index.html")

    def test_the_figures_are_right(self):
        _, page = self.report(check_run("mine", "a"), bench_run("torch", "copysign/dense"))
        self.assertIn("✓ 2 ≈ 1 (1 core) ✗ 1 (1 core) ∅ 1", page.text)
        self.assertIn("mineemulated", page.text)
        self.assertIn("2.25", page.text)
        self.assertIn("cpu is 2.00× as fast as the fastest peer", page.text)
        self.assertIn("lowest ratio is 1.00×", page.text)
        summary = re.sub(" +", " ", (self.out / "summary.md").read_text())
        self.assertIn("| mine | a | 2 | 1 | 1 | 1 |", summary)
        self.assertIn("This run was limited: emulated.", summary)
        throughput = next(self.out.glob("*throughput.tsv")).read_text().splitlines()
        self.assertAlmostEqual(float(throughput[-1].split("\t")[1]), 3 * 2**26 / 1e-3 / 1e9)

    @unittest.skipUnless(shutil.which("gnuplot"), "gnuplot is not installed")
    def test_hostile_text_stays_text(self):
        _, page = self.report(check_run(HOSTILE, HOSTILE), bench_run(HOSTILE, HOSTILE))
        self.assertEqual(list(self.directory.rglob("pwned")), [])
        self.assertNotIn("script", page.tags)
        self.assertIn(HOSTILE, page.text)
        self.assertGreaterEqual(len(page.links), 4 * 5)
        for link in page.links:
            if link.startswith("#"):
                self.assertIn(f' id="{link[1:]}"', (self.out / "index.html").read_text())
            else:
                self.assertGreater((self.out / link).stat().st_size, 0)
        for drawing in self.out.glob("*.svg"):
            self.assertIn("`touch pwned`", "".join(ET.parse(drawing).getroot().itertext()))
        summary = (self.out / "summary.md").read_text()
        prose = re.sub(r"^(````+)\w+\n.*?^\1$", "", summary, flags=re.S | re.M)
        self.assertNotRegex(re.sub(r"\\.", "_", prose), r"[<`@]|\]\(")
        rows = [line for line in prose.splitlines() if line.startswith("|")]
        self.assertEqual([row.replace("\\|", "").count("|") for row in rows], [7, 7, 7])

    def test_the_answer_comes_first_and_core_findings_are_open(self):
        self.write(
            "my_port.py",
            """
            import numpy as np
            def copysign(x, y):
                return np.copysign(x, y + 0.0 if x.dtype == "float32" else y)
            """,
        )
        selection = only("copysign/zero/float*/minus-zero-y", "copysign/size/int8/7")
        self.check("my_port.py", *selection, status=1)
        bench = bench_run("torch", "copysign/dense") | {"command": "opconform bench cpu --quick"}
        _, page = self.report(json.loads(self.read("run.json")), bench)
        summary = (self.out / "summary.md").read_text()
        opening = ["FAIL", "has 1 core finding, 1 rfc and 0 strict in 4 judged cases."]
        opening += ["limited: filtered by --filter", "The benchmark was a quick one"]
        bugs = ["Bugs", "copysign: numbers have the wrong sign", "Operations by port"]
        finding = ["# The case copysign/zero/float32/minus-zero-y"]
        grids = ["Conventions", "Operations by dtype", "✓ 1 ✗ 1 core ✓ 1"]
        speed = ["2.00× as fast"]
        for text, parts in (
            (page.text.split("opconform report")[2], opening + bugs + finding + speed + grids),
            (summary, opening + finding + ["- rfc: "] + speed),
        ):
            self.assertRegex(" ".join(text.split()), ".*".join(map(re.escape, parts)))
        html = (self.out / "index.html").read_text()
        self.assertEqual(re.findall(r'<details class="finding"( open)?', html), [" open", ""])
        self.assertIn("** my_port.py (NumPy ", summary)
        self.assertEqual(summary.count("\\"), 1, "only the glob's star needs an escape")

    def test_the_json_of_release_1_has_no_reproduction_and_says_so(self):
        old = check_run("mine", "a")
        old["cases"][2]["rerun"] = "opconform check mine --filter a"
        _, page = self.report(old)
        self.assertRegex(page.text, "(?s)check mine --filter a.*JSON has none. Use the rerun")

    def test_hostile_text_stays_text_in_junit(self):
        self.write("port.py", f"def copysign(x, y): raise ValueError({HOSTILE!r} + '\\x01\\udc80')")
        self.check("port.py", "--filter=copysign/zero/float32/body", "--junit=run.xml", status=1)
        message = ET.parse(self.directory / "run.xml").find(".//failure").get("message")
        self.assertIn("<script>alert(1)</script> &amp;", message)

    def test_a_single_point_gets_a_range(self):
        self.opconform("check", "cpu", "--filter=*/accuracy/float32/all-17", "--json=c.json")
        self.opconform(
            "bench", "cpu", "--quick", "--filter=copysign/dense-float32/small", "--json=b.json"
        )
        done = self.opconform("report", "c.json", "b.json", "-o", "report")
        self.assertEqual(done.stderr, "")
        self.assertTrue(
            (self.directory / "report/accuracy-float32-gradient-sums-terms.svg").exists()
        )

    def test_a_single_row_leaves_room_for_the_key(self):
        done = self.opconform("report", SOURCE / "suites/release/version-1/bench.json", "-o", "r")
        self.assertEqual(done.stderr, "")

    def test_without_gnuplot_the_tables_remain(self):
        done, page = self.report(bench_run("torch", "copysign/dense"), env={"PATH": "/absent"})
        for said in (done.stderr, page.text):
            self.assertIn("no plots, because gnuplot is not installed. Install it", said)
        self.assertIn("table", page.tags)
        self.assertNotIn("img", page.tags)


if __name__ == "__main__":
    unittest.main()
