"""Two operands whose elements are equal, neighbours or opposite, whatever their layouts."""

import numpy as np

from golden.builder.elements import U, opposite
from golden.builder.splitmix import sequence
from golden.dtypes import Bits, Dtype
from golden.tensor import Tensor

PERIODS = (19, 23)


def _partners(dtype: Dtype, bits: Bits, relation: str) -> Bits:
    if relation == "opposite":
        return opposite(dtype, bits)
    # The neighbour of a zero, an infinity or the lowest integer would be of another class.
    stays = dtype.magnitude(bits) < U(1 << dtype.fraction_bits + 1)
    stays |= dtype.is_float & ~dtype.is_finite(bits)
    return np.where(stays | (relation == "equal"), bits, bits ^ U(1))


def relate(x: Tensor, y: Tensor, relation: str, seed: int) -> None:
    """Both get three of x's values, in other orders, so a third of their elements are related. The
    first ones always are, and x keeps its own."""
    pattern = x.buffer.pattern
    assert pattern is not None
    noise = sequence(seed, 2 + sum(PERIODS))
    values = pattern[[x.offset % len(pattern), *(int(each) % len(pattern) for each in noise[:2])]]
    picks = np.split((noise[2:] % U(3)).astype(np.intp), PERIODS[:1])
    partners = _partners(x.dtype, values, relation)
    for view, own, chosen in zip((x, y), (values, partners), picks, strict=True):
        chosen[view.offset % len(chosen)] = 0
        view.buffer.pattern = own[chosen][: view.buffer.length]
