"""Fields for formulas, which are checked as they are typed."""

from collections.abc import Collection
from typing import Any

from PySide6.QtCore import QRect, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QLineEdit, QWidget

from regviz.data.formula_parser import FormulaError, is_formula
from regviz.features.formulas import parse
from regviz.gui.panels.section import Section, State
from regviz.gui.widgets.basics import Remark, configured, vbox
from regviz.gui.widgets.choices import Choice, Options

_FORMULA = ("formula",)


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


class ColumnOrFormula:
    """It binds the section's list for `field`, whose last entry opens a row in which to type."""

    def __init__(
        self, section: Section, field: str, label: str, tip: str, example: str, **rules: Any
    ) -> None:
        """`rules` are those of `Section.declare`."""
        self._section, self._field, self._row = section, field, f"{field}_formula"
        self._options: Options = ()
        self._value: str | None = None
        self._entered_text: str | None = None
        self._is_typing = False
        self.choice = section.declare(
            field, label, Choice(), tip, for_tables=True, show=self._show, bind=False, **rules
        )
        self._entry = section.declare(
            self._row,
            "",
            FormulaEntry(f"formula for the {field.replace('_', ' ')}"),
            "Use + − * / ^ and functions such as log and sqrt; put names with spaces in quotes.",
            when=lambda _: self._is_typing,
            folded=rules.get("folded", False),
            bind=False,
        )
        self._entry.field.setPlaceholderText(f"A formula, as {example}")
        self.choice.changed.connect(self._chosen)
        self._entry.entered.connect(self._entered)

    def offer(self, options: Options, numeric: Collection[str]) -> None:
        self._options, self._entry.columns, self._is_typing = options, numeric, False
        self._list()

    def _show(self, state: State) -> None:
        """What was typed stays, to be corrected, until it has been fitted."""
        value, fitted = state.settings.value(self._field), state.fitted.value(self._field)
        if value != self._value:
            self._value = value
            self._list()
        if self._entered_text is not None and self._entered_text == value == fitted:
            self._is_typing, self._entered_text = False, None

    def _list(self) -> None:
        value = self._value
        formula = [] if value is None or value in dict(self._options) else [(value, value)]
        self.choice.set_options([*self._options, *formula, (_FORMULA, "A formula…")])
        self.choice.show_value(value)

    def _chosen(self, value: Any) -> None:
        self._is_typing = value == _FORMULA
        self._section.show_row(self._row, self._is_typing)
        if not self._is_typing:
            self._section.edited.emit({self._field: value})
            return
        self.choice.show_value(self._value)
        self._entry.field.setText("" if self._value in self._entry.columns else self._value)
        self._entry.setFocus()

    def _entered(self, text: str) -> None:
        if text == self._value:
            self._chosen(text)
        else:
            self._entered_text = text
            self._section.edited.emit({self._field: text})
