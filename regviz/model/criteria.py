"""AIC and BIC, and the fits for which they hold."""

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.errors import NotApplicable
from regviz.model.reduced_design import ReducedDesign
from regviz.model.rows.sample import Sample

# Residuals this small beside the target are rounding.
_EXACT = 1e-13


def information_criteria(reduced: ReducedDesign, rss: Floats, df: Floats) -> tuple[Floats, Floats]:
    """Return AIC and BIC. They are NaN for a fit whose likelihood has no largest value."""
    sample, k = reduced.sample, df + reduced.features.intercept
    # Fits that leave only rounding tie, so that the simplest of them is chosen.
    rss = np.maximum(rss, rounding_error(reduced) * reduced.train.weight)
    deviance = -2 * sample.likelihood.log_likelihood(rss, k > sample.train_count - 1)
    return deviance + 2 * k, deviance + np.log(max(sample.weights.observations, 1)) * k


def why_no_criteria(sample: Sample) -> NotApplicable | None:
    """The likelihood is that of independent rows. Terms of a subject's own make them so."""
    if not sample.likelihood.has_likelihood:
        return NotApplicable(
            f"There is no AIC or BIC, because the loss “{sample.data.loss}” assumes no "
            "distribution of the noise. Compare fits by cross-validation."
        )
    if not sample.keeps_subjects_whole:
        return None
    return NotApplicable(
        "There is no AIC or BIC, because they take the rows as independent and these repeat "
        f"“{sample.data.subject}”. Compare fits by cross-validation."
    )


def rounding_error(reduced: ReducedDesign) -> float:
    """A mean squared error no larger than this is that of an exact fit."""
    rows = reduced.train
    return _EXACT**2 * rows.squares(centred=False) / rows.weight


def most_parameters(sample: Sample, largest: int) -> float:
    """How many parameters AIC and BIC hold for, among fits that have up to `largest`.

    Both estimate the noise from the fit's own residuals, so they fall without end as it nears
    interpolation. Where some of the fits come near to that, only half the rows may be used up.
    """
    rows = sample.train_count
    is_estimated = sample.likelihood.dispersion is None
    return rows // 2 if largest > 0.75 * rows and is_estimated else np.inf
