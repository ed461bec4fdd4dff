"""What the benchmark times, and how it is scored. No test here depends on a kernel's speed."""

import json
import sys
import unittest

from suites.support import CommandTest

PORT_WITH_IDIOMS = """
    import time
    import numpy as np

    def negative(x): return -x

    def slowly(outputs, x):
        time.sleep(0.05)
        return -x

    def directly(outputs, x):
        with open("calls", "a") as log:
            print(x.ctypes.data, outputs[0].ctypes.data, file=log)
        return np.{}(x, out=outputs[0])

    def idioms(name, arguments): return {{"slowly": slowly, "directly": directly}}
"""


def run_of(times, ports=("cpu", "torch", "limit")):
    """From the seconds of each port on each workload."""
    rows = [
        {"workload": name, "port": port, "threads": 1, "seconds": seconds, "bytes": 2**27}
        | {"operand_bytes": {"small": 2**14, "medium": 2**20, "large": 2**26}[name.split("/")[2]]}
        for name, each in times.items()
        for port, seconds in zip(ports, each, strict=True)
    ]
    return json.dumps({"version": 1, "rows": rows})


class Bench(CommandTest):
    def bench(self, *words, status=0):
        self.opconform(
            "bench", *words, "--quick", "--json=b.json", "--python", sys.executable, status=status
        )
        return json.loads((self.directory / "b.json").read_text())

    def test_every_workload_is_verified_and_has_a_limit(self):
        run = self.bench("cpu", "--filter=*/small")
        rows = {(row["workload"], row["port"]): row for row in run["rows"]}
        names = {name for name, _ in rows}
        self.assertEqual(set(rows), {(name, port) for name in names for port in ("cpu", "limit")})
        self.assertEqual(run["untimed"], [])
        size = 16384
        for name, traffic in {
            "copysign/dense-float32": 3 * size,
            "copysign/row-broadcast": 2 * size + 256,
            "copysign/stride-2": 5 * size,
            "copysign_grad/dense-float32": 5 * size,
            "index_fill/first-axis-25pc-float32": 2 * size - size // 4 + 128,
            "index_fill_/first-axis-25pc-float32": size // 4 + 128,
            "index_fill_/last-axis-1pc-float32": 64 * 2 * 64 + 64,
            "gather/last-axis": 4 * size,
            "gather/logits": 8 * 64 + 64 + 64,
            "masked_fill/causal": size + size * 3 // 4 + 32 * 32,
        }.items():
            self.assertEqual(rows[f"{name}/small", "cpu"]["bytes"], traffic, name)

    def test_a_wrong_port_is_not_timed(self):
        port = self.write("wrong.py", "def copysign(x, y): return x")
        run = self.bench("numpy", port, "--filter=copysign/dense-float32/small", status=1)
        self.assertEqual([row["port"] for row in run["rows"]], ["numpy", "limit"])
        self.assertEqual([row["verdict"] for row in run["untimed"]], ["fail"])

    def with_idioms(self, workload, function="negative", status=0):
        port = self.write("port.py", PORT_WITH_IDIOMS.format(function))
        run = self.bench(port, f"--filter={workload}", status=status)
        return run, [tuple(line.split()) for line in self.read("calls").splitlines()]

    def test_the_fastest_idiom_is_timed(self):
        run, calls = self.with_idioms("negative/dense-float32/small")
        self.assertEqual(run["rows"][0]["idiom"], "directly")
        self.assertEqual(len(set(calls)), 1)

    def test_the_idiom_that_is_timed_is_the_one_that_is_judged(self):
        run, _ = self.with_idioms("negative/dense-float32/small", "positive", status=1)
        self.assertEqual([row["verdict"] for row in run["untimed"]], ["fail"])

    def test_a_large_call_that_touches_little_gets_other_memory_and_indices(self):
        source = """
            def index_fill_(x, axis, index, value):
                with open("calls", "a") as log:
                    print(x.ctypes.data, index[0], file=log)
                x[index] = value
                return x
        """
        workload = "--filter=index_fill_/first-axis-1pc-float32/large"
        self.opconform(
            "bench",
            self.write("port.py", source),
            workload,
            "--threads=1",
            "--python",
            sys.executable,
        )
        self.assertGreater(len(set(self.read("calls").splitlines())), 8)

    def test_a_chained_call_reads_the_result_before(self):
        _, calls = self.with_idioms("negative/chained/small")
        self.assertEqual(calls[-1], calls[-2][::-1])


class Scores(CommandTest):
    def summary(self, *run):
        self.opconform("report", self.write("b.json", run_of(*run)), "-o", "report")
        return self.read("report/index.html")

    def test_operations_weigh_alike_and_small_sizes_nothing(self):
        times = {f"index_fill{form}/a/large": (1, 8, 1) for form in ("", "_", "_grad")}
        times |= {
            "abs/a/large": (1, 0.5, 0.5),
            "abs/a/medium": (1, 8, 1),
            "abs/a/small": (1, 99, 1),
        }
        page = self.summary(times)
        self.assertIn("is 4.00× as fast as the fastest peer, and 2.00× on large", page)
        self.assertIn("behind on 1 of 5 workloads", page)

    def test_our_kernels_from_python_have_a_headline_and_are_no_peer(self):
        page = self.summary({"abs/a/large": (2, 1, 6, 1)}, ("opconform", "cpu", "torch", "limit"))
        self.assertIn("opconform is 3.00× as fast", page)
        self.assertIn("cpu is 6.00× as fast", page)

    def test_a_row_above_the_limit_is_noise(self):
        self.assertNotIn("noisy", self.summary({"abs/a/large": (1, 2, 1.04)}))
        self.assertIn("with 110% on abs/a/large", self.summary({"abs/a/large": (1, 2, 1.1)}))

    def test_a_limit_that_drifts_is_noise(self):
        times = {f"abs/{what}/large": (2, 2, 1) for what in "abc"}
        self.assertNotIn("noisy", self.summary(times))
        page = self.summary(times | {"abs/d/large": (2, 2, 1.3)})
        self.assertIn("usual time on 1 of 4 large workloads", page)


if __name__ == "__main__":
    unittest.main()
