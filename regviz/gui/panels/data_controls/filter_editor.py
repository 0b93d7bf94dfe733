"""The typed filter, with what its check has found."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from regviz.base.words import counted
from regviz.data.formula_parser import FormulaError, quote
from regviz.data.table import Table
from regviz.gui.panels.formula_field import FormulaField
from regviz.gui.widgets.basics import Remark, configured, hbox, tool_button, vbox
from regviz.gui.widgets.choices import literal

_MOST_OFFERED = 30


class FilterEditor(QWidget):
    changed = Signal(object)
    typed = Signal(str)
    """Text to be checked. The answer comes to `show_count` or `show_mistake`."""

    def __init__(self) -> None:
        super().__init__()
        self._fitted: str | None = None
        self._has_codes = False
        self.field = configured(FormulaField(clearButtonEnabled=True), accessibleName="filter")
        self.hint = Remark()
        name = "Keep one level of a category"
        self.levels = tool_button("▾", f"{name}.", accessibleName=name)
        self.levels.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self._menu = QMenu(self.levels)
        self.levels.setMenu(self._menu)
        vbox(hbox(self.field, self.levels), self.hint, on=self, spacing=3)
        self.setFocusProxy(self.field)
        self.field.textEdited.connect(self._edited)
        self.field.editingFinished.connect(self._submit)

    def offer(self, table: Table | None) -> None:
        self._fitted = None
        self._write("")
        for menu in self._menu.findChildren(QMenu):
            menu.deleteLater()
        self._menu.clear()
        self._has_codes = False
        columns = table.columns if table else ()
        few = [c for c in columns if c.kind == "category" and 1 < len(c.levels) <= _MOST_OFFERED]
        for column in few[:_MOST_OFFERED]:
            # In a lesson, the levels that no step uses have no names.
            levels = filter(None, column.levels)
            self._add(column.name, {x: '"' + x.replace('"', '""') + '"' for x in levels})
        self.levels.setVisible(bool(few))
        number = next((c.name for c in columns if c.kind == "number" and not c.identifier), "x")
        self.field.setPlaceholderText(f"Filter, as {quote(number)} > 0")

    def offer_codes(self, codes: Sequence[tuple[str, Sequence[int]]]) -> None:
        """Columns of a few whole numbers, which are known only once the table has been fitted."""
        if codes and not self._has_codes:
            self._has_codes = True
            for name, values in codes[:_MOST_OFFERED]:
                self._add(name, {str(value): str(value) for value in values})
            self.levels.show()

    def _add(self, name: str, written: dict[str, str]) -> None:
        menu = self._menu.addMenu(literal(name))
        for level, text in written.items():
            menu.addAction(literal(level), partial(self._use, f"{quote(name)} == {text}"))

    def show_value(self, fitted: str | None) -> None:
        """Only the filter of a fit is written, so text that was refused stays to be corrected."""
        if fitted != self._fitted:
            self._fitted = fitted
            self._write(fitted or "")

    def show_count(self, kept: int, rows: int) -> None:
        self.field.mark(None)
        self.field.is_usable = kept > 0
        hint = f"Keeps {kept:,} of {counted(rows, 'row')}. Press Enter to use it."
        self._show_hint(hint if kept else "No row meets this condition.")

    def show_mistake(self, error: Exception) -> None:
        self._show_hint(
            self.field.mark(error if isinstance(error, FormulaError) else None) or str(error)
        )
        self.field.is_usable = False

    def _show_hint(self, text: str) -> None:
        self.hint.show_text(text)
        self.updateGeometry()

    def _write(self, text: str) -> None:
        if text != self.field.text():
            self.field.setText(text)
            self.field.setCursorPosition(0)
        self.field.mark(None)
        self._show_hint("")
        self.typed.emit("")

    def _edited(self, text: str) -> None:
        self.field.is_usable = True
        if text.strip() in ("", self._fitted):
            self._write(text)
            self.changed.emit(text.strip() or None)
        else:
            self.typed.emit(text)

    def _use(self, condition: str) -> None:
        self._write(condition)
        self._submit()

    def _submit(self) -> None:
        if self.field.is_usable and (text := self.field.text().strip() or None) != self._fitted:
            self.changed.emit(text)
