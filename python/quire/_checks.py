"""Checks of arguments, so that a mistake is named before it reaches the extension module."""

import operator
import os
from collections.abc import Sequence
from numbers import Real
from typing import Any, SupportsIndex, TypeVar

import numpy as np

from . import _core
from ._future import Error

T = TypeVar("T")
Size = SupportsIndex | float | str
Shape = Size | Sequence[Size]


def text(value: str, name: str) -> str:
    """The extension module takes only what UTF-8 can spell."""
    try:
        value.encode()
    except UnicodeEncodeError as error:
        raise Error(
            f"{name} has a lone surrogate, {value[error.start]!r}, at index {error.start}"
        ) from None
    return value


def expect(value: object, kind: type[T], name: str, wanted: str = "") -> T:
    if not isinstance(value, kind):
        wanted = wanted or f"a {'' if kind.__module__ == 'builtins' else 'quire.'}{kind.__name__}"
        raise Error(f"{name} must be {wanted}, not {type(value).__name__}")
    if isinstance(value, str):
        text(value, name)
    return value


def label(name: str, value: object) -> str:
    """What a message calls the value of a binding."""
    return f"the {type(value).__name__} for '{name}'"


def path_text(file: object) -> str:
    """For messages, so a name that is not UTF-8 will do."""
    if isinstance(file, str | os.PathLike):
        file = str(file).encode(errors="backslashreplace").decode()
    return expect(file, str, "file")


def flag(value: object, name: str) -> bool:
    try:
        return bool(value)
    except (TypeError, ValueError):
        raise Error(f"{name} must be True or False, not {type(value).__name__}") from None


def real(value: Any, name: str) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        raise Error(f"{name} must be a number, not {value!r:.60}") from None


def whole(value: Any, name: str) -> int:
    """From an integer, a float such as 1e9, or text such as "64M"."""
    if type(value) is int:
        return value
    if isinstance(value, str):
        return _core.parse_amount(text(value, name), name)
    if isinstance(value, Real) and not hasattr(value, "__index__") and float(value).is_integer():
        return int(float(value))
    try:
        return operator.index(value)
    except TypeError:
        raise Error(f"{name} must be a whole number, not {value!r:.60}") from None


def natural(value: Size, name: str, bits: int = 64) -> int:
    number = whole(value, name)
    if not 0 <= number < 2**bits:
        raise Error(f"{name} must be from 0 to {2**bits - 1}, not {value}")
    return number


def sizes(shape: object, name: str) -> tuple[int, ...]:
    """From one size, or several."""
    if isinstance(shape, tuple | list | range) or (isinstance(shape, np.ndarray) and shape.ndim):
        return tuple([whole(size, name) for size in shape])
    return (whole(shape, name),)
