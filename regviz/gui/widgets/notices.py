"""Messages above the plots. They never take the focus, so none interrupts a drag."""

import html
from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QScrollArea,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from regviz.gui.widgets.labels import plain_label
from regviz.gui.widgets.properties import configured

_LONGEST = 420
_MENTION_MS = 5000
# More warnings than this scroll, so that they leave room for the plots.
_WARNINGS_IN_SIGHT = 4
_BUTTONS_BESIDE = 2
_QUESTION = "question"


class Notice(QFrame):
    """Warnings come first and are never shortened."""

    def __init__(
        self,
        text: str,
        actions: Mapping[str, Callable[[], object]],
        alarm: bool,
        warnings: Sequence[str],
    ) -> None:
        super().__init__()
        configured(self, objectName="alarm" if alarm else "warning" if warnings else "notice")
        self.text = " ".join([*warnings, text]).strip()
        words = QVBoxLayout()
        words.setSpacing(2)
        if warnings:
            words.addWidget(_warning_list(warnings))
        if text:
            label = _selectable(text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…")
            if len(text) > _LONGEST:
                label.setToolTip(f"<p>{html.escape(text)}</p>")
            words.addWidget(label)
        self.buttons = {name: QPushButton(name.replace("&", "&&")) for name in actions}
        self.dismiss = configured(QToolButton(), text="✕", accessibleName="Dismiss")
        row = QHBoxLayout(self)
        row.setContentsMargins(12, 4, 6, 4)
        row.addLayout(words, 1)
        # Beside the text, the many buttons of a question would leave it no room.
        is_crowded = len(actions) > _BUTTONS_BESIDE
        buttons = QHBoxLayout() if is_crowded else row
        for name, button in self.buttons.items():
            button.clicked.connect(lambda _=False, act=actions[name]: act())
            buttons.addWidget(button)
        if is_crowded:
            buttons.addStretch()
            words.addLayout(buttons)
        row.addWidget(self.dismiss)


def _selectable(text: str) -> QLabel:
    label = plain_label(text, wrap=True)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return label


def _warning_list(warnings: Sequence[str]) -> QWidget:
    label = _selectable("\n".join(f"⚠ {warning}" for warning in warnings))
    if len(warnings) <= _WARNINGS_IN_SIGHT:
        return label
    scroller = QScrollArea(widgetResizable=True)
    scroller.setFrameShape(QFrame.Shape.NoFrame)
    scroller.setStyleSheet("QScrollArea, QScrollArea QWidget#text { background: transparent; }")
    for part in (scroller.viewport(), label):
        part.setObjectName("text")
    scroller.setWidget(label)
    scroller.setFixedHeight((_WARNINGS_IN_SIGHT + 2) * label.fontMetrics().lineSpacing())
    return scroller


class Notices(QWidget):
    """At most one notice on each topic. Alarms and warnings go above routine notices."""

    def __init__(self) -> None:
        super().__init__()
        self.hide()
        self.shown: dict[str, Notice] = {}
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(4)
        self._fading = QTimer(self, singleShot=True, interval=_MENTION_MS)
        self._fading.timeout.connect(lambda: self.withdraw("done"))

    def tell(
        self,
        topic: str,
        text: str,
        actions: Mapping[str, Callable[[], object]] | None = None,
        alarm: bool = False,
        warnings: Sequence[str] = (),
    ) -> None:
        self.withdraw(topic)
        notice = self.shown[topic] = Notice(text, actions or {}, alarm, warnings)
        notice.dismiss.clicked.connect(lambda: self.withdraw(topic))
        self._column.insertWidget(0 if alarm or warnings else -1, notice)
        self.show()

    def ask(self, question: str, choices: Mapping[str, Callable[[], object]]) -> None:
        """Show a question on how the open data are read. It cannot be dismissed."""
        text = "The plots show a guess until you choose." if choices else ""
        self.tell(_QUESTION, text, choices, warnings=[question])
        self.shown[_QUESTION].dismiss.hide()

    def withdraw_question(self) -> None:
        self.withdraw(_QUESTION)
        self.withdraw("answer first")

    def insist_on_answer(self) -> bool:
        """Return whether a question is open. If so, say that it must be answered before writing."""
        if _QUESTION in self.shown:
            text = "Nothing was written. First answer the question below, and then try again."
            self.tell("answer first", text, alarm=True)
        return _QUESTION in self.shown

    def mention(self, text: str) -> None:
        """Good news, which goes away by itself."""
        self.tell("done", text)
        self._fading.start()

    def withdraw(self, topic: str) -> None:
        if notice := self.shown.pop(topic, None):
            notice.hide()
            notice.deleteLater()
            self.setVisible(bool(self.shown))
