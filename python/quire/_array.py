"""Arrays on the device, and mirrors of them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._future import Error, Future, natural
from ._layout import InLayout, Numpy, Resource, host, scalar_of

Index = int | slice | ArrayLike


@dataclass(frozen=True)
class Format:
    """An element as NumPy holds it, and the resource whose layout it has on the device, if any."""

    dtype: np.dtype[Any]
    resource: Resource | None = None

    @staticmethod
    def of(element: DTypeLike | Resource) -> "Format":
        if isinstance(element, Resource):
            if not element.array or element.header_bytes:
                raise Error(f"'{element.name}' is not a plain runtime-sized array")
            return Format(element.dtype, element)
        dtype = np.dtype(element)
        if dtype.hasobject or not dtype.base.isnative:
            raise Error(f"a device array holds numbers in this machine's byte order, not {dtype}")
        return Format(dtype)

    @property
    def stride(self) -> int:
        return (
            self.resource.array.stride
            if self.resource and self.resource.array
            else self.dtype.itemsize
        )

    def element(self) -> _core.Element:
        raw = self.dtype.base == np.uint8
        return _core.Element(self.stride, _core.Scalar.none if raw else scalar_of(self.dtype.base))

    def encode(self, values: ArrayLike, count: int | None = None) -> Numpy:
        """Contiguous bytes for `values`, broadcast to `count` elements."""
        if self.resource and isinstance(values, np.ndarray) and count in (None, *values.shape[:1]):
            return InLayout(self.resource, values).bytes
        base, shape = self.dtype.base, self.dtype.shape
        if isinstance(values, np.ndarray) and values.dtype != base:
            raise Error(f"the array holds {base}, not {values.dtype}; convert with .astype")
        try:
            array = np.asarray(values, base)
            array = (
                array.reshape(-1, *shape)
                if count is None
                else np.broadcast_to(array, (count, *shape))
            )
        except (ValueError, OverflowError) as error:
            raise Error(f"the values do not fit elements of {self.dtype}: {error}") from None
        return (
            InLayout(self.resource, array).bytes if self.resource else np.ascontiguousarray(array)
        )

    def decode(self, raw: Numpy) -> Numpy:
        if not self.resource:
            return raw.view(self.dtype.base).reshape(-1, *self.dtype.shape)
        target = InLayout(self.resource, self.resource._empty(raw.nbytes), filled=False)
        if target.bytes is target.array:
            return raw.view(target.array.dtype).reshape(target.array.shape)
        target.bytes = raw
        return target.write_back()


def _span(index: Index, size: int) -> tuple[int, int]:
    """The first element and the count, as NumPy reads an index or a slice."""
    if isinstance(index, int | np.integer):
        if not -size <= index < size:
            raise Error(f"index {index} is out of range for an array of {size}")
        return int(index) % size, 1
    if not isinstance(index, slice) or index.step not in (None, 1):
        raise Error("only an integer or a slice without a step can be used here")
    first, end, _ = index.indices(size)
    return first, max(end - first, 0)


class Array:
    """Up to 2^32 - 1 elements on the device.

    `a[10:20]` is a view of the same memory, `a[3]` reads one element, and `a[indices] = values`
    sends only those. The last of a repeated index wins.
    """

    def __init__(self, core: _core.Array, format: Format) -> None:
        self._core = core
        self._format = format

    def __len__(self) -> int:
        return self._core.size()

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._format.dtype.base

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self), *self._format.dtype.shape)

    @property
    def capacity(self) -> int:
        return self._core.capacity()

    @property
    def page_count(self) -> int:
        return self._core.page_count()

    def view(self, element: DTypeLike | Resource) -> "Array":
        """The same memory as another type, such as `(np.uint32, 4)`."""
        format = Format.of(element)
        return Array(self._core.view(format.element()), format)

    def numpy(self) -> Numpy:
        """A copy on the host."""
        return self.numpy_async().result()

    def numpy_async(self) -> Future[Numpy]:
        raw = np.empty(len(self) * self._format.stride, np.uint8)
        return Future(self._core.read(0, host(raw)), raw, lambda _: self._format.decode(raw))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Numpy:
        return np.asarray(self.numpy(), dtype)

    def __iter__(self) -> Any:
        return iter(self.numpy())

    def __getitem__(self, index: int | slice) -> Any:
        part = Array(self._core.slice(*_span(index, len(self))), self._format)
        return part if isinstance(index, slice) else part.numpy()[0]

    def __setitem__(self, index: Index, values: "ArrayLike | Array") -> None:
        if not isinstance(index, int | np.integer | slice):
            return self._scatter(np.asarray(index), values)
        first, count = _span(index, len(self))
        part = self._core.slice(first, count)
        if isinstance(values, Array):
            return Future[None](part.copy_from(values._core)).result()
        one = np.ndim(np.asarray(values, self.dtype)) <= self._format.dtype.ndim
        raw = self._format.encode(
            np.asarray(values, self.dtype).tolist() if one else values, 1 if one else count
        )
        return Future[None](part.fill(host(raw)) if one else part.write(0, host(raw)), raw).result()

    def _scatter(self, indices: Numpy, values: ArrayLike) -> None:
        if indices.dtype == bool and len(indices) == len(self):
            indices = np.flatnonzero(indices)
        if indices.size and (indices.dtype.kind not in "iu" or indices.ndim != 1):
            raise Error(f"indices must be a list of integers, not {indices.dtype}{indices.shape}")
        wraps = (indices < 0) & (indices >= -len(self))
        indices = indices.astype(np.int64) + len(self) * wraps
        raw = self._format.encode(values, len(indices))
        Future(self._core.scatter(host(indices), host(raw)), (indices, raw)).result()

    def scatter(self, indices: ArrayLike, values: ArrayLike) -> None:
        """As `self[indices] = values`."""
        self._scatter(np.asarray(indices), values)

    def fill(self, value: ArrayLike) -> None:
        self[:] = value

    def append(self, values: ArrayLike) -> None:
        raw = self._format.encode(values)
        Future(self._core.append(host(raw)), raw).result()

    def resize(self, count: int) -> None:
        """New elements are zero. Full pages never move, and a failure changes nothing."""
        Future(self._core.resize(natural(count, "a size"))).result()

    def copy_from(self, source: "Array") -> None:
        """Copies all of `source`, which has the same size and element type. The two may overlap."""
        Future(self._core.copy_from(source._core)).result()

    def reserve(self, count: int) -> None:
        Future(self._core.reserve(natural(count, "a size"))).result()

    def shrink_to_fit(self) -> None:
        Future(self._core.shrink_to_fit()).result()

    def __repr__(self) -> str:
        return f"<quire.Array of {self.dtype}, shape {self.shape}>"


class Mirror:
    """A host copy of a device array that remembers what changed. Kernels only read `array`."""

    def __init__(self, core: _core.Mirror, format: Format) -> None:
        self._core = core
        self._format = format
        self.array = Array(core.array(), format)

    def __len__(self) -> int:
        return self._core.size()

    def __getitem__(self, index: int | slice) -> Any:
        raw = np.frombuffer(self._core.get(*_span(index, len(self))), np.uint8)
        values = self._format.decode(raw)
        return values if isinstance(index, slice) else values[0]

    def __iter__(self) -> Any:
        return iter(self[:])

    def __setitem__(self, index: int | slice, values: ArrayLike) -> None:
        first, count = _span(index, len(self))
        raw = self._format.encode(values, count)
        self._core.set(first, host(raw))

    def append(self, values: ArrayLike) -> None:
        raw = self._format.encode(values)
        first = len(self)
        self.resize(first + raw.nbytes // self._format.stride)
        self._core.set(first, host(raw))

    def resize(self, count: int) -> None:
        self._core.resize(natural(count, "a size"))

    def flush(self) -> None:
        """Makes `array` as long as the mirror, and sends what has changed."""
        pending = self._core.flush()
        try:
            Future(pending).result()
        finally:
            # Even after Ctrl-C, since the mirror must not change while it is being sent.
            pending.wait_for(float("inf"))
