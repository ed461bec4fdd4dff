"""Where a clause accepts a refusal or a convention, only a higher level objects to its kind."""

import json
import sys
import unittest

from suites.support import CommandTest, not_passed, verdicts
from suites.support.devices import ASSERTING_PORT

FILL = """
import numpy as np
def index_fill(x, axis, index, value):
    if %s: raise IndexError
    out = x.copy()
    np.moveaxis(out, axis, 0)[index, ...] = value
    return out
"""

# From a vector of float16. What overflow gives is left open.
E5M2 = """
#include <opconform_port.h>
static oc_port_result run(void *state, oc_port_call *call)
{
    const DLTensor *x = call->arguments[0]->tensor;
    DLDataType e5m2 = {OC_DL_FLOAT8_E5M2, 8, 1};
    const DLTensor *out = call->output(call, 0, e5m2, x->ndim, x->shape);
    for (int64_t i = 0; i < x->shape[0]; i++) {
        unsigned h = ((uint16_t *)((char *)x->data + x->byte_offset))[i * x->strides[0]];
        unsigned size = h & 0x7fff, rounded = (size + 0x7f + (size >> 8 & 1)) >> 8;
        unsigned bits = size > 0x7c00 ? 0x7e : rounded >= 0x7c ? %s : rounded;
        ((uint8_t *)out->data + out->byte_offset)[i * out->strides[0]] = (h >> 8 & 0x80) | bits;
    }
    return OC_PORT_OK;
}
const oc_port *opconform_port(void)
{
    static const oc_port port = {.version = OC_PORT_VERSION, .run = run};
    return &port;
}
"""


class Refusals(CommandTest):
    def findings(self, port, *words):
        self.check(port, *words, status=1)
        return {each["clause"] for each in json.loads(self.read("run.json"))["findings"]}

    def test_losing_the_device_is_a_refusal_and_breaks_one_strict_clause(self):
        port, device = self.write("port.py", ASSERTING_PORT), "--port-option=device=cuda"
        bad = ("--filter=gather/{from-end,wide,bounds}/float32/*", device)
        self.assertEqual(verdicts(self.check(port, *bad, "--level=rfc")[1]), {"pass"})
        self.assertEqual(self.findings(port, *bad), {"tensor.device"})
        self.check(
            port, *bad, "--expect", self.write("known", "differs tensor.device: It asserts.")
        )

        fuzz = ("fuzz", port, "--python", sys.executable, "--filter=gather/*/float32/*", device)
        self.opconform(*fuzz, "--level=core", "--cases=100")

    def test_losing_it_in_a_call_that_may_not_be_refused_is_a_bug(self):
        port = self.write("port.py", ASSERTING_PORT.replace("index >= 0", "index > 0"))
        words = (
            "--filter=gather/select/float32/*",
            "--quick",
            "--level=core",
            "--port-option=device=cuda",
        )
        self.assertEqual(self.findings(port, *words), {"gather.select"})

    def test_index_fill_may_refuse_a_negative_index_and_no_other(self):
        words = ("--filter=index_fill/{negative,select}/float32/*", "--quick")
        port = self.write("port.py", FILL % "np.any(np.array(index) < 0)")
        self.check(port, *words, "--level=core")
        self.assertIn("index_fill.wraps", self.findings(port, *words, "--level=rfc"))
        port = self.write("port.py", FILL % "np.size(index) > 0")
        self.check(port, "--filter=index_fill/negative/float32/*", "--level=core", status=1)

    def test_diff_sees_what_a_level_tolerates(self):
        words = ("--filter=index_fill/negative/float32/*", "--exclude=*/{list,tuple}*")
        for name, refuses, level, status in (
            ("right", "False", "core", 0),
            ("core", "np.any(index < 0)", "core", 0),
            ("rfc", "np.any(index < 0)", "rfc", 1),
        ):
            self.check(
                self.write("port.py", FILL % refuses), *words, f"--level={level}", status=status
            )
            (self.directory / "run.json").rename(self.directory / name)
        self.opconform("diff", "core", "rfc")
        printed = self.opconform("diff", "right", "core", status=1).stdout
        self.assertIn("index_fill.wraps: pass -> fail", printed)

    def test_a_line_on_a_general_clause_does_not_outlive_its_cause(self):
        port = self.write("port.py", "from numpy import signbit\nDTYPES = ['float16']")
        known = ("--expect", self.write("known", "differs tensor.device: It did."), "--jobs=2")
        self.check(port, *known, "--filter=signbit/float/*")
        printed, _ = self.check(port, *known, status=1)
        self.assertIn("line 1: no case breaks tensor.device", printed)
        self.refuses("check", "cpu", "--exclude=+tensor.device", saying="is a general clause")

    def test_overflow_to_e5m2_may_saturate_and_do_nothing_else(self):
        words = ("--filter=astype/float8/float16/to-float8_e5m2",)
        self.check(self.compile_plugin(E5M2 % "0x7c"), *words)
        port = self.compile_plugin(E5M2 % "0x7b")
        self.check(port, *words, "--level=rfc")
        self.assertEqual(self.findings(port, *words), {"astype.e5m2-overflow"})
        _, cases = self.check(self.compile_plugin(E5M2 % "0x7a"), *words, "--level=core", status=1)
        self.assertIn("value", {case.get("cause") for case in not_passed(cases).values()})


if __name__ == "__main__":
    unittest.main()
