"""Builds random kernels until one ends in a crash or in a fault of quire's, and keeps that one."""

import argparse
import os
import time
import warnings
from pathlib import Path

import quire
from typed_kernels import kernel


def attempt(device: quire.Device, source: str, seed: int) -> None:
    compiled = device.compile(source)
    compiled.check(pages=1 + seed % 3)
    # A CPU driver makes its machine code at the first dispatch, which is slow.
    if seed % 41 == 0:
        resources = map(compiled.resource, compiled.entry_point.resources)
        bindings = {each.name: device.array(each.type.bytes, "u1") for each in resources}
        compiled.run(bindings, groups=1)
        device.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--seed", type=int, default=0, help="of the first kernel")
    parser.add_argument("--file", type=Path, default="build/sweep.wgsl", help="the last one tried")
    arguments = parser.parse_args()

    warnings.simplefilter("ignore", RuntimeWarning)
    device = quire.Device()
    end = time.monotonic() + arguments.seconds
    seed, built = arguments.seed, 0
    with arguments.file.open("wb") as last:
        while time.monotonic() < end:
            source = kernel(seed)
            last.truncate(os.pwrite(last.fileno(), source.encode(), 0))
            try:
                attempt(device, source, seed)
                built += 1
            except quire.Error as error:
                if error.kind in ("lost", "internal"):
                    raise
            seed += 1
    print(f"{device.adapter.name}: {seed - arguments.seed} kernels, of which {built} were built")


if __name__ == "__main__":
    main()
