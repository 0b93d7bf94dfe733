"""A ring that the keyboard steers over a plot, to do whatever the mouse can."""

import math

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame

from regviz.figures.core.description import Box, Points
from regviz.gui.views.figure_view import FigureView
from regviz.gui.views.pointer import Pointer

Key, Modifiers = Qt.Key, Qt.KeyboardModifier
KEYS = (
    "Arrows move the ring, Page Up and Page Down hop between points, Space clicks, Enter takes "
    "hold and lets go, and + and − zoom."
)
_ARROWS: dict[int, QPoint] = {
    Key.Key_Left: QPoint(-1, 0),
    Key.Key_Right: QPoint(1, 0),
    Key.Key_Up: QPoint(0, -1),
    Key.Key_Down: QPoint(0, 1),
}
_HOPS: dict[int, int] = {Key.Key_PageDown: 1, Key.Key_PageUp: -1}
_ZOOMS: dict[int, float] = {Key.Key_Plus: 0.8, Key.Key_Equal: 0.8, Key.Key_Minus: 1.25}
_STRIDE = 10
_SIZE = 19


class KeyCursor(QFrame):
    def __init__(self, canvas: FigureView, pointer: Pointer) -> None:
        super().__init__(canvas)
        self._canvas, self._pointer = canvas, pointer
        # In plot coordinates, so that it stays on its point when the plot is resized.
        self._place = (math.nan, math.nan)
        self._hopped_to = 0
        self.setObjectName("ring")
        self.setFixedSize(_SIZE, _SIZE)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    @property
    def at(self) -> QPoint:
        canvas = self._canvas
        in_view = canvas.box.contains(*np.array([self._place]).T).item()
        return canvas.pixel_of(*self._place) if in_view else canvas.plot_area.center()

    def follow(self) -> None:
        """The picture has changed, and perhaps what is under the ring."""
        if not self.isHidden():
            self.appear()
            if not self._pointer.gesture:
                self._pointer.hover(self.at)

    def appear(self) -> None:
        self.move(self.at - self.rect().center())
        self.show()

    def leave(self) -> None:
        if not self.isHidden():
            if self._pointer.gesture:
                self._pointer.release(self.at, Modifiers.NoModifier)
            self._pointer.leave()
        self._pointer.tip.hide()
        self.hide()

    def take(self, event: QKeyEvent) -> bool:
        """Whether the key meant anything here."""
        key, shift = event.key(), event.modifiers() & Modifiers.ShiftModifier
        pointer = self._pointer
        if key in _ARROWS and self._canvas.figure.turns:
            self.leave()
            step = _ARROWS[key] * (2 if shift else _STRIDE)
            pointer.turned.emit(step.x(), step.y())
            return True
        if key in _ARROWS:
            self._go_to(self.at + _ARROWS[key] * (1 if shift else _STRIDE))
        elif key in _HOPS:
            self._hop(_HOPS[key])
        elif key in _ZOOMS:
            self._zoom(_ZOOMS[key])
        elif key not in (Key.Key_Space, Key.Key_Return, Key.Key_Enter):
            return False
        elif pointer.gesture:
            pointer.release(self.at, shift)
        else:
            pointer.tip.hide()
            pointer.press(self.at, shift)
            if key == Key.Key_Space or not pointer.gesture:
                pointer.release(self.at, shift)
        self.appear()
        return True

    def _go_to(self, at: QPoint) -> None:
        """A zoomed plot pans when the ring pushes against its edge."""
        canvas, place = self._canvas, self._canvas.place_of(at)
        if not canvas.plot_area.contains(at):
            if canvas.zoom is None:
                return
            dx, dy = np.subtract(place, canvas.place_of(self.at))
            canvas.zoom_to(Box(*np.add(canvas.box, (dx, dx, dy, dy)).tolist()))
        self._settle_on(place)

    def _settle_on(self, place: tuple[float, float]) -> None:
        canvas, self._place = self._canvas, place
        if self._pointer.gesture:
            self._pointer.drag(self.at)
        else:
            self._pointer.hover(self.at)
            tip = self._pointer.tip
            canvas.setAccessibleDescription(tip.text() if tip.isVisible() else KEYS)

    def _hop(self, direction: int) -> None:
        """To the next point in view, from left to right."""
        canvas, box = self._canvas, self._canvas.box
        named = [m for m in canvas.drawn.marks if isinstance(m, Points) and m.describe]
        points = np.vstack([np.empty((0, 2)), *(np.column_stack([m.x, m.y]) for m in named)])
        points = np.unique(points[box.contains(*points.T)], axis=0)
        if not len(points):
            return
        last = self._hopped_to
        if last < len(points) and canvas.pixel_of(*points[last]) == self.at:
            index = last + direction
        else:
            index = int(points[:, 0].searchsorted(canvas.place_of(self.at)[0])) - (direction < 0)
        self._hopped_to = index % len(points)
        self._settle_on(tuple(points[self._hopped_to]))

    def _zoom(self, factor: float) -> None:
        centre = np.repeat(self._canvas.place_of(self.at), 2)
        self._canvas.zoom_to(Box(*(centre + factor * (self._canvas.box - centre)).tolist()))
