"""Text that has been typed in a field, but not yet confirmed with Enter."""

from PySide6.QtWidgets import QAbstractSpinBox, QLineEdit, QWidget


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
