"""The sizes and inputs of the kernels in ordinary/."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

KERNELS = Path(__file__).with_name("ordinary")

Numpy = NDArray[Any]
Parameters = dict[str, int | float | Numpy]


@dataclass(frozen=True)
class Words:
    """An array that either side makes on its device, with the kernel `fill`.

    Word i is `i // run * rise + hash(i) % spread`. With `fractions` it is an f32, over 2^24.
    """

    count: int
    spread: int = 1
    rise: int = 0
    run: int = 1
    fractions: bool = False

    def parameters(self, binding: int) -> Parameters:
        return {
            "count": self.count,
            "spread": self.spread,
            "rise": self.rise,
            "run": self.run,
            "fractions": int(self.fractions),
            "seed": binding * 123_456_789,
        }


def floats(count: int) -> Words:
    """At random, from 0 up to 1."""
    return Words(count, spread=2**24, fractions=True)


def zeros(count: int) -> Words:
    return Words(count, fractions=True)


@dataclass(frozen=True)
class Job:
    """A twin takes the arrays and then the parameters, in order. The last array is the result."""

    kernel: str
    size: str
    groups: tuple[int, ...]
    arrays: dict[str, Words]
    parameters: Parameters
    # The share of the result that may differ, where a rounding can turn a comparison.
    leeway: float = 0

    @property
    def name(self) -> str:
        return f"{self.kernel} {self.size}"

    @property
    def result(self) -> Words:
        return list(self.arrays.values())[-1]


@dataclass(frozen=True)
class Loaded:
    """A job whose arrays are on a device. `read` gives words of the result."""

    run: Callable[[], object]
    wait: Callable[[], object]
    read: Callable[[slice], Numpy]


def gather(size: str, span: int, reads: int) -> Job:
    arrays = {"x": floats(span), "at": Words(reads, spread=span), "y": zeros(reads)}
    return Job("gather", size, (reads // 64,), arrays, {})


def jobs(shrink: int) -> Iterator[Job]:
    """Each has about 2^shrink times less data than its name says."""

    def count(power: int) -> int:
        return max(1 << power >> shrink, 256)

    def side(full: int, axes: int = 2) -> int:
        return max((full >> shrink // axes) // 16 * 16, 64)

    for power in (28, 31):
        n = count(power)
        yield Job("saxpy", f"2^{power}", (n // 64,), {"x": floats(n), "y": floats(n)}, {"n": n})
        yield Job("grid_stride", f"2^{power}", (4096,), {"x": floats(n), "y": zeros(n)}, {"n": n})
        yield gather(f"from 2^{power}", n, count(26))

    for full in (16384, 40000):
        n = side(full)
        arrays = {"a": floats(n * n), "b": zeros(n * n)}
        yield Job("stencil_2d", f"{full}^2", (n // 8, n // 8), arrays, {"w": n, "h": n})
        yield Job("transpose", f"{full}^2", (n // 16, n // 16), arrays, {"n": n})

    for full in (640, 1200):
        n = side(full, axes=3)
        arrays = {"a": floats(n**3), "b": zeros(n**3)}
        yield Job("stencil_3d", f"{full}^3", (n // 8, n // 4, n // 4), arrays, {"n": n})

    n = side(4096)
    arrays = {"a": floats(n * n), "b": floats(n * n), "c": zeros(n * n)}
    yield Job("matmul", "4096^2", (n // 16, n // 16), arrays, {"n": n})
    yield Job("matmul_tiled", "4096^2", (n // 64, n // 64), arrays, {"n": n})

    n = side(2**17)
    arrays = {"body": floats(4 * n), "force": zeros(4 * n)}
    yield Job("n_body", "2^17", (n // 64,), arrays, {"n": n})

    for power in (16, 19):
        n = count(power)
        arrays = {"x": floats(n * 4096), "y": zeros(n * 4096)}
        yield Job("softmax", f"2^{power} x 4096", (n,), arrays, {"n": 4096})

    for power in (23, 26):
        n = count(power)
        arrays = {
            "start": Words(n + 1, rise=16),
            "column": Words(16 * n, spread=4096, rise=1, run=16),
            "value": floats(16 * n),
            "x": floats(n + 4096),
            "y": zeros(n),
        }
        yield Job("csr", f"2^{power} rows of 16", (n // 256,), arrays, {"n": n})

    n = count(28)
    yield Job("histogram", "2^28", (2048,), {"x": floats(n), "bins": Words(256)}, {"n": n})
    yield Job("reduction", "2^28", (n // 256,), {"x": floats(n), "sums": zeros(n // 256)}, {"n": n})

    n = count(27)
    yield Job("particles", "2^27", (n // 64,), {"body": floats(8 * n)}, {"n": n})

    n = side(8192)
    arrays = {"steps": Words(n * n)}
    yield Job("mandelbrot", "8192^2", (n // 8, n // 8), arrays, {"n": n}, leeway=0.02)

    n = side(16384)
    arrays = {"image": floats(n * n), "filtered": zeros(n * n)}
    weights = np.linspace(0, 0.1, 28, dtype=np.float32).reshape(7, 4)
    square: Parameters = {"w": n, "h": n}
    yield Job("convolution", "16384^2", (n // 16, n // 16), arrays, square | {"weights": weights})
    arrays = {"board": Words(n * n, spread=2), "next": Words(n * n)}
    yield Job("life", "16384^2", (n // 8, n // 8), arrays, square)

    n = count(18)
    arrays = {"x": floats(n * 768), "gain": floats(768), "bias": floats(768), "y": zeros(n * 768)}
    yield Job("layer_norm", "2^18 x 768", (n,), arrays, {"n": 768})

    n = count(22)
    arrays = {"points": floats(n * 8), "centres": floats(64 * 8), "nearest": Words(n)}
    yield Job("k_means", "2^22 x 8", (n // 128,), arrays, {"n": n, "k": 64, "axes": 8}, leeway=1e-3)
    arrays = {"hits": Words(n)}
    yield Job("monte_carlo", "2^22 x 1000", (n // 64,), arrays, {"throws": 1000}, leeway=0.01)

    n, keys = count(26), count(24)
    arrays = {
        "sorted": Words(n, spread=16, rise=16),
        "keys": Words(keys, spread=16 * n),
        "places": Words(keys),
    }
    yield Job("binary_search", "2^24 in 2^26", (keys // 256,), arrays, {"n": n, "key_count": keys})

    n, totals = count(26), count(20)
    arrays = {"value": floats(n), "at": Words(n, spread=totals), "totals": zeros(totals)}
    yield Job("scatter_add", "2^26 into 2^20", (n // 256,), arrays, {"n": n})

    n = count(16)
    arrays = {"a": floats(n * 4000), "x": floats(4000), "y": zeros(n)}
    yield Job("matvec", "2^16 x 4000", (n // 64,), arrays, {"rows": n, "columns": 4000})

    n = count(27)
    arrays = {"spots": floats(n), "strikes": floats(n), "terms": floats(n), "prices": zeros(2 * n)}
    yield Job(
        "black_scholes", "2^27", (n // 128,), arrays, {"n": n, "rate": 0.02, "volatility": 0.3}
    )
