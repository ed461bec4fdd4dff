"""Derived bounds hold random formulas that run in the dtype, and are tight where they must be."""

import math
import random
import unittest

import numpy as np

from golden import rounding
from golden.bounds import limits
from golden.bounds.interval import Precision
from golden.bounds.traced import DATA, Tracing, UndecidedError, UntraceableError
from golden.custom import values
from golden.custom.declaration import Operand
from golden.dtypes import BFLOAT16, FLOAT8_E4M3FN, FLOAT16, FLOAT32, FLOAT64, INT64

SEEDS = range(1500)
ANY = Operand("x", (), [], None, False, False, False, [])
np.seterr(all="ignore")


def nearest(dtype, x):
    return dtype.to_reals(rounding.nearest(dtype, np.asarray(x, np.float64)))


def limits_of(model, dtype, is_strict, *operands, result=None):
    t = Tracing(Precision(dtype, is_strict), 1 << 20, 1000)
    operands = [np.array(each, np.float64) for each in operands]
    traced = limits.trace(t, model, lambda: model(*(t.lift(x, DATA) for x in operands)))
    true = np.asarray(model(*operands))
    assert limits.contains(traced, true), (traced.parts, true)
    return limits.derived(
        traced, result or dtype, true if result == INT64 else nearest(result or dtype, true)
    )


class Kernel:
    """Computes as a right kernel may. Each choice is made once, by the seed."""

    def __init__(self, dtype, is_strict, seed):
        self.random, self.dtype = random.Random(seed), dtype
        self.working = FLOAT64 if dtype == FLOAT64 else FLOAT32
        self.wide = self.working if is_strict else dtype  # Of sums, and of the range.
        self.flushes = self.random.random() < 0.3

    def flushed(self, x):
        return np.where(self.flushes & (np.abs(x) < self.wide.least_normal), x * 0, x)

    def step(self, x):
        x = nearest(self.working, x)
        if self.random.random() < 0.7:
            size = np.abs(x)
            is_in_range = (size >= self.dtype.least_normal) & (size <= self.dtype.largest)
            x = np.where(is_in_range | (self.wide == self.dtype), nearest(self.dtype, x), x)
        return self.flushed(x)

    def function(self, f, *operands):
        return self.step(f(*map(self.flushed, operands)))

    def divide(self, a, b):
        if self.random.random() < 0.5:
            return self.function(np.divide, a, b)
        return self.function(np.multiply, a, self.function(np.reciprocal, b))

    def product(self, *factors):
        a, b, c = self.random.sample(factors, 3)
        return self.function(np.multiply, self.function(np.multiply, a, b), c)

    def scaled_difference(self, a, b, c):
        spread = self.function(np.subtract, *(self.function(np.multiply, x, c) for x in (a, b)))
        whole = self.function(np.multiply, self.function(np.subtract, a, b), c)
        is_usual = (
            np.isfinite(a + b + c) & (np.abs(a * b * c) > 1e-4) & (self.random.random() < 0.5)
        )
        return np.where(is_usual, spread, whole)

    def sum(self, x):
        terms = list(np.moveaxis(self.flushed(x), -1, 0))
        is_chain = self.random.random() < 0.5
        self.random.shuffle(terms)
        while len(terms) > 1:
            made = self.flushed(nearest(self.wide, terms.pop() + terms.pop()))
            terms.insert(len(terms) if is_chain else 0, made)
        return self.step(terms[0][..., None])

    def gram(self, a, b):
        a, b = map(self.flushed, np.broadcast_arrays(a, b))
        return self.sum(self.flushed(nearest(self.wide, a[:, None] * b)))[..., :1, 0]


def gram(a, b):
    a, b = (np.broadcast_to(x, np.broadcast_shapes(a.shape, b.shape)) for x in (a, b))
    return (a @ b.T)[:, :1]


def elementwise(f):
    return f.nin, f, lambda k, *x: k.function(f, *x)


