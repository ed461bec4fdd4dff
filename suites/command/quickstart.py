"""What quickstart.sh shows, with stand-ins for the steps that take minutes."""

import os
import shutil
import unittest

from suites.support import SOURCE, CommandTest

MAKE = """\
    #!/bin/sh
    seq 500
    case "$*" in
    *check*)
        echo "the output of a test, with $MAKEFLAGS"
        seq 500
        printf 'SKIP: gpu.sh\\n# TOTAL: 3\\n# PASS:  2\\n# SKIP:  1\\n' ;;
    *report*)
        mkdir -p build/report
        printf '\\n- **PASS** cpu has 0 core findings.\\n' >build/report/summary.md ;;
    *) exit 0 ;;
    esac
    echo "the last words" >&2
    exit "$STATUS"
"""


class Quickstart(CommandTest):
    def quickstart(self, *words, status):
        (self.directory / "tools").mkdir(exist_ok=True)
        shutil.copy(SOURCE / "quickstart.sh", self.directory)
        for name in ("tools/install-packages", "configure"):
            self.write(name, "#!/bin/sh\n").chmod(0o755)
        self.write("tools/make", MAKE).chmod(0o755)
        path = f"{self.directory}/tools:{os.environ['PATH']}"
        env = os.environ | {"PATH": path, "STATUS": str(status), "MAKEFLAGS": "WERROR=-Werror"}
        return self.run_program("./quickstart.sh", *words, status=status, env=env).stdout

    def test_success_fits_a_screen_and_the_log_has_the_rest(self):
        for words, saying in {
            (): "- PASS cpu has 0 core findings.",
            ("check",): "Skipped: gpu.sh\nPASS: 2 of 3 tests passed, and 1 were skipped.",
        }.items():
            printed = self.quickstart(*words, status=0)
            self.assertIn(saying, printed)
            self.assertLess(len(printed.splitlines()), 24)
            self.assertGreater(len(self.read("build/quickstart.log").splitlines()), 1000)

    def test_a_failure_shows_the_end_of_the_log(self):
        printed = self.quickstart(status=3)
        self.assertIn("the last words\nFAIL: ", printed)
        self.assertLess(len(printed.splitlines()), 40)

    def test_a_failing_test_is_shown_whole(self):
        printed = self.quickstart("check", status=2)
        self.assertIn("the output of a test, with WERROR=-Werror", printed)
        self.assertNotIn("PASS: 2 of", printed)


if __name__ == "__main__":
    unittest.main()
