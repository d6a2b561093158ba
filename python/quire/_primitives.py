"""For uint32, int32 and float32. Floats order as -inf < -0 < +0 < +inf < NaN; integer sums wrap.

Reductions and scans also take a NumPy array of any size, which streams through `device`.
"""

from typing import overload

import numpy as np

from . import _core
from ._array import Array
from ._device import Device
from ._future import Error
from ._layout import Numpy, await_writers, scalar_of


def _on_device(values: Array, *host_options: object) -> _core.Array:
    if any(option is not None for option in host_options):
        raise Error("device= and out= are for NumPy arrays, and this is a device array")
    return values._core


def _on_host(array: object, name: str) -> Numpy:
    """The array without its subclass, once earlier calls have finished writing it."""
    if not isinstance(array, np.ndarray):
        raise Error(f"{name} must be a NumPy array, not {type(array).__name__}")
    if np.count_nonzero(np.ma.getmask(array)):
        raise Error(f"the mask of {name} would be ignored; use .filled() or .compressed()")
    if not array.dtype.isnative:
        raise Error(f"{name} must be in this machine's byte order, not {array.dtype}")
    await_writers(array)
    return np.asarray(array)


def _worker(device: Device | None) -> _core.Device:
    if not isinstance(device, Device):
        raise Error("a NumPy array needs device=, the quire.Device that is to do the work")
    return device._core


def _element(array: Numpy) -> _core.Element:
    return _core.Element(array.itemsize, scalar_of(array.dtype))


def _reduce(values: Array | Numpy, reduction: int, device: Device | None) -> int | float:
    if isinstance(values, Array):
        bits = _core.reduce(_on_device(values, device), reduction)
    else:
        array = _on_host(values, "the values")
        # In the order of memory, so that a transposed array is not copied.
        bits = _core.reduce_host(_worker(device), array.ravel("K"), _element(array), reduction)
    result: int | float = np.array(bits, np.uint32).view(values.dtype).item()
    return result


def _scan(
    values: Array | Numpy, scan: int, device: Device | None, out: Numpy | None
) -> Array | Numpy:
    if isinstance(values, Array):
        return Array(_core.scan(_on_device(values, device, out), scan), values._format)
    array = _on_host(values, "the values")
    if out is None:
        out = np.empty(array.shape, array.dtype)
    target = _on_host(out, "the output")
    if array.ndim != 1 or target.ndim != 1:
        shape = array.shape if array.ndim != 1 else target.shape
        raise Error(f"a scan takes arrays of one axis, not of shape {shape}; use .reshape(-1)")
    if not target.flags.writeable:
        raise Error("the output is read-only")
    sums = target if target.flags.c_contiguous else np.empty(target.shape, target.dtype)
    _core.scan_host(_worker(device), array.ravel(), _element(array), sums, _element(sums), scan)
    if sums is not target:
        target[:] = sums
    return out


def sum(values: Array | Numpy, *, device: Device | None = None) -> int | float:
    """Zero for an empty array."""
    return _reduce(values, 0, device)


def min(values: Array | Numpy, *, device: Device | None = None) -> int | float:
    """NaN if there is one."""
    return _reduce(values, 1, device)


def max(values: Array | Numpy, *, device: Device | None = None) -> int | float:
    """NaN if there is one."""
    return _reduce(values, 2, device)


@overload
def inclusive_scan(values: Array) -> Array: ...
@overload
def inclusive_scan(values: Numpy, *, device: Device, out: Numpy | None = None) -> Numpy: ...
def inclusive_scan(
    values: Array | Numpy, *, device: Device | None = None, out: Numpy | None = None
) -> Array | Numpy:
    """For each element, the sum up to and including it. `out` may be `values` itself."""
    return _scan(values, 0, device, out)


@overload
def exclusive_scan(values: Array) -> Array: ...
@overload
def exclusive_scan(values: Numpy, *, device: Device, out: Numpy | None = None) -> Numpy: ...
def exclusive_scan(
    values: Array | Numpy, *, device: Device | None = None, out: Numpy | None = None
) -> Array | Numpy:
    """For each element, the sum of those before it. `out` may be `values` itself."""
    return _scan(values, 1, device, out)


def compact(values: Array, flags: Array) -> Array:
    """The values whose flag, a uint32 or int32, is not zero."""
    return Array(_core.compact(values._core, flags._core), values._format)


def sort(keys: Array) -> None:
    """In place, ascending and stable."""
    _core.sort(keys._core)


def sort_by_key(keys: Array, values: Array) -> None:
    """As `sort`, moving 4-byte values with their keys."""
    _core.sort_by_key(keys._core, values._core)
