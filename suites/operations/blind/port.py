"""A port with one of the faulty kernels: --port-option fault=NAME."""

from faults import FAULTS


def setup(variant, options, threads):
    operation, kernel = FAULTS[options["fault"]]
    globals()[operation] = kernel
    return options["fault"]
