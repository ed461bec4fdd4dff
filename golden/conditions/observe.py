"""A call's conditions are computed from its arguments, however the call was made."""

import functools
import math
from collections.abc import Mapping

import numpy as np

from golden.call import Argument, Function
from golden.conditions.geometry import Geometry, long_axes
from golden.conditions.rules import Row
from golden.conditions.vocabulary import Condition, Vocabulary
from golden.dtypes import BOOL, FLOAT64, INT64, Bits, Dtype, Number
from golden.signature import BROADCAST, INDICES, STORED
from golden.tensor import Tensor, dense_strides

MOST_SCANNED = 1024  # Of a longer view, the start of its buffer's pattern is scanned.
MOST_INDICES = 1 << 17  # Of a longer index, only the start counts.
_VALUES = ("ordinary", "zero", "extreme", "subnormal", "infinite", "nan", "payload", "lowest")
ORDINARY, ZERO, EXTREME, SUBNORMAL, INFINITE, NAN, PAYLOAD, LOWEST = range(8)


def _broadcast(g: Geometry, tensors: Mapping[str, Tensor]) -> None:
    shapes = {
        name: tensors[name].shape for name in g.signature.named(*BROADCAST) if name in tensors
    }
    rank = max(map(len, shapes.values()))
    padded = {name: (1,) * (rank - len(shape)) + shape for name, shape in shapes.items()}
    lengths = [1] * rank
    for shape in padded.values():
        lengths = [new if new != 1 else old for old, new in zip(lengths, shape, strict=True)]
    g.shape = tuple(lengths)
    for name, shape in padded.items():
        g.missing[name] = rank - len(shapes[name])
        g.repeated[name] = sum([1 << i for i, n in enumerate(shape) if n == 1 < lengths[i]])


def _integer(given: Argument) -> int | None:
    if isinstance(given, Tensor) and given.count == 1:
        return int(given.dtype.to_integers(given.bits()).item())
    return given if type(given) is int else None


def _examine_index(g: Geometry, name: str, index: Argument) -> Row:
    """The order and sign of its first line along the axis. It also completes the geometry."""
    rank = 1 if g.signature.roles[name] == "slice-index" else len(g.shape)
    if isinstance(index, list | tuple):
        given, g.index_length = np.array(index, np.int64), len(index)
    elif isinstance(index, Tensor) and len(index.shape) == rank:
        axis = g.axis if rank > 1 else 0
        g.index_length = index.shape[axis]
        steps = np.arange(min(MOST_INDICES, g.index_length) if index.count else 0)
        given = index.dtype.to_integers(index.buffer.at(index.offset + steps * index.strides[axis]))
    else:
        return {}
    g.positions = 0
    g.expanded = expanded_axes(index) if isinstance(index, Tensor) else 0
    if not len(given):
        return {}
    negatives = np.count_nonzero(given < 0)
    positions = given + (given < 0) * g.shape[g.axis]
    later, earlier = positions[1:], positions[:-1]
    rises, falls = (later > earlier).any(), (later < earlier).any()
    order = "shuffled" if rises and falls else "descending" if falls else "single"
    if rises and not falls:
        order = "run" if (later == earlier + 1).all() else "ascending"
    counts = np.unique(positions, return_counts=True)[1]
    g.positions, g.repeats = len(counts), int(counts.max())
    sign = "positive" if not negatives else "negative" if negatives == len(given) else "mixed"
    return {"index-order": order, "index-sign": sign}


def expanded_axes(t: Tensor) -> int:
    """A bit for each."""
    return long_axes(tuple(n * (stride == 0) for n, stride in zip(t.shape, t.strides, strict=True)))


def has_odd_strides(t: Tensor) -> bool:
    """On an axis of length 1."""
    axes = zip(t.shape, t.strides, dense_strides(t.shape), strict=True)
    return 1 in t.shape and any(n == 1 and stride != usual for n, stride, usual in axes)


def alignment_of(t: Tensor) -> str:
    byte = t.offset * t.dtype.width
    return "64" if byte % 64 == 0 else "16" if byte % 16 == 0 else "element"


def layout_of(t: Tensor) -> str:
    """By the axis that is innermost in memory, among those longer than 1."""
    long = [(n, stride) for n, stride in zip(t.shape, t.strides, strict=True) if n > 1]
    step, is_dense = 1, True
    for length, stride in reversed(long):
        is_dense, step = is_dense and stride == step, step * length
    strides = [stride for _, stride in reversed(long)]
    if is_dense or 0 in t.shape:
        return "dense"
    if (least := min(strides)) <= 0:
        return "expanded" if 0 in strides else "reversed"
    if place := strides.index(least):
        return "transposed" if place == 1 else "permuted"
    return "gapped" if least > 1 else "padded"


def is_same_view(a: Tensor, b: Tensor) -> bool:
    return a.buffer is b.buffer and (a.shape, a.strides, a.offset) == (b.shape, b.strides, b.offset)


def hardest_values(t: Tensor) -> str:
    return _VALUES[_class_of_elements(t.dtype, _scanned(t))]


def _scanned(t: Tensor) -> Bits:
    pattern = t.buffer.pattern
    if t.count <= MOST_SCANNED:
        return t.bits().ravel() if t.count else np.zeros(0, np.uint64)
    if pattern is not None:
        return pattern[:MOST_SCANNED]
    places = np.unravel_index(np.arange(MOST_SCANNED), t.shape)
    return t.buffer.at(t.offset + np.dot(t.strides, places))


