"""A figure view that answers the mouse and the keyboard."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent

from regviz.figures.core.description import Mark
from regviz.gui.views.figure_view import FigureView
from regviz.gui.views.key_cursor import KEYS, KeyCursor
from regviz.gui.views.painting import paint_marks
from regviz.gui.views.picking import Term, light_marks
from regviz.gui.views.pointer import Pointer

_LEFT_BUTTON = Qt.MouseButton.LeftButton


class Canvas(FigureView):
    """Events go to its `pointer` and its `ring`. Those that they do not take pan and zoom."""

    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(False)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleDescription(KEYS)
        self.pointer = Pointer(self)
        self.ring = KeyCursor(self, self.pointer)
        self._term: Term | None = None
        self.lit: tuple[Mark, ...] = ()
        """The marks over the figure that show the term that is pointed at."""

    def light(self, term: Term | None) -> None:
        if term != self._term:
            self._term = term
            self._relight()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.lit:
            with QPainter(self.viewport()) as painter:
                painter.setClipRect(self.plot_area)
                painter.translate(self.plot_area.topLeft())
                paint_marks(painter, self.lit, self._marks.surface(), self._left.screen)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.ring.leave()
        if event.button() == _LEFT_BUTTON:
            self.pointer.press(event.position().toPoint(), event.modifiers())
        if not self.pointer.gesture and event.button() != Qt.MouseButton.RightButton:
            self._hand_over()
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self.pointer.gesture:
            if not event.buttons():
                self.pointer.hover(event.position().toPoint())
            super().mouseMoveEvent(event)
        elif not self.ring.isVisible():
            self.pointer.drag(event.position().toPoint())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() != _LEFT_BUTTON or not self.pointer.gesture:
            super().mouseReleaseEvent(event)
        if event.button() == _LEFT_BUTTON:
            self.pointer.release(event.position().toPoint(), event.modifiers())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.zoom is not None:
            self.reset_zoom()
        else:
            self.mousePressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.pointer.leave()
        self._hand_over()
        super().wheelEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer.leave()
        super().leaveEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.setAccepted(self.ring.take(event))

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() == Qt.FocusReason.TabFocusReason:
            self.ring.appear()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.ring.leave()

    def _picture_changed(self) -> None:
        self.ring.follow()
        self._relight()

    def _relight(self) -> None:
        # Where the pointer is, its tip has the name.
        named, before = self.pointer.tip.isHidden(), self.lit
        self.lit = light_marks(self.drawn, self._term, named) if self._term else ()
        if before or self.lit:
            self.viewport().update(self.plot_area)

    def _hand_over(self) -> None:
        """The view box pans and zooms. Telling it the range on every frame would cost 2 ms."""
        self._view.setRange(xRange=self.box[:2], yRange=self.box[2:], padding=0)
        self._view.updateMatrix()
