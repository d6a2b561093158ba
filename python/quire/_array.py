"""Arrays on the device, and mirrors of them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._future import Error, Future, natural
from ._layout import Numpy, Resource, await_writers, from_wgsl, scalar_of, to_wgsl

Index = int | slice | ArrayLike


def _python_numbers(values: Any) -> Any:
    """NumPy cuts its own integers to fit, where it refuses Python's."""
    await_writers(values)
    if isinstance(values, np.generic | np.ndarray) and values.dtype.names:
        return _python_numbers(values.tolist())
    if hasattr(values, "tolist"):
        return values.tolist()
    if isinstance(values, list | tuple) and not set(map(type, values)) <= {int, float, bool}:
        parts = [_python_numbers(part) for part in values]
        return tuple(parts) if isinstance(values, tuple) else parts
    return values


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

    def cast(self, values: ArrayLike) -> Numpy:
        await_writers(values)
        base = self.dtype.base
        exact = base.kind == "f" or (isinstance(values, np.ndarray) and values.dtype == base)
        try:
            return np.asarray(values if exact else _python_numbers(values), base)
        except (ValueError, OverflowError) as error:
            raise Error(f"the values do not fit elements of {self.dtype}: {error}") from None

    def encode(self, values: ArrayLike, count: int | None = None) -> Numpy:
        """Contiguous bytes for `values`, broadcast to `count` elements."""
        await_writers(values)
        if self.resource and isinstance(values, np.ndarray) and count in (None, *values.shape[:1]):
            return to_wgsl(self.resource, values)
        base, shape = self.dtype.base, self.dtype.shape
        if isinstance(values, np.ndarray) and values.dtype != base:
            raise Error(f"the array holds {base}, not {values.dtype}; convert with .astype")
        array = np.asarray(values) if isinstance(values, np.ndarray) else self.cast(values)
        try:
            array = (
                array.reshape(-1, *shape)
                if count is None
                else np.broadcast_to(array, (count, *shape))
            )
        except ValueError as error:
            raise Error(f"the values do not fit elements of {self.dtype}: {error}") from None
        return to_wgsl(self.resource, array) if self.resource else np.ascontiguousarray(array)

    def decode(self, raw: Numpy) -> Numpy:
        if self.resource:
            return from_wgsl(self.resource, raw)
        return raw.view(self.dtype.base).reshape(-1, *self.dtype.shape)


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
        return Future(self._core.start_reading(raw), lambda: self._format.decode(raw))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Numpy:
        return np.asarray(self.numpy(), dtype)

    def __iter__(self) -> Any:
        return iter(self.numpy())

    def __getitem__(self, index: int | slice) -> Any:
        part = Array(self._core.slice(*_span(index, len(self))), self._format)
        return part if isinstance(index, slice) else part.numpy()[0]

    def __setitem__(self, index: Index, values: "ArrayLike | Array") -> None:
        if isinstance(index, tuple):
            if len(index) != 1:
                raise Error(
                    f"a device array takes one index, for its rows, not {len(index)}; "
                    "assign a whole row, or index a view of its scalars"
                )
            index = index[0]
        if not isinstance(index, int | np.integer | slice):
            return self._scatter(np.asarray(index), values)
        first, count = _span(index, len(self))
        part = self._core.slice(first, count)
        if isinstance(values, Array):
            return part.copy_from(values._core)
        array = values if isinstance(values, np.ndarray) else self._format.cast(values)
        if array.ndim > self._format.dtype.ndim:
            return part.write(self._format.encode(array, count))
        return part.fill(self._format.encode(self._format.cast(array).tolist(), 1))

    def _scatter(self, indices: Numpy, values: ArrayLike) -> None:
        await_writers(indices)
        if indices.dtype == bool and len(indices) == len(self):
            indices = np.flatnonzero(indices)
        if indices.size and (indices.dtype.kind not in "iu" or indices.ndim != 1):
            raise Error(f"indices must be a list of integers, not {indices.dtype}{indices.shape}")
        wraps = (indices < 0) & (indices >= -len(self))
        indices = indices.astype(np.int64) + len(self) * wraps
        self._core.scatter(indices, self._format.encode(values, len(indices)))

    def scatter(self, indices: ArrayLike, values: ArrayLike) -> None:
        """As `self[indices] = values`."""
        self._scatter(np.asarray(indices), values)

    def fill(self, value: ArrayLike) -> None:
        self[:] = value

    def append(self, values: ArrayLike) -> None:
        self._core.append(self._format.encode(values))

    def resize(self, count: int) -> None:
        """New elements are zero. Full pages never move, and a failure changes nothing."""
        self._core.resize(natural(count, "a size"))

    def copy_from(self, source: "Array") -> None:
        """Copies all of `source`, which has the same size and element type. The two may overlap."""
        self._core.copy_from(source._core)

    def reserve(self, count: int) -> None:
        self._core.reserve(natural(count, "a size"))

    def shrink_to_fit(self) -> None:
        self._core.shrink_to_fit()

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
        self._core.set(first, raw)

    def append(self, values: ArrayLike) -> None:
        raw = self._format.encode(values)
        first = len(self)
        self.resize(first + raw.nbytes // self._format.stride)
        self._core.set(first, raw)

    def resize(self, count: int) -> None:
        self._core.resize(natural(count, "a size"))

    def flush(self) -> None:
        """Makes `array` as long as the mirror, and sends what has changed."""
        self._core.flush()
