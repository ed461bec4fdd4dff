"""Bounded operations: the rules by which the built-in ones are judged, and the options that they
share with a user's own."""

import json
import sys
import unittest

from suites.support import CommandTest, not_passed

WRONG, LESS_ACCURATE = "wrong", "less accurate"


def outcome(cases):
    found = {each.get("breaks") for each in not_passed(cases).values()}
    return WRONG if None in found else LESS_ACCURATE if found == {"result.accuracy"} else None


class Rules(CommandTest):
    def assert_outcome(self, expected, glob, function):
        self.write("port.py", f"import numpy as np\nnp.seterr(all='ignore')\n{function}")
        _, cases = self.check("port.py", "--filter", glob, status=int(bool(expected)))
        self.assertEqual(outcome(cases), expected, function)

    def assert_exp(self, expected, formula, dtype="float32"):
        """y is the true result."""
        body = f"y = np.exp(x.astype(np.longdouble)); return ({formula}).astype(x.dtype)"
        self.assert_outcome(expected, f"exp/*/{dtype}/sweep", f"def exp(x): {body}")

    def test_an_error_has_the_level_of_the_bound_that_it_passes(self):
        for dtype, eps in ("float32", 2**-23), ("float64", 2**-52):
            for ulps, expected in (1, None), (5, LESS_ACCURATE), (40, WRONG):
                self.assert_exp(expected, f"np.where(x == 1, y * (1 + {ulps * eps}), y)", dtype)

    def test_every_16_bit_input_is_tried(self):
        self.assert_exp(WRONG, "np.where(x.view('u2') == 0x4321, y * 1.01, y)", "float16")

    def test_flushing_is_only_less_accurate(self):
        self.assert_exp(LESS_ACCURATE, "np.where(y < 2.0**-126, 0, y)")
        flushing = "def log(x): return np.log(np.where(abs(x) < 2.0**-126, x * 0, x), dtype='f8')"
        self.assert_outcome(LESS_ACCURATE, "log/*/float32/sweep", f"{flushing}.astype('f4')")

    def test_a_result_is_finite_just_where_the_true_one_is(self):
        self.assert_exp(WRONG, "np.where(x > 88.7228, np.inf, y)")
        self.assert_exp(WRONG, "np.where(np.isinf(x), y, np.minimum(y, np.finfo('f4').max))")

    def test_special_values_are_exact(self):
        self.assert_exp(WRONG, "np.where(x == 0, 1 + 2.0**-23, y)")
        for zero, expected in ("* 1", None), ("+ 0", WRONG):
            function = f"def tanh(x): return np.tanh(x {zero})"
            self.assert_outcome(expected, "tanh/special/float32/sweep", function)

    def test_small_integers_are_exact(self):
        for formula, expected in ("x @ y", None), ("x @ y * np.float32(1 + 2**-23)", WRONG):
            function = f"def matmul(x, y): return {formula}"
            self.assert_outcome(expected, "matmul/exact/float32/*", function)

    def test_a_variance_in_one_pass_is_only_less_accurate(self):
        function = """if True:
            def var(x, axis, correction):
                n = x.size // max(x.sum(axis).size, 1)
                spread = np.maximum((x * x).mean(axis) - x.mean(axis) ** 2, 0)
                return np.asarray(spread * (n / (n - correction)), x.dtype)
        """
        self.assert_outcome(LESS_ACCURATE, "var/bound/float32/*", function)

    def test_a_softmax_that_swallows_a_nan_is_wrong(self):
        function = """if True:
            def softmax(x, axis):
                weights = np.exp(x - x.max(axis, keepdims=True))
                return %s(weights / weights.sum(axis, keepdims=True))
        """
        self.assert_outcome(None, "softmax/nan/float32/example-*", function % "")
        self.assert_outcome(WRONG, "softmax/nan/float32/example-*", function % "np.nan_to_num")

    def test_fuzz_draws_calls_that_the_reference_passes(self):
        names = "{gelu,pow,var,log_softmax,layer_norm,matmul,conv2d,avg_pool2d,attention}/*"
        self.opconform("fuzz", "reference", "--filter", names, "--seed=1", "--cases=200")

    def test_bench_takes_them_only_by_name_and_judges_them_first(self):
        self.write("right.py", "def mean(x, axis, keepdims): return x.mean(axis)")
        self.write("zeros.py", "def mean(x, axis, keepdims): return x.mean(axis) * 0")
        words = ("bench", "--python", sys.executable, "--quick", "--dry-run", "--json=run.json")
        self.opconform(*words, "right.py", "zeros.py", "--filter=mean/float16-8x*", status=1)
        untimed = json.loads(self.read("run.json"))["untimed"]
        found = {row["port"]: (row["workload"], row["verdict"]) for row in untimed}
        name = "mean/float16-8x32000/small"
        self.assertEqual((found["right.py"], found["zeros.py"]), ((name, "pass"), (name, "fail")))
        self.refuses(*words, "right.py", "--filter=*/float16-8x*", saying="no workload")


OWN = """
    import numpy as np
    from opconform import Clause, operation
    np.seterr(all="ignore")

    def kernel(x):
        out = np.arctan(x.astype(float))
        return np.asarray(%s).astype(x.dtype)

    @operation(
        "... -> ...", dtypes=["float32"], kernel=kernel, layouts=["dense"], alignment=64,
        error={"core": lambda out: 1e-3 * abs(out), "strict": lambda out: 1e-6 * abs(out)},
        sweeps={"x": [0.4375]}, without=["x.values=spike,equal,offset,negative,masked"],
        clauses={
            "angle.near": Clause("core", "It is near.", examples=[([12345],)]),
            "angle.zero": Clause("core", "A zero stays.", when=lambda x: x == 0),
        },
    )
    def angle(x):
        return np.arctan(x)
"""


class OwnOperations(CommandTest):
    def failures(self, formula, status=1):
        own = self.write("own.py", OWN % formula)
        words = ("--operations", own, "--quick", "--filter=*-{sweep,example}-*")
        _, cases = self.check("numpy", *words, status=status)
        self.assertEqual(len(cases), 3)
        return {(each["clause"], each.get("breaks")) for each in not_passed(cases).values()}

    def test_a_right_kernel_passes(self):
        self.assertEqual(self.failures("out", status=0), set())

    def test_edges_and_examples_are_tried_against_both_bounds(self):
        found = self.failures("out * np.where(x == -0.4375, 1.01, 1)")
        self.assertEqual(found, {("angle.near", None)})
        found = self.failures("out * np.where(x == 12345, 1.0001, 1)")
        self.assertEqual(found, {("angle.near", "result.accuracy")})

    def test_a_core_clause_makes_its_elements_exact(self):
        self.assertEqual(self.failures("out + 0"), {("angle.zero", None)})

    def test_mistakes_are_named(self):
        both = 'error={"core": lambda: 1, "strict": lambda: 1}'
        for options, saying in (
            ('error={"core": lambda: 1}', "error needs a function for core and for strict"),
            (f"ulps=1, {both}", "give either ulps or error"),
            (f"exact=True, {both}", "error is no option of an exact operation"),
            ('sweeps={"n": [4]}', "sweeps names 'n', which is not one of: x, y"),
            ('sweeps={"x": [4]}', "sweeps must name all operands"),
            ('sweeps={"x": [4], "y": []}', "the sweep of y must be a list that is not empty"),
        ):
            text = "from opconform import operation\n"
            text += f'@operation("..., ... -> ...", {options})\ndef f(x, y): return x + y\n'
            self.refuses("list", "--operations", self.write("own.py", text), saying=saying)


if __name__ == "__main__":
    unittest.main()
