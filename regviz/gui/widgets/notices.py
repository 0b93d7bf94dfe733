"""All the messages, in one line of fixed height. None takes the focus or moves the plots."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import get_args

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollArea, QWidget

from regviz.base.words import counted
from regviz.gui.widgets.basics import configured, hbox, remove_widget, tool_button, vbox
from regviz.gui.widgets.messages import Actions, Kind, Message, MessageCard, MessageLine

_MENTION_MS = 5000
_QUESTION = "question"
_NOTHING = Message("note", can_be_dismissed=False)
_URGENCY: tuple[Kind, ...] = get_args(Kind)
_PANEL_CHARACTERS = 90


class Notices(QWidget):
    """There is at most one message on each topic, and the line shows the most urgent.

    `more` opens the `panel`, which lies over the plots and has every message whole. That opens by
    itself when an alarm or a question does not fit in the line.
    """

    panel_toggled = Signal()

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.shown: dict[str, Message] = {}
        self.cards: dict[str, MessageCard] = {}
        """Those in the panel, while it is open."""
        self._standing: list[str] = []
        self._unseen: set[str] = set()
        self._is_unasked = False
        """Whether the panel has opened by itself. It then has only the urgent messages."""
        self._leading = ""
        self._is_quiet = self._hides_standing = False
        self.line = MessageLine()
        self.line.dismissed.connect(lambda: self.withdraw(self._leading))
        self.more = tool_button("", checkable=True, visible=False, accessibleName="All messages")
        self.more.toggled.connect(self._toggle_panel)
        self.panel = configured(
            QScrollArea(window, widgetResizable=True), objectName="messages", visible=False
        )
        self.panel.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._stack = configured(QWidget(), objectName="cards")
        self._column = vbox(on=self._stack, margins=(6, 6, 6, 6))
        self.panel.setWidget(self._stack)
        hbox((self.line, 1), self.more, on=self, spacing=4)
        self._fading = QTimer(self, singleShot=True, interval=_MENTION_MS)
        self._fading.timeout.connect(lambda: self.withdraw("done"))

    def post(self, topic: str, message: Message) -> None:
        self.shown.pop(topic, None)
        self.shown[topic] = message
        if message.is_urgent:
            self._unseen.add(topic)
        self._show()

    def tell(
        self,
        topic: str,
        text: str,
        actions: Actions | None = None,
        alarm: bool = False,
        warnings: Sequence[str] = (),
    ) -> None:
        kind: Kind = "alarm" if alarm else "warning" if warnings else "notice"
        self.post(topic, Message(kind, text, actions or {}, tuple(warnings)))

    def set_standing(self, messages: Mapping[str, Message]) -> None:
        """Replace the messages that last as long as their cause. They follow others of a kind."""
        for topic in self._standing:
            del self.shown[topic]
        self._standing = list(messages)
        self.shown = dict(reversed([*messages.items()])) | self.shown
        self._show()

    def ask(self, question: str, choices: Actions) -> None:
        """Show a question on how the open data are read. It cannot be dismissed."""
        text = "The plots show a guess until you choose." if choices else ""
        self.post(_QUESTION, Message("question", text, choices, (question,), False))

    def withdraw_question(self) -> None:
        self.withdraw(_QUESTION)
        self.withdraw("answer first")

    def insist_on_answer(self) -> bool:
        """Return whether a question is open. If so, say that it must be answered before writing."""
        if _QUESTION in self.shown:
            text = "Nothing was written. First answer the question, and then try again."
            self.tell("answer first", text, alarm=True)
        return _QUESTION in self.shown

    def mention(self, text: str) -> None:
        """Show good news, which goes away by itself."""
        self.post("done", Message("news", text))
        self._fading.start()

    def withdraw(self, topic: str) -> None:
        if self.shown.pop(topic, None):
            self._show()

    def set_quiet(self, is_quiet: bool, hides_standing: bool = False) -> None:
        """While it is quiet, notices and routine notes are shown only in the panel.

        A lesson shows poor fits on purpose, so there the warnings about the fit wait too.
        """
        self._is_quiet, self._hides_standing = is_quiet, hides_standing
        self._show()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show()

    def place_panel(self) -> None:
        if not self.more.isChecked():
            return
        window = self.window()
        corner = self.mapTo(window, QPoint(self.width(), -8))
        width = min(_PANEL_CHARACTERS * self.fontMetrics().horizontalAdvance("n"), corner.x() - 8)
        frame = 2 * self.panel.frameWidth()
        height = min(self._stack.heightForWidth(width - frame) + frame, round(0.8 * corner.y()))
        self.panel.setGeometry(corner.x() - width, corner.y() - height, width, height)

    def _ranked(self) -> list[str]:
        """Return the topics by urgency, and then the newest first."""
        newest_first = list(self.shown)[::-1]
        return sorted(newest_first, key=lambda t: _URGENCY.index(self.shown[t].kind))

    def _show(self) -> None:
        urgent = {topic for topic, message in self.shown.items() if message.is_urgent}
        if not self.shown or (self._is_unasked and not urgent):
            self.more.setChecked(False)
        if self.more.isChecked():
            self._leading, self._unseen = "", set()
        else:
            waiting = self._standing if self._hides_standing else ()
            self._leading = next((topic for topic in self._ranked() if topic not in waiting), "")
        if self._is_quiet and self.shown.get(self._leading, _NOTHING).kind in ("notice", "note"):
            self._leading = ""
        self.line.show_message(self.shown.get(self._leading, _NOTHING))
        is_whole = self._fit_line()
        if self.isVisible() and self._unseen & urgent and (len(urgent) > 1 or not is_whole):
            self._is_unasked = True
            self.more.setChecked(True)
        self._fill_panel()

    def _fit_line(self) -> bool:
        """Offer the panel if it has more to show, and return whether the line is whole."""
        others = [message.kind for topic, message in self.shown.items() if topic != self._leading]
        sign = "⚠ " if {"alarm", "question", "warning"}.intersection(others) else ""
        text = f"{sign}{len(others)} more" if others else "Read all"
        if not self._leading:
            text = sign + counted(len(others), "note")
        self.more.setText("Close" if self.more.isChecked() else text)
        is_whole = False
        for has_more in (bool(others) or self.more.isChecked(), True):
            taken = self.more.sizeHint().width() + 4 if has_more else 0
            self.line.resize(self.width() - taken, self.height())
            if (is_whole := self.line.fit_message()) or has_more:
                self.more.setVisible(has_more)
                break
        return is_whole

    def _toggle_panel(self, is_open: bool) -> None:
        self._is_unasked &= is_open
        self.panel.setVisible(is_open)
        self.panel.raise_()
        self._show()
        self.panel_toggled.emit()

    def _fill_panel(self) -> None:
        wanted = {
            topic: self.shown[topic]
            for topic in (self._ranked() if self.more.isChecked() else ())
            if self.shown[topic].is_urgent or not self._is_unasked
        }
        for topic, card in list(self.cards.items()):
            if card.message is not wanted.get(topic):
                self._column.removeWidget(self.cards.pop(topic))
                remove_widget(card)
        for index, (topic, message) in enumerate(wanted.items()):
            if topic not in self.cards:
                card = self.cards[topic] = MessageCard(message)
                card.dismissed.connect(partial(self.withdraw, topic))
                self._column.insertWidget(index, card)
                card.show()
        self.place_panel()
