"""A user's own operations, through each command."""

import json
import os
import re
import sys
import textwrap
import unittest

from suites.support import SOURCE, CommandTest, not_passed

HEAD = "import numpy as np\nfrom opconform import operation\nnp.seterr(all='ignore')\n"

# Few lengths and one layout, so that it has few cases.
NORM = """
def kernel(x, weight, eps):
    wide = x.astype(np.float32)
    squares = %s
    return (wide / np.sqrt(squares.mean(-1, keepdims=True) + eps) * weight).astype(x.dtype)

@operation("m n, n -> m n", dtypes=["float16"], attributes={"eps": [1e-6, 1e-2]}, kernel=kernel,
           sizes={"m": [1, 3], "n": [4, 9, 64]}, layouts=["dense"], alignment=64)
def norm(x, weight, eps):
    return x / np.sqrt(np.mean(x * x, axis=-1, keepdims=True) + eps) * weight
"""
TWICE = "def twice(x): return 2 * x"
RIGHT, NARROW = NORM % "wide * wide", NORM % "(x * x).astype(np.float32)"
NO_TAIL = NORM % "wide * wide * (np.arange(x.shape[1]) < x.shape[1] // 4 * 4)"


def small(shapes, model, options="", kernel="None"):
    """A declaration whose model is at line 5."""
    lengths = {name: [2, 3] for name in re.findall(r"\b[mn]\b", shapes)}
    return f"@operation({shapes!r}, sizes={lengths}, kernel={kernel}, {options})\n{model}\n"


class OperationsTest(CommandTest):
    def setUp(self):
        super().setUp()
        os.environ["OPCONFORM_PYTHON"] = sys.executable

    def declare(self, text):
        self.write("ops.py", HEAD + textwrap.dedent(text))
        return "--operations", "ops.py"

    def judge(self, text, *options, status=0, port="numpy"):
        return self.check(port, *self.declare(text), "--quick", *options, status=status)

    def findings(self):
        return json.loads(self.read("run.json"))["findings"]


