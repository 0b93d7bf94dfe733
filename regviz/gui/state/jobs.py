"""Background jobs of which only the newest on each topic matters."""

from collections.abc import Callable
from typing import TypeVar

from regviz.base.tasks import Task
from regviz.gui.engine.engine import Engine

T = TypeVar("T")


class LatestJobs:
    def __init__(self, engine: Engine, failed: Callable[[Exception], None]) -> None:
        self._engine, self._failed = engine, failed
        self._tasks: dict[str, Task] = {}

    def run(
        self,
        topic: str,
        label: str,
        work: Callable[[], T],
        done: Callable[[T], None],
        failed: Callable[[Exception], None] | None = None,
    ) -> Task:
        """`work` runs on a worker; `done` and `failed` on the GUI thread."""
        self.cancel(topic)
        self._tasks[topic] = self._engine.background_job(label, work, done, failed or self._failed)
        return self._tasks[topic]

    def running(self, topic: str) -> bool:
        return self._tasks.get(topic) in self._engine.jobs

    def cancel(self, topic: str) -> None:
        if task := self._tasks.pop(topic, None):
            task.cancel()