@functools.cache
def _float_classes(dtype: Dtype) -> tuple[Bits, Bits]:
    """The magnitudes at which the class changes, and the classes around them."""
    unit, infinity = 1 << dtype.fraction_bits, dtype.overflow
    bounds = [1, unit, 2 * unit, infinity - unit, infinity]
    classes = [ZERO, SUBNORMAL, EXTREME, ORDINARY, EXTREME]
    if dtype.has_infinity:
        bounds += [infinity + 1, dtype.nan, dtype.nan + 1]
        classes += [INFINITE, PAYLOAD, NAN, PAYLOAD]
    return np.array(bounds, np.uint64), np.array([*classes, NAN], np.uint64)


def _class_of_integers(dtype: Dtype, least: int, most: int, has_zero: bool) -> int:
    bound = min(dtype.highest - 3, 2**24 + 1)  # Near the end of the range, or beyond float32.
    if dtype == BOOL:
        return ORDINARY
    if least == -dtype.highest - 1:
        return LOWEST
    return EXTREME if most >= bound or least <= -bound else ZERO if has_zero else ORDINARY


def _class_of_elements(dtype: Dtype, bits: Bits) -> int:
    """The hardest that is present."""
    if not len(bits):
        return ORDINARY
    if dtype.is_float:
        bounds, classes = _float_classes(dtype)
        return int(classes[bounds.searchsorted(dtype.magnitude(bits), "right")].max())
    whole = dtype.to_integers(bits)
    return _class_of_integers(dtype, int(whole.min()), int(whole.max()), not whole.all())


def _class_of_number(number: Number, stored_as: Dtype | None) -> int:
    """A number that is stored is hard or not by the standard of that dtype."""
    if isinstance(number, bool):
        return ORDINARY
    if stored_as and stored_as.is_float:
        size, least = abs(float(number)), stored_as.least_normal
        if not math.isfinite(size):
            return NAN if math.isnan(size) else INFINITE
        if size < least:
            return SUBNORMAL if size else ZERO
        return EXTREME if size < 2 * least or size >= 2 / least else ORDINARY
    if isinstance(number, float) and not (stored_as and -(2**63) <= number < 2**63):
        return _class_of_elements(FLOAT64, np.array([number]).view(np.uint64))
    whole = int(number)
    return _class_of_integers(stored_as or INT64, whole, whole, whole == 0)


def _value(v: Vocabulary, condition: Condition, arguments: Mapping[str, Argument]) -> object:
    given, x = arguments.get(condition.operand), arguments["x"]
    assert isinstance(x, Tensor)
    match condition.aspect, given:
        case "layout", Tensor() as t:
            return layout_of(t)
        case "alignment", Tensor() as t:
            return alignment_of(t)
        case "relation", Tensor() as t if is_same_view(t, x):
            return "same"  # Only the builder knows of the others.
        case "values", Tensor() as t:
            return hardest_values(t)
        case "values", int() | float() as number:
            is_stored = v.signature.roles.get(condition.operand) in STORED
            return _VALUES[_class_of_number(number, x.dtype if is_stored else None)]
        case "dtype" | "cast-from", _:
            return x.dtype.name
        case "cast-to", Dtype() as dtype:
            return dtype.name
        case "type", _:
            return type(given).__name__
        case "mask-density", Tensor() as t:
            flags = _scanned(t)
            return "none" if not flags.any() else "all" if flags.all() else "some"
        case "terms", _ if (
            isinstance(dout := arguments.get("dout"), Tensor) and dout.dtype.is_float
        ):
            terms = dout.dtype.to_reals(_scanned(dout))  # Exact ones are whole quarters.
            return "rounded" if np.fmod(terms[np.isfinite(terms)], 0.25).any() else "exact"
        case "function" | "function-form", Function() as f:
            return f.name if condition.aspect == "function" else f.form
        case "axis-sign", _ if (axis := _integer(given)) is not None:
            return "negative" if axis < 0 else "positive"
        case "axis-kind", _:
            return "tensor" if isinstance(given, Tensor) else "int"
        case "index-dtype", Tensor() as t:
            return t.dtype.name
    return None


def conditions_of(vocabulary: Vocabulary, form: str, arguments: Mapping[str, Argument]) -> Row:
    """A condition has no value if its argument is not of the kind that the signature has."""
    signature = vocabulary.signature
    tensors = {name: each for name, each in arguments.items() if isinstance(each, Tensor)}
    if "x" not in tensors:
        return {"form": signature.kind_of(form)}
    g = Geometry(signature, form, (), set(signature.roles) - set(tensors))
    g.has_odd_strides = any(has_odd_strides(t) for name, t in tensors.items() if name != "dout")
    _broadcast(g, tensors)
    of_index: Row = {}
    for axis_name, name in zip(signature.named("axis"), signature.named(*INDICES), strict=True):
        axis, rank = _integer(arguments.get(axis_name)), len(g.shape)
        if axis is not None and -rank <= axis < rank:
            g.axis = axis % rank
            of_index = _examine_index(g, name, arguments.get(name))
    row, others = g.conditions(vocabulary)
    for condition in others:
        value = of_index.get(condition.aspect) or _value(vocabulary, condition, arguments)
        if isinstance(value, str) and value in vocabulary.values[condition.name]:
            row[condition.name] = value
    return row
