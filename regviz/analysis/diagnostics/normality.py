"""The residuals beside the normal distribution."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from regviz.analysis.diagnostics.quantile_residuals import quantile_residuals
from regviz.analysis.estimates import inference
from regviz.base.arrays import Floats, Ints
from regviz.base.studies import Study
from regviz.model.fits.fit import FittedModel

_QUANTILES = 1200
_BINS = 25
_MEDIAN_OVER_SD = 0.6745


class Quantiles(NamedTuple):
    """In rising order. Many rows are thinned, keeping every one in the far tails."""

    rows: Ints
    normal: Floats
    residuals: Floats


def quantiles(fit: FittedModel, rows: Ints, terms: Floats) -> Quantiles:
    return _ranked(fit, rows, _residuals(fit, rows, terms))


def _residuals(fit: FittedModel, rows: Ints, terms: Floats) -> Floats:
    if fit.likelihood.is_sum_of_squares:
        return inference.scaled_residuals(fit, rows, terms)
    if fit.likelihood.law:
        return quantile_residuals(fit, rows, fit.predict_terms(terms))
    return fit.likelihood.weighted_residuals(rows, fit.predict_terms(terms))


def robust_sd(values: Floats) -> float:
    """Return the MAD scaled to a normal SD. Where that is 0, the mean distance stands in."""
    distances = np.abs(values - np.median(values))
    return float(np.median(distances) / _MEDIAN_OVER_SD or distances.mean() or 1.0)


def all_quantiles(fit: FittedModel) -> Study[Quantiles]:
    def run() -> Iterator[Quantiles]:
        blocks = [
            (rows, _residuals(fit, rows, terms))
            for role, rows, terms in fit.reduced.blocks()
            if role >= 0
        ]
        yield _ranked(fit, *map(np.concatenate, zip(*blocks, strict=True)))

    return Study((all_quantiles, fit.key), "Ranking the residuals", run)


def histogram(fit: FittedModel, rows: Ints, terms: Floats, sigma: float) -> tuple[Floats, Floats]:
    """Densities and the edges of their bins, for residuals scaled to a row of typical weight."""
    sample, residuals = fit.sample, inference.residuals(fit, rows, terms)
    residuals *= np.sqrt(sample.weights.precision_of(rows) / sample.weights.typical_precision)
    counts = None if sample.weights.counts is None else sample.weights.counts[rows]
    reach = max(3.5 * sigma, 1.05 * float(np.abs(residuals).max()))
    return np.histogram(residuals, _BINS, (-reach, reach), density=True, weights=counts)


def normal_density(values: Floats, sigma: float) -> Floats:
    return np.asarray(np.exp(-((values / sigma) ** 2) / 2) / (sigma * np.sqrt(2 * np.pi)))


def _ranked(fit: FittedModel, rows: Ints, residuals: Floats) -> Quantiles:
    from scipy.special import ndtri

    if not (fit.likelihood.is_sum_of_squares or fit.likelihood.law):
        residuals = (residuals - np.median(residuals)) / robust_sd(residuals)
    order, n, counts = np.argsort(residuals), len(rows), fit.sample.weights.counts
    ranks = np.arange(n)
    if n > _QUANTILES:
        tail = np.unique(np.geomspace(1, n / 2, _QUANTILES // 2).astype(int)) - 1
        ranks = np.union1d(tail, n - 1 - tail)
    # A row with a count stands at the middle of the ranks that its observations would have.
    counts = np.ones(n) if counts is None else counts[rows[order]]
    shares = (counts.cumsum() - counts / 2) / counts.sum()
    return Quantiles(rows[order[ranks]], ndtri(shares[ranks]), residuals[order[ranks]])
