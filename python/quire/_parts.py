"""The Dask graph of one job in parts. Between its tasks, data is bytes in the WGSL layout."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from copy import deepcopy
from functools import partial
from itertools import accumulate, pairwise
from math import isnan
from typing import Any

import dask.array as da
import numpy as np
from dask.base import compute
from dask.delayed import Delayed, delayed

from . import _core, _foreign
from ._array import Array
from ._bindings import adopted, out, takes_numbers
from ._future import Error
from ._kernel import Kernel, RunOptions, lower_options
from ._layout import Numpy, Packing
from ._texture import Sampler

Stretches = list[tuple[int, int]]

# Every part has a copy of a histogram, and one task should not hold them all.
_MOST_MERGED = 8


def outline_of(
    kernel: Kernel, name: str, dtype: np.dtype[Any], shape: tuple[int, ...], server: object = 0
) -> _core.Stored:
    """A binding for such an array. Without a server, it will do for what reads no array."""
    space = 1 + [resource.name for resource in kernel.reflection.resources].index(name)
    return _core.Stored(Packing(kernel.resource(name), dtype, shape).outline, server, space)


def check_chunks(name: str, array: da.Array) -> None:
    if any(isnan(size) for size in array.shape):
        raise Error(f"the sizes of the chunks of '{name}' are unknown; use compute_chunk_sizes()")


def _laid_out(stretches: Stretches, data: Numpy) -> Iterator[tuple[slice, Numpy]]:
    """Each stretch, with its part of `data`, which has them end to end."""
    at = 0
    for first, end in stretches:
        yield slice(first, end), data[at : (at := at + end - first)]


class _SamplerOptions(dict[str, str]):
    """A sampler, as it travels."""


class _Reached:
    """What one part has of a whole array. It moves more than that only to fill gaps."""

    def __init__(self, stretches: Stretches, pieces: list[Numpy]) -> None:
        self.data = np.concatenate([*pieces, np.empty(0, np.uint8)])
        self._stretches = stretches

    def _meeting(self, offset: int, piece: Numpy) -> Iterator[tuple[Numpy, Numpy]]:
        for place, own in _laid_out(self._stretches, self.data):
            first, end = max(place.start, offset), min(place.stop, offset + piece.size)
            if first < end:
                yield (
                    own[first - place.start : end - place.start],
                    piece[first - offset : end - offset],
                )

    def read(self, offset: int, into: Numpy) -> None:
        for own, theirs in self._meeting(offset, into):
            theirs[:] = own

    def write(self, offset: int, values: Numpy) -> None:
        for own, theirs in self._meeting(offset, values):
            own[:] = theirs


class _Tasks:
    """The tasks for one array. It travels with them, so it holds only what pickles."""

    def __init__(self, kernel: Kernel, name: str, array: da.Array) -> None:
        self.kernel, self.name, self.dtype, self.shape = kernel, name, array.dtype, array.shape

    def packing(self) -> Packing:
        return Packing(self.kernel.resource(self.name), self.dtype, self.shape)

    def take(self, stretches: Stretches, chunk: Numpy) -> Numpy:
        packing, chunk = self.packing(), np.asarray(chunk, self.dtype)
        ends = np.array(stretches) // packing.stride * packing.items
        return np.concatenate([packing.pack(chunk[first:end]) for first, end in ends])

    def merge(self, start: int, places: list[Stretches], chunk: Numpy, *patches: Numpy) -> Numpy:
        base = self.packing().pack(np.asarray(chunk, self.dtype))
        merged, resource = base.copy(), self.kernel.resource(self.name)._core
        for stretches, patch in zip(places, patches, strict=True):
            for place, theirs in _laid_out(stretches, patch):
                offset = start + place.start
                _core.merge_part(
                    self.kernel._core, resource, offset, base[place], merged[place], theirs
                )
        return merged

    def finish(self, chunk: Numpy, merged: Numpy) -> Numpy:
        items = np.array(chunk, self.dtype)
        self.packing().unpack(merged, items)
        return items


def _run_part(
    kernel: Kernel,
    values: dict[str, Any],
    options: RunOptions,
    workgroups: Any,
    arrays: list[tuple[_Tasks, Stretches]],
    *pieces: list[Numpy],
) -> dict[str, Numpy]:
    reached = {}
    bindings = {
        name: Sampler(value) if isinstance(value, _SamplerOptions) else value
        for name, value in values.items()
    }
    for (array, stretches), own in zip(arrays, pieces, strict=True):
        held = reached[array.name] = _Reached(stretches, own)
        bindings[array.name] = outline_of(kernel, array.name, array.dtype, array.shape, held)
    _core.run_part(kernel._core, bindings, lower_options(options), workgroups)
    return {name: held.data for name, held in reached.items() if _is_written(kernel, name)}


def _patch(name: str, first: int, end: int, results: dict[str, Numpy]) -> Numpy:
    return results[name][first:end]


def _is_written(kernel: Kernel, name: str) -> bool:
    return kernel._core.writes(kernel.resource(name)._core)


class _Chunked:
    """An array as chunks of one axis, which end where its elements do."""

    def __init__(self, kernel: Kernel, name: str, array: da.Array) -> None:
        check_chunks(name, array)
        if isinstance(array._meta, np.ma.MaskedArray):
            raise Error(f"the mask of '{name}' would be ignored; fill it first")
        self.tasks = _Tasks(kernel, name, array)
        self._array = array
        packing = self.tasks.packing()
        flat = array.reshape(-1)
        ends = {end // packing.items * packing.items for end in accumulate(flat.chunks[0])}
        edges = sorted(ends | {0, flat.size}) if flat.size else [0, 0]
        self._sizes = tuple(end - first for first, end in pairwise(edges))
        self._chunks = flat.rechunk((self._sizes,)).to_delayed()
        self.edges = [edge // packing.items * packing.stride for edge in edges]
        # By chunk, what each part left of it.
        self._patches: defaultdict[int, list[tuple[Stretches, Delayed]]] = defaultdict(list)

    def _by_chunk(self, stretches: Stretches) -> dict[int, Stretches]:
        """In order, and counted from the start of each chunk."""
        found: dict[int, Stretches] = {}
        for first, end in stretches:
            while first < end:
                chunk = bisect_right(self.edges, first) - 1
                start, stop = self.edges[chunk], min(self.edges[chunk + 1], end)
                found.setdefault(chunk, []).append((first - start, stop - start))
                first = stop
        return found

    def pieces(self, stretches: Stretches) -> list[Delayed]:
        return [
            delayed(partial(self.tasks.take, own))(self._chunks[chunk])
            for chunk, own in self._by_chunk(stretches).items()
        ]

    def add_part(self, stretches: Stretches, results: Delayed) -> None:
        at = 0
        for chunk, own in self._by_chunk(stretches).items():
            first, at = at, at + sum(end - first for first, end in own)
            patch = delayed(partial(_patch, self.tasks.name, first, at))(results)
            self._patches[chunk].append((own, patch))

    def _merged(self, chunk: int, patches: list[tuple[Stretches, Delayed]]) -> Delayed:
        start, end = self.edges[chunk : chunk + 2]
        if len(patches) > _MOST_MERGED:
            groups = [patches[i : i + _MOST_MERGED] for i in range(0, len(patches), _MOST_MERGED)]
            return self._merged(
                chunk, [([(0, end - start)], self._merged(chunk, g)) for g in groups]
            )
        merge = partial(self.tasks.merge, start, [places for places, _ in patches])
        merged: Delayed = delayed(merge)(self._chunks[chunk], *(patch for _, patch in patches))
        return merged

    def result(self) -> da.Array:
        chunks = []
        for number, (chunk, size) in enumerate(zip(self._chunks, self._sizes, strict=True)):
            if patches := self._patches[number]:
                chunk = delayed(self.tasks.finish)(chunk, self._merged(number, patches))
            chunks.append(da.from_delayed(chunk, (size,), self._array.dtype))
        whole: da.Array = da.concatenate(chunks).reshape(self._array.shape)
        whole = whole.rechunk(self._array.chunks)
        return whole


def _as_dask(name: str, value: Any) -> Any:
    """None for what is no array on the host."""
    if isinstance(value, out):
        array = _as_dask(name, value.array)
        return (
            None if array is None else da.zeros(array.shape, dtype=array.dtype, chunks=array.chunks)
        )
    value = _foreign.unwrapped(value)
    if isinstance(value, da.Array | Array) or _foreign.is_tensor_on_gpu(value):
        return value if isinstance(value, da.Array) else None
    kind, value = _foreign.classified(value)
    if kind == "other":
        return None
    if kind == "store":
        if not value.dtype.shape:
            return da.from_array(value, chunks="auto")
        # Dask cannot slice one whose items are arrays.
        value = value[...]
    return da.from_array(np.asarray(_foreign.to_numpy(value, f"'{name}'")), chunks=-1, name=False)


def _as_storage(kernel: Kernel, name: str, value: Any) -> Any:
    """None for what goes to every part as it is."""
    resource, written = kernel.resource(name), _is_written(kernel, name)
    if resource.kind not in ("read", "read_write"):
        return None
    if getattr(value, "shape", None) == () and not isinstance(value, np.ndarray):
        if takes_numbers(resource, written):
            return None
        # Such as a counter's start.
        value = np.asarray(value) if isinstance(value, np.generic) else value
    return _as_dask(name, value)


def computed(values: dict[str, Any]) -> dict[str, Any]:
    """With Dask's values worked out, however deep they lie, so that no task does that again."""
    (done,) = compute({name: v for name, v in values.items() if not isinstance(v, out)})
    # A scalar stays a number, which is converted where an array would be refused.
    return values | {
        name: v[()] if isinstance(v, np.ndarray) and v is not values[name] else v
        for name, v in done.items()
    }


