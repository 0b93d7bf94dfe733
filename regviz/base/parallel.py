"""Independent pieces of work on several cores. They gain only where they free the GIL."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextvars import copy_context
from functools import partial
from typing import TypeVar

from regviz.base import threads
from regviz.base.tasks import may_use_every_core

T = TypeVar("T")

_MOST_THREADS = 8


def usable_cores() -> int:
    if not may_use_every_core():
        return 1
    own = getattr(os, "sched_getaffinity", None)
    return min(len(own(0)) if own else os.cpu_count() or 1, _MOST_THREADS)


def in_order(jobs: Iterable[Callable[[], T]], at_once: int) -> Iterator[T]:
    """The results, in the order of the jobs. Each job answers to the caller's task."""
    if at_once < 2:
        yield from (job() for job in jobs)
        return
    running: deque[Future[T]] = deque()
    try:
        for job in jobs:
            while len(busy := [outcome for outcome in running if not outcome.done()]) >= at_once:
                wait(busy, return_when="FIRST_COMPLETED")
            running.append(threads.start("regviz-fold", partial(copy_context().run, job)))
            while running and running[0].done():
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        wait(running)
