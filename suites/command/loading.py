"""A Python port is loaded as `python port.py` would load it, and leaves nothing behind."""

import fcntl
import os
import resource
import signal
import sys
import unittest

from suites.support import SOURCE, CommandTest, not_passed, only, sizes, verdicts

CASES = only(*sizes(7, 33, 80, 255))
RIGHT = "import numpy as np\ndef copysign(x, y): return np.copysign(x, y)\n"
WRONG = "import numpy as np\ndef copysign(x, y): return -np.copysign(x, y)\n"


class Loading(CommandTest):
    def install(self, **modules):
        """Makes modules importable, as if they were installed."""
        (self.directory / "site").mkdir(exist_ok=True)
        for name, text in modules.items():
            self.write(f"site/{name}.py", text)
        return os.environ | {"PYTHONPATH": str(self.directory / "site")}

    def run_port(self, source, *words, status=0, **options):
        self.write("port.py", source)
        command = ("check", "port.py", "--python", sys.executable, *CASES, *words)
        return self.opconform(*command, status=status, **options)

    def test_nothing_is_imported_before_its_first_line(self):
        environment = self.install(jax="import os\nX64 = os.environ.get('X64')")
        self.run_port(
            "import os, sys\nassert not {'jax', 'numpy'} & set(sys.modules)\n"
            f"os.environ['X64'] = '1'\nimport jax\nassert jax.X64\n{RIGHT}",
            env=environment,
        )

    def test_sigchld_may_be_ignored(self):
        def ignore():
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)

        source = f"import signal\nsignal.signal(signal.SIGCHLD, signal.SIG_IGN)\nimport os\n{WRONG}"
        self.run_port(source, status=1, preexec_fn=ignore)

    def test_the_worker_names_no_framework(self):
        for path in (SOURCE / "ports/worker.py", *SOURCE.glob("ports/opconform_worker/*.py")):
            self.assertNotRegex(path.read_text().lower(), "torch|jax|paddle|tensorflow", path)

    def test_a_development_tree_comes_before_the_installed_one(self):
        (self.directory / "tree").mkdir()
        self.write("tree/torch.py", WRONG)
        source = "import sys\nsys.path.insert(0, 'tree')\nfrom torch import copysign"
        done = self.run_port(source, env=self.install(torch=RIGHT), status=1)
        self.assertIn("out differs", done.stdout)

    def test_a_sibling_comes_before_any_other_module(self):
        for name in ("kernels", "worker", "traceback", "opconform_worker"):
            with self.subTest(name):
                sibling = self.write(f"{name}.py", "def negate(x): return -x")
                self.run_port(
                    f"from {name} import negate\nimport numpy as np\n"
                    "def copysign(x, y): return negate(np.copysign(x, -y))",
                    env=self.install(kernels=""),
                )
                sibling.unlink()

    def test_it_sees_itself_as_a_script_but_its_main_part_is_not_run(self):
        self.run_port(
            f"from __future__ import annotations\nimport dataclasses, pickle, sys\n{RIGHT}"
            "@dataclasses.dataclass\nclass Options:\n    later: Undefined = 0\n"
            "assert pickle.loads(pickle.dumps(Options())) == Options()\n"
            "assert sys.argv == [__file__]\n"
            "if __name__ == '__main__':\n    import absent_module\n"
        )

    def test_a_pool_of_spawned_processes(self):
        self.run_port("""
            import multiprocessing
            import numpy as np
            def kernel(x, y):
                return np.copysign(x, y)
            def setup(*_):
                global pool
                pool = multiprocessing.get_context("spawn").Pool(1)
            def copysign(x, y):
                return pool.apply(kernel, (x, y))
        """)

    def test_any_framework_is_imported_once(self):
        environment = self.install(abacus=f"open('imports', 'a').write('x')\n{WRONG}")
        self.run_port("from abacus import copysign", env=environment, status=1)
        self.assertEqual(self.read("imports"), "x")

    def test_a_framework_that_starts_a_thread_is_not_forked(self):
        environment = self.install(
            abacus="""
            from concurrent.futures import ThreadPoolExecutor
            pool = ThreadPoolExecutor(1)
            pool.submit(int).result()
        """
        )
        source = "import abacus\ndef copysign(x, y): return abacus.pool.submit(abs, x).result()"
        done = self.run_port(source, "--timeout=10", env=environment, status=1)
        self.assertNotIn("timeout:", done.stdout)

    def test_only_a_missing_package_is_a_skip(self):
        self.run_port("import absent_framework.linalg", status=77)
        for typo in ("import numpy.linalgg", "from numpy import linalgg"):
            self.assertIn("linalgg", self.run_port(typo, status=2).stderr)
        self.run_port(RIGHT, "--save-baseline=base")
        self.run_port("import absent_framework", "--baseline=base", status=2)

    def test_a_helper_ends_with_its_process(self):
        helper = """
            import fcntl, subprocess, tempfile
            scratch = tempfile.TemporaryDirectory(dir=".", prefix="scratch")
            def lock_the_device():
                with open("lock", "w") as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    subprocess.Popen(["sleep", "100"], stdin=lock)
        """
        self.write("helper.py", helper)
        for start in ("helper.lock_the_device()\nimport os", "import os\nhelper.lock_the_device()"):
            for fault in ("-x", "os.abort()"):
                with self.subTest(start=start, fault=fault):
                    self.setUp()
                    self.write("helper.py", helper)
                    self.write(
                        "port.py", f"import helper\n{start}\ndef copysign(x, y): return {fault}"
                    )
                    self.assertEqual(len(not_passed(self.check("port.py", *CASES, status=1)[1])), 4)
                    with (self.directory / "lock").open() as lock:
                        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    if fault == "-x":
                        self.assertEqual(list(self.directory.glob("scratch*")), [])

    def test_cleanup_runs_in_every_process_that_lives_to_do_it(self):
        self.run_port(
            """
            import atexit, tempfile, time
            scratch = tempfile.TemporaryDirectory(dir=".", prefix="scratch")
            open("log", "a").write("(")
            atexit.register(lambda: open("log", "a").write(")"))
            def copysign(x, y):
                return time.sleep(60) if x.size == 255 else -x
        """,
            "--timeout=2",
            status=1,
        )
        self.assertRegex(self.read("log"), r"^(\(\)){3,}$")
        self.assertEqual(list(self.directory.glob("scratch*")), [])

    def test_cases_that_do_not_fit_the_address_space_are_left_out(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_AS, (4000000 << 10,) * 2)

        self.write("port.py", RIGHT)
        for port in ("reference", "port.py"):
            words = ["--python", sys.executable, *CASES, "--filter=copysign/*/float32/*past-2^31*"]
            printed = self.opconform("check", port, *words, preexec_fn=limit).stdout
            self.assertRegex(printed, r"Left out: \d+ cases that need more than")
            self.assertEqual(verdicts(self.check(port, *words)[1]), {"pass"})


if __name__ == "__main__":
    unittest.main()
