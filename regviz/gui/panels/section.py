"""A titled group of the sidebar's controls, each shown only where it has a meaning."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias, TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFormLayout, QLabel, QSizePolicy, QWidget

from regviz.data.generators import Generator
from regviz.data.table import Table
from regviz.gui.engine.frames import Frame, Readouts
from regviz.gui.widgets.basics import hbox, plain_label, tool_button, vbox
from regviz.gui.widgets.choices import Options
from regviz.gui.widgets.messages import Actions, ProblemBox
from regviz.gui.widgets.slider import Slider
from regviz.model.settings import Settings
from regviz.workflow.in_use import identity_of

W = TypeVar("W", bound=QWidget)
_ROLE = QFormLayout.ItemRole
_NAMED_BY_TITLE = ("basis", "terms", "loss", "penalty")


class State:
    """What the controls show. It has no `fit` until these data have been fitted."""

    def __init__(self, settings: Settings, frame: Frame | None) -> None:
        self.settings, self.data, self.features = settings, settings.data, settings.features
        source = settings.data.source
        self.table = source if isinstance(source, Table) else None
        self.generator = source if isinstance(source, Generator) else None
        if frame and identity_of(frame.fit.settings) != identity_of(settings):
            frame = None
        self.request = frame.request if frame else None
        self.fit = frame.fit if frame else None
        self.readouts = frame.readouts if frame else Readouts()
        self.fitted = frame.fit.settings if frame else settings


Query: TypeAlias = Callable[[State], object]


@dataclass(frozen=True)
class _Rules:
    when: Query | None
    in_use: Query | None
    for_tables: bool
    choices: Callable[[State], Options] | None
    show: Query | None


class Section(QWidget):
    """A control that is `declare`d needs no other code. The others need `show_state`."""

    edited = Signal(object)
    """A dict of new values, by field."""
    dragging = Signal(bool)
    refused = Signal(str)
    """A problem that cannot be shown here, because the section is hidden."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.controls: dict[str, Any] = {}
        self.aside = plain_label(name="muted")
        self.revealed: set[str] = set()
        self.aside.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.unfold = tool_button("More", checkable=True, objectName="unfold", visible=False)
        self.unfold.setAccessibleName(f"More {title.lower()} settings")
        self.unfold.toggled.connect(self._arrange)
        self._labels: dict[str, QLabel] = {}
        self._title = title
        self._rows: dict[str, int] = {}
        self._cells: dict[str, QWidget] = {}
        self._lent: dict[str, QWidget] = {}
        self._rules: dict[str, _Rules] = {}
        self._folded: set[str] = set()
        self._applicable: set[str] = set()
        self._chosen_by_hand: set[str] = set()
        self._listed_for: object = None
        self._arranged_for: object = None
        self.problem = ProblemBox(self)
        self._problems: dict[str | None, ProblemBox] = {None: self.problem}
        self.head = hbox(plain_label(title, "heading"), (self.aside, 1), self.unfold, spacing=8)
        self.head.addStrut(self.unfold.sizeHint().height())
        self._form = QFormLayout()
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._form.setLabelAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self._form.setSpacing(6)
        vbox(self.head, self._form, self.problem, on=self, spacing=6)

    def declare(
        self,
        field: str,
        label: str,
        control: W,
        tip: str,
        *,
        when: Query | None = None,
        folded: bool = False,
        in_use: Query | None = None,
        for_tables: bool = False,
        choices: Callable[[State], Options] | None = None,
        show: Query | None = None,
        bind: bool = True,
        beside: QWidget | None = None,
    ) -> W:
        """Add a control that edits the setting `field`, and shows its value, `when` it applies.

        A `folded` control waits behind More until it is `in_use`. One `for_tables` appears with
        generated data only once it is in use. `choices` fills a list, and `show` replaces the
        usual showing of the value. All but `choices` run in each frame of a drag.
        """
        if show is None and bind:
            show = partial(self._show_value, field)
        self._rules[field] = _Rules(when, in_use, for_tables, choices, show)
        return self.add(field, label, control, tip, folded, bind, beside)

    def add(
        self,
        field: str,
        label: str,
        control: W,
        tip: str,
        folded: bool = False,
        bind: bool = True,
        beside: QWidget | None = None,
    ) -> W:
        """Unless `bind` is off, the control's `changed` signal edits the field of that name."""
        # Every second row of the form is left for a problem with the row above it.
        row = self._rows[field] = 2 * len(self.controls)
        self.controls[field] = control
        control.setToolTip(f"<p>{tip}</p>")
        control.setAccessibleName(control.accessibleName() or label or field.replace("_", " "))
        if label:
            self._labels[field] = name = plain_label(label, "field")
            name.setToolTip(control.toolTip())
            self._form.setWidget(row, _ROLE.LabelRole, name)
        cell = self._cells[field] = QWidget() if beside else control
        if beside:
            hbox((control, 1), beside, on=cell, spacing=3)
        self._form.setWidget(row, _ROLE.FieldRole if label else _ROLE.SpanningRole, cell)
        if folded:
            self._folded.add(field)
        if bind:
            self.controls[field].changed.connect(partial(self._edit, field))
        if isinstance(control, Slider):
            control.dragging.connect(self.dragging)
            control.mistyped.connect(partial(self.show_problem, fields=(field,)))
        return control

    def lend(self, field: str, parent: QWidget) -> QWidget:
        """Move a control and its label to a row in `parent`. It is shown whenever it applies."""
        cell, label = self._cells.get(field, self.controls[field]), self._labels.get(field)
        parts = [label, cell] if label else [cell]
        for part in parts:
            (self._form if field in self._cells else self.head).removeWidget(part)
        if not label and field in _NAMED_BY_TITLE:
            parts.insert(0, plain_label(self._title))
        row = self._lent[field] = QWidget(parent)
        hbox(*parts[:-1], (cell, 1), on=row, spacing=10)
        for part in parts:
            part.show()
        self._arrange()
        return row

    def take_back(self) -> None:
        """Put every control that was lent in its own place again."""
        while self._lent:
            field, _ = self._lent.popitem()
            if field not in self._cells:
                self.head.insertWidget(1, self.controls[field], 1)
                continue
            row, label = self._rows[field], self._labels.get(field)
            if label:
                self._form.setWidget(row, _ROLE.LabelRole, label)
            role = _ROLE.FieldRole if label else _ROLE.SpanningRole
            self._form.setWidget(row, role, self._cells[field])
        self._arrange()

    def label_of(self, field: str) -> str:
        return self._labels[field].text() if field in self._labels else ""

    def applies(self, field: str) -> bool:
        return field in self._applicable

    def is_in_front(self, field: str) -> bool:
        """Return whether the control is in sight while the section is folded."""
        return self.applies(field) and (field in self.revealed or field not in self._folded)

    def follow(self, state: State, frame: Frame | None) -> None:
        """Bring every control up to date. `frame` is the last one, even if it is of other data."""
        self.show_state(state.settings, frame)
        self._list_choices(state)
        self._applicable = set(self._chosen_by_hand)
        for field, rules in self._rules.items():
            if rules.in_use and rules.in_use(state):
                self.revealed.add(field)
            if rules.for_tables and state.table is None and field not in self.revealed:
                continue
            if rules.when is None or rules.when(state):
                self._applicable.add(field)
                if rules.show:
                    rules.show(state)
        if (self._applicable, self.revealed) != self._arranged_for:
            self._arrange()

    def show_state(self, settings: Settings, frame: Frame | None) -> None:
        """Show the controls that were added and not declared, and name them to `show_only`."""

    def show_only(self, fields: Iterable[str]) -> None:
        """Hide the other controls that were added. A declared one follows only its own rules."""
        self._chosen_by_hand = set(fields).difference(self._rules)

    def show_row(self, field: str, shown: bool) -> None:
        """Show or hide a control now, for a cause that is not in the settings."""
        self._applicable = self._applicable | {field} if shown else self._applicable - {field}
        self._arrange()

    def reveal(self, fields: Iterable[str]) -> None:
        """Show these even when folded. They stay, so that none goes from under the pointer."""
        self.revealed.update(fields)

    def conceal(self) -> None:
        self.revealed.clear()

    def show_problem(
        self, message: str, fields: Collection[str] = (), actions: Actions | None = None
    ) -> None:
        """Below the first of these controls that is in sight, or else below them all."""
        self.problem.show_message("", {})
        if not message:
            return
        if not self.isVisibleTo(self.window()):
            self.refused.emit(message)
            return
        field = next((name for name in fields if name in self._rows and self._is_shown(name)), None)
        if field is not None and field not in self._problems:
            self._problems[field] = ProblemBox(self)
            self._form.setWidget(self._rows[field] + 1, _ROLE.SpanningRole, self._problems[field])
        self.problem = self._problems[field]
        self.problem.show_message(message, actions or {})

    def _list_choices(self, state: State) -> None:
        """A table may have thousands of columns, so the lists wait for the end of a drag."""
        listed_for = state.data, state.features, state.fit and state.fit.design
        if listed_for != self._listed_for and not (state.request and state.request.dragging):
            self._listed_for = listed_for
            for field, rules in self._rules.items():
                if rules.choices:
                    self.controls[field].set_options(rules.choices(state))

    def _show_value(self, field: str, state: State) -> None:
        self.controls[field].show_value(state.settings.value(field))

    def _edit(self, field: str, value: Any) -> None:
        self.edited.emit({field: value})

    def _is_shown(self, field: str) -> bool:
        return self.applies(field) if self.unfold.isChecked() else self.is_in_front(field)

    def _arrange(self) -> None:
        self._arranged_for = set(self._applicable), set(self.revealed)
        self.unfold.setText("Less" if self.unfold.isChecked() else "More")
        self.unfold.setVisible(bool((self._applicable & self._folded) - self.revealed))
        for field, row in self._rows.items():
            self._form.setRowVisible(row, self._is_shown(field))
        for field, lent in self._lent.items():
            lent.setVisible(self.applies(field))
