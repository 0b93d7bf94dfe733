"""Messages above the plots. They never take the focus, so none interrupts a drag."""

import html
from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QToolButton, QVBoxLayout, QWidget

from regviz.gui.panels.labels import plain_label
from regviz.gui.properties import configured

_LONGEST = 420
_MENTION_MS = 5000


class Notice(QFrame):
    def __init__(self, text: str, actions: Mapping[str, Callable[[], object]], alarm: bool) -> None:
        super().__init__()
        configured(self, objectName="alarm" if alarm else "notice")
        self.text = text
        label = plain_label(text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…", wrap=True)
        if len(text) > _LONGEST:
            label.setToolTip(f"<p>{html.escape(text)}</p>")
        label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.buttons = {name: QPushButton(name) for name in actions}
        self.dismiss = configured(QToolButton(), text="✕", accessibleName="Dismiss")
        row = QHBoxLayout(self)
        row.setContentsMargins(12, 4, 6, 4)
        row.addWidget(label, 1)
        for name, button in self.buttons.items():
            button.clicked.connect(lambda _=False, act=actions[name]: act())
            row.addWidget(button)
        row.addWidget(self.dismiss)


class Notices(QWidget):
    """At most one notice on each topic."""

    def __init__(self) -> None:
        super().__init__()
        self.hide()
        self.shown: dict[str, Notice] = {}
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(4)

    def tell(
        self,
        topic: str,
        text: str,
        actions: Mapping[str, Callable[[], object]] | None = None,
        alarm: bool = False,
    ) -> None:
        self.withdraw(topic)
        notice = self.shown[topic] = Notice(text, actions or {}, alarm)
        notice.dismiss.clicked.connect(lambda: self.withdraw(topic))
        self._column.addWidget(notice)
        self.show()

    def mention(self, text: str) -> None:
        """Good news, which goes away by itself."""
        self.tell("done", text)
        QTimer.singleShot(_MENTION_MS, self.shown["done"], lambda: self.withdraw("done"))

    def withdraw(self, topic: str) -> None:
        if notice := self.shown.pop(topic, None):
            notice.hide()
            notice.deleteLater()
            self.setVisible(bool(self.shown))
