"""The Python package's part of the benchmark. It takes SHRINK, and prints, as quire_bench does."""

import itertools
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import quire
from timing import queued_seconds, report

SHRINK = int(sys.argv[1])
SOURCE = Path(__file__).with_name("add.wgsl").read_text()
STENCIL = (Path(__file__).parent / "ordinary/stencil_2d.wgsl").read_text()
STEP = """
@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read_write> b: array<f32>;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) { b[id.x] = a[id.x] + 1; }
"""


def numpy_add(gpu: quire.Device, add: quire.Kernel, power: int, with_peer: bool) -> None:
    work = f"numpy add 2^{power}"
    x, y = np.random.default_rng(1).random((2, 2 ** (power - SHRINK)), np.float32)
    results = [np.zeros_like(x)]
    bindings = {"x": x, "y": y, "z": results[0]}
    report(work, "quire", queued_seconds(lambda: add.run(bindings), gpu.wait, 1))
    if with_peer:
        from wgpu.utils.compute import compute_with_buffers

        source = SOURCE[: SOURCE.rindex("@compute")].replace("fn folded", "fn main")

        def peer() -> None:
            groups = (1024, len(x) // 65536, 1)
            buffers = compute_with_buffers({0: x, 1: y}, {2: (len(x), "f")}, source, n=groups)
            results[1:] = [np.frombuffer(buffers[2], np.float32)]

        report(work, "wgpu-py", queued_seconds(peer, gpu.wait, 1))
    if not all(np.array_equal(z, x + y) for z in results):
        sys.exit(f"{work}: the result is wrong")


def small_runs(gpu: quire.Device) -> None:
    """The same two jobs as in kernels.cpp."""
    side, runs = 128, 20_000 >> SHRINK
    step, mean = gpu.compile(STEP), gpu.compile(STENCIL)
    a, b = gpu.upload(np.ones(side * side, np.float32)), gpu.array(side * side)
    counts = itertools.count()

    def run() -> None:
        step.run({"a": b, "b": b})
        next(counts)

    report("small run", "python", queued_seconds(run, gpu.wait, runs))
    if (b.numpy() != next(counts)).any():
        sys.exit("small runs: the result is wrong")

    def run_with_uniforms() -> None:
        sizes = {"w": side, "h": side - next(counts) % 100}
        mean.run({"a": a, "b": b, "p": sizes}, over=(side, side))

    b.fill(0)
    report("small run, new uniforms", "python", queued_seconds(run_with_uniforms, gpu.wait, runs))
    if b.numpy().sum() != (side - 2) ** 2:
        sys.exit("small runs with new uniforms: the result is wrong")


if __name__ == "__main__":
    device = quire.Device()
    kernel = device.compile(SOURCE, entry="main")
    small_runs(device)
    # 2^29 f32 would be past a binding, so this is the largest power of two that wgpu-py takes.
    numpy_add(device, kernel, 28, find_spec("wgpu") is not None)
