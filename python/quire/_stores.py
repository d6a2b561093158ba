"""Arrays that are read and written by slices, such as h5py's and Zarr's, as a job's bytes."""

from collections import OrderedDict
from collections.abc import Iterator
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from ._layout import Numpy, Packing

_LEAST_SLAB_BYTES = 4 << 20
_MOST_SLAB_BYTES = 256 << 20
# A stencil reads at two places, and at a periodic edge at two more.
_KEPT_SLABS = 4


def _library_of(store: Any) -> str:
    return type(store).__module__.partition(".")[0]


def base_of(store: Any) -> Any:
    """The dataset that h5py's `astype` or `fields` converts. Anything else, as it is."""
    return getattr(store, "_dset", store) if _library_of(store) == "h5py" else store


def identity_of(store: Any) -> object:
    """Equal only for two objects that stand for one array. Some libraries make one at each look."""
    library = _library_of(store)
    if library == "h5py" and hasattr(store, "id"):
        return library, hash(store.id)
    if library == "zarr" and hasattr(store, "store_path"):
        if root := getattr(store.store, "root", None):
            return Path(root, store.path).resolve()
        # Stores in memory are equal if their contents are.
        held = getattr(store.store, "_store_dict", None)
        return str(store.store_path) if held is None else (id(held), store.path)
    return id(store.variable if library == "xarray" and hasattr(store, "variable") else store)


class _Slab:
    def __init__(self, values: Numpy) -> None:
        self.values = values
        self.bytes = values.reshape(-1).view(np.uint8)
        # Stretches of bytes, apart from each other. So one that is written whole is never read.
        self.known: list[tuple[int, int]] = []
        self.is_changed = False

    def knows(self, first: int, end: int) -> bool:
        return any(low <= first and end <= high for low, high in self.known)

    def write(self, first: int, part: Numpy) -> None:
        end, apart = first + part.size, []
        self.bytes[first:end] = part
        for low, high in self.known:
            if low <= end and first <= high:
                first, end = min(first, low), max(end, high)
            else:
                apart.append((low, high))
        self.known, self.is_changed = [*apart, (first, end)], True

    def fill_in(self, stored: Any) -> None:
        newer = [(low, self.bytes[low:high].copy()) for low, high in self.known]
        self.values[...] = np.asarray(stored)
        for low, part in newer:
            self.bytes[low : low + part.size] = part
        self.known = [(0, self.bytes.size)]


class Slabs:
    """A store's bytes in C order, moved by whole chunks, since a part costs as much as all of one.

    A slab is a range on one axis, at one place on those before it.
    """

    def __init__(self, store: Any) -> None:
        self.store = store
        shape = store.shape
        steps = [prod(shape[axis + 1 :]) * store.dtype.itemsize for axis in range(len(shape))]
        self._axis = next((i for i, step in enumerate(steps) if step <= _MOST_SLAB_BYTES), 0)
        self._step = max(steps[self._axis], 1)
        chunks = getattr(store, "shards", None) or getattr(base_of(store), "chunks", None)
        chunk = chunks[self._axis] if isinstance(chunks, tuple) else 1
        chunk = min(chunk if isinstance(chunk, int) else 1, _MOST_SLAB_BYTES // self._step) or 1
        self._rows = chunk * max(_LEAST_SLAB_BYTES // (chunk * self._step), 1)
        self._kept: OrderedDict[tuple[int, int], _Slab] = OrderedDict()

    def _index(self, place: tuple[int, int]) -> Any:
        line, row = place
        shape = self.store.shape
        rows = slice(row, min(row + self._rows, shape[self._axis]))
        return (
            (*map(int, np.unravel_index(line, shape[: self._axis])), rows) if self._axis else rows
        )

    def _parts(self, offset: int, data: Numpy) -> Iterator[tuple[tuple[int, int], int, Numpy]]:
        """Each slab that `data` meets, where in it that starts, and the part of `data`."""
        length = self.store.shape[self._axis]
        while data.size:
            line, within = divmod(offset, length * self._step)
            row = within // self._step // self._rows * self._rows
            count = min(row + self._rows, length) * self._step - within
            yield (line, row), within - row * self._step, data[:count]
            offset, data = offset + count, data[count:]

    def _slab(self, place: tuple[int, int]) -> _Slab:
        if place not in self._kept:
            if len(self._kept) == _KEPT_SLABS:
                self._save(*self._kept.popitem(last=False))
            shape = self.store.shape
            rows = min(self._rows, shape[self._axis] - place[1])
            self._kept[place] = _Slab(np.empty((rows, *shape[self._axis + 1 :]), self.store.dtype))
        self._kept.move_to_end(place)
        return self._kept[place]

    def _save(self, place: tuple[int, int], slab: _Slab) -> None:
        if slab.is_changed:
            if not slab.knows(0, slab.bytes.size):
                slab.fill_in(self.store[self._index(place)])
            self.store[self._index(place)] = slab.values

    def read(self, offset: int, into: Numpy) -> None:
        for place, first, part in self._parts(offset, into):
            slab = self._slab(place)
            if not slab.knows(first, first + part.size):
                slab.fill_in(self.store[self._index(place)])
            part[:] = slab.bytes[first : first + part.size]

    def write(self, offset: int, values: Numpy) -> None:
        for place, first, part in self._parts(offset, values):
            self._slab(place).write(first, part)

    def flush(self) -> None:
        while self._kept:
            self._save(*self._kept.popitem(last=False))


class Converted:
    """The same in the WGSL layout, for a store that has another."""

    def __init__(self, slabs: Slabs, packing: Packing) -> None:
        self._slabs = slabs
        self._packing = packing

    def _around(self, offset: int, size: int) -> tuple[int, slice, Numpy]:
        """For the elements that some bytes meet: where they are stored, the bytes, and room."""
        packing = self._packing
        first, skipped = divmod(offset, packing.stride)
        items = np.empty(-(-(skipped + size) // packing.stride) * packing.items, packing.dtype)
        return first * packing.items * items.itemsize, slice(skipped, skipped + size), items

    def read(self, offset: int, into: Numpy) -> None:
        start, part, items = self._around(offset, into.size)
        self._slabs.read(start, items.view(np.uint8))
        into[:] = self._packing.pack(items)[part]

    def write(self, offset: int, values: Numpy) -> None:
        start, part, items = self._around(offset, values.size)
        # A record may have fields that the kernel does not know.
        if items.dtype.names or part.start or values.size % self._packing.stride:
            self._slabs.read(start, items.view(np.uint8))
            whole = self._packing.pack(items)
            whole[part] = values
            values = whole
        self._packing.unpack(values, items)
        self._slabs.write(start, items.view(np.uint8))
