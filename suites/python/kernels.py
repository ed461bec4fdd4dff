"""opconform.reference and opconform.cpu."""

import ctypes
import json
import os
import pickle
import re
import sys
import tracemalloc
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import opconform
from opconform import cpu, reference

from suites.python import COSTLY, WheelTest

# The other library starts OpenMP's threads in a parent, whose children then make a large call.
BESIDE = """
import os, signal
import numpy as np
def run_ours():
    from opconform import cpu
    x = np.arange(1 << 21, dtype=np.float32)
    assert np.array_equal(cpu.copysign(x, -1), -x)
def run_in_a_child():
    if os.fork() == 0:
        signal.alarm(60)
        run_ours()
        os._exit(0)
    assert os.wait()[1] == 0
def run_other():
    {other}
{steps}
"""
ORDERS = (
    "run_other(); run_in_a_child(); run_ours(); run_other(); run_in_a_child()",
    "run_ours(); run_in_a_child(); run_other(); run_ours(); run_in_a_child()",
    "run_other(); import opconform.cpu; run_in_a_child()",
)


IN_PYTORCH = """
import torch
from opconform import cpu
x = torch.arange(6.0, dtype=torch.bfloat16).reshape(2, 3)
out = torch.zeros(3, 2, dtype=x.dtype)
assert cpu.negative(x.T, out=out) is out and out.equal(-x.T)
cpu.index_fill_(x[:, 1:], 1, torch.tensor([0]), 9)
assert cpu.abs(x).astype(float).tolist() == x.tolist() == [[0, 9, 2], [3, 9, 5]]
"""


class Foreign:
    """An array of another library."""

    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__


class OldForeign:
    def __init__(self, array):
        self.__dlpack__ = lambda: array.__dlpack__()


