"""Tuning the interpreter for a window with worker threads."""

import builtins
import ctypes
import gc
import platform
import sys
import threading
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer
from threadpoolctl import threadpool_limits

from regviz.base import threads

_MANY_MODULES = 40
# About what one exported page leaves behind, and 10 ms of collecting.
_MANY_OBJECTS = 12_000
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_TRIM_MS = 1000


def restore_plain_imports() -> None:
    """PySide reads the source of every module imported after it, which costs a quarter more."""
    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)


class Tuning(QObject):
    """What any window needs. It lasts as long as its parent, and then puts everything back."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        collecting, interval = gc.isenabled(), sys.getswitchinterval()
        # The cycle collector crashes if it frees a Qt object on a worker, so it runs from a timer.
        gc.disable()
        # A worker that wants the GIL back should not make a frame wait five milliseconds.
        sys.setswitchinterval(0.0002)
        # Small factorisations are slower on several threads, whose spinning starves the window.
        limits = threadpool_limits(1, "blas")
        _every(250, self, self.collect)

        def restore() -> None:
            # A window that opened beside another found all this already done.
            if collecting:
                limits.restore_original_limits()
                sys.setswitchinterval(interval)
                gc.enable()

        self._restoring = self.destroyed.connect(restore)

    def collect(self) -> None:
        counts, thresholds = gc.get_count(), gc.get_threshold()
        if due := [age for age in range(3) if counts[age] > thresholds[age]]:
            gc.collect(max(due))


class OwnProcessTuning(Tuning):
    """And what may be done only when the process is not somebody else's program."""

    def __init__(self, parent: QObject, give_way: Callable[[], None]) -> None:
        super().__init__(parent)
        # The process ends with its workers still running, so the collector must stay off.
        QObject.disconnect(self._restoring)
        self._modules = self._objects = 0
        sys.meta_path.insert(0, _CourteousImports(give_way))
        if platform.libc_ver()[0] == "glibc":
            _give_back_freed_memory(self)

    def collect(self) -> None:
        if len(sys.modules) > self._modules + _MANY_MODULES:
            # A library's objects never die, and visiting them all would stall the window.
            self._modules, self._objects = len(sys.modules), 0
            gc.freeze()
        elif (made := gc.get_count()[0]) + self._objects > _MANY_OBJECTS:
            # Python's own rule lets old garbage pile up until clearing it is a stall.
            self._objects = 0
            gc.collect()
        elif made > gc.get_threshold()[0]:
            self._objects += made
            super().collect()


class _CourteousImports:
    """Finds nothing. It lets a worker that is loading a large library pause between modules."""

    def __init__(self, give_way: Callable[[], None]) -> None:
        self._give_way = give_way

    def find_spec(self, *_: object, **__: object) -> None:
        if threading.current_thread() is not threading.main_thread():
            self._give_way()


def _give_back_freed_memory(parent: QObject) -> None:
    libc = ctypes.CDLL(None)
    # Each short-lived worker would otherwise leave a heap of its own, which never shrinks.
    libc.mallopt(_M_ARENA_MAX, 2)
    # Left alone, a worker's heap keeps up to 64 MB free at its end, where no trim reaches.
    libc.mallopt(_M_TRIM_THRESHOLD, 2**21)
    # Setting that stops this one from rising by itself, so it starts at its ceiling.
    libc.mallopt(_M_MMAP_THRESHOLD, 2**25)
    # The holes that large arrays leave inside a heap are not given back unasked.
    _every(_TRIM_MS, parent, lambda: threads.start("regviz-trim", lambda: libc.malloc_trim(0)))


def _every(milliseconds: int, parent: QObject, act: Callable[[], object]) -> None:
    timer = QTimer(parent, interval=milliseconds)
    timer.timeout.connect(act)
    timer.start()
