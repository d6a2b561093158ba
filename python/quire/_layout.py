"""Reflection, and NumPy arrays in the WGSL layout."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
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


@lru_cache(maxsize=256)
def _described(dtype: np.dtype[Any]) -> _core.DType:
    fields = [
        _core.Field(name, field[1], field[0].shape, _described(field[0].base))
        for name, field in (dtype.fields or {}).items()
    ]
    return _core.DType(scalar_of(dtype), dtype.byteorder == ">", dtype.itemsize, fields)


def _packed(item: _core.DType) -> np.dtype[Any]:
    if not item.fields:
        return _DTYPES[item.scalar]
    return np.dtype(
        [(field.name, _packed(field.type), tuple(field.shape)) for field in item.fields]
    )


def host(array: Numpy) -> _core.HostArray:
    """Of a contiguous array."""
    return _core.HostArray(array.ctypes.data, array.nbytes)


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

    @property
    def dtype(self) -> np.dtype[Any]:
        """Of one element, packed: `np.zeros(n, resource.dtype)` can be bound to it."""
        one = self._empty(self.header_bytes + self.array.stride if self.array else 0)
        return np.dtype((one.dtype, one.shape[1:] if self.array else one.shape))

    def _empty(self, wgsl_bytes: int) -> Numpy:
        layout = _core.layout_of(self._core, wgsl_bytes)
        return np.empty(layout.shape, _packed(layout.item))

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
    return Reflection._of(_core.reflect(source, file))


class InLayout:
    """An array as `bytes` in a resource's layout: itself if it has that already, or else a copy."""

    def __init__(self, resource: Resource, array: Numpy, *, filled: bool = True) -> None:
        self.array = array
        if array.dtype == np.uint8 and array.flags.c_contiguous:
            self.bytes = array
            return
        layout = _core.NdLayout(_described(array.dtype), array.shape, array.strides)
        self._converter = _core.Converter(resource._core, layout)
        given, wanted = self._converter.conversion
        if given != wanted:
            target = resource.dtype.base if array.dtype.names else f"np.{_DTYPES[wanted]}"
            raise Error(
                f"'{resource.name}' was given {_DTYPES[given]} where the kernel has {wanted.name}; "
                f"convert it with .astype({target})"
            )
        self.bytes = array if self._converter.identical else np.zeros(self._converter.bytes, "u1")
        if self.bytes is not array and filled:
            self._converter.to_wgsl(array.ctypes.data, self.bytes.ctypes.data)

    def write_back(self) -> Numpy:
        if self.bytes is not self.array:
            self._converter.from_wgsl(self.bytes.ctypes.data, self.array.ctypes.data)
        return self.array


def members(path: str, value: object) -> Iterator[tuple[str, list[int | float]]]:
    """The numbers of a uniform, by path."""
    if isinstance(value, Mapping):
        for name, part in value.items():
            yield from members(f"{path}.{name}", part)
    elif isinstance(value, int | float):
        yield path, [value + 0]
    elif (numbers := np.asarray(value)).dtype.kind in "biuf":
        yield path, [number + 0 for number in numbers.ravel().tolist()]
    elif isinstance(value, list | tuple):
        yield from members(path, dict(enumerate(value)))
    else:
        raise Error(
            f"'{path}' must be an array, numbers or a dict of them, not {type(value).__name__}"
        )
