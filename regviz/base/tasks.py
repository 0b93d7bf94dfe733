"""Cancellation and progress for long computations.

Long code calls `checkpoint` now and then and knows nothing more. Outside a task (the command line,
the Python API) that does nothing; inside one it reports progress and raises `Cancelled` on request.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from regviz.base import threads

T = TypeVar("T")


class Cancelled(Exception):
    """The current task is no longer wanted."""


class Task:
    """One cancellable piece of work. Any thread may call `cancel` or read the progress."""

    every_core = False
    """The window keeps its other cores for drags."""

    def __init__(self, label: str = "", give_way: Callable[[], None] = lambda: None) -> None:
        self.label, self.stages = label, [label]
        """The last stage is the one to show."""
        self.fraction: float | None = None
        self.span = (0.0, 1.0)
        self.give_way = give_way
        # An array, so that a compiled kernel can poll it without the GIL.
        self.flag = np.zeros(1, np.uint8)

    def cancel(self) -> None:
        self.flag[0] = 1

    @property
    def cancelled(self) -> bool:
        return bool(self.flag[0])

    @contextmanager
    def running(self) -> Iterator[None]:
        """Make this the task that `checkpoint` answers to on the calling thread."""
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)


_current: ContextVar[Task | None] = ContextVar("task", default=None)
_NEVER = np.zeros(1, np.uint8)


def checkpoint(fraction: float | None = None) -> None:
    """Raise `Cancelled` if asked to stop; otherwise note how much of the work is done."""
    task = _current.get()
    if task is None:
        return
    if fraction is not None:
        task.fraction = task.span[0] + task.span[1] * fraction
    task.give_way()
    if task.cancelled:
        raise Cancelled


def give_way() -> None:
    """Only the pause of a checkpoint, for code that must not be left halfway."""
    if (task := _current.get()) is not None:
        task.give_way()


@contextmanager
def share(start: float, length: float) -> Iterator[None]:
    """Within this, all progress counts towards one stretch of the task's own."""
    task = _current.get() or Task()
    whole = task.span
    task.span = (whole[0] + whole[1] * start, whole[1] * length)
    try:
        yield
    finally:
        task.span = whole


@contextmanager
def stage(label: str) -> Iterator[None]:
    """Names a part of the work, for a progress bar."""
    task = _current.get() or Task()
    # A list, because the stages of several threads end in any order.
    task.stages.append(label)
    before, task.fraction = task.fraction, None
    try:
        yield
    finally:
        task.stages.remove(label)
        task.fraction = before


def may_use_every_core() -> bool:
    return (task := _current.get()) is None or task.every_core


def stop_flag() -> NDArray[np.uint8]:
    """The byte that a kernel polls. It returns early when set; its caller then checkpoints."""
    task = _current.get()
    return _NEVER if task is None else task.flag


def interruptible(call: Callable[[], T]) -> T:
    """Run one long library call that has no checkpoints, and stop waiting for it on cancel.

    The call must release the GIL and have no side effects: once abandoned it runs on unobserved,
    and `threads` sees to it when Python exits.
    """
    if _current.get() is None:
        return call()
    outcome = threads.start("regviz-call", call)
    while not wait([outcome], timeout=0.02).done:
        checkpoint()
    return outcome.result()