def exact(count, f):
    return count, f, lambda k, *x: f(*x)


# The number of operands, the model's step, and the kernel's.
STEPS = [
    *map(elementwise, (np.add, np.subtract, np.multiply, np.add, np.multiply, np.square)),
    *map(elementwise, (np.exp, np.sqrt, np.log, np.tanh, np.sin, np.cos, np.log1p, np.expm1)),
    elementwise(np.power),
    *(exact(f.nin, f) for f in (np.maximum, np.minimum, np.negative, np.abs, np.floor, np.sign)),
    exact(3, lambda a, b, c: np.where(a > b, c, a)),
    exact(2, lambda a, b: np.where((a == b) | ~(a <= 1), b, -a)),
    exact(1, lambda a: a.max(-1, keepdims=True)),
    exact(1, lambda a: np.sort(a)),
    (2, np.divide, Kernel.divide),
    (1, lambda a: a * 0.3, lambda k, a: k.function(np.multiply, a, k.step(0.3))),
    (3, lambda a, b, c: a * b * c, Kernel.product),
    (3, lambda a, b, c: a * b + c, lambda k, *x: k.function(lambda a, b, c: a * b + c, *x)),
    (3, lambda a, b, c: (a - b) * c, Kernel.scaled_difference),
    *[(1, lambda a: a.sum(-1, keepdims=True), Kernel.sum)] * 3,
    (1, lambda a: a.mean(-1, keepdims=True), lambda k, a: k.divide(k.sum(a), k.step(a.shape[-1]))),
    *[(2, gram, Kernel.gram)] * 2,
]


def formula(source, count):
    """Each step with the places of its operands, among the three inputs and the earlier steps."""
    steps = [source.choice(STEPS) for _ in range(count)]
    return [
        (each, [2 + i, *(source.randrange(3 + i) for _ in range(each[0] - 1))])
        for i, each in enumerate(steps)
    ]


def run(steps, operands, kernel=None):
    made = list(operands)
    for (_, of_model, of_kernel), places in steps:
        given = [made[place] for place in places]
        made.append(of_kernel(kernel, *given) if kernel else of_model(*given))
    return made[-1]


class RandomFormulas(unittest.TestCase):
    def test_a_right_kernel_stays_inside(self):
        bounded = total = 0
        for seed in SEEDS:
            source = random.Random(seed)
            dtype, is_strict = source.choice((FLOAT16, BFLOAT16, FLOAT32, FLOAT64)), seed % 2 == 1
            shape = 6, source.choice((1, 2, 7, 40))
            kinds = ["ordinary"] * 8 + ["whole"] * 4 + values.kinds_of(ANY, dtype)
            operands = [
                dtype.to_reals(
                    values.elements(ANY, [-math.inf, math.inf], dtype, kind, shape, 3 * seed + i)
                )
                for i, kind in enumerate(source.choices(kinds, k=3))
            ]
            steps = formula(source, source.randint(1, 5))
            ends = limits_of(lambda *x, steps=steps: run(steps, x), dtype, is_strict, *operands)
            got = nearest(dtype, run(steps, operands, Kernel(dtype, is_strict, seed)))
            low, high = map(dtype.to_reals, ends)
            outside = ~limits.admits(dtype, ends, got)
            self.assertFalse(outside.any(), (seed, got[outside], low[outside], high[outside]))
            bounded, total = bounded + np.count_nonzero(low <= high), total + low.size
        self.assertGreater(bounded, 0.7 * total)


