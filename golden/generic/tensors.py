"""The ranks, lengths and layouts that the covering arrays leave out."""

from collections.abc import Iterator

import numpy as np

from golden import data, layouts, sweeps
from golden.call import written_through
from golden.case import Case, case
from golden.dtypes import FLOAT32, Dtype
from golden.operation import Operation
from golden.sweeps import label, rotating
from golden.tensor import Shape, Tensor, dense


def _small(operation: Operation, form: str, dtype: Dtype) -> Iterator[Case]:
    if not operation.has_index:
        yield case("tensor.zero-d", dtype, "0d", operation.call(form, operation.example(dtype, ())))
    for shape in sweeps.EMPTY_SHAPES:
        axes = range(len(shape) if operation.has_index else 1)
        calls = [operation.call(form, operation.example(dtype, shape, axis)) for axis in axes]
        yield case("tensor.empty", dtype, label(shape), *calls)
    if form == operation.signature.in_place:
        operands = operation.example(dtype)
        for what, x in (
            ("dense", operands["x"]),
            ("gapped", layouts.arrange(operands["x"], "gapped")),
        ):
            call = written_through(operation.call(form, operands | {"x": x}))
            yield case("tensor.write-through", dtype, what, call)


def _gradient_values(operation: Operation, form: str, dtype: Dtype) -> Iterator[Case]:
    """An inf or a NaN reaches the sums that have it as a term, and no other."""
    signature = operation.signature
    operands = operation.example(dtype, (9, 67))
    if signature.gathers:
        operands = operation.indexed(operands, data.below(67, 67, "repeats"), is_varied=True)
    for name in signature.named("data-or-value"):
        operands[name] = operation.example(dtype, (67,))[name]
    operands = operation.complete(form, operands)
    for what, group in (("infinite", data.infinities), ("nan", data.nans)):
        bits = operands["dout"].bits().copy()
        bits.reshape(-1)[::29] = np.resize(group(dtype), len(bits.ravel()[::29]))
        for name in signature.named("mask") if signature.keeps_shape else ():
            operands[name] = dense(operands[name].dtype, dtype.is_finite(bits).astype(np.uint64))
        call = operation.call(form, operands | {"dout": dense(dtype, bits)})
        yield case(f"{signature.plain}.grad", dtype, f"some-of-dout-{what}", call)


def _lengths(operation: Operation, form: str) -> Iterator[Case]:
    dtypes = operation.signature.dtypes(form)
    for dtype, length in sweeps.lengths(dtypes, len(form)):
        # An index is stored whole, so the long ones are left to the covering arrays.
        if length < (5000 if operation.has_index else 2**18):
            operands = operation.example(
                dtype, (2 * length - 1 if operation.has_index else length,)
            )
            yield case("tensor.size", dtype, str(length), operation.call(form, operands))
    if form == operation.signature.plain and not operation.has_index:
        dtype = operation.signature.narrowest
        call = operation.call(form, operation.example(dtype, (sweeps.HUGE,)))
        yield case("tensor.size", dtype, str(sweeps.HUGE), call)


def _arranged(tensor: Tensor, name: str, layout: str) -> Tensor:
    view = layouts.arrange(tensor, layout)
    if name == "index" and view.buffer.pattern is not None:
        gaps = np.setdiff1d(np.arange(view.buffer.length), view.offsets())
        view.buffer.pattern[gaps] = 0
    return view


def _layouts(operation: Operation, form: str) -> Iterator[Case]:
    signature = operation.signature
    usual: list[tuple[str, Shape]] = [(each, (4, 3, 9)) for each in layouts.READABLE]
    writable = {*layouts.WRITABLE, *dict(layouts.deceptive(written=True))}
    for turn, (layout, shape) in enumerate([*usual, *layouts.deceptive(written=False)]):
        dtype = rotating(signature.dtypes(form), turn)
        plain = operation.complete(form, operation.example(dtype, shape, turn % len(shape)))
        names = [
            name
            for name, each in plain.items()
            if isinstance(each, Tensor)
            and len(each.shape) == len(shape)
            and (layout in writable or (name, form) != ("x", signature.in_place))
            and (layout in writable or name != "dout" or dtype.width > 2)
        ]
        groups = {name: [name] for name in names} | ({"all": names} if len(names) > 1 else {})
        for what, group in groups.items():
            changed = {name: _arranged(plain[name], name, layout) for name in group}
            call = operation.call(form, plain | changed)
            yield case("tensor.layout", dtype, f"{what}-{layout}", call)
        if layout in writable and form != signature.in_place:
            views = [each.view for each in operation.call(form, plain).outputs]
            into = [layouts.arrange(each, layout) if each.shape else each for each in views]
            yield case(
                "tensor.layout", dtype, f"out-{layout}", operation.call(form, plain, "", into)
            )
    for turn, (what, x) in enumerate(layouts.far_apart((signature.narrowest, FLOAT32))):
        if form != signature.gradient:
            operands = operation.example(x.dtype, x.shape, turn % 2) | {"x": x}
            yield case("tensor.layout", x.dtype, what, operation.call(form, operands))


def _tiles(operation: Operation, form: str, dtype: Dtype) -> Iterator[Case]:
    """A transposed x with whole tiles, and partial ones at both edges and in the corner."""
    operands = operation.complete(form, operation.example(dtype, (75, 139)))
    x = layouts.arrange(operands["x"], "transposed")
    yield case("tensor.layout", dtype, "x-tiled", operation.call(form, operands | {"x": x}))


def cases(operation: Operation) -> Iterator[Case]:
    for form, dtype in operation.forms_and_dtypes():
        yield from _small(operation, form, dtype)
        yield from _tiles(operation, form, dtype)
        if form == operation.signature.gradient:
            yield from _gradient_values(operation, form, dtype)
    for form in operation.signature.forms:
        yield from _lengths(operation, form)
        yield from _layouts(operation, form)
