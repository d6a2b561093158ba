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
from ._core import Binding, EntryPoint, Watch
from ._future import Error, Future, Progress, natural
from ._layout import InLayout, Numpy, Reflection, Resource, host, members

Bindings = Mapping[str, Any]
Grid = int | tuple[int, ...] | Array | None
DeviceOptions = tuple[int, int, int, int, float]

_IN, _OUT, _INOUT = 1, 2, 3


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

    def compile(self, device: _core.Device) -> _core.Kernel:
        return device.compile(self.source, self.entry, dict(self.overrides), self.file)


_restoring = threading.Lock()


@cache
def _process_device(options: DeviceOptions) -> _core.Device:
    """Dask's workers take the GPUs in turn, unless QUIRE_DEVICE chooses."""
    adapter = ""
    if (distributed := sys.modules.get("distributed")) and not os.environ.get("QUIRE_DEVICE"):
        with suppress(ValueError):
            name = str(distributed.get_worker().name)
            kinds = [found.kind for found in _core.adapters()]
            number = int(name) if name.isdigit() else os.getpid()
            adapter = str(number % kinds.count(kinds[0])) if kinds else ""
    return _core.Device(adapter, *options)


@lru_cache(maxsize=64)
def _restore(recipe: Recipe) -> _core.Kernel:
    return recipe.compile(_process_device(recipe.device))


def _grid(grid: Grid) -> list[int] | _core.Array | None:
    if grid is None or isinstance(grid, Array):
        return None if grid is None else grid._core
    sizes = list(grid) if isinstance(grid, tuple | list) else [grid]
    if not 1 <= len(sizes) <= 3:
        raise Error(f"a grid has one to three sizes, not {len(sizes)}")
    return [*sizes, 1, 1][:3]


def _options(
    watch: _core.Watch,
    over: Grid = None,
    groups: Grid = None,
    passes: int = 1,
    ping_pong: tuple[str, str] = ("", ""),
    checked: bool = False,
) -> _core.RunOptions:
    return _core.RunOptions(
        _grid(over), _grid(groups), natural(passes, "passes", 32), ping_pong, checked, watch
    )


class _Job:
    """Bindings, with the NumPy memory behind them."""

    def __init__(self, kernel: "Kernel", bindings: Bindings, passes: int) -> None:
        self._kernel = kernel
        self._passes = passes
        self.arrays: list[tuple[Resource, InLayout]] = []
        self.bindings = [
            _core.bind_array(name, value._core)
            if isinstance(value, Array)
            else self._bind(name, value)
            for name, value in bindings.items()
        ]

    def _bind(self, name: str, value: object) -> _core.Binding:
        resource = self._kernel.resource(name)
        array = value.array if isinstance(value, out) else value
        if not isinstance(array, np.ndarray) or (
            resource.kind == "uniform" and array.dtype.kind == "f"
        ):
            return _core.bind_values(resource._core, dict(members(name, array)))
        written = resource.kind == "read_write"
        if written and not array.flags.writeable:
            raise Error(f"'{name}' is read_write, but its array is read-only")
        memory = self._share(resource, InLayout(resource, array))
        self.arrays.append((resource, memory))
        kind = _OUT if isinstance(value, out) else _INOUT if written else _IN
        return _core.bind_host(name, kind, host(memory.bytes))

    def _share(self, resource: Resource, memory: InLayout) -> InLayout:
        """The runtime sees overlaps for itself, except between arrays that had to be copied."""
        for other, earlier in self.arrays:
            writers = [resource.kind, other.kind].count("read_write")
            direct = memory.bytes is memory.array and earlier.bytes is earlier.array
            if direct or not writers or not np.shares_memory(memory.array, earlier.array):
                continue
            if writers == 2:
                raise Error(
                    f"'{other.name}' and '{resource.name}' are both writable, and share memory"
                )
            same_view = memory.array.__array_interface__ == earlier.array.__array_interface__
            if same_view and resource.type.name == other.type.name:
                return earlier
            if self._passes > 1:
                raise Error(
                    f"'{other.name}' and '{resource.name}' overlap, "
                    "so for several passes they must be contiguous"
                )
        return memory

    def finish(self, result: Any) -> Any:
        for resource, memory in self.arrays:
            if resource.kind == "read_write":
                memory.write_back()
        return result


class Kernel:
    """One compute entry point. A pickled one is compiled again where it is first used."""

    def __init__(self, recipe: Recipe, core: _core.Kernel | None = None) -> None:
        self._recipe = recipe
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

        A binding is an `Array`, a NumPy array, `out(array)`, or for a uniform a number, a list or a
        dict. `over` counts invocations and `groups` workgroups; the default is the length of the
        first read-write array. `ping_pong` names two bindings that trade memory after each of
        `passes`. With `checked`, an access out of range is an error.
        """
        self._start(self._core.run, bindings, options).result(progress=progress)

    def run_async(self, bindings: Bindings, **options: Unpack[RunOptions]) -> Future[None]:
        """Arrays that are not in the WGSL layout are read now, and updated by taking the result."""
        return self._start(self._core.run, bindings, options)

    def time(self, bindings: Bindings, **options: Unpack[RunOptions]) -> float:
        """Runs, and gives the seconds that the device took by its own clock."""
        return float(self._start(self._core.time, bindings, options).result())

    def explain(self, bindings: Bindings, **options: Unpack[RunOptions]) -> str:
        """How `run` would do the job and why, with the WGSL that it would compile."""
        return str(self._start(self._core.explain, bindings, options).result())

    def check(self, *, pages: int = 1) -> None:
        """Builds the pipeline as if each runtime-sized array had `pages` pages."""
        Future(self._core.check(natural(pages, "pages", 32))).result()

    def _start(self, method: Any, bindings: Bindings, options: RunOptions) -> Future[Any]:
        job = _Job(self, bindings, options.get("passes", 1))
        watch = Watch()
        return Future(
            method(job.bindings, _options(watch, **options)), job.arrays or None, job.finish, watch
        )


class Sequence:
    """Jobs on device arrays and uniforms, recorded once and run many times."""

    def __init__(self) -> None:
        self._core = _core.Sequence()
        self._kernels: list[Kernel] = []

    def add(self, kernel: Kernel, bindings: Bindings, **options: Unpack[RunOptions]) -> int:
        """Gives the number of the step."""
        step = self._core.add(
            kernel._core, self._bind(kernel, bindings), _options(Watch(), **options)
        )
        self._kernels.append(kernel)
        return step

    def set(self, step: int, bindings: Bindings) -> None:
        """Replaces some of a step's bindings."""
        if not 0 <= step < len(self._kernels):
            raise Error(f"there is no step {step} in a sequence of {len(self._kernels)}")
        for binding in self._bind(self._kernels[step], bindings):
            self._core.set(step, binding)

    def run(self) -> None:
        Future(self._core.run()).result()

    def time(self) -> float:
        return float(Future(self._core.time()).result())

    @staticmethod
    def _bind(kernel: Kernel, bindings: Bindings) -> list[Binding]:
        job = _Job(kernel, bindings, 1)
        if job.arrays:
            raise Error(f"a sequence keeps its bindings, so upload '{job.arrays[0][0].name}' first")
        return job.bindings
