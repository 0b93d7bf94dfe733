"""The editor of a plot's words and axes, as a small window."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QDialog, QLayout, QVBoxLayout, QWidget

from regviz.gui.dialogs.styling.editor import StyleEditor


class StyleDialog(QDialog):
    """It stays open beside its plot, while the sliders are used."""

    def __init__(self, title: str, view: QWidget) -> None:
        super().__init__(view.window(), Qt.WindowType.Tool)
        self.view, self.editor = view, StyleEditor()
        self.setWindowTitle(f"Title and Axes: {title}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.editor.setFixedWidth(self.fontMetrics().horizontalAdvance("n" * 52))
        column = QVBoxLayout(self)
        column.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        column.addWidget(self.editor)

    def stand_beside_its_plot(self) -> None:
        room, size = self.view.screen().availableGeometry(), self.sizeHint()
        corner = self.view.mapToGlobal(QPoint())
        right = corner.x() + self.view.width() + 8
        x = right if right + size.width() <= room.right() else corner.x() - size.width() - 8
        self.move(max(x, room.left()), min(corner.y(), room.bottom() - size.height() - 30))
