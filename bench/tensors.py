"""PyTorch's tensors through a kernel. It takes SHRINK, and prints, as quire_bench does."""

import statistics
import sys
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import quire
from timing import report, seconds_a_call

SHRINK = int(sys.argv[1])
TURNS = 20
NEGATE = """
@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> z: array<f32>;
@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) { z[id.x] = 1 - x[id.x]; }"""

Trip = Callable[[Any], Any]


def measure(torch: Any, gpu: quire.Device, work: str, trip: Trip, x: Any) -> None:
    """Each trip is timed alone, until PyTorch has used its result. Then they run under load."""

    def used() -> None:
        trip(x)[:1].neg_()

    times = [seconds_a_call(used, torch.cuda.synchronize, 1) for _ in range(2 * TURNS)]
    report(work, "quire", statistics.median(times[TURNS:]))

    negate, ballast = gpu.compile(NEGATE), gpu.array(len(x))
    start = torch.randint(1000, x.shape, device=x.device).float()
    wrong = torch.zeros((), dtype=torch.int64, device=x.device)
    for turn in range(TURNS):
        negate.run([ballast, ballast], passes=4)
        torch.cuda._sleep(5_000_000)
        torch.add(start, turn, out=x)
        wrong += (trip(x) + start != 1 - turn).sum()
    if wrong.item():
        sys.exit(f"{work}: the result is wrong")


def trips(torch: Any, gpu: quire.Device) -> None:
    negate = gpu.compile(NEGATE)
    x = torch.rand(2 ** (28 - SHRINK), device="cuda")
    z = torch.empty_like(x)

    def in_place(tensor: Any) -> Any:
        negate.run([tensor, tensor])
        return tensor

    def to_array(tensor: Any) -> Any:
        array = gpu.upload(tensor)
        negate.run([array, array])
        return torch.from_dlpack(array)

    def to_tensor(tensor: Any) -> Any:
        negate.run([tensor, quire.out(z)])
        return z

    measure(torch, gpu, "tensor 1 GiB, in place", in_place, x)
    measure(torch, gpu, "tensor 1 GiB, uploaded", to_array, x)
    measure(torch, gpu, "tensor 1 GiB, to another", to_tensor, x)
    with torch.cuda.stream(torch.cuda.Stream()):
        measure(torch, gpu, "tensor 1 GiB, in place on a side stream", in_place, x)
        measure(torch, gpu, "tensor 1 GiB, uploaded on a side stream", to_array, x)
    measure(torch, gpu, "tensor 1 GiB, shared", in_place, torch.from_dlpack(gpu.array(len(x))))
    measure(torch, gpu, "tensor 4 KiB, in place", in_place, x[:1024])
    measure(torch, gpu, "tensor 4 KiB, shared", in_place, torch.from_dlpack(gpu.array(1024)))
    alone = [seconds_a_call(x.neg_, torch.cuda.synchronize, 1) for _ in range(TURNS)]
    report("tensor 1 GiB, in place", "cuda", statistics.median(alone))


if __name__ == "__main__":
    device = quire.Device()
    if find_spec("torch") and device.array(1).__dlpack_device__()[0] == 2:
        trips(import_module("torch"), device)
    else:
        print("Tensors need PyTorch, and a device that CUDA can see.")
