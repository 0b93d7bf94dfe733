"""What pointing, clicking and dragging on a plot mean, whether by mouse or by keyboard."""

from typing import Literal

from PySide6.QtCore import QObject, QPoint, QRect, Qt, Signal
from PySide6.QtWidgets import QLabel, QRubberBand

from regviz.figures.core.description import Box, Drag
from regviz.gui.views.figure_view import FigureView
from regviz.gui.views.picking import Pick
from regviz.gui.widgets.basics import configured

_CLICK_PIXELS = 4
Modifiers = Qt.KeyboardModifier


class Pointer(QObject):
    """Dragging moves a point or the plot's marker, and Shift-dragging selects.

    Places are in the canvas's pixels. What it does not take is left to pan the view.
    """

    knob_moved = Signal(str, float)
    level_moved = Signal(float)
    """To this height of the plot."""
    dragging = Signal(bool)
    set_by_hand = Signal(object)
    """Changes to the look."""
    axis_clicked = Signal(str)
    clicked = Signal(object, bool)
    """The `Pick` or None, and whether it adds to the selection."""
    pointed = Signal(object)
    """The position of the term that is now under the pointer, or None."""
    turned = Signal(float, float)
    """By so many pixels to the right and downward."""
    boxed = Signal(object)
    point_moved = Signal(int, float, float)
    point_added = Signal(float, float)
    point_deleted = Signal(int)

    def __init__(self, canvas: FigureView) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self.tip = configured(
            QLabel(canvas, textFormat=Qt.TextFormat.PlainText), objectName="tip", visible=False
        )
        self.tip.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._band = QRubberBand(QRubberBand.Shape.Rectangle, canvas)
        self.gesture: Literal["select", "grab", "move", "knob", "hand", "turn"] | None = None
        self._hand: Drag | None = None
        self._pressed: QPoint | None = None
        self._pressed_outside: QPoint | None = None
        self._held_row = 0
        self._term: int | None = None
        self._turned_to = QPoint()

    def hover(self, at: QPoint) -> None:
        canvas, tip = self._canvas, self.tip
        inside = canvas.plot_area.contains(at)
        pick = canvas.pick_at(at) if inside else None
        canvas.viewport().setCursor(self._cursor(pick) if inside else self._margin_cursor(at))
        tip.setVisible(pick is not None)
        if pick:
            tip.setText(pick.text)
            tip.adjustSize()
            fits = at.x() + 14 + tip.width() < canvas.width()
            x = at.x() + 14 if fits else at.x() - 10 - tip.width()
            tip.move(max(x, 0), max(min(at.y() + 10, canvas.height() - tip.height()), 0))
        self._point_at(pick.term if pick else None)

    def leave(self) -> None:
        self.tip.hide()
        self._point_at(None)

    def press(self, at: QPoint, modifiers: Modifiers) -> None:
        canvas, figure = self._canvas, self._canvas.figure
        self._pressed_outside = at
        if not canvas.plot_area.contains(at):
            return
        self._pressed, self._pressed_outside = at, None
        if modifiers & Modifiers.ShiftModifier and canvas.drawn.rows_in:
            self.gesture = "select"
        if modifiers:
            return
        pick = canvas.pick_at(at)
        if figure.touch and pick and pick.row is not None:
            self.gesture, self._held_row = "grab", pick.row
        elif figure.turns:
            self.gesture, self._turned_to = "turn", at
            self.dragging.emit(True)
        elif figure.grab and figure.touch != "edit":
            self.gesture, self._hand = "hand", figure.grab(*canvas.place_of(at))
            self.leave()
            self.dragging.emit(True)
            self.drag(at)
        elif any(figure.knobs) or self._moves_level(pick):
            self.gesture = "knob"
            self.dragging.emit(True)
            # A click on a line selects its term, and leaves the marker be.
            if pick is None or pick.term is None:
                self._turn_knobs(at)

    def drag(self, at: QPoint) -> None:
        self.leave()
        if self.gesture == "knob":
            self._turn_knobs(at)
        elif self.gesture == "turn":
            step, self._turned_to = at - self._turned_to, at
            self.turned.emit(step.x(), step.y())
        elif self.gesture == "select" and self._pressed is not None:
            self._band.setGeometry(QRect(self._pressed, at).normalized())
            self._band.show()
        elif self.gesture == "grab" and not _close(at, self._pressed):
            self.gesture = "move"
            self.dragging.emit(True)
        box, (x, y) = self._canvas.box, self._canvas.place_of(at)
        inside = min(max(x, box.left), box.right), min(max(y, box.bottom), box.top)
        if self.gesture == "move":
            self.point_moved.emit(self._held_row, *inside)
        elif self.gesture == "hand" and self._hand:
            self.set_by_hand.emit(self._hand(*inside))

    def release(self, at: QPoint, modifiers: Modifiers) -> None:
        canvas, gesture, pressed = self._canvas, self.gesture, self._pressed
        if _close(at, self._pressed_outside) and (side := self._axis_at(at)):
            self.axis_clicked.emit(side)
        self.gesture = self._pressed = self._pressed_outside = self._hand = None
        self._band.hide()
        if gesture in ("knob", "move", "hand", "turn"):
            self.dragging.emit(False)
        if pressed is None or gesture in ("move", "hand"):
            return
        if _close(at, pressed):
            pick = canvas.pick_at(at)
            on_a_row = pick is not None and pick.row is not None
            if canvas.figure.touch == "edit" and not (gesture or modifiers or on_a_row):
                self.point_added.emit(*canvas.place_of(at))
            elif gesture != "knob" or (pick and pick.term is not None):
                self.clicked.emit(pick, bool(modifiers))
        elif gesture == "select":
            xs, ys = zip(canvas.place_of(pressed), canvas.place_of(at), strict=True)
            self.boxed.emit(Box(min(xs), max(xs), min(ys), max(ys)))

    def delete(self, at: QPoint) -> bool:
        """If points are being edited and there is one there."""
        pick = self._canvas.pick_at(at)
        if self._canvas.figure.touch != "edit" or pick is None or pick.row is None:
            return False
        self.point_deleted.emit(pick.row)
        return True

    def _point_at(self, term: int | None) -> None:
        if term is not None or self._term is not None:
            self._term = term
            self.pointed.emit(term)

    def _axis_at(self, at: QPoint) -> str:
        area = self._canvas.plot_area
        return "x" if at.y() > area.bottom() else "y" if at.x() < area.left() else ""

    def _margin_cursor(self, at: QPoint) -> Qt.CursorShape:
        shapes = Qt.CursorShape
        return shapes.PointingHandCursor if self._axis_at(at) else shapes.ArrowCursor

    def _cursor(self, pick: Pick | None) -> Qt.CursorShape:
        figure, shapes = self._canvas.figure, Qt.CursorShape
        if figure.grab and figure.touch != "edit":
            return shapes.OpenHandCursor
        if pick and (pick.row is not None or pick.term is not None or pick.group):
            return shapes.PointingHandCursor
        if figure.turns:
            return shapes.OpenHandCursor
        if figure.touch == "edit" or all(figure.knobs):
            return shapes.CrossCursor
        if self._moves_level(pick):
            return shapes.SizeVerCursor
        return shapes.SizeHorCursor if any(figure.knobs) else shapes.ArrowCursor

    def _moves_level(self, pick: Pick | None) -> bool:
        """Anywhere but on a row, and not while a click adds a point."""
        figure = self._canvas.figure
        return bool(figure.answer) and figure.touch != "edit" and (not pick or pick.row is None)

    def _turn_knobs(self, at: QPoint) -> None:
        canvas, box, place = self._canvas, self._canvas.box, self._canvas.place_of(at)
        if canvas.figure.answer:
            self.level_moved.emit(min(max(place[1], box.bottom), box.top))
        for knob, axis, position in zip(canvas.figure.knobs, canvas.axes, place, strict=True):
            if knob is not None:
                self.knob_moved.emit(knob, axis.setting_at(position))


def _close(at: QPoint, pressed: QPoint | None) -> bool:
    return pressed is not None and (at - pressed).manhattanLength() <= _CLICK_PIXELS
