"""The CUDA side of the benchmark. It takes SHRINK, and prints, as quire_bench does."""

import statistics
import sys
import time
from collections.abc import Callable

import cupy
import numpy as np
import torch

SHRINK = int(sys.argv[1])


def measure(work: str, call: Callable[[], object], calls: int = 10, name: str = "cuda") -> None:
    """The time for one of `calls` that are followed by one wait."""
    samples = []
    for _ in range(6 if calls > 1 else 10):
        start = time.perf_counter()
        for _ in range(calls):
            call()
        torch.cuda.synchronize()
        samples.append((time.perf_counter() - start) / calls)
    print(f"{work}\t{name}\t{statistics.median(samples[1:]):.6g}", flush=True)


def expect(work: str, holds: bool) -> None:
    if not holds:
        sys.exit(f"{work}: CUDA's result is wrong")


def samples(power: int) -> torch.Tensor:
    return torch.randint(16, (2 ** (power - SHRINK),), device="cuda", dtype=torch.float32)


def kernels(power: int) -> None:
    x, y = samples(power), samples(power)
    z = torch.empty_like(x)
    measure(f"add 2^{power}", lambda: torch.add(x, y, out=z))
    expect("add", torch.equal(z - y, x))
    measure(f"guarded scale 2^{power}", lambda: torch.mul(x, 2, out=z))
    measure(f"reverse 2^{power}", lambda: torch.flip(x, [0]))
    expect("reverse", bool(torch.flip(x, [0])[0] == x[-1]))
    measure(f"sum 2^{power}", lambda: cupy.sum(cupy.asarray(x)))
    whole = x.to(torch.int32)
    sums = torch.empty_like(whole)
    measure(f"scan 2^{power}", lambda: torch.cumsum(whole, 0, dtype=torch.int32, out=sums))
    expect("scan", torch.equal(sums[1:] - sums[:-1], whole[1:]))


def sort_and_gather() -> None:
    keys = cupy.random.default_rng(1).integers(2**32, size=2 ** (28 - SHRINK)).astype(cupy.uint32)
    measure("sort 2^28", lambda: cupy.sort(keys))
    ordered = cupy.sort(keys)
    expect("sort", bool((ordered[1:] >= ordered[:-1]).all()))
    for power in (29, 31):
        a = samples(power)
        at = torch.randint(len(a), (2 ** (26 - SHRINK),), device="cuda")
        measure(f"gather over 2^{power}", lambda a=a, at=at: a[at])  # type: ignore[misc]


def transfers() -> None:
    x = samples(28)
    pinned = torch.empty_like(x, device="cpu").pin_memory()
    measure("download 1 GiB", lambda: pinned.copy_(x, non_blocking=True), 1)
    y = torch.empty_like(x)
    measure("upload 1 GiB", lambda: y.copy_(pinned, non_blocking=True), 1)
    expect("transfers", torch.equal(x, y))

    small = np.arange(16384, dtype=np.float32)
    measure("round trip 64 KiB", lambda: (torch.from_numpy(small).cuda() + 1).cpu(), 100)
    a = torch.zeros(16384, device="cuda")
    measure("small run", lambda: a.add_(1), 10_000)

    host = [torch.from_numpy(pinned.numpy().copy()) for _ in range(3)]
    measure("numpy add 2^28", lambda: host[2].copy_(host[0].cuda() + host[1].cuda()), 1)
    expect("numpy add", torch.equal(host[2], 2 * host[0]))


if __name__ == "__main__":
    kernels(28)
    kernels(31)
    sort_and_gather()
    transfers()
