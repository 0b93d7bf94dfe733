"""Why a setting was refused, with a button for each way out."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import zip_longest
from typing import TypeAlias

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QPushButton, QVBoxLayout, QWidget

from regviz.base.notes import without_flags
from regviz.gui.widgets.choices import literal
from regviz.gui.widgets.labels import plain_label
from regviz.gui.widgets.properties import configured

Actions: TypeAlias = Mapping[str, Callable[[], object]]


class ProblemBox(QFrame):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        configured(self, objectName="alarm", visible=False)
        self._label = plain_label(name="problem", wrap=True)
        self._actions: list[Callable[[], object]] = []
        self.buttons: list[QPushButton] = []
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(6, 5, 6, 6)
        self._column.addWidget(self._label)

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
