"""The warnings on a fit, written out whole, each with the button of its remedy."""

from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from regviz.base.notes import Remedy, WarningNote
from regviz.figures.core.theme import Theme
from regviz.gui.style import colours
from regviz.gui.widgets.properties import configured

_MOST_LINES = 6
_PADDING = 3
_SIGN = "⚠"
_WRAPPED = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignVCenter


class WarningLines(QWidget):
    """Its height is held during a drag, so that the plots above it do not jump."""

    remedied = Signal(object)

    def __init__(self, theme: Callable[[], Theme]) -> None:
        super().__init__()
        configured(self, objectName="readings", visible=False)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._theme = theme
        self.warnings: tuple[str, ...] = ()
        self._held = False
        self._remedies: dict[int, Remedy] = {}
        self.buttons: dict[int, QPushButton] = {}
        """By the position of their warning. Those that are not needed are hidden."""

    @property
    def has_remedy(self) -> bool:
        return bool(self._remedies)

    def show_warnings(self, warnings: tuple[str, ...], held: bool) -> None:
        self._remedies = {
            index: note.remedy
            for index, note in enumerate(warnings)
            if isinstance(note, WarningNote) and note.remedy
        }
        if (warnings, held) != (self.warnings, self._held):
            self.warnings, self._held = warnings, held
            self.setAccessibleName(" ".join(f"Warning: {text}" for text in warnings))
            self._label_buttons()
            self._lay_out()
            self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.warnings:
            return
        palette, metrics = colours(self._theme()), self.fontMetrics()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(palette["warning_tint"]))
            painter.drawRoundedRect(QRectF(self.rect()), 4, 4)
            painter.setPen(QColor(palette["warning"]))
            for text, room in zip(self.warnings, self._rooms(), strict=False):
                if _wrapped_height(self, text, room.width()) > room.height():
                    text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room.width())
                painter.drawText(
                    room.adjusted(2 * _PADDING - room.left(), 0, 0, 0), _WRAPPED, _SIGN
                )
                painter.drawText(room, _WRAPPED, text)

    def _label_buttons(self) -> None:
        for index, remedy in self._remedies.items():
            if index not in self.buttons:
                button = self.buttons[index] = configured(QPushButton(self), objectName="remedy")
                # It goes away when it is pressed, so a click must leave the focus where it is.
                button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
                button.clicked.connect(partial(self._pressed, index))
            self.buttons[index].setText(remedy.label)
            self.buttons[index].adjustSize()

    def _pressed(self, index: int) -> None:
        self.remedied.emit(self._remedies[index])

    def _wanted(self) -> Iterator[QRect]:
        """The room that the text of each warning needs."""
        left, top = self.fontMetrics().horizontalAdvance(_SIGN) + 4 * _PADDING, _PADDING
        for index, text in enumerate(self.warnings):
            width, least = self.width() - left - _PADDING, 0
            if index in self._remedies:
                button = self.buttons[index]
                width, least = width - button.width() - 3 * _PADDING, button.height()
            height = max(_wrapped_height(self, text, width), least)
            yield QRect(left, top, width, height)
            top += height

    def _rooms(self) -> list[QRect]:
        """As much of that as is in sight, for those that have at least a line."""
        inside = self.rect().adjusted(0, 0, 0, -_PADDING)
        rooms = (room.intersected(inside) for room in self._wanted())
        return [room for room in rooms if room.height() >= self.fontMetrics().height()]

    def _lay_out(self) -> None:
        line = self.fontMetrics().height()
        if self._held:
            height = max(self.maximumHeight() if self.minimumHeight() else 0, line + 2 * _PADDING)
        else:
            needed = min(sum(room.height() for room in self._wanted()), _MOST_LINES * (line + 1))
            height = max(needed, line) + 2 * _PADDING
        self.setFixedHeight(height)
        rooms = self._rooms()
        for index, button in self.buttons.items():
            button.setVisible(shown := index in self._remedies and index < len(rooms))
            if shown:
                top = rooms[index].top() + (rooms[index].height() - button.height()) // 2
                button.move(self.width() - _PADDING - button.width(), top)


def _wrapped_height(widget: QWidget, text: str, width: int) -> int:
    return widget.fontMetrics().boundingRect(QRect(0, 0, max(width, 1), 0), _WRAPPED, text).height()
