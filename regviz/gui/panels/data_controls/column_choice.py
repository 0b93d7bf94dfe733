"""A list of columns that also takes a formula."""

from collections.abc import Collection
from typing import Any

from regviz.gui.panels.formula_field import FormulaEntry
from regviz.gui.widgets.choices import Choice, Options
from regviz.gui.widgets.section import Section

_FORMULA = ("formula",)


class ColumnOrFormula:
    """Binds the section's list for `field`. Its last entry opens a row in which to type."""

    def __init__(self, section: Section, field: str, example: str, folded: bool = False) -> None:
        self._section, self._field, self._row = section, field, f"{field}_formula"
        self._choice: Choice = section.controls[field]
        self._options: Options = ()
        self._value: str | None = None
        self._entered_text: str | None = None
        self._is_typing = False
        tip = "Use + − * / ^ and functions such as log and sqrt; put names with spaces in quotes."
        self._entry = FormulaEntry(f"formula for the {field.replace('_', ' ')}")
        self._entry.field.setPlaceholderText(f"A formula, as {example}")
        section.add(self._row, "", self._entry, tip, folded, bind=False)
        self._choice.changed.connect(self._chosen)
        self._entry.entered.connect(self._entered)

    def offer(self, options: Options, numeric: Collection[str]) -> None:
        self._options, self._entry.columns, self._is_typing = options, numeric, False
        self._list()

    def show(self, value: str | None, fitted: str | None) -> list[str]:
        """What was typed stays, to be corrected, until it has been `fitted`."""
        if value != self._value:
            self._value = value
            self._list()
        if self._entered_text is not None and self._entered_text == value == fitted:
            self._is_typing, self._entered_text = False, None
        return [self._field, self._row] if self._is_typing else [self._field]

    def _list(self) -> None:
        value = self._value
        own = [] if value is None or value in self._entry.columns else [(value, value)]
        self._choice.set_options([*self._options, *own, (_FORMULA, "A formula…")])
        self._choice.show_value(value)

    def _chosen(self, value: Any) -> None:
        self._is_typing = value == _FORMULA
        self._section.show_row(self._row, self._is_typing)
        if not self._is_typing:
            self._section.edited.emit({self._field: value})
            return
        self._choice.show_value(self._value)
        self._entry.field.setText("" if self._value in self._entry.columns else self._value)
        self._entry.setFocus()

    def _entered(self, text: str) -> None:
        if text == self._value:
            self._chosen(text)
        else:
            self._entered_text = text
            self._section.edited.emit({self._field: text})
