"""A bar that unfolds over a plot: log axes, how far to forecast, and the excluded rows."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QWidget

from regviz.base.errors import RegvizError
from regviz.data.formula_parser import quote
from regviz.data.table import Column
from regviz.features.spec import Span
from regviz.figures.catalog import PLOTS
from regviz.figures.core.scene import Look
from regviz.figures.curves.forecast import on_axis, read_place
from regviz.figures.parts.remarks import value_text
from regviz.gui.state.document import Document
from regviz.gui.widgets.basics import STRETCH, hbox, plain_label, push_button, tool_button
from regviz.gui.widgets.choices import Check
from regviz.gui.widgets.slider import Scale, Slider
from regviz.model.fits.fit import FittedModel
from regviz.model.rows.sample import Sample

_TIPS = {
    "log_x": "A logarithmic x axis. It changes the picture and not the fit.",
    "log_y": "A logarithmic y axis. It changes the picture and not the fit.",
    "hide_excluded": "Do not draw the rows that you excluded",
}


def _logs_for_axes(fit: FittedModel, look: Look, column: Column | None) -> dict[str, Any]:
    """The changes after which a straight line is straight on these axes."""
    sample, inputs, changes = fit.sample, fit.settings.features.inputs, dict[str, Any]()
    is_logged = fit.likelihood.is_additive_on(takes_logs=True)
    if look.log_y and not is_logged and _is_plain_number(sample, sample.response):
        changes["power"] = 0.0
    if look.log_x and column and column.name in inputs and _is_plain_number(sample, column):
        logged = f"log({quote(column.name)})"
        changes["inputs"] = tuple(logged if name == column.name else name for name in inputs)
    return changes


def _is_plain_number(sample: Sample, column: Column) -> bool:
    return column.kind == "number" and column.name not in sample.derived


class _Reach(Slider):
    """Its left end stands for no forecast. Along dates, it takes a year or a date."""

    column: Column | None = None

    def __init__(self) -> None:
        super().__init__("Forecast to", Scale(0, 1))
        # The focus moves on only if the text is accepted.
        self.field.returnPressed.disconnect(self.groove.setFocus)

    def _briefly(self) -> str:
        if self.column is None or self.value == self.scale.value(self.groove.minimum()):
            return ""
        is_date = self.column.kind == "date"
        return value_text(self.column, self.value) if is_date else super()._briefly()

    def _typed(self) -> None:
        if not self.field.isModified() or self.column is None:
            return
        text = self.field.text().strip()
        try:
            value = read_place(text, self.column) if text else None
        except RegvizError as error:
            # The text stays, to be corrected or typed over.
            self.field.setModified(False)
            self.field.selectAll()
            self.mistyped.emit(str(error))
            return
        self._write()
        self.changed.emit(value)
        if self.field.hasFocus():
            self.groove.setFocus()


class AxesBar(QWidget):
    """`button` goes in the plot's title bar. `along` gives the input that the plot is along."""

    def __init__(
        self, document: Document, along: Callable[[FittedModel, Look], Column | None]
    ) -> None:
        super().__init__()
        self._document, self._along = document, along
        tip = "Log axes, ranges, a forecast past the data, and the excluded rows"
        self.button = tool_button("Axes", tip, checkable=True)
        self.button.toggled.connect(self.setVisible)
        self.checks = {
            "log_x": Check("Log x"),
            "log_y": Check("Log y"),
            "hide_excluded": Check("Hide excluded"),
        }
        self.reach, self._label = _Reach(), plain_label("Forecast to")
        self.reach.field.setPlaceholderText("none")
        self.reach.changed.connect(self._forecast)
        self.reach.mistyped.connect(document.refuse)
        self._logs: dict[str, Any] = {}
        tip = "Fit the model to the logs that these axes show"
        self.fit_logs = push_button("Fit the logs", tip, visible=False)
        self.fit_logs.clicked.connect(lambda: document.edit(**self._logs))
        for field, check in self.checks.items():
            check.setToolTip(f"<p>{_TIPS[field]}</p>")
            check.changed.connect(partial(self._set, field))
        tip = "Type or lock the ranges, and change the title and the labels"
        self.more = tool_button("Ranges…", tip)
        log_x, log_y, hide_excluded = self.checks.values()
        axes = hbox(log_x, log_y, self.fit_logs, hide_excluded, STRETCH, spacing=8)
        forecast = hbox(self._label, (self.reach, 1), STRETCH, self.more, spacing=8)
        self._lines = axes, forecast
        self._whole = hbox(axes, (forecast, 1), on=self, margins=(0, 1, 0, 3))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.hide()

    def show_for(self, fit: FittedModel, look: Look) -> None:
        column = self._along(fit, look)
        for field, check in self.checks.items():
            check.show_value(getattr(look, field))
        self.checks["log_x"].setEnabled(column is None or column.kind == "number")
        self.checks["log_y"].setEnabled(fit.sample.response.kind == "number")
        self.checks["hide_excluded"].setVisible(bool(fit.sample.data.excluded))
        self._logs = {} if fit.parameters else _logs_for_axes(fit, look, column)
        self.fit_logs.setVisible(bool(self._logs))
        shown, wanted = on_axis(fit.sample, column, look.log_x) if column else None, None
        self._label.setVisible(shown is not None)
        self.reach.setVisible(shown is not None)
        if shown is not None:
            self._set_range(*shown)
            wanted = dict(filter(None, [look.forecast])).get(shown[0].name)
            self.reach.show_value(self._none if wanted is None else wanted)
        self.button.setText("Axes, forecast" if column and column.kind == "date" else "Axes")
        self._choose_lines()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._choose_lines()

    def _choose_lines(self) -> None:
        """Take two lines where one would leave the slider no track."""
        fits = sum(line.sizeHint().width() for line in self._lines) < self.width()
        ways = QHBoxLayout.Direction
        self._whole.setDirection(ways.LeftToRight if fits else ways.TopToBottom)

    @property
    def _none(self) -> float:
        return self.reach.scale.value(self.reach.groove.minimum())

    def _set_range(self, column: Column, span: Span) -> None:
        step = 10.0 ** math.floor(math.log10(span.length / 20))
        self.reach.column = column
        start = math.floor(span.high / step) * step
        self.reach.set_scale(Scale(start, span.high + span.length, step))
        widest = "2030-12-31" if column.kind == "date" else "−123.456"
        self.reach.field.setFixedWidth(self.fontMetrics().horizontalAdvance(widest) + 16)

    def _forecast(self, value: float | None) -> None:
        column = self.reach.column
        wanted = column and value is not None and value != self._none
        self._set("forecast", (column.name, value) if column and wanted else None)

    def _set(self, field: str, value: object) -> None:
        """A zoom that was made on the old axes would hide the change."""
        zooms = self._document.look.zooms
        if field != "hide_excluded":
            zooms = tuple(zoom for zoom in zooms if not (zoom[0] in PLOTS and PLOTS[zoom[0]].along))
        self._document.set_look(zooms=zooms, **{field: value})
