"""Reflection, and NumPy arrays in the WGSL layout."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._checks import expect, path_text
from ._future import Error

Numpy = NDArray[Any]

_DTYPES = {
    scalar: np.dtype("?" if name == "boolean" else f"{name[0]}{int(name[1:]) // 8}")
    for name, scalar in _core.Scalar.__members__.items()
    if name != "none"
}


def scalar_of(dtype: np.dtype[Any]) -> _core.Scalar:
    native = dtype.newbyteorder("=")
    return next((s for s, known in _DTYPES.items() if known == native), _core.Scalar.none)


def real_part(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return np.empty(0, dtype).real.dtype if dtype.kind == "c" else dtype


@lru_cache(maxsize=256)
def described(dtype: np.dtype[Any]) -> _core.DType:
    """A complex number is described by its float, and in a record is an array of two."""
    fields = []
    for name, (field, offset, *_) in (dtype.fields or {}).items():
        pair = (2,) if field.base.kind == "c" else ()
        fields.append(
            _core.Field(name, offset, field.shape + pair, described(real_part(field.base)))
        )
    return _core.DType(scalar_of(real_part(dtype)), dtype.byteorder == ">", dtype.itemsize, fields)


def _packed(item: _core.DType) -> np.dtype[Any]:
    if not item.fields:
        return _DTYPES[item.scalar]
    return np.dtype(
        [(field.name, _packed(field.type), tuple(field.shape)) for field in item.fields]
    )


def empty(layout: _core.NdLayout) -> Numpy:
    return np.empty(layout.shape, _packed(layout.item))


class Resource:
    """A variable with @group and @binding. `kind` is uniform, read, read_write or opaque."""

    def __init__(self, core: _core.Resource) -> None:
        self._core = core
        self.name = core.name
        self.group = core.group
        self.binding = core.binding
        self.kind = core.kind
        self.type = core.type
        self.array = core.array
        self.header_bytes = core.header_bytes

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        """Of one element, packed: `np.zeros(n, resource.dtype)` can be bound to it."""
        one = self._empty(self.header_bytes + self.array.stride if self.array else 0)
        return np.dtype((one.dtype, one.shape[1:] if self.array else one.shape))

    def _empty(self, wgsl_bytes: int) -> Numpy:
        return empty(_core.layout_of(self._core, wgsl_bytes))

    def __repr__(self) -> str:
        return f"<Resource {self.name}: {self.kind} {self.type.name}>"


@dataclass(frozen=True)
class Reflection:
    """What a WGSL file declares."""

    entry_points: list[_core.EntryPoint]
    resources: list[Resource]
    overrides: list[_core.Override]

    @staticmethod
    def _of(core: _core.Reflection) -> "Reflection":
        return Reflection(core.entry_points, [Resource(r) for r in core.resources], core.overrides)


def reflect(source: str, *, file: str = "kernel.wgsl") -> Reflection:
    """Needs no device."""
    return Reflection._of(_core.reflect(expect(source, str, "the source"), path_text(file)))


def await_writers(values: object) -> None:
    """Calls take effect in order, so this comes before the host reads an array."""
    if isinstance(values, np.ndarray):
        _core.await_writers(values)


def to_wgsl(resource: Resource, array: Numpy) -> Numpy:
    """The array itself if it has the resource's layout, or else a copy that has."""
    item = described(array.dtype)
    size = _core.packed_bytes(resource._core, array, item)
    if size is None:
        return array
    raw = np.zeros(size, np.uint8)
    _core.repack(resource._core, array, item, raw, True)
    return raw


def from_wgsl(resource: Resource, raw: Numpy) -> Numpy:
    array = resource._empty(raw.nbytes)
    item = described(array.dtype)
    if _core.packed_bytes(resource._core, array, item) is None:
        return raw.view(array.dtype).reshape(array.shape)
    _core.repack(resource._core, array, item, raw, False)
    return array


class Packing:
    """How the items of an array that is not at hand lie in a resource, a few at a time."""

    def __init__(self, resource: Resource, dtype: np.dtype[Any], shape: tuple[int, ...]) -> None:
        self.resource = resource
        self.dtype = dtype
        self.outline = _core.Outline(resource._core, described(dtype), shape)
        size = self.outline.bytes
        array = None if resource.header_bytes else resource.array
        # The fewest bytes that can be converted, and the items that they hold.
        self.stride = array.stride if array else max(size, 1)
        self.items = prod(shape) * self.stride // size if size else 1

    def pack(self, items: Numpy) -> Numpy:
        """It may give their own memory."""
        return to_wgsl(self.resource, np.ascontiguousarray(items).reshape(-1)).view(np.uint8)

    def unpack(self, raw: Numpy, items: Numpy) -> None:
        """Into a contiguous array of one axis."""
        if self.outline.is_identical:
            items.view(np.uint8)[:] = raw
        else:
            _core.repack(self.resource._core, items, described(self.dtype), raw, False)


def plain(path: str, value: object) -> object:
    """Part of a uniform, as a number, a list or a dict. The extension module calls this."""
    if isinstance(value, Mapping):
        return dict(value.items())
    await_writers(value)
    numbers = np.asarray(value)
    if names := numbers.dtype.names:
        return list(numbers) if numbers.ndim else {name: numbers[name] for name in names}
    if numbers.dtype.kind == "c":
        numbers = np.stack([numbers.real, numbers.imag], -1)
    if numbers.dtype.kind not in "biuf":
        raise Error(
            f"'{path}' must be an array, numbers or a dict of them, not {type(value).__name__}"
        )
    return (numbers.astype(float) if numbers.dtype.kind == "f" else numbers).tolist()
