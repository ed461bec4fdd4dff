"""Forward cases about the values and dtypes of the operands."""

from collections.abc import Iterator

import numpy as np

from golden import data
from golden.case import Case, bad_case, case
from golden.dtypes import (
    ALL,
    BFLOAT16,
    COMPLEX64,
    FLOAT16,
    FLOAT32,
    FLOATS,
    INTEGERS_AND_BOOL,
    SIGNED,
    Bits,
    Dtype,
    Number,
)
from golden.layouts import arrange
from golden.operations.copysign.model import copysign
from golden.operations.copysign.operands import NUMBERS, pair, paths
from golden.sweeps import rotating
from golden.tensor import dense, literal, ordinary, repeating


def _special_values() -> Iterator[tuple[str, Dtype, Bits, Bits, dict[str, Bits]]]:
    """A clause, the xs and ys that test it, and the ys worth testing alone."""
    for dtype in FLOATS:
        normals, zeros, nans = data.normals(dtype), data.zeros(dtype), data.nans(dtype)
        plain = np.concatenate([data.subnormals(dtype), data.infinities(dtype), normals])
        yield "copysign.sign", dtype, plain, plain, {"minus-subnormal": plain[1:2]}
        with_zeros = np.concatenate([zeros, normals[2:6]])
        yield "copysign.zero", dtype, with_zeros, with_zeros, _by_sign("zero", zeros)
        with_nans = np.concatenate([nans, zeros, plain[:2], plain[6:8], normals[2:4]])
        yield "copysign.nan", dtype, with_nans, with_nans, _by_sign("nan", nans)
        payloads = np.concatenate([data.payloads(dtype), normals[2:4]])
        yield "copysign.payload", dtype, payloads, payloads, _by_sign("payload", payloads)
    for dtype in INTEGERS_AND_BOOL:
        wide = data.wide_integers(dtype)
        alone = {"zero": data.patterns(dtype, [0]), "far": wide[:1] if dtype.lowest else wide[-1:]}
        yield "copysign.integer", dtype, wide, wide, alone
    for dtype in SIGNED:
        edges = data.patterns(dtype, [dtype.lowest, dtype.lowest + 1, -1, 0, 5, dtype.highest])
        yield (
            "copysign.integer-edge",
            dtype,
            edges,
            edges,
            {"lowest": edges[:1], "zero": edges[3:4]},
        )


def _by_sign(name: str, values: Bits) -> dict[str, Bits]:
    return {f"plus-{name}": values[:1], f"minus-{name}": values[1:2]}


def _specials(operation: str) -> Iterator[Case]:
    for clause, dtype, xs, ys, alone in _special_values():
        for path, x, y in paths(dtype, xs, ys):
            yield case(clause, dtype, path, copysign(operation, x, y))
        short, long = dense(dtype, xs), repeating(dtype, (67,), xs)
        for name, y_bits in alone.items():
            y = repeating(dtype, short.shape, y_bits)
            yield case(clause, dtype, f"{name}-y", copysign(operation, short, y))
            y = repeating(dtype, (), y_bits)
            yield case(clause, dtype, f"{name}-0d-y", copysign(operation, long, y))
        for name, number in (("plus", 1), ("minus", -1)):
            if dtype.is_float or dtype in SIGNED:
                yield case(clause, dtype, f"{name}-number", copysign(operation, long, number))
        if operation == "copysign":
            x, y = dense(dtype, xs.reshape(-1, 1)), repeating(dtype, (67,), ys)
            yield case(clause, dtype, "x-column", copysign(operation, x, y))
            calls = [copysign(operation, repeating(dtype, (), xs[i:]), y) for i in range(2)]
            yield case(clause, dtype, "x-0d", *calls)


