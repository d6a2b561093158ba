"""Reductions and scans in NumPy's terms: shapes, dtypes, and where the values are."""

import operator
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

from . import _core, _foreign
from ._array import Array
from ._device import Device
from ._format import Format
from ._future import Error
from ._layout import Numpy, Packing, Resource, await_writers, real_part, scalar_of

Operation = _core.Reduction | str
_ORDERLESS = (_core.Reduction.sum, _core.Reduction.min, _core.Reduction.max)
_POSITIONS = (_core.Reduction.argmin, _core.Reduction.argmax)


def _number(dtype: np.dtype[Any]) -> _core.Element:
    """A complex number is a vector of two."""
    return _core.Element(dtype.itemsize, scalar_of(real_part(dtype)))


def _element_axes(resource: Resource, dtype: np.dtype[Any], shape: tuple[int, ...]) -> int:
    """How many of the last axes make one of the resource's elements."""
    assert resource.array
    for count in range(len(shape) + 1):
        size = prod(shape[len(shape) - count :]) * dtype.itemsize
        if dtype.names or size in (resource.dtype.itemsize, resource.array.stride):
            return count
    raise Error(
        f"'Element' has {resource.dtype.itemsize} bytes, "
        f"which no last axes of {dtype} in shape {shape} have"
    )


@dataclass(frozen=True)
class _Call:
    """One reduction or scan, of values whose shape is `axes` and then `item`."""

    core: _core.Fold
    element: _core.Element
    item: tuple[int, ...]
    # The user's elements, if the operator is theirs.
    resource: Resource | None
    # Of the result.
    axes: tuple[int, ...]
    dtype: np.dtype[Any]

    @staticmethod
    def of(
        device: _core.Device,
        values: Array | Numpy,
        operation: Operation,
        scan: _core.Scan | None,
        axis: Any,
    ) -> "_Call":
        dtype, axes = values.dtype, values.shape
        element, resource = _number(dtype), None
        if isinstance(operation, str):
            resource = Resource(_core.elements_of(device, operation))
            axes = axes[: len(axes) - _element_axes(resource, dtype, axes)]
            assert resource.array
            element = _core.Element(resource.array.stride, _core.Scalar.none)
        elif dtype.kind == "c" and operation != _core.Reduction.sum:
            raise Error(f"complex numbers have no order, so they have no {operation.name}")
        item = values.shape[len(axes) :]

        try:
            axis = None if axis is None else operator.index(axis)
            core = _core.Fold(operation, scan, axes, axis)
        except TypeError:
            raise Error(f"axis must be None or the number of one axis, not {axis!r}") from None
        if axis is None:
            axes = () if scan is None else (prod(axes),)
        elif scan is None:
            axes = axes[:axis] + axes[axis:][1:]
        dtype = np.dtype(np.uint32) if operation in _POSITIONS else dtype
        return _Call(core, element, item, resource, axes, dtype)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.axes + self.item

    def packed(self, values: Numpy) -> Numpy:
        """In the layout that the kernels take. It may be the same memory."""
        if self.resource is None:
            return values.ravel()
        return Packing(self.resource, values.dtype, values.shape).pack(values)

    def unpack(self, raw: Numpy, target: Numpy) -> None:
        """Fields of `target` that the user's Element lacks are left alone."""
        if self.resource is None:
            target[...] = raw.view(self.dtype).reshape(target.shape)
            return
        items = target.flatten()
        Packing(self.resource, self.dtype, self.shape).unpack(raw, items)
        target[...] = items.reshape(target.shape)

    def result(self, raw: bytearray) -> Any:
        """An array, or with no axis left a number or a record."""
        data = np.frombuffer(raw, np.uint8)
        if self.resource is None:
            array = data.view(self.dtype).reshape(self.shape)
        else:
            array = np.zeros(self.shape, self.dtype)
            self.unpack(data, array)
        return array if array.ndim else array[()] if self.dtype.names else array.item()


def _with_triples(core: _core.Array, dtype: np.dtype[Any], padded: bool) -> _core.Array:
    return _core.with_triples(core.view(_number(dtype)), padded)


