"""The clauses that operations share. Each declaration adds its own."""

from dataclasses import dataclass

from golden.dtypes import (
    ALL,
    FLOATS,
    Dtype,
)

LEVELS = ("core", "rfc", "strict")


@dataclass(frozen=True)
class Clause:
    level: str
    # Each must have a case, or with None any one. If it is empty, other clauses' cases judge it.
    dtypes: tuple[Dtype, ...] | None
    text: str
    earlier: tuple[str, ...] = ()  # Its texts from edition 1 on, while they were others.

    def as_in(self, edition: int) -> dict[str, str]:
        texts = (*self.earlier, self.text)
        return {"level": self.level, "text": texts[min(edition, len(texts)) - 1]}


CLAUSES = {
    "tensor.zero-d": Clause(
        "core", ALL, "A tensor of rank 0 holds one element, and the result has rank 0 too."
    ),
    "tensor.empty": Clause("core", ALL, "An axis may have length 0."),
    "tensor.layout": Clause(
        "core",
        ALL,
        "Strides (gapped, permuted, negative, or 0 in an input), offset and alignment beyond the "
        "element's own have no effect on the result.",
    ),
    "tensor.size": Clause(
        "core",
        ALL,
        "Length has no effect on the result: not at a vector's tail, a split between threads, or "
        "past 2^31 elements.",
    ),
    "tensor.untouched": Clause(
        "core",
        ALL,
        "A call leaves its inputs alone and writes no byte outside the output view. A bad "
        "argument, refused or not, causes no such write and no crash.",
    ),
    "tensor.stateless": Clause(
        "core",
        ALL,
        "Earlier calls have no effect on a later one, and a result stays as it was when later "
        "calls run.",
        ("Earlier calls have no effect on a later one.",),
    ),
    "tensor.promoted": Clause(
        "core",
        ALL,
        "Where frameworks disagree on the result's dtype, a call may be refused, or return any "
        "dtype. What it returns is the right number in that dtype. For copysign that is x's "
        "magnitude with y's sign bit, or x itself if the result is uint8 or bool. For where, "
        "masked_fill and scatter it is the chosen number.",
    ),
    "index.wide": Clause(
        "core",
        ALL,
        "An int64 index outside the axis is never taken for the valid index that its low 32 bits "
        "spell. Refusing, dropping, clamping and filling all pass.",
    ),
    "tensor.in-place": Clause(
        "rfc",
        ALL,
        "copysign, index_fill and apply each have an in-place form, which leaves the result in x.",
        ("Every forward operation has an in-place form, which leaves the result in x.",),
    ),
    "tensor.argument": Clause("rfc", ALL, "An x that is not a tensor (NULL in C) is refused."),
    "tensor.subnormal": Clause(
        "rfc",
        FLOATS,
        "No subnormal is flushed to zero: in arithmetic, a comparison, a sort, a conversion, a "
        "gradient, a fill value or apply.",
        (
            "Gradients, fill values and apply do not flush subnormals to zero.",
            "Gradients, fill values, apply and astype do not flush subnormals to zero.",
        ),
    ),
    "tensor.number": Clause(
        "rfc",
        None,
        "A float that is given as a number is first rounded to the dtype of the tensors.",
    ),
    "tensor.fresh": Clause(
        "strict",
        ALL,
        "An out-of-place result shares no memory with an input, even when nothing had to change.",
    ),
    "tensor.payload": Clause(
        "strict",
        FLOATS,
        "An element that is moved, left alone or changed in sign keeps all its other bits.",
    ),
    "tensor.write-through": Clause(
        "strict",
        ALL,
        "The in-place form writes to the memory that x already has, so other views of it see the "
        "result.",
    ),
    "tensor.overlap": Clause(
        "strict",
        ALL,
        "When an output shares memory with an input, the result is as if every input had been "
        "read first. An output that overlaps itself or another output is refused. Interleaved "
        "views with no element in common work.",
    ),
    "tensor.atomic": Clause(
        "strict",
        ALL,
        "A call that is refused has written nothing. A failure of apply's f is not a refusal.",
    ),
    "tensor.device": Clause(
        "strict",
        (),
        "A refusal leaves the device usable. Below this level, a call that may be refused may also "
        "lose the device, as a device-side assert does.",
    ),
    "result.accuracy": Clause(
        "strict",
        (),
        "Each element is within its strict bound. That of an exact operation is the correctly "
        "rounded result. In a derived one, sums and ranges are at least those of float32, and a "
        "true result that is NaN or infinite must be so.",
    ),
    "grad.argument": Clause(
        "strict",
        FLOATS,
        "A gradient refuses whatever its forward call refuses, and a dout whose shape or dtype is "
        "not the result's. All gradients have dout's dtype.",
    ),
    "sum.accuracy": Clause(
        "strict",
        FLOATS,
        "A sum of n terms in a gradient is within ulp(exact) + (n - 1) * u * sum(abs(terms)) of "
        "the exact sum, where u is 2^-53 for float64 and 2^-24 otherwise.",
    ),
    "index_fill.convert": Clause(
        "strict",
        ALL,
        "A value becomes a float by one rounding to nearest even, with overflow to inf and a "
        "NaN's sign kept. It becomes an integer by truncation toward zero, and NaN, inf or a "
        "result out of range is refused. It becomes true if it is not zero. A tensor of x's dtype "
        "gives its bits, and one of another dtype its number.",
    ),
    "index.axis": Clause(
        "core",
        ALL,
        "For index_select, gather and scatter, x has rank 1 or more and axis lies in [-rank, "
        "rank). Any other axis is refused.",
    ),
    "index.width": Clause(
        "core", ALL, "An int32 index gives the same result as an int64 one. An index may be empty."
    ),
    "index.from-end": Clause(
        "core",
        ALL,
        "On an axis of length n, an index in [-n, 0) either counts from the end or is refused. "
        "That holds for the gradient too.",
    ),
    "index.negative": Clause("rfc", ALL, "An index in [-n, 0) is not refused."),
    "index.bounds": Clause(
        "strict", ALL, "On an axis of length n, an index outside [-n, n) is refused."
    ),
    "index.forms": Clause(
        "strict",
        ALL,
        "axis is an int, and index an int32 or int64 tensor. Any other is refused, as is an x of "
        "rank 0, or an index or src that the operation's select clause does not allow. The indices "
        "are checked even if x is empty.",
    ),
}
