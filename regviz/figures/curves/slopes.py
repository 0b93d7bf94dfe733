"""What hovering over a curve says: its value and its slope."""

from collections.abc import Callable

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.words import format_number
from regviz.figures.core.axes import shorten
from regviz.figures.curves.curve_plot import CurvePlot
from regviz.figures.curves.remarks import value_text
from regviz.figures.curves.scales import logged_column

# On a coarser grid, differences would not give three digits of the slope.
_FEWEST_SAMPLES = 200


def probe(plot: CurvePlot, x: Floats, y: Floats) -> Callable[[float], str] | None:
    """From a fine grid of the curve in plot coordinates. It reads only three places of that."""
    if plot.x.codes is not None or len(x) < _FEWEST_SAMPLES:
        return None
    across, up, column, target = plot.x.axis, plot.y.axis, plot.column, plot.y.column
    if across.scale == "log" and (logged := logged_column(plot.scene.fit.sample, column)):
        column = logged[0]
    if up.scale == "log" and (logged := logged_column(plot.scene.fit.sample, target)):
        target = logged[0]
    per = "per year" if column.kind == "date" else f"per unit of {shorten(column.name)}"

    def text(place: float) -> str:
        i = min(max(int(np.abs(x - place).argmin()), 1), len(x) - 2)
        u, v = across.values(x[i - 1 : i + 2]), up.values(y[i - 1 : i + 2])
        with np.errstate(all="ignore"):
            slope = float(np.gradient(v, u)[1])
        return (
            f"{shorten(column.name)} = {value_text(column, float(u[1]))}\n"
            f"{shorten(target.name)} = {value_text(target, float(v[1]))}\n"
            f"slope {format_number(slope, 3)} {per}"
        )

    return text
