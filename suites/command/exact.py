"""Exact operations: a user's own, and the rules by which the built-in ones are judged."""

import unittest

from suites.support import CommandTest, not_passed

DECLARATION = """
    import numpy as np
    from opconform import Clause, operation

    def kernel(x, axis, floor):
        out = np.maximum(np.maximum.accumulate(x, axis), x.dtype.type(floor))
        %s
        return out

    @operation(
        "... n ... -> ... n ...", dtypes=["float32"], exact="value", lines=["x"], kernel=kernel,
        attributes={"floor": {"low": -50, "long": lambda n: -n %% 7}},
        clauses={
            "running.max": Clause("core", "The greatest so far.", examples=[([1, 3, 2], 0, 0)]),
            "running.nan": Clause("strict", "A NaN stays.", when=lambda x: x != x),
        },
    )
    def running_max(x, axis, floor):
        return np.maximum(np.maximum.accumulate(x, axis), floor)
"""


class OwnOperations(CommandTest):
    def findings(self, fault, status):
        own = self.write("own.py", DECLARATION % fault)
        _, cases = self.check("numpy", "--operations", own, "--quick", status=status)
        self.assertGreater(len(cases), 200)
        return {(each["clause"], each["level"]) for each in not_passed(cases).values()}

    def test_a_right_kernel_passes(self):
        self.assertEqual(self.findings("", 0), set())

    def test_a_failure_has_the_level_of_its_clause(self):
        found = self.findings("out = np.nan_to_num(out, posinf=np.inf, neginf=-np.inf)", 1)
        self.assertEqual(found, {("running.nan", "strict")})

    def test_mistakes_are_named(self):
        for options, saying in (
            ('forms={"y": ["number"]}', "forms is an option of exact operations only"),
            ('exact="near"', "exact names 'near'"),
            ('exact=True, forms={"y": ["list"]}', "forms names 'list'"),
            ("exact=True, prepare=lambda z: {}", "a function in the declaration names 'z'"),
            ('exact=True, clauses={"a.b": Clause("rfc", "")}', "the first clause must be a core"),
        ):
            text = "from opconform import Clause, operation\n"
            text += f'@operation("n, n -> n", {options})\ndef f(x, y): return x + y\n'
            own = self.write("own.py", text)
            self.refuses("list", "--operations", own, saying=saying)


class Rules(CommandTest):
    def failures(self, function, glob, *words, status=1):
        self.write("port.py", f"import numpy as np\nnp.seterr(all='ignore')\n{function}")
        _, cases = self.check("port.py", "--filter", glob, *words, status=status)
        return [each for each in cases.values() if each["verdict"] == "fail"]

    def test_any_tied_position_will_do_but_only_once(self):
        top_k = """
def top_k(x, k, axis):
    at = np.flip(np.argsort(x, axis, kind="stable"), axis).take(np.arange(k), axis)
    return np.take_along_axis(x, at, axis), %s
"""
        glob = "top_k/largest/float32/*"
        self.failures(top_k % "at.astype('int32')", glob, "--quick", status=0)
        first = "np.where(np.take_along_axis(x, at, axis) == 7, 1, at)"
        (found,) = self.failures(top_k % first, "top_k/largest/float32/example-1")
        self.assertIn("out1[1] is 1, which is there twice", found["message"])

    def test_zeros_may_change_places_but_not_signs(self):
        sort = "def sort(x, axis, down): return np.array(sorted(%s, reverse=down), x.dtype)"
        glob = "sort/order/float32/example-*"
        self.failures(sort % "x[::-1]", glob, status=0)
        found = self.failures(sort % "x + 0.0", glob)
        self.assertEqual([each["symptom"] for each in found], ["zero-sign"] * 2)

    def test_a_long_result_is_judged_in_the_dtype_that_the_port_chose(self):
        function = "def cumulative_sum(x, axis): return np.cumsum(x, axis, 'int32') + np.int32(%d)"
        glob = "cumulative_sum/prefix/int8/example-1"
        self.failures(function % 0, glob, status=0)
        (found,) = self.failures(function % 1, glob)
        self.assertEqual(found["element"]["expected"], "0 (0x00000000)")

    def test_a_quotient_near_the_right_one_passes_core(self):
        function = "def divide(x, y): return x * (x.dtype.type(1) / y)"
        glob = "divide/stateless/float32/sequence-shape"
        self.failures(function, glob, "--level=core", status=0)
        self.assertEqual(
            [each["breaks"] for each in self.failures(function, glob)], ["result.accuracy"]
        )

    def test_a_quotient_may_overflow_by_an_ulp_but_no_further(self):
        glob = "divide/quotient/float32/y-ordinary-numbers"
        function = "def divide(x, y): return x * (x.dtype.type(1) / x.dtype.type(y))"
        self.failures(function, glob, "--level=core", status=0)
        (found,) = self.failures(function + " / (abs(x) < 3e38)", glob)
        self.assertNotIn("breaks", found)
        self.assertIn("inf", found["element"]["got"])

    def test_a_plug_in_gets_tuples_and_words(self):
        source = """
            #include <opconform_port.h>
            #include <stdio.h>
            static oc_port_result run(void *state, oc_port_call *call)
            {
                const oc_port_argument *a = call->arguments[1], *last = call->arguments[2];
                if (a->kind == OC_PORT_TUPLE)
                    sprintf(call->message, "%d, the last %d", a->count, (int)a->integers[3]);
                else if (last->kind == OC_PORT_WORD)
                    strcpy(call->message, last->word);
                return OC_PORT_REFUSED;
            }
            const oc_port *opconform_port(void)
            {
                static const oc_port port = {OC_PORT_VERSION, 0, run};
                return &port;
            }
        """
        port = self.compile_plugin(source)
        said = {
            "pad/crop/float32/example-1": "4, the last 2",
            "searchsorted/side/float32/example-2": "right",
        }
        _, cases = self.check(port, *(f"--filter={each}" for each in said), status=1)
        for name, text in said.items():
            self.assertIn(text, cases[name]["message"])


if __name__ == "__main__":
    unittest.main()
