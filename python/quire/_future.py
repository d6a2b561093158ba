"""Errors, and waiting for calls."""

import atexit
import os
import sys
import warnings
from collections.abc import Callable, Generator
from itertools import count
from typing import Any, Generic, Literal, TypeVar
from weakref import WeakValueDictionary

from . import _core

T = TypeVar("T")
Progress = Callable[[float], object]
ErrorKind = Literal["source", "job", "memory", "lost", "internal"]


class _AfterExitHandlers:
    """Any handler may need threads that use quire. Python drops handlers once all have run."""

    due = False

    def handle(self) -> None:
        self.due = True

    def __del__(self) -> None:
        if self.due:
            uncaught = None if hasattr(sys, "ps1") else getattr(sys, "last_value", None)
            _core.before_exit(isinstance(uncaught, KeyboardInterrupt))


atexit.register(_AfterExitHandlers().handle)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_core.after_fork)


class Error(Exception):
    """A bad kernel, binding or argument, or a device that is full or lost; `kind` says which.

    `line` and `column` count from 1, and are 0 for an error that has no place in the source.
    """

    def __init__(
        self, message: str, line: int = 0, column: int = 0, kind: ErrorKind = "job"
    ) -> None:
        super().__init__(message)
        self.line = line
        self.column = column
        self.kind = kind


def warn(text: str) -> None:
    """At the line that called the package. The extension module calls this too."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(text, RuntimeWarning, stacklevel=level)


class Listener:
    """A device's `on_print`, which all that can still print on that device must hold.

    The extension module has only its number, since Python could collect no cycle through it.
    """

    def __init__(self, on_print: Callable[[str], object]) -> None:
        if not callable(on_print):
            raise Error(f"on_print must be a function of a line, not {type(on_print).__name__}")
        self.on_print = on_print
        self.number = next(_listener_numbers)
        _listeners[self.number] = self


# 0 stands for none.
_listener_numbers = count(1)
_listeners: WeakValueDictionary[int, Listener] = WeakValueDictionary()


def print_line(number: int, line: str) -> None:
    """The extension module calls this."""
    listener = _listeners.get(number)
    (listener.on_print if listener else print)(line)


def check_progress(progress: object) -> None:
    if not callable(progress):
        raise Error(f"progress must be a function of a fraction, not {type(progress).__name__}")


class Future(Generic[T]):
    """A call that is under way. Take its result with `result` or `await`."""

    def __init__(
        self, pending: _core.Pending, finish: Callable[[], T], listener: Listener | None = None
    ) -> None:
        self._listener = listener
        self._pending = pending
        self._finish = finish
        self._results: list[T] = []

    def ready(self) -> bool:
        return self._pending.ready()

    def result(self, *, progress: Progress | None = None) -> T:
        """Waits, with the GIL released. Ctrl-C, or an exception from `progress`, stops the call."""
        if progress is not None:
            check_progress(progress)
        if not self._results:
            self._pending.wait(progress)
            self._results.append(self._finish())
            if progress:
                progress(1.0)
        return self._results[0]

    def __repr__(self) -> str:
        return f"<quire.Future, {'ready' if self.ready() else 'under way'}>"

    def __await__(self) -> Generator[Any, None, T]:
        import asyncio

        # In short spells, since an event loop cannot close while one of its threads waits.
        while not (yield from asyncio.to_thread(self._wait_briefly).__await__()):
            pass
        return self._results[0]

    def _wait_briefly(self) -> bool:
        if self._pending.wait_briefly():
            self.result()
        return bool(self._results)
