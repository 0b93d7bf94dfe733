"""AIC and BIC, and the fits for which they hold."""

import numpy as np

from regviz.base.arrays import Floats
from regviz.model.reduced_design import ReducedDesign
from regviz.model.rows.sample import Sample

# Residuals this small beside the target are rounding.
_EXACT = 1e-13


def information_criteria(reduced: ReducedDesign, rss: Floats, df: Floats) -> tuple[Floats, Floats]:
    """AIC and BIC from the Gaussian likelihood.

    Unless the variances are known, they are undefined for a fit that can interpolate.
    """
    sample, k = reduced.sample, df + reduced.features.intercept
    if sample.sigma is not None:
        n = sample.observations
        deviance = rss + n * (np.log(2 * np.pi) + sample.mean_log_variance)
        return deviance + 2 * k, deviance + np.log(n) * k
    # Fits that leave only rounding tie, so that the simplest of them is chosen.
    n, mse = sample.observations, np.maximum(rss / reduced.train.weight, rounding_error(reduced))
    variance = np.where((mse > 0) & (k <= sample.train_count - 1), mse, np.nan)
    deviance = n * (np.log(2 * np.pi * variance) + 1 + sample.log_spread_of_precisions)
    if sample.power != 1:
        # The Jacobian makes it the likelihood of the target itself, so that powers compare.
        deviance = deviance - 2 * (sample.power - 1) * n * sample.mean_log_response
    return deviance + 2 * k, deviance + np.log(max(n, 1)) * k


def rounding_error(reduced: ReducedDesign) -> float:
    """A mean squared error no larger than this is that of an exact fit."""
    rows = reduced.train
    return _EXACT**2 * float(np.square(rows.factor[:, -1]).sum() / rows.weight + rows.mean[-1] ** 2)


def most_parameters(sample: Sample, largest: int) -> float:
    """How many parameters AIC and BIC hold for, among fits that have up to `largest`.

    Both estimate the noise from the fit's own residuals, so they fall without end as it nears
    interpolation. Where some of the fits come near to that, only half the rows may be used up.
    """
    rows = sample.train_count
    return rows // 2 if largest > 0.75 * rows and sample.sigma is None else np.inf
