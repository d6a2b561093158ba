import operator
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._array import Array, Format, Mirror
from ._future import natural
from ._kernel import Kernel, Recipe
from ._layout import Resource
from ._texture import Sampler, Texture


class Device:
    """A GPU, or a CPU driver where there is none. Any thread may use it.

    `adapter` is part of a name, or an index in `adapters()`; the default is QUIRE_DEVICE, or else
    the best. `page_bytes` caps a page and `memory_limit` all of them. The device is given up as
    lost if it has work and finishes none for `timeout` seconds. A zero leaves the choice to quire.
    `backend` is "vulkan" or "webgpu"; the default is QUIRE_BACKEND, or else Vulkan wherever it can
    drive the adapter.
    """

    def __init__(
        self,
        *,
        adapter: str | int = "",
        page_bytes: int = 0,
        memory_limit: int = 0,
        max_workgroups: int = 0,
        max_storage_buffers: int = 0,
        timeout: float = 0,
        backend: str = "",
    ) -> None:
        self._options = (
            natural(page_bytes, "page_bytes"),
            natural(memory_limit, "memory_limit"),
            natural(max_workgroups, "max_workgroups", 32),
            natural(max_storage_buffers, "max_storage_buffers", 32),
            timeout,
        )
        self._backend = backend
        self._core = _core.Device(str(adapter), *self._options, backend)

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
        values = tuple((str(key), float(value)) for key, value in (overrides or {}).items())
        core = self._core.compile(source, entry, values, file, strict)
        recipe = Recipe(source, entry, values, file, self._options, strict, self._backend)
        return Kernel(recipe, core)

    def array(self, count: int = 0, element: DTypeLike | Resource = np.float32) -> Array:
        """Zeros, of a dtype such as `(np.float32, 4)`, or laid out for a kernel's resource."""
        format = Format.of(element)
        array = Array(_core.Array(self._core, format.element()), format)
        array.resize(count)
        return array

    def upload(self, values: ArrayLike, element: Resource | None = None) -> Array:
        """A row of `values` is an element. With `element`, it is padded as that resource needs."""
        values = np.atleast_1d(values)
        array = self.array(0, element or np.dtype((values.dtype, values.shape[1:])))
        array.append(values)
        return array

    def mirror(
        self, count: int = 0, element: DTypeLike | Resource = np.float32, *, block_elements: int = 1
    ) -> Mirror:
        """Changes are tracked, and sent, in blocks of `block_elements`: a power of two."""
        format = Format.of(element)
        block = natural(block_elements, "block_elements", 32)
        return Mirror(
            _core.Mirror(self._core, format.element(), natural(count, "a size"), block), format
        )

    def texture(
        self, size: int | Sequence[int], format: str, *, layers: int = 1, levels: int = 1
    ) -> Texture:
        """Zeros, of (width[, height[, depth]]) texels in a format such as "rgba8unorm".

        With two axes it may have `layers`, of which a cube has 6. `levels` counts mip levels.
        """
        lengths = [natural(operator.index(n), "a texture's size", 32) for n in np.ravel(size)]
        counts = natural(layers, "layers", 32), natural(levels, "levels", 32)
        return Texture(self._core.texture(lengths, format, *counts))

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
        return Sampler(_core.Sampler(filter, address, compare, mip_filter, address_v, address_w))

    def submit(self) -> None:
        """Hands the device all the work called for so far, which otherwise starts in a moment."""
        self._core.submit()

    def wait(self) -> None:
        """Until all the work called for so far is done."""
        self._core.wait()
