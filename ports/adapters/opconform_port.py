"""opconform.cpu, so that our kernels can be timed from Python as their peers are."""

import ctypes
import functools
import importlib.metadata
import os
import shlex
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from formulas import Idioms
from opconform import cpu

_AFFINE = """
int affine(const float *in, float *out, long count, void *stream, void *user)
{
    for (long i = 0; i < count; i++)
        out[i] = 3 * in[i] + 2;
    return 0;
}
"""
_TWO_GRADIENTS = {
    f"{name}_grad" for name in ("copysign", "where", "masked_fill", "index_fill", "scatter")
}

globals().update((name, getattr(cpu, name)) for name in cpu.__all__)


def setup(variant: str, options: dict[str, str], threads: int) -> str:
    if variant:
        raise ValueError(f"it has no variant {variant}")
    cpu.set_threads(threads)
    return f"opconform {importlib.metadata.version('opconform')} from Python"


@functools.cache
def _affine() -> Any:
    """The benchmark's block function, compiled for this machine as the peers' compilers do."""
    with tempfile.TemporaryDirectory() as directory:
        library = str(Path(directory, "affine.so"))
        flags = "-O3", "-march=native", "-ffp-contract=off", "-shared", "-fPIC", "-xc", "-"
        command = *shlex.split(os.environ.get("CC", "cc")), *flags, "-o", library
        subprocess.run(command, input=_AFFINE, text=True, check=True)
        function = ctypes.CDLL(library).affine
    pointer = ctypes.c_void_p
    function.argtypes = pointer, pointer, ctypes.c_int64, pointer, pointer
    return function


def idioms(operation: str, arguments: list[Any]) -> Idioms:
    kernel = getattr(cpu, operation, None)
    if operation == "apply_":
        return {"formula": lambda _, x, f: cpu.apply_(x, f.formula)}
    if kernel is None or operation.endswith("_"):
        return {}
    if operation == "apply":
        f = _affine()
        return {"out=": lambda outs, x, _: kernel(x, f, out=outs[0])}
    if operation == "astype":
        dtype = np.dtype(arguments[1])
        return {"out=": lambda outs, x, _: kernel(x, dtype, out=outs[0])}
    if operation in _TWO_GRADIENTS:  # A number has no gradient, and so no output.
        return {"out=": lambda outs, *operands: kernel(*operands, out=(*outs, None)[:2])}
    return {"out=": lambda outs, *operands: kernel(*operands, out=outs[0])}
