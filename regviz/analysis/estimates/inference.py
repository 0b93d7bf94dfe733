"""Classical inference for least squares, and the influence of each row."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.model.fits.fit import FittedModel
from regviz.model.losses.loss import Loss
from regviz.model.smoother import FULL_LEVERAGE

LEVEL = 0.95
TAILS = ((1 - LEVEL) / 2, (1 + LEVEL) / 2)
TAIL_NAMES = tuple(f"{100 * tail:g}%" for tail in TAILS)


@dataclass(frozen=True, eq=False)
class Tests:
    """For the intercept and then each term, in original units."""

    estimate: Floats
    std_error: Floats
    t: Floats
    p: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False)
class Intervals:
    """(low, high) for the mean response, and for one new observation."""

    confidence: tuple[Floats, Floats]
    prediction: tuple[Floats, Floats]
    method: str

    @staticmethod
    def about(
        centre: Floats, variance: Floats, noise: Floats | float, quantile: float, method: str
    ) -> "Intervals":
        """Return intervals from the `variance` of the mean and the `noise` of an observation."""
        mean, new = quantile * np.sqrt(variance), quantile * np.sqrt(variance + noise)
        return Intervals((centre - mean, centre + mean), (centre - new, centre + new), method)

    def mapped(self, rising: Callable[[Floats], Floats]) -> "Intervals":
        (a, b), (c, d) = self.confidence, self.prediction
        return Intervals((rising(a), rising(b)), (rising(c), rising(d)), self.method)


@dataclass(frozen=True, eq=False)
class Influence:
    leverage: Floats
    standardized: Floats
    cooks: Floats


def why_not_classical(fit: FittedModel) -> str | None:
    if not fit.is_unpenalized:
        chosen = fit.refits or (fit.penalty.selects and not fit.lam)
        cause = "the data chose the terms" if chosen else "the penalty biases the coefficients"
        return f"Standard errors and p-values would mislead, because {cause}."
    if not is_unique(fit):
        return "The coefficients are not unique, so they have no standard errors."
    if fit.path.no_errors:
        return fit.path.no_errors
    if not fit.linearized.is_unique_least_squares:
        return "The data do not determine the parameters, so there are no standard errors."
    return None if fit.covariance else "No rows are left over to estimate the noise."


def is_unique(fit: FittedModel) -> bool:
    """Return whether the fit has no penalty, and the rows determine its terms."""
    return fit.is_unpenalized and fit.rank + int(fit.left_out.sum()) == len(fit.design.names)


def holm(p: Floats) -> Floats:
    """Return the p-values corrected for their number (Holm, 1979). NaN is not counted."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    corrected = p.copy()
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1.0)


def coefficient_tests(fit: FittedModel, refined: bool = True) -> Tests:
    """Refining the last digits reads the rows."""
    estimate = fit.original if refined else fit.original_unrefined
    error = fit.std_errors if refined else fit.std_errors_unrefined
    assert error is not None
    with np.errstate(divide="ignore", invalid="ignore"):
        t = estimate / error
    margin = t_quantile(fit) * error
    p = fit.distribution.two_sided_p(t)
    return Tests(estimate, error, t, p, estimate - margin, estimate + margin)


def classical_intervals(
    fit: FittedModel, terms: Floats, precision: Floats | float = 1.0
) -> Intervals:
    """At rows of the stable terms of `fit.linearized`, for new observations of that `precision`.

    They assume that the model is right and its noise Gaussian.
    """
    assert fit.covariance is not None
    centre = fit.predict_terms(terms[:, : len(fit.design.names)])
    with np.errstate(over="ignore", invalid="ignore"):
        errors = fit.combination_errors(np.column_stack([np.ones(len(terms)), terms]))
        rest = fit.noise_variance / precision, t_quantile(fit), fit.distribution.letter
        if (h := fit.likelihood.curve_transform) is None:
            return Intervals.about(centre, errors**2, *rest)
        # The noise is even on the scale of the power. A curve below 0 has no intervals there.
        centre = np.where(centre > 0, centre, np.nan)
        variance = (errors * centre ** (h.power - 1)) ** 2
        return Intervals.about(h.transform(centre), variance, *rest).mapped(h.restore)


def has_leverage(fit: FittedModel) -> bool:
    """Under another loss it is that of the working problem, if the loss has a curvature."""
    if fit.is_reweighted:
        return fit.gaussian is not None and fit.linearized.smoother is not None
    return fit.smoother is not None


def influence(fit: FittedModel, rows: Ints, terms: Floats) -> Influence:
    """For training rows of a fit that `has_leverage`. Cook's is for a fit with no penalty.

    A row with a count has the influence of one of its observations. As in R, Cook's distance
    takes the residuals of the working problem, which are Pearson's.
    """
    working = fit.linearized
    H, weight = working.smoother, working.sample.weights.precision_of(rows)
    assert H is not None
    linear = working.reduced.terms(rows) if fit.fitted_parameters else terms
    leverage = weight * H.leverage(linear, np.array([fit.lam]))[:, 0]
    spare = np.where(leverage < FULL_LEVERAGE, 1 - leverage, np.nan)
    standardized = pull = scaled_residuals(fit, rows, terms) / np.sqrt(spare)
    if fit.is_reweighted:
        pull = scaled_residuals(working, rows, linear) / np.sqrt(spare)
    cooks = pull**2 * leverage / spare / _parameters(fit)
    return Influence(leverage, standardized, cooks if fit.is_unpenalized else cooks * np.nan)


def residuals(fit: FittedModel, rows: Ints, terms: Floats) -> Floats:
    return fit.likelihood.residuals(rows, fit.predict_terms(terms))


def centred_residuals(fit: FittedModel, rows: Ints, fitted: Floats) -> Floats:
    """Return weighted residuals whose mean is 0 along the curve: Pearson's, under a link.

    An outlier counts only as much as the loss lets it pull.
    """
    loss = fit.likelihood
    if (robustness := loss.robustness(rows, fitted)) is not None:
        return np.asarray(robustness * loss.weighted_residuals(rows, fitted))
    if not (loss.link and isinstance(loss, Loss)):
        return loss.weighted_residuals(rows, fitted)
    score, variance, _ = loss.derivatives(loss.response.values[rows], fitted)
    sizes = loss.weights.precision_of(rows) * (1 if loss.exposure is None else loss.exposure[rows])
    return np.asarray(score * np.sqrt(sizes / variance))


def residual_at_cooks(fit: FittedModel, distance: float, leverage: Floats) -> Floats:
    """The standardised residual that gives a row of this leverage that Cook's distance."""
    return np.sqrt(distance * _parameters(fit) * (1 - leverage) / leverage)


def _parameters(fit: FittedModel) -> float:
    return max(fit.df + fit.has_intercept, 1)


def scaled_residuals(fit: FittedModel, rows: Ints, terms: Floats) -> Floats:
    """Return residuals in units of each row's own estimated noise."""
    weighted = fit.likelihood.weighted_residuals(rows, fit.predict_terms(terms))
    return np.asarray(weighted / np.sqrt(fit.noise_variance))


def t_quantile(fit: FittedModel) -> float:
    return fit.distribution.quantile(TAILS[1])
