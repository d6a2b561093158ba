"""Errors, and waiting for calls."""

import atexit
import threading
from collections.abc import Callable, Generator
from typing import Any, Generic, TypeVar

from . import _core

T = TypeVar("T")
Progress = Callable[[float], object]

_POLL_SECONDS = 0.05


class Error(Exception):
    """A bad kernel, binding or argument, or a device that is full or lost.

    `line` and `column` count from 1, and are 0 for an error that has no place in the source.
    """

    def __init__(self, message: str, line: int = 0, column: int = 0) -> None:
        super().__init__(message)
        self.line = line
        self.column = column


def natural(value: int, name: str, bits: int = 64) -> int:
    if not 0 <= value < 2**bits:
        raise Error(f"{name} must be from 0 to {2**bits - 1}, not {value}")
    return value


# Calls that may still use NumPy's memory, with that memory, whether or not anyone has their future.
_under_way: list[tuple[_core.Pending, object]] = []
_under_way_lock = threading.Lock()


@atexit.register
def _finish_all() -> None:
    for pending, _ in _under_way:
        while not pending.wait_for(_POLL_SECONDS):
            pass


def _let_go() -> None:
    with _under_way_lock:
        _under_way[:] = [call for call in _under_way if not call[0].ready()]


class Future(Generic[T]):
    """A call that is under way. Take its result with `result` or `await`."""

    def __init__(
        self,
        pending: _core.Pending,
        memory: object = None,
        finish: Callable[[Any], T] = lambda value: value,
        watch: _core.Watch | None = None,
    ) -> None:
        self._pending = pending
        self._finish = finish
        self._watch = watch
        self._results: list[T] = []
        if memory is not None and not pending.ready():
            _let_go()
            with _under_way_lock:
                _under_way.append((pending, memory))

    def ready(self) -> bool:
        return self._pending.ready()

    def result(self, *, progress: Progress | None = None) -> T:
        """Waits, with the GIL released. Ctrl-C also stops a job at its next pass or window."""
        try:
            while not self._pending.ready() and not self._pending.wait_for(_POLL_SECONDS):
                if progress and self._watch:
                    progress(self._watch.fraction())
        except BaseException:
            if self._watch:
                self._watch.stop()
            raise
        if _under_way:
            _let_go()
        if not self._results:
            self._results.append(self._finish(self._pending.get()))
            if progress:
                progress(1.0)
        return self._results[0]

    def __await__(self) -> Generator[Any, None, T]:
        import asyncio

        return asyncio.to_thread(self.result).__await__()
