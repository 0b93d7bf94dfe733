"""Independent pieces of work on several cores. They gain only where they free the GIL."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import copy_context
from functools import partial
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from regviz.base import threads
from regviz.base.tasks import may_use_every_core

T = TypeVar("T")

_MOST_THREADS = 8
_lock = threading.Lock()
_limits: list[Any] = []


def usable_cores() -> int:
    if not may_use_every_core():
        return 1
    affinity = getattr(os, "sched_getaffinity", None)
    return min(len(affinity(0)) if affinity else os.cpu_count() or 1, _MOST_THREADS)


def in_order(jobs: Iterable[Callable[[], T]], at_once: int) -> Iterator[T]:
    """The results, in the order of the jobs. Each job answers to the caller's task.

    While they share the cores, BLAS gets one thread in each, since more would only compete.
    """
    if at_once < 2:
        yield from (job() for job in jobs)
        return
    running: deque[Future[T]] = deque()
    libraries = ThreadpoolController().select(user_api="blas")

    def run(job: Callable[[], T]) -> T:
        # MKL's limit holds only for the thread that sets it.
        with libraries.limit(limits=1):
            return job()

    # OpenBLAS has one limit for the process. It is held here, so that no job's end lifts it.
    with _one_blas_thread(libraries):
        try:
            for job in jobs:
                while len(busy := [future for future in running if not future.done()]) >= at_once:
                    wait(busy, return_when="FIRST_COMPLETED")
                running.append(threads.start("regviz-fold", partial(copy_context().run, run, job)))
                while running and running[0].done():
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            wait(running)


@contextmanager
def _one_blas_thread(libraries: ThreadpoolController) -> Iterator[None]:
    """A program may fit on several threads. The last of them to finish restores its limits."""
    with _lock:
        _limits.append(_limits[0] if _limits else libraries.limit(limits=1))
    try:
        yield
    finally:
        with _lock:
            first = _limits.pop()
            if not _limits:
                first.restore_original_limits()
