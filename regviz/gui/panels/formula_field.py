"""Fields for formulas, which are checked as they are typed."""

from collections.abc import Collection

from PySide6.QtCore import QRect, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QLineEdit, QWidget

from regviz.data.formula_parser import FormulaError, is_formula
from regviz.features.formulas import parse
from regviz.gui.widgets.basics import Remark, configured, vbox


class FormulaField(QLineEdit):
    """Underlines the characters that are at fault."""

    mistake: FormulaError | None = None
    is_usable = True
    """It may be False although no character is at fault."""

    def mark(self, mistake: FormulaError | None) -> str:
        """Returns the mistake as a sentence."""
        self.mistake, self.is_usable = mistake, mistake is None
        self.update()
        return mistake.problem[0].upper() + mistake.problem[1:] if mistake else ""

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.mistake is None:
            return
        width, text = self.fontMetrics().horizontalAdvance, self.text()
        origin = self.cursorRect().center().x() + 1 - width(text[: self.cursorPosition()])
        left = origin + width(text[: self.mistake.start])
        right = origin + width(text[: self.mistake.end])
        with QPainter(self) as painter:
            painter.setClipRect(QRect(3, 0, self.width() - 6, self.height()))
            painter.setPen(QPen(QColor("#e0392b"), 2))
            painter.drawLine(left, self.height() - 4, max(right, left + 6), self.height() - 4)


class FormulaEntry(QWidget):
    """A formula of the numeric `columns`, to be used as if it were a column."""

    entered = Signal(str)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.columns: Collection[str] = ()
        self.field = configured(FormulaField(), accessibleName=name)
        self.hint = Remark()
        vbox(self.field, self.hint, on=self, spacing=4)
        self.setFocusProxy(self.field)
        self.field.textChanged.connect(self._check)
        self.field.returnPressed.connect(self._submit)

    def _check(self) -> None:
        text, mistake = self.field.text(), None
        try:
            if text.strip():
                parse(text, self.columns, "formula")
        except FormulaError as error:
            mistake = error
        hint = self.field.mark(mistake) or "Press Enter to use it."
        self.hint.show_text(hint if text.strip() else "")
        self.updateGeometry()

    def _submit(self) -> None:
        if (text := self.field.text().strip()) and self.field.mistake is None:
            self.entered.emit(text if is_formula(text) else parse(text, self.columns).inputs[0])
