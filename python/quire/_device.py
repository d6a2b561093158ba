from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core, _dlpack, _foreign
from ._array import Array, Mirror
from ._checks import Shape, Size, expect, flag, natural, path_text, real, sizes, text
from ._format import Format
from ._future import Error, Listener
from ._kernel import Kernel, Recipe
from ._layout import Resource
from ._texture import Sampler, Texture

_UPLOAD_PIECE_BYTES = 64 << 20


def _rows(count: Shape, element: DTypeLike | Resource) -> tuple[int, Format]:
    if isinstance(count, list) or (isinstance(count, np.ndarray) and count.ndim):
        raise Error("this makes zeros, from a size or a tuple of sizes; for values, use upload")
    shape = tuple(natural(size, "a size") for size in sizes(count, "a size"))
    if not shape:
        raise Error("an array has at least one axis")
    return shape[0], Format.of(element, shape[1:])


class Device:
    """A GPU, or a CPU driver where there is none. Any thread may use it.

    `adapter` is part of a name, or an index in `adapters()`; the default is QUIRE_DEVICE, or else
    the best. `page_bytes` caps a page and `memory_limit` all of them, in bytes or such as "64M".
    The device is given up as lost if it has work and finishes none for `timeout` seconds. A zero
    leaves the choice to quire. `backend` is "vulkan" or "webgpu"; the default is QUIRE_BACKEND, or
    else Vulkan wherever it can drive the adapter. `on_print` takes each line that a kernel prints,
    in place of `print`.
    """

    def __init__(
        self,
        *,
        adapter: str | int = "",
        page_bytes: Size = 0,
        memory_limit: Size = 0,
        max_workgroups: int = 0,
        max_storage_buffers: int = 0,
        timeout: float = 0,
        backend: str = "",
        on_print: Callable[[str], object] | None = None,
    ) -> None:
        self._options = (
            natural(page_bytes, "page_bytes"),
            natural(memory_limit, "memory_limit"),
            natural(max_workgroups, "max_workgroups", 32),
            natural(max_storage_buffers, "max_storage_buffers", 32),
            real(timeout, "timeout"),
        )
        self._backend = expect(backend, str, "backend")
        self._listener = None if on_print is None else Listener(on_print)
        number = self._listener.number if self._listener else 0
        self._core = _core.Device(text(str(adapter), "adapter"), *self._options, backend, number)

    @property
    def adapter(self) -> _core.Adapter:
        return self._core.adapter()

    @property
    def limits(self) -> _core.Limits:
        return self._core.limits()

    @property
    def stats(self) -> _core.Stats:
        return self._core.stats()

    def compile(
        self,
        source: str,
        *,
        entry: str = "",
        overrides: Mapping[str, float] | Mapping[str | int, float] | None = None,
        file: str = "kernel.wgsl",
        strict: bool = False,
    ) -> Kernel:
        """`entry` may be left out where there is one. Overrides go by name or by id.

        `strict` takes only the specification's WGSL, and lets no fault off with a warning.
        """
        expect(source, str, "the source", "WGSL in a str")
        expect(entry, str, "entry")
        if overrides is not None and not hasattr(overrides, "items"):
            raise Error(f"overrides must be a dict, not {type(overrides).__name__}")
        values = tuple(
            (text(str(key), "an override's name"), real(value, f"the override '{key}'"))
            for key, value in (overrides or {}).items()
        )
        file, strict = path_text(file), flag(strict, "strict")
        core = self._core.compile(source, entry, values, file, strict)
        recipe = Recipe(source, entry, values, file, self._options, strict, self._backend)
        return Kernel(recipe, core, self._listener)

    def array(self, count: Shape = 0, element: DTypeLike | Resource = np.float32) -> Array:
        """Zeros, so many or of such a shape.

        `element` is a dtype such as `(np.float32, 4)`, or a kernel's resource, for its layout.
        """
        rows, format = _rows(count, element)
        array = self._empty(format, Format.of(element).stride)
        array.resize(rows)
        return array

    def _empty(self, format: Format, element_bytes: int) -> Array:
        return Array(format.new_array(self._core, element_bytes), format, self._listener)

    def upload(self, values: ArrayLike, element: Resource | None = None) -> Array:
        """A copy of any library's array. With `element`, it is padded as that resource needs."""
        if isinstance(values, Array):
            values = values.numpy()
        if _foreign.is_tensor_on_gpu(values):
            if element is not None:
                raise Error("a tensor on a GPU is uploaded as it lies, without an element")
            copy = _dlpack.upload(self._core, values)
            return Array(copy._core, copy._format, self._listener)
        kind, given = _foreign.classified(values)
        is_store = kind == "store" and given.shape
        if not is_store:
            given = np.atleast_1d(_foreign.to_numpy(given, "the values"))
        format = Format.of(given.dtype, given.shape[1:]) if element is None else Format.of(element)
        array = self._empty(format, format.stride)
        if is_store and element is None:
            array.reserve(given.shape[0])
            rows = max(_UPLOAD_PIECE_BYTES // format.stride, 1)
            for first in range(0, given.shape[0], rows):
                array.append(np.asarray(given[first : first + rows]))
        else:
            array.append(np.asarray(given[...]))
        return array

    def mirror(
        self,
        count: Shape = 0,
        element: DTypeLike | Resource = np.float32,
        *,
        block_elements: int = 1,
    ) -> Mirror:
        """Changes are tracked, and sent, in blocks of `block_elements` rows: a power of two."""
        rows, format = _rows(count, element)
        block = natural(block_elements, "block_elements", 32)
        core = _core.Mirror(self._core, format.element(), rows, block)
        return Mirror(core, format, self._listener)

    def texture(self, size: Shape, format: str, *, layers: int = 1, levels: int = 1) -> Texture:
        """Zeros, of (width[, height[, depth]]) texels in a format such as "rgba8unorm".

        With two axes it may have `layers`, of which a cube has 6. `levels` counts mip levels.
        """
        lengths = [natural(n, "a texture's size", 32) for n in sizes(size, "a texture's size")]
        counts = natural(layers, "layers", 32), natural(levels, "levels", 32)
        return Texture(self._core.texture(lengths, expect(format, str, "the format"), *counts))

    def sampler(
        self,
        *,
        filter: str = "nearest",
        address: str = "clamp-to-edge",
        compare: str = "",
        mip_filter: str = "",
        address_v: str = "",
        address_w: str = "",
    ) -> Sampler:
        """The values are WebGPU's. The last three follow `filter` and `address` unless given."""
        options = {
            "filter": filter,
            "address": address,
            "compare": compare,
            "mip_filter": mip_filter,
            "address_v": address_v,
            "address_w": address_w,
        }
        return Sampler(options)

    def submit(self) -> None:
        """Hands the device all the work called for so far, which otherwise starts in a moment."""
        self._core.submit()

    def wait(self) -> None:
        """Until all the work called for so far is done."""
        self._core.wait()

    def __repr__(self) -> str:
        return f"<quire.Device {self.adapter.name!r}, through {self.adapter.backend}>"
