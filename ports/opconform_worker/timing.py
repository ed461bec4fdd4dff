"""Takes samples by the same policy as the C worker."""

from __future__ import annotations

from collections.abc import Callable
from time import perf_counter

MOST_SAMPLES = 64


def take_samples(
    call: Callable[[], object], wait: Callable[[], None], budget: float
) -> list[float]:
    """The seconds for one call, in each batch. The first batch warms up, and counts only if it
    takes several times the budget. Batches grow until the clock's cost is negligible."""
    samples: list[float] = []
    batch, warm = 1, False
    deadline = perf_counter() + budget
    while not samples or perf_counter() < deadline:
        start = perf_counter()
        for _ in range(batch):
            call()
        wait()
        spent = perf_counter() - start
        if spent < budget / MOST_SAMPLES:
            batch *= 2
        elif warm or spent > 4 * budget:
            samples.append(spent / batch)
        warm = True
    return samples
