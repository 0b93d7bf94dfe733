"""The same penalty in the words of other tools, both ways."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from regviz.analysis.translation.tools import TOOLS, Translation
from regviz.gui.dialogs.dialog import CLOSE, Dialog
from regviz.gui.widgets.basics import STRETCH, Remark, plain_label, vbox


class TranslatorDialog(Dialog):
    entered = Signal(str, str)
    """A tool, and the arguments that were typed for it."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__("λ in Other Tools", parent)
        self.calls = {tool: QLineEdit() for tool in TOOLS}
        self.remarks = {tool: plain_label(name="muted", wrap=True) for tool in TOOLS}
        self.problem, buttons = Remark("problem"), self.make_buttons(CLOSE)
        buttons.button(CLOSE).setAutoDefault(False)
        text = "These make the same fit. Type a tool’s arguments and press Enter to use them here."
        rows: list[QWidget] = [plain_label(text, wrap=True)]
        for tool, line in self.calls.items():
            line.setAccessibleName(tool)
            line.returnPressed.connect(partial(self._typed, tool))
            rows += [plain_label(tool, "heading"), line, self.remarks[tool]]
        vbox(*rows, self.problem, STRETCH, buttons, on=self, margins=None)
        self.resize(640, 440)

    def show_translations(self, translations: list[Translation]) -> None:
        self.problem.hide()
        for translation in translations:
            self.calls[translation.tool].setText(translation.call)
            self.calls[translation.tool].setCursorPosition(0)
            self.remarks[translation.tool].setText(translation.remark)

    def _typed(self, tool: str) -> None:
        self.entered.emit(tool, self.calls[tool].text())
