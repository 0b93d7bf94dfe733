"""When the window is painted: after its layout has settled, and in a turn of the loop of its own.

Left to themselves, a resized plot, a progress bar and a new frame each have it painted at once,
one after another, while the mouse and keyboard wait.
"""

import math
import time

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QWidget

_PAINT = QEvent.Type.UpdateRequest
# A turn that has already lasted this long is left to end.
_SHORT_SECONDS = 0.02
_MOST_TURNS = 3
# Laying out one level of widgets asks for the next.
_LAYOUT_DEPTH = 6
# One refresh of a usual screen.
_HOLD_MS = 16


class Pacing(QObject):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._turned_at, self._turns = -math.inf, 0
        self._next_turn = QTimer(self, singleShot=True, interval=0)
        self._next_turn.timeout.connect(self._ask_again)
        self._hold = QTimer(self, singleShot=True, interval=_HOLD_MS)
        self._hold.timeout.connect(self._ask_again)
        window.installEventFilter(self)

    @property
    def waiting(self) -> bool:
        """Whether a paint has been put off."""
        return self._next_turn.isActive() or self._hold.isActive() or self._turns > 0

    def frame_expected(self, dragging: bool) -> None:
        """In a drag the handle waits a moment for its frame, so that one paint shows both."""
        if dragging and not self.waiting:
            self._hold.start()

    def frame_arrived(self) -> None:
        if self._hold.isActive():
            self._hold.stop()
            self._ask_again()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != _PAINT:
            return False
        if self._hold.isActive():
            return True
        if time.perf_counter() - self._turned_at > _SHORT_SECONDS and self._turns < _MOST_TURNS:
            self._next_turn.start()
            return True
        for _ in range(_LAYOUT_DEPTH):
            QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        QCoreApplication.sendPostedEvents(None, QEvent.Type.UpdateLater)
        self._next_turn.stop()
        self._turned_at, self._turns = -math.inf, 0
        return False

    def _ask_again(self) -> None:
        self._turned_at, self._turns = time.perf_counter(), self._turns + 1
        last = Qt.EventPriority.LowEventPriority.value
        QCoreApplication.postEvent(self._window, QEvent(_PAINT), last)
