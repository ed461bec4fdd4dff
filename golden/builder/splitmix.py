"""SplitMix64: the same sequence on every machine."""

import numpy as np

from golden import data
from golden.dtypes import Bits

_STEP, _MASK = int(data.STEP), 2**64 - 1


class SplitMix:
    def __init__(self, seed: int) -> None:
        self.state = seed & _MASK

    def next(self) -> int:
        z = self.state = (self.state + _STEP) & _MASK
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & _MASK
        z = (z ^ z >> 27) * 0x94D049BB133111EB & _MASK
        return z ^ z >> 31

    def below(self, limit: int) -> int:
        return self.next() % limit


def sequence(seed: int, count: int) -> Bits:
    """What `count` calls of next() give."""
    return data.mix(np.arange(1, count + 1, dtype=np.uint64) * data.STEP + np.uint64(seed))


def hash_of(text: str) -> int:
    state = 0
    for byte in text.encode() + b"\0":
        state = SplitMix(state ^ byte).next()
    return state
