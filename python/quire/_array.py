"""Arrays on the device, and mirrors of them."""

from math import prod
from types import EllipsisType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core, _dlpack, _foreign
from ._checks import Shape, Size, expect, natural, sizes
from ._format import Format
from ._future import Error, Future, Listener
from ._layout import Numpy, Resource, await_writers

Index = int | slice | EllipsisType | ArrayLike

_BYTE = _core.Element(1, _core.Scalar.none)


def _by_axis(index: Any, ndim: int) -> tuple[Any, ...]:
    """The index for the rows, and those for any further axes that are not taken whole."""
    parts = list(index) if isinstance(index, tuple) else [index]
    if sum(part is not ... for part in parts) > ndim:
        raise Error(f"{len(parts)} indices are too many for an array with ndim {ndim}")
    while parts and (parts[-1] is ... or _is_whole_slice(parts[-1])):
        parts.pop()
    return tuple(parts) or (slice(None),)


def _is_whole_slice(index: object) -> bool:
    return isinstance(index, slice) and index.start is index.stop is index.step is None


def _span(index: Index, size: int) -> tuple[int, int]:
    """The first element and the count, as NumPy reads an index or a slice."""
    if isinstance(index, int | np.integer):
        if not -size <= index < size:
            raise Error(f"index {index} is out of range for an array of {size}")
        return int(index) % size, 1
    if not isinstance(index, slice):
        raise Error(
            f"only an integer or a slice can be used here, not {type(index).__name__}; "
            "index a copy, from np.asarray"
        )
    if index.step not in (None, 1):
        raise Error("only a slice without a step can be used here")
    try:
        first, end, _ = index.indices(size)
    except TypeError:
        raise Error(f"the ends of a slice must be integers, not those of {index}") from None
    return first, max(end - first, 0)


