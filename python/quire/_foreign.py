"""What kind of array another library's object is."""

from mmap import mmap
from typing import Any, Literal

import numpy as np

from . import _dlpack
from ._future import Error
from ._layout import Numpy


class RawBytes(np.ndarray[Any, Any]):
    """From `bytes` or the like, whose uint8 cannot have been meant as numbers."""


def viewed(buffer: Any) -> Numpy | None:
    """By the buffer protocol."""
    try:
        view = np.asarray(memoryview(buffer))
    except (TypeError, ValueError, BufferError):
        return None
    owner = buffer.obj if isinstance(buffer, memoryview) and view.dtype == np.uint8 else buffer
    return view.view(RawBytes) if isinstance(owner, bytes | bytearray | mmap) else view


def unwrapped(value: Any) -> Any:
    """The array within one of xarray's, unless to ask for it would load a file."""
    if type(value).__module__.startswith("xarray.") and hasattr(value, "dtype"):
        return value.data if value._in_memory or value.__dask_graph__() is not None else value
    return value


def is_tensor_on_gpu(value: object) -> bool:
    return hasattr(value, "__dlpack_device__") and not _dlpack.is_on_host(value)


def memory_of(value: Any) -> Numpy | None:
    """The object's own memory, if it has any on the host and shows it."""
    if isinstance(value, np.ndarray):
        return value
    if isinstance(value, np.generic) or is_tensor_on_gpu(value):
        return None
    if (view := viewed(value)) is not None:
        return view
    if hasattr(value, "__dlpack__"):
        return _dlpack.host_view(value)
    # Pillow's is a copy, but a read-only one.
    return np.asarray(value) if "__array_interface__" in dir(value) else None


def _is_store(value: Any) -> bool:
    """Whether it is sliced as h5py's and Zarr's arrays are.

    Dask's is not, since to compute a slice may take the very device that is waiting for it. Nor
    is a column of pandas, which may be a copy.
    """
    return (
        hasattr(value, "__getitem__")
        and not hasattr(value, "iloc")
        and isinstance(getattr(value, "dtype", None), np.dtype)
        and isinstance(getattr(value, "shape", None), tuple)
        and not isinstance(value, np.generic | np.ndarray)
        and getattr(value, "__dask_graph__", lambda: None)() is None
    )


def classified(value: Any) -> tuple[Literal["memory", "store", "copied", "other"], Any]:
    """How something on the host gives its items, and for "memory" a view in place of it.

    One that is "copied" has only `__array__`. Numbers and lists are "other".
    """
    if (memory := memory_of(value)) is not None:
        return "memory", memory
    if _is_store(value):
        return "store", value
    is_array = hasattr(value, "__array__") and not isinstance(value, np.generic)
    return "copied" if is_array else "other", value


def refuse_mask(value: Any, what: str) -> None:
    if np.count_nonzero(np.ma.getmask(value)):
        raise Error(f"the mask of {what} would be ignored; use .filled() or .compressed()")


def readable(value: Any) -> Any:
    """An array that NumPy could not read by itself, as NumPy's. Anything else, as it is."""
    only_dlpack = hasattr(value, "__dlpack__") and not hasattr(value, "__array__")
    return _dlpack.host_view(value) if only_dlpack and _dlpack.is_on_host(value) else value


def to_numpy(value: Any, what: str) -> Numpy:
    """Any array-like on the host. It is the same memory where that can be."""
    if (memory := memory_of(value)) is not None:
        return memory
    try:
        array = np.asarray(value)
    except (TypeError, ValueError) as error:
        raise Error(f"{what} cannot be read as an array: {error}") from error
    if array.dtype.kind in "OSU":
        raise Error(f"{what} must be an array of numbers, not {type(value).__name__}")
    return array
