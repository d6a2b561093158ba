"""Kernels, their bindings, and sequences of jobs."""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from types import NoneType
from typing import Any, NamedTuple, TypedDict, Unpack

import numpy as np

from . import _core
from ._array import Array
from ._bindings import Bindings, adopted, named
from ._checks import Shape, expect, flag, natural, sizes, text, whole
from ._core import EntryPoint, Pending
from ._future import Error, Future, Listener, Progress, check_progress
from ._layout import Reflection, Resource

Grid = Shape | Array | None
DeviceOptions = tuple[int, int, int, int, float]


class RunOptions(TypedDict, total=False):
    over: Grid
    groups: Grid
    passes: int
    ping_pong: tuple[str, str]
    checked: bool
    sanitize: bool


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
    return _core.Device(adapter, *options, backend, 0)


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


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_forget_devices)


def _grid(grid: Grid) -> list[int] | _core.Array | None:
    if grid is None or isinstance(grid, Array):
        return None if grid is None else grid._core
    size = sizes(grid, "a grid's size")
    if not 1 <= len(size) <= 3:
        raise Error(f"a grid has one to three sizes, not {len(size)}")
    if max(map(abs, size)) >= 2**63:
        raise Error(f"a grid of {grid} is too large")
    return [*size, 1, 1][:3]


def _make_options(
    over: Grid = None,
    groups: Grid = None,
    passes: int = 1,
    ping_pong: Any = None,
    checked: bool = False,
    sanitize: bool = False,
    **unknown: object,
) -> _core.RunOptions:
    for name in unknown:
        raise Error(f"a job has no option '{name}', only {', '.join(RunOptions.__annotations__)}")
    names = ("", "") if ping_pong is None else ping_pong
    if not isinstance(names, tuple | list) or [isinstance(n, str) for n in names] != [True, True]:
        raise Error(f"ping_pong must be the names of two bindings, not {ping_pong!r}")
    return _core.RunOptions(
        _grid(over),
        _grid(groups),
        natural(passes, "passes", 32),
        (text(names[0], "ping_pong"), text(names[1], "ping_pong")),
        flag(checked, "checked"),
        flag(sanitize, "sanitize"),
    )


_remembered_options: Callable[..., _core.RunOptions] = lru_cache(maxsize=256)(_make_options)
_IMMUTABLE = frozenset(
    [NoneType, bool, int, float, str, *(np.dtype(code).type for code in np.typecodes["AllInteger"])]
)


def lower_options(options: RunOptions) -> _core.RunOptions:
    """Those of a loop's jobs are made once, if they cannot have changed meanwhile."""
    for value in options.values():
        if type(value) not in _IMMUTABLE:
            for part in value if type(value) is tuple else [value]:
                if type(part) not in _IMMUTABLE:
                    return _make_options(**options)
    return _remembered_options(**options)


