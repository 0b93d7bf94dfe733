"""A stroke of one stated SD above and below each point of a curve plot."""

import numpy as np

from regviz.figures.core.cache import cached
from regviz.figures.core.description import Bars, Mark
from regviz.figures.core.scatter import rows_in_use
from regviz.figures.curves.curve_plot import CurvePlot

# More would hide the points and the curve.
_MOST_BARS = 2000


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
        x, y, own = x[shown], plot.y.values(y[shown]), rows[shown]
        low, high = plot.y.edge(y - sigma[own]), plot.y.edge(y + sigma[own])
        if not groups:
            return [Bars(x, low, high, 1.2, ink="train", opacity=0.8)]
        codes = groups.column.values[own].astype(np.intp)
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
