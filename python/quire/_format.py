"""How the rows of a device array look to NumPy, and how they lie on the device."""

from dataclasses import dataclass, replace
from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core, _foreign
from ._future import Error
from ._layout import Numpy, Resource, await_writers, from_wgsl, scalar_of, to_wgsl

# A longer row is hardly one of a kernel's elements, unless it was given as one.
_LONGEST_PAGED_ROW_BYTES = 256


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
    """A row of a device array. With a `resource`, it is made of that resource's padded elements."""

    dtype: np.dtype[Any]
    row: tuple[int, ...] = ()
    resource: Resource | None = None

    @staticmethod
    def of(element: DTypeLike | Resource, axes: tuple[int, ...] = ()) -> "Format":
        """For rows that have `axes` of such elements."""
        resource = element if isinstance(element, Resource) else None
        if resource and (not resource.array or resource.header_bytes):
            raise Error(f"'{resource.name}' is not a plain runtime-sized array")
        try:
            dtype = element.dtype if isinstance(element, Resource) else np.dtype(element)
        except (TypeError, ValueError):
            raise Error(f"an element is a dtype or a kernel's resource, not {element!r}") from None
        if dtype.hasobject or not dtype.base.isnative:
            raise Error(f"a device array holds numbers in this machine's byte order, not {dtype}")
        return Format(dtype.base, axes + dtype.shape, resource)

    @property
    def item_shape(self) -> tuple[int, ...]:
        """Of what no change of shape can take apart."""
        return self.resource.dtype.shape if self.resource else ()

    @property
    def item_bytes(self) -> int:
        array = self.resource and self.resource.array
        return array.stride if array else self.dtype.itemsize

    @property
    def stride(self) -> int:
        return prod(self.row[: len(self.row) - len(self.item_shape)]) * self.item_bytes

    def element(self, size: int | None = None) -> _core.Element:
        """Of a row, or of `size` bytes of one."""
        size = self.stride if size is None else size
        if size >= 2**32:
            raise Error(f"a row must take under 4 GiB, and one of shape {self.row} does not")
        return _core.Element(
            size, _core.Scalar.none if self.dtype == np.uint8 else scalar_of(self.dtype)
        )

    def new_array(self, device: _core.Device, element_bytes: int | None = None) -> _core.Array:
        """An empty one. A page holds a power of two of its elements, as a kernel may need."""
        paged = self.stride if self.stride <= _LONGEST_PAGED_ROW_BYTES else element_bytes
        try:
            core = _core.Array(device, self.element(paged or self.item_bytes))
        except Error:  # No page holds one.
            core = _core.Array(device, self.element(self.item_bytes))
        return core.view(self.element())

    def reshaped(self, shape: tuple[int, ...]) -> "Format":
        """For the same items as an array of `shape`."""
        item = self.item_shape
        if shape[1:][len(shape) - 1 - len(item) :] == item:
            return replace(self, row=shape[1:])
        if self.dtype.names or prod(item) * self.dtype.itemsize != self.item_bytes:
            raise Error(f"the array's elements are padded, so its shape must end in {item}")
        return Format(self.dtype, shape[1:])

    def _misfit(self, error: Exception) -> Error:
        rows = f"rows of shape {self.row}" if self.row else "elements"
        return Error(f"the values do not fit {rows} of {self.dtype}: {error}")

    def cast(self, values: ArrayLike) -> Numpy:
        await_writers(values)
        same = isinstance(values, np.ndarray) and values.dtype == self.dtype
        try:
            exact = self.dtype.kind in "fc" or same
            return np.asarray(values if exact else _python_numbers(values), self.dtype)
        except (TypeError, ValueError, OverflowError) as error:
            raise self._misfit(error) from None

    def encode(self, values: ArrayLike, count: int | None = None) -> Numpy:
        """Contiguous bytes for `values`, broadcast to `count` rows."""
        values = _foreign.readable(values)
        await_writers(values)
        array = np.asarray(values) if isinstance(values, np.ndarray) else self.cast(values)
        has_every_row = isinstance(values, np.ndarray) and count in (None, *array.shape[:1])
        if self.resource and self.row == self.item_shape and has_every_row:
            return to_wgsl(self.resource, array)
        # A resource's records are matched by name.
        if array.dtype != self.dtype and not (self.resource and array.dtype.names):
            raise Error(f"the array holds {self.dtype}, not {array.dtype}; convert with .astype")
        try:
            if count is None:
                array = array.reshape(-1, *self.row)
            else:
                array = np.broadcast_to(array, (count, *self.row))
        except ValueError as error:
            raise self._misfit(error) from None
        return to_wgsl(self.resource, array) if self.resource else np.ascontiguousarray(array)

    def decode(self, raw: Numpy) -> Numpy:
        items = from_wgsl(self.resource, raw) if self.resource else raw.view(self.dtype)
        return items.reshape(-1, *self.row)
