"""Keeps the strip up to date, and dims the plots while they are behind."""

import time

from PySide6.QtCore import QObject, QTimer

from regviz.gui.controllers.plot_area.plots import Plots
from regviz.gui.panels.strip import Strip
from regviz.gui.state.scheduler import FrameScheduler

# Work that ends sooner than this is never mentioned, so that nothing flashes.
_NOTICEABLE_SECONDS = 0.15


class Status(QObject):
    def __init__(self, strip: Strip, scheduler: FrameScheduler, plots: Plots) -> None:
        super().__init__(strip)
        self._strip, self._scheduler, self._plots = strip, scheduler, plots
        self._document, self._engine = scheduler.document, scheduler.engine
        self._waiting_since: float | None = None
        self._seen: set[int] = set()
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._poll)
        self._timer.start()
        self._document.changed.connect(self._asked)
        scheduler.plots_changed.connect(self._asked)
        scheduler.arrived.connect(self._answered)
        strip.remedied.connect(lambda changes: self._document.edit(**changes))
        strip.cancelled.connect(self._cancel)

    def _asked(self) -> None:
        if self._scheduler.behind and self._waiting_since is None:
            self._waiting_since = time.perf_counter()

    def _answered(self) -> None:
        frame = self._scheduler.frame
        assert frame is not None
        self._waiting_since = time.perf_counter() if self._scheduler.behind else None
        self._dim(False)
        self._strip.show_summary(frame.summary)
        self._strip.show_notes(frame.notes)

    def _dim(self, dimmed: bool) -> None:
        if dimmed != self._strip.readings.dimmed:
            self._strip.set_dimmed(dimmed)
            self._plots.set_dimmed(dimmed)

    def _poll(self) -> None:
        engine, since = self._engine, self._waiting_since
        late = since is not None and time.perf_counter() - since > _NOTICEABLE_SECONDS
        self._dim(late)
        tasks = [task for task in engine.tasks() if task.label]
        lasting = [task for task in tasks if id(task) in self._seen]
        self._seen = set(map(id, tasks))
        compiling = engine.warmup.activity
        if compiling and (late or engine.warmup.is_awaited or not lasting):
            self._strip.show_activity(compiling, None, late)
        elif lasting:
            cancellable = late or lasting[0] in engine.jobs
            stage, fraction = lasting[0].stages[-1], lasting[0].fraction
            self._strip.show_activity(f"{stage}…", fraction, cancellable)
        else:
            self._strip.show_activity("", 0, False)

    def _cancel(self) -> None:
        if jobs := [task for task in self._engine.jobs if task.label]:
            for task in jobs:
                task.cancel()
        else:
            self._document.abandon()
