"""opconform.cases()."""

import contextlib
from collections import Counter
from unittest import mock

import numpy as np
import opconform

from suites.python import COSTLY, WheelTest


def bits(array):
    return array.view(f"u{array.itemsize}")


def agree(got, output):
    """By the output's rule, as a harness of one's own would compare."""
    if (got.dtype, got.shape) != (output.expected.dtype, output.expected.shape):
        return False
    same = bits(got) == bits(output.expected)
    if output.rule == "bits":
        return same.all()
    got, expected = got.astype(float), output.expected.astype(float)
    nans = np.isnan(got) & np.isnan(expected)
    if output.rule == "signed":
        return (same | (nans & (np.signbit(got) == np.signbit(expected)))).all()
    if output.rule == "sum":
        high, low, bound = np.moveaxis(output.tolerances, -1, 0)
        same |= abs(got - high - low) <= bound
    return (same | nans | (got == expected)).all()


class Cases(WheelTest):
    def make(self, case, call, seen):
        function = getattr(opconform.cpu, case.operation)
        seen[call.expect] += 1
        if call.expect != "result":
            refused = contextlib.suppress if call.expect == "harmless" else self.assertRaises
            with refused(Exception):
                function(*call.arguments.values())
            return
        try:
            returned = function(*call.arguments.values())
        except ValueError:
            self.assertTrue(call.may_refuse, case.id)
            return
        results = iter(returned if isinstance(returned, tuple) else (returned,))
        for output in call.outputs:
            got = next(results) if output.source == "result" else output.place
            self.assertTrue(agree(got, output), case.id)
            seen.update([output.rule, *["others"] * len(output.others), *output.by_dtype])

    def test_the_cpu_kernels_give_what_the_quick_cases_expect(self):
        seen, ids = Counter(), set()
        with np.errstate(all="ignore"):
            for case in opconform.cases(quick=True, exclude=COSTLY, edition=2):
                ids.add(case.id)
                for call in case.calls() if "destinations" not in case.needs else ():
                    if not call.needs_grad:
                        self.make(case, call, seen)
        listed = self.opconform(
            "list", "--quick", "--edition=2", *(f"--exclude={e}" for e in COSTLY)
        ).stdout.splitlines()
        self.assertEqual(ids, {line.split()[0] for line in listed})
        kinds = {
            "result",
            "refusal",
            "failure",
            "harmless",
            "bits",
            "signed",
            "value",
            "sum",
            "int8",
        }
        self.assertLessEqual(kinds, set(seen))

    def test_long_results_of_the_exact_operations_are_spelled_out(self):
        for name, function in (("add", np.add), ("flip", np.flip)):
            sizes = []
            for case in opconform.cases(f"{name}/*/int32/*", level="core", quick=True):
                call = next(case.calls())
                if call.expect == "result" and case.needs == ():
                    (output,) = call.outputs
                    self.assertTrue(agree(function(*call.arguments.values()), output), case.id)
                    sizes.append(output.expected.size)
            self.assertGreater(max(sizes), 256)

    def test_a_bounded_result_has_its_limits(self):
        (case,) = opconform.cases("tanh/bound/float32/sweep")
        call = next(case.calls())
        got, limits = np.tanh(call.arguments["x"]), call.outputs[0].limits
        self.assertTrue(((limits["core_low"] <= got) & (got <= limits["core_high"])).all())
        self.assertTrue((limits["core_low"] < limits["strict_low"]).any())

    def test_a_digest_is_not_taken_on_trust(self):
        case = next(
            case
            for case in opconform.cases("negative/*/int32/*", level="core", quick=True)
            if case.needs == () and next(case.calls()).outputs[0].place.size > 256
        )
        with (
            mock.patch("opconform._cases.reference_results", lambda _, given: [abs(given["x"])]),
            self.assertRaisesRegex(RuntimeError, "does not give the stored digest"),
        ):
            next(case.calls())

    def test_each_pass_over_the_calls_has_new_arrays(self):
        (case,) = opconform.cases("copysign_/size/float32/33")
        next(case.calls()).arguments["x"][...] = 0
        self.assertTrue(next(case.calls()).arguments["x"].any())

    def test_levels_are_those_of_the_edition(self):
        id = "copysign/scalar/float32/true"
        levels = [case.level for edition in (1, 2) for case in opconform.cases(id, edition=edition)]
        self.assertEqual(levels, ["core", "rfc"])

    def test_holes_take_no_memory_and_large_cases_are_left_out_aloud(self):
        seen = Counter()
        with self.assertWarnsRegex(UserWarning, r"left out \d+ cases that need more than 1024 MiB"):
            for case in opconform.cases("abs*2^31*"):
                for call in case.calls() if not case.needs else ():
                    self.make(case, call, seen)
        self.assertGreater(seen["result"], 0)

    def test_a_filter_that_matches_nothing_raises_at_once(self):
        with self.assertRaisesRegex(opconform.CommandError, "no case matches"):
            opconform.cases("fft/*")
