"""Takes samples by the same policy as the C worker."""

from __future__ import annotations

import resource
from collections.abc import Callable
from time import perf_counter

MOST_SAMPLES = 64
MOST_RETRIES = 16
FEW_FAULTS = 32


def _page_faults() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt


def take_samples(
    call: Callable[[], object], wait: Callable[[], None], budget: float, shortest: float
) -> list[float]:
    """The seconds for one call, in each batch. The first batch warms up, and counts only if it
    takes several times the budget. Batches grow until the clock's cost is negligible, and to
    `shortest` seconds. One in which an allocator still took new pages is tried again."""
    samples: list[float] = []
    batch, warm, retries = 1, False, 0
    deadline = perf_counter() + budget
    while not samples or perf_counter() < deadline:
        faults, start = _page_faults(), perf_counter()
        for _ in range(batch):
            call()
        wait()
        spent = perf_counter() - start
        if spent < max(budget / MOST_SAMPLES, shortest):
            batch *= 2
        elif _page_faults() - faults > FEW_FAULTS and retries < MOST_RETRIES:
            retries += 1
        elif warm or spent > 4 * budget:
            samples.append(spent / batch)
        warm = True
    return samples
