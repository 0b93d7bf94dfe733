"""A message to the user: short in the line of messages, whole on a card, or below a control."""

import html
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import zip_longest
from typing import Literal, TypeAlias

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QFrame, QPushButton, QSizePolicy, QWidget

from regviz.base.notes import without_flags
from regviz.gui.widgets.basics import (
    configured,
    hbox,
    plain_label,
    remove_widget,
    tool_button,
    vbox,
)
from regviz.gui.widgets.choices import literal

Actions: TypeAlias = Mapping[str, Callable[[], object]]
Kind: TypeAlias = Literal["alarm", "question", "news", "warning", "notice", "note"]
"""The most urgent is first. Each is also a name in the style sheet."""

_WRAPPED = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignVCenter
_BUTTONS_BESIDE = 2
_MARGIN, _GAP = 10, 6


@dataclass(frozen=True)
class Message:
    kind: Kind
    body: str = ""
    actions: Actions = field(default_factory=dict)
    """By the label of their button."""
    warnings: tuple[str, ...] = ()
    """They come before the body. A question is one of these."""
    can_be_dismissed: bool = True

    @property
    def text(self) -> str:
        return without_flags(" ".join([*self.warnings, self.body]).strip())

    @property
    def paragraphs(self) -> list[str]:
        sign = "⚠ " if self.kind == "warning" else ""
        parts = [*(sign + warning for warning in self.warnings), self.body]
        return [without_flags(part) for part in parts if part]

    @property
    def is_urgent(self) -> bool:
        return self.kind in ("alarm", "question")


class _MessageView(QFrame):
    """Its buttons go when they are pressed, so a click leaves the focus where it is."""

    dismissed = Signal()

    def __init__(self, message: Message) -> None:
        super().__init__()
        self.message = message
        self.setObjectName(message.kind)
        self.buttons: dict[str, QPushButton] = {}
        self.dismiss = tool_button("✕", accessibleName="Dismiss")
        self.dismiss.clicked.connect(self.dismissed)

    @property
    def text(self) -> str:
        return self.message.text

    def _make_buttons(self) -> None:
        self.buttons = {name: QPushButton(literal(name), self) for name in self.message.actions}
        for name, button in self.buttons.items():
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.clicked.connect(partial(self._act, name))

    def _act(self, name: str, *_: object) -> None:
        self.message.actions[name]()


class MessageCard(_MessageView):
    """It has the whole text, which can be copied, and every button."""

    def __init__(self, message: Message) -> None:
        super().__init__(message)
        self.label = plain_label("\n".join(message.paragraphs), wrap=True)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._make_buttons()
        words = vbox(self.label)
        row = hbox((words, 1), on=self, margins=(_MARGIN, 8, _GAP, 8))
        is_crowded = len(self.buttons) > _BUTTONS_BESIDE
        for button in self.buttons.values():
            if is_crowded:
                words.addWidget(button, 0, Qt.AlignmentFlag.AlignLeft)
            else:
                row.addWidget(button)
        row.addWidget(self.dismiss, 0, Qt.AlignmentFlag.AlignTop)
        self.dismiss.setVisible(message.can_be_dismissed)


class MessageLine(_MessageView):
    """It shows as much of one message as fits, and never asks for more room."""

    def __init__(self) -> None:
        super().__init__(Message("note", can_be_dismissed=False))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._words = _Words()
        margins = _MARGIN, 0, _GAP, 0
        self._row = hbox((self._words, 1), self.dismiss, on=self, margins=margins, spacing=_GAP)
        self.dismiss.hide()

    def show_message(self, message: Message) -> None:
        before, self.message = self.message, message
        if message.kind != before.kind:
            self.setObjectName(message.kind)
            for part in (self, self._words):
                self.style().polish(part)
            self.update()
        if list(message.actions) != list(before.actions):
            for button in self.buttons.values():
                remove_widget(button)
            self._make_buttons()
            for button in self.buttons.values():
                self._row.insertWidget(self._row.count() - 1, button)
        self.dismiss.setVisible(message.can_be_dismissed)
        self._words.set_text("  ".join(message.paragraphs))

    def fit_message(self) -> bool:
        """Show the buttons if they leave the words room, and return whether all is in sight."""
        room = self.width() - _MARGIN - _GAP
        if self.message.can_be_dismissed:
            room -= self.dismiss.sizeHint().width() + _GAP
        needed = sum(button.sizeHint().width() + _GAP for button in self.buttons.values())
        has_buttons = needed <= 0.6 * room
        for button in self.buttons.values():
            button.setVisible(has_buttons)
        return has_buttons and self._words.fits(self._words.text, room - needed, self.height())


class _Words(QWidget):
    """It shows wrapped text, cut short after a word. Changing it never disturbs the layout."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("words")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.text = ""

    def set_text(self, text: str) -> None:
        if text != self.text:
            self.text = text
            self.setAccessibleName(text)
            self.setToolTip(text and f"<p>{html.escape(text)}</p>")
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(100, 2 * self.fontMetrics().lineSpacing() + 2)

    def fits(self, text: str, width: int, height: int) -> bool:
        needed = self.fontMetrics().boundingRect(QRect(0, 0, max(width, 1), 0), _WRAPPED, text)
        return not text or (needed.height() <= height and needed.width() <= width)

    def paintEvent(self, event: QPaintEvent) -> None:
        text, width, height = self.text, self.width(), self.height()
        if not self.fits(text, width, height):
            metrics = self.fontMetrics()
            lines = max(height // metrics.lineSpacing(), 1)
            text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, lines * width)
            while " " in text and not self.fits(text, width, height):
                text = f"{text.rpartition(' ')[0]}…"
        with QPainter(self) as painter:
            painter.setPen(self.palette().color(QPalette.ColorRole.WindowText))
            painter.drawText(self.rect(), _WRAPPED, text)


class ProblemBox(QFrame):
    """It says why a setting was refused, with a button for each way out."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        configured(self, objectName="alarm", visible=False)
        self._label = plain_label(name="problem", wrap=True)
        self._actions: list[Callable[[], object]] = []
        self.buttons: list[QPushButton] = []
        self._column = vbox(self._label, on=self, margins=(6, 5, 6, 6))

    def text(self) -> str:
        return self._label.text()

    def show_message(self, message: str, actions: Actions) -> None:
        if not (message or self.text()):
            return
        self._actions = list(actions.values())
        self._label.setText(without_flags(message))
        for index in range(len(self.buttons), len(actions)):
            self.buttons.append(button := QPushButton())
            self._column.addWidget(button, alignment=Qt.AlignmentFlag.AlignLeft)
            button.clicked.connect(partial(self._act, index))
        for button, label in zip_longest(self.buttons, actions):
            button.setText(literal(label or ""))
            button.setVisible(bool(label))
        self.setVisible(bool(message))

    def _act(self, index: int) -> None:
        self._actions[index]()
