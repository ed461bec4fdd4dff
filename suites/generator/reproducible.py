"""The golden set's true values are right, and do not depend on vector code."""

import decimal
import itertools
import math
import os
import random
import subprocess
import sys
import unittest
from decimal import Decimal
from fractions import Fraction

import numpy as np

from golden import reproducible
from suites.support import SOURCE

decimal.getcontext().prec = 80
np.seterr(all="ignore")


def series(first, ratio):
    total, term, n = Decimal(0), first, 1
    while total + term != total:
        total, term, n = total + term, term * ratio(n), n + 1
    return total


def sin(x):
    return series(x, lambda n: -x * x / (2 * n * (2 * n + 1)))


def cos(x):
    return series(Decimal(1), lambda n: -x * x / (2 * n * (2 * n - 1)))


PI = series(Decimal(2), lambda n: Decimal(n) / (2 * n + 1))


def erf(x):
    return 2 / PI.sqrt() * series(x, lambda n: -x * x * (2 * n - 1) / (n * (2 * n + 1)))


def sigmoid(x):
    return 1 / (1 + (-x).exp())


# Each function's definition, and the least and the greatest x that is tried.
DEFINITIONS = {
    "exp": (Decimal.exp, -700, 700),
    "expm1": (lambda x: x.exp() - 1, -700, 700),
    "log": (Decimal.ln, 0, 1e300),
    "log1p": (lambda x: (1 + x).ln(), -1, 1e300),
    "rsqrt": (lambda x: 1 / x.sqrt(), 0, 1e300),
    "tanh": (lambda x: 2 * sigmoid(2 * x) - 1, -50, 50),
    "sin": (sin, -50, 50),
    "cos": (cos, -50, 50),
    "erf": (erf, -7, 7),
    "sigmoid": (sigmoid, -700, 700),
    "silu": (lambda x: x * sigmoid(x), -700, 700),
    "gelu": (lambda x: x * (1 + erf(x / Decimal(2).sqrt())) / 2, -9, 9),
    "gelu_tanh": (lambda x: x * sigmoid((8 / PI).sqrt() * (x + Decimal("0.044715") * x**3)), -9, 9),
}
SPECIALS = np.array([0.0, -0.0, math.inf, -math.inf, math.nan, 1, -1, 4, -4, 3, -3, 0.25, -0.25])


def inputs(low, high):
    source = random.Random(0)
    every = [source.uniform(low, high) for _ in range(100)]
    every += [math.ldexp(source.uniform(-2, 2), e) for e in [*range(-64, 10), *range(-6, 3)] * 2]
    return [x for x in every + [1 + x for x in every] if low < x < high]


class Elementary(unittest.TestCase):
    def assert_nearest(self, got, true, *about):
        self.assertLess(abs(Decimal(got) - true), Decimal(0.501 * math.ulp(got)), about)

    def test_each_is_the_nearest_float(self):
        for name, (definition, *ends) in DEFINITIONS.items():
            given = inputs(*ends)
            for x, got in zip(given, getattr(reproducible, name)(np.array(given)), strict=True):
                self.assert_nearest(got, definition(Decimal(x)), name, x)

    def test_a_power_is_the_nearest_float(self):
        for x, share in zip(inputs(0, 1000), itertools.cycle([0.001, -0.3, 0.99]), strict=False):
            y = share * 700 / (math.log(x) or 1)
            got = reproducible.power(np.array(x), np.array(y)).item()
            self.assert_nearest(got, Decimal(x) ** Decimal(y), x, y)

    def test_a_huge_angle_is_reduced_exactly(self):
        # Kahan's float64 that is nearest to a multiple of pi / 2, and Ng's example.
        got = reproducible.cos(np.array(math.ldexp(6381956970095103, 797)))
        self.assertEqual(got, -4.687165924254628e-19)
        self.assertEqual(reproducible.sin(np.array(1e22)), -0.8522008497671888)

    def test_special_values_are_those_of_c(self):
        for name in ("exp", "expm1", "log", "log1p", "tanh", "sin", "cos"):
            got, true = (getattr(each, name)(SPECIALS[:5]) for each in (reproducible, np))
            self.assertEqual(repr(got.tolist()), repr(true.tolist()), name)
        x, y = np.meshgrid(SPECIALS, SPECIALS[:-2])
        got, true = (each.power(x, y).round(9) for each in (reproducible, np))
        self.assertEqual(repr(got.tolist()), repr(true.tolist()))


class Sums(unittest.TestCase):
    def test_they_agree_with_numpy(self):
        x = np.random.default_rng(0).normal(size=(3, 70, 501))
        for name, axis in itertools.product(("sum", "mean", "var"), (None, 1, -1, (2, 0))):
            got, true = (getattr(each, name)(x, axis, keepdims=True) for each in (reproducible, np))
            np.testing.assert_allclose(got, true, 0, 1e-11)
        for a, b in (x, x[0].T), (x[0, :, 0], x), (x, x[0, 0]), (x[0, 0], x[0, 1]):
            np.testing.assert_allclose(reproducible.matmul(a, b), a @ b, 0, 1e-11)

    def test_the_layout_does_not_change_a_bit(self):
        x = np.random.default_rng(0).normal(size=(300, 301))
        other = np.asfortranarray(x)
        self.assertEqual(reproducible.sum(x, 1).tobytes(), reproducible.sum(other, 1).tobytes())
        self.assertLess(abs(reproducible.sum(x) - sum(map(Fraction, x.flat))), 1e-12)


class Manifest(unittest.TestCase):
    def test_it_is_the_same_without_vector_code(self):
        program = """if True:
            from golden import builtin, writer
            from golden.bounded.cases import cases
            for name in "pow", "logsumexp", "matmul":
                b = builtin.builders()[name]
                file = writer.CaseFile(b.description(), b.vocabulary, 3)
                for case in cases(b):
                    file.add(case)
                print(file.manifest(), end="")
        """
        core = sys.modules.get("numpy._core._multiarray_umath") or np.core._multiarray_umath
        off = " ".join(each for each in core.__cpu_dispatch__ if core.__cpu_features__[each])
        environment = os.environ | {"NPY_DISABLE_CPU_FEATURES": off}
        made = subprocess.check_output([sys.executable, "-Bc", program], env=environment, text=True)
        committed = (SOURCE / "golden/manifest-3.txt").read_text().splitlines()
        self.assertGreater(len(made.splitlines()), 3)
        self.assertEqual(set(made.splitlines()) - set(committed), set())


if __name__ == "__main__":
    unittest.main()