class Checking(OperationsTest):
    def test_a_right_kernel_passes_and_the_run_says_how_near_it_came(self):
        printed, cases = self.judge(RIGHT)
        self.assertGreater(len(cases), 50)
        ulps, bound = re.search(r"^norm +float16 +(\S+) +(\S+) +[\d.]+%$", printed, re.M).groups()
        self.assertLessEqual(float(ulps), float(bound))
        self.assertTrue(0 < float(bound) < 1024, "it must be tighter than a factor of two")

    def test_a_wrong_kernel_gets_its_conditions_and_a_program(self):
        printed, cases = self.judge(NO_TAIL, status=1)
        (finding,) = self.findings()
        self.assertEqual(
            (finding["clause"], finding["when"]), ("result.bound", {"n.length": ["9"]})
        )
        self.assertRegex(printed, r"allowed +\S+ to \S+")
        self.assertRegex(printed, r"shrunk +norm\(x = float16\[1, 9\]")
        (program,) = (case["reproduction"] for case in cases.values() if "reproduction" in case)
        self.write("program.py", program)
        self.assertIn(
            "wrong result", self.run_program(sys.executable, "program.py", status=1).stderr
        )
        self.opconform(*cases[finding["cases"][0]]["rerun"].split()[1:], status=1)
        self.declare(RIGHT)
        self.run_program(sys.executable, "program.py")
        self.opconform("report", "run.json", "-o", "report")
        self.assertIn("n.length 9", self.read("report/index.html"))

    def test_lesser_accuracy_fails_only_the_strict_level(self):
        self.judge(NARROW, status=1)
        self.assertEqual({each["clause"] for each in self.findings()}, {"result.accuracy"})
        self.judge(NARROW, "--level=core")

    def test_zeros_and_a_copy_pass_no_case(self):
        for result in "x * 0", "x.copy()":
            _, cases = self.judge(
                RIGHT.replace("return (", f"return {result}  # "), "--level=core", status=1
            )
            self.assertEqual(len(not_passed(cases)), len(cases))

    def test_a_stray_write_and_a_crash_are_caught(self):
        for fault, cause in ("weight[0] += 1", "stray"), ("__import__('os').abort()", None):
            planted = RIGHT.replace(
                "    squares", f"    if x.shape == (3, 9): {fault}\n    squares", 1
            )
            _, cases = self.judge(planted, "--max-failures=2", status=1)
            self.assertEqual({case.get("cause") for case in not_passed(cases).values()}, {cause})

    def test_a_result_that_a_later_call_overwrites_is_caught(self):
        kernel = "lambda x, kept={}: np.multiply(x, 2, out=kept.setdefault(x.shape, x * 0))"
        _, cases = self.judge(small("n -> n", TWICE, "", kernel), status=1)
        self.assertTrue(all("-sequence-" in id for id in not_passed(cases)))

    def test_an_operation_that_nothing_implements_fails_the_run(self):
        text = RIGHT + small("n -> n", TWICE)
        printed, _ = self.judge(text, status=1)
        self.assertIn("no case was judged of twice", printed)
        self.judge(text, "--exclude=twice/*")

    def test_a_model_is_never_taken_for_the_port(self):
        self.judge(small("n -> n", TWICE), port="ops.py", status=1)
        self.write("port.py", "from ops import twice")
        self.judge(small("n -> n", TWICE), port="port.py", status=1)

    def test_without_a_kernel_the_ports_function_is_called_even_for_a_built_in_name(self):
        self.write("port.py", "def negative(x): return 1 - x")
        self.judge(small("n -> n", "def negative(x): return 1 - x"), port="port.py")
        self.judge(small("n -> n", "def negative(x): return 1 - x"), status=1)

    def test_a_dict_gives_each_port_its_kernel(self):
        self.write("port.py", "")
        text = small("n -> n", TWICE, "", "{'numpy': abs, 'port.py': lambda x: x + x}")
        self.judge(text, port="port.py")
        self.judge(text, status=1)

    def test_several_results_in_place_operands_indices_and_words(self):
        text = """
        def step(cache, count, slots, X, mode):
            cache[slots] = X * (2 if mode == "twice" else 1)
            count += 1
            return X.sum(1), X.argmax(1)%s

        @operation("n 4, (), m, m 4 -> m, m", sizes={"m": [2, 3], "n": [3, 5]}, kernel=step,
                   in_place=["cache", "count"], indices={"slots": "n"}, distinct=["slots"],
                   dtype_of={"count": "int32"}, attributes={"mode": ["once", "twice"]},
                   layouts=["dense"], alignment=64)
        def write_(cache, count, slots, X, *, mode):
            cache[slots] = X * (2 if mode == "twice" else 1)
            count += 1
            return X.sum(1), X.argmax(1)
        """
        self.judge(text % "")
        _, cases = self.judge(text % " % 3", status=1)
        self.assertEqual(
            {case["element"]["output"] for case in not_passed(cases).values()}, {"out1"}
        )

    def test_broadcasting_and_a_bound_by_hand(self):
        text = small(
            "... n, ... n -> ... n",
            "def angle(x, y): return np.arctan2(x, y)",
            "broadcast=True, ulps=4, layouts=['dense'], alignment=64",
            "%s",
        )
        self.judge(text % "np.arctan2")
        self.judge(
            text % "lambda x, y: np.arctan2(x, np.resize(y, np.broadcast(x, y).shape))",
            "--max-failures=1",
            status=1,
        )

    def test_a_long_bfloat16_sum_is_bounded_by_some_call(self):
        text = """
        @operation("2 d, 3 d -> 2 3", dtypes=["bfloat16"], sizes={"d": [512]}, layouts=["dense"])
        def weights(q, k):
            return np.exp(q @ k.T / 16)
        """
        self.assertIn(
            "weights/bound", self.opconform("list", *self.declare(text), "--quick").stdout
        )

    def test_calls_on_which_the_model_raises_are_counted(self):
        model = "def half(x):\n    assert (x < 9).all(), 'large'\n    return x / 2"
        options = self.declare(small("n -> n", model, "", "lambda x: np.minimum(x, 9) / 2"))
        notes = self.opconform("check", "numpy", *options).stderr
        self.assertRegex(
            notes, r"\d+ calls of half are not made.*ops.py, line 6: AssertionError: large"
        )


class Storing(OperationsTest):
    def test_a_baseline_holds_until_the_calls_change(self):
        options = ("check", "numpy", *self.declare(NO_TAIL))
        self.opconform(*options, "--save-baseline=saved")
        self.opconform(*options, "--baseline=saved", "--quick")
        self.declare(NO_TAIL.replace("// 4 * 4", "// 4 * 4 - 1"))
        self.opconform(*options, "--baseline=saved", "--quick", status=1)
        self.declare(NO_TAIL.replace("1e-6", "1e-5"))
        self.assertIn("has changed", self.opconform(*options, "--baseline=saved", status=2).stderr)

    def test_the_cases_are_the_same_in_each_process_and_quick_is_a_part(self):
        options = ("list", *self.declare(RIGHT))
        first, second, quick = (
            self.opconform(*options, *more, env=os.environ | {"PYTHONHASHSEED": str(seed)}).stdout
            for seed, more in enumerate([(), (), ["--quick"]])
        )
        self.assertEqual(first, second)
        self.assertTrue(first.startswith(quick) and len(quick) < len(first))
        self.assertIn("weight.values", self.opconform(*options, "--coverage").stdout)
        shown = self.opconform("show", quick.split()[0], *options[1:]).stdout
        self.assertRegex(shown, r"(?s)rule bound.*kernels\['norm'\]\(x, weight, eps\)")

    def test_generated_files_need_no_python(self):
        sizes = 'sizes={"n": [5]}, dtypes=["float16", "bfloat16"], layouts=["dense"], alignment=64'
        model = "def softmax(x): return (e := np.exp(x - x.max(1)[:, None])) / e.sum(1)[:, None]"
        self.declare(f'@operation("2 n -> 2 n", {sizes})\n{model}')
        self.opconform("generate", "ops.py", "-o", "cases")
        plugin = self.compile_plugin(SOURCE / "examples/kernels.c")
        self.opconform("check", plugin, "--golden=cases", env={"OPCONFORM_PYTHON": "/absent"})
        self.declare(RIGHT)
        self.refuses("generate", "ops.py", "-o", "cases", saying="holds softmax.h5")
        self.assertEqual([each.name for each in self.directory.glob("cases/*")], ["softmax.h5"])


