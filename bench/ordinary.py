"""Kernels as people write them, beside their CUDA twins. Usage: ordinary.py SHRINK [KERNEL...]

It prints as quire_bench does. Without CuPy and its GPU, quire is timed alone and not checked.
"""

import statistics
import sys
from collections.abc import Callable
from functools import cache

import numpy as np
import quire
from jobs import KERNELS, Job, Loaded, Numpy, Words, jobs
from timing import SLOW_SECONDS, queued_seconds, report, seconds_a_call

# Long enough for quire to tailor a kernel to its sizes.
WARM_UP_SECONDS = 0.3


def compiled_anew(gpu: quire.Device, name: str) -> quire.Kernel:
    return gpu.compile((KERNELS / f"{name}.wgsl").read_text(), file=f"{name}.wgsl")


compiled = cache(compiled_anew)


def filled(gpu: quire.Device, words: Words, binding: int) -> quire.Array:
    array = gpu.array(words.count, np.uint32)
    compiled(gpu, "fill").run({"words": array, "p": words.parameters(binding)})
    return array


def inputs(gpu: quire.Device, job: Job) -> list[quire.Array]:
    return [filled(gpu, words, binding) for binding, words in enumerate(job.arrays.values())]


def load(
    gpu: quire.Device,
    kernel: quire.Kernel,
    job: Job,
    arrays: list[quire.Array],
    sanitize: bool = False,
) -> Loaded:
    bindings: dict[str, object] = {
        name: array.view(kernel.resource(name))
        for name, array in zip(job.arrays, arrays, strict=True)
    }
    if job.parameters:
        bindings["p"] = job.parameters
    return Loaded(
        run=lambda: kernel.run(bindings, groups=job.groups, sanitize=sanitize),
        wait=gpu.wait,
        read=lambda words: arrays[-1][words].numpy(),
    )


def first_result(gpu: quire.Device, job: Job, loaded: Loaded) -> Numpy:
    """A sample of what one run gives: 1 MiB around each end, each quarter and each page's edge."""
    count, reach = job.result.count, 2**17
    centres = {count * k // 4 for k in range(5)} | {*range(0, count, gpu.limits.page_bytes // 4)}
    loaded.run()
    parts = [loaded.read(slice(max(at - reach, 0), at + reach)) for at in sorted(centres)]
    return np.concatenate(parts).view(np.float32 if job.result.fractions else np.uint32)


def early_seconds(gpu: quire.Device, job: Job, arrays: list[quire.Array], is_slow: bool) -> float:
    """Of the runs that follow a kernel's first, before it is tailored."""
    loaded = load(gpu, compiled_anew(gpu, job.kernel), job, arrays)
    seconds_a_call(loaded.run, loaded.wait, 1)
    return seconds_a_call(loaded.run, loaded.wait, 1 if is_slow else 6)


def check(job: Job, ours: Numpy, theirs: Numpy) -> None:
    tolerance = 1e-3 if job.result.fractions else 0
    wrong = np.count_nonzero(~np.isclose(ours, theirs, rtol=tolerance, atol=tolerance))
    if wrong > job.leeway * len(ours):
        raise ValueError(f"{wrong} of {len(ours)} sampled values differ from the twin's")


def failures(side: str, chosen: list[Job], measure: Callable[[Job], float]) -> int:
    count = 0
    for job in chosen:
        try:
            report(f"ordinary: {job.name}", side, measure(job))
        except Exception as error:
            print(f"{job.name} failed on {side}: {error}", file=sys.stderr, flush=True)
            count += 1
    return count


def main() -> int:
    every, names = list(jobs(int(sys.argv[1]))), set(sys.argv[2:])
    if unknown := names - {job.kernel for job in every}:
        sys.exit(f"no job runs {', '.join(sorted(unknown))}; the kernels are in {KERNELS}")
    chosen = [job for job in every if not names or job.kernel in names]
    gpu = quire.Device()
    expected: dict[str, Numpy] = {}

    def measure_twin(job: Job) -> float:
        loaded = twins.load(job, compiled(gpu, job.kernel).workgroup_size)
        expected[job.name] = first_result(gpu, job, loaded)
        return queued_seconds(loaded.run, loaded.wait, warm_up=WARM_UP_SECONDS)

    def checked(job: Job, kernel: quire.Kernel) -> list[quire.Array]:
        arrays = inputs(gpu, job)
        if job.name in expected:
            check(job, first_result(gpu, job, load(gpu, kernel, job, arrays)), expected[job.name])
        return arrays

    def measure_quire(job: Job) -> float:
        kernel = compiled_anew(gpu, job.kernel)
        loaded = load(gpu, kernel, job, checked(job, kernel))
        seconds = queued_seconds(loaded.run, loaded.wait, warm_up=WARM_UP_SECONDS)
        del loaded
        # Again, now that it has other shaders.
        arrays = checked(job, kernel)
        early = [early_seconds(gpu, job, arrays, seconds > SLOW_SECONDS) for _ in range(3)]
        report(f"ordinary: {job.name}", "early", statistics.median(early))
        return seconds

    # All the twins go first, since quire keeps the memory that it has freed.
    failed = 0
    try:
        import twins
    except (ImportError, RuntimeError) as error:
        print(f"The twins are skipped, so no result is checked ({error})", flush=True)
    else:
        failed += failures("cuda", chosen, measure_twin)
        twins.release_memory()
    failed += failures("quire", chosen, measure_quire)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
