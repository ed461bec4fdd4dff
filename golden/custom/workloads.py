"""What `bench` times of a user's operation, or of a bounded one."""

import itertools
import math
from collections.abc import Iterator, Mapping
from typing import Any

from golden.call import Call
from golden.conditions.rules import Row
from golden.custom.calls import Builder
from golden.custom.enlarge import PERIOD, tiled, with_outer
from golden.custom.lengths import Shapes, shapes_with
from golden.custom.loading import blaming
from golden.custom.shapes import Length, MistakeError
from golden.custom.witness import passes_zeros
from golden.dtypes import BY_NAME, Dtype
from golden.tensor import Tensor
from golden.workloads.workload import Traffic, whole_lines

SIZES = {"large": 64 << 20, "medium": 1 << 20, "small": 16 << 10}  # Bytes of the largest tensor.
MOST_COST, MOST_TRACED = 1 << 27, 1 << 25


def _shapes(b: Builder, given: Mapping[str, int]) -> Shapes | None:
    lengths = b.d.usual_shaping | dict(given)
    return shapes_with(b.d, (lengths.pop("..."),) if b.d.has_leading else (), lengths)


def _growing(b: Builder) -> Iterator[Shapes]:
    """Again and again, the shortest length doubles, or takes its next size."""
    d = b.d
    lengths = {name: d.sizes.get(name, [1])[0] for name in [*d.lengths, *["..."] * d.has_leading]}
    while math.prod(lengths.values()) < 1 << 40:
        yield from filter(None, [_shapes(b, lengths)])
        longer = {
            name: more
            for name, n in lengths.items()
            if (more := next((each for each in d.sizes.get(name, [2 * n]) if each > n), 0))
        }
        if not longer:
            return
        name = min(longer, key=lengths.__getitem__)
        lengths[name] = longer[name]


def _is_tiled(b: Builder, dtype: Dtype, s: Shapes) -> bool:
    few = with_outer(b.d, s, PERIOD)
    return bool(
        few
        and few.cost < min(s.cost, MOST_TRACED / 8)
        and tiled(b, b.plain_row(s, dtype.name), s, ("core",))
    )


def _workloads(b: Builder) -> Iterator[tuple[str, str, Dtype, Shapes]]:
    """Each one's name and that of its size. A default one is left out if the model would take too
    long over it."""
    for dtype in b.d.dtypes:
        chosen = [_shapes(b, each) for each in b.d.benchmarks]
        for size in reversed(SIZES.values()) if not chosen else ():
            s = next((s for s in _growing(b) if s.size * dtype.width >= size), None)
            if s and s.cost <= MOST_COST and (s.cost <= MOST_TRACED / 8 or _is_tiled(b, dtype, s)):
                chosen += [s] * (s not in chosen)
        for s in filter(None, chosen):
            lengths = "x".join(map(str, [*s.leading, *(s.lengths[name] for name in b.d.lengths)]))
            size_name = next(
                (name for name, n in SIZES.items() if s.size * dtype.width >= n), "small"
            )
            yield f"{dtype.name}-{lengths}", size_name, dtype, s


def listed(b: Builder) -> list[dict[str, Any]]:
    with blaming(b.d.place):
        return [
            {"op": b.d.name, "what": what, "size": size, "bytes": s.size * dtype.width}
            for what, size, dtype, s in _workloads(b)
        ]


def _call(b: Builder, row: Row, s: Shapes, level: str) -> Call | None:
    if _is_tiled(b, BY_NAME[row["dtype"]], s):
        return tiled(b, row, s, (level,))
    return b.call(row, s, 0, (level,)) if s.cost <= MOST_TRACED else None


def call_of(b: Builder, what: str) -> Call:
    """It is judged at the core level. Where zeros would pass that, as for a long 16-bit sum, the
    strict bound takes its place, and if need be the last operand gets a large mean."""
    with blaming(b.d.place):
        dtype, s = next(each[2:] for each in _workloads(b) if each[0] == what)
        row, key = b.plain_row(s, dtype.name), f"{b.d.operands[-1].name}.values"
        if not (call := _call(b, row, s, "core")):
            raise MistakeError(f"the model raises on the benchmark {what}, or it is too large")
        rows = [row] + [row | {key: "offset"}] * ("offset" in b.vocabulary.values[key])
        calls = itertools.chain([call], (_call(b, each, s, "strict") for each in rows))
        return next((each for each in calls if each and not passes_zeros(each)), call)


def traffic_of(b: Builder, call: Call) -> Traffic:
    """Of a tensor that is indexed, only as many rows count as the index has elements."""
    operands = {
        o.name: (o, x) for o in b.d.operands if isinstance(x := call.arguments[o.name], Tensor)
    }
    named = {
        name: x.count
        for o, x in operands.values()
        for end in o.range or ()
        for name in (end.names if isinstance(end, Length) else ())
    }
    read = updated = 0
    for o, x in operands.values():
        shares = (
            min(1, named[each.text] / n)
            for each, n in zip(o.pattern, x.shape, strict=False)
            if each.text in named
        )
        size = whole_lines(math.ceil(x.count * x.dtype.width * math.prod(shares)))
        read, updated = (read, updated + size) if o.is_written else (read + size, updated)
    results = (each.view for each in call.outputs if each.source == "result")
    return Traffic(
        read, sum(whole_lines(each.count * each.dtype.width) for each in results), updated
    )
