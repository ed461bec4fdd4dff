"""Checks of what a declaration's options hold."""

import functools
import inspect
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np

from golden.custom.shapes import MistakeError
from golden.dtypes import BY_NAME, CASTABLE, Dtype

MOST_VALUES = 15


def require(is_so: object, otherwise: str) -> None:
    if not is_so:
        raise MistakeError(otherwise)


def listed(given: Any, what: str, most: float = MOST_VALUES) -> list[Any]:
    """One word stands for a list of it."""
    given = [given] if isinstance(given, str) else given
    is_list = isinstance(given, list | tuple | range | np.ndarray)
    require(is_list and len(given), f"{what} must be a list that is not empty, not {given!r}")
    require(len(given) <= most, f"{what} has {len(given)} values, and the most is {most}")
    plain = (each.item() if isinstance(each, np.generic) else each for each in given)
    return list({repr(each): each for each in plain}.values())


def among(given: Collection[Any], known: Collection[str], what: str) -> None:
    for each in given:
        require(each in known, f"{what} names {each!r}, which is not one of: {', '.join(known)}")


def keyed(given: Any, known: Collection[str], what: str) -> dict[str, Any]:
    require(given is None or isinstance(given, Mapping), f"{what} must be a dict, not {given!r}")
    among(given or (), known, what)
    return dict(given or {})


def dtypes_in(given: Any, what: str, known: Collection[Dtype] = CASTABLE) -> list[Dtype]:
    names = [str(getattr(t, "__name__", t)).removeprefix("torch.") for t in listed(given, what)]
    among(names, [dtype.name for dtype in known], what)
    return [BY_NAME[name] for name in names]


def is_whole(value: Any, least: float = -(2**63)) -> bool:
    return type(value) is int and least <= value < 2**63


def is_attribute(value: Any) -> bool:
    if isinstance(value, str):
        return bool(re.fullmatch(r"[A-Za-z][\w.+-]{0,40}", value, re.ASCII))
    if isinstance(value, list | tuple):
        return all(map(is_whole, value))
    return value is None or isinstance(value, bool | float) or is_whole(value)


@functools.cache
def _parameters(function: Callable[..., Any]) -> list[str]:
    return list(inspect.signature(function).parameters)


def called(function: Callable[..., Any], context: Mapping[str, Any]) -> Any:
    """With what its parameters name."""
    names = _parameters(function)
    if not context.keys() >= set(names):
        among(names, context, "a function in the declaration")
    return function(*(context[name] for name in names))
