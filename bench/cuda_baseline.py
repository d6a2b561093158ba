"""The CUDA side of the benchmark. Usage: cuda_baseline.py SHRINK [PART...]

It prints as quire_bench does, for the rivals of the parts that are named.
"""

import sys

import jobs
import numpy as np
from timing import Call, queued_seconds, report

try:
    import cupy
    import torch
    import twins

    torch.cuda.init()
# A build of PyTorch without CUDA fails an assertion.
except (ImportError, RuntimeError, AssertionError) as error:
    print(f"CUDA is skipped: {sys.executable} lacks PyTorch, CuPy or a GPU ({error})")
    sys.exit(0)

SHRINK = int(sys.argv[1])


def measure(work: str, call: Call, calls: int = 10) -> None:
    report(work, "cuda", queued_seconds(call, torch.cuda.synchronize, calls))


def expect(work: str, holds: bool) -> None:
    if not holds:
        sys.exit(f"{work}: CUDA's result is wrong")


def samples(power: int) -> torch.Tensor:
    return torch.randint(16, (2 ** (power - SHRINK),), device="cuda", dtype=torch.float32)


def large() -> None:
    for power in (28, 31):
        elementwise(power)


def elementwise(power: int) -> None:
    x, y = samples(power), samples(power)
    z = torch.empty_like(x)
    measure(f"add 2^{power}", lambda: torch.add(x, y, out=z))
    expect("add", torch.equal(z - y, x))
    measure(f"guarded scale 2^{power}", lambda: torch.mul(x, 2, out=z))
    measure(f"reverse 2^{power}", lambda: torch.flip(x, [0]))
    expect("reverse", bool(torch.flip(x, [0])[0] == x[-1]))


def sum_and_scan(power: int) -> None:
    x = samples(power)
    measure(f"sum 2^{power}", lambda: cupy.sum(cupy.asarray(x)))
    whole = x.to(torch.int32)
    sums = torch.empty_like(whole)
    measure(f"scan 2^{power}", lambda: torch.cumsum(whole, 0, dtype=torch.int32, out=sums))
    expect("scan", torch.equal(sums[1:] - sums[:-1], whole[1:]))


def sums_along(axis: int) -> None:
    side = 16384 >> SHRINK // 2
    x = torch.randint(16, (side, side), device="cuda", dtype=torch.float32)
    grid = cupy.asarray(x)
    measure(f"sum 16384^2 along axis {axis}", lambda: grid.sum(axis))
    expect("sum along an axis", bool((grid.sum(axis) == cupy.asarray(x.sum(axis))).all()))


def argmin() -> None:
    x = cupy.asarray(samples(28))
    first = len(x) // 3
    x[first] = x[2 * first] = -1
    measure("argmin 2^28", x.argmin)
    expect("argmin", int(x.argmin()) == first)


def primitives() -> None:
    for power in (28, 31):
        sum_and_scan(power)
    for axis in (0, 1):
        sums_along(axis)
    argmin()
    keys = cupy.random.default_rng(1).integers(2**32, size=2 ** (28 - SHRINK)).astype(cupy.uint32)
    measure("sort 2^28", lambda: cupy.sort(keys))
    ordered = cupy.sort(keys)
    expect("sort", bool((ordered[1:] >= ordered[:-1]).all()))


def gather() -> None:
    for gibibytes in (8, 15):
        job = jobs.gather(f"over {gibibytes} GiB", gibibytes * 2**28 >> SHRINK, 2**26 >> SHRINK)
        measure(job.name, twins.load(job, (64,)).run)


def transfers() -> None:
    x = samples(28)
    pinned = torch.empty_like(x, device="cpu").pin_memory()
    measure("download 1 GiB", lambda: pinned.copy_(x, non_blocking=True), 1)
    y = torch.empty_like(x)
    measure("upload 1 GiB", lambda: y.copy_(pinned, non_blocking=True), 1)
    expect("transfers", torch.equal(x, y))


def small() -> None:
    values = np.arange(16384, dtype=np.float32)
    measure("round trip 64 KiB", lambda: (torch.from_numpy(values).cuda() + 1).cpu(), 100)
    a = torch.zeros(16384, device="cuda")
    measure("small run", lambda: a.add_(1), 10_000)


def python() -> None:
    values = samples(28).cpu().numpy()
    x, y, z = (torch.from_numpy(values.copy()) for _ in range(3))
    measure("numpy add 2^28", lambda: z.copy_(x.cuda() + y.cuda()), 1)
    expect("numpy add", torch.equal(z, 2 * x))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (large, small, transfers, primitives, python, gather)}
    if unknown := set(sys.argv[2:]) - set(parts):
        sys.exit(f"CUDA has no {', '.join(sorted(unknown))}; there are {', '.join(parts)}")
    for name in sys.argv[2:] or parts:
        parts[name]()
        # Each library keeps what it has freed from the other.
        torch.cuda.empty_cache()
        twins.release_memory()
