"""Residuals on a curve plot, as segments or as the squares that least squares adds up."""

from collections.abc import Callable

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.figures.core.description import Bars, Mark, Squares
from regviz.figures.core.scatter import shown_rows
from regviz.figures.core.theme import Ink
from regviz.figures.curves.curve_plot import CurvePlot

_MOST_SEGMENTS, _MOST_SQUARES = 1000, 300


def residual_marks(
    plot: CurvePlot, predict: Callable[[Ints], Floats], ink: Ink
) -> tuple[list[Mark], str]:
    """From each training row to the curve, which `predict` gives in the units of the fit."""
    fit, sample, squares = (
        plot.scene.fit,
        plot.scene.fit.sample,
        plot.scene.look.overlay == "squares",
    )
    rows = shown_rows(fit, plot.with_test)
    (x, y), curve = plot.place(rows), plot.heights(fit, predict(rows))
    wanted = sample.roles[rows] >= 0
    keep = np.flatnonzero(wanted & plot.groups.shows(rows) if plot.groups else wanted)
    every = len(keep) if len(rows) == plot.scatter.total else sample.train_count
    keep = keep[:: (len(keep) - 1) // (_MOST_SQUARES if squares else _MOST_SEGMENTS) + 1 or 1]
    ends = x[keep], curve[keep], y[keep]
    marks: list[Mark] = [Bars(*ends, 1.2, ink=ink, opacity=0.7, label="residuals" * (not squares))]
    remarks = [f"the residuals of {len(keep):,} rows" * (len(keep) < every)]
    if squares:
        opacity = 0.2 if len(keep) <= 60 else 0.07
        marks.insert(0, Squares(*ends, ink=ink, opacity=opacity, label="squared residuals"))
        if sample.likelihood.is_transformed or plot.y.takes_logs:
            alike = sample.likelihood.transform.is_log and plot.y.takes_logs
            remarks.append("on this y axis the areas do not add up to the RSS" * (not alike))
        remarks.append("each area counts by its row’s weight" * (sample.weights.column is not None))
    return marks, "; ".join(filter(None, remarks))
