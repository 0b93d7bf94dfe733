"""The slow lane: runs the studies that the visible plots want.

Each has a thread, so that a long pass over the rows for one does not hold up the others.
"""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar, cast

from regviz.base import threads
from regviz.base.studies import Studies, Study, last
from regviz.base.tasks import Cancelled, Task, checkpoint

T = TypeVar("T")

# A study that finishes sooner than this is shown only when whole, so that nothing flickers.
_PUBLISH_SECONDS = 0.1
_KEPT_RESULTS = 24


@dataclass(eq=False)
class _Run:
    task: Task
    published: Any = None


class SlowLane(Studies):
    """On the thread that calls `begin_frame`, `follow` never waits. On any other, it does.

    `changed` is called on a study's own thread whenever a result has improved.
    """

    def __init__(self, changed: Callable[[], None], give_way: Callable[[], None]) -> None:
        self._changed, self._give_way = changed, give_way
        self._lock = threading.Lock()
        self._runs: dict[Hashable, _Run] = {}
        self._jobs: list[Future[None]] = []
        self._results: OrderedDict[Hashable, Any] = OrderedDict()
        self._frame = threading.local()
        self._closed = False

    def begin_frame(self) -> None:
        self._frame.wanted = {}

    def end_frame(self) -> None:
        """Start the studies that this frame asked for, and cancel all others."""
        wanted = self._frame.wanted
        with self._lock:
            for key in self._runs.keys() - wanted.keys():
                self._runs.pop(key).task.cancel()
            self._jobs = [job for job in self._jobs if not job.done()]
            for key, study in wanted.items():
                if not (self._closed or key in self._runs or key in self._results):
                    run = self._runs[key] = _Run(Task(study.label, self._give_way))
                    work = partial(self._work, study, run)
                    self._jobs.append(threads.start("regviz-study", work))

    def follow(self, study: Study[T]) -> T | None:
        if not hasattr(self._frame, "wanted"):
            return self.finish(study)
        with self._lock:
            if study.key in self._results:
                return cast(T, self._recall(study.key))
            self._frame.wanted[study.key] = study
            self.unfinished += 1
            run = self._runs.get(study.key)
            return None if run is None else cast("T | None", run.published)

    def peek(self, study: Study[T]) -> T | None:
        with self._lock:
            result = self._results.get(study.key)
        return None if isinstance(result, Exception) else result

    def finish(self, study: Study[T]) -> T:
        with self._lock:
            if study.key in self._results:
                return cast(T, self._recall(study.key))
        result = last(study.run())
        with self._lock:
            self._keep(study.key, result)
        return result

    def tasks(self) -> list[Task]:
        with self._lock:
            return [run.task for run in self._runs.values()]

    def forget(self) -> None:
        with self._lock:
            self._results.clear()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for run in self._runs.values():
                run.task.cancel()

    def wait(self) -> None:
        """After `close`: until every study has stopped."""
        wait(self._jobs)

    def _recall(self, key: Hashable) -> Any:
        """A study that failed fails here, where the error can reach the user."""
        self._results.move_to_end(key)
        if isinstance(result := self._results[key], Exception):
            raise result.with_traceback(None) if isinstance(result, ValueError) else result
        return result

    def _keep(self, key: Hashable, result: Any) -> None:
        self._results[key] = result
        while len(self._results) > _KEPT_RESULTS:
            self._results.popitem(last=False)

    def _work(self, study: Study[Any], run: _Run) -> None:
        result = None
        try:
            with run.task.running():
                checkpoint()
                published_at = time.perf_counter()
                for result in study.run():
                    checkpoint()
                    if time.perf_counter() - published_at >= _PUBLISH_SECONDS:
                        run.published, published_at = result, time.perf_counter()
                        self._changed()
        except Cancelled:
            return
        except Exception as error:
            result = error
        with self._lock:
            self._keep(study.key, result)
            # Announced before it leaves the list, so that the engine never looks idle in between.
            self._changed()
            if self._runs.get(study.key) is run:
                del self._runs[study.key]
