"""The threads that run all background work, and what happens to them when Python exits.

A thread never ends; it waits for its next job. Any job may be the first to import polars, whose
allocator on Windows crashes once the thread that imported it has ended.

Python waits at exit for the jobs that are still running. Otherwise BLAS frees its memory under a
running call, and the process crashes or hangs.
"""

import atexit
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import cache, partial
from importlib import import_module
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")

_lock = threading.Lock()
_idle: list["_Worker"] = []
_running: set[Future[Any]] = set()
_exit_status: int | None = None


def start(name: str, job: Callable[[], T]) -> Future[T]:
    """Run the job now, on a thread of this name. Any thread may call this."""
    outcome: Future[T] = Future()
    with _lock:
        # A process made by `fork` has none of its parent's threads.
        worker = _idle.pop() if _idle and _idle[-1].is_alive() else _Worker()
        _running.add(outcome)
    worker.name = name
    worker.jobs.put((job, outcome))
    return outcome


@cache
def import_polars() -> None:
    """Call this before polars is imported on a thread that is not ours, and so may end."""
    start("regviz-import", partial(import_module, "polars")).result()


def wait_for_all() -> None:
    while running := _running.copy():
        wait(running)


def exit_without_waiting(status: int) -> None:
    """For regviz's own process only: at exit, end it before the libraries are shut down.

    No job may still be writing a file.
    """
    global _exit_status
    _exit_status = status


class _Worker(threading.Thread):
    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()
        self.start()

    def run(self) -> None:
        while True:
            # In a call of its own, so that a waiting thread keeps nothing of its last job.
            self._do(*self.jobs.get())
            with _lock:
                _idle.append(self)

    def _do(self, job: Callable[[], T], outcome: Future[T]) -> None:
        try:
            outcome.set_result(job())
        except BaseException as error:
            outcome.set_exception(error)
        with _lock:
            _running.remove(outcome)
        # An error's traceback holds this frame, and must not hold the error itself in a cycle.
        del outcome


@atexit.register
def _at_exit() -> None:
    """Registered on import, so it runs after the handlers that remove temporary folders."""
    if _exit_status is not None:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
        os._exit(_exit_status)
    wait_for_all()
