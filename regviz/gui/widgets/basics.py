"""The labels, buttons and layouts that every panel and dialog is built from."""

from typing import TypeAlias, TypeVar

from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import (
    QBoxLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

Q = TypeVar("Q", bound=QObject)
Part: TypeAlias = QWidget | QLayout | tuple[QWidget | QLayout | None, int]
"""A pair also gives the part's share of the spare room. A part of None is empty space."""
Margins: TypeAlias = tuple[int, int, int, int] | None
"""Left, top, right and bottom. None leaves them to the style."""

STRETCH = (None, 0)
_NO_MARGINS = (0, 0, 0, 0)
_ONE_LINE = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine


def configured(target: Q, **properties: object) -> Q:
    """Set Qt properties by keyword. PySide's stubs know only those that a class itself declares."""
    for name, value in properties.items():
        if not target.setProperty(name, value):
            raise AttributeError(f"{type(target).__name__} has no property {name}")
    return target


def remove_widget(widget: QWidget) -> None:
    widget.hide()
    widget.deleteLater()


def hbox(
    *parts: Part, on: QWidget | None = None, margins: Margins = _NO_MARGINS, spacing: int = -1
) -> QBoxLayout:
    """Lay the parts out from left to right, as the layout of `on` if that is given."""
    return _fill(QHBoxLayout(on) if on else QHBoxLayout(), parts, margins, spacing)


def vbox(
    *parts: Part, on: QWidget | None = None, margins: Margins = _NO_MARGINS, spacing: int = -1
) -> QBoxLayout:
    """Lay the parts out from top to bottom, as the layout of `on` if that is given."""
    return _fill(QVBoxLayout(on) if on else QVBoxLayout(), parts, margins, spacing)


def _fill(box: QBoxLayout, parts: tuple[Part, ...], margins: Margins, spacing: int) -> QBoxLayout:
    if margins:
        box.setContentsMargins(*margins)
    box.setSpacing(spacing)
    for part, share in (part if isinstance(part, tuple) else (part, 0) for part in parts):
        if part is None:
            box.addStretch(share)
        elif isinstance(part, QLayout):
            box.addLayout(part, share)
        else:
            box.addWidget(part, share)
    return box


def push_button(text: str, tip: str, **properties: object) -> QPushButton:
    """Make a button. Its tip is a paragraph of rich text, because Qt wraps only those."""
    return configured(QPushButton(text), toolTip=f"<p>{tip}</p>", **properties)


def tool_button(text: str, tip: str = "", **properties: object) -> QToolButton:
    return configured(QToolButton(), text=text, toolTip=tip and f"<p>{tip}</p>", **properties)


def plain_label(text: str = "", name: str = "", wrap: bool = False) -> QLabel:
    """Make a label that never reads rich text, since the words may be the user's own."""
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    return configured(label, objectName=name)


class Remark(QLabel):
    """It shows wrapped plain text, and is hidden while it has none."""

    def __init__(self, name: str = "muted") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        configured(self, objectName=name, visible=False)

    def show_text(self, text: str) -> None:
        self.setText(text)
        self.setVisible(bool(text))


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
        text = self.fontMetrics().elidedText(self.text, Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.setPen(self.palette().color(QPalette.ColorRole.WindowText))
            painter.drawText(self.rect(), _ONE_LINE, text)
