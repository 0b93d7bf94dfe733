"""One axis of a plot, as a pyqtgraph item."""

import math
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QLine, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QStaticText

from regviz.figures.core.axes import Axis, Ticks
from regviz.figures.core.theme import LIGHT
from regviz.gui.widgets.fast_painting import StaticTexts

_TICK = 4


class TickAxis(pg.AxisItem):  # type: ignore[misc]
    """Draws the ticks that the figure's own axis chooses, and its label as plain text."""

    def __init__(self, orientation: str) -> None:
        self.axis, self.theme, self.across = Axis(""), LIGHT, orientation == "bottom"
        self.set_type(QFont())
        super().__init__(orientation)
        self.range: list[float] = [0.0, 1.0]

    def set_type(self, font: QFont) -> None:
        self.type, self._text = font, StaticTexts(font)
        self._line = self._text.metrics.height()
        self._chosen: tuple[object, Ticks] = (None, Ticks([]))
        self._texts: list[tuple[QStaticText, float]] = []
        """The text of each chosen tick, and its width."""
        self._pixels: list[int] = []

    @property
    def type_height(self) -> float:
        """The size of the type in pixels, which is less than the height of a line."""
        return self._line / 1.17

    def ticks(self) -> Ticks:
        (low, high), length = self.range, self._length
        if (state := (self.axis, low, high, length)) != self._chosen[0]:
            ticks = self.axis.ticks(low, high, length / self.type_height, self.across)
            self._chosen, self._texts = (state, ticks), [self._text(t.text) for t in ticks.marks]
            shares = ((position - low) / (high - low) for position, _ in ticks.marks)
            self._pixels = [math.floor(length * (s if self.across else 1 - s)) for s in shares]
        return self._chosen[1]

    def show_range(self, low: float, high: float) -> None:
        self.range = [low, high]

    def linkedViewChanged(self, *_: Any) -> None:
        """The canvas sets the range; the link is only for the mouse."""

    def tick_pixels(self) -> list[int]:
        self.ticks()
        return self._pixels

    def appearance(self) -> object:
        """Return a value that stays equal for as long as the axis would be painted the same."""
        ticks, axis = self.ticks(), self.axis
        texts = [text for _, text in ticks.marks]
        return self._pixels, texts, ticks.slanted, axis.label, axis.placed, self.geometry()

    def fit_size(self, may_shrink: bool) -> bool:
        """Take the room that the ticks need, and return whether that changed the size."""
        ticks, line = self.ticks(), self._line
        widest = max([0.0, *(width for _, width in self._texts)])
        if self.across and self.axis.placed is not None:
            words = line if self.axis.label else -_TICK + 1
        elif self.across:
            # Slanted names leave no doubt what the axis is, so its label gives up its line.
            words = 0.71 * widest + 1.2 * line if ticks.slanted else 2.25 * line
        elif self.axis.placed == () and not self.axis.label:
            words = 0.0
        else:
            words = 1.5 * line + max(widest, 2.4 * line)
        wanted, now = math.ceil(_TICK + words), self.fixedHeight if self.across else self.fixedWidth
        if changes := bool(wanted != now and (may_shrink or wanted > now)):
            (self.setHeight if self.across else self.setWidth)(wanted)
        return changes

    def boundingRect(self) -> QRectF:
        rect = QRectF(QPointF(), self.size())
        # Qt adds a pixel all round. Any more, and painting the marks would paint the axis too.
        return rect.adjusted(-60, 1, 30, 0) if self.across else rect.adjusted(0, -9, -1, 9)

    def paint(self, painter: QPainter, *_: Any) -> None:
        width = int(self.size().width())
        height = int(self.size().height())
        pixels = self.tick_pixels()
        if self.across:
            edge, lines = QRect(-1, 0, width + 2, 1), [QLine(x, 1, x, _TICK - 1) for x in pixels]
        else:
            edge = QRect(width - 1, 0, 1, height + 1)
            lines = [QLine(width - _TICK, y, width - 2, y) for y in pixels]
        painter.setPen(QColor(self.theme.muted))
        if self.axis.placed is None:
            # On a scaled screen a pen would reach into the marks, which are painted without it.
            painter.fillRect(edge, painter.pen().color())
            painter.drawLines(lines)
        painter.setFont(self.type)
        ticks, line = self.ticks(), self._line
        for at, (text, length) in zip(pixels, self._texts, strict=True):
            if not self.across:
                painter.drawStaticText(QPointF(width - _TICK - 3 - length, at - line / 2), text)
            elif ticks.slanted:
                painter.save()
                painter.translate(at, _TICK + 4)
                painter.rotate(-45)
                painter.drawStaticText(QPointF(-length, -line / 2), text)
                painter.restore()
            else:
                left = min(at - length / 2, width + 8 - length)
                painter.drawStaticText(QPointF(left, _TICK + 1), text)
        if not ticks.slanted:
            self._paint_label(painter, width, height)

    @property
    def _length(self) -> float:
        return float(self.size().width() if self.across else self.size().height())

    def _paint_label(self, painter: QPainter, width: float, height: float) -> None:
        painter.setPen(QColor(self.theme.text))
        words, room = " ".join(self.axis.label.split()), width if self.across else height + 16
        if self._text(words)[1] > room:
            # “β” reads better than “β (standardis…”.
            words = words.partition(" (")[0] if words.startswith("β (") else words
            words = self._text.metrics.elidedText(words, Qt.TextElideMode.ElideRight, room)
        text, length = self._text(words)
        if self.across:
            painter.drawStaticText(QPointF((width - length) / 2, height - self._line - 1), text)
        else:
            painter.translate(0, round((height + length) / 2))
            painter.rotate(-90)
            painter.drawStaticText(QPointF(), text)
