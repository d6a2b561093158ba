"""For uint32, int32 and float32. Floats order as -inf < -0 < +0 < +inf < NaN; integer sums wrap."""

import numpy as np

from . import _core
from ._array import Array


def _reduce(values: Array, reduction: int) -> int | float:
    bits = _core.reduce(values._core, reduction)
    result: int | float = np.array(bits, np.uint32).view(values.dtype).item()
    return result


def sum(values: Array) -> int | float:
    """Zero for an empty array."""
    return _reduce(values, 0)


def min(values: Array) -> int | float:
    """NaN if there is one."""
    return _reduce(values, 1)


def max(values: Array) -> int | float:
    """NaN if there is one."""
    return _reduce(values, 2)


def inclusive_scan(values: Array) -> Array:
    """For each element, the sum up to and including it."""
    return Array(_core.scan(values._core, 0), values._format)


def exclusive_scan(values: Array) -> Array:
    """For each element, the sum of those before it."""
    return Array(_core.scan(values._core, 1), values._format)


def compact(values: Array, flags: Array) -> Array:
    """The values whose flag, a uint32 or int32, is not zero."""
    return Array(_core.compact(values._core, flags._core), values._format)


def sort(keys: Array) -> None:
    """In place, ascending and stable."""
    _core.sort(keys._core)


def sort_by_key(keys: Array, values: Array) -> None:
    """As `sort`, moving 4-byte values with their keys."""
    _core.sort_by_key(keys._core, values._core)
