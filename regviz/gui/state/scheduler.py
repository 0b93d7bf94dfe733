"""Asks the engine for a frame after each change, and knows whether the picture is behind."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from regviz.base.errors import RegvizError
from regviz.data.table import Table
from regviz.figures.core.scene import Scene
from regviz.gui.engine.engine import Engine
from regviz.gui.engine.frames import Frame, FrameRequest
from regviz.gui.state.document import Document
from regviz.model.settings import Settings
from regviz.project.lesson import Step
from regviz.workflow.edits import next_step

# Late enough that the frame which has just arrived is painted first.
_AFTER_PAINT_MS = 2


class FrameScheduler(QObject):
    """`frame` is the last answer. Call its methods on the GUI thread."""

    arrived = Signal()
    """There is a new `frame`."""
    plots_changed = Signal()
    """Other plots have been asked for, with the same settings."""
    rejected = Signal(object)
    """The `Settings` that gave no fit, just before the document goes back from them."""

    def __init__(self, document: Document, engine: Engine, parent: QObject) -> None:
        super().__init__(parent)
        self.document, self.engine = document, engine
        self.frame: Frame | None = None
        self._plots: tuple[str, ...] = ()
        self._step: Step | None = None
        self._topic = ""
        self._request: FrameRequest | None = None
        self._waiting: Callable[[], object] | None = None
        document.asked.connect(self._ask)
        document.released.connect(self._ask_at_rest)
        engine.arrived.connect(self._accept)
        engine.failed.connect(self._reject)

    @property
    def behind(self) -> bool:
        """Whether the picture is of something other than what was last asked for."""
        return self.frame is None or self.frame.request is not self._request

    def show_plots(self, plots: tuple[str, ...]) -> None:
        if plots != self._plots or self._request is None:
            self._plots = plots
            self._ask()
            self.plots_changed.emit()

    def follow_step(self, step: Step | None, topic: str = "") -> None:
        """Have each frame judged for this step of a lesson, as shown on the page `topic`."""
        if step is not self._step or (step and topic != self._topic):
            self._step, self._topic = step, topic
            self._ask()

    def when_current(self, call: Callable[[], object]) -> None:
        """Call it once `frame` is of what was last asked for. It replaces a call that waits."""
        self._waiting = call if self.behind else None
        if not self.behind:
            call()

    def scene(self) -> Callable[[], Scene]:
        """What is asked for now, for a worker to call. There its studies run to their end."""
        settings, look = self.document.settings, self.document.look
        workspace = self.engine.workspace

        def build() -> Scene:
            fit = workspace.fit(settings)
            if not fit.sample.train_count:
                raise RegvizError("There are no points yet. Click on the Fit plot to add some.")
            return Scene(fit, look, workspace)

        return build

    def resolve(self, settings: Settings) -> Settings:
        """On a worker, return the settings of their fit, or raise the reason that there is none."""
        return self.engine.workspace.fit(settings, whole=False).settings

    def _ask(self) -> None:
        settings = self.document.settings
        if self._request is not None:
            old, new = self._request.settings.data.source, settings.data.source
            if old is not new and Table in (type(old), type(new)):
                self.engine.forget()
        look, dragging = self.document.look, self.document.dragging
        self._request = FrameRequest(settings, look, self._plots, dragging, self._step, self._topic)
        self.engine.request(self._request)

    def _ask_at_rest(self) -> None:
        """For what is not computed during a drag."""
        if self._request is not None and self._request.dragging:
            self._ask()

    def _accept(self, frame: Frame) -> None:
        before, self.frame = self.frame, frame
        self.document.readouts = frame.readouts
        if frame.request is self._request and frame.thinning is None:
            self.document.accept(frame.fit.settings)
        self.arrived.emit()
        if not self.behind:
            self.engine.right_of_way.frame_arrived(self.document.dragging)
        if self.document.dragging and before is not None:
            self._work_ahead(before, frame)
        if frame.fault is not None:
            self.document.refused.emit(frame.fault, ())
        if self._waiting:
            self.when_current(self._waiting)

    def _work_ahead(self, before: Frame, frame: Frame) -> None:
        """Fit the next degree or power between two moves of a drag, when a core would be idle."""
        if likely := next_step(before.fit.settings, frame.fit.settings):
            request = replace(frame.request, settings=likely)
            QTimer.singleShot(_AFTER_PAINT_MS, self, partial(self.engine.anticipate, request))

    def _reject(self, request: FrameRequest, error: Exception) -> None:
        if request is self._request:
            self.rejected.emit(request.settings)
            self.document.reject(error, self.frame.fit.settings if self.frame else None)
