"""Reductions, scans, compaction and sorts, for numbers of any type that the device has.

Floats order as -inf < -0 < +0 < +inf < NaN, and integer sums wrap. Without `axis` a reduction gives
a number, and a scan runs through all the values. Both also take an array on the host, of any size,
which streams through `device`.
"""

from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._array import Array
from ._checks import expect, flag
from ._device import Device
from ._folds import fold
from ._format import Format
from ._layout import Numpy

Values = Array | ArrayLike


def sum(values: Values, axis: int | None = None, *, device: Device | None = None) -> Any:
    """Zero for an empty array."""
    return fold(values, _core.Reduction.sum, axis, device)


def min(values: Values, axis: int | None = None, *, device: Device | None = None) -> Any:
    """NaN if there is one."""
    return fold(values, _core.Reduction.min, axis, device)


def max(values: Values, axis: int | None = None, *, device: Device | None = None) -> Any:
    """NaN if there is one."""
    return fold(values, _core.Reduction.max, axis, device)


def argmin(values: Values, axis: int | None = None, *, device: Device | None = None) -> Any:
    """The index of the first NaN, or else of the first minimum."""
    return fold(values, _core.Reduction.argmin, axis, device)


def argmax(values: Values, axis: int | None = None, *, device: Device | None = None) -> Any:
    """The index of the first NaN, or else of the first maximum."""
    return fold(values, _core.Reduction.argmax, axis, device)


def reduce(
    values: Values, source: str, axis: int | None = None, *, device: Device | None = None
) -> Any:
    """Combines the values in order, with the associative `combine` that the WGSL declares.

    It also declares their type, `Element`, which takes as many of the last axes as it needs.
    """
    return fold(values, expect(source, str, "the source"), axis, device)


@overload
def scan(
    values: Array, source: str, axis: int | None = None, *, exclusive: bool = False
) -> Array: ...
@overload
def scan(
    values: ArrayLike,
    source: str,
    axis: int | None = None,
    *,
    exclusive: bool = False,
    device: Device,
    out: Numpy | None = None,
) -> Numpy: ...
def scan(
    values: Values,
    source: str,
    axis: int | None = None,
    *,
    exclusive: bool = False,
    device: Device | None = None,
    out: Numpy | None = None,
) -> Any:
    """As `reduce`, up to each element. An exclusive scan starts with the source's `identity`."""
    kind = _core.Scan.exclusive if flag(exclusive, "exclusive") else _core.Scan.inclusive
    return fold(values, expect(source, str, "the source"), axis, device, kind, out)


@overload
def inclusive_scan(values: Array, axis: int | None = None) -> Array: ...
@overload
def inclusive_scan(
    values: ArrayLike, axis: int | None = None, *, device: Device, out: Numpy | None = None
) -> Numpy: ...
def inclusive_scan(
    values: Values,
    axis: int | None = None,
    *,
    device: Device | None = None,
    out: Numpy | None = None,
) -> Any:
    """For each element, the sum up to and including it. `out` may be `values` itself."""
    return fold(values, _core.Reduction.sum, axis, device, _core.Scan.inclusive, out)


@overload
def exclusive_scan(values: Array, axis: int | None = None) -> Array: ...
@overload
def exclusive_scan(
    values: ArrayLike, axis: int | None = None, *, device: Device, out: Numpy | None = None
) -> Numpy: ...
def exclusive_scan(
    values: Values,
    axis: int | None = None,
    *,
    device: Device | None = None,
    out: Numpy | None = None,
) -> Any:
    """For each element, the sum of those before it. `out` may be `values` itself."""
    return fold(values, _core.Reduction.sum, axis, device, _core.Scan.exclusive, out)


def _rows(array: Array, name: str) -> _core.Array:
    return expect(array, Array, name)._core


def compact(values: Array, flags: Array) -> Array:
    """The rows whose flag, a uint32 or int32, is not zero."""
    kept = _core.compact(_rows(values, "the values"), _rows(flags, "the flags"))
    return values._derived(kept, values._format)


def sort(keys: Array) -> None:
    """In place, ascending and stable."""
    _core.sort(_rows(keys, "the keys"))


def sort_by_key(keys: Array, values: Array) -> None:
    """As `sort`, moving a row of the values with each key."""
    _core.sort_by_key(_rows(keys, "the keys"), _rows(values, "the values"))


def argsort(keys: Array) -> Array:
    """The indices, as uint32, that would sort the keys. It is stable, and leaves them alone."""
    order = _core.argsort(_rows(keys, "the keys"))
    return keys._derived(order, Format.of(np.uint32))