def _every_pattern(operation: str) -> Iterator[Case]:
    every = np.arange(2**16, dtype=np.uint64)
    for dtype in (FLOAT16, BFLOAT16):
        plain_nans = every & np.uint64(dtype.sign) | np.uint64(dtype.nan)
        without_payloads = np.where(dtype.is_payload(every), plain_nans, every)
        for clause, bits in (("copysign.nan", without_payloads), ("copysign.payload", every)):
            patterns = dense(dtype, bits)
            for name, number in (("plus", 1.5), ("minus", -1.5)):
                y = literal(dtype, [number], patterns.shape)
                yield case(clause, dtype, f"every-x-{name}", copysign(operation, patterns, y))
            x = literal(dtype, [1.5, -3.0, -0.75], patterns.shape)
            yield case(clause, dtype, "every-y", copysign(operation, x, patterns))


def _numbers(operation: str) -> Iterator[Case]:
    for dtype in FLOATS:
        for name, y in NUMBERS.items():
            x = ordinary(dtype, (67,), "x")
            yield case("copysign.scalar", dtype, name, copysign(operation, x, y))
        for name in ("minus-zero", "minus-tiny", "minus-nan"):
            for path, x in (
                ("gapped", arrange(ordinary(dtype, (5, 7), "x"), "gapped")),
                ("threads", ordinary(dtype, (2**17 + 5,), "x")),
                ("0d", literal(dtype, [1.5], ())),
            ):
                call = copysign(operation, x, NUMBERS[name])
                yield case("copysign.scalar", dtype, f"{name}-{path}", call)
    for dtype in INTEGERS_AND_BOOL:
        x = ordinary(dtype, (67,), "x")
        for name in ("int-zero", "true", *(["int-negative"] if dtype in SIGNED else [])):
            yield case("copysign.scalar", dtype, name, copysign(operation, x, NUMBERS[name]))
        uncastable: dict[str, Number] = {
            name: NUMBERS[name] for name in ("minus-zero", "minus-nan", "nan", "minus-huge")
        }
        uncastable["minus-half"] = -0.5
        uncastable["wraps-negative"] = min(dtype.sign + 72, 2.0**63)
        uncastable["wraps-to-zero"] = max(-(2.0**64), -2 * dtype.sign)
        for name, y in uncastable.items():
            yield case("copysign.integer-edge", dtype, f"number-{name}", copysign(operation, x, y))


def _dtypes(operation: str) -> Iterator[Case]:
    for turn, dtype in enumerate(ALL):
        x, y = pair(dtype, (2, 3), (2, 3))
        twin = copysign(operation, x, y)
        yield case("copysign.dtype", dtype, "tensor-y", twin)
        yield case("copysign.dtype", dtype, "float-y", copysign(operation, x, 1.0))
        yield case("copysign.dtype", dtype, "int-y", copysign(operation, x, 1))
        same_width = [each for each in ALL if each.width == dtype.width and each != dtype]
        for other in dict.fromkeys([rotating(same_width, turn), rotating(ALL, turn + 3)]):
            bad = copysign(operation, x, ordinary(other, (2, 3), "y"))
            yield bad_case("copysign.mixed", dtype, f"with-{other.name}", twin, bad)
        bad = copysign(operation, x, ordinary(rotating(ALL, turn + 1), (), "y"))
        yield bad_case("copysign.mixed", dtype, "with-0d", twin, bad)

    x = ordinary(FLOAT32, (3,), "x")
    parts = data.ordinary(FLOAT32, 6, "complex")
    complex_x = dense(COMPLEX64, parts[:3] | parts[3:] << np.uint64(32))
    twin, bad = copysign(operation, x, -1.0), copysign(operation, complex_x, -1.0)
    yield bad_case("copysign.dtype", FLOAT32, "complex-x", twin, bad)
    twin, bad = (
        copysign(operation, x, pair(FLOAT32, (3,), (3,))[1]),
        copysign(operation, x, complex_x),
    )
    yield bad_case("copysign.dtype", FLOAT32, "complex-y", twin, bad)


def cases(operation: str) -> Iterator[Case]:
    for family in (_specials, _every_pattern, _numbers, _dtypes):
        yield from family(operation)
