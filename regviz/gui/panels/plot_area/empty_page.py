"""What the window shows in place of the plots until it has data."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from regviz.gui.widgets.basics import plain_label


class EmptyPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title = plain_label(name="large", wrap=True)
        self.title.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.open, self.example = QPushButton("Open a file…"), QPushButton("See an example")
        row, column = QHBoxLayout(), QVBoxLayout(self)
        row.addStretch()
        row.addWidget(self.open)
        row.addWidget(self.example)
        row.addStretch()
        column.setSpacing(14)
        column.addStretch(2)
        column.addWidget(self.title)
        column.addLayout(row)
        column.addStretch(3)

    def show_waiting(self, is_waiting: bool) -> None:
        self.title.setText("Opening…" if is_waiting else "No data are open")
        for button in (self.open, self.example):
            button.setVisible(not is_waiting)
