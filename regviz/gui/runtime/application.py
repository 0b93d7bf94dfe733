"""What the system asks of the application: to open a file, or to stop."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QEvent, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication


class Application(QApplication):
    """A subclass, because an event filter here would run Python for every event of every widget."""

    file_requested = Signal(object)
    """The `Path` of a file that was opened in the Finder or dropped on the Dock icon."""

    def __init__(self) -> None:
        super().__init__(["regviz"])
        # At the start, macOS also sends the files on the command line, even the script itself.
        # Opening the table a second time would lose the flags that came with it.
        self._arguments = {os.path.realpath(word) for word in [*sys.orig_argv, *sys.argv]}

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QFileOpenEvent) or not event.file():
            return super().event(event)
        if (file := os.path.realpath(event.file())) in self._arguments:
            self._arguments.remove(file)
        else:
            self.file_requested.emit(Path(event.file()))
        return True


@contextmanager
def closing_on_signals(close: Callable[[], None]) -> Iterator[list[int]]:
    """Call `close` on Ctrl+C or SIGTERM, and give the list of the signals that are received."""
    received: list[int] = []
    # Deferred, because Python may run a signal's handler in the middle of a paint.
    closing = QTimer(singleShot=True, interval=0)
    closing.timeout.connect(close)

    def handle(number: int, _: object) -> None:
        if not received:
            closing.start()
        received.append(number)

    # Python gives signals to the main thread only.
    on_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if on_main else ()
    earlier = {number: signal.signal(number, handle) for number in numbers}
    try:
        yield received
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
