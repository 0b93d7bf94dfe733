"""Asking for a path without blocking the event loop."""

import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from regviz.gui.preferences import Preferences

_SUFFIXES = "*.csv *.tsv *.txt *.dat *.gz *.xlsx *.xlsm *.xlsb *.xls *.ods *.parquet"
TABLES = f"Tables ({_SUFFIXES});;All files (*)"
LESSONS = "Lessons (*.regviz *.toml)"
ANY_FILE = f"Tables, projects and lessons ({_SUFFIXES} *.regviz *.toml);;All files (*)"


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
) -> QFileDialog:
    """`name` has no suffix: the chosen kind supplies one, unless the user types another."""
    dialog = _dialog(parent, preferences, title, kinds, then)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)

    def follow(kind: str) -> None:
        dialog.setDefaultSuffix(kind.partition("*.")[2].rstrip(")"))

    dialog.filterSelected.connect(follow)
    follow(kinds.split(";;")[0])
    dialog.selectFile(re.sub(r"[^\w -]+", "-", name) + f".{dialog.defaultSuffix()}")
    dialog.open()
    return dialog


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
