"""A run takes the newest edition of the golden set, unless another is named."""

import hashlib
import json
import os
import sys
import unittest

from suites.support import BUILD, OPCONFORM, SOURCE, CommandTest, only, sizes

OLD, NEW = sizes(7)[0], "copysign/payload/float32/kept"
BOTH = "--filter=copysign/{size/float32/7,payload/float32/kept}"
CALLS, FAMILIES, BOUNDED = 28 + 45, 8, 26  # The calls are the forms of the exact operations.
WRITER = SOURCE / "ports/examples/write_results.py"


class Editions(CommandTest):
    def edition_of(self, *words, port="cpu", status=0):
        _, cases = self.check(port, BOTH, *words, status=status)
        edition = json.loads(self.read("run.json"))["edition"]
        self.assertEqual(list(cases), [OLD, NEW][:edition])
        return edition

    def test_edition_1_is_as_it_was_released(self):
        listed = self.opconform("list", "--edition=1").stdout
        self.assertEqual(
            hashlib.sha256(listed.encode()).hexdigest()[:32], "b6869cc612901dde0610a8bcda2fadf1"
        )
        self.check("cpu", "--edition=1", *only(OLD))
        self.assertEqual(
            json.loads(self.read("run.json"))["golden"],
            {
                "apply.h5": "f386755f6f7821d391c42bec1a3f5e78",
                "copysign.h5": "09d097dc2b040df1ca49094d50346020",
                "index_fill.h5": "8782b617cd6cf3309eb1fdc18ac0e5a8",
            },
        )

    def test_edition_2_keeps_its_quick_cases(self):
        listed = self.opconform("list", "--edition=2", "--quick").stdout
        self.assertEqual(len(listed.splitlines()), 7926)

    def test_edition_3_keeps_its_cases(self):
        for words, count in ((), 129_998), (("--quick",), 27_748):
            listed = self.opconform("list", "--edition=3", *words).stdout
            self.assertEqual(len(listed.splitlines()), count)

    def test_only_a_named_edition_pins(self):
        silent, old = self.write("silent", "# nothing"), self.write("old", "edition 1")
        self.assertEqual(self.edition_of(), 3)
        self.assertEqual(self.edition_of("--require=*"), 3)
        self.assertEqual(self.edition_of("--expect", silent), 3)
        self.assertEqual(self.edition_of("--expect", silent, "--expect", old), 1)
        self.assertEqual(self.edition_of("--expect", silent, "--edition=1"), 1)
        self.assertEqual(self.edition_of("--expect", old, "--edition=2"), 2)

    def test_files_that_we_write_name_their_edition(self):
        for edition in (1, 2, 3):
            names = (f"--save-baseline=base{edition}", f"--draft=draft{edition}")
            self.edition_of(f"--edition={edition}", *names)
            for words in (f"--baseline=base{edition}", f"--expect=draft{edition}", names[0]):
                self.assertEqual(self.edition_of(words), edition)
        self.assertEqual(self.edition_of("--baseline=base2", "--edition=1"), 1)
        mixed = ("check", "cpu", "--baseline=base1", "--expect=draft2")
        self.refuses(*mixed, saying="base1 is for edition 1 of the cases, and draft2 for edition 2")
        self.refuses(
            "check", "cpu", "--expect", self.write("later", "\nedition 4"), saying="line 2"
        )

    def test_a_results_file_has_the_edition_of_its_cases(self):
        files = [BUILD / "golden/copysign.h5", BUILD / "golden/2/copysign-2.h5"]
        for count in (1, 2):
            self.run_program(sys.executable, WRITER, *files[:count], "results.h5")
            self.assertEqual(self.edition_of(port="results.h5"), count)
        _, cases = self.check("results.h5", "--filter=copysign/promoted/float32/*")
        self.assertEqual(cases["copysign/promoted/float32/with-float64"]["verdict"], "pass")

    def test_a_corrected_level_is_for_the_new_edition_alone(self):
        for edition, level in ((1, "core"), (2, "rfc")):
            words = ("list", f"--edition={edition}", "--filter=copysign/scalar/float32/true")
            self.assertEqual(self.opconform(*words).stdout.split()[-1], level)

    @unittest.skipIf(os.environ.get("SANITIZED"), "a sanitizer needs memory of its own")
    def test_one_case_reads_little(self):
        measure = (
            "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
            "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
        )
        done = self.run_program(
            sys.executable, "-c", measure, OPCONFORM, "check", "cpu", *only(NEW)
        )
        # In KiB. The catalogue takes about 400 bytes for each case.
        self.assertLess(int(done.stdout.split()[-1]), 70 << 10)


class Quick(CommandTest):
    def test_it_has_every_clause_and_says_that_it_is_a_subset(self):
        def families(*words):
            lines = map(str.split, self.opconform("list", *words).stdout.splitlines())
            return {(id.split("/")[0], clause) for id, clause, _ in lines}

        self.assertEqual(families("--quick"), families())
        printed, _ = self.check("cpu", "--quick", "--filter=apply/*")
        self.assertIn("quick subset", printed)
        self.opconform("report", "run.json", "-o", "report")
        for page in ("index.html", "summary.md"):
            self.assertIn("quick subset", self.read(f"report/{page}"))
        self.refuses("check", "cpu", "--quick", "--edition=1", saying="--quick needs edition 2")


class Coverage(CommandTest):
    def shares(self, *words):
        """The pairs of each form, and the triples of each family, in per cent."""
        printed = self.opconform("list", "--coverage", *words).stdout
        tables = printed.split("\noperation ")[1].split("\n\nfamily ")
        rows = [map(str.split, each.splitlines()[1:]) for each in tables]
        return printed, *([float(row[5][:-1]) for row in each] for each in rows)

    def test_every_pair_and_triple_of_the_exact_operations_has_a_case(self):
        printed, pairs, triples = self.shares()
        self.assertEqual((pairs[:CALLS], triples), ([100] * CALLS, [100] * FAMILIES))
        self.assertEqual([60 < each < 100 for each in pairs[CALLS:]], [True] * BOUNDED)
        self.assertRegex(printed, r"\n  y.layout +dense padded ")
        self.assertIn("\n  x.axes=0&x.layout!=dense: One element", printed)

    def test_the_quick_subset_has_most_pairs(self):
        _, (pairs,), (triples,) = self.shares("--quick", "--filter=scatter_add/*")
        self.assertTrue(triples < 75 < pairs < 100, (pairs, triples))

    def test_edition_1_has_few(self):
        self.assertLess(self.shares("--edition=1", "--filter=index_fill/*")[1][0], 75)


if __name__ == "__main__":
    unittest.main()
