"""Hard values on each path that a kernel may have: by layout, and where a length is 1 or a whole
vector. The rows have too few of those combinations."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from golden.builder.strides import placed
from golden.call import Call
from golden.conditions.rules import Row, first_that_holds
from golden.custom.calls import Builder
from golden.custom.lengths import Shapes, shapes_with
from golden.tensor import Shape, Tensor

USUAL, VECTOR, LOOP = 3, 16, 19  # Lengths. The last is a vector and a tail.
OF_FIRST = ("whole", "spike", "large", "negative", "masked", "infinite", "nan")
OF_OTHERS = ("large", "infinite", "nan")
LAYOUTS = ("padded", "gapped", "transposed", "permuted")
SEEDS = range(12)  # Among so many, each layout has all its variants.


def _free(b: Builder) -> list[str]:
    return [name for name in b.d.lengths if name not in b.d.sizes]


def _shapes(
    b: Builder, own: Mapping[str, int], leading: Shape, trailing: Shape = ()
) -> Shapes | None:
    d = b.d
    lengths = {name: d.sizes[name][1] if name in d.sizes else USUAL for name in d.lengths}
    return shapes_with(d, leading * d.has_leading, d.usual_shaping | lengths | dict(own), trailing)


def _kinds(b: Builder) -> list[Row]:
    """Each operand in turn has hard values. Then zeros meet an infinity."""
    first, *others = (f"{o.name}.values" for o in b.d.operands)
    if b.d.is_elementwise:
        return [dict.fromkeys([first, *others], kind) for kind in ("ordinary", "large", "nan")]
    found = [{first: kind} for kind in OF_FIRST]
    for name in others:
        found += [{name: kind} for kind in OF_OTHERS]
        found += [{first: "zero", name: "infinite"}, {first: "infinite", name: "zero"}]
    return found


def _calls(b: Builder, dtype: str, s: Shapes | None, changes: Iterable[Row]) -> Iterator[Call]:
    barred = b.vocabulary.declared_infeasible()
    for seed, change in enumerate(changes) if s else ():
        assert s
        row = b.plain_row(s, dtype) | change
        if not first_that_holds(barred, row) and (call := b.call(row, s, seed)):
            yield call


def _laid_out(b: Builder, call: Call, layout: str, alignment: str, seed: int) -> Call:
    """With the same elements, so that its results need no more room."""
    arguments = dict(call.arguments)
    for name, x in call.arguments.items():
        if isinstance(x, Tensor):
            view = arguments[name] = placed(x.dtype, x.shape, layout, alignment, seed)
            view.buffer.pattern = np.full(view.buffer.length, x.dtype.nan, np.uint64)
            view.buffer.pattern[view.offsets()] = x.bits()
    places = b.conditions_of(arguments).items()
    changes = {name: each for name, each in places if name.endswith((".layout", ".alignment"))}
    return replace(call, arguments=arguments, conditions=call.conditions | changes)


def _distinct(calls: Iterable[Call]) -> Iterable[Call]:
    """By the order of the first operand's strides, and by which of them are 0."""

    def order(call: Call) -> tuple[int, ...]:
        x = next(each for each in call.arguments.values() if isinstance(each, Tensor))
        return tuple(sum(0 < other <= own for other in x.strides) for own in x.strides)

    return {order(call): call for call in calls}.values()


def by_layout(b: Builder, dtype: str, is_thorough: bool) -> Iterator[Call]:
    """Unless it is thorough, the operands are only off their alignment."""
    if b.d.is_elementwise:
        s = _shapes(b, {}, (2, 2, LOOP))
    else:
        s = _shapes(b, {_free(b)[-1]: VECTOR}, (2,) if len(b.d.lengths) > 1 else (2, USUAL))
    dense = list(_calls(b, dtype, s, _kinds(b) if is_thorough else [{}, _kinds(b)[0]]))
    yield from (_laid_out(b, call, "dense", "element", seed) for seed, call in enumerate(dense))
    if is_thorough:
        for layout, call in itertools.product(LAYOUTS, dense):
            yield from _distinct(_laid_out(b, call, layout, "64", seed) for seed in SEEDS)
        for o in b.d.operands:
            yield from _distinct(
                _calls(b, dtype, s, [{f"{o.name}.layout": "expanded"}] * len(SEEDS))
            )


def by_shape(b: Builder, dtype: str) -> Iterator[Call]:
    leading = (USUAL,) * (len(b.d.lengths) == 1)
    every = [_shapes(b, {name: n}, leading) for n in (VECTOR, 1) for name in _free(b)]
    every += [_shapes(b, {b.d.axis: VECTOR}, (), (4,))] if b.d.axis else []
    for s in every:
        yield from _calls(b, dtype, s, _kinds(b))