def _lies_as_elements(values: Array, call: _Call) -> bool:
    """Whether the device has it as the user's Element would be. Throws if it is another type."""
    assert call.resource
    count = prod(call.item) * values.dtype.itemsize
    sample = (np.arange(count) % 251).astype(np.uint8).view(values.dtype).reshape(1, *call.item)
    wanted = call.packed(sample).tobytes()
    own = values._format.resource
    return (
        wanted
        == (Packing(own, sample.dtype, sample.shape).pack(sample) if own else sample).tobytes()
    )


def _on_device(values: Array, call: _Call) -> Any:
    core, format = values._core, values._format
    is_padded = format.stride != prod(format.row) * format.dtype.itemsize and not format.dtype.names
    keeps_layout = _lies_as_elements(values, call) if call.resource else not is_padded
    if not keeps_layout:
        if call.resource and (is_padded or format.dtype.names or call.resource.dtype.base.names):
            raise Error(
                "the array does not lie on the device as 'Element' does; "
                "make it with a kernel's resource of that type as its element"
            )
        core = _with_triples(core, format.dtype, padded=not is_padded)
    core = core.view(call.element)
    if not call.axes:
        return call.result(call.core.to_host(core))

    core = call.core.on_device(core)
    if call.resource and not keeps_layout:
        core = _with_triples(core, format.dtype, padded=False)
    has_same_elements = call.resource or (call.dtype, call.shape) == (values.dtype, values.shape)
    if not (keeps_layout and has_same_elements):
        return values._derived(core, Format.of(call.dtype, call.shape[1:]))
    return values._derived(core, format.reshaped(call.shape))


def _host_array(given: Any, name: str) -> Numpy:
    """The array without its subclass, once earlier calls have finished writing it."""
    array = _foreign.to_numpy(given, name)
    _foreign.refuse_mask(array, name)
    if not array.dtype.isnative:
        raise Error(f"{name} must be in this machine's byte order, not {array.dtype}")
    await_writers(array)
    return np.asarray(array)


def _output(out: Any, values: Numpy, call: _Call) -> Numpy:
    if isinstance(out, Array) or _foreign.memory_of(out) is None:
        raise Error(f"the output must be a NumPy array, not {type(out).__name__}")
    target = _host_array(out, "the output")
    # Without an axis the result is flat, and yet may take the place of the values.
    if target.dtype != call.dtype or target.shape not in (call.shape, values.shape):
        raise Error(
            f"the output is {target.dtype} in shape {target.shape}, "
            f"but the result is {call.dtype} in shape {call.shape}"
        )
    if not target.flags.writeable:
        raise Error("the output is read-only")
    return target


def _scan_on_host(device: _core.Device, values: Numpy, call: _Call, out: Any) -> Any:
    if out is None:
        out = np.zeros(call.shape, call.dtype)
    target = _output(out, values, call)
    source, result = call.packed(values), call.packed(target)
    call.core.scan_host(device, source, result, call.element)
    if not np.may_share_memory(result, target):
        call.unpack(result, target)
    return out


def fold(
    values: Any,
    operation: Operation,
    axis: int | None,
    device: Device | None,
    scan: _core.Scan | None = None,
    out: Any = None,
) -> Any:
    if isinstance(values, Array):
        if device is not None or out is not None:
            raise Error("device= and out= are for NumPy arrays, and this is a device array")
        return _on_device(values, _Call.of(values._core.device(), values, operation, scan, axis))

    array = _host_array(values, "the values")
    if not isinstance(device, Device):
        raise Error("a NumPy array needs device=, the quire.Device that is to do the work")
    if scan is None and axis is None and operation in _ORDERLESS:
        # In the order of memory, so that a transposed array is not copied.
        array = array.ravel("K")
    call = _Call.of(device._core, array, operation, scan, axis)
    if scan is not None:
        return _scan_on_host(device._core, array, call, out)
    return call.result(call.core.reduce_host(device._core, call.packed(array), call.element))
