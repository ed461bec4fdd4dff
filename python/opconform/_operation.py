"""The decorator only keeps what it is given. The generator checks it, and the worker calls the
kernel, so this must load in any interpreter that a port uses."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

Model = TypeVar("Model", bound=Callable[..., Any])

DECLARED: list[dict[str, Any]] = []


class Clause(NamedTuple):
    """A rule of an operation. It concerns the calls, or the elements, for which `when` is
    true. `examples` has the arguments of calls that test it, with lists for tensors."""

    level: str
    text: str
    when: Callable[..., Any] | None = None
    examples: Sequence[Sequence[Any]] = ()


def operation(
    shapes: str,
    *,
    dtypes: Sequence[str] = ("float32",),
    attributes: Mapping[str, Sequence[Any] | Mapping[str, Any]] | None = None,
    sizes: Mapping[str, Sequence[int]] | None = None,
    broadcast: bool = False,
    kernel: Callable[..., Any] | Mapping[str, Callable[..., Any]] | None = None,
    dtype_of: Mapping[str, str | Sequence[str] | Callable[..., Any]] | None = None,
    ranges: Mapping[str, tuple[float | str, float | str]] | None = None,
    indices: Mapping[str, str] | None = None,
    distinct: Sequence[str] = (),
    in_place: Sequence[str] = (),
    layouts: Sequence[str] | Mapping[str, Sequence[str]] | None = None,
    alignment: int = 1,
    requires: Callable[..., bool] | None = None,
    benchmarks: Sequence[Mapping[str, int]] = (),
    ulps: float | None = None,
    error: Mapping[str, Callable[..., Any]] | None = None,
    sweeps: Mapping[str, Sequence[float]] | None = None,
    exact: bool | str | Sequence[str] = False,
    forms: Mapping[str, Sequence[str]] | None = None,
    lines: Sequence[str] = (),
    prepare: Callable[..., Mapping[str, Any]] | None = None,
    unspecified: Callable[..., Any] | None = None,
    without: Sequence[str] = (),
    clauses: Mapping[str, Clause] | None = None,
) -> Callable[[Model], Model]:
    """Declares the operation whose NumPy model is the decorated function. It is checked with
    `opconform check PORT --operations FILE`, and the manual's operations.md explains the options.
    """
    options = dict(locals())
    caller = inspect.stack(context=0)[1]
    if callable(shapes):
        raise TypeError('@operation needs the shapes, as in @operation("... n -> ... n")')

    def declare(model: Model) -> Model:
        DECLARED.append(options | {"model": model, "place": (caller.filename, caller.lineno)})
        return model

    return declare
