"""A curve plot that goes on past the data."""

import math
from contextlib import suppress
from datetime import datetime

import numpy as np

from regviz.analysis.diagnostics.profile import terms_along
from regviz.base.arrays import Floats, Mask
from regviz.base.errors import RegvizError
from regviz.base.words import format_number
from regviz.data.dates import to_years
from regviz.data.table import Column
from regviz.figures.core.description import Area, Line, Mark, Points, Rule
from regviz.figures.curves.curve_plot import CurvePlot
from regviz.figures.curves.remarks import value_text
from regviz.figures.curves.scales import scale_of

# The y axis grows by at most so many times its length, so that the data can still be seen.
_MOST_GROWTH = 4.0


def read_place(text: str, column: Column) -> float:
    """A typed value of the input: a number, and for dates a year or a date such as 2030-06-30."""
    dated = column.kind == "date"
    with suppress(ValueError):
        value = float(text.replace("−", "-"))
        if math.isfinite(value) and (not dated or 2 <= value <= 9998):
            return value
    if dated:
        with suppress(ValueError):
            return to_years(datetime.fromisoformat(text).replace(tzinfo=None))
    kind = "a year or a date, such as 2030 or 2030-06-30" if dated else "a number"
    raise RegvizError(f"The end of the forecast must be {kind}, not “{text}”.")


class Forecast:
    """Making one lengthens the plot's x axis."""

    def __init__(self, plot: CurvePlot, value: float, data: tuple[float, float]) -> None:
        self._plot, self._value = plot, value
        self._at = float(plot.x.place(np.array([value]))[0])
        self._forward = self._at > data[1]
        self._edge = data[self._forward]
        plot.x = plot.x.covering(min(data[0], self._at), max(data[1], self._at), 0.03)

    @staticmethod
    def of(plot: CurvePlot) -> "Forecast | None":
        """If the user has asked for one along this input, to a place outside the data."""
        name, value = plot.scene.look.forecast or ("", 0.0)
        if name != plot.column.name or plot.x.codes is not None:
            return None
        sample, log = plot.scene.fit.sample, plot.scene.look.log_x
        data = scale_of(sample, plot.column, 0.0, log, plot.with_test).axis
        at = plot.x.place(np.array([value]))[0]
        beyond = data.high < at < 1e140 or -1e140 < at < data.low
        return Forecast(plot, value, (data.low, data.high)) if beyond else None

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
        terms = terms_along(fit, {plot.column.name: np.array([self._value])}, plot.held)
        x, y = np.array([self._at]), plot.heights(fit, fit.predict_terms(terms))
        across = float(plot.x.axis.values(x)[0]) if plot.x.axis.scale == "log" else self._value
        label = f"{value_text(plot.column, across)}: {format_number(plot.y.axis.values(y)[0], 4)}"
        return [Points(x, y, 7.0, ink="truth", label=label)] if np.isfinite(y[0]) else []
