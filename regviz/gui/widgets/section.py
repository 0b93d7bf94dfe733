"""A titled group of controls, some of them folded away, with room to say what went wrong."""

from collections.abc import Iterable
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

from regviz.gui.widgets.labels import plain_label
from regviz.gui.widgets.properties import configured
from regviz.gui.widgets.slider import Slider

W = TypeVar("W", bound=QWidget)


class Section(QWidget):
    edited = Signal(object)
    """A dict of new values, by field."""
    dragging = Signal(bool)

    def __init__(self, title: str) -> None:
        super().__init__()
        self.controls: dict[str, Any] = {}
        self.aside, self.problem = plain_label(name="muted"), plain_label(name="problem", wrap=True)
        self.problem.hide()
        self.aside.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.unfold = configured(
            QToolButton(), text="More", checkable=True, objectName="unfold", visible=False
        )
        self.unfold.setAccessibleName(f"More {title.lower()} settings")
        self.unfold.toggled.connect(self._unfolded)
        self._labels: dict[str, QLabel] = {}
        self._folded: set[str] = set()
        self._applicable: set[str] | None = None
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
        self, field: str, label: str, control: W, tip: str, folded: bool = False, bind: bool = True
    ) -> W:
        """Unless `bind` is off, the control's `changed` signal edits the field of that name."""
        self.controls[field] = control
        control.setToolTip(f"<p>{tip}</p>")
        control.setAccessibleName(control.accessibleName() or label or field.replace("_", " "))
        if label:
            self._labels[field] = name = plain_label(label, "field")
            name.setToolTip(control.toolTip())
            self._form.addRow(name, control)
        else:
            self._form.addRow(control)
        if folded:
            self._folded.add(field)
        if bind:
            self.controls[field].changed.connect(partial(self._edit, field))
        if isinstance(control, Slider):
            control.dragging.connect(self.dragging)
            control.mistyped.connect(self.show_problem)
        return control

    def relabel(self, field: str, label: str) -> None:
        self._labels[field].setText(label)

    def show_only(self, fields: Iterable[str]) -> None:
        """Hide the controls that do not apply."""
        if (applicable := set(fields)) != self._applicable:
            self._applicable = applicable
            self.unfold.setVisible(bool(applicable & self._folded))
            self._unfolded()

    def show_problem(self, message: str) -> None:
        self.problem.setText(message)
        self.problem.setVisible(bool(message))

    def _edit(self, field: str, value: Any) -> None:
        self.edited.emit({field: value})

    def _unfolded(self) -> None:
        unfolded = self.unfold.isChecked()
        self.unfold.setText("Less" if unfolded else "More")
        for field, control in self.controls.items():
            applies = field in (self._applicable or ())
            self._form.setRowVisible(control, applies and (unfolded or field not in self._folded))
