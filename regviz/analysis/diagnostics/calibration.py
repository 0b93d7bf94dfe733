"""What was predicted for held-out rows, beside what was observed in them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from regviz.analysis.diagnostics.binning import Bins
from regviz.analysis.diagnostics.held_out import predict_folds
from regviz.analysis.estimates.inference import TAILS
from regviz.analysis.selection import validation
from regviz.analysis.workspace import Workspace
from regviz.base.arrays import Floats, Ints
from regviz.base.errors import NotApplicable
from regviz.base.notes import Remedy
from regviz.base.studies import Study
from regviz.base.words import counted
from regviz.model.fits.fit import FittedModel
from regviz.model.rows.sample import TEST
from regviz.model.settings import DEFAULT_FOLDS

_MANY_TIES = 20


class Calibration(NamedTuple):
    """Each array has an entry for each bin of the predictions, but `predictions` has them all."""

    predicted: Floats
    observed: Floats
    low: Floats
    high: Floats
    rows: Ints
    predictions: Floats
    source: str


def calibration(fit: FittedModel, workspace: Workspace, with_test: bool) -> Study[Calibration]:
    """It uses the test rows, or else the folds. A fit that has no folds is given some."""

    def run() -> Iterator[Calibration]:
        if with_test and fit.sample.test_count:
            blocks = [
                (rows, fit.predict_terms(terms))
                for role, rows, terms in fit.reduced.blocks()
                if role == TEST
            ]
            rows, fitted = map(np.concatenate, zip(*blocks, strict=True))
            yield _compare(fit, rows, fitted, counted(len(rows), "test row"))
            return
        folded = _with_folds(fit, workspace)
        fitted = predict_folds(folded.reduced, folded.path, folded.position)[:, 0]
        rows, is_known = np.flatnonzero(folded.sample.training), ~np.isnan(fitted)
        source = f"rows held out by {validation.method(folded.reduced, folded.path)}"
        yield _compare(fit, rows[is_known], fitted[is_known], source)

    return Study((calibration, fit.key, with_test), "Predicting the held-out rows", run)


def _with_folds(fit: FittedModel, workspace: Workspace) -> FittedModel:
    data = fit.sample.data
    if not (data.folds or isinstance(data.cv, int)):
        settings = replace(fit.settings, pins=(), rule=None).changed(cv=DEFAULT_FOLDS)
        fit = workspace.aside().fit(settings)
    sample = fit.sample
    if (
        sample.looks_forward
        or sample.deals_copies
        or fit.fitted_parameters
        or sample.fold_count < 2
    ):
        raise NotApplicable(
            "Calibration needs predictions for held-out rows, and folds do not give them for this "
            "model. Hold out test rows.",
            Remedy("Test on a quarter of the rows", {"test_fraction": 0.25}),
        )
    return fit


def _with_ties(fit: FittedModel, rows: Ints, predictions: Floats) -> Floats:
    """Give many rows with equal inputs their mean prediction, so that they stay in one bin.

    Their predictions differ only by fold, and the fold with the most events gets the lowest.
    """
    _, tie, counts = np.unique(fit.fitted[rows], return_inverse=True, return_counts=True)
    means = np.bincount(tie, predictions) / counts
    return np.where(counts[tie] >= _MANY_TIES, means[tie], predictions)


def _compare(fit: FittedModel, rows: Ints, fitted: Floats, source: str) -> Calibration:
    from scipy.special import ndtri, stdtrit

    sample, law = fit.sample, fit.likelihood.law
    predictions = fit.likelihood.to_response(fitted) if law else fitted
    bins, y = Bins(sample, rows, _with_ties(fit, rows, predictions)), sample.target_at(rows)
    predicted, observed = bins.mean(predictions), bins.mean(y)
    if law:
        low, high = law.interval(observed, bins.sizes / fit.noise_variance, ndtri(TAILS[1]))
    else:
        df = np.where(bins.rows > 1, bins.sizes - 1, np.nan)
        variance = np.maximum(bins.mean((y - predictions) ** 2) - (observed - predicted) ** 2, 0)
        margin = stdtrit(df, TAILS[1]) * np.sqrt(variance / df)
        low, high = observed - margin, observed + margin
    return Calibration(predicted, observed, low, high, bins.rows, predictions, source)