class Kernels(WheelTest):
    def test_as_ports_they_pass(self):
        for backend, shard in (("reference", "1/2"), ("cpu", "2/2")):
            port = self.write("port.py", f"from opconform.{backend} import *")
            result = opconform.check(port, quick=True, edition=2, shard=shard, exclude=COSTLY)
            judged = [
                case for case in result.cases.values() if "need a gradient" not in case.message
            ]
            self.assertEqual({case.verdict for case in judged}, {"pass"}, result)
            self.assertEqual({case.operation for case in judged}, set(cpu.__all__))

    def test_every_operation_of_the_header_is_there(self):
        header = (opconform.INCLUDE_DIR / "opconform.h").read_text()
        names = re.findall(r"oc_(\w+)\(oc_context \*context, const DLTensor", header)
        names = {n.replace("inplace", "") for n in names if not re.search("blocks|broadcast", n)}
        self.assertEqual(set(cpu.__all__), names)
        self.assertLessEqual(names, set(reference.__all__))

    def test_nothing_is_copied(self):
        x, out = np.ones((512, 1024))[::-1, ::2].T, np.zeros((512, 1024))[:, ::-2]
        y = np.broadcast_to(-1.0, x.shape)
        tracemalloc.start()
        self.addCleanup(tracemalloc.stop)
        self.assertIs(cpu.copysign(x, y, out=out), out)
        self.assertIs(cpu.negative_(x=x), x)
        self.assertLess(tracemalloc.get_traced_memory()[1], x.nbytes / 10)
        self.assertEqual((out.base.sum(), x.base.sum()), (-x.size, 0))

    def test_anything_with_dlpack_is_taken_but_written_only_if_it_allows_that(self):
        x, out = np.arange(6.0).reshape(2, 3), np.zeros((3, 2))
        written = Foreign(out)
        self.assertIs(cpu.copysign(OldForeign(x.T), Foreign(-out), out=written), written)
        self.assertEqual(out.tolist(), (-x.T).tolist())
        self.assertEqual(cpu.apply(Foreign(x[1]), lambda v: v + 1).tolist(), [4, 5, 6])
        for fixed in OldForeign(out), Foreign(np.broadcast_to(out, out.shape)):
            with self.assertRaisesRegex(ValueError, "abs_: x is read-only"):
                cpu.abs_(fixed)
        self.assertEqual(out.sum(), -15)

    def test_gradients_fill_what_out_gives(self):
        x, dx, dy = np.array([1.0, -2]), np.zeros(2), np.zeros(2)
        self.assertIs(cpu.abs_grad(x, x, out=dx), dx)
        self.assertEqual(dx.tolist(), [1, 2])
        given, made = cpu.where_grad(x > 0, x, x, x, out=(dx, None))
        self.assertIs(given, dx)
        self.assertEqual((dx.tolist(), made.tolist()), ([1, 0], [0, -2]))
        self.assertIsNone(cpu.where_grad(x > 0, x, 0, x, out=(dx, dy))[1])
        with self.assertRaisesRegex(TypeError, r"out must be a pair \(dx, dy\)"):
            cpu.where_grad(x > 0, x, x, x, out=dx)

    def test_a_compiled_function_takes_blocks(self):
        pointer, counts = ctypes.POINTER(ctypes.c_double), []
        block = ctypes.CFUNCTYPE(
            ctypes.c_int, pointer, pointer, ctypes.c_int64, ctypes.c_void_p, ctypes.c_void_p
        )

        @block
        def double(values, results, count, stream, user):
            counts.append(count)
            for i in range(count):
                results[i] = 2 * values[i]
            return int(values[0] < 0)

        self.assertEqual(cpu.apply(np.arange(3.0), double).tolist(), [0, 2, 4])
        self.assertEqual(counts, [3])
        self.assertRaisesRegex(RuntimeError, "f failed", cpu.apply, -np.ones(1), double)
        self.assertRaisesRegex(ValueError, "null pointer", cpu.apply, np.ones(1), block())

    def test_f_may_return_the_element_that_it_got(self):
        for dtype in ("bool", "int8", "float16", "bfloat16", "float64"):
            x = np.array([0, 1, 1]).astype(dtype)
            self.assertEqual(cpu.apply(x, lambda each: each).tobytes(), x.tobytes())

    def test_the_benchmark_times_them_as_a_port(self):
        words = "bench", "opconform", "--quick", "--json=b.json", "--filter=*/small"
        self.run_program(sys.executable, "-m", "opconform", *words)
        run = json.loads((self.directory / "b.json").read_text())
        timed = {
            port: {row["workload"] for row in run["rows"] if row["port"] == port}
            for port in ("opconform", "limit")
        }
        self.assertEqual(timed["opconform"], timed["limit"])

    def test_no_call_keeps_or_loses_a_reference(self):
        x, index = np.ones(3), np.array([5])
        held = x, index, x.dtype
        before = list(map(sys.getrefcount, held))
        for _ in range(50):
            cpu.where_grad(x > 0, x, Foreign(x), x)
            cpu.apply(x, abs, out=x)
            self.assertRaises(ValueError, cpu.gather, x, 0, index)
            self.assertRaises(TypeError, cpu.gather, Foreign(x), None, index)
        self.assertEqual(list(map(sys.getrefcount, held)), before)

    def test_they_are_ordinary_functions(self):
        x = np.ones(1)
        self.assertIs(pickle.loads(pickle.dumps(cpu.abs)), cpu.abs)
        self.assertEqual(cpu.copysign(y=-1, x=x).tolist(), [-1])
        self.assertRaisesRegex(TypeError, "missing .* 'y'", cpu.copysign, x)
        self.assertRaisesRegex(TypeError, "unexpected .* 'out'", cpu.abs_, x, out=x)

    def test_numpy_scalars_are_numbers(self):
        x = np.ones(1, np.float32)
        for y in (np.float64(-0.0), np.int8(-1), np.dtype("bfloat16").type(-2)):
            self.assertEqual(cpu.copysign(x, y).tolist(), [-1])
        self.assertEqual(cpu.abs(np.int8(-3)).shape, ())

    def test_bad_calls_say_why(self):
        x, index = np.ones(3, np.float32), np.array([0, 7])
        masked = np.ma.array(x, mask=[0, 1, 0])
        frozen = np.broadcast_to(x, 3)
        shifted = np.zeros(13, np.uint8)[1:].view(np.float32)
        packed = np.zeros(3, "f4,u1")["f0"]
        for error, saying, function, *arguments in (
            (ValueError, r"index\[1\] = 7 is outside \[-3, 3\)", cpu.index_fill_, x, 0, index, 0),
            (ValueError, "copysign: .*broadcast", cpu.copysign, x, x[:2]),
            (ValueError, "gather: .*axis", cpu.gather, x, 1, index),
            (ValueError, "abs_: x is read-only", cpu.abs_, frozen),
            (ValueError, "abs: out is read-only", lambda: cpu.abs(x, out=frozen)),
            (ValueError, "abs: .*out", lambda: cpu.abs(x, out=x[:2])),
            (ValueError, "y is byte-swapped", cpu.copysign, x, x.astype(">f4")),
            (ValueError, "dtype is byte-swapped", cpu.astype, x, ">f4"),
            (ValueError, "x.* aligned", cpu.abs, shifted),
            (ValueError, "x is misaligned", cpu.abs, packed),
            (TypeError, "x is of object", cpu.abs, x.astype(object)),
            (TypeError, "x is of timedelta64", cpu.abs, np.zeros(1, "m8[s]")),
            (TypeError, "x must be an array, not list", cpu.abs, [1.0]),
            (TypeError, "x must be an array, not float32", cpu.abs_, x[0]),
            (TypeError, "y must be an array or a real number", cpu.copysign, x, 1j),
            (TypeError, "axis must be an int", cpu.gather, x, 0.0, index),
            (TypeError, "f must return one number", cpu.apply, x, lambda _: None),
            (TypeError, "f must return one number", cpu.apply, x, lambda _: np.complex64(1j)),
            (TypeError, "x is a masked array", cpu.abs, masked),
            (TypeError, "y is a masked array", cpu.copysign, x, masked),
            (TypeError, "out is a masked array", lambda: cpu.abs(x, out=masked)),
            (TypeError, "f is a masked array", cpu.apply, x, lambda _: np.ma.masked),
            (OverflowError, "300.* int8", cpu.apply, x.astype("i1"), lambda _: 300),
            (OverflowError, "300.* int8", cpu.apply, x.astype("i1"), lambda _: np.int64(300)),
            (OverflowError, "-1.* uint8", cpu.apply, x.astype("u1"), lambda _: np.array(-1.0)),
            (OverflowError, "axis = .* 64 bits", cpu.gather, x, 2**64, index[:1]),
            (OverflowError, "y = .* 64 bits", cpu.copysign, x, 2**63),
            (ValueError, "threads = -1 is outside", cpu.set_threads, -1),
            (MemoryError, "allocate", cpu.abs, np.broadcast_to(x[0], 2**58)),
            (ZeroDivisionError, "by zero", cpu.apply_, x, lambda _: 1 // 0),
        ):
            with self.subTest(saying), self.assertRaisesRegex(error, saying):
                function(*arguments)
        self.assertEqual(x.tolist(), [1, 1, 1])

    def test_threads_get_their_own_results_and_messages(self):
        def work(number):
            x = np.full(1 << 18, number, np.int32)
            for _ in range(10):
                self.assertTrue((cpu.negative(x) == -number).all())
                with self.assertRaisesRegex(ValueError, f"= {number} is outside"):
                    cpu.index_select(x[:1], 0, x)

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(1, 9)))

    def test_a_process_that_was_not_forked_uses_threads(self):
        source = """
            import os, numpy as np
            from opconform import cpu
            before = len(os.listdir("/proc/self/task"))
            cpu.abs(np.ones(1 << 21))
            assert len(os.listdir("/proc/self/task")) == before + 2
            cpu.set_threads(5)
            cpu.abs(np.ones(1 << 21))
            assert len(os.listdir("/proc/self/task")) == before + 4
        """
        self.python(source, env={"OMP_NUM_THREADS": "3"})

    def test_beside_an_openmp_that_takes_over_our_calls(self):
        self.write("other.c", "int n; void run(void) {\n#pragma omp parallel\nn = 1; }")
        self.run_program("gcc", "-shared", "-fPIC", "-fopenmp", "other.c", "-oother.so")
        other = "import ctypes; ctypes.CDLL('./other.so', ctypes.RTLD_GLOBAL).run()"
        # The bundled OpenMP goes by another name, and the linker would keep the two apart.
        (ours,) = Path(opconform.__file__).parents[1].glob("opconform.libs/libgomp*")
        for variables in ({}, {"LD_PRELOAD": ours.name, "LD_LIBRARY_PATH": str(ours.parent)}):
            for steps in ORDERS:
                source = BESIDE.format(other=other, steps=steps)
                self.python(source, env={"OMP_NUM_THREADS": "2", **variables})

    @unittest.skipUnless(os.environ.get("TORCH_PYTHON"), "no interpreter with PyTorch was named")
    def test_beside_pytorch(self):
        (self.directory / "opconform").symlink_to(Path(opconform.__file__).parent)
        self.run_program(os.environ["TORCH_PYTHON"], "-B", self.write("script.py", IN_PYTORCH))
        other = "import torch; assert torch.ones(1 << 22).neg().sum() == -(1 << 22)"
        for steps in ORDERS[:2]:
            script = self.write("script.py", BESIDE.format(other=other, steps=steps))
            self.run_program(os.environ["TORCH_PYTHON"], "-B", script, env={"OMP_NUM_THREADS": "2"})
