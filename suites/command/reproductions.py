"""A reproduction fails as its finding says, and passes once the port is mended."""

import os
import re
import subprocess
import sys
import unittest

from suites.support import OPCONFORM, SOURCE, CommandTest, only
from suites.support.programs import Ending, count_numbers, shows_failure

RIGHT = """
import ctypes, os
import numpy as np

def copysign(x, y):
    if not isinstance(x, np.ndarray):
        raise TypeError("x must be an array")
    y = y if isinstance(y, np.ndarray) else x.dtype.type(-1 if np.signbit(y) else 1)
    return np.asarray(np.copysign(x, y))

def copysign_(x, y):
    x[...] = copysign(x, y)

def index_fill_(x, axis, index, value):
    np.moveaxis(x, axis, 0)[index] = value

def index_fill_grad(x, axis, index, value, dout):
    dx = dout.copy()
    index_fill_(dx, axis, index, 0)
    dvalue = np.take(dout, np.unique(index % x.shape[axis]), axis).sum(dtype=np.longdouble)
    return dx, dvalue.astype(x.dtype) if isinstance(value, np.ndarray) else None

def apply(x, f):
    return np.fromiter(map(f, x.flat), x.dtype, x.size).reshape(x.shape)

right, right_, right_grad = copysign, copysign_, index_fill_grad
"""

SIZE = "copysign/size/float32/7"
# The cases, the cause of their failure, and what is added to the right port.
FAULTS = [
    (
        "copysign/zero/float32/*",
        "value",
        "copysign = lambda x, y: np.where(y < 0, -abs(x), abs(x))",
    ),
    ("copysign/nan/float16/every-y", "value", "copysign = lambda x, y: right(x, y + 0 * y)"),
    ("copysign/scalar/float64/minus-nan", "value", "copysign = lambda x, y: right(x, abs(y))"),
    (
        "copysign/promoted/float32/*",
        "value",
        "copysign = lambda x, y: right(x, y) if x.dtype == y.dtype else -right(x, y).astype(float)",
    ),
    (
        "copysign/*/float32/row-*",
        "value",
        "copysign = lambda x, y: -right(x, y) if x.size > 1000 else right(x, y)",
    ),
    (
        "copysign/layout/float32/*",
        "value",
        "copysign = lambda x, y: -right(x, y) if min(x.strides, default=0) < 0 else right(x, y)",
    ),
    (
        "copysign/sign/float32/row-*",
        "value",
        "copysign = lambda x, y: -right(x, y) if x.ctypes.data % 64 else right(x, y)",
    ),
    (
        "copysign/stateless/float32/zero-then-minus-zero",
        "value",
        "seen = {}\ncopysign = lambda x, y: right(x, seen.setdefault(float(np.ravel(y)[0]), y))",
    ),
    (
        "index_fill_grad/accuracy/float32/*17",
        "value",
        "index_fill_grad = lambda *a: (right_grad(*a)[0], right_grad(*a)[1] * np.float32(1.01))",
    ),
    (
        "index_fill_grad/grad-value/float32/twice",
        "shape",
        "index_fill_grad = lambda *a: (right_grad(*a)[0], None)",
    ),
    (
        "apply/order/int8/counter-dense",
        "value",
        "in_order = apply\napply = lambda x, f: in_order(x.T, f).T",
    ),
    (SIZE, "dtype", "copysign = lambda x, y: right(x, y).astype(float)"),
    (SIZE, "shape", "copysign = lambda x, y: right(x, y)[None]"),
    (SIZE, "refused", "copysign = lambda x, y: int('no')"),
    (SIZE, None, "copysign = lambda x, y: os.abort()"),
    (SIZE, "stray", "def copysign(x, y): x[...] = right(x, y); return x.copy()"),
    (
        "copysign_/size/float32/7",
        "stray",
        "def copysign_(x, y): right_(x, y); ctypes.memset(x.ctypes.data + x.nbytes, 0, 1)",
    ),
    (
        SIZE,
        "stray",
        "make_view = lambda b, shape, *_: b[: shape[0]].copy()\n"
        "def copysign(x, y): x[...] = right(x, y); return x.copy()",
    ),
    (
        "copysign/argument/float32/list",
        "accepted",
        "copysign = lambda x, y: right(np.array(x, 'f'), y)",
    ),
    (
        "copysign/fresh/float32/*",
        "memory",
        "copysign = lambda x, y: x if right(x, y).tobytes() == x.tobytes() else right(x, y)",
    ),
    (
        "copysign/stateless/float32/*",
        "memory",
        "outs = {}\ndef copysign(x, y):\n out = outs.setdefault(x.shape, x.copy())\n"
        " out[...] = right(x, y)\n return out",
    ),
    (
        "index_fill_/atomic/float32/rows",
        "memory",
        "each = index_fill_\ndef index_fill_(x, a, index, v): [each(x, a, i, v) for i in index]",
    ),
]


