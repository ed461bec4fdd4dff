"""A mock of a framework on a device, for the tests that have no GPU."""

# With device=cuda it is like PyTorch on CUDA: it refuses a negative or a bad index by an assert,
# and is of no more use. Each such loss adds a byte to the file `losses`.
ASSERTING_PORT = """
import numpy as np

state = {"device": "cpu", "lost": False}

def setup(variant, options, threads):
    state["device"] = options.get("device", "cpu")

def abs(x):
    return np.abs(x)

def is_refused(x, axis, index):
    if ((index >= 0) & (index < x.shape[axis])).all():
        return False
    if state["device"] != "cuda":
        raise IndexError("out of range")
    print(end="x", file=open("losses", "a"))
    state["lost"] = True
    return True

def index_select(x, axis, index):
    return x.copy() if is_refused(x, axis, index) else np.take(x, index, axis)

def gather(x, axis, index):
    return x.copy() if is_refused(x, axis, index) else np.take_along_axis(x, index, axis)

def synchronize():
    if state["lost"]:
        raise RuntimeError("device-side assert triggered")
"""
