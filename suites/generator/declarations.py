"""A declaration is the one home of its operation, and a mistake in it is named."""

import os
import re
import subprocess
import unittest

from golden.clauses import Clause
from golden.declaration import operation
from suites.support import BUILD


def twice(o):
    return []


class Declarations(unittest.TestCase):
    def test_a_change_remakes_one_operation(self):
        source = re.search(r"^srcdir = (.*)", (BUILD / "Makefile").read_text(), re.M)[1]
        for name, file in (("abs", "operations/abs.py"), ("where", "rows/where.txt")):
            command = ["make", "-n", "-C", BUILD, "-W", os.path.normpath(f"{source}/golden/{file}")]
            plan = subprocess.check_output(
                [*command, "golden/stamp"], text=True, env=os.environ | {"MAKEFLAGS": ""}
            )
            self.assertEqual(
                re.findall(r"-m golden golden (.*?) &&", plan),
                [f"cases {name}", "declarations", "catalogue"],
            )

    def test_mistakes(self):
        for saying, changes in {
            "needs an operand x": {"operands": {"a": "data"}},
            "roles among data,": {"operands": {"x": "tensor"}},
            "no condition y.values, only form,": {"unchanging": ["y.values=zero"]},
            "x.values is never huge": {"unchanging": ["x.values=huge"]},
            "the clause twice.other, which is not": {"relies": {"twice.other": ["dtype=bool"]}},
        }.items():
            clauses = {"twice.value": Clause("core", (), "")}
            given = {"operands": {"x": "data"}, "clauses": clauses} | changes
            with self.subTest(saying), self.assertRaisesRegex(ValueError, saying):
                operation(**given)(twice)


if __name__ == "__main__":
    unittest.main()
