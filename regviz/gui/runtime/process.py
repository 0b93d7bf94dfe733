"""What the window sets for its whole process: the garbage collector and BLAS threads."""

import gc
import os

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QGuiApplication
from threadpoolctl import threadpool_limits

_COLLECT_MS = 250


class Collector(QObject):
    """It collects on the GUI thread, because a worker that frees a Qt object crashes.

    It applies Python's own thresholds from a timer, for as long as its parent lives.
    `own_process` says that the process is not somebody else's program.
    """

    def __init__(self, parent: QObject, own_process: bool) -> None:
        super().__init__(parent)
        # Our own process ends with its workers still running, so there the collector stays off.
        if gc.isenabled() and not own_process:
            self.destroyed.connect(lambda: gc.enable())
        gc.disable()
        timer = QTimer(self, interval=_COLLECT_MS)
        timer.timeout.connect(self.collect)
        timer.start()

    def collect(self) -> None:
        counts, thresholds = gc.get_count(), gc.get_threshold()
        # A full collection takes many frames, so it waits for the end of a drag.
        ages = range(2 if QGuiApplication.mouseButtons() else 3)
        if due := [age for age in ages if counts[age] > thresholds[age]]:
            gc.collect(max(due))


def use_one_blas_thread(parent: QObject, own_process: bool) -> None:
    """Small factorisations are slower on several threads, whose spinning also slows paints.

    Somebody else's program gets its limits back when `parent` is destroyed.
    """
    limits = threadpool_limits(1, "blas")
    if own_process:
        # SciPy's own BLAS is loaded later, out of reach of that limit.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A window that opened beside another found the limit already set, and must not restore it.
    elif (limits.get_original_num_threads()["blas"] or 1) > 1:
        parent.destroyed.connect(lambda: limits.restore_original_limits())