class Reproductions(CommandTest):
    def run_python(self, program):
        """Only the port's file and NumPy are within its reach."""
        command = [sys.executable, "-I", "-B", self.write("program.py", program)]
        done = subprocess.run(command, cwd=self.directory, capture_output=True, text=True)
        return Ending(done.returncode, done.stdout + done.stderr)

    def examples(self, port, *words, status=1):
        cases = self.check(port, *words, status=status)[1].values()
        return [case for case in cases if {"reproduction", "no_reproduction"} & case.keys()]

    def test_each_kind_of_fault_is_shown_and_a_right_port_passes(self):
        for glob, cause, fault in FAULTS:
            with self.subTest(fault):
                self.write("port.py", RIGHT + fault)
                found = self.examples("port.py", *only(glob), "--max-failures=20")
                case = next(c for c in found if c.get("cause") == cause and "reproduction" in c)
                program = case["reproduction"]
                ending = self.run_python(program)
                self.assertTrue(shows_failure(case, ending), program + ending.printed)
                self.assertNotIn("opconform", program)
                self.write("port.py", RIGHT)
                ending = self.run_python(program)
                self.assertEqual(ending.status, 0, program + ending.printed)
                self.assertNotIn("NameError", ending.printed)

    def test_a_long_call_is_cut_down_to_what_makes_it_fail(self):
        fault = "copysign = lambda x, y: -right(x, y) if x.size > 2 else right(x, y)"
        self.write("port.py", RIGHT + fault)
        (case,) = self.examples("port.py", *only("copysign/size/float32/1025"))
        self.assertRegex(case["call"], r"x = float32\[1025\]")
        self.assertRegex(case["shrunk"]["call"], r"x = float32\[3\]")
        self.assertLessEqual(count_numbers(case["reproduction"]), 6)

    def test_the_results_are_kept_if_the_generator_dies_while_it_shrinks(self):
        self.write("port.py", RIGHT + "copysign = lambda x, y: -right(x, y)")
        script = (
            f'#!/bin/sh\ncase "$*" in *golden.generator*) exit 1;; esac\nexec {sys.executable} "$@"'
        )
        (self.directory / self.write("python", script)).chmod(0o755)
        environment = os.environ | {"OPCONFORM_PYTHON": str(self.directory / "python")}
        case = self.check("port.py", *only(SIZE), env=environment, status=1)[1][SIZE]
        self.assertEqual((case["cause"], "shrunk" in case), ("value", False))

    def test_a_plug_in_gets_a_program_in_c(self):
        right = (SOURCE / "ports/examples/my_port.c").read_text()
        for wrong, complaint in (
            (right.replace("signbit(", "0 > ("), "wrong result"),
            (right.replace("return OC_PORT_OK", "return OC_PORT_REFUSED"), "refused a valid call"),
        ):
            self.assertNotEqual(wrong, right)
            plug_in = self.compile_plugin(wrong)
            (case,) = self.examples(plug_in, *only("copysign/scalar/float32/minus-zero"))
            self.write("program.c", case["reproduction"])
            include = self.opconform("--include-dir").stdout.strip()
            compiler = os.environ.get("CC", "cc").split()
            self.run_program(*compiler, "-Wall", "-Werror", f"-I{include}", "program.c", plug_in)
            self.assertIn(complaint, self.run_program("./a.out", status=1).stdout)
            self.compile_plugin(right)
            self.run_program("./a.out")

    def test_the_inputs_are_the_same_to_the_bit(self):
        self.write(
            "port.py",
            """
            import numpy as np
            def copysign(x, y):
                seen = [(a.strides, a.shape, a.tobytes()) for a in map(np.asarray, (x, y))]
                with open("seen", "a") as log:
                    print(seen, file=log)
                raise ValueError("no")
            """,
        )
        listed = self.opconform("list", "--filter=copysign/*/float*/*", "--level=core").stdout
        ids = [line.split()[0] for line in listed.splitlines() if "/row-" not in line]
        compared = 0
        for id in ids[:: len(ids) // 12]:
            for case in self.examples("port.py", *only(id)):
                if "reproduction" in case:
                    seen = self.read("seen").splitlines()
                    self.write("seen", seen[-1 if "shrunk" in case else 0] + "\n")
                    self.run_python(case["reproduction"])
                    self.assertEqual(len(set(self.read("seen").splitlines()[:2])), 1, id)
                    compared += len(self.read("seen").splitlines()) > 1
            self.write("seen", "")
        self.assertGreaterEqual(compared, 8)

    def test_a_known_deviation_has_one_too(self):
        self.write("port.py", RIGHT + FAULTS[0][2])
        known = self.write("known", "flaky copysign.zero: y < 0")
        words = (*only("copysign/zero/float32/*"), "--expect", known)
        (case,) = self.examples("port.py", *words, status=0)
        self.assertTrue(shows_failure(case, self.run_python(case["reproduction"])))

    def test_the_numpy_adapter_is_spelled_as_it_calls(self):
        selection = ("--quick", "--filter=*/float32/*", "--filter=copysign*/integer/int8/*")
        self.check("numpy", "--edition=2", *selection, status=1)
        (self.directory / "opconform").symlink_to(OPCONFORM)
        script = SOURCE / "suites/ports/run_programs.py"
        printed = self.run_program(sys.executable, "-B", script, "run.json").stdout
        self.assertRegex(printed, r"numpy: [1-9]\d* must fail, 19 must pass, 0 did not")

    def test_show_ends_with_a_program_for_numpy(self):
        for case in (
            "copysign/zero/float16/minus-zero-y",
            "copysign/scalar/float32/minus-nan",
            "index_fill_/layout/int64/x-reversed-axis-1",
            "index_fill/forms/int8/tuple-index",
            "index_fill/bounds/float32/n",
            "apply/order/int8/previous-dense",
            "apply_/order/int8/fails-midway-dense",
        ):
            with self.subTest(case):
                program = re.search(
                    "```python\n(.*)```", self.opconform("show", case).stdout, re.S
                )[1]
                self.assertRegex(program, "assert|must be refused")
                self.assertEqual(self.run_python(program).status, 0, program)
        shown = self.opconform("show", "index_fill_grad/grad-value/float32/twice").stdout
        self.assertIn("torch.autograd.grad", shown)

    def test_without_python_show_says_why_there_is_no_program(self):
        bare = os.environ | {"PATH": str(self.directory), "OPCONFORM_PYTHON": ""}
        done = subprocess.run([OPCONFORM, "show", SIZE], env=bare, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0)
        self.assertRegex(done.stdout, "(?s)It must succeed.*no program: cannot run python3")

    def test_an_operation_that_numpy_has_by_name_needs_no_line_in_its_adapter(self):
        adapter = SOURCE / "ports/adapters"
        script = (
            f"import sys; sys.path[:0] = [{str(adapter)!r}]; import numpy_port as port\n"
            "assert port.has_function('nextafter') and not port.has_function('no_such')\n"
            "assert port.call_function('nextafter', 0.0, 1.0) == 5e-324"
        )
        self.assertEqual(self.run_python(script), Ending(0, ""))

    def test_where_there_is_none_the_reason_is_given(self):
        plugin = self.compile_plugin(SOURCE / "ports/examples/my_port.c")
        self.refuses("show", SIZE, plugin, saying="only for a wrong result")
        view = "index_fill/layout/int8/x-padded-none-axis-0"
        self.refuses("show", view, "jax", saying="does not support this call")
        for fault, ids, reason in (
            ("from_numpy = lambda _: 1 / 0", [SIZE], "the port itself failed"),
            (
                "seen = set()\ndef copysign(x, y):\n seen.add(x.size)\n"
                " return -right(x, y) if len(seen) > 1 else right(x, y)",
                [SIZE, "copysign/size/float32/33"],
                "only in a later case",
            ),
        ):
            self.write("port.py", RIGHT + fault)
            (case,) = self.examples("port.py", *only(*ids))
            self.assertIn(reason, case["no_reproduction"])
            self.opconform("report", "run.json", "-o", "report")
            for name in ("index.html", "summary.md"):
                self.assertRegex(self.read(f"report/{name}"), f"(?s)rerun +opconform.*{reason}")

    def test_hostile_text_stays_text(self):
        hostile = "coding: rot13 '\"\\\n$path\rimport os; os.mkdir('pwned') \u2028 é"
        name = "a \"b' $plain\\ {é}.py"
        source = (
            f"def setup(_, options, n): return options['key']\n"
            f"def copysign(x, y): raise ValueError({hostile!r})"
        )
        self.write(name, source)
        (case,) = self.examples(name, *only(SIZE), f"--port-option=key={hostile}")
        self.assertTrue(shows_failure(case, self.run_python(case["reproduction"])))
        self.assertFalse((self.directory / "pwned").exists())


if __name__ == "__main__":
    unittest.main()
