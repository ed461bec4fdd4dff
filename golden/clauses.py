"""The clauses of the semantics. Their text travels from here to every message, report and doc."""

from dataclasses import dataclass

from golden.dtypes import (
    ALL,
    BOOL,
    CASTABLE,
    FLOAT8S,
    FLOAT64,
    FLOATS,
    INT32,
    INT64,
    INTEGERS,
    INTEGERS_AND_BOOL,
    SIGNED,
    Dtype,
)

LEVELS = ("core", "rfc", "strict")


@dataclass(frozen=True)
class Clause:
    level: str
    dtypes: tuple[Dtype, ...]  # Each must have a case. With none, other clauses' cases judge it.
    text: str
    text_in_edition_1: str = ""  # Where it was another.

    def as_in(self, edition: int) -> dict[str, str]:
        return {"level": self.level, "text": (edition == 1 and self.text_in_edition_1) or self.text}


CLAUSES = {
    "tensor.zero-d": Clause(
        "core",
        ALL,
        "A tensor of rank 0 holds one element, and the result has rank 0 too.",
    ),
    "tensor.empty": Clause(
        "core",
        ALL,
        "An axis may have length 0.",
    ),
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
        "Earlier calls have no effect on a later one.",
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
        "Every forward operation has an in-place form, which leaves the result in x.",
    ),
    "tensor.argument": Clause(
        "rfc",
        ALL,
        "An x that is not a tensor (NULL in C) is refused.",
    ),
    "tensor.subnormal": Clause(
        "rfc",
        FLOATS,
        "Gradients, fill values, apply and astype do not flush subnormals to zero.",
        "Gradients, fill values and apply do not flush subnormals to zero.",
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
    "copysign.sign": Clause(
        "core",
        FLOATS,
        "A float result has the magnitude of x and the sign bit of y. That includes subnormals "
        "and infinities.",
    ),
    "copysign.zero": Clause(
        "core",
        FLOATS,
        "y = +0 counts as positive and y = -0 as negative. A zero x takes the sign like any other.",
    ),
    "copysign.nan": Clause(
        "core",
        FLOATS,
        "A NaN y supplies its sign bit. A NaN x remains a NaN and takes y's sign.",
    ),
    "copysign.broadcast": Clause(
        "core",
        ALL,
        "x and y broadcast against each other as in NumPy. Shapes that do not broadcast are "
        "refused, as is an in-place call whose result is larger than x.",
    ),
    "copysign.scalar": Clause(
        "core",
        ALL,
        "y may be an int or a float. A float x of any dtype takes that number's own sign, even "
        "from -0.0, -1e-300 or -NaN.",
        "y may be a bool, an int or a float. A float x of any dtype takes that number's own sign, "
        "even from -0.0, -1e-300 or -NaN.",
    ),
    "copysign.bool": Clause(
        "rfc",
        FLOATS,
        "y may be a bool, which counts as positive.",
    ),
    "copysign.dtype": Clause(
        "rfc",
        ALL,
        "The result keeps x's dtype: integers are not promoted, nor is bfloat16 beside a number. "
        "Complex tensors are refused.",
    ),
    "copysign.integer": Clause(
        "rfc",
        INTEGERS_AND_BOOL,
        "A signed integer gives abs(x), negated if y < 0, exactly at every width. uint8 and bool "
        "give x.",
    ),
    "copysign.payload": Clause(
        "strict",
        FLOATS,
        "No bit but the sign changes: a NaN keeps its payload, and a signalling NaN stays "
        "signalling.",
    ),
    "copysign.integer-edge": Clause(
        "strict",
        SIGNED,
        "The most negative integer gives itself. The sign of a number y is read without casting y "
        "to an integer x's dtype.",
    ),
    "copysign.mixed": Clause(
        "strict",
        ALL,
        "x and y of different dtypes are refused.",
    ),
    "copysign.grad": Clause(
        "core",
        FLOATS,
        "Where x is finite and not zero, the term is dout if x and y have the same sign bit and "
        "-dout if not. dx sums the terms over the axes along which x was broadcast. dy is zeros "
        "in y's shape.",
    ),
    "copysign.grad-edge": Clause(
        "rfc",
        FLOATS,
        "The term is 0 where x is zero and dout finite, and NaN where x is infinite or NaN.",
    ),
    "copysign.grad-bits": Clause(
        "strict",
        FLOATS,
        "-dout differs from dout in the sign bit alone. Where x is zero the term is +0 for any "
        "dout. A NaN term is the positive quiet NaN without payload.",
    ),
    "index_fill.select": Clause(
        "core",
        ALL,
        "The slices at index along axis become value, whatever they held, and the rest equals x. "
        "Indices may be unsorted, repeated or absent.",
    ),
    "index_fill.axis": Clause(
        "core",
        ALL,
        "For x of rank 1 or more, axis lies in [-rank, rank). Any other axis is refused.",
    ),
    "index_fill.value": Clause(
        "core",
        ALL,
        "A value that the dtype can hold exactly is stored exactly, such as -0.0, inf, 2^63 - 1 "
        "or float64 0.1.",
    ),
    "index_fill.negative": Clause(
        "core",
        ALL,
        "On an axis of length n, an index in [-n, 0) either counts from the end or is refused. "
        "The gradient refuses it only if the forward call does.",
    ),
    "index_fill.wraps": Clause(
        "rfc",
        (),
        "index_fill does not refuse an index in [-n, 0).",
    ),
    "index_fill.bounds": Clause(
        "rfc",
        ALL,
        "On an axis of length n, an index outside [-n, n) is refused.",
    ),
    "index_fill.forms": Clause(
        "rfc",
        ALL,
        "axis is an int or an int32 or int64 tensor of rank 0. index is an int32 or int64 tensor "
        "of rank 1, or a Python list or tuple. value is a bool, an int, a float or a tensor of "
        "rank 0. An index of floats or of rank 2 or more is refused, as is a value of several "
        "elements.",
    ),
    "index_fill.convert": Clause(
        "strict",
        ALL,
        "A value becomes a float by one rounding to nearest even, with overflow to inf and a "
        "NaN's sign kept. It becomes an integer by truncation toward zero, and NaN, inf or a "
        "result out of range is refused. It becomes true if it is not zero. A tensor of x's dtype "
        "gives its bits, and one of another dtype its number.",
    ),
    "index_fill.edge": Clause(
        "strict",
        ALL,
        "The indices are checked even if x is empty, and the value even if there are no indices. "
        "An x or index of rank 0 is refused, as is a value of shape [1]. Elements that are not "
        "filled keep every bit.",
    ),
    "index_fill.grad": Clause(
        "core",
        FLOATS,
        "dx is dout with 0 in the filled slices, even where dout is inf or NaN.",
    ),
    "index_fill.grad-value": Clause(
        "core",
        FLOATS,
        "The gradient of a value tensor of rank 0 is the sum of dout over the filled positions. "
        "Each counts once, however often and with whichever sign it is indexed.",
    ),
    "apply.map": Clause(
        "core",
        ALL,
        "out[i] = f(x[i]), in the shape and dtype of x, and x does not change.",
    ),
    "apply.error": Clause(
        "core",
        ALL,
        "If f fails at its first call, so does apply, and the out-of-place form leaves x as it "
        "was. A C caller gets f's own status.",
    ),
    "apply.no-grad": Clause(
        "rfc",
        FLOATS,
        "Both forms refuse a tensor that needs a gradient.",
    ),
    "apply.exact": Clause(
        "strict",
        ALL,
        "No bit changes on the way from x to f, or from f to out. out has no memory in common "
        "with x.",
    ),
    "apply.order": Clause(
        "strict",
        ALL,
        "The element form calls f once for each element, in row-major order and on the caller's "
        "thread, until f fails. In place, the elements before the failing one then hold their "
        "results and the others are as they were.",
    ),
    "signbit.float": Clause(
        "core",
        FLOATS,
        "The result is a bool tensor of x's sign bits. Zeros, subnormals, infinities and NaNs have "
        "one too.",
    ),
    "signbit.integer": Clause(
        "core",
        INTEGERS_AND_BOOL,
        "An integer gives x < 0, so uint8 and bool give false.",
    ),
    "negative.sign": Clause(
        "core",
        FLOATS,
        "A float gets the other sign bit, even if it is +0 or NaN.",
    ),
    "negative.integer": Clause(
        "core",
        INTEGERS,
        "An integer of n bits gives -x modulo 2^n. So the most negative one gives itself, and "
        "uint8 200 gives 56.",
    ),
    "negative.bool": Clause(
        "strict",
        (BOOL,),
        "A bool x is refused.",
    ),
    "negative.grad": Clause(
        "core",
        FLOATS,
        "dx is -dout.",
    ),
    "abs.sign": Clause(
        "core",
        FLOATS,
        "A float loses its sign bit, even if it is -0 or NaN.",
    ),
    "abs.integer": Clause(
        "core",
        INTEGERS,
        "An integer gives its magnitude, exactly at every width. The most negative one gives "
        "itself, as does any uint8.",
    ),
    "abs.bool": Clause(
        "strict",
        (BOOL,),
        "A bool gives itself.",
    ),
    "abs.grad": Clause(
        "core",
        FLOATS,
        "dx is dout where x > 0, and -dout where x < 0.",
    ),
    "abs.grad-edge": Clause(
        "strict",
        FLOATS,
        "dx is +0 where x is zero or NaN, whatever dout holds.",
    ),
    "where.select": Clause(
        "core",
        ALL,
        "The result has x's element where the condition is true and y's elsewhere, even if that is "
        "-0, and whatever the other holds. y may be a number. One of x's kind (bool, integer or "
        "float) that the dtype holds is stored exactly.",
    ),
    "where.broadcast": Clause(
        "core",
        ALL,
        "condition, x and y broadcast together as in NumPy. Shapes that do not are refused.",
    ),
    "where.forms": Clause(
        "strict",
        ALL,
        "The condition must be a bool tensor, and a tensor y must have x's dtype. Any other is "
        "refused.",
    ),
    "where.grad": Clause(
        "core",
        FLOATS,
        "x and y each get dout where they were chosen and 0 elsewhere, even where dout is inf or "
        "NaN. Each gradient sums these terms over its operand's broadcast axes.",
    ),
    "masked_fill.select": Clause(
        "core",
        ALL,
        "The mask broadcasts to x's shape. Where it is true the element becomes value, whatever it "
        "held, and the rest equals x. A number is stored as in where.select.",
    ),
    "masked_fill.forms": Clause(
        "strict",
        ALL,
        "value is a number or a tensor of rank 0, and the mask is a bool tensor that does not "
        "enlarge x. Any other is refused.",
    ),
    "masked_fill.grad": Clause(
        "core",
        FLOATS,
        "dx is dout with 0 where the mask is true. The gradient of a value tensor is the sum of "
        "dout over those positions.",
    ),
    "index.axis": Clause(
        "core",
        ALL,
        "For index_select, gather and scatter, x has rank 1 or more and axis lies in [-rank, "
        "rank). Any other axis is refused.",
    ),
    "index.width": Clause(
        "core",
        ALL,
        "An int32 index gives the same result as an int64 one. An index may be empty.",
    ),
    "index.from-end": Clause(
        "core",
        ALL,
        "On an axis of length n, an index in [-n, 0) either counts from the end or is refused. "
        "That holds for the gradient too.",
    ),
    "index.negative": Clause(
        "rfc",
        ALL,
        "An index in [-n, 0) is not refused.",
    ),
    "index.bounds": Clause(
        "strict",
        ALL,
        "On an axis of length n, an index outside [-n, n) is refused.",
    ),
    "index.forms": Clause(
        "strict",
        ALL,
        "axis is an int, and index an int32 or int64 tensor. Any other is refused, as is an x of "
        "rank 0, or an index or src that the operation's select clause does not allow. The indices "
        "are checked even if x is empty.",
    ),
    "index_select.select": Clause(
        "core",
        ALL,
        "Slice k of the result, along axis, is slice index[k] of x. index has rank 1. It may be "
        "unsorted, have repeats, and be longer than the axis.",
    ),
    "index_select.grad": Clause(
        "core",
        FLOATS,
        "A slice of dx is the sum of the slices of dout that were taken from it, or 0 if there are "
        "none.",
    ),
    "gather.select": Clause(
        "core",
        ALL,
        "index has x's rank, and x's length on every axis but axis. The result has the shape of "
        "index. Each element comes from the same place in x, except that along axis the index "
        "gives the position.",
    ),
    "gather.grad": Clause(
        "core",
        FLOATS,
        "An element of dx is the sum of the elements of dout that were taken from it, or 0 if "
        "there are none.",
    ),
    "scatter.select": Clause(
        "core",
        ALL,
        "index is as in gather. src is a tensor with the shape of index and x's dtype, or a "
        "number that is stored as in where.select. Each indexed element becomes src's, and the "
        "rest equals x.",
    ),
    "scatter.repeat": Clause(
        "core",
        ALL,
        "An element that is indexed more than once gets one of the values that are meant for it.",
    ),
    "scatter.last": Clause(
        "strict",
        ALL,
        "Of those values it gets the last along the axis, and the others have a gradient of 0.",
    ),
    "scatter.grad": Clause(
        "core",
        FLOATS,
        "If no element is indexed twice, dx is dout with 0 at the indexed elements, and dsrc is "
        "what gather takes from dout.",
    ),
    "astype.round": Clause(
        "core",
        ALL[1:],
        "A number becomes the nearest float, with ties to even. It overflows to inf, a zero keeps "
        "its sign, and a NaN stays a NaN. The cases avoid numbers that would give another result "
        "if rounded to float32 first (or, for float8, to float16).",
    ),
    "astype.round-once": Clause(
        "strict",
        (FLOAT64, INT32, INT64),
        "Those numbers too are rounded only once.",
    ),
    "astype.nan": Clause(
        "strict",
        (*FLOATS, *FLOAT8S),
        "A NaN keeps its sign. It need keep its payload only if the dtype does not change.",
    ),
    "astype.truncate": Clause(
        "core",
        FLOATS,
        "A float becomes an integer by truncation toward zero, where the result fits.",
    ),
    "astype.saturate": Clause(
        "strict",
        (*FLOATS, *FLOAT8S),
        "A float that does not fit gives the nearest integer that does, and NaN gives 0.",
    ),
    "astype.wrap": Clause(
        "core",
        INTEGERS,
        "An integer becomes one of n bits modulo 2^n.",
    ),
    "astype.bool": Clause(
        "core",
        ALL,
        "+0 and -0 become false, and all else true. false and true become 0 and 1.",
    ),
    "astype.float8": Clause(
        "core",
        CASTABLE,
        "astype also takes and gives float8_e4m3fn and float8_e5m2, by the same rules. Each of "
        "their patterns widens exactly.",
    ),
    "astype.float8-overflow": Clause(
        "strict",
        FLOATS,
        "float8_e4m3fn has no inf, so inf and any number that rounds past 448 give NaN.",
    ),
    "astype.e5m2-overflow": Clause(
        "strict",
        (),
        "In float8_e5m2, inf and any number that rounds past 57344 give inf. Below this level they "
        "may also give 57344, with their sign.",
    ),
}
