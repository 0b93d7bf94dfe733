"""The drawing area of a plot: shows a figure, at the zoom that the user chose."""

from dataclasses import replace

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEasingCurve, QObject, QPoint, QPointF, QRect, QVariantAnimation, Signal
from PySide6.QtGui import QCloseEvent, QColor, QFont, QPainter, QPaintEvent
from PySide6.QtWidgets import QGraphicsItem, QGraphicsView

from regviz.figures.core.axes import Axis
from regviz.figures.core.description import Box, Figure, Mark
from regviz.figures.core.theme import Theme
from regviz.figures.layout.folding import folded
from regviz.figures.layout.tiling import tiled
from regviz.figures.styling.framing import held, is_alike, with_range
from regviz.gui.views.marks_item import MarksItem
from regviz.gui.views.picking import Pick, pick
from regviz.gui.views.tick_axis import TickAxis
from regviz.gui.widgets.fast_painting import keep_opaque

# As a share of the range. It is less than the margin beyond the largest stem.
_UNSEEN_MOVE = 0.025
_MILLISECONDS = 220
# A change of less than this share of the range is smooth as it is.
_SMALL_CHANGE = 0.06


class Glide(QVariantAnimation):
    """A range that moves to its new ends over a moment, so that the eye can follow the change.

    Its `valueChanged` signal asks for the range to be drawn again.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.setStartValue(0.0)
        self.setEndValue(1.0)
        self.setDuration(_MILLISECONDS)
        self.setEasingCurve(QEasingCurve.Type.OutCubic)
        self._start, self._moves = Box(0, 1, 0, 1), [False] * 4

    @property
    def is_moving(self) -> bool:
        return self.state() == self.State.Running

    def leave(self, shown: Box, target: Box, across: bool) -> None:
        """Start from the range that is shown, along one axis, unless the target is near it."""
        self.stop()
        self._start, self._moves = shown, [across, across, not across, not across]
        (low, high), (new_low, new_high) = (b[:2] if across else b[2:] for b in (shown, target))
        if max(abs(new_low - low), abs(new_high - high)) > _SMALL_CHANGE * (high - low) / 2:
            self.blockSignals(True)
            self.start()
            # The first step is taken at once, so a stream of new targets still moves the range.
            self.setCurrentTime(_MILLISECONDS // 10)
            self.blockSignals(False)

    def towards(self, target: Box) -> Box:
        """Return the range to draw now."""
        if not self.is_moving:
            return target
        share, ends = self.currentValue(), zip(self._start, target, self._moves, strict=True)
        # In this form, a tiny range is not lost in the rounding of a large one.
        return Box(*((1 - share) * old + share * new if moves else new for old, new, moves in ends))


class FigureView(pg.GraphicsView):  # type: ignore[misc]
    """It also converts between pixels and plot coordinates. `Canvas` adds the input."""

    zoomed = Signal(object)
    """The `Box` in view, or None for the figure's own."""

    def __init__(self) -> None:
        super().__init__(background=None)
        self.figure = self.drawn = self._held = Figure("")
        """`drawn` is the figure with its tiles laid out."""
        self.zoom: Box | None = None
        self._late: list[Mark] = []
        self._fitting = False
        self._axes_appearance: object = None
        self.glide = Glide(self)
        self.glide.valueChanged.connect(self._apply_range)
        self._bottom, self._left = TickAxis("bottom"), TickAxis("left")
        self._view = pg.ViewBox(enableMenu=False, defaultPadding=0)
        self._view.disableAutoRange()
        self._marks = MarksItem(self._view, self._bottom, self._left)
        layout = pg.GraphicsLayout()
        layout.setContentsMargins(6, 8, 12, 3)
        layout.setSpacing(0)
        self._grid = layout.layout
        for item, row, column in ((self._left, 0, 0), (self._view, 0, 1), (self._bottom, 1, 1)):
            layout.addItem(item, row, column)
        for axis in (self._bottom, self._left):
            axis.linkToView(self._view)
        self.setCentralItem(layout)
        for item in (layout, self._view):
            item.setFlag(QGraphicsItem.GraphicsItemFlag.ItemHasNoContents)
        # Left to itself, each scene that changed would have the window painted once more.
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.NoViewportUpdate)
        self.setOptimizationFlag(QGraphicsView.OptimizationFlag.DontAdjustForAntialiasing)
        self._view.sigRangeChangedManually.connect(self._follow_view)
        self._view.sigResized.connect(self._resized)

    def set_style(self, theme: Theme, font: QFont, scale: float) -> None:
        self.setBackground(theme.paper)
        for axis in (self._bottom, self._left):
            axis.theme = theme
            axis.set_type(font, self.devicePixelRatioF())
            axis.update()
        self._marks.scale_marks, self._axes_appearance = scale, None
        self._resized()

    def set_dimmed(self, dimmed: bool) -> None:
        if dimmed != self._marks.dimmed:
            self._marks.dimmed = dimmed
            self.viewport().update()

    def show_figure(self, figure: Figure, hold: bool) -> None:
        """With `hold`, an axis that still measures the same thing keeps its range."""
        self.figure, y = figure, self._held.y
        if hold and figure.tiles and self._held.tiles:
            figure = replace(figure, y=held(figure.y, y))
        self._held = figure
        self._draw(self._laid_out() if self._needs_layout else figure, hold)

    @property
    def _needs_layout(self) -> bool:
        return bool(self._held.tiles) or self._held.sideways is not None

    def _laid_out(self) -> Figure:
        line = self._left.type_height
        width, height = self._view.width() / line, self._view.height() / line
        return folded(tiled(self._held, width, height), width, height, self.zoom is not None)

    def _resized(self) -> None:
        if self._needs_layout:
            self._draw(self._laid_out(), hold=False)
        self._apply_range()

    def _draw(self, figure: Figure, hold: bool) -> None:
        old, self.drawn = self.drawn, figure
        before, after = self.axes, (figure.x, figure.y)
        same = [a.meaning == b.meaning for a, b in zip(before, after, strict=True)]
        if self.zoom is not None and old.marks and figure.marks and not all(same):
            self._carry_zoom(before, after)
        hold = hold or "errors" in figure.awaiting
        for item, wanted in zip((self._bottom, self._left), after, strict=True):
            if wanted == item.axis:
                continue
            waits = item is self._left and "cv" in figure.awaiting
            axis = held(wanted, item.axis) if hold or waits else wanted
            if hold and _is_nearly(axis, item.axis):
                axis = with_range(axis, item.axis.low, item.axis.high)
            if axis != item.axis:
                item.axis = axis
        # A layer that is on its way is stood in for by the last one that did arrive.
        arrived = [*self._late, *(mark for mark in old.marks if mark.layer not in old.awaiting)]
        self._late = [_faded(m) for m in arrived if m.layer in figure.awaiting and all(same)]
        stale = self._marks.show_marks((*self._late, *figure.marks))
        if before != self.axes:
            self._start_glide(before)
        if before != self.axes or figure.square != old.square:
            self._apply_range()
        else:
            self.viewport().update(stale)
            self._picture_changed()

    def _start_glide(self, before: tuple[Axis, Axis]) -> None:
        """Let an axis that follows its values move smoothly to its new range."""
        follows = [
            bool(old.calm and new.calm) and (old.measures, old.scale) == (new.measures, new.scale)
            for old, new in zip(before, self.axes, strict=True)
        ]
        if any(follows) and self.isVisible():
            self.glide.leave(self.box, Box.of(*self.axes), across=follows[0])
        else:
            self.glide.stop()

    def set_zoom(self, box: Box | None) -> None:
        if box != self.zoom:
            self.zoom = box
            self._resized()

    def reset_zoom(self) -> None:
        self.set_zoom(None)
        self.zoomed.emit(None)

    def zoom_to(self, box: Box) -> None:
        # Past these the coordinates have run out of digits, or of range.
        exact = all(1e-11 * max(abs(a), abs(b)) < b - a < 1e150 for a, b in (box[:2], box[2:]))
        if exact and not self.figure.tiles:
            self.zoom = box
            self.zoomed.emit(box)
        self._resized()

    @property
    def up_to_date(self) -> bool:
        """Whether its figure has reached the screen."""
        return self._marks.painted or not self.isVisible()

    @property
    def box(self) -> Box:
        return self._marks.surface().box

    @property
    def axes(self) -> tuple[Axis, Axis]:
        """As they are drawn, which in a drag may not be as the figure has them."""
        return self._bottom.axis, self._left.axis

    @property
    def plot_area(self) -> QRect:
        return self._marks.area

    def pixel_of(self, x: float, y: float) -> QPoint:
        """Where a place in plot coordinates is on this widget."""
        local = QPointF(*self._marks.surface().pixel_of(x, y))
        return QPoint(self.mapFromScene(self._view.mapToScene(local)))

    def place_of(self, at: QPoint) -> tuple[float, float]:
        pixel = self._in_view(at)
        return self._marks.surface().place_of(pixel.x(), pixel.y())

    def pick_at(self, at: QPoint) -> Pick | None:
        return pick(self.drawn.marks, self._marks.surface(), self._in_view(at))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.glide.stop()
        super().closeEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        """The items are painted directly, since going through the scene would double the cost."""
        keep_opaque(self.viewport())
        if (ratio := self.devicePixelRatioF()) != self._left.screen.ratio:
            for axis in (self._bottom, self._left):
                axis.set_type(axis.type, ratio)
        area = self._marks.area
        with QPainter(self.viewport()) as painter:
            if not area.contains(event.rect()):
                painter.fillRect(event.rect(), QColor(self._left.theme.paper))
                for axis in (self._left, self._bottom):
                    painter.translate(axis.pos())
                    axis.paint(painter)
                    painter.resetTransform()
            painter.translate(area.topLeft())
            self._marks.paint(painter)

    def _picture_changed(self) -> None:
        """For a subclass that shows something over the picture."""

    def _in_view(self, at: QPoint) -> QPointF:
        return QPointF(self._view.mapFromScene(self.mapToScene(at)))

    def _follow_view(self) -> None:
        self.zoom_to(Box(*np.ravel(self._view.viewRange()).tolist()))

    def _carry_zoom(self, before: tuple[Axis, Axis], after: tuple[Axis, Axis]) -> None:
        """Keep the same values in view across a change of scale, but not of subject."""
        assert self.zoom is not None
        box = None
        if all(a.measures == b.measures for a, b in zip(before, after, strict=True)):
            ends = np.reshape(self.zoom, (2, 2))
            moved = np.concatenate(
                [b.place(a.values(e)) for a, b, e in zip(before, after, ends, strict=True)]
            )
            if np.isfinite(moved).all() and (moved[::2] < moved[1::2]).all():
                box = Box(*moved.tolist())
        self.zoom = box
        self.zoomed.emit(box)

    def _apply_range(self) -> None:
        unzoomed = self.glide.towards(Box.of(*self.axes))
        box = unzoomed if self.figure.tiles else self.zoom or unzoomed
        if self.figure.square:
            box = box.squared(max(self._view.width(), 1) / max(self._view.height(), 1))
        self._bottom.show_range(box.left, box.right)
        self._left.show_range(box.bottom, box.top)
        if not self._fitting:
            self._fit_axes()
        before = self._axes_appearance
        self._axes_appearance = self._bottom.appearance(), self._left.appearance()
        is_same = before == self._axes_appearance
        self.viewport().update(self._marks.area if is_same else self.viewport().rect())
        self._picture_changed()

    def _fit_axes(self) -> None:
        """An axis's size can change the range, and so its ticks, and so its size, without end."""
        self._fitting = True
        try:
            for may_shrink in (True, False):
                changed = [axis.fit_size(may_shrink) for axis in (self._left, self._bottom)]
                # At once, or the plot would be painted at its old size first.
                self._grid.activate()
                if not any(changed):
                    break
        finally:
            self._fitting = False


def _is_nearly(axis: Axis, shown: Axis) -> bool:
    """Return whether an axis that follows its values has moved too little to be painted again."""
    moved = max(abs(axis.low - shown.low), abs(axis.high - shown.high))
    is_near = bool(axis.calm) and moved < _UNSEEN_MOVE * (shown.high - shown.low)
    return is_near and is_alike(axis, shown)


def _faded(mark: Mark) -> Mark:
    return mark if mark.opacity == 0.2 else replace(mark, opacity=0.2)