class Array:
    """Up to 2^32 - 1 rows on the device, which binds to storage as its host form does.

    `a[10:20]` is a view of the same memory, `a[3]` reads one row, and `a[indices] = values`
    sends only those. The last of a repeated index wins.
    """

    def __init__(self, core: _core.Array, format: Format, listener: Listener | None = None) -> None:
        self._core = core
        self._format = format
        # A user's operator may print.
        self._listener = listener
        # What is bound, if a resource has settled the layout already.
        self._elements = core.view(format.element(format.item_bytes)) if format.resource else None

    @staticmethod
    def _of(core: _core.Array, dtype: DTypeLike, shape: tuple[int, ...]) -> "Array":
        """The bytes of `core`, as a packed array that is only bound."""
        format = Format.of(dtype, shape[1:])
        return Array(core.view(format.element()), format)

    def _derived(self, core: _core.Array, format: Format) -> "Array":
        """The bytes of `core`, which is on the same device."""
        return Array(core.view(format.element()), format, self._listener)

    def __len__(self) -> int:
        return self._core.size()

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._format.dtype

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self), *self._format.row)

    @property
    def ndim(self) -> int:
        return 1 + len(self._format.row)

    @property
    def capacity(self) -> int:
        return self._core.capacity()

    @property
    def page_count(self) -> int:
        return self._core.page_count()

    def view(self, element: DTypeLike | Resource) -> "Array":
        """The same memory as another type, such as `(np.uint32, 4)`."""
        return self._derived(self._core, Format.of(element))

    def reshape(self, shape: Shape, *more: Size) -> "Array":
        """The same memory with another shape, in which one size may be -1."""
        given = sizes(shape, "a size") + sizes(more, "a size")
        total, known = prod(self.shape), -prod(given)
        wanted = tuple(total // known if n == -1 and known > 0 else n for n in given)
        if not wanted or min(wanted) < 0 or prod(wanted) != total or given.count(-1) > 1:
            raise Error(f"an array of shape {self.shape} cannot have the shape {given}")
        return self._derived(self._core, self._format.reshaped(wanted))

    def numpy(self) -> Numpy:
        """A copy on the host."""
        return self.numpy_async().result()

    def numpy_async(self) -> Future[Numpy]:
        raw = np.empty(len(self) * self._format.stride, np.uint8)
        return Future(self._core.start_reading(raw), lambda: self._format.decode(raw))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Numpy:
        return np.asarray(self.numpy(), dtype)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        return _dlpack.export(
            self, stream=stream, max_version=max_version, dl_device=dl_device, copy=copy
        )

    def __dlpack_device__(self) -> tuple[int, int]:
        return _dlpack.device_of(self)

    def __iter__(self) -> Any:
        return iter(self.numpy())

    def __getitem__(self, index: int | slice | EllipsisType | tuple[Any, ...]) -> Any:
        rows, *within = _by_axis(index, self.ndim)
        if within and not isinstance(rows, int | np.integer):
            raise Error("a view has whole rows; for columns, index a copy, from np.asarray")
        part = self._derived(self._core.slice(*_span(rows, len(self))), self._format)
        if isinstance(rows, slice):
            return part
        row = part.numpy()
        try:
            return row[0, *within]
        except (IndexError, TypeError, ValueError) as error:
            raise Error(f"the index does not fit an array of shape {self.shape}: {error}") from None

    def __setitem__(self, index: Index, values: "ArrayLike | Array") -> None:
        if self.ndim == 1 and isinstance(index, tuple) and index and all(map(np.isscalar, index)):
            return self.scatter(index, values)
        rows, *within = _by_axis(index, self.ndim)
        if within:
            raise Error(
                f"an assignment takes one index, for the rows, not {1 + len(within)}; "
                "assign a whole row, or index a view of its scalars"
            )
        if not isinstance(rows, int | np.integer | slice):
            return self.scatter(rows, values)
        first, count = _span(rows, len(self))
        part = self._core.slice(first, count)
        if not isinstance(values, Array) and _foreign.is_tensor_on_gpu(values):
            values = _dlpack.upload(self._core.device(), values)
        if isinstance(values, Array):
            if count == 1 and values.shape == self._format.row:
                values = values.reshape(1, *values.shape)
            return part.copy_from(values._core)
        values = _foreign.readable(values)
        array = values if isinstance(values, np.ndarray) else self._format.cast(values)
        if array.ndim > len(self._format.row):
            return part.write(self._format.encode(array, count))
        return part.fill(self._format.encode(self._format.cast(array).tolist(), 1))

    def scatter(self, indices: ArrayLike, values: ArrayLike) -> None:
        """As `self[indices] = values`."""
        indices = _foreign.to_numpy(indices, "the indices")
        await_writers(indices)
        if indices.dtype == bool and indices.shape[:1] == (len(self),) == (indices.size,):
            indices = np.flatnonzero(indices)
        if indices.size and (indices.dtype.kind not in "iu" or indices.ndim != 1):
            raise Error(f"indices must be a list of integers, not {indices.dtype}{indices.shape}")
        wraps = (indices < 0) & (indices >= -len(self))
        indices = indices.astype(np.int64) + len(self) * wraps
        self._core.scatter(indices, self._format.encode(values, len(indices)))

    def fill(self, value: ArrayLike) -> None:
        self[:] = value

    def append(self, values: ArrayLike) -> None:
        # Another view may have changed the length.
        if self._core.view(_BYTE).size() % self._format.stride:
            raise Error(
                f"the memory now ends within a row of shape {self._format.row}, so none can follow"
            )
        self._core.append(self._format.encode(values))

    def resize(self, count: Size) -> None:
        """New elements are zero. Full pages never move, and a failure changes nothing."""
        self._core.resize(natural(count, "a size"))

    def copy_from(self, source: "Array") -> None:
        """Copies all of `source`, which has the same size and element type. The two may overlap."""
        self._core.copy_from(expect(source, Array, "the source")._core)

    def reserve(self, count: Size) -> None:
        self._core.reserve(natural(count, "a size"))

    def shrink_to_fit(self) -> None:
        self._core.shrink_to_fit()

    def __repr__(self) -> str:
        return f"<quire.Array of {self.dtype}, shape {self.shape}>"


class Mirror:
    """A host copy of a device array that remembers what changed. Kernels only read `array`."""

    def __init__(self, core: _core.Mirror, format: Format, listener: Listener | None) -> None:
        self._core = core
        self._format = format
        self.array = Array(core.array(), format, listener)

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

    def resize(self, count: Size) -> None:
        self._core.resize(natural(count, "a size"))

    def flush(self) -> None:
        """Makes `array` as long as the mirror, and sends what has changed."""
        self._core.flush()

    def __repr__(self) -> str:
        return f"<quire.Mirror of {self._format.dtype}, shape {(len(self), *self._format.row)}>"
