"""Which rows are used, in what order, with what weight, and which are held out."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from regviz.analysis.assumptions.error_bars import is_named_like_sd
from regviz.base.words import counted
from regviz.data.formula_parser import FormulaError, quote
from regviz.data.stacking import VALUE
from regviz.data.table import Table
from regviz.features.formulas import numeric_names
from regviz.gui.panels.formula_field import ColumnOrFormula, FormulaField
from regviz.gui.panels.section import Section, State
from regviz.gui.widgets.basics import Remark, configured, hbox, plain_label, tool_button, vbox
from regviz.gui.widgets.choices import Check, Choice, Options, literal
from regviz.gui.widgets.picker import Picker
from regviz.gui.widgets.slider import Scale, Slider
from regviz.model.losses.catalog import LOSSES
from regviz.model.settings import Data

_MOST_OFFERED = 30
# The two kinds of share that can be held out, by their fields.
_RANDOM, _LAST = ("test_fraction",), ("test_last",)
_SHARES = {_RANDOM: 0.25, _LAST: 0.2}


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


class RowControls:
    def __init__(self, section: Section) -> None:
        self._section, self._controls = section, section.controls
        self._numbers: Options = ()
        add = partial(section.declare, for_tables=True)
        self._listed_for: Table | None = None
        add(
            "stack",
            "stack",
            Picker("no columns"),
            "Columns that hold replicates of the target. Their cells become the rows "
            "of one column, “value”. The category “column” says where each came from.",
            folded=True,
            in_use=lambda state: state.data.stack,
            show=self._show_stack,
        )
        self.filter = add(
            "where",
            "",
            FilterEditor(),
            'Use only the rows that meet a condition, such as species == "Gentoo" and year > 2007. '
            "It takes == != &lt; &lt;= > >=, in (…), and, or, not.",
            folded=True,
            in_use=lambda state: state.data.where,
            show=self._show_filter,
        )
        no_subject = tool_button("✕", "Take the rows as independent.", accessibleName="no subject")
        no_subject.clicked.connect(lambda: section.edited.emit({"subject": None}))
        self._no_subject = no_subject
        add(
            "subject",
            "subject",
            Choice(),
            "The column that says who or what each row was measured on. Rows of one subject are "
            "not independent, so errors, tests, folds and the bootstrap keep them together.",
            folded=True,
            in_use=lambda state: state.data.subject,
            choices=_subjects,
            show=self._show_subject,
            beside=no_subject,
        )
        add(
            "order",
            "order",
            Choice(),
            "The column that puts the rows in time. Each fold is then predicted from earlier rows "
            "only, as a forecast would be.",
            folded=True,
            in_use=lambda state: state.data.order,
            choices=self._orders,
        )
        add(
            "split",
            "hold out",
            Choice(),
            "Rows kept from the fit to measure its test error. In a column, rows marked T, true, "
            "1 or train are trained on. The last rows can be held out once they have an order.",
            folded=True,
            in_use=lambda s: (s.data.split and s.table) or _share(s.data) == _LAST,
            choices=_splits,
            show=lambda s: self._controls["split"].show_value(_share(s.data) or s.data.split),
            bind=False,
        ).changed.connect(self._hold_out)
        for kind in _SHARES:
            slider = Slider("The test fraction", Scale(0.05, 0.9, 0.05))
            tip = "The share of rows held out."
            add(kind[0], "fraction", slider, tip, when=partial(_holds_out, kind), folded=True)
        self._error_bars = ColumnOrFormula(
            section,
            "sigma",
            "error bars",
            "The known SD of each row’s target. The bars are drawn, the weights are 1/σ², and the "
            "standard errors come from σ and not from the scatter.",
            "sqrt(count)",
            when=lambda state: "sigma" in LOSSES[state.data.loss].options,
            folded=True,
            in_use=lambda state: state.data.sigma,
        )
        tip, example = "A column that multiplies each row’s loss.", "1 / sd^2"
        self._weights = ColumnOrFormula(
            section, "weights", "weights", tip, example, folded=True, in_use=_has_weights
        )
        add(
            "weights_are",
            "they are",
            Choice([("precisions", "precisions, 1/σ²"), ("counts", "counts of repeats")]),
            "Precisions say how exact each row is, and only their ratios matter. Counts say how "
            "many observations each row stands for, so they make standard errors smaller.",
            when=_has_weights,
            folded=True,
            in_use=_has_weights,
            show=self._show_kind_of_weights,
        ).setPlaceholderText("choose their kind…")
        add(
            "robust_errors",
            "",
            Check("Robust standard errors (HC3)"),
            "Standard errors and tests that allow for noise of uneven size. The fit is the same.",
            when=lambda state: state.settings.robust_errors or not _has_own_errors(state.data),
            folded=True,
            in_use=lambda state: state.settings.robust_errors,
        )
        add(
            "keep_all",
            "",
            Check("Fit totals and codes too"),
            "Rows of totals, and codes for a missing value such as −999, are left out of the fit. "
            "The Table page marks them. Tick this if they are real data.",
            when=lambda state: state.data.keep_all or (state.fit and state.fit.sample.suspect),
        )
        add(
            "fill",
            "",
            Check("Fill the gaps in inputs"),
            "Keep the rows that lack an input. A number gets the mean of the training rows, and a "
            "term marks the gap. A category gets the level “(missing)”.",
            when=lambda state: state.data.fill or (state.fit and state.fit.sample.fillable_count),
        )
        add(
            "rows",
            "",
            plain_label(name="muted", wrap=True),
            "Rows with a missing value in a column that is used are left out.",
            show=lambda state: self._controls["rows"].setText(_row_counts(state)),
            bind=False,
        )

    def offer(self, table: Table | None) -> None:
        numeric = numeric_names(table) if table else {}
        self._numbers = [(None, "none"), *((x, x) for x in numeric)]
        self._weights.offer(self._numbers, numeric)
        self._error_bars.offer(self._numbers, numeric)
        self.filter.offer(table)
        if any(map(is_named_like_sd, numeric)):
            self._section.reveal(["sigma"])

    def _orders(self, state: State) -> Options:
        order = state.data.order
        return list(dict([*self._numbers, (order, order or "none")]).items())

    def _show_stack(self, state: State) -> None:
        picker, stack = self._controls["stack"], state.data.stack
        if state.table and state.table is not self._listed_for:
            self._listed_for = state.table
            numbers = (c.name for c in state.table.columns if c.kind == "number")
            picker.names = [x for n in numbers for x in (stack if stack and n == VALUE else [n])]
        picker.show_value(stack)

    def _show_subject(self, state: State) -> None:
        self._controls["subject"].show_value(state.data.subject)
        self._no_subject.setVisible(bool(state.data.subject))

    def _show_filter(self, state: State) -> None:
        self.filter.show_value(state.fitted.data.where)
        self.filter.offer_codes(state.readouts.traits.codes)

    def _show_kind_of_weights(self, state: State) -> None:
        """Weights that have been fitted without a kind were taken as precisions."""
        assumed = "precisions" if state.data == state.fitted.data else None
        self._controls["weights_are"].show_value(state.data.weights_are or assumed)

    def _hold_out(self, value: Any) -> None:
        shares = {kind[0]: share if kind == value else 0.0 for kind, share in _SHARES.items()}
        self._section.edited.emit({"split": None if value in _SHARES else value, **shares})


def _subjects(state: State) -> Options:
    columns = state.table.columns if state.table else ()
    return [(None, "none"), *((c.name, c.name) for c in columns if c.name != state.data.target)]


def _splits(state: State) -> Options:
    columns = state.table.columns if state.table else ()
    marks = [(c.name, f"by {c.name}") for c in columns if c.kind in ("number", "category")]
    last = [(_LAST, "the last rows")] if state.data.order else []
    return [(None, "nothing"), *last, (_RANDOM, "a random fraction"), *marks]


def _has_own_errors(data: Data) -> bool:
    return bool(data.sigma or getattr(LOSSES[data.loss], "errors", None))


def _has_weights(state: State) -> bool:
    return bool(state.data.weights)


def _holds_out(kind: tuple[str], state: State) -> bool:
    return _share(state.data) == kind


def _share(data: Data) -> tuple[str, ...]:
    if data.split or not (data.test_last or data.test_fraction):
        return ()
    return _LAST if data.test_last else _RANDOM


def _row_counts(state: State) -> str:
    if state.fit is None:
        return ""
    sample = state.fit.sample
    others = {
        "held out": sample.test_count,
        "filtered out": sample.filtered,
        "dropped (missing)": sample.dropped,
        "left out (totals or codes)": sample.suspect,
        "excluded": len(sample.data.excluded),
    }
    parts = [f"{count:,} {fate}" for fate, count in others.items() if count]
    return ", ".join([f"{counted(sample.train_count, 'row')} fitted", *parts])
