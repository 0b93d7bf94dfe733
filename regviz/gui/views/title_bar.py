"""The title of a plot, which opens a menu, and its tools, which are hidden at rest."""

from itertools import accumulate

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QHBoxLayout, QMenu, QSizePolicy, QWidget

from regviz.gui.widgets.choices import forget_hover

_GAP, _INDENT = 2, 5
# So much of the title stays in sight, in widths of the letter n.
_LEAST_TITLE = 11


class Title(QAbstractButton):
    """Plain words and an arrow. Pressing it opens the `choices`."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self._words = title
        self.choices = QMenu(self)
        self.setAccessibleName(f"Choose what to show in place of {title}")
        self.setToolTip("Choose what this place shows")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        self.pressed.connect(self._open)
        self.choices.aboutToHide.connect(lambda: forget_hover(self))

    def text(self) -> str:
        return self._words

    def setText(self, text: str) -> None:
        """Unlike a button's own text, an & in these words makes no shortcut."""
        if text != self._words:
            self._words = text
            self.updateGeometry()
            self.update()

    def sizeHint(self) -> QSize:
        line, width = self.fontMetrics().height(), self.fontMetrics().horizontalAdvance(self._words)
        return QSize(_INDENT + width + 4 + line, line + 8)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.sizeHint().height())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Down, Qt.Key.Key_Return):
            self._open()
        else:
            event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics = self.fontMetrics()
        line, ink = metrics.height(), self.palette().windowText().color()
        room = QRectF(_INDENT, 0, self.width() - _INDENT - line, self.height())
        text = metrics.elidedText(self._words, Qt.TextElideMode.ElideRight, int(room.width()))
        with QPainter(self) as painter:
            painter.setPen(ink)
            painter.drawText(room, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(1.0 if self.underMouse() or self.hasFocus() else 0.5)
            painter.setPen(QPen(ink, line / 11, c=Qt.PenCapStyle.RoundCap))
            arm, end = line / 5, _INDENT + metrics.horizontalAdvance(text)
            tip = QPointF(end + 0.65 * line, (self.height() + arm) / 2 + 1)
            painter.drawPolyline([tip + QPointF(-arm, -arm), tip, tip + QPointF(arm, -arm)])

    def _open(self) -> None:
        self.setDown(False)
        self.choices.popup(self.mapToGlobal(self.rect().bottomLeft()))


class TitleBar(QWidget):
    """Its height never changes. Tools with no room in it go to `overflow`, which has no parent."""

    def __init__(self, title: str, menu: QWidget) -> None:
        super().__init__()
        self.title = Title(title)
        self._tools, self._fixed, self._revealed = list[QWidget](), [menu], False
        self._beside, self.overflow, self._is_moving = QWidget(), QWidget(), False
        self._rows = {part: QHBoxLayout(part) for part in (self, self._beside, self.overflow)}
        for row in self._rows.values():
            row.setContentsMargins(0, 0, 0, 0)
            row.setSpacing(_GAP)
        for part in (self._beside, self.overflow):
            part.hide()
            part.installEventFilter(self)
        self._rows[self.overflow].addStretch(1)
        row = self._rows[self]
        row.addWidget(self.title)
        row.addStretch(1)
        row.addWidget(self._beside)
        row.addWidget(menu)
        self._beside.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Ignored)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def add(self, tool: QWidget) -> None:
        self._tools.append(tool)
        self._rows[self._beside].addWidget(tool)
        if not tool.testAttribute(Qt.WidgetAttribute.WA_WState_ExplicitShowHide):
            tool.show()

    def add_fixed(self, button: QWidget) -> None:
        """Add a button that is always in sight."""
        self._fixed.append(button)
        self._rows[self].insertWidget(3, button)

    def reveal(self, revealed: bool) -> None:
        self._revealed = revealed
        self._wrap()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._wrap()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self._wrap()
        return False

    def _wrap(self) -> None:
        # A move passes the focus on, and the plot then reveals its tools again.
        if self._is_moving:
            return
        fitting = len(self._tools)
        if self._revealed:
            letter = self.title.fontMetrics().averageCharWidth()
            least = min(self.title.sizeHint().width(), letter * _LEAST_TITLE)
            room = self.contentsRect().width() - least - sum(map(_width, self._fixed))
            fitting = sum(used <= room for used in accumulate(map(_width, self._tools)))
            self._is_moving = True
            for index, tool in enumerate(self._tools[:fitting]):
                self._move(tool, self._beside, index)
            for index, tool in enumerate(self._tools[fitting:], 1):
                self._move(tool, self.overflow, index)
            self._is_moving = False
        self._beside.setVisible(self._revealed)
        self.overflow.setVisible(any(map(_width, self._tools[fitting:])))

    def _move(self, tool: QWidget, part: QWidget, index: int) -> None:
        if tool.parent() is not part:
            hidden, focused = tool.isHidden(), tool.hasFocus()
            if focused:
                self.title.setFocus()
            self._rows[part].insertWidget(index, tool)
            tool.setHidden(hidden)
            if focused:
                tool.setFocus()


def _width(tool: QWidget) -> int:
    wanted = min(max(tool.sizeHint().width(), tool.minimumWidth()), tool.maximumWidth())
    return 0 if tool.isHidden() else wanted + _GAP
