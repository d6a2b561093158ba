"""Runs the CUDA twin of a kernel in ordinary/: the same lines, on the same grid."""

from functools import cache
from typing import Any

import cupy
import numpy as np
from jobs import KERNELS, Job, Loaded, Numpy, Parameters, Words

# Without a GPU this raises RuntimeError, so that it is the import that fails.
cupy.cuda.runtime.getDeviceCount()


@cache
def compiled(name: str) -> Any:
    source = (KERNELS / "prelude.cuh").read_text() + (KERNELS / f"{name}.cu").read_text()
    return cupy.RawKernel(source, "twin", options=("--use_fast_math",))


def by_value(parameter: int | float | Numpy) -> object:
    if isinstance(parameter, np.ndarray):
        # CuPy passes an array of one record as a struct.
        return parameter.ravel().view([("at", parameter.dtype, parameter.shape)])
    return np.uint32(parameter) if isinstance(parameter, int) else np.float32(parameter)


def arguments(arrays: list[Any], parameters: Parameters) -> tuple[object, ...]:
    return (*arrays, *map(by_value, parameters.values()))


def filled(words: Words, binding: int) -> Any:
    array = cupy.empty(words.count, np.uint32)
    groups = (words.count + 255) // 256
    compiled("fill")((groups,), (256,), arguments([array], words.parameters(binding)))
    return array


def release_memory() -> None:
    cupy.get_default_memory_pool().free_all_blocks()


def load(job: Job, workgroup_size: tuple[int, ...]) -> Loaded:
    release_memory()
    arrays = [filled(words, binding) for binding, words in enumerate(job.arrays.values())]
    kernel, given = compiled(job.kernel), arguments(arrays, job.parameters)
    return Loaded(
        run=lambda: kernel(job.groups, workgroup_size, given),
        wait=cupy.cuda.Device().synchronize,
        read=lambda words: arrays[-1][words].get(),
    )