class FuzzAndBench(OperationsTest):
    def test_fuzz_shrinks_a_failure_and_replays_it(self):
        self.opconform("fuzz", "numpy", *self.declare(RIGHT), "--cases=200")
        printed = self.opconform("fuzz", "numpy", *self.declare(NO_TAIL), status=1).stdout
        self.assertIn("float16[1, 9]", printed)
        replay = re.search(r"replay +opconform (.*)", printed)[1].split()
        self.opconform(*replay, status=1)
        self.declare(RIGHT)
        self.opconform(*replay)

    def test_bench_times_only_what_is_right(self):
        self.write("right.py", "def twice(x): return x + x")
        self.write("wrong.py", "def twice(x):\n    y = x + x\n    y[-1] = 0\n    return y")
        text = '@operation("... n -> ... n", benchmarks=[{"...": 100, "n": 64}])\n' + TWICE
        words = ("right.py", "wrong.py", *self.declare(text), "--quick", "--json=run.json")
        self.opconform("bench", *words, status=1)
        run = json.loads(self.read("run.json"))
        self.assertEqual([row["port"] for row in run["untimed"]], ["wrong.py"])
        rows = [(row["port"], row["workload"], row["bytes"]) for row in run["rows"]]
        self.assertEqual(rows[0], ("right.py", "twice/float32-100x64/small", 2 * 4 * 6400))


MISTAKES = [
    (small("n -> n", "def f(x): return x[1:]"), "line 4: f gives out the shape"),
    (small("n -> n", "def f(x): return x, x"), "line 4: the shapes are of 1 result"),
    (small("n -> n", "def f(x): return x + np.random.rand()"), "not deterministic"),
    (
        small("n -> n", "def f(x): return np.arctan(x)"),
        "line 5: no bound is known for the function arctan",
    ),
    (
        small("n -> n", "def f(x): return np.fft.fft(x).real"),
        "line 5: no bound is known for numpy.fft.fft",
    ),
    (small("n -> n", "def f(x): return x + y"), "line 5: NameError: name 'y' is not defined"),
    (small("n -> n", TWICE, "requires=lambda n: n > 5"), "line 4: twice has no feasible call"),
    (small("n -> n", "def f(x): return x * 1e30 * 1e30 / 1e30 / 1e30"), "is left unbounded"),
    (small("n ->", "def f(x): x = x + 1", "in_place=['x']"), "f never changes x"),
    (
        small("n -> n", "def f(x, k): return x.summ() if k else -x", "attributes={'k': [0, 1]}"),
        "line 5: AttributeError",
    ),
    (
        small("n -> n", "def f(x, k): return x * (1 // k + 1)", "attributes={'k': [1, 0]}"),
        "no call of f with k=0 is feasible",
    ),
    (small("n - n", TWICE), "line 4: the shapes need one ->"),
    (small("n, n -> n", TWICE), "the shapes are of 2 operands, but twice takes 1"),
    (small("n -> k", TWICE), "a result names 'k'"),
    (small("n -> n**2", TWICE), "'n**2' is not a length"),
    (small("n -> n", "def f(x, eps): return x"), "eps has neither a shape nor values"),
    (small("n -> n", TWICE, "dtypes=['half']"), "dtypes names 'half'"),
    (small("n -> n", TWICE, "ranges={'y': (0, 1)}"), "ranges names 'y'"),
    (small("n -> n", TWICE, "tolerance=1"), "line 4: TypeError"),
    (small("n -> n", TWICE) * 2, "line 6: twice is declared twice"),
    ("@operation\n" + TWICE, "line 4: TypeError: @operation needs the shapes"),
    ("import absent", "line 4: ModuleNotFoundError"),
    ("def (", "line 4: SyntaxError"),
    ("", "declares nothing"),
]


class Mistakes(OperationsTest):
    def test_each_names_its_file_line_and_cause(self):
        for text, saying in MISTAKES:
            with self.subTest(saying):
                errors = self.opconform("list", *self.declare(text), status=2).stderr
                self.assertRegex(errors, r"\Aopconform: ops\.py.*\n\Z")
                self.assertIn(saying, errors)

    def test_a_file_may_print_and_have_a_byte_order_mark(self):
        text = "\ufeff" + HEAD + "print('{}')\n" + small("n -> n", TWICE, "", "lambda x: x + x")
        (self.directory / "ops.py").write_bytes(text.replace("\n", "\r\n").encode())
        self.opconform("check", "numpy", "--operations=ops.py", "--quick")


if __name__ == "__main__":
    unittest.main()
