"""The question that is asked about unsaved work when the window closes."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from regviz.base.words import counted

Act = Callable[[], object]


def ask_about_saving(
    parent: QWidget, name: str, others: int, save: Act, discard: Act, discard_all: Act
) -> None:
    """`others` is the number of questions that follow this one."""
    buttons = QMessageBox.StandardButton
    text = f"Save your work on {name} before closing?"
    if others:
        text += f"\n\nYou also have {counted(others, 'other piece')} of unsaved work."
    box = QMessageBox(
        QMessageBox.Icon.Question,
        "regviz",
        text,
        buttons.Save | buttons.Discard | buttons.Cancel,
        parent,
    )
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.button(buttons.Save).clicked.connect(lambda: save())
    box.button(buttons.Discard).setText("Discard")
    box.button(buttons.Discard).clicked.connect(lambda: discard())
    if others:
        every = box.addButton("Discard All", QMessageBox.ButtonRole.DestructiveRole)
        every.clicked.connect(lambda: discard_all())
    box.open()
