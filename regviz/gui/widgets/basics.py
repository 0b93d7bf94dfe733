"""The labels, buttons and layouts that every panel and dialog is built from."""

from typing import TypeVar

from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import (
    QLabel,
    QSizePolicy,
    QWidget,
)

Q = TypeVar("Q", bound=QObject)
_ONE_LINE = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine


def configured(target: Q, **properties: object) -> Q:
    for name, value in properties.items():
        if not target.setProperty(name, value):
            raise AttributeError(f"{type(target).__name__} has no property {name}")
    return target


def plain_label(text: str = "", name: str = "", wrap: bool = False) -> QLabel:
    """Never rich text, since the words may be the user's own."""
    return configured(
        QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap), objectName=name
    )


class ElidedLabel(QWidget):
    """One line of plain text, cut short to fit. Changing it never disturbs the layout."""

    def __init__(self) -> None:
        super().__init__()
        configured(self, objectName="muted")
        self.text = ""
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def set_text(self, text: str) -> None:
        if text != self.text:
            self.text = text
            self.setAccessibleName(text)
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(100, self.fontMetrics().height() + 6)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.write(painter)

    def write(self, painter: QPainter) -> None:
        text = self.fontMetrics().elidedText(self.text, Qt.TextElideMode.ElideRight, self.width())
        painter.setPen(self.palette().color(QPalette.ColorRole.WindowText))
        painter.drawText(self.rect(), _ONE_LINE, text)
