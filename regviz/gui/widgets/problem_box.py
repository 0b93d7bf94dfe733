"""Why a setting was refused, with a button for the way out if there is one."""

from collections.abc import Callable, Mapping
from typing import TypeAlias

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QPushButton, QVBoxLayout, QWidget

from regviz.gui.widgets.labels import plain_label
from regviz.gui.widgets.properties import configured

Actions: TypeAlias = Mapping[str, Callable[[], object]]


class ProblemBox(QFrame):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        configured(self, objectName="alarm", visible=False)
        self._label, self.button = plain_label(name="problem", wrap=True), QPushButton()
        self._actions: Actions = {}
        column = QVBoxLayout(self)
        column.setContentsMargins(6, 5, 6, 6)
        column.addWidget(self._label)
        column.addWidget(self.button, alignment=Qt.AlignmentFlag.AlignLeft)
        self.button.clicked.connect(self._act)

    def text(self) -> str:
        return self._label.text()

    def show_message(self, message: str, actions: Actions) -> None:
        """Only the first of the `actions` is offered."""
        if not (message or self.text()):
            return
        self._actions = actions
        self._label.setText(message)
        self.button.setText(next(iter(actions), ""))
        self.button.setVisible(bool(actions))
        self.setVisible(bool(message))

    def _act(self) -> None:
        next(iter(self._actions.values()))()
