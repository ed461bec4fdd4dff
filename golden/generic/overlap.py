"""Outputs that share memory with an input, or with themselves."""

from collections.abc import Iterator

from golden import layouts
from golden.call import Arguments, atomic
from golden.case import Case, bad_case, case
from golden.dtypes import BOOL, INT64, Dtype
from golden.operation import Operation, index_of
from golden.signature import DATA
from golden.sweeps import rotating
from golden.tensor import Tensor


def _whole(operation: Operation, dtype: Dtype, view: Tensor) -> Arguments:
    """Operands with the view's shape, and a result like them."""
    plain = operation.with_numbers(operation.example(dtype, view.shape))
    plain |= {"dtype": dtype} if "dtype" in plain else {}
    return operation.indexed(plain, range(view.shape[-1])[::-1]) if operation.has_index else plain


def _shared(operation: Operation, form: str) -> Iterator[Case]:
    signature = operation.signature
    is_in_place = form == signature.in_place
    names = ["dout"] if form == signature.gradient else signature.named(*DATA, "mask")[is_in_place:]
    for turn, name in enumerate(names):
        is_bool = signature.gives_bool or signature.roles.get(name) == "mask"
        dtypes = (BOOL,) if is_bool else signature.dtypes(form)
        for i in range(len(list(layouts.overlapping(BOOL)))):
            dtype = rotating(dtypes, turn + i)
            what, written, read = list(layouts.overlapping(dtype))[i]
            if operation.has_index and written.count > 5000:
                continue
            plain = {**_whole(operation, dtype, written), name: read}
            if name == "x" and signature.named("source"):  # Some of x must reach the result.
                plain = operation.with_numbers(operation.example(dtype, read.shape)) | {name: read}
            if is_in_place:
                call = operation.call(form, plain | {"x": written})
            else:
                views = [each.view for each in operation.call(form, plain).outputs]
                call = operation.call(form, plain, "", [written, *views[1:]])
            yield case("tensor.overlap", dtype, f"{name}-{what}", call)


def _own_index(operation: Operation, form: str) -> Case:
    """The output is the index too."""
    index = index_of([(7 * i + 3) % 67 for i in range(67)])
    plain = {**_whole(operation, INT64, index), "index": index}
    if form == operation.signature.in_place:
        return case("tensor.overlap", INT64, "index", operation.call(form, plain | {"x": index}))
    return case("tensor.overlap", INT64, "index", operation.call(form, plain, "", [index]))


def _self_overlapping(operation: Operation, form: str) -> Iterator[Case]:
    signature = operation.signature
    dtype = BOOL if signature.gives_bool else rotating(signature.dtypes(form), len(form))
    for what, *views in layouts.self_overlapping(dtype):
        plain = _whole(operation, dtype, views[0])
        if form == signature.in_place:
            twin, bad = (operation.call(form, {**plain, "x": view}) for view in views)
        else:
            rest = [each.view for each in operation.call(form, plain).outputs[1:]]
            twin, bad = (operation.call(form, plain, "", [view, *rest]) for view in views)
        yield bad_case("tensor.overlap", dtype, f"self-{what}", twin, atomic(bad))


def cases(operation: Operation) -> Iterator[Case]:
    for form in operation.signature.forms:
        yield from _shared(operation, form)
        yield from _self_overlapping(operation, form)
        if operation.has_index and form != operation.signature.gradient:
            yield _own_index(operation, form)
