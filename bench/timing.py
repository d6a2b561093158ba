"""How the parts in Python take times and print them, which is as bench.hpp does."""

import statistics
import time
from collections.abc import Callable

Call = Callable[[], object]
SLOW_SECONDS = 0.01


def report(work: str, measure: str, value: float) -> None:
    print(f"{work}\t{measure}\t{value:.6g}", flush=True)


def seconds_a_call(call: Call, wait: Call, calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        call()
    wait()
    return (time.perf_counter() - start) / calls


def queued_seconds(call: Call, wait: Call, calls: int = 10, warm_up: float = 0) -> float:
    """The time for one of `calls` that are followed by one wait. A slow call is made alone."""
    seconds_a_call(call, wait, 1)
    end = time.perf_counter() + warm_up
    while time.perf_counter() < end:
        seconds_a_call(call, wait, 1)
    if seconds_a_call(call, wait, 1) > SLOW_SECONDS:
        return statistics.median(seconds_a_call(call, wait, 1) for _ in range(3))
    return statistics.median(seconds_a_call(call, wait, calls) for _ in range(5))
