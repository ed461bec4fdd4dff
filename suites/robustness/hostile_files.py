"""Files from other people are refused with their name and the cause, under a memory cap."""

import copy
import json
import os
import resource
import subprocess
import unittest

import h5py
import numpy as np

from suites.robustness.containers import ID, case_index, results_index, write
from suites.support import OPCONFORM, CommandTest

CALL = ("cases", 0, "calls", 0)
X, OUT = (*CALL, "arguments", 0), (*CALL, "outputs", 0)
OUTCOME = ("cases", ID, 0)
ODD_VALUES = (None, -1, 2**62, "a\nb", [], [2**62, -1], {})


def cap_memory():
    # AddressSanitizer reserves terabytes of address space.
    if "SANITIZED" not in os.environ:
        resource.setrlimit(resource.RLIMIT_AS, (768 << 20, 768 << 20))


def changed(document, path, value):
    document = parent = copy.deepcopy(document)
    for key in path[:-1]:
        parent = parent[key]
    parent[path[-1]] = value
    return document


def paths(document, prefix=()):
    if isinstance(document, dict | list):
        for key in document if isinstance(document, dict) else range(len(document)):
            yield (*prefix, key)
            yield from paths(document[key], (*prefix, key))


class HostileTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.cases = write(self.directory / "cases.h5", case_index())
        self.results = write(self.directory / "results.h5", results_index())
        self.replay = ("check", "results.h5", "--golden", "cases.h5")

    def assert_refused(self, path, cause, *command):
        errors = self.opconform(*(command or self.replay), status=2, preexec_fn=cap_memory).stderr
        self.assertRegex(errors, f"^opconform: .*{path.name}.*\n\\Z")
        self.assertIn(cause, errors)

    def assert_survives(self, *command):
        done = subprocess.run(
            [OPCONFORM, *command], cwd=self.directory, capture_output=True, preexec_fn=cap_memory
        )
        self.assertIn(done.returncode, (0, 1, 2), done.stderr)


