"""Collecting garbage on the GUI thread: the collector crashes if a worker frees a Qt object."""

import gc
import sys

from PySide6.QtCore import QObject, QTimer

_COLLECT_MS = 250
_MANY_MODULES = 40


class Collector(QObject):
    """Applies Python's own thresholds from a timer, for as long as its parent lives.

    `own_process` says that the process is not somebody else's program.
    """

    def __init__(self, parent: QObject, own_process: bool) -> None:
        super().__init__(parent)
        self._own_process, self._modules = own_process, 0
        # Our own process ends with its workers still running, so there the collector stays off.
        if gc.isenabled() and not own_process:
            self.destroyed.connect(lambda: gc.enable())
        gc.disable()
        timer = QTimer(self, interval=_COLLECT_MS)
        timer.timeout.connect(self.collect)
        timer.start()

    def collect(self) -> None:
        if self._own_process and len(sys.modules) > self._modules + _MANY_MODULES:
            # A library's objects never die, and visiting them all would stall the window.
            self._modules = len(sys.modules)
            gc.freeze()
        counts, thresholds = gc.get_count(), gc.get_threshold()
        if due := [age for age in range(3) if counts[age] > thresholds[age]]:
            gc.collect(max(due))
