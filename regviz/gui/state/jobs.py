"""Background jobs of which only the newest on each topic matters."""

from collections.abc import Callable
from typing import TypeVar

from regviz.base.errors import RegvizError
from regviz.base.tasks import Task
from regviz.gui.engine.engine import Engine

T = TypeVar("T")
NO_MEMORY = "There is not enough free memory."


def on_refusal(show: Callable[[RegvizError], None]) -> Callable[[Exception], None]:
    """Return a job's `failed`, which shows a refusal and raises any other error as a fault."""

    def failed(error: Exception) -> None:
        if not isinstance(error, RegvizError):
            raise error
        show(error)

    return failed


class LatestJobs:
    def __init__(self, engine: Engine, failed: Callable[[Exception], None]) -> None:
        self._engine, self._failed = engine, failed
        self._tasks: dict[str, Task] = {}
        self._writing: set[str] = set()
        self.when_written: Callable[[], object] | None = None
        """Called once when `is_writing` ends, unless a write fails or another one starts."""

    def run(
        self,
        topic: str,
        label: str,
        work: Callable[[], T],
        done: Callable[[T], None],
        failed: Callable[[Exception], None] | None = None,
    ) -> None:
        """`work` runs on a worker; `done` and `failed` on the GUI thread."""
        self.cancel(topic)
        self._tasks[topic] = self._engine.background_job(label, work, done, failed or self._failed)

    def write(
        self,
        topic: str,
        label: str,
        work: Callable[[], T],
        done: Callable[[T], None],
        failed: Callable[[Exception], None] | None = None,
    ) -> None:
        """Run a job that writes a file for the user, and that closing must not cancel."""

        def succeed(result: T) -> None:
            done(result)
            if not self.is_writing and (call := self.when_written):
                self.when_written = None
                call()

        def fail(error: Exception) -> None:
            self.when_written = None
            (failed or self._failed)(error)

        self.when_written = None
        self._writing.add(topic)
        self.run(topic, label, work, succeed, fail)

    @property
    def is_writing(self) -> bool:
        return any(map(self.running, self._writing))

    def running(self, topic: str) -> bool:
        return self._tasks.get(topic) in self._engine.jobs

    def cancel(self, topic: str) -> None:
        if task := self._tasks.pop(topic, None):
            task.cancel()
