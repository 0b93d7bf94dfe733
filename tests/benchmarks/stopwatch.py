"""Tells when the window has finished painting the answer to what was last asked."""

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Signal


class Stopwatch(QObject):
    painted = Signal()

    def __init__(self, window):
        super().__init__(window)
        self._window, self._passing = window, False
        window.installEventFilter(self)

    def eventFilter(self, watched, event):
        if self._passing or event.type() != QEvent.Type.UpdateRequest:
            return False
        # Unless the window puts it off, this paints all that is dirty and sends it to the X server.
        self._passing = True
        QCoreApplication.sendEvent(watched, event)
        self._passing = False
        window = self._window
        if window.pacing.waiting or window.scheduler.behind:
            return True
        if all(view.canvas.up_to_date for view in window.pages.views):
            self.painted.emit()
        return True
