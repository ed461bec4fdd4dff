"""The judge, on C plug-ins and Python ports that are wrong in known ways."""

import sys
import unittest

from suites.support import CommandTest, not_passed, only, sizes, verdicts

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

# Its device never recovers from a call with 33 elements.
STICKY_DEVICE = """
    #include <math.h>
    #include <opconform_port.h>
    #include <stdlib.h>
    #include <string.h>
    static int lost;
    static oc_port_result run(void *state, oc_port_call *call) {
        const DLTensor *x = call->arguments[0]->tensor, *y = call->arguments[1]->tensor;
        float *out = call->output(call, 0, x->dtype, x->ndim, x->shape)->data;
        for (int64_t i = 0; i < x->shape[0]; i++)
            out[i] = copysignf(((float *)x->data)[i], ((float *)y->data)[i]);
        lost |= x->shape[0] == 33;
        return OC_PORT_OK;
    }
    static DLDevice device(void *state) { return (DLDevice){kDLCPU, 0}; }
    static void *allocate(void *state, size_t bytes) { return malloc(bytes); }
    static void release(void *state, void *memory) { free(memory); }
    static int copy(void *state, void *to, const void *from, size_t bytes) {
        memcpy(to, from, bytes);
        return lost;
    }
    static int synchronize(void *state) { return lost; }
    const oc_port *opconform_port(void) {
        static const oc_port_memory memory = {device, allocate, release, copy, copy, synchronize};
        static const oc_port port = {.version = OC_PORT_VERSION, .run = run, .memory = &memory};
        return &port;
    }
"""


class PlugIn(CommandTest):
    def test_a_sticky_device_error_costs_one_case(self):
        port = self.compile_plugin(STICKY_DEVICE)
        _, cases = self.check(port, *only(*sizes(7, 33, 80, 255)), status=1)
        causes = [case.get("cause") for case in cases.values()]
        self.assertEqual(causes, [None, "device", None, None])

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
            "out differs in 1 of 1 elements (rule bits)",
            "first at  out[0], where x = 1.0 (0x3f800000), y = -0.0 (0x80000000)",
            "expected  -1.0 (0xbf800000)",
            "got       1.0 (0x3f800000)",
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
        ids = sizes(7, 33, 80)
        _, cases = self.check(port, *only(*ids), status=1)
        self.assertEqual([cases[size]["verdict"] for size in ids], ["pass", "crash", "pass"])

    def test_an_unusable_plug_in_is_refused(self):
        for version in ("1", "2", "7"):
            self.refuses("check", self.planted("", version), saying="rebuild it")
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
        ids = sizes(1, 7, 33, 80, 255, 1025)
        cases = self.judge(source, "--timeout=3", *only(*ids))
        got = [cases[size]["verdict"] for size in ids]
        self.assertEqual(got, ["pass", "crash", "crash", "crash", "timeout", "pass"])
        for size in ids[1:5]:
            self.assertIn("last words", cases[size]["stderr"])
        self.assertIn(" --timeout 3", cases[ids[4]]["rerun"])

    def test_an_argument_with_value_semantics_is_read_back(self):
        source = """
def from_numpy(buffer): return buffer.copy()
def make_view(buffer, shape, strides, offset):
    steps = [buffer.itemsize * stride for stride in strides]
    return np.lib.stride_tricks.as_strided(buffer[offset:], shape, steps).copy()
def index_fill(x, axis, index, value):
    out = x%s
    np.moveaxis(out, axis, 0)[index] = value
    return out.copy()
"""
        selection = [
            "--clause=tensor.untouched",
            "--filter=index_fill/*/float32/*",
            "--exclude=*/index-*",
        ]
        for case in self.judge(source % "", *selection).values():
            self.assertEqual(case["cause"], "stray")
            self.assertIn("it changed x", case["message"])
        self.write("port.py", "import numpy as np" + source % ".copy()")
        self.check("port.py", *selection)

    def test_an_error_in_a_hook_names_the_hook(self):
        for hook in ("from_numpy", "make_view", "to_numpy", "reset", "shares_memory"):
            source = f"def {hook}(*_): raise ValueError('no')\ndef apply(x, f): return f(x) + 0"
            cases = self.judge(source, "--filter=apply/exact/float32/element-dense")
            (case,) = cases.values()
            self.assertIn(f"the hook {hook}() raised ValueError", case["message"])

    def test_sharing_is_found_through_to_numpy(self):
        source = """
class Tensor:
    def __init__(self, array): self.array = array
    def __array__(self, *_, **__): raise ValueError("as bfloat16 does")
def make_view(buffer, shape, strides, offset): return Tensor(buffer.reshape(shape))
def to_numpy(tensor): return getattr(tensor, "array", tensor)
def apply(x, f): return Tensor(x.array[...])
"""
        (case,) = self.judge(source, "--filter=apply/exact/float32/element-dense").values()
        self.assertIn("shares memory", case["message"])

    def test_a_sticky_device_error_costs_one_case(self):
        source = """
lost = []
def synchronize():
    if lost: raise RuntimeError("device-side assert triggered")
def copysign(x, y):
    if x.size == 33: lost.append(True)
    return np.copysign(x, y)
"""
        failed = not_passed(self.judge(source, "--filter=copysign/size/float32/*"))
        self.assertEqual(
            {id: case["cause"] for id, case in failed.items()}, {sizes(33)[0]: "device"}
        )
        self.assertIn("device-side assert", failed[sizes(33)[0]]["message"])

    def test_unsupported_is_no_excuse_for_changing_an_input(self):
        source = """
class Unsupported(Exception): pass
def copysign(x, y):
    x[...] = 0
    raise Unsupported
"""
        (case,) = self.judge(source, *only(*sizes(7))).values()
        self.assertEqual(case["cause"], "stray")

    def test_an_error_at_the_wait_is_that_calls_refusal(self):
        source = """
pending = []
def synchronize():
    if pending: raise pending.pop()
def copysign(x, y):
    if x.size == 33: pending.append(ValueError("late"))
    return np.copysign(x, y)
"""
        failed = not_passed(self.judge(source, *only(*sizes(7, 33, 80))))
        self.assertEqual(
            {id: case["cause"] for id, case in failed.items()}, {sizes(33)[0]: "refused"}
        )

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