class Containers(HostileTest):
    def each_file(self):
        for path, index in ((self.cases, case_index()), (self.results, results_index())):
            yield path, index
            write(path, index)

    def test_the_unspoiled_files_pass(self):
        self.opconform(*self.replay, preexec_fn=cap_memory)
        self.opconform("check", "reference", "--golden", "cases.h5", preexec_fn=cap_memory)

    def test_bad_conditions(self):
        declared = ("operations", "copysign")
        self.assertIn("form=plain y=number", self.opconform("show", ID, "--golden=cases.h5").stdout)
        for path, value, cause in (
            ((*CALL, "conditions"), "0", "a digit for each"),
            ((*CALL, "conditions"), "02", "a digit for each"),
            ((*declared, "conditions", "y", 0), "a&b", "is malformed"),
            ((*declared, "conditions", "y"), ["number"] * 16, "is malformed"),
            ((*declared, "tests", 0, 0), "z=number", "is malformed"),
            ((*declared, "tests"), [], "is malformed"),
        ):
            self.assert_refused(write(self.cases, changed(case_index(), path, value)), cause)

    def test_truncated(self):
        for path, _ in self.each_file():
            whole = path.read_bytes()
            for size in (0, 7, 100, len(whole) // 2, len(whole) - 1):
                path.write_bytes(whole[:size])
                self.assert_refused(path, "cut short")

    def test_bad_index(self):
        for path, index in self.each_file():
            for spoiled, cause in (
                (index | {"version": 4}, "version 4"),
                (index | {"format": "other\nlines"}, "its format is"),
                (json.dumps(index).encode()[:-9], "not JSON"),
                (b"[" * 100000, "not JSON"),
                (b'{"a": 1, "a": 2}', "duplicate"),
                (b"[" + b"{}," * 10**7 + b"{}]", "values"),
            ):
                self.assert_refused(write(path, spoiled), cause)

    def test_bad_datasets(self):
        other = write(self.directory / "other.h5", case_index())
        layout = h5py.VirtualLayout((3,), "u4")
        layout[:] = h5py.VirtualSource(other, "bits32", (3,))

        def create(shape, dtype="u4", **options):
            return lambda file, name: file.create_dataset(name, shape, dtype, **options)

        for path, index in self.each_file():
            for name, make, cause in (
                ("bits32", lambda file, name: None, "no dataset"),
                ("bits32", lambda file, name: file.create_group(name), "must be a dataset"),
                (
                    "bits32",
                    lambda file, name: file.update({name: h5py.ExternalLink(other, name)}),
                    "is a link",
                ),
                ("index", lambda file, name: file.update({name: h5py.SoftLink(name)}), "is a link"),
                (
                    "bits32",
                    lambda file, name: file.create_virtual_dataset(name, layout),
                    "another file",
                ),
                ("bits32", create((3,), external=[(str(other), 0, 12)]), "another file"),
                ("bits32", create((2**38,), chunks=(1024,)), "past the limit"),
                ("index", create((2**40,), "u1", chunks=(1024,)), "past the limit"),
                ("bits32", create((2**20,)), "holds none"),
                ("bits32", create((2**29,), chunks=(2**29,)), "chunks of more than"),
                ("bits32", create((3,), "f4"), "uint32"),
                ("bits32", create((3, 1)), "one dimension"),
                ("bits32", create((4096,), data=np.zeros(4096), compression="lzf"), "filter"),
            ):
                with self.subTest(file=path.name, cause=cause):
                    with h5py.File(write(path, index), "r+") as file:
                        del file[name]
                        make(file, name)
                    self.assert_refused(path, cause)

    def test_other_storage_reads_the_same(self):
        wrong = changed(results_index(), (*OUTCOME, "results", 0, "bits"), [0, 2])
        for storage in (
            {"order": ">"},
            {"chunks": (2,)},
            {"compression": "gzip", "shuffle": True, "fletcher32": True},
            {"order": ">", "chunks": (1,), "compression": "gzip"},
        ):
            write(self.results, results_index(), **storage)
            self.opconform(*self.replay)
            write(self.results, wrong, **storage)
            self.assertIn("differs in 1 of 2", self.opconform(*self.replay, status=1).stdout)


class Cases(HostileTest):
    def test_inconsistent(self):
        for path, value, cause in (
            ((*X, "offset"), 1, "outside its buffer"),
            ((*X, "strides"), [-1], "outside its buffer"),
            ((*X, "strides"), [2**63 - 1], "outside its buffer"),
            ((*X, "shape"), [-2], "outside its buffer"),
            ((*X, "shape"), [1] * 33, "at most 32"),
            ((*X, "buffer"), 2, "does not exist"),
            ((*X, "name"), "x; import os", "identifier"),
            ((*OUT, "expected"), [2, 2], "outside the 3 elements"),
            ((*OUT, "expected"), [0, 0], "too short"),
            ((*OUT, "rule"), "close\nenough", "unknown value"),
            ((*OUT, "inputs"), [2], "inputs"),
            ((*CALL, "outputs"), [], "no output"),
            ((*CALL, "buffers", 0, "length"), 2**40, "outside [1, 2^36]"),
            ((*CALL, "buffers", 0, "dtype"), "float8", "unknown dtype"),
            (("cases", 0, "id"), "copysign/$(x)", "an id is"),
            (("cases", 0, "clause"), "other", "does not define"),
            (("cases", 0, "calls"), [], "1 to 64"),
            (("cases",), case_index()["cases"] * 2, "used twice"),
            (("cases",), [], "no cases"),
        ):
            with self.subTest(path=path, value=value):
                self.assert_refused(write(self.cases, changed(case_index(), path, value)), cause)

    def test_no_member_crashes_the_command(self):
        failing = changed(case_index(), (*OUT, "expected"), [0, 2])
        failing = changed(failing, (*OUT, "inputs"), [0, 1])
        for turn, path in enumerate(paths(failing)):
            for value in ODD_VALUES[turn % 3 :: 3]:
                with self.subTest(path=path, value=value):
                    write(self.cases, changed(failing, path, value))
                    self.assert_survives(*self.replay, "--junit", "junit.xml")
                    self.assert_survives("show", ID, "--golden", "cases.h5")


class Results(HostileTest):
    def test_inconsistent(self):
        for path, value, cause in (
            (("golden", "cases.h5"), "e", "another golden set"),
            (("golden",), {}, "another golden set"),
            (("cases",), [], "must map"),
            (("cases", ID), {"status": "ok"}, "list of outcomes"),
            (("features",), "destinations", "features"),
            ((*OUTCOME, "status"), "pass", "status"),
            ((*OUTCOME, "results", 0, "bits"), [2, 2], "inside bits32"),
            ((*OUTCOME, "results", 0, "bits"), [0, 3], "must be 2 elements"),
            ((*OUTCOME, "changed"), [{"buffer": 2, "bits": [0, 2]}], "no buffer"),
            ((*OUTCOME, "changed"), [{"bits": [0, 2]}], "buffer"),
            ((*OUTCOME, "changed"), {"buffer": 0, "bits": [0, 2]}, "must be lists"),
        ):
            with self.subTest(path=path, value=value):
                spoiled = changed(results_index(), path, value)
                self.assert_refused(write(self.results, spoiled), cause)

    def test_an_absent_case_or_a_changed_input_fails(self):
        for path, value, said in (
            (("cases",), {}, "missing"),
            ((*OUTCOME, "changed"), [{"buffer": 0, "bits": [0, 2]}], "fail"),
        ):
            write(self.results, changed(results_index(), path, value))
            _, cases = self.check("results.h5", "--golden", "cases.h5", status=1)
            self.assertEqual(cases[ID]["verdict"], said)

    def test_no_member_crashes_the_command(self):
        for path in paths(results_index()):
            for value in ODD_VALUES:
                with self.subTest(path=path, value=value):
                    write(self.results, changed(results_index(), path, value))
                    self.assert_survives(*self.replay)


class Texts(HostileTest):
    def test_expectations(self):
        path = self.directory / "known.txt"
        for text, cause in (
            (b"bug c.sign", "line 1: it needs a reason"),
            (b"\n\r\nfine c.sign: why", "line 3"),
            (b"bug !c.sign: why", "names no clause"),
            (b"bug {a,{b}}: why", "braces"),
            (b"bug " + b"{a,b,c,d,e,f,g,h}" * 8 + b": why", "more than 200000 patterns"),
            (b"bug " + b"a" * 3000 + b": why", "at most 2048"),
            (b"bug \xff: why", "ASCII"),
            ("bug c.sign: why".encode("utf-16"), "UTF-16"),
            (b"#" * (2**24 + 1), "limit of 16 MiB"),
        ):
            path.write_bytes(text)
            self.assert_refused(path, cause, *self.replay, "--expect", path.name)

    def test_json_for_the_report(self):
        write(self.results, changed(results_index(), (*OUTCOME, "results", 0, "bits"), [0, 2]))
        self.opconform(*self.replay, "--json", "run.json", status=1)
        path, report = self.directory / "run.json", ("report", "run.json", "-o", "page")
        text = path.read_text()
        run = json.loads(text)
        self.opconform(*report, preexec_fn=cap_memory)
        for spoiled, cause in (
            (text[: len(text) // 2], "JSON"),
            ("[" * 100000, "JSON"),
            (json.dumps(run | {"version": 2}), "version"),
            (json.dumps(run | {"cases": [{}]}), "id"),
        ):
            path.write_text(spoiled)
            self.assert_refused(path, cause, *report)
        os.truncate(path, 2**30 + 1)
        self.assert_refused(path, "limit of 1024 MiB", *report)
        for turn, member in enumerate(paths(run)):
            for value in ODD_VALUES[turn % 3 :: 3]:
                with self.subTest(path=member, value=value):
                    path.write_text(json.dumps(changed(run, member, value)))
                    self.assert_survives(*report)


if __name__ == "__main__":
    unittest.main()
