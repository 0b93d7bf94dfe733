"""What the window shows in place of the plots until it has data."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QWidget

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
