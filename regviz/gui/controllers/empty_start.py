"""A window that starts with no data, because what it is to show is still being read."""

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QPushButton, QWidget

from regviz.gui.state.scheduler import FrameScheduler
from regviz.gui.widgets.basics import STRETCH, hbox, plain_label, vbox


class EmptyPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title = plain_label(name="large", wrap=True)
        self.title.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.open, self.example = QPushButton("Open a file…"), QPushButton("See an example")
        buttons = hbox(STRETCH, self.open, self.example, STRETCH)
        vbox((None, 2), self.title, buttons, (None, 3), on=self, margins=None, spacing=14)

    def show_waiting(self, is_waiting: bool) -> None:
        self.title.setText("Opening…" if is_waiting else "No data are open")
        for button in (self.open, self.example):
            button.setVisible(not is_waiting)


class EmptyStart(QObject):
    """The document's first settings only hold a place. They are never shown or kept for Undo."""

    changed = Signal(bool)
    """Whether there are data to show."""

    def __init__(self, page: EmptyPage, scheduler: FrameScheduler) -> None:
        super().__init__(page)
        self._page, self._scheduler, self._engine = page, scheduler, scheduler.engine
        self._document = scheduler.document
        self._placeholder = self._document.work
        self._has_data = False
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._show_waiting)
        self._timer.start()
        page.show_waiting(True)
        scheduler.arrived.connect(self._take_first_fit)
        self._document.changed.connect(self._return_to_empty)

    def _take_first_fit(self) -> None:
        document = self._document
        if self._has_data or document.work is self._placeholder or self._scheduler.behind:
            return
        document.set_aside()
        document.accept(document.settings)
        self._has_data = True
        self._timer.stop()
        self.changed.emit(True)

    def _return_to_empty(self) -> None:
        """A lesson that was opened first has no earlier work to return to."""
        if self._has_data and self._document.work is self._placeholder:
            self._has_data = False
            self._timer.start()
            self.changed.emit(False)

    def _show_waiting(self) -> None:
        self._page.show_waiting(not self._engine.idle)
