"""The title of a plot and its tools, which go on to a second row when there is no room."""

from itertools import accumulate

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QLabel, QSizePolicy, QVBoxLayout, QWidget

_GAP = 2
# So much of the title stays in sight, in widths of the letter n.
_LEAST_TITLE = 20


class Title(QLabel):
    clicked = Signal()

    @property
    def text_width(self) -> int:
        return self.fontMetrics().horizontalAdvance(self.text()) + 4

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        on_words = event.position().x() <= self.text_width + 12
        if event.button() == Qt.MouseButton.LeftButton and on_words:
            self.clicked.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, text)


class TitleBar(QWidget):
    """The `menu` button always ends the first row."""

    def __init__(self, title: str, menu: QWidget) -> None:
        super().__init__()
        self.title = Title(title, textFormat=Qt.TextFormat.PlainText)
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._menu, self._tools, self._in_first = menu, list[QWidget](), 0
        self._first, self._second = QHBoxLayout(), QHBoxLayout()
        self._first.addWidget(self.title, 1)
        self._first.addWidget(menu)
        self._second.addStretch(1)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for row in (self._first, self._second):
            row.setSpacing(_GAP)
            column.addLayout(row)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def add(self, tool: QWidget) -> None:
        self._tools.append(tool)
        self._second.addWidget(tool)
        self._wrap()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self._wrap()
        return super().event(event)

    def _wrap(self) -> None:
        title = self.title
        least = min(title.text_width, title.fontMetrics().averageCharWidth() * _LEAST_TITLE)
        room = self.width() - least - _width(self._menu)
        fitting = sum(used <= room for used in accumulate(map(_width, self._tools)))
        while self._in_first < fitting:
            self._second.removeWidget(tool := self._tools[self._in_first])
            self._in_first += 1
            self._first.insertWidget(self._in_first, tool)
        while self._in_first > fitting:
            self._in_first -= 1
            self._first.removeWidget(tool := self._tools[self._in_first])
            self._second.insertWidget(1, tool)


def _width(tool: QWidget) -> int:
    wanted = min(max(tool.sizeHint().width(), tool.minimumWidth()), tool.maximumWidth())
    return 0 if tool.isHidden() else wanted + _GAP
