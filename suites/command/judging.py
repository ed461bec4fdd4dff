"""The judge, on C plug-ins and Python ports that are wrong in known ways."""

import sys
import unittest

from suites.support import CommandTest, verdicts

ZERO = "copysign/zero/float32/minus-zero-y"

PLANTED = """
    #include <math.h>
    #include <opconform_port.h>
    static oc_port_result run(void *state, oc_port_call *call) {
        const DLTensor *x = call->arguments[0]->tensor, *y = call->arguments[1]->tensor;
        const DLTensor *out = call->output(call, 0, x->dtype, x->ndim, x->shape);
        float *xs = x->data, *ys = y->data, *outs = out->data;
        int64_t i, n = x->shape[0];
        for (i = 0; i < n; i++) outs[i] = copysignf(xs[i], ys[i]);
        %s
        return OC_PORT_OK;
    }
    const oc_port *opconform_port(void) {
        static const oc_port port = {.version = %s, .run = run};
        return &port;
    }
"""


class PlugIn(CommandTest):
    def planted(self, fault, version="OC_PORT_VERSION"):
        return self.compile_plugin(PLANTED % (fault, version))

    def test_a_right_kernel_passes(self):
        _, cases = self.check(self.planted(""), "--filter", ZERO)
        self.assertEqual(verdicts(cases), {"pass"})

    def test_a_wrong_kernel_is_explained(self):
        port = self.planted(
            "for (i = 0; i < n; i++) outs[i] = ys[i] < 0 ? -fabsf(xs[i]) : fabsf(xs[i]);"
        )
        printed = self.opconform("check", port, "--filter", ZERO, status=1).stdout
        for line in (
            "copysign.zero (core)",
            "y = +0 counts as positive and y = -0 as negative.",
            f"fail: {ZERO}",
            "out differs in 6 of 6 elements (rule bits)",
            "first at  out[0], where x = 0.0 (0x00000000), y = -0.0 (0x80000000)",
            "expected  -0.0 (0x80000000)",
            "got       0.0 (0x00000000)",
            f"rerun     opconform check ./port.so --filter {ZERO}",
        ):
            self.assertIn(line, printed)
        self.assertRegex(printed, r"copysign +core +0 +1\n")

    def test_other_faults_are_named(self):
        for fault, message in {
            "outs[n] = 0;": "wrote past the end of the buffer of out",
            "outs[-3] = 0;": "wrote 12 bytes before the buffer of out",
            "ys[2] = 1;": "changed element 2 in the buffer of y",
            "call->output(call, 0, x->dtype, 0, 0);": "out is float32[], but must be float32[6]",
            "call->output(call, 1, x->dtype, 0, 0);": "a result too many",
            "return OC_PORT_BROKEN;": "could not make the call",
            "return 9;": "no oc_port_result",
        }.items():
            with self.subTest(fault):
                _, cases = self.check(self.planted(fault), "--filter", ZERO, status=1)
                self.assertIn(message, cases[ZERO]["message"])

    def test_a_crash_costs_one_case(self):
        port = self.planted("if (n == 33) *(volatile int *)0 = 0;")
        sizes = [f"copysign/size/float32/{n}" for n in (7, 33, 80)]
        _, cases = self.check(port, *(f"--filter={size}" for size in sizes), status=1)
        self.assertEqual([cases[size]["verdict"] for size in sizes], ["pass", "crash", "pass"])

    def test_an_unusable_plug_in_is_refused(self):
        self.refuses(
            "check", self.planted("", version="7"), saying="version 7 of the port interface"
        )
        self.refuses("check", self.compile_plugin("int other;"), saying="function opconform_port")
        self.refuses("check", "./absent.so", saying="No such file")
        self.refuses("check", self.write("text.so", "text"), saying="cannot load")
        self.refuses("check", "abacus", saying="no such port")


