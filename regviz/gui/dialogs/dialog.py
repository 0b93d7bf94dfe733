"""What the dialogs have in common."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

CANCEL, CLOSE = QDialogButtonBox.StandardButton.Cancel, QDialogButtonBox.StandardButton.Close
ACTION = QDialogButtonBox.ButtonRole.ActionRole


class Dialog(QDialog):
    """It is deleted when it closes."""

    def __init__(self, title: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def make_buttons(self, leave: QDialogButtonBox.StandardButton) -> QDialogButtonBox:
        """Return a row of buttons with the one that leaves the dialog."""
        buttons = QDialogButtonBox(leave, parent=self)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        return buttons
