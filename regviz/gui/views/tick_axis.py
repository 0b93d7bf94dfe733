"""One axis of a plot, as a pyqtgraph item."""

import math
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFont, QFontMetricsF, QPainter

from regviz.figures.core.axes import Axis, Ticks
from regviz.figures.core.theme import LIGHT
from regviz.figures.layout.guides import TICK, axis_line, tick_words
from regviz.figures.layout.shapes import Shape, Words
from regviz.figures.layout.words import elide
from regviz.gui.views.painting import paint_shapes, screen_of


class TickAxis(pg.AxisItem):  # type: ignore[misc]
    """Draws the ticks that the figure's own axis chooses, and its label as plain text."""

    def __init__(self, orientation: str) -> None:
        self.axis, self.theme, self.across = Axis(""), LIGHT, orientation == "bottom"
        self.set_type(QFont(), 1.0)
        super().__init__(orientation)
        self.range: list[float] = [0.0, 1.0]

    def set_type(self, font: QFont, ratio: float) -> None:
        self.type, self.screen = font, screen_of(font, ratio)
        self._line = QFontMetricsF(font).height()
        self._chosen: tuple[object, Ticks] = (None, Ticks([]))
        self._widths: list[float] = []
        """The width of the text of each chosen tick."""
        self._pixels: list[int] = []

    @property
    def type_height(self) -> float:
        """The size of the type in pixels, which is less than the height of a line."""
        return self._line / 1.17

    def ticks(self) -> Ticks:
        (low, high), length = self.range, self._length
        if (state := (self.axis, low, high, length)) != self._chosen[0]:
            ticks = self.axis.ticks(low, high, length / self.type_height, self.across)
            self._chosen = (state, ticks)
            self._widths = [self.screen.measure(text) for _, text in ticks.marks]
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
        widest = max(self._widths, default=0.0)
        if self.across and self.axis.placed is not None:
            words = line if self.axis.label else -TICK + 1
        elif self.across:
            # Slanted names leave no doubt what the axis is, so its label gives up its line.
            words = 0.71 * widest + 1.2 * line if ticks.slanted else 2.25 * line
        elif self.axis.placed == () and not self.axis.label:
            words = 0.0
        else:
            words = 1.5 * line + max(widest, 2.4 * line)
        wanted, now = math.ceil(TICK + words), self.fixedHeight if self.across else self.fixedWidth
        if changes := bool(wanted != now and (may_shrink or wanted > now)):
            (self.setHeight if self.across else self.setWidth)(wanted)
        return changes

    def boundingRect(self) -> QRectF:
        rect = QRectF(QPointF(), self.size())
        # Qt adds a pixel all round. Any more, and painting the marks would paint the axis too.
        return rect.adjusted(-60, 1, 30, 0) if self.across else rect.adjusted(0, -9, -1, 9)

    def paint(self, painter: QPainter, *_: Any) -> None:
        ticks, length, screen, colour = self.ticks(), self._length, self.screen, self.theme.muted
        places: list[float] = list(self._pixels)
        shapes: list[Shape] = []
        if self.axis.placed is None:
            shapes.append(axis_line(places, length, self.across, colour, screen))
        if self.across and places and not ticks.slanted:
            places[-1] = min(places[-1], length + 8 - self._widths[-1] / 2)
        texts = [(at, [tick.text]) for at, tick in zip(places, ticks.marks, strict=True)]
        angle = 45 if ticks.slanted else 0
        shapes.append(tick_words(texts, self.across, angle, 1.0, colour, screen))
        if not ticks.slanted:
            shapes.append(self._label())
        if not self.across:
            painter.translate(int(self.size().width()), 0)
        paint_shapes(painter, shapes, screen)

    @property
    def _length(self) -> float:
        return float(self.size().width() if self.across else self.size().height())

    def _label(self) -> Words:
        screen, middle = self.screen, self._length / 2
        text, room = " ".join(self.axis.label.split()), self._length + (0 if self.across else 16)
        if screen.measure(text) > room:
            # “β” reads better than “β (standardis…”.
            text = text.partition(" (")[0] if text.startswith("β (") else text
            text = elide(text, lambda part: screen.measure(part) <= room)
        if self.across:
            baseline = self.size().height() - screen.line - 1 + screen.ascent
            return Words([(text, middle, baseline)], self.theme.text, align=0.5)
        baseline = screen.ascent - self.size().width()
        return Words([(text, baseline, middle)], self.theme.text, align=0.5, angle=90)
