"""Lets a traced array take over a call, as it does with NumPy's own functions."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np


def traceable(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def dispatch(x: Any, *rest: Any, **options: Any) -> Any:
        if isinstance(x, np.ndarray | np.generic):
            return function(np.asarray(x), *rest, **options)
        return x.__array_function__(dispatch, (), (x, *rest), options)

    return dispatch
