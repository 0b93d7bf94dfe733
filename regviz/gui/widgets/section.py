"""A titled group of controls, some of them folded away, with room to say what went wrong."""

from collections.abc import Collection, Iterable
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from regviz.gui.widgets.basics import configured, plain_label
from regviz.gui.widgets.messages import Actions, ProblemBox
from regviz.gui.widgets.slider import Slider

W = TypeVar("W", bound=QWidget)
_ROLE = QFormLayout.ItemRole


class Section(QWidget):
    edited = Signal(object)
    """A dict of new values, by field."""
    dragging = Signal(bool)

    def __init__(self, title: str) -> None:
        super().__init__()
        self.controls: dict[str, Any] = {}
        self.aside = plain_label(name="muted")
        self.revealed: set[str] = set()
        self.aside.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.unfold = configured(
            QToolButton(), text="More", checkable=True, objectName="unfold", visible=False
        )
        self.unfold.setAccessibleName(f"More {title.lower()} settings")
        self.unfold.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.unfold.toggled.connect(self._arrange)
        self._labels: dict[str, QLabel] = {}
        self._rows: dict[str, int] = {}
        self._folded: set[str] = set()
        self._applicable: set[str] = set()
        self._is_arranged = False
        self.problem = ProblemBox(self)
        self._problems: dict[str | None, ProblemBox] = {None: self.problem}
        self.head = head = QHBoxLayout()
        head.addWidget(plain_label(title, "heading"))
        head.addWidget(self.aside, 1)
        head.addWidget(self.unfold)
        head.setSpacing(8)
        head.addStrut(self.unfold.sizeHint().height())
        self._form = QFormLayout()
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._form.setLabelAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self._form.setHorizontalSpacing(6)
        self._form.setVerticalSpacing(6)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(6)
        column.addLayout(head)
        column.addLayout(self._form)
        column.addWidget(self.problem)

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
        role = _ROLE.FieldRole if label else _ROLE.SpanningRole
        self._form.setWidget(row, role, _side_by_side(control, beside) if beside else control)
        if folded:
            self._folded.add(field)
        if bind:
            self.controls[field].changed.connect(partial(self._edit, field))
        if isinstance(control, Slider):
            control.dragging.connect(self.dragging)
            control.mistyped.connect(partial(self.show_problem, fields=(field,)))
        return control

    def label_of(self, field: str) -> str:
        return self._labels[field].text() if field in self._labels else ""

    def applies(self, field: str) -> bool:
        return field in self._applicable

    def is_in_front(self, field: str) -> bool:
        """Return whether the control is in sight while the section is folded."""
        return self.applies(field) and (field in self.revealed or field not in self._folded)

    def show_only(self, fields: Iterable[str]) -> None:
        """Hide the controls that do not apply."""
        if (applicable := set(fields)) != self._applicable or not self._is_arranged:
            self._applicable = applicable
            self._arrange()

    def show_row(self, field: str, shown: bool) -> None:
        self.show_only(self._applicable | {field} if shown else self._applicable - {field})

    def reveal(self, fields: Iterable[str]) -> None:
        """Show these even when folded. They stay, so that none goes from under the pointer."""
        if new := set(fields) - self.revealed:
            self.revealed |= new
            self._is_arranged = False

    def conceal(self) -> None:
        self.revealed, self._is_arranged = set(), False

    def show_problem(
        self, message: str, fields: Collection[str] = (), actions: Actions | None = None
    ) -> None:
        """Below the first of these controls that is in sight, or else below them all."""
        self.problem.show_message("", {})
        if not message:
            return
        field = next((name for name in fields if self._is_shown(name)), None)
        if field is not None and field not in self._problems:
            self._problems[field] = ProblemBox(self)
            self._form.setWidget(self._rows[field] + 1, _ROLE.SpanningRole, self._problems[field])
        self.problem = self._problems[field]
        self.problem.show_message(message, actions or {})

    def _edit(self, field: str, value: Any) -> None:
        self.edited.emit({field: value})

    def _is_shown(self, field: str) -> bool:
        return self.applies(field) if self.unfold.isChecked() else self.is_in_front(field)

    def _arrange(self) -> None:
        self._is_arranged = True
        self.unfold.setText("Less" if self.unfold.isChecked() else "More")
        self.unfold.setVisible(bool((self._applicable & self._folded) - self.revealed))
        for field, row in self._rows.items():
            self._form.setRowVisible(row, self._is_shown(field))


def _side_by_side(control: QWidget, beside: QWidget) -> QWidget:
    holder = QWidget()
    row = QHBoxLayout(holder)
    row.setContentsMargins(0, 0, 0, 0)
    row.setSpacing(3)
    row.addWidget(control, 1)
    row.addWidget(beside)
    return holder
