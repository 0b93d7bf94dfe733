"""The method that gives a fit its intervals. Bands, predictions and solved inputs all use it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from regviz.analysis.estimates.inference import (
    LEVEL,
    TAILS,
    Intervals,
    classical_intervals,
    is_unique,
    t_quantile,
    why_not_classical,
)
from regviz.analysis.predicting.grouped_posterior import GroupedPosterior
from regviz.analysis.predicting.noise_profile import NoiseProfile, noise_profile
from regviz.analysis.predicting.posterior import Posterior
from regviz.analysis.predicting.spread import Spread, Sums
from regviz.analysis.workspace import Workspace
from regviz.base.arrays import Floats
from regviz.base.errors import NotApplicable
from regviz.base.memo import lazy
from regviz.base.words import format_number
from regviz.features.block import Columns
from regviz.model.errors.covariance import Classical, StudentT
from regviz.model.errors.jackknife import BySubject, estimate_by_subject
from regviz.model.fits.fit import FittedModel
from regviz.model.settings import Penalization

_WIDENED = "widened where needed to include the fit"
_INDEPENDENT_SUBJECTS = "the model is right and the subjects independent"
_ROWS_PER_TERM = 10


@dataclass(frozen=True, eq=False)
class NormalBand:
    """Intervals about the fit, or about another `mean`. Those are widened to include the fit."""

    fit: FittedModel
    spread: Spread
    noise: float
    quantile: float
    mean: Callable[[Floats], Floats] | None = None

    def at(
        self, terms: Floats | Sums, precision: Floats | float, added: Floats | float = 0.0
    ) -> Intervals:
        """Return the intervals at rows of stable terms, whose curve has the `added` variance."""
        if isinstance(terms, Sums):
            fitted, variance = terms.apply(self.fit.predict_terms), self.spread.variances_of(terms)
            mean = terms.apply(self.mean) if self.mean else fitted
        else:
            fitted, variance = self.fit.predict_terms(terms), self.spread.variances(terms)
            mean = self.mean(terms) if self.mean else fitted
        noise = self.noise / precision
        intervals = Intervals.about(mean, variance + added, noise, self.quantile, "posterior")
        return _including(intervals, fitted) if self.mean else intervals


@dataclass(frozen=True, eq=False)
class IntervalMethod:
    fit: FittedModel
    name: str
    """A word or two for a legend."""
    compute: Callable[[Floats, Columns, Floats | float], Intervals]
    basis: str
    """A sentence on how the intervals were made, and what they assume."""
    band: NormalBand | None = None
    """It gives the same intervals for any group of the fit, and takes `Sums`."""

    def at(self, terms: Floats, columns: Columns, precisions: Floats | float = np.nan) -> Intervals:
        """Return the intervals at rows of the stable terms of `fit.linearized`, made of `columns`.

        A new observation whose precision is NaN gets that of the training rows beside it. One
        whose precision is 0 gets no prediction interval. That of a count is its exposure.
        """
        if not (loss := self.fit.likelihood).has_gaussian_noise:
            curve = self.compute(terms, columns, 1.0)
            sizes = np.nan if loss.no_prediction else 1.0 if loss.sizes is None else precisions
            ends = loss.predict_range(curve.confidence, self.fit.noise_variance, sizes)
            return replace(curve, prediction=ends)

        def fitted() -> Floats:
            return self.fit.predict_terms(terms[:, : len(self.fit.design.names)])

        return self.compute(terms, columns, self.completed(precisions, columns, fitted))

    def completed(
        self, precisions: Floats | float, columns: Columns, fitted: Callable[[], Floats]
    ) -> Floats | float:
        """Return the precisions of new observations, with NaN for those that get no interval."""
        if self.fit.sample.weights.precisions is None:
            return 1.0
        if np.isnan(precisions).any():
            nearby = self._profile.precisions(columns, fitted())
            precisions = np.where(np.isnan(precisions), nearby, precisions)
        return np.where(precisions > 0, precisions, np.nan)

    @property
    def no_prediction(self) -> str:
        """A sentence on why there is no prediction band along the curve, or “” if there is one."""
        loss = self.fit.likelihood
        if loss.no_prediction or loss.sizes is None:
            return loss.no_prediction
        return "The interval of a new count depends on its exposure, so there is no such band."

    @lazy
    def _profile(self) -> NoiseProfile:
        return noise_profile(self.fit)

    @property
    def unstated_noise(self) -> str:
        """Words for the SD or weight that a new row gets if it has none, such as in a band."""
        weights = self.fit.sample.weights
        if len(sds := self._profile.sds) > 1 and np.ptp(sds) > 1e-9 * sds[0]:
            return f"the {weights.noun} of the rows nearby"
        return f"the typical {weights.noun}, {format_number(weights.to_stated(sds**-2.0)[0])}"


def interval_method(fit: FittedModel) -> IntervalMethod:
    """Raise `NotApplicable` with the reason if the fit has no intervals."""
    if (reason := why_not_classical(fit)) is None:
        return _classical(fit)
    if fit.fitted_parameters or is_unique(fit):
        raise NotApplicable(reason)
    if fit.is_reweighted and fit.gaussian is None:
        if fit.sample.train_count < _ROWS_PER_TERM * len(fit.design.names):
            raise NotApplicable(
                "Under this loss they come from the fit without a penalty, which has too many "
                "terms for these rows. For intervals, use fewer terms."
            )
        return _without_penalty(fit)
    if fit.sample.keeps_subjects_whole:
        return _by_subject(fit)
    has_parameters = any(p.role != "held" for p in fit.features.parameters)
    # Pooled groups share their parameters, which are then far surer than any group's own curve.
    if has_parameters and fit.penalty.penalizes and not fit.design.pooled:
        return _without_penalty(fit)
    return _bayesian(fit)


def _classical(fit: FittedModel) -> IntervalMethod:
    def compute(terms: Floats, columns: Columns, precision: Floats | float) -> Intervals:
        return classical_intervals(fit, terms, precision)

    assert fit.covariance is not None
    source, words = fit.covariance.source, fit.likelihood.words
    is_by_subject = isinstance(fit.covariance, BySubject)
    assumed = _INDEPENDENT_SUBJECTS if is_by_subject else words.assumptions
    name = fit.distribution.letter if fit.likelihood.link else words.source
    basis = f"The {LEVEL:.0%} intervals use {source}, and assume that {assumed}."
    return IntervalMethod(fit, fit.errors_label or name, compute, basis, _classical_band(fit))


def _classical_band(fit: FittedModel) -> NormalBand | None:
    """Return the band of plain least squares, and None for any other fit."""
    if not isinstance(fit.covariance, Classical) or fit.fitted_parameters or fit.errors_by_group:
        return None
    if fit.likelihood.curve_transform or fit.left_out.any():
        return None
    problem, variance = fit.linearized.problem, fit.covariance.variance

    def coordinates(terms: Floats) -> Floats:
        centred = terms - problem.centre[:-1]
        return np.asarray(centred @ problem.least_squares.root * np.sqrt(variance))

    spread = Spread(coordinates, variance * problem.intercept / problem.rows.weight)
    return NormalBand(fit, spread, fit.noise_variance, t_quantile(fit))


def _by_subject(fit: FittedModel) -> IntervalMethod:
    """The posterior takes the rows as independent, so a penalised fit needs other intervals."""
    if fit.design.pooled:
        raise NotApplicable(
            "Those of pooling take the rows of a group as independent, and these repeat subjects. "
            "Use no penalty, or pool the subjects."
        )
    prior, model = fit.penalty.prior, _as_gaussian(fit)
    if not (prior and prior.gives_bands and fit.lam and model.smoother) or fit.parameters:
        return _without_penalty(fit)
    lam = min(model.lam, _posterior_of(fit).largest_lam)
    smooth = FittedModel(model.settings.changed(lam=lam), model.reduced, model.path)
    spread = _posterior_of(fit).spread_at(lam, 1.0)
    H, kept = model.smoother, np.sqrt(model.smoother.shrinkage(np.array([lam]))[0])
    covariance = model.path.memo(
        (BySubject, lam),
        lambda: estimate_by_subject(
            model.reduced, lambda terms: H.coordinates(terms) * kept, smooth.predict_terms
        ),
    )

    @np.errstate(over="ignore", invalid="ignore")
    def compute(terms: Floats, columns: Columns, precision: Floats | float) -> Intervals:
        coordinates, noise = H.coordinates(terms) * kept, smooth.noise_variance
        # Wahba's variance is that of the fit on independent rows, plus its squared bias.
        whole = spread.variances(terms)
        bias = noise * np.maximum(whole - np.square(coordinates * kept).sum(axis=1), 0)
        variance, t = covariance.errors(coordinates) ** 2 + bias, t_quantile(fit)
        intervals = Intervals.about(
            smooth.predict_terms(terms), variance, noise / precision, t, "t"
        )
        return _including(intervals, fit.predict_terms(terms))

    basis = (
        f"The {LEVEL:.0%} intervals use {covariance.source}, and assume that "
        f"{_INDEPENDENT_SUBJECTS}. They allow for the average bias of smoothing."
    )
    return IntervalMethod(fit, "t", compute, basis)


def _without_penalty(fit: FittedModel) -> IntervalMethod:
    """A penalty keeps named parameters still, so only least squares knows their uncertainty."""

    def refit() -> FittedModel:
        asked = fit.settings.features.parameters
        parameters = tuple(p if p.role == "held" else replace(p, role="fitted") for p in asked)
        settings = replace(fit.settings, penalization=Penalization())
        return Workspace().fit(settings.changed(parameters=parameters))

    plain = fit.reduced.memo((_without_penalty, fit.settings.robust_errors), refit)
    reason = why_not_classical(plain)
    if reason and fit.sample.keeps_subjects_whole and not is_unique(plain):
        raise NotApplicable(
            "With subjects they come from the fit without a penalty, and these rows cannot "
            "determine all its terms. The cross-validated error says how well a new subject is "
            "predicted. For intervals, use fewer inputs."
        )
    if reason:
        raise NotApplicable(f"They come from the fit without a penalty. {reason}")

    def compute(terms: Floats, columns: Columns, precision: Floats | float) -> Intervals:
        plain_terms = plain.linearized.design.evaluate(columns, len(terms))
        intervals = classical_intervals(plain, plain_terms, precision)
        return _including(intervals, fit.predict_terms(terms))

    basis = f"{_classical(plain).basis} They are those of the fit without a penalty, {_WIDENED}."
    return IntervalMethod(fit, plain.distribution.letter, compute, basis)


def _including(intervals: Intervals, fitted: Floats) -> Intervals:
    confidence, prediction = (
        (np.minimum(low, fitted), np.maximum(high, fitted))
        for low, high in (intervals.confidence, intervals.prediction)
    )
    return Intervals(confidence, prediction, intervals.method)


def _as_gaussian(fit: FittedModel) -> FittedModel:
    """Under another loss, the posterior is that of least squares on a working target."""
    return fit.gaussian or fit


def _posterior_of(fit: FittedModel) -> Posterior:
    model = _as_gaussian(fit)

    def integrate() -> Posterior:
        # The working target has a known noise while that is the loss's own.
        is_known = fit.is_reweighted and fit.noise_variance == fit.likelihood.dispersion
        fits, sample = model.penalty.by_group, (fit if is_known else model).sample
        return GroupedPosterior(fits, sample) if fits else Posterior(model.path, sample)

    return model.path.memo(Posterior, integrate)


def _bayesian(fit: FittedModel) -> IntervalMethod:
    posterior, model = _posterior_of(fit), _as_gaussian(fit)
    assumed = f"independent Gaussian noise of {fit.likelihood.words.spread}"
    if fit.is_reweighted:
        assumed = "independent rows and a posterior that is close to normal"
    has_noise = fit.likelihood.noise_df(fit.residual_df) >= 1
    prior = fit.penalty.prior
    if prior and prior.gives_bands and 0 < model.lam <= posterior.largest_lam and has_noise:
        basis = (
            f"The {LEVEL:.0%} intervals are those of the posterior at this λ, and assume "
            f"{assumed}. They hold on average along the curve: less "
            "often at a sharp bend, and more often where it is straight."
        )
        # These are the bands of Wahba (1983), with the noise from this fit's residuals.
        spread = posterior.spread_at(model.lam, model.noise_variance)
        return _of_band(NormalBand(fit, spread, model.noise_variance, t_quantile(fit)), basis)
    basis = (
        f"The {LEVEL:.0%} intervals allow for the bias of the penalty, so the prediction may not "
        f"be in their middle. They come from a Bayesian average over every λ, {_WIDENED}. They "
        f"assume {assumed}, and hold on average over the rows."
    )
    quantile = StudentT(posterior.df).quantile(TAILS[1])
    return _of_band(
        NormalBand(fit, posterior.spread, posterior.noise, quantile, posterior.mean), basis
    )


def _of_band(band: NormalBand, basis: str) -> IntervalMethod:
    fit = band.fit

    @np.errstate(over="ignore", invalid="ignore")
    def compute(terms: Floats, columns: Columns, precision: Floats | float) -> Intervals:
        added = _between_groups(fit, columns, len(terms)) if fit.design.pooled else 0.0
        return band.at(terms, precision, added)

    return IntervalMethod(fit, "posterior", compute, basis, band)


def _between_groups(fit: FittedModel, columns: Columns, rows: int) -> Floats:
    """Return the variance of a new group's departure, and 0 for rows of the groups of the fit."""
    assert fit.design.groups is not None
    groups, variance = fit.design.groups.offsets, np.zeros(rows)
    if (is_new := ~np.isin(np.broadcast_to(columns[groups.input], rows), groups.codes)).any():
        # The terms of a departure are the same in every group.
        new = {name: np.broadcast_to(values, rows)[is_new] for name, values in columns.items()}
        new[groups.input] = np.full(is_new.sum(), float(groups.codes[0]))
        terms = fit.design.evaluate(new, int(is_new.sum()))
        variance[is_new] = _posterior_of(fit).of_new_group(terms)
    return variance
