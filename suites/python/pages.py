"""The manual's examples work as pasted, with the wheel."""

import os
import re

from suites.python import BIN, WheelTest
from suites.support import SOURCE

# Blocks that install or build opconform.
NEEDS_SOURCE = re.compile(r"pip install|git clone|quickstart\.sh|\./configure|-wheel|build/")

# A command whose comment starts with this word must exit with 1, and any other with 0.
FAILS = re.compile(r"^(.*\S) +# fails\b.*$", re.M | re.I)


class Pages(WheelTest):
    def run_examples(self, page):
        """Returns how many there were."""
        self.printed = ""
        blocks = re.findall(r"^```(sh|python)\n(.*?)^```", (SOURCE / page).read_text(), re.S | re.M)
        blocks = [(language, text) for language, text in blocks if not NEEDS_SOURCE.search(text)]
        for language, text in blocks:
            with self.subTest(text):
                if language == "python":
                    self.python(text)
                else:
                    script = FAILS.sub(r"status=0; \1 || status=$?; test $status = 1", text)
                    if "check torch" in script:
                        torch = os.environ["TORCH_PYTHON"] or self.skipTest("it needs PyTorch")
                        script = script.replace("check torch", f"check torch --python '{torch}'")
                    path = {"PATH": f"{BIN}:{os.environ['PATH']}"}
                    self.printed += self.run_program("sh", "-ec", script, env=path).stdout
        return len(blocks)

    def test_the_readme(self):
        self.assertEqual(self.run_examples("README.md"), 4)
        shown = re.findall(r"^```text\n(.*?)^```", (SOURCE / "README.md").read_text(), re.S | re.M)
        for line in "".join(shown if os.environ["TORCH_PYTHON"] else shown[:2]).splitlines():
            self.assertIn(line.removesuffix("..."), self.printed)

    def test_the_page_on_python(self):
        self.assertGreater(self.run_examples("docs/python.md"), 4)
