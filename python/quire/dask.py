"""Kernels over Dask arrays."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import dask.array as da
import numpy as np

from . import _core, _foreign
from ._array import Array
from ._bindings import Bindings, adopted, named, out
from ._checks import expect, natural
from ._future import Error, warn
from ._kernel import Grid, Kernel, lower_options
from ._layout import Numpy, Packing
from ._parts import check_chunks, computed, divided_job, outline_of

__all__ = ["map_kernel", "run_kernel"]


def run_kernel(
    kernel: Kernel, bindings: Bindings, *, over: Grid = None, groups: Grid = None
) -> dict[str, da.Array]:
    """One job, cut into a part for each chunk. Gives the arrays that it writes, by name.

    Ids and lengths are those of the whole arrays, and each part gets what its workgroups can reach.
    No binding is changed. Atomics that the parts share, such as a histogram's, are combined.
    """
    by_name = named(expect(kernel, Kernel, "the kernel")._core, bindings)
    return divided_job(kernel, by_name, {"over": over, "groups": groups})


def _missed_elements(
    kernel: Kernel, arrays: Mapping[str, da.Array], rest: Mapping[str, Any], output: str, rows: int
) -> str:
    """What one invocation a row leaves out of a chunk of `rows`, if anything."""
    shapes = {name: (array.dtype, (rows, *array.shape[1:])) for name, array in arrays.items()}
    element = kernel.resource(output).dtype
    shapes.setdefault(output, (element.base, (rows, *element.shape)))
    # A mistake in the job is raised when a chunk is computed.
    with suppress(Error), adopted(kernel._core, rest, runs=False) as (plain, _):
        chunk = {name: outline_of(kernel, name, *form) for name, form in shapes.items()}
        options = lower_options({"over": rows})
        if missed := _core.missed_by_grid(kernel._core, plain | chunk, options):
            return f"{missed} there"
    # A bounds test, or a chunk that fits one workgroup, hides the loss from the analysis.
    for name in arrays:
        resource = kernel.resource(name)
        if resource.array and not resource.header_bytes and rows:
            with suppress(Error):
                size = Packing(resource, *shapes[name]).outline.bytes
                if (count := size // (rows * resource.array.stride)) > 1:
                    return f"may miss some of the {count} elements in each row of '{name}'"
    return ""


def _run_block(
    kernel: Kernel, names: list[str], output: str, rest: Mapping[str, Any], *blocks: Numpy
) -> Numpy:
    bindings = {**rest, **dict(zip(names, blocks, strict=True))}
    # Other chunks, and later computations, have the same inputs.
    for name, value in bindings.items():
        if isinstance(value, out):
            bindings[name] = out(np.empty_like(value.array))
        elif kernel.resource(name).kind == "read_write" and not isinstance(value, Array):
            bindings[name] = _foreign.to_numpy(value, f"'{name}'").copy()
    if output in names:
        result: Numpy = bindings[output]
    else:
        result = np.empty(len(blocks[0]), kernel.resource(output).dtype)
        bindings[output] = out(result)
    kernel.run(bindings, over=len(result))
    return result


def map_kernel(kernel: Kernel, bindings: Bindings, output: str, *, depth: int = 0) -> da.Array:
    """Runs `kernel` on each chunk of rows, and gives what it leaves in the binding `output`.

    Dask arrays among the bindings have one length, and are cut alike; the rest go to every chunk.
    Each chunk is a job of its own, so its indices start at 0. A stencil that reaches `depth`
    elements to either side gets them from the neighbouring chunks.
    """
    bindings = named(expect(kernel, Kernel, "the kernel")._core, bindings)
    depth, output = natural(depth, "depth"), kernel.resource(output).name
    arrays = {name: value for name, value in bindings.items() if isinstance(value, da.Array)}
    for name, array in arrays.items():
        check_chunks(name, array)
    if len(lengths := {array.shape[:1] for array in arrays.values()}) != 1 or () in lengths:
        raise Error("the bindings must have Dask arrays, all of one length")
    rows = next(iter(arrays.values())).chunks[0]
    if depth:
        rows = da.overlap.ensure_minimum_chunksize(min(depth, sum(rows)), rows)
    depths = {0: min(depth, sum(rows))}
    if output in arrays:
        dtype, row = arrays[output].dtype, arrays[output].shape[1:]
    else:
        dtype, row = kernel.resource(output).dtype.base, kernel.resource(output).dtype.shape
    # Only the rows are shared: each array has its own axes within an element.
    operands: list[Any] = []
    for number, array in enumerate(arrays.values()):
        whole_rows = array.rechunk((rows, *array.shape[1:]))
        axes = ("row", *(f"{number}.{axis}" for axis in range(1, array.ndim)))
        operands += [da.overlap.overlap(whole_rows, depths, "none") if depth else whole_rows, axes]
    inner = {f"out.{axis}": size for axis, size in enumerate(row)}
    rest = computed({name: value for name, value in bindings.items() if name not in arrays})
    if missed := _missed_elements(kernel, arrays, rest, output, max(rows)):
        warn(
            f"map_kernel runs one invocation for each of a chunk's {max(rows)} rows, and so "
            f"{missed}; use run_kernel"
        )
    result: da.Array = da.blockwise(
        partial(_run_block, kernel, list(arrays), output, rest),
        ("row", *inner),
        *operands,
        new_axes=inner,
        concatenate=True,
        meta=np.empty((0,) * (1 + len(inner)), dtype),
    )
    return da.overlap.trim_internal(result, depths, "none") if depth else result
