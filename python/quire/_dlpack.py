"""Arrays to and from other libraries, by DLPack."""

from dataclasses import dataclass, replace
from math import prod
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._future import Error
from ._layout import Numpy

if TYPE_CHECKING:
    from ._array import Array

_CPU, _CUDA, _VULKAN, _WEBGPU = 1, 2, 7, 15
# With memory that CUDA or ROCm has pinned, and with CUDA's managed memory.
_ON_HOST = (_CPU, 3, 11)
_ON_CUDA = (_CUDA, 13)
# Where quire copies tensors.
_DEFAULT_STREAM = 1

_TYPE_CODES = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}
_DTYPES = {
    (_TYPE_CODES[dtype.kind], 8 * dtype.itemsize, 1): dtype
    for dtype in map(np.dtype, [*"?bhiBHIefdFD", "i8", "u8"])
}
_BFLOAT16 = (4, 16, 1)

# Their arrays never change, but the capsules that they give are too old to say so.
_IMMUTABLE_LIBRARIES = ("jax", "jaxlib", "tensorflow")

_BY_WAY_OF_THE_HOST = "for a copy on the host, use array.numpy(), or device='cpu'"


def device_of(array: "Array") -> tuple[int, int]:
    device = array._core.device()
    try:
        return _CUDA, _core.cuda_ordinal(device)
    except Error:
        return _VULKAN if device.adapter().backend == "vulkan" else _WEBGPU, 0


def _strides_of(array: "Array") -> list[int]:
    """In items. Only a vector of three is padded, to four."""
    sizes = list(array.shape)
    if prod(sizes[1:]) * array.dtype.itemsize != array._format.stride:
        sizes[-1] = 4
    return [prod(sizes[axis + 1 :]) for axis in range(len(sizes))]


def _copy_of(array: "Array") -> "Array":
    copy = type(array)(array._format.new_array(array._core.device()), array._format)
    copy.resize(len(array))
    copy.copy_from(array)
    return copy


def export(
    array: "Array",
    *,
    stream: int | None,
    max_version: tuple[int, int] | None,
    dl_device: tuple[int, int] | None,
    copy: bool | None,
) -> Any:
    """A capsule. All of CUDA's streams wait for the array, and `stream` at the least cost."""
    dtype = array.dtype
    if not isinstance(stream, int | None):
        raise BufferError(f"a stream is given as an int, not as {type(stream).__name__}")
    if dtype not in _DTYPES.values():
        raise BufferError(f"DLPack has no type for {dtype}; export a view of its scalars")
    is_versioned = max_version is not None and max_version[0] >= 1
    if dl_device is not None and dl_device[0] == _CPU:
        if copy is False:
            raise BufferError("a device array reaches the host only as a copy, so allow one")
        host: Any = array.numpy()
        if is_versioned and np.lib.NumpyVersion(np.__version__) >= "2.1.0":
            return host.__dlpack__(max_version=max_version, copy=copy)
        return host.__dlpack__()
    try:
        own = _CUDA, _core.cuda_ordinal(array._core.device())
        if dl_device is not None and tuple(dl_device) != own:
            raise Error(f"it is on device {own}, not {tuple(dl_device)}")
        return _core.share_with_cuda(
            (_copy_of(array) if copy else array)._core,
            _TYPE_CODES[dtype.kind],
            8 * dtype.itemsize,
            array.shape,
            _strides_of(array),
            is_versioned,
            bool(copy),
            max(stream or 0, 0),
        )
    except Error as error:
        if error.kind != "job":
            raise
        raise BufferError(f"the array cannot be shared: {error}; {_BY_WAY_OF_THE_HOST}") from None


@dataclass(frozen=True)
class Taken:
    """A tensor's memory, which stays for as long as this does."""

    core: _core.Tensor
    dtype: np.dtype[Any]
    is_read_only: bool
    # The one that its library is using, if that is known.
    stream: int = 0

    @property
    def place(self) -> _core.Strided:
        return self.core.place

    @property
    def bytes(self) -> int:
        return prod(self.place.shape) * self.dtype.itemsize

    @property
    def shape(self) -> tuple[int, ...]:
        """As a device array's, which has at least one axis."""
        return tuple(self.place.shape) or (1,)

    @property
    def __array_interface__(self) -> dict[str, Any]:
        return {
            "version": 3,
            "typestr": self.dtype.str,
            "shape": tuple(self.place.shape),
            "strides": tuple(self.place.strides),
            "data": (self.place.address, self.is_read_only),
        }


