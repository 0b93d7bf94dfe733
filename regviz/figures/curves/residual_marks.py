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
