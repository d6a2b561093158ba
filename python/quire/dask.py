"""Kernels over Dask arrays."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import dask.array as da
import numpy as np

from ._future import Error
from ._kernel import Kernel, out
from ._layout import Numpy

__all__ = ["map_kernel"]


def _run_block(
    kernel: Kernel, names: list[str], output: str, rest: Mapping[str, Any], *blocks: Numpy
) -> Numpy:
    bindings = {**rest, **dict(zip(names, blocks, strict=True))}
    # Other chunks, and later computations, have the same inputs.
    for name, value in bindings.items():
        if isinstance(value, out):
            bindings[name] = out(np.empty_like(value.array))
        elif isinstance(value, np.ndarray) and kernel.resource(name).kind == "read_write":
            bindings[name] = value.copy()
    if output in names:
        result: Numpy = bindings[output]
    else:
        result = np.empty(len(blocks[0]), kernel.resource(output).dtype)
        bindings[output] = out(result)
    kernel.run(bindings, over=len(result))
    return result


def map_kernel(
    kernel: Kernel, bindings: Mapping[str, Any], output: str, *, depth: int = 0
) -> da.Array:
    """Runs `kernel` on each chunk of rows, and gives what it leaves in the binding `output`.

    Dask arrays among the bindings have one length, and are cut alike; the rest go to every chunk.
    Each chunk is a job of its own, so its indices start at 0. A stencil that reaches `depth`
    elements to either side gets them from the neighbouring chunks.
    """
    arrays = {name: value for name, value in bindings.items() if isinstance(value, da.Array)}
    if len({len(array) for array in arrays.values()}) != 1:
        raise Error("the bindings must have Dask arrays, all of one length")
    rows = next(iter(arrays.values())).chunks[0]
    if depth:
        rows = da.overlap.ensure_minimum_chunksize(min(depth, sum(rows)), rows)
    depths = {0: min(depth, sum(rows))}
    element = kernel.resource(output).dtype
    # Only the rows are shared: each array has its own axes within an element.
    operands: list[Any] = []
    for number, array in enumerate(arrays.values()):
        whole_rows = array.rechunk((rows, *array.shape[1:]))
        axes = ("row", *(f"{number}.{axis}" for axis in range(1, array.ndim)))
        operands += [da.overlap.overlap(whole_rows, depths, "none") if depth else whole_rows, axes]
    inner = {f"out.{axis}": size for axis, size in enumerate(element.shape)}
    rest = {name: value for name, value in bindings.items() if name not in arrays}
    result: da.Array = da.blockwise(
        partial(_run_block, kernel, list(arrays), output, rest),
        ("row", *inner),
        *operands,
        new_axes=inner,
        concatenate=True,
        meta=np.empty((0,) * (1 + len(inner)), element.base),
    )
    return da.overlap.trim_internal(result, depths, "none") if depth else result
