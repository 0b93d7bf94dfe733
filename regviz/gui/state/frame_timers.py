"""Two timers that start after each frame. They change the speed only, and never a result."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer

from regviz.gui.engine.engine import Engine
from regviz.gui.engine.frames import Frame
from regviz.workflow.edits import next_size

_BETWEEN_MOVES_MS = 30


class FrameTimers(QObject):
    """One tells the engine that the frame is on the screen. One has it fit the next degree."""

    def __init__(self, engine: Engine, behind: Callable[[], bool], parent: QObject) -> None:
        super().__init__(parent)
        self._engine, self._behind = engine, behind
        self._served = QTimer(self, singleShot=True)
        self._served.timeout.connect(self._frame_is_on_screen)

    def start(self, before: Frame | None, frame: Frame, dragging: bool) -> None:
        # In a drag the next move is about to come, and should not have to wait for the GIL.
        self._served.start(_BETWEEN_MOVES_MS if dragging else 1)
        if dragging and before is not None:
            self._work_ahead(before, frame)

    def _frame_is_on_screen(self) -> None:
        if not self._behind():
            self._engine.painted()

    def _work_ahead(self, before: Frame, frame: Frame) -> None:
        if likely := next_size(before.fit.settings, frame.fit.settings):
            request = replace(frame.request, settings=likely)
            # Late enough that this frame is painted first.
            QTimer.singleShot(2, self, partial(self._engine.anticipate, request))
