"""The fan: the current model, fitted again at five quantiles."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from regviz.analysis.workspace import Workspace
from regviz.base.studies import Study
from regviz.base.tasks import checkpoint
from regviz.model.fits.fit import FittedModel

FAN = 0.1, 0.25, 0.5, 0.75, 0.9
# A fan of so few rows times terms is fitted within the frame, so that it moves with a drag.
_MOST_CELLS_AT_ONCE = 10_000
_ROUNDING = 1e-9


def fit_fan(fit: FittedModel, workspace: Workspace) -> tuple[FittedModel, ...] | None:
    """Return the fits in the order of `FAN`, with the λ of this one. None means not yet."""
    if not (fit.settings.fan and fit.likelihood.share_below):
        return ()
    median = replace(fit.settings, pins=(), rule=None, against="penalty")
    median = median.changed(quantile=0.5, df=None)

    def run() -> Iterator[tuple[FittedModel, ...]]:
        aside, fits = workspace.aside(), []
        for index, quantile in enumerate(FAN):
            checkpoint(index / len(FAN))
            fits.append(aside.fit(median.changed(quantile=quantile)))
            _ = fits[-1].fitted
        yield tuple(fits)

    study = Study((fit_fan, median), "Fitting the fan", run)
    is_small = fit.sample.train_count * len(fit.design.names) <= _MOST_CELLS_AT_ONCE
    return workspace.studies.finish(study) if is_small else workspace.studies.follow(study)


def find_crossing(fits: Sequence[FittedModel]) -> tuple[float, float, int] | None:
    """Return the two quantiles that are in the wrong order at the most rows, and that number.

    Only quantile fits of one target in one table are compared.
    """
    curves = [fit for fit in fits if fit.likelihood.share_below]
    worst = 0.0, 0.0, 0
    for lower, upper in combinations(sorted(curves, key=lambda fit: fit.likelihood.setting), 2):
        low, high = lower.settings.data, upper.settings.data
        if low.quantile < high.quantile and replace(low, quantile=high.quantile) == high:
            rounding = _ROUNDING * np.nanmax(np.abs(upper.fitted))
            is_wrong = (lower.fitted > upper.fitted + rounding) & lower.sample.training
            if (rows := int(np.count_nonzero(is_wrong))) > worst[2]:
                worst = low.quantile, high.quantile, rows
    return worst if worst[2] else None
