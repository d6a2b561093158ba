"""What `sanitize` costs some ordinary kernels. It takes SHRINK, and prints, as quire_bench does."""

import sys
from functools import partial

import numpy as np
import quire
from jobs import Job, jobs
from ordinary import compiled, first_result, inputs, load
from timing import queued_seconds, report

KERNELS = ("saxpy", "stencil_2d", "transpose", "softmax", "reduction", "matmul_tiled")
# So that the sanitizer's records fit beside the data on most GPUs.
MORE_SHRINK = 4


def measure(gpu: quire.Device, job: Job) -> None:
    loaded_with = partial(load, gpu, compiled(gpu, job.kernel), job)
    results = []
    for name, sanitize in (("plain", False), ("sanitized", True)):
        loaded = loaded_with(inputs(gpu, job), sanitize)
        results.append(first_result(gpu, job, loaded))
        report(f"sanitizer: {job.kernel}", name, queued_seconds(loaded.run, loaded.wait))
    if not np.allclose(results[0], results[1], rtol=1e-5):
        sys.exit(f"{job.kernel}: the sanitizer has changed the result")


def main() -> None:
    gpu, every = quire.Device(), list(jobs(int(sys.argv[1]) + MORE_SHRINK))
    for kernel in KERNELS:
        measure(gpu, next(job for job in every if job.kernel == kernel))


if __name__ == "__main__":
    main()
