"""What the window sets for its whole process: the garbage collector, BLAS threads and memory."""

import ctypes
import gc
import os
import platform
import sys

from PySide6.QtCore import QObject, QTimer
from threadpoolctl import threadpool_limits

from regviz.base import threads

_COLLECT_MS = 250
_MANY_MODULES = 40
_TRIM_MS = 1000


class Collector(QObject):
    """It collects on the GUI thread, because a worker that frees a Qt object crashes.

    It applies Python's own thresholds from a timer, for as long as its parent lives.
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


def keep_trimming(parent: QObject) -> None:
    """While `parent` lives, have glibc give back the holes that large arrays leave."""
    if platform.libc_ver()[0] != "glibc":
        return
    libc = ctypes.CDLL(None)
    timer = QTimer(parent, interval=_TRIM_MS)
    # On a worker, because trimming visits every heap and waits for its lock.
    timer.timeout.connect(lambda: threads.start("regviz-trim", lambda: libc.malloc_trim(0)))
    timer.start()
