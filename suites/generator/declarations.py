"""A mistake in a declaration is named."""

import unittest

from golden.clauses import Clause
from golden.declaration import operation


def twice(o):
    return []


class Declarations(unittest.TestCase):
    def test_mistakes(self):
        for saying, changes in {
            "needs an operand x": {"operands": {"a": "data"}},
            "roles among data,": {"operands": {"x": "tensor"}},
            "no condition y.values, only form,": {"unchanging": ["y.values=zero"]},
            "x.values is never huge": {"unchanging": ["x.values=huge"]},
            "the clause twice.other, which is not": {"relies": {"twice.other": ["dtype=bool"]}},
        }.items():
            clauses = {"twice.value": Clause("core", (), "")}
            given = {"operands": {"x": "data"}, "edition": 3, "clauses": clauses} | changes
            with self.subTest(saying), self.assertRaisesRegex(ValueError, saying):
                operation(**given)(twice)


if __name__ == "__main__":
    unittest.main()