class PythonPort(CommandTest):
    def judge(self, source, *selection):
        self.write("port.py", "import numpy as np\n")
        with (self.directory / "port.py").open("a") as port:
            port.write(source)
        return self.check("port.py", *selection, status=1)[1]

    def test_doing_nothing_earns_nothing(self):
        for body in (
            "raise ValueError",
            "return x",
            "return np.zeros_like(x)",
            "return None",
            "return (np.copysign(x, y),)",
        ):
            with self.subTest(body):
                selection = [
                    "--filter=copysign/*/float32/*refuses*",
                    "--filter=copysign/untouched/float32/*",
                ]
                cases = self.judge(f"def copysign(x, y): {body}", *selection)
                self.assertEqual(verdicts(cases), {"fail"})

    def test_a_run_with_nothing_supported_fails(self):
        for source in (
            "",
            "class Unsupported(Exception): pass\ndef copysign(x, y): raise Unsupported",
        ):
            self.assertEqual(verdicts(self.judge(source, "--filter", ZERO)), {"unsupported"})

    def test_stray_writes_are_caught(self):
        beyond = "np.lib.stride_tricks.as_strided(x, [7], x.strides)[6] = 1"
        for damage, message in ((beyond, "past the end"), ("y[0] = 1", "buffer of y")):
            source = f"def copysign(x, y):\n out = np.copysign(x, y)\n {damage}\n return out"
            self.assertIn(message, self.judge(source, "--filter", ZERO)[ZERO]["message"])

    def test_a_failing_hook_is_no_refusal(self):
        source = "def from_numpy(buffer): raise ValueError('no')\ndef copysign(x, y): pass"
        case = self.judge(source, "--filter", ZERO)[ZERO]
        self.assertEqual((case["cause"], case["exception"]["type"]), ("port", "ValueError"))

    def test_a_refusal_gives_its_line(self):
        case = self.judge("def copysign(x, y):\n return helper(x)", "--filter", ZERO)[ZERO]
        self.assertIn("NameError: name 'helper' is not defined (line 3)", case["message"])

    def test_every_ending_costs_one_case(self):
        source = """
import os, sys
def copysign(x, y):
    print("chatter" * 20000)
    print("last words", file=sys.stderr)
    if x.size == 7: os.abort()
    if x.size == 33: sys.exit(0)
    if x.size == 80: os._exit(0)
    while x.size == 255: pass
    return np.copysign(x, y)
"""
        sizes = [f"copysign/size/float32/{n}" for n in (1, 7, 33, 80, 255, 1025)]
        cases = self.judge(source, "--timeout=3", *(f"--filter={size}" for size in sizes))
        got = [cases[size]["verdict"] for size in sizes]
        self.assertEqual(got, ["pass", "crash", "crash", "crash", "timeout", "pass"])
        for size in sizes[1:5]:
            self.assertIn("last words", cases[size]["stderr"])
        self.assertIn(" --timeout 3", cases[sizes[4]]["rerun"])

    def test_a_death_after_the_answer_costs_no_other_case(self):
        source = """
import os
class Result(np.ndarray):
    def __del__(self):
        if self.size == 33 and self.base is not None: os.abort()
def copysign(x, y):
    out = np.copysign(x, y).view(Result)
    if x.size == 80:
        write = os.write
        os.write = lambda *arguments: (write(*arguments), os.abort())
    return out
"""
        sizes = [f"copysign/size/float32/{n}" for n in (7, 33, 80, 255, 1025)]
        cases = self.judge(source, *(f"--filter={size}" for size in sizes))
        self.assertEqual([cases[sizes[i]]["verdict"] for i in (0, 3, 4)], ["pass"] * 3)

    def test_damage_is_blamed_on_its_cause(self):
        source = """
import sys
%s
spoiled = []
def copysign(x, y):
    out = x if spoiled else np.copysign(x, y)
    if x.size == 33: spoiled.append(True)
    return out
"""
        sizes = [f"copysign/size/float32/{n}" for n in (1, 7, 33, 80, 255)]
        # A port that has imported a framework is confirmed in bulk.
        for preamble in ("", "sys.modules['jax'] = sys"):
            cases = self.judge(source % preamble, *(f"--filter={size}" for size in sizes))
            self.assertEqual(
                [each for each in sizes if cases[each]["verdict"] != "pass"], [sizes[2]]
            )
            self.assertIn(
                f"spoils a later case, which passes alone: {sizes[3]}", cases[sizes[2]]["message"]
            )

    def test_a_bad_call_that_is_let_through_spoils_no_other_verdict(self):
        source = """
import os, sys
%s
damaged = []
def index_fill(x, axis, index, value):
    out = x.copy()
    try:
        np.moveaxis(out, axis, 0)[index] = value
    except IndexError:
        damaged.append(True)
        return out
    if damaged: %s
    return out
"""
        selection = ["--filter=index_fill/bounds/float32/*", "--filter=index_fill/size/float32/*"]
        for preamble in ("", "sys.modules['jax'] = sys"):
            for symptom in ("return x", "os.abort()"):
                cases = self.judge(source % (preamble, symptom), *selection)
                self.assertEqual(
                    {(case["clause"], case.get("cause")) for case in cases.values()},
                    {("index_fill.bounds", "accepted"), ("tensor.size", None)},
                )

    def test_a_bad_call_is_no_excuse_for_damage_by_a_valid_one(self):
        source = """
import sys
sys.modules['jax'] = sys
spoiled = []
def index_fill(x, axis, index, value):
    out = x.copy()
    if not spoiled:
        np.moveaxis(out, axis, 0)[index[abs(index) < x.shape[axis]]] = value
    if x.shape[axis] == 33: spoiled.append(True)
    return out
"""
        names = ("untouched/float32/index-n", "size/float32/axis-33", "size/float32/axis-255")
        cases = self.judge(source, *(f"--filter=index_fill/{name}" for name in names))
        self.assertEqual(cases[f"index_fill/{names[1]}"]["cause"], "state")

    def test_a_port_that_cannot_load_gets_one_line(self):
        python = ["--python", sys.executable]
        self.refuses("check", self.write("a.py", "def f(:"), *python, saying="SyntaxError")
        self.refuses("check", self.write("b.py", "\n1 / 0"), *python, saying="(line 2)")
        typo = self.write("d.py", "DTYPES = ['bool', 'bfloat16', 'flaot64']")
        self.refuses("check", typo, *python, saying="not 'flaot64'")
        missing = self.write("c.py", "import absent_framework")
        self.refuses("check", missing, *python, saying="lacks absent_framework", status=77)
        self.refuses(
            "check", missing, "--python", "/absent/python", saying="cannot run /absent/python"
        )
        self.refuses("check", "absent.py", saying="No such file")
        self.refuses("check", "numpy:fast", *python, saying="no variant fast")


if __name__ == "__main__":
    unittest.main()
