"""The same penalty in the words of other tools, both ways."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QVBoxLayout, QWidget

from regviz.analysis.translation.tools import TOOLS, Translation, from_tool, translations
from regviz.base.errors import RegvizError
from regviz.gui.state.document import Document
from regviz.gui.state.jobs import LatestJobs
from regviz.gui.widgets.labels import plain_label


class TranslatorDialog(QDialog):
    def __init__(self, parent: QWidget, document: Document, jobs: LatestJobs) -> None:
        super().__init__(parent)
        self._document, self._jobs = document, jobs
        self._shown: object = None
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
        self.finished.connect(lambda: jobs.cancel("translate"))
        document.arrived.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        if self._document.settings != self._shown:
            self._shown, scene = self._document.settings, self._document.scene()
            self._jobs.run(
                "translate",
                "Translating",
                lambda: translations(scene().fit),
                self._show,
                self._refuse,
            )

    def _show(self, found: list[Translation]) -> None:
        self.problem.hide()
        for translation in found:
            self.calls[translation.tool].setText(translation.call)
            self.calls[translation.tool].setCursorPosition(0)
            self.remarks[translation.tool].setText(translation.remark)

    def _typed(self, tool: str) -> None:
        text, scene = self.calls[tool].text(), self._document.scene()

        def apply(changes: dict[str, Any]) -> None:
            self._shown = None
            self._document.edit(**changes)
            self._refresh()

        self._jobs.run(
            "translate",
            "Translating",
            lambda: from_tool(scene().fit, tool, text),
            apply,
            self._refuse,
        )

    def _refuse(self, error: Exception) -> None:
        if not isinstance(error, RegvizError):
            raise error
        self.problem.setText(str(error))
        self.problem.show()
