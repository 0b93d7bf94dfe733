"""Marks on each row of a curve plot: its error bar, and its residual as a stroke or a square."""

from collections.abc import Callable

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Bars, Mark, Squares
from regviz.figures.core.theme import Ink
from regviz.figures.curves.curve_plot import CurvePlot
from regviz.figures.parts.scatter import rows_in_use, shown_rows

# More would hide the points and the curve.
_MOST_BARS = 2000
_MOST_SEGMENTS, _MOST_SQUARES = 1000, 300


def error_bars(plot: CurvePlot) -> tuple[list[Mark], str]:
    """The marks and a remark. The y axis grows to hold them."""
    fit, sample, groups = plot.scene.fit, plot.scene.fit.sample, plot.groups
    if (sigma := sample.weights.sds) is None:
        return [], ""
    if sample.train_count + plot.with_test * sample.test_count > _MOST_BARS:
        return [], f"error bars are drawn for up to {_MOST_BARS:,} rows"

    def draw() -> list[Bars]:
        rows = rows_in_use(sample, plot.with_test)
        if groups and groups.chosen is not None:
            rows = rows[groups.column.values[rows] == groups.chosen]
        x, y = plot.place(rows)
        shown = np.isfinite(x) & np.isfinite(y)
        x, y, drawn = x[shown], plot.y.values(y[shown]), rows[shown]
        low, high = plot.y.edge(y - sigma[drawn]), plot.y.edge(y + sigma[drawn])
        if not groups:
            return [Bars(x, low, high, 1.2, ink="train", opacity=0.8)]
        codes = groups.column.values[drawn].astype(np.intp)
        return [
            Bars(x[p], low[p], high[p], 1.2, ink=groups.ink(codes[p[0]]), opacity=0.7)
            for p in groups.alike(codes, by_shape=False)
        ]

    key = (error_bars, plot.key(fit), plot.y.stretch, groups and groups.chosen)
    bars = draw() if plot.others else cached(sample, key, draw)
    ends = np.concatenate([[], *(end for bar in bars for end in (bar.low, bar.high))])
    # A bar that passes zero has no lower end on a log axis.
    ends = ends[ends > -300] if plot.y.takes_logs else ends
    if len(ends):
        plot.y = plot.y.covering(float(ends.min()), float(ends.max()), 0.03)
    return [*bars], "bars are ±1 SD"


def residual_marks(
    plot: CurvePlot, predict: Callable[[Ints], Floats], ink: Ink
) -> tuple[list[Mark], str]:
    """From each training row to the curve, which `predict` gives in the units of the fit."""
    fit, squares = plot.scene.fit, plot.scene.look.overlay == "squares"
    sample = fit.sample
    rows = shown_rows(fit, plot.with_test)
    (x, y), curve = plot.place(rows), plot.heights(fit, predict(rows))
    wanted = sample.roles[rows] >= 0
    keep = np.flatnonzero(wanted & plot.groups.shows(rows) if plot.groups else wanted)
    every = len(keep) if len(rows) == plot.scatter.total else sample.train_count
    keep = keep[:: (len(keep) - 1) // (_MOST_SQUARES if squares else _MOST_SEGMENTS) + 1 or 1]
    ends = x[keep], curve[keep], y[keep]
    label = "" if squares else "residuals"
    marks: list[Mark] = [Bars(*ends, 1.2, ink=ink, opacity=0.7, label=label)]
    remarks = [f"the residuals of {len(keep):,} rows"] if len(keep) < every else []
    if squares:
        opacity = 0.2 if len(keep) <= 60 else 0.07
        marks.insert(0, Squares(*ends, ink=ink, opacity=opacity, label="squared residuals"))
        if not fit.likelihood.is_additive_on(plot.y.takes_logs):
            remarks.append("on this y axis the areas do not add up to the RSS")
        if sample.weights.column is not None:
            remarks.append("each area counts by its row’s weight")
    return marks, "; ".join(remarks)