class Rulings(unittest.TestCase):
    def ends(self, model, dtype, is_strict, *operands):
        low, high = map(dtype.to_reals, limits_of(model, dtype, is_strict, *operands))
        pairs = zip(low.ravel().tolist(), high.ravel().tolist(), strict=True)
        return [None if a > b else (a, b) for a, b in pairs]

    def test_moves_and_maxima_are_exact(self):
        ends = self.ends(lambda x: np.maximum(x[::-1], 0), FLOAT16, False, [1.5, -3])
        self.assertEqual(ends, [(0, 0), (1.5, 1.5)])

    def test_small_whole_numbers_sum_and_multiply_exactly(self):
        self.assertEqual(self.ends(np.sum, BFLOAT16, False, np.ones(256)), [(256, 256)])
        self.assertEqual(self.ends(np.dot, FLOAT32, False, [3, -2], [5, 1]), [(13, 13)])

    def test_a_long_narrow_sum_may_stall_only_at_the_core_level(self):
        for is_strict in False, True:
            ((low, _),) = self.ends(np.sum, BFLOAT16, is_strict, np.ones(4096))
            self.assertEqual(low <= 256, not is_strict)

    def test_a_dominant_term_keeps_a_long_sum_tight(self):
        ((low, high),) = self.ends(np.sum, BFLOAT16, False, [24, *[2.0**-20] * 4096])
        self.assertTrue(23.5 < low <= high < 24.5)

    def test_tf32_passes_only_at_the_core_level(self):
        x = [1 + 2.0**-11]
        for is_strict in False, True:
            ((low, _),) = self.ends(np.dot, FLOAT32, is_strict, x, x)
            self.assertEqual(low <= 1, not is_strict)

    def test_an_overflow_leaves_no_bound(self):
        core, strict = (self.ends(lambda x: x * x / x, FLOAT16, s, [300]) for s in (False, True))
        self.assertEqual(core, [None])
        self.assertTrue(299 <= strict[0][0] <= strict[0][1] <= 301)

    def test_a_special_result_counts_only_at_the_strict_level(self):
        x = [math.inf, math.nan, 1]
        self.assertEqual(self.ends(lambda x: x + 1, FLOAT32, False, x), [None, None, (2, 2)])
        self.assertEqual(
            repr(self.ends(lambda x: x + 1, FLOAT32, True, x)),
            "[(inf, inf), (nan, nan), (2.0, 2.0)]",
        )

    def test_minus_infinity_has_no_weight(self):
        ends = self.ends(lambda x: np.exp(x - x.max()), FLOAT16, False, [-math.inf, 2])
        self.assertEqual(ends[0], (0, 0))

    def test_a_close_comparison_admits_both_branches(self):
        ends = self.ends(lambda x: np.where(x * 0.1 > 0.3, 5, x), FLOAT16, True, [3, 2])
        self.assertEqual(ends, [(3, 5), (2, 2)])

    def test_a_close_maximum_admits_both_places(self):
        ends = limits_of(
            lambda x: np.argmax(x / 3, 1), FLOAT16, True, [[0, 1, 1.001], [9, 9, 1]], result=INT64
        )
        self.assertEqual([each.tolist() for each in ends], [[1, 0], [2, 1]])
        ends = limits_of(lambda x: np.argmax(x, 1), FLOAT16, True, [[9, 9, 1]], result=INT64)
        self.assertEqual([each.tolist() for each in ends], [[0], [0]])

    def test_only_the_places_of_a_tie_are_in_doubt(self):
        x = [[3, 1, 3, 2]]
        ends = limits_of(np.argsort, FLOAT32, True, x, result=INT64)
        self.assertEqual([each.tolist() for each in ends], [[[1, 3, 0, 0]], [[1, 3, 3, 3]]])
        ends = self.ends(lambda x: np.take_along_axis(-x, np.argsort(x), 1), FLOAT32, True, x)
        self.assertEqual(ends, [(-1, -1), (-2, -2), None, None])

    def test_a_clamped_float8_is_bounded_and_rounds_to_nearest(self):
        def model(x):
            return np.clip(x / 0.01, -448, 448)

        ends = limits_of(model, FLOAT32, False, [50, 1.01], result=FLOAT8_E4M3FN)
        self.assertEqual([FLOAT8_E4M3FN.to_reals(each).tolist() for each in ends], [[448, 104]] * 2)

    def test_a_table_that_the_model_makes_has_its_error(self):
        ends = self.ends(lambda x: x * np.sin(np.arange(1, 3) * 100.1), FLOAT32, True, [1, 1])
        self.assertTrue(all(high - low > 1e-5 for low, high in ends))

    def test_what_cannot_be_followed_is_an_error(self):
        for model, name in (np.arctan, "arctan"), (np.median, "numpy.median"), (float, "leaves"):
            with self.assertRaisesRegex(UntraceableError, name):
                limits_of(model, FLOAT32, True, 1.0)
        with self.assertRaises(UndecidedError):
            limits_of(lambda x: x if x / 3 > 1 else -x, FLOAT32, True, 3.0)


