"""The engine: takes requests on the GUI thread, and signals frames back to it."""

import atexit
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from regviz.analysis.workspace import Workspace
from regviz.base import threads
from regviz.base.tasks import Cancelled, Task
from regviz.gui.engine.frames import Frame, FrameRequest, compute
from regviz.gui.engine.slow_lane import SlowLane
from regviz.gui.engine.warmup import Warmup
from regviz.gui.runtime.right_of_way import RightOfWay

T = TypeVar("T")

# A frame that has been overtaken is still finished for this long, so that a drag keeps drawing.
_PATIENCE_SECONDS = 0.15
_QUICK_SECONDS = 0.03


class Engine(QObject):
    """Call its methods on the GUI thread only. Its signals and callbacks arrive there too."""

    arrived = Signal(object)
    """A `Frame`."""
    failed = Signal(object, object)
    """The `FrameRequest`, and the exception."""
    _posted = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._wake = threading.Condition()
        self._newest: FrameRequest | None = None
        self._due = self._closed = False
        self._running: tuple[FrameRequest, Task, float] | None = None
        self._previous: Frame | None = None
        self._likely: FrameRequest | None = None
        self._frame_seconds = 0.0
        self._undelivered = 0
        self.right_of_way = RightOfWay(lambda: self.idle, self)
        self._jobs: dict[Task, Future[None]] = {}
        self.warmup = Warmup()
        self._slow = SlowLane(self._redo, self.right_of_way.give_way_to_frames)
        self.workspace = Workspace(self._slow)
        self._live = threads.start("regviz-live", self._work)
        # Python waits for the threads at exit, and a script may end with its window still open.
        atexit.register(self._cancel)

    def request(self, request: FrameRequest) -> None:
        """The newest request replaces any that is waiting."""
        self.right_of_way.frame_wanted()
        with self._wake:
            self._newest, self._due, self._likely = request, True, None
            self._wake.notify()

    def anticipate(self, request: FrameRequest) -> None:
        """Work ahead on a request that is likely to come next, if frames are quick."""
        with self._wake:
            self._likely = request if self._frame_seconds < _QUICK_SECONDS else None
            self._wake.notify()

    def background_job(
        self,
        label: str,
        work: Callable[[], T],
        done: Callable[[T], None],
        failed: Callable[[Exception], None],
    ) -> Task:
        """One job beside the fit, such as reading or writing a file. Cancelled, it says nothing."""
        task = Task(label, self.right_of_way.give_way_to_frames)
        self.right_of_way.work_begins()

        def conclude(report: Callable[[], None]) -> None:
            del self._jobs[task]
            if not task.cancelled:
                report()

        def run() -> None:
            report: Callable[[], None]
            try:
                with task.running():
                    report = partial(done, work())
            except Exception as error:
                report = partial(failed, error)
            self._post(partial(conclude, report))

        self._jobs[task] = threads.start("regviz-job", run)
        return task

    @property
    def jobs(self) -> list[Task]:
        return [task for task in self._jobs if not task.cancelled]

    def tasks(self) -> list[Task]:
        """What is being worked on, the most pressing first."""
        running = self._running
        live = [running[1]] if running else []
        return [task for task in (*self._jobs, *live, *self._slow.tasks()) if not task.cancelled]

    @property
    def idle(self) -> bool:
        # In this order, because work only ever moves from a study to a frame to the window.
        if self._jobs or self._slow.tasks():
            return False
        with self._wake:
            return not (self._due or self._running or self._undelivered)

    def forget(self) -> None:
        """Let go of what was computed from earlier data."""
        self._slow.forget()
        self.workspace.clear()

    def close(self) -> None:
        """Cancel everything. Nothing is delivered afterwards.

        This does not wait for the work to stop, so that the window can go at once.
        """
        atexit.unregister(self._cancel)
        self._cancel()
        self.right_of_way.close()

    def wait_for_jobs(self) -> None:
        """After `close`: until each file that was being written is complete or removed."""
        wait(self._jobs.values())

    def wait(self) -> None:
        """After `close`: until all work has stopped, except abandoned library calls."""
        self.wait_for_jobs()
        self._slow.wait()
        self._live.result()

    def _cancel(self) -> None:
        with self._wake:
            self._closed = True
            self._wake.notify()
        for task in self.tasks():
            task.cancel()
        self.warmup.close()
        self._slow.close()

    def _redo(self) -> None:
        with self._wake:
            self._due = self._newest is not None
            self._wake.notify()

    def _post(self, call: Callable[[], Any]) -> None:
        with self._wake:
            if not self._closed:
                self._undelivered += 1
                self._posted.emit(call)

    def _deliver(self, call: Callable[[], Any]) -> None:
        try:
            if not self._closed:
                call()
        finally:
            with self._wake:
                self._undelivered -= 1
                self._wake.notify()

    def _work(self) -> None:
        while True:
            with self._wake:
                # Waiting for the last frame to be taken keeps a busy window from falling behind.
                self._wake.wait_for(
                    lambda: self._closed or ((self._due or self._likely) and not self._undelivered)
                )
                if self._closed or self._newest is None:
                    return
                likely, self._likely = None if self._due else self._likely, None
                request, start = likely or self._newest, time.perf_counter()
                task = Task("Fitting", self._at_checkpoint)
                self._due, self._running = False, (request, task, start)
            (self._prepare if likely else self._serve)(request, task)
            self._frame_seconds, self._running = time.perf_counter() - start, None

    def _prepare(self, request: FrameRequest, task: Task) -> None:
        # What fails will fail again when it is really asked for, and be reported then.
        with suppress(Exception), task.running():
            self._slow.begin_frame()
            if (frame := compute(request, self.workspace, self._previous)).fault is None:
                self._previous = frame

    def _serve(self, request: FrameRequest, task: Task) -> None:
        try:
            with task.running():
                self._slow.begin_frame()
                frame = self._previous = compute(request, self.workspace, self._previous)
        except Cancelled:
            return
        except Exception as error:
            self._post(partial(self.failed.emit, request, error))
            return
        self._post(partial(self.arrived.emit, frame))
        self._slow.end_frame()

    def _at_checkpoint(self) -> None:
        """Long work goes on only while the newest request would have to repeat it."""
        self.right_of_way.give_way_to_window()
        running, newest = self._running, self._newest
        if running is None or newest is None or running[0] is newest:
            return
        request, task, started = running
        is_late = time.perf_counter() - started > _PATIENCE_SECONDS
        if is_late and _work_of(request) != _work_of(newest):
            task.cancel()


def _work_of(request: FrameRequest) -> object:
    settings, choice = request.settings, request.settings.penalization
    choosing = (settings.rule, choice.lam is None, choice.size is None)
    return settings.data, settings.features, choice.without_position, choosing