def _take(tensor: Any, what: str, device_types: tuple[int, ...], **options: Any) -> Taken:
    try:
        try:
            capsule = tensor.__dlpack__(max_version=(1, 0), **options)
        except TypeError:
            capsule = tensor.__dlpack__(**options)
        core = _core.Tensor(capsule)
    except Exception as error:
        raise Error(f"{what} cannot be taken by DLPack: {error}") from error
    if core.device_type not in device_types:
        raise Error(f"{what} gave memory of another device than was asked for")
    if core.item_type not in _DTYPES:
        held = "bfloat16" if core.item_type == _BFLOAT16 else f"items of {core.item_type[1]} bits"
        raise Error(f"{what} holds {held}, for which quire has no type; convert it first")
    is_immutable = type(tensor).__module__.partition(".")[0] in _IMMUTABLE_LIBRARIES
    return Taken(core, _DTYPES[core.item_type], core.is_read_only or is_immutable)


def _named(tensor: Any) -> str:
    return f"the {type(tensor).__name__}"


def _where(tensor: Any) -> tuple[int, int]:
    try:
        device_type, number = tensor.__dlpack_device__()
        return int(device_type), int(number)
    except Exception as error:
        raise Error(f"{_named(tensor)} does not say which device it is on: {error}") from error


def is_on_host(tensor: Any) -> bool:
    from ._array import Array

    # To ask one of ours would load CUDA.
    return not isinstance(tensor, Array) and _where(tensor)[0] in _ON_HOST


def _viewed(taken: Taken) -> Numpy:
    # An empty one may have no address, which NumPy takes for a mistake.
    return np.asarray(taken) if taken.bytes else np.empty(taken.place.shape, taken.dtype)


def host_view(tensor: Any) -> Numpy:
    """The same memory."""
    return _viewed(_take(tensor, _named(tensor), _ON_HOST))


class OutOfReach(Exception):
    """Says why a device cannot copy straight from a tensor."""


def take_from_gpu(device: _core.Device, tensor: Any, what: str) -> Taken:
    device_type, number = _where(tensor)
    if device_type not in _ON_CUDA:
        raise OutOfReach("quire shares a GPU's memory only with CUDA")
    try:
        ordinal = _core.cuda_ordinal(device)
    except Error as error:
        if error.kind != "job":
            raise
        raise OutOfReach(str(error)) from None
    if number != ordinal:
        raise OutOfReach(f"it is on CUDA's device {number}, and quire is on {ordinal}")
    taken = _take(tensor, what, _ON_CUDA, stream=_DEFAULT_STREAM)
    exchange = getattr(type(tensor), "__dlpack_c_exchange_api__", None)
    return replace(taken, stream=_core.current_stream(exchange, ordinal))


def empty_like(device: _core.Device, dtype: np.dtype[Any], shape: tuple[int, ...]) -> "Array":
    """With no rows as yet."""
    from ._array import Array
    from ._format import Format

    format = Format.of(dtype, shape[1:])
    return Array(format.new_array(device), format)


def copied_in(device: _core.Device, taken: Taken) -> "Array":
    array = empty_like(device, taken.dtype, taken.shape)
    _core.copy_from_cuda(array._core, taken.place, taken.stream)
    return array


def by_way_of_host(device: _core.Device, tensor: Any, what: str, reason: OutOfReach) -> "Array":
    try:
        taken = _take(tensor, "it", _ON_HOST, dl_device=(_CPU, 0), copy=True)
    except Error as error:
        raise Error(
            f"{what} is out of reach ({reason}), and gives no copy on the host ({error}); "
            "move it there first"
        ) from error
    array = empty_like(device, taken.dtype, taken.shape)
    array.append(np.atleast_1d(_viewed(taken)))
    return array


def upload(device: _core.Device, tensor: Any) -> "Array":
    """A copy of a tensor that is on any GPU."""
    try:
        return copied_in(device, take_from_gpu(device, tensor, _named(tensor)))
    except OutOfReach as reason:
        return by_way_of_host(device, tensor, _named(tensor), reason)
