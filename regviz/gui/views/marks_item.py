"""All the marks of a plot, as one pyqtgraph item."""

import math
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPixmap

from regviz.figures.core.description import Box, Labels, Line, Mark, Points, Rule
from regviz.figures.layout.guides import grid_lines
from regviz.figures.layout.shapes import Surface
from regviz.figures.layout.words import label_reach
from regviz.gui.views.painting import paint_marks, paint_shapes
from regviz.gui.views.tick_axis import TickAxis


class MarksItem(pg.GraphicsObject):  # type: ignore[misc]
    """Marks that were also at the start of the last frame come from a cached picture."""

    def __init__(self, view: pg.ViewBox, bottom: TickAxis, left: TickAxis) -> None:
        super().__init__()
        self._view, self._bottom, self._left = view, bottom, left
        self.marks: tuple[Mark, ...] = ()
        self.scale_marks, self.dimmed, self.painted = 1.0, False, True
        self._steady = 0
        self._rect, self.area = QRectF(), QRect()
        """`area` is where it is on the widget."""
        self._drawn_in: object = None
        self._surface: Surface | None = None
        self._layers: list[tuple[tuple[Mark, ...], QPixmap]] = []
        """Pictures of the first marks. The second has those of the first, and more."""
        self.setParentItem(view)
        self.setZValue(-1)
        view.geometryChanged.connect(self._resized)
        view.sigResized.connect(self._resized)

    def show_marks(self, marks: tuple[Mark, ...]) -> QRect:
        """Return what must be painted again: often just the strip that a marker crossed."""
        same = [a is b for a, b in zip(marks, self.marks, strict=False)]
        steady = [*same, False].index(False)
        changed = (*self.marks[steady:], *marks[steady:])
        self.marks, self._steady, self.painted = marks, steady, False
        return self._strip(changed) or self._band(changed) or self.area

    def surface(self) -> Surface:
        (left, right), (bottom, top) = self._bottom.range, self._left.range
        size = max(self._rect.width(), 1), max(self._rect.height(), 1)
        now = Surface(Box(left, right, bottom, top), *size, self._left.theme, self.scale_marks)
        # An equal one has its mapping ready.
        if now != self._surface:
            self._surface = now
        return self._surface or now

    def boundingRect(self) -> QRectF:
        return self._rect

    def paint(self, painter: QPainter, *_: Any) -> None:
        surface, screen = self.surface(), self._left.screen
        ratio = screen.ratio
        state = (surface, ratio, self._bottom.axis, self._left.axis)
        steady, whole = self.marks[: self._steady], self._rect.adjusted(0, 0, 1, 1)
        # The view box lets a pixel more through, which no later frame would paint over.
        painter.setClipRect(self._rect, Qt.ClipOperation.IntersectClip)
        # Marks lie on the screen's own pixels, whether or not they come from the cached picture.
        corner = painter.deviceTransform().map(QPointF())
        painter.translate((QPointF(corner.toPoint()) - corner) / ratio)
        if state != self._drawn_in:
            # While the axes are changing, a cached picture would never be used twice.
            self._drawn_in, self._layers, steady = state, [], ()
            painter.fillRect(whole, QColor(surface.theme.paper))
            self._paint_grid(painter, surface)
        else:
            painter.drawPixmap(0, 0, self._picture(steady, surface, ratio))
        paint_marks(painter, self.marks[len(steady) :], surface, screen)
        self.painted = True
        if self.dimmed:
            veil = QColor(surface.theme.paper)
            veil.setAlphaF(0.62)
            painter.fillRect(whole, veil)

    def _strip(self, marks: tuple[Mark, ...]) -> QRect | None:
        """Return the strip that these marks cover, if they are a marker and what it carries."""
        places = [mark.position for mark in marks if isinstance(mark, Rule) and mark.upright]
        if not places:
            return None
        texts: set[str] = set()
        for mark in marks:
            if isinstance(mark, Labels | Line | Points) and _is_small(mark):
                places += mark.x.tolist()
                texts.update(mark.texts if isinstance(mark, Labels) else ())
            elif not (isinstance(mark, Rule) and mark.upright):
                return None
        surface, known = self.surface(), list(filter(math.isfinite, places))
        if not known:
            return None
        left, right = (int(surface.pixel_of(end(known), 0.0)[0]) for end in (min, max))
        reach = math.ceil(max(10 * self.scale_marks, label_reach(texts, self._left.screen)))
        strip = QRect(left - reach, 0, right - left + 2 * reach + 1, self.area.height())
        return strip.translated(self.area.topLeft()) & self.area

    def _band(self, marks: tuple[Mark, ...]) -> QRect | None:
        """Return the rows of the area that these marks cover, if they are a curve or two."""
        lines = [mark for mark in marks if isinstance(mark, Line) and len(mark.y) < 300]
        if not len(lines) == len(marks) <= 4:
            return None
        heights = [height for line in lines for height in line.y.tolist()]
        if not (heights and math.isfinite(sum(heights))):
            return None
        surface, reach = self.surface(), math.ceil(10 * self.scale_marks)
        top, bottom = (int(surface.pixel_of(0.0, end(heights))[1]) for end in (max, min))
        band = QRect(0, top - reach, self.area.width(), bottom - top + 2 * reach + 1)
        return band.translated(self.area.topLeft()) & self.area

    def _resized(self) -> None:
        self.prepareGeometryChange()
        self._rect = QRectF(0, 0, self._view.width(), self._view.height())
        self.area = self._view.geometry().toRect()

    def _picture(self, marks: tuple[Mark, ...], surface: Surface, ratio: float) -> QPixmap:
        """Return a picture of these marks, painted over a kept picture of the first of them."""
        kept = [layer for layer in self._layers if layer[0] == marks[: len(layer[0])]]
        if kept and len(kept[-1][0]) == len(marks):
            return kept[-1][1]
        if kept:
            done, picture = len(kept[-1][0]), kept[-1][1].copy()
        else:
            size = math.ceil(surface.width * ratio), math.ceil(surface.height * ratio)
            done, picture = 0, QPixmap(*size)
            picture.setDevicePixelRatio(ratio)
            picture.fill(QColor(surface.theme.paper))
        with QPainter(picture) as painter:
            if not kept:
                self._paint_grid(painter, surface)
            paint_marks(painter, marks[done:], surface, self._left.screen)
        self._layers = [*kept[:1], (marks, picture)]
        return picture

    def _paint_grid(self, painter: QPainter, surface: Surface) -> None:
        xs, ys = (a.tick_pixels() if a.axis.gridded else [] for a in (self._bottom, self._left))
        screen = self._left.screen
        grid = grid_lines(xs, ys, surface.width, surface.height, surface.theme.grid, screen)
        paint_shapes(painter, [grid], screen)


def _is_small(mark: Labels | Line | Points) -> bool:
    if isinstance(mark, Points):
        return len(mark.x) < 300 and mark.size < 16
    return len(mark.x) < 30
