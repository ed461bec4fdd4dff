"""NumPy with the fault that the option `fault` names, as MODULE.NAME. The module's RIGHT, if it has
one, takes the place of NumPy's functions."""

import importlib
import sys
from pathlib import Path

import numpy as np

here = Path(__file__).resolve().parent
sys.path[:0] = [str(here), str(here.parents[2] / "ports/adapters")]
import numpy_port  # noqa: E402

np.seterr(all="ignore")
chosen, own = {}, {}


def setup(variant, options, threads):
    module, _, name = options["fault"].partition(".")
    own.update(getattr(importlib.import_module(module), "RIGHT", {}))
    if name:
        operation, function, *_ = importlib.import_module(module).FAULTS[name]
        chosen[operation] = function
    return "NumPy"


def has_function(name):
    return name in own or numpy_port.has_function(name)


def call_function(name, *arguments):
    def right(*given):
        return own[name](*given) if name in own else numpy_port.call_function(name, *given)

    return chosen[name](right, *arguments) if name in chosen else right(*arguments)
