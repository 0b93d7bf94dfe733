"""The same penalty in the words of other tools, both ways."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QVBoxLayout, QWidget

from regviz.analysis.translation.tools import TOOLS, Translation
from regviz.gui.widgets.basics import plain_label


class TranslatorDialog(QDialog):
    entered = Signal(str, str)
    """A tool, and the arguments that were typed for it."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("λ in Other Tools")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.calls = {tool: QLineEdit() for tool in TOOLS}
        self.remarks = {tool: plain_label(name="muted", wrap=True) for tool in TOOLS}
        self.problem = plain_label(name="problem", wrap=True)
        self.problem.hide()
        buttons, column = (
            QDialogButtonBox(QDialogButtonBox.StandardButton.Close, parent=self),
            QVBoxLayout(self),
        )
        buttons.button(QDialogButtonBox.StandardButton.Close).setAutoDefault(False)
        column.addWidget(
            plain_label(
                "These make the same fit. Type a tool’s arguments and press Enter to use them "
                "here.",
                wrap=True,
            )
        )
        for tool, line in self.calls.items():
            line.setAccessibleName(tool)
            line.returnPressed.connect(partial(self._typed, tool))
            for widget in (plain_label(tool, "heading"), line, self.remarks[tool]):
                column.addWidget(widget)
        column.addWidget(self.problem)
        column.addStretch()
        column.addWidget(buttons)
        self.resize(640, 440)
        buttons.rejected.connect(self.reject)

    def show_translations(self, found: list[Translation]) -> None:
        self.problem.hide()
        for translation in found:
            self.calls[translation.tool].setText(translation.call)
            self.calls[translation.tool].setCursorPosition(0)
            self.remarks[translation.tool].setText(translation.remark)

    def show_problem(self, message: str) -> None:
        self.problem.setText(message)
        self.problem.show()

    def _typed(self, tool: str) -> None:
        self.entered.emit(tool, self.calls[tool].text())
