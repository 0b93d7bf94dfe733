"""Asking for a path, or whether to save, without blocking the event loop."""

import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from regviz.base.words import counted
from regviz.gui.preferences import Preferences

_SUFFIXES = "*.csv *.tsv *.txt *.dat *.gz *.xlsx *.xlsm *.xlsb *.xls *.ods *.parquet"
TABLES = f"Tables ({_SUFFIXES});;All files (*)"
ANY_FILE = f"Tables, projects and lessons ({_SUFFIXES} *.regviz *.toml);;All files (*)"
Act = Callable[[], object]


def ask_to_open(
    parent: QWidget, preferences: Preferences, title: str, kinds: str, then: Callable[[Path], None]
) -> None:
    dialog = _dialog(parent, preferences, title, kinds, then)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.open()


def ask_to_save(
    parent: QWidget,
    preferences: Preferences,
    title: str,
    kinds: str,
    name: str,
    then: Callable[[Path], None],
) -> None:
    """`name` has no suffix: the chosen kind supplies one, unless the user types another."""
    dialog = _dialog(parent, preferences, title, kinds, then)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)

    def follow(kind: str) -> None:
        dialog.setDefaultSuffix(kind.partition("*.")[2].rstrip(")"))

    dialog.filterSelected.connect(follow)
    follow(kinds.split(";;")[0])
    dialog.selectFile(re.sub(r"[^\w -]+", "-", name) + f".{dialog.defaultSuffix()}")
    dialog.open()


def _dialog(
    parent: QWidget, preferences: Preferences, title: str, kinds: str, then: Callable[[Path], None]
) -> QFileDialog:
    dialog = QFileDialog(parent, title, preferences.get("folder", ""), kinds)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.resize(820, 520)

    def chosen(name: str) -> None:
        preferences.set("folder", str(Path(name).parent))
        then(Path(name))

    dialog.fileSelected.connect(chosen)
    return dialog


def ask_about_saving(
    parent: QWidget, name: str, others: int, save: Act, discard: Act, discard_all: Act
) -> None:
    """`others` is the number of questions that follow this one."""
    buttons = QMessageBox.StandardButton
    text = f"Save your work on {name} before closing?"
    if others:
        text += f"\n\nYou also have {counted(others, 'other piece')} of unsaved work."
    choices = buttons.Save | buttons.Discard | buttons.Cancel
    box = QMessageBox(QMessageBox.Icon.Question, "regviz", text, choices, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.button(buttons.Save).clicked.connect(lambda: save())
    box.button(buttons.Discard).setText("Discard")
    box.button(buttons.Discard).clicked.connect(lambda: discard())
    if others:
        every = box.addButton("Discard All", QMessageBox.ButtonRole.DestructiveRole)
        every.clicked.connect(lambda: discard_all())
    box.open()
