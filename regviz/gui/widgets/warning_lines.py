"""The warnings on a fit, written out whole."""

from collections.abc import Callable

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from regviz.figures.core.theme import Theme
from regviz.gui.style import colours
from regviz.gui.widgets.properties import configured

_MOST_LINES = 5
_PADDING = 3
_SIGN = "⚠"
_WRAPPED = Qt.TextFlag.TextWordWrap


class WarningLines(QWidget):
    """Its height is held during a drag, so that the plots above it do not jump."""

    def __init__(self, theme: Callable[[], Theme]) -> None:
        super().__init__()
        configured(self, objectName="readings", visible=False)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._theme = theme
        self.warnings: tuple[str, ...] = ()
        self._held = False

    def show_warnings(self, warnings: tuple[str, ...], held: bool) -> None:
        if (warnings, held) != (self.warnings, self._held):
            self.warnings, self._held = warnings, held
            self.setAccessibleName(" ".join(f"Warning: {text}" for text in warnings))
            self._fit_height()
            self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_height()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.warnings:
            return
        palette, metrics, room = colours(self._theme()), self.fontMetrics(), self._room()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(palette["warning_tint"]))
            painter.drawRoundedRect(QRectF(self.rect()), 4, 4)
            painter.setPen(QColor(palette["warning"]))
            for text in self.warnings:
                if room.height() < metrics.height():
                    break
                if self._height_of(text) > room.height():
                    text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room.width())
                painter.drawText(room.adjusted(2 * _PADDING - room.left(), 0, 0, 0), _SIGN)
                painter.drawText(room, _WRAPPED, text)
                room.setTop(room.top() + self._height_of(text))

    def _room(self) -> QRect:
        indent = self.fontMetrics().horizontalAdvance(_SIGN) + 4 * _PADDING
        return self.rect().adjusted(indent, _PADDING, -_PADDING, -_PADDING)

    def _height_of(self, text: str) -> int:
        column = QRect(0, 0, max(self._room().width(), 1), 0)
        return self.fontMetrics().boundingRect(column, _WRAPPED, text).height()

    def _fit_height(self) -> None:
        line = self.fontMetrics().height()
        if self._held:
            height = max(self.maximumHeight() if self.minimumHeight() else 0, line + 2 * _PADDING)
        else:
            needed = min(sum(map(self._height_of, self.warnings)), _MOST_LINES * (line + 1))
            height = max(needed, line) + 2 * _PADDING
        self.setFixedHeight(height)
