"""Keeping workers off the GIL while the window needs it.

One paint lets go of the GIL hundreds of times, and beside busy workers it must queue to get it back
each time, which turns 20 ms into a second. So workers stop at their next checkpoint instead.
"""

import math
import threading
import time
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, QTimer

_PULSE_MS = 6
# In a drag the next move is about to come, and should not have to wait for the GIL.
_BETWEEN_MOVES_MS = 30
# How long the window may go without a pulse before background work, and then the fit, waits for it.
_BUSY_SECONDS = 0.012
_STRUGGLING_SECONDS = 0.018
# Past this the window may itself be waiting for the worker.
_LONGEST_PAUSE_SECONDS = 0.2


class RightOfWay(QObject):
    """The `give_way` methods are for workers; the rest are for the GUI thread."""

    def __init__(self, idle: Callable[[], bool], parent: QObject) -> None:
        super().__init__(parent)
        self._idle = idle
        self._served, self._caught_up = threading.Event(), threading.Event()
        self._served.set()
        self._pulsed_at = math.inf
        self._pulse = QTimer(self, interval=_PULSE_MS, timerType=Qt.TimerType.PreciseTimer)
        self._pulse.timeout.connect(self._beat)
        self._on_screen = QTimer(self, singleShot=True)
        self._on_screen.timeout.connect(self._served.set)

    def work_begins(self) -> None:
        if not self._pulse.isActive():
            self._pulsed_at = time.perf_counter()
            self._pulse.start()

    def frame_wanted(self) -> None:
        self._on_screen.stop()
        self._served.clear()
        self.work_begins()

    def frame_arrived(self, dragging: bool) -> None:
        """For the newest frame only. Background work goes on once it has been painted."""
        self._on_screen.start(_BETWEEN_MOVES_MS if dragging else 1)

    def close(self) -> None:
        self._served.set()
        self._rest()

    def give_way_to_frames(self) -> None:
        """For background work: wait until the newest frame is on the screen."""
        if not self._served.wait(_LONGEST_PAUSE_SECONDS):
            self._served.set()
        self.give_way_to_window(_BUSY_SECONDS)

    def give_way_to_window(self, after: float = _STRUGGLING_SECONDS) -> None:
        """Wait for the window to get back to its event loop, if it has been away for long."""
        if time.perf_counter() - self._pulsed_at > after:
            self._caught_up.clear()
            if not self._caught_up.wait(_LONGEST_PAUSE_SECONDS):
                self._pulsed_at = math.inf

    def _beat(self) -> None:
        self._pulsed_at = time.perf_counter()
        self._caught_up.set()
        if self._idle():
            self._rest()

    def _rest(self) -> None:
        self._pulse.stop()
        self._pulsed_at = math.inf
        self._caught_up.set()
