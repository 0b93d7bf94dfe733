"""The share of the rows below a curve, which the slider for τ shows."""

import numpy as np

from regviz.model.fits.fit import FittedModel

_ROUNDING = 1e-9


def share_below(fit: FittedModel) -> float:
    """Return the weighted share of the training rows that lie below the curve, and not on it."""
    rows = np.flatnonzero(fit.sample.training)
    fitted = fit.fitted[rows]
    is_below = fit.likelihood.residuals(rows, fitted) < -_ROUNDING * np.abs(fitted).max()
    return float(np.average(is_below, weights=fit.likelihood.weights.of(rows)))
