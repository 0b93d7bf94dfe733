"""The target, its power, and the inputs."""

from PySide6.QtWidgets import QToolButton

from regviz.data.formula_parser import quote
from regviz.data.table import Table
from regviz.features.formulas import numeric_names
from regviz.gui.panels.data_controls.column_choice import ColumnOrFormula
from regviz.gui.panels.data_controls.power import PowerControls
from regviz.gui.panels.formula_field import FormulaEntry
from regviz.gui.panels.section import Section, State
from regviz.gui.widgets.picker import Picker
from regviz.gui.widgets.thumbnails import ThumbnailDelegate
from regviz.model.settings import Settings
from regviz.workflow.column_traits import ColumnTraits
from regviz.workflow.in_use import all_inputs


class ColumnControls:
    def __init__(self, section: Section) -> None:
        self._section = section
        self._listed_for: object = None
        self._inputs: tuple[str, ...] = ()
        # A formula stays in the list when it is unticked, until the table is replaced.
        self._formulas: dict[str, None] = {}
        opener = QToolButton()
        tip, example = "The column to predict.", "mass / length^3"
        self._target = ColumnOrFormula(section, "target", "target", tip, example, beside=opener)
        self._target.choice.illustrate()
        self.power = PowerControls(section, opener)
        self.new_input = FormulaEntry("formula for an input")
        self.new_input.entered.connect(self._add_input)
        self._picker = Picker("none", self.new_input)
        self.new_input.field.textChanged.connect(self._picker.fit_contents)
        tip = "The columns to predict it from."
        section.declare("inputs", "inputs", self._picker, tip, for_tables=True, show=self._show)
        self.thumbnails = {
            "target": ThumbnailDelegate(self._target.choice.view()),
            "inputs": ThumbnailDelegate(self._picker.list),
        }

    def offer(self, table: Table) -> None:
        numeric = self.new_input.columns = numeric_names(table)
        self._target.offer([(name, name) for name in numeric], numeric)
        self._formulas = {}

    def _show(self, state: State) -> None:
        table, data, traits = state.table, state.data, state.readouts.traits
        self._inputs, typed = all_inputs(state.settings), self.new_input.field.text().strip()
        if typed and typed in all_inputs(state.fitted):
            self.new_input.field.clear()
        listed_for = table, data.target, data.by, self._inputs, traits
        if table and listed_for != self._listed_for:
            self._listed_for = listed_for
            self._list_inputs(table, state.settings, traits)
        self._picker.show_value(self._inputs)

    def _list_inputs(self, table: Table, settings: Settings, traits: ColumnTraits) -> None:
        data, used, names = settings.data, set(self._inputs), []
        self._formulas |= dict.fromkeys(name for name in self._inputs if name not in table)
        for column in table.columns:
            is_free = column.kind != "text" and column.name not in (data.target, data.by)
            if is_free or column.name in used:
                names.append(column.name)
            if is_free and column.name in traits.skewed:
                names.append(f"log({quote(column.name)})")
        self._picker.names = [
            x for x in dict.fromkeys([*names, *self._formulas]) if x != data.target
        ]
        first = next((x for x in (*self._inputs, *names) if x in self.new_input.columns), "x")
        self.new_input.field.setPlaceholderText(f"Add a formula, as sqrt({quote(first)})")

    def _add_input(self, text: str) -> None:
        self._picker.menu().close()
        self._section.edited.emit({"inputs": tuple(dict.fromkeys([*self._inputs, text]))})
