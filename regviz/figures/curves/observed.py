"""Observed shares in bins, which show what a probability should be where single outcomes cannot."""

import numpy as np

from regviz.analysis.diagnostics.binning import Bins, adjusted_means
from regviz.base.words import counted, format_number
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Points
from regviz.figures.curves.curve_plot import CurvePlot
from regviz.figures.parts.scatter import shown_rows, terms_of

_FEWEST_ROWS, _FEWEST_IN_A_BIN, _MOST_ROWS = 30, 5, 200_000


def observed_shares(plot: CurvePlot, size: float = 8.0) -> list[Points]:
    """Return the share of events in bins of the input, for a target of yes or no."""
    fit, sample, groups = plot.scene.fit, plot.scene.fit.sample, plot.groups
    if plot.y.spread != "outcomes" or sample.weights.observations < _FEWEST_ROWS:
        return []
    if groups and not (groups.named or groups.chosen is not None):
        return []

    def draw() -> list[Points]:
        if plot.others:
            rows = shown_rows(fit, plot.with_test)
            fits = np.array([fit.predict_terms(terms_of(fit, rows)), plot.profile(rows)])
        else:
            rows = np.flatnonzero(sample.training)
            rows = rows[:: len(rows) // _MOST_ROWS + 1]
            fits = np.zeros((2, len(rows)))
        x, marks = plot.x.place(plot.column.values[rows]), []
        for code in groups.shown if groups else [0]:
            these = (sample.roles[rows] >= 0) & ~np.isnan(x)
            if not (these := these & (groups.of(rows) == code) if groups else these).any():
                continue
            bins = Bins(sample, rows[these], x[these], by_value=plot.x.codes is not None)
            shares = adjusted_means(sample, bins, rows[these], *fits[:, these])
            texts = [
                f"{counted(int(n), 'row')}\nshare {format_number(share)}"
                for n, share in zip(bins.rows, shares, strict=True)
            ]
            marks.append(
                Points(
                    bins.mean(x[these]) + plot.dodge(np.array([code])),
                    np.where(bins.sizes >= _FEWEST_IN_A_BIN, shares, np.nan),
                    size,
                    "square",
                    hollow=True,
                    ink=groups.ink(code) if groups else "truth",
                    label="adjusted share" if plot.others else "observed share",
                    describe=texts.__getitem__,
                )
            )
        return marks

    key = observed_shares, plot.scatter.key, groups and groups.chosen, size
    return draw() if plot.others else cached(sample, key, draw)
