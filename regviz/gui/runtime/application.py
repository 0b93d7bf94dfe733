"""The application object, which receives the files that macOS asks it to open."""

import os
import sys
from pathlib import Path

from PySide6.QtCore import QEvent, Signal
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