def divided_job(
    kernel: Kernel, bindings: dict[str, Any], options: RunOptions
) -> dict[str, da.Array]:
    arrays, values = {}, {}
    for name, value in bindings.items():
        if kernel.resource(name).name not in kernel.entry_point.resources:
            continue
        _foreign.refuse_mask(value, f"'{name}'")
        if (given := _as_storage(kernel, name, value)) is not None:
            arrays[name] = _Chunked(kernel, name, given)
        elif not isinstance(value, Array) and _foreign.is_tensor_on_gpu(value):
            raise Error(f"'{name}' is on a device, where other processes cannot reach it")
        else:
            values[name] = value
    with adopted(kernel._core, computed(values), runs=False) as (values, _):
        outlines = {
            name: outline_of(kernel, name, array.tasks.dtype, array.tasks.shape)
            for name, array in arrays.items()
        }
        starts = {name: array.edges[:-1] for name, array in arrays.items()}
        parts = _core.divide(kernel._core, values | outlines, lower_options(options), starts)

    # The parts run later, and must see what they were cut for.
    values = {
        name: _SamplerOptions(value._options) if isinstance(value, Sampler) else deepcopy(value)
        for name, value in values.items()
    }
    written = {name: array for name, array in arrays.items() if _is_written(kernel, name)}
    for part in parts:
        reach = part.reach
        own = [(array.tasks, reach[name]) for name, array in arrays.items()]
        run = partial(_run_part, kernel, values, options, part.workgroups, own)
        results = delayed(run)(*(array.pieces(reach[name]) for name, array in arrays.items()))
        for name, array in written.items():
            array.add_part(reach[name], results)
    return {name: array.result() for name, array in written.items()}
