"""Heat spreads through a block that is larger than the memory limit, from Zarr to Zarr.

python diffusion.py [SIDE [STEPS]] writes start.zarr, end.zarr and diffusion.png.
It needs zarr, matplotlib and tqdm.
"""

import sys

import numpy as np
import quire
import zarr
from matplotlib.figure import Figure
from tqdm import tqdm

SOURCE = """
@group(0) @binding(0) var<storage, read> old: array<f32>;
@group(0) @binding(1) var<storage, read_write> next: array<f32>;
@group(0) @binding(2) var<uniform> side: i32;

fn place(p: vec3i) -> i32 {
  let inside = clamp(p, vec3(0), vec3(side - 1));
  return (inside.z * side + inside.y) * side + inside.x;
}

@compute @workgroup_size(32, 4, 1)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let p = vec3i(id);
  if any(p >= vec3(side)) { return; }
  let around = old[place(p - vec3(1, 0, 0))] + old[place(p + vec3(1, 0, 0))]
             + old[place(p - vec3(0, 1, 0))] + old[place(p + vec3(0, 1, 0))]
             + old[place(p - vec3(0, 0, 1))] + old[place(p + vec3(0, 0, 1))];
  next[place(p)] = 0.25 * old[place(p)] + 0.125 * around;
}
"""


def main(side: int = 256, steps: int = 40) -> None:
    shape, chunks = (side, side, side), (16, side, side)
    start = zarr.create_array("start.zarr", shape=shape, chunks=chunks, dtype="f4", overwrite=True)
    end = zarr.create_array("end.zarr", shape=shape, chunks=chunks, dtype="f4", overwrite=True)
    for low, high in ((0.2, 0.45), (0.5, 0.55), (0.6, 0.62)):
        block = slice(int(low * side), int(high * side))
        start[side // 3 : 2 * side // 3, block, block] = 1

    # The two arrays take four times as much. By default the limit is the GPU's memory.
    gpu = quire.Device(memory_limit=start.nbytes // 2)
    with tqdm(total=steps, unit="step") as bar:
        gpu.compile(SOURCE).run(
            {"old": start, "next": quire.out(end), "side": side},
            over=shape,
            passes=steps,
            ping_pong=("old", "next"),
            progress=lambda fraction: bar.update(round(fraction * steps) - bar.n),
        )
    peak = gpu.stats.peak_bytes_allocated
    print(f"{2 * start.nbytes >> 10} KiB went through {peak >> 10} KiB of {gpu.adapter.name}")

    figure = Figure(figsize=(9, 4), layout="constrained")
    for number, (title, field) in enumerate(
        {"At first": start, f"After {steps} steps": end}.items()
    ):
        axes = figure.add_subplot(1, 2, 1 + number, title=title)
        image = axes.imshow(np.asarray(field[side // 2]), vmin=0, vmax=1, cmap="inferno")
    figure.colorbar(image, label="Temperature in the middle plane")
    figure.savefig("diffusion.png")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
