"""What the rounds of faults share."""

import numpy as np


def collector(faults):
    """A decorator that files a fault in `faults`, as name: (operation, function, witness).
    `witness` gives the arguments of calls in a row, the last of which comes out wrong."""

    def fault(operation, witness):
        def add(function):
            faults[function.__name__] = operation, np.errstate(all="ignore")(function), witness
            return function

        return add

    return fault
