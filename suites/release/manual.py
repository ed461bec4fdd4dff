"""The manual says what the golden set says."""

import re
import unittest

from golden import manual
from golden.clauses import CLAUSES
from suites.support import SOURCE


class Manual(unittest.TestCase):
    def test_every_clause_is_there_word_for_word(self):
        page = (SOURCE / "docs/semantics.md").read_text()
        self.assertEqual(manual.updated(page), page, "run make update-golden")
        tables = "".join(re.findall(r"^\| clause \| level \| rule \|\n(?:\|.*\n)+", page, re.M))
        rows = re.findall(r"^\| `(\w+\.[\w-]+)` \| (\w+) \| (.*) \|$", tables, re.M)
        self.assertCountEqual(rows, [(name, c.level, c.text) for name, c in CLAUSES.items()])

    def test_links_lead_somewhere(self):
        for page in [SOURCE / "README.md", *SOURCE.glob("docs/*.md")]:
            for target in re.findall(r"\]\(([\w./-]+\.\w+)[)#]", page.read_text()):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")


if __name__ == "__main__":
    unittest.main()