class Kernel:
    """One compute entry point. A pickled one is compiled again where it is first used."""

    def __init__(
        self, recipe: Recipe, core: _core.Kernel | None = None, listener: Listener | None = None
    ) -> None:
        # The oldest protocols make the tuple of a pickle without its defaults.
        self._recipe = Recipe(*recipe)
        self._listener = listener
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
        if expect(name, str, "a resource's name") not in self._resources:
            self._resources[name] = Resource(self._core.resource(name))
        return self._resources[name]

    def run(
        self, bindings: Bindings, *, progress: Progress | None = None, **options: Unpack[RunOptions]
    ) -> None:
        """Runs the kernel. Read-write NumPy arrays are updated in place.

        Bindings go by name, or in a list in (group, binding) order. One is an `Array`, a `Texture`,
        a `Sampler`, any library's array, `out(array)`, or for a uniform a number, a list or a dict.
        `over` counts invocations and `groups` workgroups; the default is the length of the first
        read-write array, or else the size of the first writable texture. `ping_pong` names two
        bindings that trade memory after each of `passes`. With `checked`, an access out of range is
        an error, and with `sanitize` so is a race. `progress` is told the fraction that the device
        has done, and may raise to stop the job.
        """
        if progress is not None:
            check_progress(progress)
        # This call is the one that is made in tight loops.
        given: Any = named(self._core, bindings) if isinstance(bindings, list) else bindings
        if _core.are_plain(given):
            self._core.run(given, lower_options(options), progress)
        else:
            with adopted(self._core, given) as (plain, _):
                self._core.run(plain, lower_options(options), progress)
        if progress:
            progress(1.0)

    def _start(
        self,
        start: Callable[..., Pending],
        bindings: Bindings,
        options: RunOptions,
        runs: bool,
    ) -> Future[None]:
        if _core.are_plain(bindings):
            return Future(start(bindings, lower_options(options)), lambda: None, self._listener)
        with adopted(self._core, bindings, runs=runs) as (plain, must_finish):
            future = Future(start(plain, lower_options(options)), lambda: None, self._listener)
            if must_finish:
                future.result()
        return future

    def run_async(self, bindings: Bindings, **options: Unpack[RunOptions]) -> Future[None]:
        """Leave NumPy arrays alone until it is ready, except to give them to further calls."""
        return self._start(self._core.start, bindings, options, runs=True)

    def prepare(self, bindings: Bindings, **options: Unpack[RunOptions]) -> None:
        """Builds the pipelines that such a job needs, and runs nothing."""
        self.prepare_async(bindings, **options).result()

    def prepare_async(self, bindings: Bindings, **options: Unpack[RunOptions]) -> Future[None]:
        """Later calls do not wait for it."""
        return self._start(self._core.prepare, bindings, options, runs=False)

    def time(self, bindings: Bindings, **options: Unpack[RunOptions]) -> float:
        """Runs, and gives the seconds that the device took by its own clock."""
        with adopted(self._core, bindings) as (plain, _):
            return self._core.time(plain, lower_options(options))

    def explain(self, bindings: Bindings, **options: Unpack[RunOptions]) -> str:
        """How `run` would do the job and why, with the WGSL that it would compile."""
        with adopted(self._core, bindings, runs=False) as (plain, _):
            return self._core.explain(plain, lower_options(options))

    def check(self, *, pages: int = 1) -> None:
        """Builds the pipeline as if each runtime-sized array had `pages` pages."""
        self._core.check(natural(pages, "pages", 32))

    def __repr__(self) -> str:
        # One that was unpickled has no device yet, and needs none for this.
        if "_core" not in vars(self):
            return f"<quire.Kernel from {self._recipe.file}, not yet compiled>"
        entry = self.entry_point
        return f"<quire.Kernel {entry.name}({', '.join(entry.resources)}) from {self._recipe.file}>"


def _kept(kernel: Kernel, bindings: Bindings) -> Any:
    if _core.are_plain(bindings):
        return bindings
    with adopted(kernel._core, bindings, runs=False, kept=True) as (plain, _):
        return plain


class Sequence:
    """Jobs on device arrays, textures and uniforms, recorded once and run many times."""

    def __init__(self) -> None:
        self._core = _core.Sequence()
        self._kernels: list[Kernel] = []

    def add(self, kernel: Kernel, bindings: Bindings, **options: Unpack[RunOptions]) -> int:
        """Gives the number of the step."""
        core = expect(kernel, Kernel, "a step's kernel")._core
        step = self._core.add(core, _kept(kernel, bindings), lower_options(options))
        self._kernels.append(kernel)
        return step

    def set(self, step: int, bindings: Bindings) -> None:
        """Replaces some of a step's bindings."""
        step = self._existing(step)
        self._core.set(step, self._kernels[step]._core, _kept(self._kernels[step], bindings))

    def replace(self, step: int, kernel: Kernel, bindings: Bindings | None = None) -> None:
        """Gives a step another kernel, with any bindings that are new or have another layout."""
        step, core = self._existing(step), expect(kernel, Kernel, "a step's kernel")._core
        self._core.replace(step, core, _kept(kernel, {} if bindings is None else bindings))
        self._kernels[step] = kernel

    def _existing(self, step: int) -> int:
        if not 0 <= (step := whole(step, "a step")) < len(self._kernels):
            raise Error(f"there is no step {step} in a sequence of {len(self._kernels)}")
        return step

    def run(self) -> None:
        self._core.run()

    def time(self) -> float:
        return self._core.time()

    def time_steps(self) -> list[float]:
        """Runs, and gives the seconds that each step took by the device's own clock."""
        return self._core.time_steps()

    def explain(self) -> str:
        """As a kernel's, for each step in turn."""
        return self._core.explain()

    def __repr__(self) -> str:
        return f"<quire.Sequence of [{', '.join(k.entry_point.name for k in self._kernels)}]>"
