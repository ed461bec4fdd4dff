"""Calls in a row that differ in one respect. They show a cache whose key leaves that out."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from golden.call import Arguments, Call, Evaluate, keeping_results
from golden.case import is_within
from golden.tensor import Tensor, dense

CUBE = (3, 3, 3)  # Every order of its axes has one shape.
WITH_UNIT_AXIS = ((3, 1, 3), (1, 3, 3), (3, 3, 1))
Groups = Mapping[str, Sequence[Arguments | None]]


def _variants(base: Arguments) -> Groups:
    """Those that follow from its tensors alone. Many are not valid."""
    cubes = {n: t for n, t in base.items() if isinstance(t, Tensor) and t.shape == CUBE}
    axes, groups = range(len(CUBE)), dict[str, list[Arguments]]()

    def cut(t: Tensor, lengths: Sequence[int]) -> Tensor:
        return dense(t.dtype, t.bits()[tuple(map(slice, lengths))].copy())

    groups["shape"] = [
        {**base, **{n: cut(t, [3 - (i == axis) for i in axes]) for n, t in cubes.items()}}
        for axis in axes
    ]
    for name, t in cubes.items():
        strides = [(1, 3, 9), (9, 1, 3), (3, 9, 1), (0, 3, 1), (9, 0, 1), (9, 3, 0)]
        groups[f"{name}-strides"] = [{**base, name: t.view(CUBE, each)} for each in strides]
        shapes = [
            [3 if (i == axis) == is_kept else 1 for i in axes]
            for is_kept in (True, False)
            for axis in axes
        ]
        if len(cubes) > 1:
            groups[f"{name}-broadcast"] = [{**base, name: cut(t, each)} for each in shapes]
        for other in (n for n in cubes if n > name and cubes[n].dtype == t.dtype):
            groups[f"{other}-is-{name}"] = [{**base, other: t}]
            groups[f"{other}-views-{name}"] = [
                {**base, other: t.view(CUBE, each)} for each in strides
            ]
    return groups


def _may_be_a_view(call: Call) -> bool:
    """Such a result rightly changes when its input's memory is used again."""
    inputs = [t.bits() for t in call.arguments.values() if isinstance(t, Tensor)]
    return any(np.isin(o.expected.bits, each).all() for o in call.outputs for each in inputs)


def sequences(
    base: Arguments, others: Groups, evaluate: Evaluate
) -> Iterator[tuple[str, list[Call]]]:
    """`others` has more groups of variants. A group's calls come between two of `base`, and one of
    them leads, since a cache may keep the first that it sees."""
    if not (first := evaluate(base)):
        return
    for name, variants in {**_variants(base), **others}.items():
        made = filter(None, map(evaluate, filter(None, variants)))
        if calls := [
            each for each in made if each.relies <= first.relies or is_within(each, "core")
        ]:
            calls = [calls[0], first, *calls, first]
            yield (
                f"sequence-{name}",
                calls if any(map(_may_be_a_view, calls)) else keeping_results(calls),
            )
