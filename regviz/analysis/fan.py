"""The fan: the current model, fitted again at five quantiles."""

from collections.abc import Iterator
from dataclasses import replace

from regviz.analysis.workspace import Workspace
from regviz.base.studies import Study
from regviz.base.tasks import checkpoint
from regviz.model.fit import FittedModel

FAN = 0.1, 0.25, 0.5, 0.75, 0.9
# A fan of so few rows times terms is fitted within the frame, so that it moves with a drag.
_MOST_CELLS_AT_ONCE = 10_000


def fit_fan(fit: FittedModel, workspace: Workspace) -> tuple[FittedModel, ...] | None:
    """Return the fits in the order of `FAN`, with the λ of this one. None means not yet."""
    if not (fit.settings.fan and fit.likelihood.knob == "quantile"):
        return ()
    median = replace(fit.settings, pins=(), rule=None, against="penalty")
    median = median.changed(quantile=0.5, df=None)

    def run() -> Iterator[tuple[FittedModel, ...]]:
        aside, fits = workspace.aside(), []
        for index, quantile in enumerate(FAN):
            checkpoint(index / len(FAN))
            fits.append(aside.fit(median.changed(quantile=quantile)))
            _ = fits[-1].stable_coefficients
        yield tuple(fits)

    study = Study((fit_fan, median), "Fitting the fan", run)
    is_small = fit.sample.train_count * len(fit.design.names) <= _MOST_CELLS_AT_ONCE
    return workspace.studies.finish(study) if is_small else workspace.studies.follow(study)
