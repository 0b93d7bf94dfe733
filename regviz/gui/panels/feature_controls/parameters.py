"""A slider for each named parameter, a button that holds it, and Best."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QToolButton, QWidget

from regviz.analysis.parameters.landscape import ParameterRange
from regviz.features.group_values import base_name, level_in
from regviz.features.spec import Parameter
from regviz.figures.core.axes import shorten
from regviz.gui.widgets.basics import plain_label, push_button, remove_widget, tool_button, vbox
from regviz.gui.widgets.choices import Choice
from regviz.gui.widgets.slider import Scale, Slider
from regviz.model.nonlinear.parameters import at_best
from regviz.workflow.parameter_edits import field_of, with_hold

_LONGEST_NAME = 8


class ParameterSliders(QWidget):
    edited = Signal(object)
    """A dict of new values, by field."""
    dragging = Signal(bool)
    mistyped = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._parameters: tuple[Parameter, ...] = ()
        self.sliders: dict[str, Slider] = {}
        self.holds: dict[str, QToolButton] = {}
        self.best = push_button(
            "Best",
            "Search for the parameters with the least training error. It needs no starting values. "
            "Those that are held stay where they are.",
            accessibleName="Best parameters",
        )
        self.best.clicked.connect(self._search)
        self._ranges: Mapping[str, ParameterRange] = {}
        self._plotted: str | None = None
        self.group = Choice()
        self.group.setAccessibleName("Group of the sliders")
        self.group.setToolTip("<p>The group whose parameters the sliders move.</p>")
        self.group.changed.connect(self._show_rows)
        self._rows = QWidget()
        self._column = vbox(self.group, self._rows, self.best, on=self, spacing=6)

    def show_value(
        self,
        parameters: tuple[Parameter, ...],
        ranges: Mapping[str, ParameterRange],
        plotted: str | None = None,
    ) -> None:
        """The sliders turn to the group that is `plotted` alone, whenever that changes."""
        self._parameters, self._ranges = parameters, ranges
        levels = [g for g in dict.fromkeys(level_in(p.name) for p in parameters) if g is not None]
        chosen = plotted if plotted != self._plotted and plotted in levels else self.group.value
        self._plotted = plotted
        if levels:
            self.group.set_options([(level, f"Group {level}") for level in levels])
            self.group.show_value(chosen if chosen in levels else levels[0])
        self.group.setVisible(bool(levels))
        self._show_rows()

    def _show_rows(self, *_: object) -> None:
        parameters, ranges = self._parameters, self._ranges
        shown = [p for p in parameters if level_in(p.name) in (None, self.group.value)]
        if (names := [p.name for p in shown]) != list(self.sliders):
            self._make_rows(names)
        for p in shown:
            if ends := ranges.get(p.name):
                self.sliders[p.name].set_scale(Scale(*ends, fine=True))
            self.sliders[p.name].show_value(p.value)
            self.holds[p.name].setChecked(p.role == "held")
        self.best.setEnabled(any(p.role != "held" for p in parameters))

    def _make_rows(self, names: list[str]) -> None:
        old, fresh, self.sliders, self.holds = self.sliders, QWidget(), {}, {}
        grid = QGridLayout(fresh)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(4)
        for row, name in enumerate(names):
            slider = self.sliders[name] = Slider(f"The parameter {name}", Scale(-5, 5, 0.01))
            slider.changed.connect(partial(self._set, name))
            slider.dragging.connect(self.dragging)
            slider.mistyped.connect(self.mistyped)
            tip = "Keep it at this value, and fit the others."
            hold = tool_button("Hold", tip, checkable=True, accessibleName=f"Hold {name}")
            self.holds[name] = hold
            hold.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
            hold.clicked.connect(partial(self._hold, name))
            label = plain_label(shorten(base_name(name), _LONGEST_NAME))
            for column, widget in enumerate((label, slider, hold)):
                grid.addWidget(widget, row, column)
        self._column.insertWidget(1, fresh)
        remove_widget(self._rows)
        self._rows = fresh
        for slider in old.values():
            # One that goes while it is dragged would never see the button released.
            slider.groove.setSliderDown(False)

    def _set(self, name: str, value: float) -> None:
        self.edited.emit({field_of(name): value})

    def _hold(self, name: str, *_: object) -> None:
        held = self.holds[name].isChecked()
        self.edited.emit({"parameters": with_hold(self._parameters, name, held)})

    def _search(self) -> None:
        self.edited.emit({"parameters": tuple(at_best(self._parameters))})
