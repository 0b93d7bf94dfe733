"""A curve plot that goes on past the data."""

import math
from contextlib import suppress
from datetime import datetime

import numpy as np

from regviz.analysis.estimates.effects import terms_along
from regviz.base.arrays import Floats, Mask
from regviz.base.errors import RegvizError
from regviz.base.words import format_number
from regviz.data.dates import to_years
from regviz.data.table import Column
from regviz.features.spec import Span
from regviz.figures.core.description import Area, Line, Mark, Points, Rule
from regviz.figures.curves.curve_plot import CurvePlot
from regviz.figures.curves.scales import logged_column, scale_of
from regviz.figures.parts.remarks import value_text
from regviz.model.rows.sample import Sample

# The y axis grows by at most so many times its length, so that the data can still be seen.
_MOST_GROWTH = 4.0


def read_place(text: str, column: Column, what: str = "The end of the forecast") -> float:
    """A typed value of the column: a number, and for dates a year or a date such as 2030-06-30."""
    dated = column.kind == "date"
    with suppress(ValueError):
        value = float(text.replace("−", "-"))
        if math.isfinite(value) and (not dated or 2 <= value <= 9998):
            return value
    if dated:
        with suppress(ValueError):
            return to_years(datetime.fromisoformat(text).replace(tzinfo=None))
    kind = "a year or a date, such as 2030 or 2030-06-30" if dated else "a number"
    raise RegvizError(f"{what} must be {kind}, not “{text}”.")


def on_axis(sample: Sample, column: Column, log: bool) -> tuple[Column, Span] | None:
    """The column that a forecast is typed in, and its training range. It reads no rows."""
    span = sample.inputs[column.name]
    if not isinstance(span, Span) or not sample.train_count:
        return None
    if not (log and (logged := logged_column(sample, column))):
        return column, span
    source, stretch = logged
    return source, Span(source.name, 10 ** (stretch * span.low), 10 ** (stretch * span.high))


class Forecast:
    """Making one lengthens the plot's x axis. `at` and `data` are in plot coordinates."""

    def __init__(self, plot: CurvePlot, name: str, at: float, data: tuple[float, float]) -> None:
        self._plot, self._name, self._at = plot, name, at
        self._forward = at > data[1]
        self._edge = data[self._forward]
        plot.x = plot.x.covering(min(data[0], at), max(data[1], at), 0.03)

    @staticmethod
    def of(plot: CurvePlot) -> "tuple[Forecast | None, str]":
        """If the user has asked for one along this input. With a remark if it cannot be drawn."""
        sample, look = plot.scene.fit.sample, plot.scene.look
        name, value = look.forecast or (None, 0.0)
        shown = on_axis(sample, plot.column, look.log_x)
        if shown is None or name != shown[0].name:
            return None, ""
        data = scale_of(sample, plot.column, 0.0, look.log_x, plot.with_test).axis
        at = data.at(value)
        if not abs(value) < 1e140 or (data.scale == "log" and value <= 0):
            return None, "no forecast: the axis cannot reach its end"
        if data.low <= at <= data.high:
            return None, "no forecast: its end must be outside the data"
        return Forecast(plot, value_text(shown[0], value), at, (data.low, data.high)), ""

    def is_beyond(self, x: Floats) -> Mask:
        return x > self._edge if self._forward else x < self._edge

    def make_room(self, marks: list[Area | Line]) -> str:
        """Lengthens the y axis to hold these curves and bands. Returns a remark."""
        plot, remark = self._plot, "the forecast assumes that the model still holds there"
        heights = np.concatenate([m.y[self.is_beyond(m.x)] for m in marks])
        # A band on a log axis may have no lower end.
        heights = heights[heights > -300] if plot.y.takes_logs else heights[~np.isnan(heights)]
        if not len(heights) or plot.scene.zoom:
            return remark
        low, high = plot.y.axis.low, plot.y.axis.high
        limits = low - _MOST_GROWTH * (high - low), high + _MOST_GROWTH * (high - low)
        low, high = np.clip([min(heights.min(), high), max(heights.max(), low)], *limits)
        plot.y = plot.y.covering(float(low), float(high), 0.08)
        if heights.min() < limits[0] or heights.max() > limits[1]:
            return "the forecast runs far off the plot: do not trust it"
        return remark

    def region(self) -> list[Mark]:
        box, edge = self._plot.box, self._edge
        end = max(box.right, edge) if self._forward else min(box.left, edge)
        x, y = np.repeat([edge, end], 2), np.array([box.bottom, box.top, box.top, box.bottom])
        # During a drag the axis holds still, and may be longer than the figure's own.
        y = box.bottom + 20 * (y - (box.bottom + box.top) / 2)
        return [
            Area(x, y, ink="term", opacity=0.13, label="beyond the data"),
            Rule(edge, dash="dotted", ink="muted"),
        ]

    def end(self) -> list[Mark]:
        """The prediction at the place asked for, if there is only one curve."""
        plot, fit = self._plot, self._plot.scene.fit
        if plot.groups and plot.separates and plot.groups.chosen is None:
            return []
        x = np.array([self._at])
        terms = terms_along(fit, {plot.column.name: plot.inputs_at(x)}, plot.held)
        y = plot.heights(fit, fit.predict_terms(terms))
        label = f"{self._name}: {format_number(plot.y.axis.values(y)[0], 4)}"
        return [Points(x, y, 7.0, ink="truth", label=label)] if np.isfinite(y[0]) else []
