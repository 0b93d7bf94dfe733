"""Noticing that a file has changed, has gone, or has been made again.

A thread looks at the file twice a second. The system's notifications end when a file is deleted,
miss changes on network drives, and need the GUI thread to touch the disk.
"""

import threading
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal

from regviz.gui.state.work import Stamp

_PAUSE_SECONDS = 0.5


def stamp_of(path: Path) -> Stamp | None:
    """For a worker. None if the file is not there."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


class FileWatcher(QObject):
    """Call its methods on the GUI thread."""

    changed = Signal()
    """Once the file has stayed the same for a moment, so that a writer has time to finish."""
    _noticed = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._stopped = threading.Event()
        self._emitting = threading.Lock()
        self._noticed.connect(self._relay, Qt.ConnectionType.QueuedConnection)

    def watch(self, path: Path, known: Stamp | None) -> None:
        """Instead of any earlier file. `known` is its stamp from when it was read."""
        self.stop()
        self._stopped = threading.Event()
        threading.Thread(
            target=self._poll, args=(path, known, self._stopped), name="regviz-watch", daemon=True
        ).start()

    def stop(self) -> None:
        """It does not wait for the thread, which may be waiting for a network drive."""
        with self._emitting:
            self._stopped.set()

    def _poll(self, path: Path, known: Stamp | None, stopped: threading.Event) -> None:
        previous = known
        while not stopped.wait(_PAUSE_SECONDS):
            stamp = stamp_of(path)
            if stamp == previous != known:
                known = stamp
                with self._emitting:
                    if not stopped.is_set():
                        self._noticed.emit(stopped)
            previous = stamp

    def _relay(self, stopped: threading.Event) -> None:
        if not stopped.is_set():
            self.changed.emit()
