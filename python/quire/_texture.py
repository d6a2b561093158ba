"""Textures on the device, and samplers."""

import numpy as np
from numpy.typing import ArrayLike

from . import _core, _foreign
from ._checks import expect, natural
from ._format import Format
from ._future import Error, Future
from ._layout import Numpy, described, empty


class Texture:
    """Texels on the device, which NumPy sees as ([depth or layers,] height, width[, channels]).

    A transfer, and a storage binding, take the first level in all of its layers.
    """

    def __init__(self, core: _core.Texture) -> None:
        self._core = core

    @property
    def size(self) -> tuple[int, ...]:
        """(width[, height[, depth]])."""
        return tuple(self._core.size())

    @property
    def format(self) -> str:
        return self._core.format()

    @property
    def layers(self) -> int:
        return self._core.layers()

    @property
    def levels(self) -> int:
        return self._core.levels()

    def level(self, first: int, count: int = 1) -> "Texture":
        """The same memory: `count` mip levels from `first` on."""
        return Texture(self._core.level(natural(first, "first", 32), natural(count, "count", 32)))

    def layer(self, first: int, count: int = 1) -> "Texture":
        """The same memory: `count` layers from `first` on."""
        return Texture(self._core.layer(natural(first, "first", 32), natural(count, "count", 32)))

    def write(self, texels: ArrayLike) -> None:
        """An array must have the format's dtype. With three channels it gains an opaque alpha."""
        try:
            array = np.asarray(_foreign.readable(texels))
        except (TypeError, ValueError) as error:
            raise Error(f"the texels cannot be read as an array: {error}") from error
        if not hasattr(texels, "__array_interface__") and not hasattr(texels, "__dlpack__"):
            dtype = empty(self._core.layout()).dtype
            # A colour from 0 to 1 must not be cut to integers.
            if np.can_cast(array.dtype, np.float64 if dtype.kind == "f" else np.int64):
                array = Format(dtype).cast(texels)
        self._core.write(array, described(array.dtype))

    def numpy(self) -> Numpy:
        """A copy on the host."""
        return self.numpy_async().result()

    def numpy_async(self) -> Future[Numpy]:
        texels = empty(self._core.layout())
        return Future(self._core.start_reading(texels), lambda: texels)

    def copy_from(self, source: "Texture") -> None:
        """Copies the first level of `source`, which has the same size and format."""
        if not isinstance(source, Texture):
            raise Error(
                f"copy_from takes a Texture, not {type(source).__name__}; write takes an array"
            )
        self._core.copy_from(source._core)

    def __repr__(self) -> str:
        return f"<quire.Texture of {self.format}, size {self.size}>"


class Sampler:
    """How a kernel samples textures. It may be used on any device."""

    def __init__(self, options: dict[str, str]) -> None:
        # All of C++'s SamplerOptions, in order.
        self._options = {name: expect(value, str, name) for name, value in options.items()}
        self._core = _core.Sampler(*options.values())

    def __repr__(self) -> str:
        given = ", ".join(f"{name}={value!r}" for name, value in self._options.items() if value)
        return f"<quire.Sampler, {given}>"
