"""Kernels, their bindings, and sequences of jobs."""

import os
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple, TypedDict, Unpack

import numpy as np

from . import _core
from ._array import Array
from ._core import EntryPoint
from ._future import Error, Future, Progress, natural
from ._layout import Numpy, Reflection, Resource, described
from ._texture import Sampler, Texture

Bindings = Mapping[str, Any]
Grid = int | tuple[int, ...] | Array | None
DeviceOptions = tuple[int, int, int, int, float]


class RunOptions(TypedDict, total=False):
    over: Grid
    groups: Grid
    passes: int
    ping_pong: tuple[str, str]
    checked: bool


@dataclass(frozen=True)
class out:
    """A NumPy array that starts as zeros on the device, which saves uploading it."""

    array: Numpy


class Recipe(NamedTuple):
    """What a pickled kernel is."""

    source: str
    entry: str
    overrides: tuple[tuple[str, float], ...]
    file: str
    device: DeviceOptions
    # A field that is added needs a default, for the pickles that lack it.
    strict: bool = False
    backend: str = ""


_restoring = threading.Lock()


@cache
def _process_device(options: DeviceOptions, backend: str) -> _core.Device:
    """Dask's workers take the GPUs in turn, unless QUIRE_DEVICE chooses."""
    adapter = ""
    if (distributed := sys.modules.get("distributed")) and not os.environ.get("QUIRE_DEVICE"):
        with suppress(ValueError):
            name = str(distributed.get_worker().name)
            kinds = [found.kind for found in _core.adapters()]
            number = int(name) if name.isdigit() else os.getpid()
            adapter = str(number % kinds.count(kinds[0])) if kinds else ""
    return _core.Device(adapter, *options, backend)


@lru_cache(maxsize=64)
def _restore(recipe: Recipe) -> _core.Kernel:
    device = _process_device(recipe.device, recipe.backend)
    return device.compile(recipe.source, recipe.entry, recipe.overrides, recipe.file, recipe.strict)


def _forget_devices() -> None:
    """A forked process cannot use its parent's."""
    global _restoring
    _restoring = threading.Lock()
    _restore.cache_clear()
    _process_device.cache_clear()


os.register_at_fork(after_in_child=_forget_devices)


def _grid(grid: Grid) -> list[int] | _core.Array | None:
    if grid is None or isinstance(grid, Array):
        return None if grid is None else grid._core
    sizes = list(grid) if isinstance(grid, tuple | list) else [grid]
    if not 1 <= len(sizes) <= 3:
        raise Error(f"a grid has one to three sizes, not {len(sizes)}")
    return [*sizes, 1, 1][:3]


def _options(
    over: Grid = None,
    groups: Grid = None,
    passes: int = 1,
    ping_pong: tuple[str, str] = ("", ""),
    checked: bool = False,
) -> _core.RunOptions:
    return _core.RunOptions(
        _grid(over), _grid(groups), natural(passes, "passes", 32), ping_pong, checked
    )


def _given(name: str, value: object) -> tuple[str, object, _core.DType | None, bool]:
    if isinstance(value, (Array, Texture, Sampler)):
        return name, value._core, None, False
    inner = value.array if isinstance(value, out) else value
    if isinstance(inner, Texture):
        raise Error(f"out is for NumPy arrays; bind the texture for '{name}' as it is")
    item = described(inner.dtype) if isinstance(inner, np.ndarray) else None
    return name, inner, item, isinstance(value, out)


def _lowered(bindings: Bindings) -> list[tuple[str, object, _core.DType | None, bool]]:
    return [_given(name, value) for name, value in bindings.items()]


