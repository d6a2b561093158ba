"""Turns what a job is given into what the extension module takes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from . import _core, _foreign
from ._array import Array
from ._checks import label, text
from ._future import Error
from ._layout import Packing, Resource
from ._lending import Use, lend
from ._stores import Converted, Slabs, base_of, identity_of
from ._texture import Sampler, Texture

Bindings = Mapping[str, Any] | Sequence[Any]


@dataclass(frozen=True)
class out:
    """An array that starts as zeros on the device, which saves uploading it."""

    array: Any


def named(kernel: _core.Kernel, bindings: Bindings) -> dict[str, Any]:
    if isinstance(bindings, list | tuple):
        return kernel.named(bindings)
    items = getattr(bindings, "items", None)
    if not callable(items):
        raise Error(
            "the bindings must be a dict by name, or a list in (group, binding) order, "
            f"not {type(bindings).__name__}"
        )
    for name in (by_name := dict(items())):
        if not isinstance(name, str):
            raise Error(f"a binding's name must be a str, not {name!r}")
        text(name, "a binding's name")
    return by_name


def takes_numbers(resource: Resource, written: bool) -> bool:
    return not (resource.array or resource.kind == "opaque" or written)


def _numbers_or_memory(resource: Resource, value: Any) -> Any:
    """A buffer holds numbers, unless it has records or bytes enough for the whole resource."""
    view = None if isinstance(value, np.ndarray | np.generic) else _foreign.viewed(value)
    if view is None:
        return _foreign.readable(value)
    is_raw = view.dtype == np.uint8 and view.size >= resource.type.bytes
    return view if is_raw or view.dtype.names or isinstance(value, bytes) else value


class _Adoption:
    """Of one job's bindings. `afterwards` brings its results to where they belong."""

    def __init__(self, kernel: _core.Kernel, kept: bool) -> None:
        self.afterwards: list[Callable[[], None]] = []
        self._kernel = kernel
        self._kept = kept
        self._stores: list[tuple[object, Slabs]] = []
        self._tensors: dict[str, Use] = {}
        # By the identity of a store, a binding that writes it, and one that reads a view of it.
        self._writers: dict[object, str] = {}
        self._viewers: dict[object, str] = {}

    def take_all(self, bindings: dict[str, Any]) -> dict[str, Any]:
        taken = {name: self._take(name, value) for name, value in bindings.items()}
        for identity in self._viewers.keys() & self._writers.keys():
            raise Error(
                f"'{self._viewers[identity]}' is a view of the dataset that "
                f"'{self._writers[identity]}' writes; bind a copy, such as view[...]"
            )
        if self._tensors:
            # A tensor may be a view of one of these.
            for name, value in taken.items():
                if isinstance(value, Array):
                    written = self._kernel.writes(self._kernel.resource(name))
                    self._tensors[name] = Use(value, written)
            arrays, bring_back = lend(self._kernel.device(), self._tensors)
            taken |= arrays
            self.afterwards.append(bring_back)
        return taken

    def _take(self, name: str, given: Any) -> Any:
        is_out = isinstance(given, out)
        value = _foreign.unwrapped(given.array if is_out else given)
        if isinstance(value, Array | Texture | Sampler):
            if is_out:
                sort = type(value).__name__.lower()
                raise Error(f"out is for NumPy arrays; bind the {sort} for '{name}' as it is")
            return value
        resource = Resource(self._kernel.resource(name))
        written = is_out or self._kernel.writes(resource._core)
        if _foreign.is_tensor_on_gpu(value):
            if self._kept:
                raise Error(f"a sequence keeps its bindings, so upload '{name}' first")
            self._tensors[name] = Use(value, written, is_out)
            return value
        value = self._on_host(resource, value, written)
        return out(value) if is_out else value

    def _on_host(self, resource: Resource, value: Any, written: bool) -> Any:
        if takes_numbers(resource, written):
            return _numbers_or_memory(resource, value)
        kind, value = _foreign.classified(value)
        if kind in ("memory", "other"):
            return value
        if kind == "store" and (not written or hasattr(value, "__setitem__")):
            if resource.array and not resource.header_bytes and value.shape:
                return self._streamed(resource, value, written)
            array = np.array(value[...])
            if written:
                self.afterwards.append(partial(value.__setitem__, ..., array))
            return array
        what = label(resource.name, value)
        if written:
            raise Error(
                f"{what} may give NumPy a copy, where what the kernel writes would be lost; "
                "bind np.asarray of it, and keep that"
            )
        return _foreign.to_numpy(value, what)

    def _streamed(self, resource: Resource, store: Any, written: bool) -> _core.Stored:
        identity = identity_of(store)
        known = [other for other, _ in self._stores]
        if identity not in known:
            known.append(identity)
            self._stores.append((identity, Slabs(store)))
            self.afterwards.append(self._stores[-1][1].flush)
        number = known.index(identity)
        slabs = self._stores[number][1]
        if (base := base_of(store)) is not store:
            self._viewers[identity_of(base)] = resource.name
        if written:
            self._writers[identity] = resource.name
            # The object of another binding may be read-only.
            slabs.store = store
        packing = Packing(resource, store.dtype.base, store.shape + store.dtype.shape)
        server = slabs if packing.outline.is_identical else Converted(slabs, packing)
        return _core.Stored(packing.outline, server, number + 1)


@contextmanager
def adopted(
    kernel: _core.Kernel, bindings: Bindings, *, runs: bool = True, kept: bool = False
) -> Iterator[tuple[dict[str, Any], bool]]:
    """Gives the bindings, and whether the job must be over before the block is left."""
    adoption = _Adoption(kernel, kept)
    yield adoption.take_all(named(kernel, bindings)), bool(adoption.afterwards)
    for finish in adoption.afterwards if runs else ():
        finish()
