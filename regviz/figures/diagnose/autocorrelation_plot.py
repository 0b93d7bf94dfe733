"""The correlation of each residual with those that come before it."""

from typing import NamedTuple

import numpy as np

from regviz.analysis.diagnostics import serial
from regviz.analysis.diagnostics.inference import LEVEL
from regviz.base.arrays import Floats
from regviz.base.errors import NotApplicable
from regviz.base.studies import Study
from regviz.base.words import format_number
from regviz.figures.core.axes import Axis, padded, shorten
from regviz.figures.core.description import Area, Bars, Figure, Points
from regviz.figures.core.scene import Scene
from regviz.figures.explore.stems import ZERO_LINE, dot_size
from regviz.figures.parts.scatter import LIVE_ROWS
from regviz.figures.remedies import leaving_residuals

_TITLE = "Autocorrelation of the residuals"


class Neighbours(NamedTuple):
    correlations: Floats
    """From lag 0."""
    durbin_watson: float | None
    column: str | None


def neighbours(scene: Scene, live_rows: int) -> Neighbours | None:
    """With more than `live_rows` it does not hold up a drag, and is None until it is known."""
    fit = scene.fit

    def measure() -> Neighbours:
        column = serial.series(fit.sample).column
        return Neighbours(serial.autocorrelation(fit), serial.durbin_watson(fit), column)

    if fit.sample.train_count <= live_rows:
        return measure()
    return scene.follow(Study((Neighbours, fit.key), "Comparing rows", lambda: iter([measure()])))


def autocorrelation_figure(scene: Scene) -> Figure:
    fit, y = scene.fit, Axis("correlation", -1.05, 1.05)
    if fit.is_exact or fit.sample.train_count < 3:
        raise NotApplicable(
            "The fit leaves too few residuals. Use fewer terms, or more rows.",
            leaving_residuals(fit),
        )
    lags = np.arange(1.0, serial.usual_lags(fit.sample.train_count) + 1)
    x = Axis("lag, in rows", *padded(0.5, len(lags) + 0.5, 0.01), "integer")
    if (found := neighbours(scene, 2 * LIVE_ROWS)) is None:
        return Figure(_TITLE, x, y, awaiting=("errors",))
    values = found.correlations[1:]
    edge, size = serial.chance_correlation(fit.sample.train_count), dot_size(len(lags))
    sides, ends = np.repeat([x.low, x.high], 2), edge * np.array([-1, 1, 1, -1])
    marks = (
        Area(sides, ends, ink="term", opacity=0.22, label=f"{LEVEL:.0%} if independent"),
        ZERO_LINE,
        Bars(lags, 0 * values, values, size / 4, ink="train", layer="errors"),
        Points(
            lags,
            values,
            size,
            ink="train",
            layer="errors",
            describe=lambda i: f"lag {i + 1}\ncorrelation {format_number(values[i])}",
        ),
    )
    order = "the file" if found.column is None else "the dates"
    # A column that the model does not use is not named.
    remark = (
        f"in the order of {shorten(found.column) if found.column in fit.sample.read else order}"
    )
    if found.durbin_watson is not None:
        remark += f"; Durbin–Watson {format_number(found.durbin_watson)}"
    return Figure(_TITLE, x, y, marks, remark)