class Kernel:
    """One compute entry point. A pickled one is compiled again where it is first used."""

    def __init__(self, recipe: Recipe, core: _core.Kernel | None = None) -> None:
        # The oldest protocols make the tuple of a pickle without its defaults.
        self._recipe = Recipe(*recipe)
        self._resources: dict[str, Resource] = {}
        if core:
            self._core = core

    @cached_property
    def _core(self) -> _core.Kernel:
        with _restoring:
            return _restore(self._recipe)

    def __reduce__(self) -> tuple[type["Kernel"], tuple[Recipe]]:
        return Kernel, (self._recipe,)

    @property
    def reflection(self) -> Reflection:
        return Reflection._of(self._core.reflection())

    @property
    def entry_point(self) -> EntryPoint:
        return self._core.entry_point()

    @property
    def workgroup_size(self) -> tuple[int, ...]:
        return tuple(self.entry_point.workgroup_size)

    def resource(self, name: str) -> Resource:
        if name not in self._resources:
            self._resources[name] = Resource(self._core.resource(name))
        return self._resources[name]

    def run(
        self, bindings: Bindings, *, progress: Progress | None = None, **options: Unpack[RunOptions]
    ) -> None:
        """Runs the kernel. Read-write NumPy arrays are updated in place.

        A binding is an `Array`, a `Texture`, a `Sampler`, a NumPy array, `out(array)`, or for a
        uniform a number, a list or a dict. `over` counts invocations and `groups` workgroups; the
        default is the length of the first read-write array, or else the size of the first writable
        texture. `ping_pong` names two bindings that trade memory after each of `passes`. With
        `checked`, an access out of range is an error. `progress` is told the fraction that the
        device has done, and may raise to stop the job.
        """
        self._core.run(_lowered(bindings), _options(**options), progress)
        if progress:
            progress(1.0)

    def run_async(self, bindings: Bindings, **options: Unpack[RunOptions]) -> Future[None]:
        """Leave NumPy arrays alone until it is ready, except to give them to further calls."""
        return Future(self._core.start(_lowered(bindings), _options(**options)), lambda: None)

    def prepare(self, bindings: Bindings, **options: Unpack[RunOptions]) -> None:
        """Builds the pipelines that such a job needs, and runs nothing."""
        self.prepare_async(bindings, **options).result()

    def prepare_async(self, bindings: Bindings, **options: Unpack[RunOptions]) -> Future[None]:
        """Later calls do not wait for it."""
        return Future(self._core.prepare(_lowered(bindings), _options(**options)), lambda: None)

    def time(self, bindings: Bindings, **options: Unpack[RunOptions]) -> float:
        """Runs, and gives the seconds that the device took by its own clock."""
        return self._core.time(_lowered(bindings), _options(**options))

    def explain(self, bindings: Bindings, **options: Unpack[RunOptions]) -> str:
        """How `run` would do the job and why, with the WGSL that it would compile."""
        return self._core.explain(_lowered(bindings), _options(**options))

    def check(self, *, pages: int = 1) -> None:
        """Builds the pipeline as if each runtime-sized array had `pages` pages."""
        self._core.check(natural(pages, "pages", 32))


class Sequence:
    """Jobs on device arrays, textures and uniforms, recorded once and run many times."""

    def __init__(self) -> None:
        self._core = _core.Sequence()
        self._kernels: list[Kernel] = []

    def add(self, kernel: Kernel, bindings: Bindings, **options: Unpack[RunOptions]) -> int:
        """Gives the number of the step."""
        step = self._core.add(kernel._core, _lowered(bindings), _options(**options))
        self._kernels.append(kernel)
        return step

    def set(self, step: int, bindings: Bindings) -> None:
        """Replaces some of a step's bindings."""
        self._check(step)
        self._core.set(step, self._kernels[step]._core, _lowered(bindings))

    def replace(self, step: int, kernel: Kernel, bindings: Bindings | None = None) -> None:
        """Gives a step another kernel, with any bindings that are new or have another layout."""
        self._check(step)
        self._core.replace(step, kernel._core, _lowered(bindings or {}))
        self._kernels[step] = kernel

    def _check(self, step: int) -> None:
        if not 0 <= step < len(self._kernels):
            raise Error(f"there is no step {step} in a sequence of {len(self._kernels)}")

    def run(self) -> None:
        self._core.run()

    def time(self) -> float:
        return self._core.time()
