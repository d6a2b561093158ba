"""How the parts in Python take times and print them, which is as bench.hpp does."""

import statistics
import time
from collections.abc import Callable

Call = Callable[[], object]


def report(work: str, measure: str, value: float) -> None:
    print(f"{work}\t{measure}\t{value:.6g}", flush=True)


def queued_seconds(call: Call, wait: Call, calls: int = 10) -> float:
    """The time for one of `calls` that are followed by one wait. A slow call is made alone."""

    def sample(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            call()
        wait()
        return (time.perf_counter() - start) / calls

    sample(1)
    if sample(1) > 0.01:
        return statistics.median(sample(1) for _ in range(3))
    return statistics.median(sample(calls) for _ in range(5))
