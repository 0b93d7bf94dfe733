"""Why a setting was refused, with a button for each way out."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import zip_longest
from typing import TypeAlias

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QPushButton, QVBoxLayout, QWidget

from regviz.gui.widgets.labels import plain_label
from regviz.gui.widgets.properties import configured

Actions: TypeAlias = Mapping[str, Callable[[], object]]
_MOST_CHOICES = 2


class ProblemBox(QFrame):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        configured(self, objectName="alarm", visible=False)
        self._label = plain_label(name="problem", wrap=True)
        self._actions: list[Callable[[], object]] = []
        self.buttons = [QPushButton() for _ in range(_MOST_CHOICES)]
        column = QVBoxLayout(self)
        column.setContentsMargins(6, 5, 6, 6)
        column.addWidget(self._label)
        for index, button in enumerate(self.buttons):
            column.addWidget(button, alignment=Qt.AlignmentFlag.AlignLeft)
            button.clicked.connect(partial(self._act, index))

    def text(self) -> str:
        return self._label.text()

    def show_message(self, message: str, actions: Actions) -> None:
        if not (message or self.text()):
            return
        self._actions = list(actions.values())
        self._label.setText(message)
        for button, label in zip_longest(self.buttons, list(actions)[:_MOST_CHOICES]):
            button.setText(label or "")
            button.setVisible(bool(label))
        self.setVisible(bool(message))

    def _act(self, index: int) -> None:
        self._actions[index]()
