"""A list of columns that also takes a formula."""

from collections.abc import Collection
from typing import Any

from regviz.gui.panels.formula_field import FormulaEntry
from regviz.gui.panels.section import Section, State
from regviz.gui.widgets.choices import Choice, Options

_FORMULA = ("formula",)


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
        formula = [] if value is None or value in self._entry.columns else [(value, value)]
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
