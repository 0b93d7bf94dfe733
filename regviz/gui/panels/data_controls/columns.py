"""The target, its power, the inputs, and the groups."""

from functools import partial

from PySide6.QtWidgets import QSizePolicy, QToolButton, QWidget

from regviz.analysis.estimates.f_tests import simpler_curves
from regviz.base.limits import MAX_GROUPS
from regviz.data.formula_parser import quote
from regviz.data.table import Table
from regviz.features.formulas import numeric_names
from regviz.features.interactions import interacting_pairs
from regviz.features.parameters.sharing import what_is_shared
from regviz.figures.core.axes import shorten
from regviz.gui.panels.data_controls.input_menus import InputMenus
from regviz.gui.panels.feature_controls.sharing import can_share
from regviz.gui.panels.formula_field import ColumnOrFormula, FormulaEntry
from regviz.gui.panels.section import Section, State
from regviz.gui.widgets.basics import configured, hbox, plain_label, tool_button, vbox
from regviz.gui.widgets.choices import Choice, Options, Segments
from regviz.gui.widgets.picker import Picker
from regviz.gui.widgets.slider import Scale, Slider
from regviz.gui.widgets.thumbnails import ThumbnailDelegate
from regviz.model.errors.covariance import FTest
from regviz.model.likelihood.box_cox import GREATEST_POWER, LEAST_POWER
from regviz.model.losses.catalog import LOSSES
from regviz.model.rows.categories import grouping_columns
from regviz.model.settings import CROSSED, Settings
from regviz.workflow.column_traits import ColumnTraits
from regviz.workflow.in_use import all_inputs

_STOPS: dict[float | str, str] = {-1.0: "reciprocal", 0.0: "log", 0.5: "root", 1.0: "none"}
_SHORT = _STOPS | {-1.0: "1/y", 1.0: "Transform…"}
_TIP = (
    "Fit (y^P − 1)/P in place of the target y, or log y at P = 0. A lower power evens out "
    "residuals that grow with the target. Curves and predictions stay in the target’s own units."
)
_CURVES = {
    "same": "One curve for all the groups. They only colour the points.",
    "parallel": "One shape, which each group moves up or down, or scales if it starts at 0.",
    "separate": "Each group has a curve of its own.",
}
_CLEAR, _SIGNIFICANT = 0.01, 0.05


class PowerControls:
    """`opener` names the power, and shows the other controls while it is down."""

    def __init__(self, section: Section, opener: QToolButton) -> None:
        self._section, self._power = section, 1.0
        self.opener = configured(opener, text=_SHORT[1.0], checkable=True, objectName="power")
        opener.setAccessibleName("Transform the target")
        opener.setToolTip("<p>Transform the target: its log, its root or another power.</p>")
        opener.clicked.connect(self._open)
        scale = Scale(LEAST_POWER, GREATEST_POWER, 0.05)
        self._slider = Slider("The power", scale)
        # The setting may be "best", so `follow` shows the value, once it is a number.
        section.declare(
            "power", "power", self._slider, _TIP, when=self._is_open, show=lambda _: None
        )
        holder = QWidget()
        row = hbox(on=holder, spacing=3)
        self.stops: dict[float | str, QToolButton] = {}
        for power, text in (_STOPS | {"best": "Best"}).items():
            button = self.stops[power] = tool_button(text, objectName="segment")
            button.setCheckable(power != "best")
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            button.clicked.connect(partial(self._stop_at, power))
            row.addWidget(button, holder.fontMetrics().horizontalAdvance(text) + 14)
        self.stops["best"].setToolTip("<p>Jump to the power of greatest likelihood.</p>")
        section.declare("power_stops", "", holder, _TIP, when=self._is_open, bind=False)

    def follow(self, power: float | str, loss: str) -> None:
        takes_power = "power" in LOSSES[loss].options
        self.opener.setVisible(takes_power)
        if not takes_power:
            self.opener.setChecked(False)
        if not isinstance(power, str):
            if self._power == 1 != power:
                self.opener.setChecked(True)
            self._power = power
            self._slider.show_value(power)
            self.opener.setText(_SHORT.get(power, "power"))
        self._show_stop()

    def close(self) -> None:
        self._power = 1.0
        self.opener.setChecked(False)

    def _is_open(self, _: object) -> bool:
        return self.opener.isChecked()

    def _open(self) -> None:
        for field in ("power", "power_stops"):
            self._section.show_row(field, self.opener.isChecked())

    def _show_stop(self) -> None:
        for power, button in self.stops.items():
            button.setChecked(power == self._power)

    def _stop_at(self, power: float | str, *_: object) -> None:
        self._show_stop()
        self._section.edited.emit({"power": power})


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
        self.menus, footer = InputMenus(), QWidget()
        vbox(self.menus, self.new_input, on=footer, spacing=6)
        self._picker = Picker("none", footer)
        self._picker.menu().aboutToShow.connect(self.menus.refresh)
        self.menus.edited.connect(self._edit_from_list)
        self.new_input.field.textChanged.connect(self._picker.fit_contents)
        tip = "The columns to predict it from."
        section.declare("inputs", "inputs", self._picker, tip, for_tables=True, show=self._show)
        _declare_interactions(section)
        self.thumbnails = {
            "target": ThumbnailDelegate(self._target.choice.view()),
            "inputs": ThumbnailDelegate(self._picker.list),
        }

    def offer(self, table: Table) -> None:
        numeric = self.new_input.columns = numeric_names(table)
        targets = [c.name for c in table.columns if c.name in numeric or len(c.levels) == 2]
        self._target.offer([(name, name) for name in targets], numeric)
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
        self.menus.state = state
        if self.menus.isVisible():
            self.menus.refresh()

    def _list_inputs(self, table: Table, settings: Settings, traits: ColumnTraits) -> None:
        data, used, names = settings.data, set(self._inputs), []
        self._formulas |= dict.fromkeys(name for name in self._inputs if name not in table)
        taken = data.target, *grouping_columns(data)
        for column in table.columns:
            is_free = column.kind != "text" and column.name not in taken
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
        self._edit_from_list({"inputs": tuple(dict.fromkeys([*self._inputs, text]))})

    def _edit_from_list(self, changes: dict[str, object]) -> None:
        self._picker.menu().close()
        self._section.edited.emit(changes)


