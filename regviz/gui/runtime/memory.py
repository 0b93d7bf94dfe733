"""Giving freed memory back to the system. glibc keeps the holes that large arrays leave."""

import ctypes
import platform

from PySide6.QtCore import QObject, QTimer

from regviz.base import threads

_TRIM_MS = 1000


def keep_trimming(parent: QObject) -> None:
    """For as long as `parent` lives. Other C libraries are left alone."""
    if platform.libc_ver()[0] != "glibc":
        return
    libc = ctypes.CDLL(None)
    timer = QTimer(parent, interval=_TRIM_MS)
    # On a worker, because trimming visits every heap and waits for its lock.
    timer.timeout.connect(lambda: threads.start("regviz-trim", lambda: libc.malloc_trim(0)))
    timer.start()