# Each gives the same on traced and on plain arrays, within a bound that is narrow.
def scattered(x):
    out = np.zeros((3, 4))
    np.add.at(out, np.array([0, 2, 0]), x)
    return out


def assigned(x):
    out = np.empty_like(x)
    out[:, ::2], out[:, 1::2] = np.split(x, 2, axis=1)
    out[0] *= 2
    np.put_along_axis(out, np.argmax(x, 1, keepdims=True), 7.0, 1)
    return np.asarray(out, dtype=np.float64)


MODELS = [
    scattered,
    assigned,
    lambda x: np.einsum("ij,kj->ik", x, x) + np.tensordot(x, x, ([1], [1])) + np.inner(x, x),
    lambda x: np.outer(x, x[0]) + np.dot(x[0], x[1]) + (x[0] @ x.T).sum(),
    lambda x: x.var(1) + np.std(x, axis=1, ddof=1) + np.linalg.norm(x, axis=1),
    lambda x: np.cumsum(x, 1) + np.cumsum(x)[-1] + np.add.reduce(x) + np.maximum.reduce(x),
    lambda x: np.pad(x, 1, constant_values=3) + np.pad(x, 1, "edge"),
    lambda x: np.concatenate([x, np.ones((1, 4))]) + np.stack([x[0]] * 4).T + np.tri(4),
    lambda x: np.take_along_axis(x, np.argsort(x, 1), 1) + np.roll(np.flip(x, 0), 1, 1),
    lambda x: np.clip(np.round(x * 10), -9, 9).astype(np.int8) * 2 + x.argmin(0) + (x > 0).sum(),
    lambda x: x**2 + x**-1 + abs(x) ** 0.5 + abs(x) ** 1.7 + 2.0**x + np.exp2(x) + np.hypot(x, 1),
    lambda x: np.frompyfunc(math.erf, 1, 1)(x).astype(float) + np.logaddexp(x, 0) + np.tan(x / 9),
    lambda x: np.copysign(2.0, x) + x % 0.7 + x // 0.7 + np.isnan(x) + np.fmax(x, 0),
    lambda x: x * (x > 0).any(0) * np.all(x < 9, axis=1, keepdims=True) + x[x > 0].mean(),
    lambda x: np.lib.stride_tricks.sliding_window_view(x, 2, 1).max(-1) + np.triu(x)[:, 1:],
    lambda x: x[0] * np.bincount(x.argmax(1), minlength=4),
    lambda x: np.array([row.sum() for row in x]) + np.full(3, 0.5) + np.linspace(0, 1, 3),
]


class Functions(unittest.TestCase):
    def test_each_has_a_narrow_bound(self):
        x = np.array([[0.31, -1.27, 2.03, 0.83], [1.11, 0.47, -0.59, -2.21], [-0.9, 1.9, 0.2, 1.3]])
        x = nearest(FLOAT32, x)
        for number, model in enumerate(MODELS):
            with self.subTest(number):
                low, high = map(FLOAT32.to_reals, limits_of(model, FLOAT32, True, x))
                self.assertTrue(((low <= high) & (high - low < 0.02)).all(), (low, high))


if __name__ == "__main__":
    unittest.main()
