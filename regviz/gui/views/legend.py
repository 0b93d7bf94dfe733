"""A plot's legend and remark: above it, where they hide nothing."""

import re

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFont, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from regviz.figures.core.description import Figure, Mark
from regviz.figures.core.theme import LIGHT, Theme
from regviz.figures.layout.guides import LegendEntry, lay_out_legend, legend_height
from regviz.figures.parts.remarks import joined
from regviz.gui.views.painting import Screen, paint_shapes, screen_of


class Legend(QWidget):
    group_clicked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.theme = LIGHT
        self._marks: list[Mark] = []
        self._remarks, self._hidden = list[str](), frozenset[str]()
        self._groups: list[tuple[QRectF, str]] = []
        self.setMouseTracking(True)
        self.setAccessibleName("Legend")
        self._shown: object = None
        self._subject: object = None
        self._height = self.fontMetrics().height() + 2
        self._entries: list[LegendEntry] = []
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def set_style(self, theme: Theme, font: QFont) -> None:
        self.theme, self._height = theme, 0
        self.setFont(font)
        self._flow()

    def show_figure(self, figure: Figure) -> None:
        if (subject := (figure.x.label, figure.y.label, len(figure.keys))) != self._subject:
            self._subject, self._shown, self._height = subject, None, 0
        marks = figure.legend
        labels = {mark.label for mark in marks}
        marks += [m for m in self._marks if m.layer in figure.awaiting and m.label not in labels]
        entries = [
            (m.label, m.ink, getattr(m, "key", None), getattr(m, "shape", "")) for m in marks
        ]
        remark = joined([figure.remark, figure.hint])
        if (shown := (entries, remark, figure.hidden)) != self._shown:
            self._hidden = figure.hidden
            self._marks, self._shown = marks, shown
            # A long remark can break after each of its clauses.
            self._remarks = re.split("(?<=;) ", remark) if remark else []
            self.setAccessibleDescription(", ".join([*(m.label for m in marks), remark]))
            self._flow()

    def sizeHint(self) -> QSize:
        return QSize(100, self._height)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.oldSize().width() != event.size().width():
            self._height = 0
            self._flow()

    def place_of(self, group: str) -> QRectF:
        return next(room for room, name in self._groups if name == group)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        over = self._group_at(event.position()) is not None
        self.setCursor(Qt.CursorShape.PointingHandCursor if over else Qt.CursorShape.ArrowCursor)
        self.setToolTip("Click to show only this group. Click again to show all." if over else "")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        group = self._group_at(event.position())
        if group is not None and event.button() == Qt.MouseButton.LeftButton:
            self.group_clicked.emit(group)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Space shows each group in turn, and then all."""
        names = [name for _, name in self._groups]
        if event.key() != Qt.Key.Key_Space or not names:
            event.ignore()
            return
        shown = [name for name in names if name not in self._hidden]
        after = names.index(shown[0]) + 1 if self._hidden else 0
        self.group_clicked.emit(names[min(after, len(names) - 1)])

    def _group_at(self, at: QPointF) -> str | None:
        return next((name for room, name in self._groups if room.contains(at)), None)

    def paintEvent(self, event: QPaintEvent) -> None:
        screen = self._screen
        with QPainter(self) as painter:
            for mark, _, shapes in self._entries:
                if mark and mark.label in self._hidden:
                    shapes = [shape._replace(opacity=0.35 * shape.opacity) for shape in shapes]
                paint_shapes(painter, shapes, screen)

    @property
    def _screen(self) -> Screen:
        return screen_of(self.font(), self.devicePixelRatioF())

    def _flow(self) -> None:
        """Lines are added as needed but not taken away, so that the plot below holds still."""
        screen = self._screen
        self._entries = lay_out_legend(self._marks, self._remarks, self.width(), self.theme, screen)
        self._groups = [
            (QRectF(*room), mark.label)
            for mark, room, _ in self._entries
            if mark and mark.picks_group
        ]
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus if self._groups else Qt.FocusPolicy.NoFocus)
        if (height := round(legend_height(self._entries) or screen.line + 2)) > self._height:
            self._height = height
            self.updateGeometry()
        self.update()
