"""Long computations that improve as they run.

A study is a generator of ever better results. The command line waits for the last; the window
substitutes a runner that answers at once with the best so far, and works on in the background.
"""

from collections import deque
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Generic, TypeVar, cast

from regviz.base.memo import Memo
from regviz.base.tasks import stage

T = TypeVar("T")


@dataclass(frozen=True)
class Study(Generic[T]):
    key: Hashable
    """Everything that the result depends on."""
    label: str
    run: Callable[[], Iterator[T]]


class Pending(Exception):
    """A study has no result yet. Only the window does not wait for it."""


class Studies:
    unfinished = 0
    """How many times `follow` has answered with less than the final result."""

    def __init__(self) -> None:
        self._finished = Memo(32)

    def finish(self, study: Study[T]) -> T:
        """The final result, however long it takes."""
        with stage(study.label):
            return self._finished(study.key, lambda: last(study.run()))

    def follow(self, study: Study[T]) -> T | None:
        """The best result that can be had without keeping anybody waiting."""
        return self.finish(study)

    def peek(self, study: Study[T]) -> T | None:
        """The final result if it is known already. It starts no work."""
        return cast("T | None", self._finished.get(study.key))

    @contextmanager
    def without_waiting(self, may_start: bool) -> Iterator[None]:
        """Within this, `obtain` raises `Pending` for a study that has not ended."""
        token = _NOT_WAITING.set((self, may_start))
        try:
            yield
        finally:
            _NOT_WAITING.reset(token)


_NOT_WAITING: ContextVar[tuple[Studies, bool] | None] = ContextVar("not waiting", default=None)


def obtain(study: Study[T]) -> T:
    """Return the result of a study that yields only once, for code that has no `Studies`."""
    if (context := _NOT_WAITING.get()) is None:
        return last(study.run())
    studies, may_start = context
    if (result := studies.follow(study) if may_start else studies.peek(study)) is None:
        studies.unfinished += 1
        raise Pending
    return result


def last(results: Iterator[T]) -> T:
    return deque(results, maxlen=1)[0]
