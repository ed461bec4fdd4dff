"""The adapters on mocks of devices: the real framework, with the calls to a device replaced.

python devices.py CLASS, in the framework's environment
"""

import importlib
import os
import sys
import unittest
from pathlib import Path
from unittest import mock

import numpy as np

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "ports/adapters"))


def without_float64(function):
    def refusing(tensor, *rest, **named):
        if "float64" in str(tensor.dtype):
            raise TypeError("this device has no float64")
        return function(tensor, *rest, **named)

    return refusing


class AdapterTest(unittest.TestCase):
    def setUp(self):
        self.port = importlib.import_module(f"{type(self).__name__}_port".lower())
        self.addCleanup(mock.patch.stopall)

    def assert_lacks_float64(self, device):
        self.port.setup("", {"device": device}, 1)
        self.assertNotIn("float64", self.port.DTYPES)
        self.assertLessEqual({"bool", "int64", "bfloat16", "float32"}, set(self.port.DTYPES))


class Torch(AdapterTest):
    def test_it_asks_the_device_for_its_dtypes(self):
        mock.patch("torch.Tensor.to", without_float64(self.port.torch.Tensor.to)).start()
        self.assert_lacks_float64("meta")

    def test_it_waits_for_its_own_device(self):
        wait = mock.patch("torch.accelerator.synchronize").start()
        self.port.setup("", {"device": "meta:1"}, 1)
        self.port.synchronize()
        wait.assert_called_once_with("meta:1")


class Paddle(AdapterTest):
    def test_it_asks_the_device_for_its_dtypes(self):
        mock.patch("paddle.set_device").start()
        mock.patch("paddle.to_tensor", without_float64(self.port.paddle.to_tensor)).start()
        self.assert_lacks_float64("cuda")

    def test_no_cpu_kernel_stands_in(self):
        flag = "FLAGS_enable_api_kernel_fallback"
        self.port.paddle.set_flags({flag: True})
        self.port.setup("", {}, 1)
        self.assertEqual(self.port.paddle.get_flags(flag), {flag: False})


class Jax(AdapterTest):
    """Its platform `cuda` is two devices on the CPU."""

    def setUp(self):
        os.environ["XLA_FLAGS"] = "--xla_force_host_platform_device_count=2"
        os.environ.pop("XLA_PYTHON_CLIENT_PREALLOCATE", None)
        super().setUp()
        update = self.port.jax.config.update

        def on_the_cpu(name, value):
            update(name, "cpu" if (name, value) == ("jax_platforms", "cuda") else value)

        mock.patch("jax.config.update", on_the_cpu).start()

    def test_it_asks_the_device_for_its_dtypes(self):
        mock.patch("jax.device_put", without_float64(self.port.jax.device_put)).start()
        self.assert_lacks_float64("cuda")

    def test_it_takes_the_numbered_device_and_leaves_its_memory_to_others(self):
        self.port.setup("", {"device": "cuda:1"}, 1)
        self.assertEqual(self.port.make_view(np.ones(2), [2], [1], 0).device.id, 1)
        self.assertEqual(os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"], "false")
        self.assertRaises(self.port.Unsupported, self.port.setup, "", {"device": "cuda:2"}, 1)

    def test_it_notices_that_the_device_is_lost(self):
        self.port.setup("", {"device": "cuda"}, 1)
        self.port.synchronize()
        mock.patch("jax.device_put", side_effect=RuntimeError("illegal address")).start()
        self.assertRaises(RuntimeError, self.port.synchronize)


class Mlx(AdapterTest):
    def test_it_asks_the_device_for_its_dtypes(self):
        mock.patch("mlx.core.is_available").start()
        mock.patch("mlx.core.set_default_device").start()
        mock.patch("mlx.core.eval", without_float64(self.port.mx.eval)).start()
        self.assert_lacks_float64("gpu")


class Tinygrad(AdapterTest):
    def test_it_asks_the_device_for_its_dtypes(self):
        renderer = type(self.port.Device["CPU"].renderer)
        mock.patch.object(renderer, "supported_dtypes", return_value=set()).start()
        self.assert_lacks_float64("cpu")


if __name__ == "__main__":
    unittest.main()
