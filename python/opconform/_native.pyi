from collections.abc import Callable
from typing import Any

import numpy as np

# They start empty. A number is DLPack's code + 256 * its bits.
NUMBERS: dict[np.dtype[Any], int]
DTYPES: dict[int, np.dtype[Any]]

# Whether it is the reference's, its name, what each operand takes, their labels and out's, and
# the function that converts a value that is not plain, given its position.
Form = tuple[bool, bytes, bytes, tuple[str, ...], Callable[[int, Any], Any]]

def call(form: Form, values: tuple[Any, ...], *outs: Any) -> tuple[Any, Any]:
    """The results, with None where there is none."""

def set_threads(threads: int, /) -> None: ...
def describe() -> str:
    """A line for each operation, as oc_private_describe() writes it."""
