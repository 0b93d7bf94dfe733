"""A plot's legend and remark: above it, where they hide nothing."""

import re

from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QKeyEvent,
    QLinearGradient,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from regviz.figures.core import pixels
from regviz.figures.core.description import Figure, Image, Line, Mark, Points, Rule
from regviz.figures.core.theme import LIGHT, Theme
from regviz.figures.parts.remarks import joined
from regviz.gui.views import painting
from regviz.gui.views.strokes import pen


class Legend(QWidget):
    group_clicked = Signal(str)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.theme = LIGHT
        self._marks: list[Mark] = []
        self._remarks, self._hidden = list[str](), frozenset[str]()
        self._groups: list[tuple[QRectF, str]] = []
        self.setMouseTracking(True)
        self.setAccessibleName("Legend")
        self._shown: object = None
        self._subject: object = None
        self._lines = 1
        self._placed: list[tuple[Mark | str, float, int, float]] = []
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def set_style(self, theme: Theme, font: QFont) -> None:
        self.theme, self._lines = theme, 0
        self.setFont(font)
        self._flow()

    def show_figure(self, figure: Figure) -> None:
        if (subject := (figure.x.label, figure.y.label, len(figure.keys))) != self._subject:
            self._subject, self._shown, self._lines = subject, None, 0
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
        return QSize(100, self._lines * (self.fontMetrics().height() + 2))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.oldSize().width() != event.size().width():
            self._lines = 0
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
        metrics, line = self.fontMetrics(), self.fontMetrics().height()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for piece, x, row, width in self._placed:
                middle = (row + 0.5) * (line + 2)
                name = piece.label if isinstance(piece, Mark) else piece
                painter.setOpacity(0.35 if name in self._hidden else 1.0)
                if isinstance(piece, Mark):
                    self._swatch(painter, piece, QRectF(x, middle - line / 4, width, line / 2))
                    continue
                painter.setPen(
                    QColor(self.theme.muted if piece in self._remarks else self.theme.text)
                )
                text = metrics.elidedText(
                    piece, Qt.TextElideMode.ElideRight, int(self.width() - x) + 1
                )
                painter.drawText(QPointF(x, middle + metrics.capHeight() / 2), text)

    def _flow(self) -> None:
        """Lines are added as needed but not taken away, so that the plot below holds still."""
        line, advance = self.fontMetrics().height(), self.fontMetrics().horizontalAdvance
        groups: list[list[tuple[Mark | str, float]]] = []
        for mark in self._marks:
            if isinstance(mark, Image) and mark.key:
                low, high = f"{mark.label}  {mark.key[0]}", mark.key[1]
                groups.append([(low, advance(low)), (mark, 4 * line), (high, advance(high))])
            else:
                width = (0.65 if isinstance(mark, Points) else 1.1) * line
                groups.append([(mark, width), (mark.label, advance(mark.label))])
        groups += [[(remark, advance(remark))] for remark in self._remarks]
        self._placed, self._groups, x, row = [], [], 0.0, 0
        for group in groups:
            length = sum(width + 4 for _, width in group)
            if x and x + length > self.width() and row < 3:
                x, row = 0.0, row + 1
            if self._remarks and group[0][0] is self._remarks[0]:
                x = max(x, self.width() - sum(advance(r) + 4 for r in self._remarks))
            if isinstance(key := group[0][0], Mark) and key.picks_group:
                self._groups.append((QRectF(x, row * (line + 2), length, line + 2), key.label))
            for piece, width in group:
                self._placed.append((piece, x, row, width))
                x += width + 4
            x += 0.55 * line * (len(group) > 1)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus if self._groups else Qt.FocusPolicy.NoFocus)
        if row >= self._lines:
            self._lines = row + 1
            self.updateGeometry()
        self.update()

    def _swatch(self, painter: QPainter, mark: Mark, room: QRectF) -> None:
        colour, centre = QColor(self.theme.inks[mark.ink]), room.center()
        painter.save()
        if isinstance(mark, Points):
            size = room.height() * (1.3 if mark.shape == "dash" else 0.9)
            painting.stamp(painter, mark, self.theme, size, [(centre.x(), centre.y())])
        elif isinstance(mark, Line | Rule):
            painter.setPen(pen(colour, max(mark.width, 1.3) * room.height() / 8, mark.dash))
            painter.drawLine(QLineF(room.left(), centre.y(), room.right(), centre.y()))
        elif isinstance(mark, Image) and mark.colours != "ink":
            gradient = QLinearGradient(room.topLeft(), room.topRight())
            stops = pixels.stops(mark, self.theme)
            gradient.setStops(
                [(i / (len(stops) - 1), QColor(stop)) for i, stop in enumerate(stops)]
            )
            painter.fillRect(room, gradient)
        else:
            colour.setAlphaF(pixels.swatch_opacity(mark))
            painter.fillRect(room, colour)
        painter.restore()