def _declare_interactions(section: Section) -> None:
    label = plain_label(name="muted", wrap=True)

    def show(state: State) -> None:
        tests, lines = state.readouts.interaction_tests, []
        for a, b in interacting_pairs(state.features):
            name = f"{shorten(a)} × {shorten(b)}"
            if (test := tests.get(f"{a}:{b}")) is None:
                lines.append(f"{name} has no F test in this fit.")
            else:
                lines.append(f"With {name} the fit {_verb(test)} better: {_in_symbols(test)}")
        label.setMinimumHeight(2 * len(lines) * label.fontMetrics().lineSpacing())
        label.setText("\n".join(lines))

    tip = (
        "The F test of an interaction: whether the effect of one input depends on the other. "
        "Change the interactions in the list of inputs."
    )
    section.declare(
        "interact", "", label, tip, when=lambda s: s.features.interact, show=show, bind=False
    )


def declare_groups(section: Section) -> None:
    by, second, test = Choice(), Choice(), plain_label(name="muted", wrap=True)

    def show_test(state: State) -> None:
        # There is room for the longest text, so that the switches and sliders below stay still.
        test.setMinimumHeight((3 if can_share(state) else 2) * test.fontMetrics().lineSpacing())
        test.setText(_verdict(state))

    tip = "A column that puts the rows in groups."
    section.declare(
        "by",
        "groups",
        by,
        tip,
        when=lambda s: s.data.by or by.count() > 1,
        choices=_groupings,
        show=lambda state: by.show_value(next(iter(grouping_columns(state.data)), None)),
    )
    section.declare(
        "second_by",
        "and by",
        second,
        "A second column. There is then a group for each combination of the two.",
        when=lambda state: state.data.by and second.count() > 1,
        folded=True,
        in_use=lambda state: grouping_columns(state.data)[1:],
        choices=_combinations,
        show=lambda state: second.show_value(state.data.by),
        bind=False,
    )
    second.changed.connect(lambda name: section.edited.emit({"by": name}))
    curves = Segments([(name, name.capitalize()) for name in _CURVES])
    tip = "How the curve differs between the groups."
    section.declare("curves", "", curves, tip, when=lambda state: state.data.by)
    for name, button in curves.buttons.items():
        button.setToolTip(f"<p>{_CURVES[name]}</p>")
    section.declare(
        "group_test",
        "",
        test,
        "The F test of this choice against the simpler one named. It calls a difference clear if "
        "p is below 0.01, and says “seems” up to 0.05. A larger p does not show that the groups "
        "are alike.",
        when=lambda state: state.data.by and (state.readouts.group_test or state.readouts.untested),
        show=show_test,
        bind=False,
    )


def _groupings(state: State) -> Options:
    data, traits = state.data, state.readouts.traits
    columns = state.table.columns if state.table else ()
    names = [
        c.name
        for c in columns
        if c.name in traits.few_valued or (c.kind == "category" and 1 < len(c.levels) <= MAX_GROUPS)
    ]
    names += [c.name for c in columns if c.name in traits.repeated]
    offered = dict.fromkeys([*names, *grouping_columns(data)])
    return [(None, "none"), *((x, x) for x in offered if x != data.target)]


def _combinations(state: State) -> Options:
    """Each value is the whole name of the groups."""
    if not (columns := grouping_columns(state.data)):
        return []
    first, *rest = columns
    others = [name for name, _ in _groupings(state)[1:] if name != first]
    names = dict.fromkeys([*others, CROSSED.join(rest)])
    return [(first, "none"), *((first + CROSSED + name, name) for name in names if name)]


def _verdict(state: State) -> str:
    if (test := state.readouts.group_test) is None or state.fit is None:
        return state.readouts.untested
    features, simpler = state.fit.features, simpler_curves(state.fit).capitalize()
    curves = features.curves.capitalize() + what_is_shared(features)
    return f"{curves} {_verb(test)} better than {simpler}: {_in_symbols(test)}"


def _verb(test: FTest) -> str:
    return (
        "is clearly" if test.p < _CLEAR else "seems" if test.p < _SIGNIFICANT else "is not clearly"
    )


def _in_symbols(test: FTest) -> str:
    return ", ".join(part.replace(" ", "\N{NO-BREAK SPACE}") for part in test.texts)
