"""What the slider of a loss needs to know of the residuals."""

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.model.fit import FittedModel

_BELOW_MEDIAN, _BEYOND_LARGEST = 30, 3
_ROUNDING = 1e-9


def threshold_range(fit: FittedModel) -> tuple[float, float]:
    """Return a δ that nearly all residuals exceed, and one that none reaches."""
    distances = np.abs(_residuals(fit, np.flatnonzero(fit.sample.training)))
    delta = fit.likelihood.setting
    largest = float(distances.max())
    apart = distances[distances > _ROUNDING * largest]
    low = float(np.median(apart)) if apart.size else delta
    return min(low / _BELOW_MEDIAN, delta), max(largest * _BEYOND_LARGEST, delta)


def share_below(fit: FittedModel) -> float:
    """Return the weighted share of the training rows that lie below the curve, and not on it."""
    rows = np.flatnonzero(fit.sample.training)
    rounding = _ROUNDING * np.abs(fit.fitted[rows]).max()
    is_below = _residuals(fit, rows) < -rounding
    return float(np.average(is_below, weights=fit.likelihood.weights.of(rows)))


def _residuals(fit: FittedModel, rows: Ints) -> Floats:
    return fit.likelihood.residuals(rows, fit.fitted[rows])
