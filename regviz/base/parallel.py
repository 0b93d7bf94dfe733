"""Independent pieces of work on several cores. They gain only where they free the GIL."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar, copy_context
from functools import lru_cache, partial
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from regviz.base import threads
from regviz.base.tasks import may_use_every_core

T = TypeVar("T")

_MOST_THREADS = 8
# Below either of these, a factorisation is over too soon to repay waking the threads of BLAS.
_WIDE, _LEAST_SHARED_WORK = 100, 1e9
_lock = threading.Lock()
_limits: list[Any] = []
_holders: list[object] = []
_sparing: ContextVar[ExitStack | None] = ContextVar("sparing", default=None)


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
    libraries = _find_blas(len(sys.modules))

    def run(job: Callable[[], T]) -> T:
        # MKL's limit holds only for the thread that sets it.
        with libraries.limit(limits=1):
            return job()

    # OpenBLAS has one limit for the process. It is held here, so that no job's end lifts it.
    with _one_blas_thread():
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
def sparing_blas() -> Iterator[None]:
    """Within this BLAS has one thread, until `expect_design` is told of a large one.

    A smaller design makes many short calls. On a busy machine, each would wait for the other
    threads far longer than it works. Those threads also spin after a call, and slow the folds.
    """
    with ExitStack() as held:
        held.enter_context(_one_blas_thread())
        token = _sparing.set(held)
        try:
            yield
        finally:
            _sparing.reset(token)


def expect_design(rows: int, columns: int) -> None:
    """Give BLAS the caller's threads again, if a design of this shape gains by them."""
    rank = min(rows, columns)
    if rank >= _WIDE and rows * columns * rank >= _LEAST_SHARED_WORK and (held := _sparing.get()):
        held.close()


@lru_cache(1)
def _find_blas(modules: int) -> ThreadpoolController:
    """The search is slow, and finds more only when the number of imported `modules` has changed."""
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def _one_blas_thread() -> Iterator[None]:
    """A program may fit on several threads. The last of them to finish restores its limits."""
    with _lock:
        _limits.append(_find_blas(len(sys.modules)).limit(limits=1))
        _holders.append(None)
    try:
        yield
    finally:
        with _lock:
            _holders.pop()
            while _limits and not _holders:
                _limits.pop().restore_original_limits()
