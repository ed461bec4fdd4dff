"""--level core is the whole test of a port that follows other conventions."""

import unittest

from suites.support import CommandTest, not_passed, verdicts

COPYSIGN = """
import numpy as np
buffers = {}
def copysign(x, y):
    out = np.copysign(x, y)
    if np.isscalar(y) and x.dtype.kind == "f": out = out.astype(x.dtype)  # As NumPy 2 does.
    %s
    return out
def copysign_(x, y):
    np.copysign(x, y, out=x)
    %s
"""

INDEX_FILL = """
import numpy as np
def index_fill(x, axis, index, value):
    out, n = x.copy(), x.shape[axis]
    %s
    np.moveaxis(out, axis, 0)[index, ...] = value
    return out
"""


class Conventions(CommandTest):
    def broken_clauses(self, source, *words):
        self.write("port.py", source)
        failed = not_passed(self.check("port.py", *words, status=1)[1]).values()
        return {case["clause"] for case in failed if case["verdict"] != "unsupported"}

    def test_numpy_passes_with_out_as_its_in_place_form(self):
        self.write("port.py", COPYSIGN % ("", ""))
        _, cases = self.check("port.py", "--level=core", "--filter=copysign{,_}/*")
        passed = {
            (case["op"], case["clause"]) for case in cases.values() if case["verdict"] == "pass"
        }
        self.assertLessEqual(
            {("copysign", "tensor.promoted"), ("copysign_", "copysign.sign")}, passed
        )

    def test_garbage_fails_in_any_dtype_and_form(self):
        core = ("--level=core", "--filter=copysign{,_}/{promoted,sign}/{int8,float32}/*")
        for fault in (
            "if x.dtype.kind == 'i': out = np.full_like(out, 42)",
            "if x.dtype.kind == 'i': out = x.astype(np.uint8)",
            "if x.dtype.kind == 'i': out = out[:-1]",
            "if np.result_type(y) == 'f2': out[-15:] = np.where(y != y, abs(x), out)[-15:]",
        ):
            self.assertEqual(
                self.broken_clauses(COPYSIGN % (fault, ""), *core), {"tensor.promoted"}
            )
        self.assertIn("copysign.sign", self.broken_clauses(COPYSIGN % ("", "x[...] = -x"), *core))

    def test_an_in_place_call_may_promote_x(self):
        source = """
            import numpy as np
            class Tensor:
                def __init__(self, array): self.array = array
                def __array__(self, *_, **__): return self.array
            def make_view(buffer, shape, strides, offset): return Tensor(buffer)
            def copysign_(x, y):
                x.array = np.copysign(x.array, y.array)
                if x.array.dtype == "f8": x.array[-1] *= %d
        """
        words = "--filter=copysign_/promoted/float32/with-float64"
        self.write("port.py", source % 1)
        self.check("port.py", words)
        self.assertEqual(self.broken_clauses(source % -1, words), {"tensor.promoted"})

    def test_a_refusal_needs_its_twin(self):
        self.write("port.py", COPYSIGN % ("assert x.dtype == 'f4' == y.dtype", ""))
        self.check("port.py", "--filter=copysign/promoted/*")
        source = COPYSIGN % ("assert False", "")
        self.assertTrue(self.broken_clauses(source, "--filter=copysign/promoted/int8/*"))

    def test_only_cutting_an_index_to_32_bits_is_wrong(self):
        wide = "--filter=index_fill/wide/*"
        for handling in (
            "",
            "index = index % n",
            "index = index.clip(0, n - 1)",
            "index = index[abs(index) < n]",
        ):
            self.write("port.py", INDEX_FILL % handling)
            self.assertIn("pass", verdicts(self.check("port.py", wide)[1]))
        source = INDEX_FILL % "index = index.astype(np.int32)"
        self.assertEqual(self.broken_clauses(source, wide), {"index.wide"})

    def test_a_result_must_outlive_later_calls(self):
        fault = "cached = buffers.setdefault(out.shape, out); cached[...] = out; out = cached"
        words = "--filter=copysign/stateless/float32/*"
        self.assertEqual(self.broken_clauses(COPYSIGN % (fault, ""), words), {"tensor.stateless"})

    def test_a_result_is_never_an_input(self):
        for source, words in (
            (INDEX_FILL % "if not index.size: return x", "--filter=index_fill/fresh/*"),
            (COPYSIGN % ("if (out == y).all(): return y", ""), "--filter=copysign/fresh/float*"),
        ):
            self.assertEqual(self.broken_clauses(source, words), {"tensor.fresh"})

    def test_a_list_index_does_not_pass_through_float32(self):
        source = INDEX_FILL % "index = np.array(index, np.float32).astype(int)"
        self.assertTrue(self.broken_clauses(source, "--filter=index_fill/*/list-index-past-2^24"))


if __name__ == "__main__":
    unittest.main()
