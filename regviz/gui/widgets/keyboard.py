"""Shortcuts, and the text that has been typed but not confirmed when one is pressed."""

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QAbstractSpinBox, QLineEdit, QWidget

Key = QKeySequence.StandardKey | str


class Shortcuts:
    """Qt runs neither of two actions that have the same key.

    The keys of a `StandardKey` depend on the platform: Refresh is Ctrl+R on macOS and GNOME. So a
    key that is given by name is removed from every `StandardKey`.
    """

    def __init__(self) -> None:
        self._keys: dict[QAction, tuple[Key, ...]] = {}

    def assign(self, action: QAction, keys: tuple[Key, ...]) -> None:
        self._keys[action] = keys
        named = [
            QKeySequence(k) for given in self._keys.values() for k in given if isinstance(k, str)
        ]
        for each, given in self._keys.items():
            each.setShortcuts([sequence for key in given for sequence in _sequences(key, named)])


def _sequences(key: Key, named: list[QKeySequence]) -> list[QKeySequence]:
    if isinstance(key, str):
        return [QKeySequence(key)]
    return [sequence for sequence in QKeySequence.keyBindings(key) if sequence not in named]


def confirm_typing(widget: QWidget) -> None:
    """Put such text to use, in the window of `widget`. A shortcut does not leave the field."""
    window = widget.window()
    for line in window.findChildren(QLineEdit):
        if not (line.isModified() and line.isVisible() and line.window() is window):
            continue
        if isinstance(box := line.parent(), QAbstractSpinBox):
            box.interpretText()
        has_cursor = line is window.focusWidget()
        line.editingFinished.emit()
        # A new term that the user has left in its field is not part of the model.
        if has_cursor:
            line.returnPressed.emit()
        line.setModified(False)
