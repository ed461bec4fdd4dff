"""The cases of an exact operation, beside those of its covering array."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from golden.builder.strides import with_unit_strides
from golden.call import Arguments, Call
from golden.case import Case
from golden.conditions.geometry import LAUNCH_LIMIT
from golden.conditions.rules import Row
from golden.custom import enlarge
from golden.custom.declaration import MistakeError
from golden.custom.examples import examples
from golden.custom.lengths import Shapes, shapes_with
from golden.custom.shapes import LEADING
from golden.dtypes import Dtype
from golden.exact.calls import ExactBuilder
from golden.exact.sweeps import sweeps
from golden.generic.launches import LONG, LONGEST, PERIOD, repeated
from golden.generic.sequences import CUBE, WITH_UNIT_AXIS, sequences
from golden.tensor import Shape


def _shapes(
    b: ExactBuilder,
    usual: int,
    leading: Sequence[int],
    trailing: Sequence[int] = (),
    own: Mapping[str, int] | None = None,
) -> Shapes | None:
    """Lengths that are not given are `usual`, if the declaration lets them."""
    d, own = b.d, dict(own or {})
    lengths = d.usual_shaping | {name: d.sizes.get(name, [usual])[0] for name in d.lengths}
    if any(n not in d.sizes.get(name, [n]) for name, n in own.items()):
        return None
    s = shapes_with(
        d, tuple(leading) * d.has_leading, lengths | own, tuple(trailing) * bool(d.axis)
    )
    return s and replace(s, forms={n: f[0] for n, f in b.exact.forms.items() if f[0] != "tensor"})


def _shaped(b: ExactBuilder, shape: Sequence[int] = CUBE, axis: int = 1) -> Shapes | None:
    """The first operand with a ... has that shape, and lengths that it lacks are like its axis."""
    if b.d.axis:
        return _shapes(b, shape[axis], shape[:axis], shape[axis + 1 :])
    pattern = next((o.pattern for o in b.d.operands if LEADING in o.pattern), ())
    names = [each.text for each in pattern if each.text in b.d.lengths]
    split = max(0, len(shape) - len(names))
    return _shapes(b, 3, shape[:split], own=dict(zip(names, shape[split:], strict=False)))


def _plain(
    b: ExactBuilder, s: Shapes | None, dtype: Dtype, changes: Row | None = None
) -> Arguments | None:
    return b.arguments(b.plain_row(s, dtype.name) | (changes or {}), s, 0) if s else None


def _case(b: ExactBuilder, clause: str, what: str, *calls: Call, is_quick: bool = True) -> Case:
    """A bad call follows a valid one, so that refusing everything does not pass."""
    dtype = b.dtype_in(calls[0].arguments)
    if calls[0].expect == "refusal":
        twin = (plain := _plain(b, _shaped(b), dtype)) and b.valid(plain)
        if not twin:
            raise MistakeError(f"{b.d.name} raises on an example of {clause}, and on a plain call")
        calls = (twin, *calls)
    return Case(clause, dtype, what, calls, is_quick)


def _empties(b: ExactBuilder) -> Iterator[Case]:
    """Each length in turn is 0, with each value of each attribute."""
    shapes = (
        {"leading": _shapes(b, 3, (0,), (2,)), "inner": _shapes(b, 3, (2, 0))}
        if b.d.has_leading
        else {}
    )
    shapes |= {"trailing": _shapes(b, 3, (), (2, 0))} if b.d.axis else {}
    shapes |= {name: _shapes(b, 3, (2,), (2,), own={name: 0}) for name in b.d.lengths}
    v = b.vocabulary
    changes = [
        {},
        *(
            {n: word}
            for n in map(v.name_of, b.d.attributes)
            if n in b.unset
            for word in v.values[n][1:]
        ),
    ]
    for (place, s), dtype in itertools.product(shapes.items(), b.d.dtypes[::3]):
        made = (_plain(b, s, dtype, each) for each in (changes if dtype == b.d.dtypes[0] else [{}]))
        calls = [call for each in made if each and (call := b.valid(each)) and not call.relies]
        if calls:
            yield _case(b, "tensor.empty", f"no-{place}", *calls, is_quick=dtype == b.d.dtypes[0])


def _shapes_of_note(b: ExactBuilder) -> Iterator[Case]:
    """Few channels, on which kernels shuffle whole pixels; each axis of three past a launch limit;
    and strides that mean nothing."""

    def calls(dtype: Dtype, shapes: Iterable[Shape], stride: int | None = None) -> list[Call]:
        places = itertools.product(shapes, range(3 if b.d.axis else 1))
        made = filter(None, (_plain(b, _shaped(b, *each), dtype) for each in places))
        given = (each if stride is None else with_unit_strides(each, stride) for each in made)
        return [call for each in given if (call := b.valid(each)) and not call.relies]

    first = b.d.dtypes[0]
    groups = {
        ("tensor.size", "channels", t): calls(t, [(2, 35, n) for n in (2, 3, 4)])
        for t in ([] if b.is_elementwise else b.d.dtypes)
    }
    for axis in range(3):
        shape = tuple(LAUNCH_LIMIT + 2 if i == axis else 2 for i in range(3))
        groups["tensor.size", f"launch-axis-{axis}", first] = calls(first, [shape])
    odd = calls(first, WITH_UNIT_AXIS, 0) + calls(first, WITH_UNIT_AXIS, 1001)
    for (clause, what, _), own in (
        groups | {("tensor.layout", "unit-strides", first): odd}
    ).items():
        yield from [_case(b, clause, what, *own)] if own else []


def _sequences(b: ExactBuilder) -> Iterator[Case]:
    s, (dtype, *others), v = _shaped(b), b.d.dtypes, b.vocabulary
    if not s or not (base := _plain(b, s, dtype)):
        return
    groups = {f"to-{each.name}": [_plain(b, s, each)] for each in others}
    groups |= (
        {"axis": [_plain(b, _shaped(b, CUBE, each), dtype) for each in (0, 2)]} if b.d.axis else {}
    )
    for name in (each for each in map(v.name_of, b.d.attributes) if each in b.unset):
        groups[name.replace(".", "-")] = [
            _plain(b, s, dtype, {name: each}) for each in v.values[name][1:]
        ]
    for name in (name for name, forms in b.exact.forms.items() if "number" in forms):
        numbers = (2.0, 3.0, 0.0, -0.0) if dtype.is_float else (1, 0)
        groups[f"{name}-number"] = [{**base, name: each} for each in numbers]
    for what, calls in sequences(base, groups, b.call_with):
        yield _case(
            b, "tensor.stateless", what, *calls, is_quick=not what.startswith("sequence-to-")
        )


def _launches(b: ExactBuilder) -> Iterator[Case]:
    """A length along which the results do not repeat gets one call, which the model works out."""
    shapes = {"leading": _shapes(b, 2, (PERIOD,))} if b.d.has_leading else {}
    shapes |= {"trailing": _shapes(b, 2, (), (PERIOD,))} if b.d.axis else {}
    if b.d.has_leading and not (b.d.lengths or b.is_elementwise):
        shapes["rows"] = _shapes(b, 2, (PERIOD, 2))
    shapes |= {
        name: _shapes(b, 2, (), own={name: PERIOD}) for name in b.d.lengths if name not in b.d.sizes
    }
    first = b.d.dtypes[0]
    narrow = min(
        (each for each in b.d.dtypes if each.is_float == first.is_float),
        key=lambda each: each.width,
    )
    kinds = [("4M", first, LONG, 1), ("67M", narrow, LONGEST, 1)]
    kinds += [("4M-gapped", narrow, LONG, 2)] * all("gapped" in o.layouts for o in b.d.operands)
    is_first = True
    for place, s in shapes.items():
        found = False
        for size, dtype, length, step in kinds:
            small = _plain(b, s, dtype) if is_first or size != "67M" else None
            if small and (call := repeated(small, b.valid, length, step)):
                found, call = True, replace(call, conditions=b.conditions_of(call.arguments))
                yield _case(
                    b,
                    "tensor.size",
                    f"launch-{place}-{size}",
                    call,
                    is_quick=is_first and size == "4M",
                )
        is_first &= not found
        whole = s and not found and place in b.d.lengths and _shapes(b, 1, (), own={place: LONG})
        orders = {f"{name}.order": "edge" for name in b.exact.lines}
        if whole and (call := b.call(b.plain_row(whole, narrow.name) | orders, whole, 0)):
            yield _case(b, "tensor.size", f"launch-{place}-4M", call, is_quick=False)


def _far(b: ExactBuilder) -> Iterator[Case]:
    """Offsets past 2^31."""
    dtype = min(b.d.dtypes, key=lambda each: (each.width, each.name == "bool"))
    call = (plain := _plain(b, _shaped(b), dtype)) and b.valid(plain)
    for o in b.d.operands if call else ():
        if call and "padded" in o.layouts and getattr(call.arguments[o.name], "shape", ()) == CUBE:
            yield _case(
                b,
                "tensor.layout",
                f"{o.name}-past-2^31",
                enlarge.spread(call, o.name),
                is_quick=False,
            )


def directed_cases(b: ExactBuilder) -> Iterator[Case]:
    for clause, what, call, is_first in examples(b):
        yield _case(b, clause, what, call, is_quick=is_first)
    for dtype in b.d.dtypes:
        yield from (_case(b, clause, what, *calls) for clause, what, calls in sweeps(b, dtype))
    for family in _empties, _shapes_of_note, _sequences, _launches, _far:
        yield from family(b)
