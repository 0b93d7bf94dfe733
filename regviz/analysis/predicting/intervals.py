"""The method that gives a fit its intervals. Bands, predictions and solved inputs all use it.

A new row that states no SD gets one from the error bars or weights of the rows beside it.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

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
from regviz.analysis.predicting.posterior import Posterior
from regviz.analysis.theory.bayes import RidgePosterior
from regviz.analysis.workspace import Workspace
from regviz.base.arrays import Floats, Ints
from regviz.base.errors import NotApplicable
from regviz.base.memo import lazy
from regviz.base.words import format_number
from regviz.features.block import Columns
from regviz.model.covariance import StudentT
from regviz.model.fit import FittedModel
from regviz.model.jackknife import BySubject, estimate_by_subject
from regviz.model.rows.sample import Sample
from regviz.model.settings import Penalization

_WIDENED = "widened where needed to include the fit"
_INDEPENDENT_SUBJECTS = "the model is right and the subjects independent"
_MOST_ROWS, _MOST_CELLS, _MOST_INPUTS = 2000, 400_000, 20
# Bins of more rows must lower the deviance by this much for each row. SDs that scatter about their
# trend by less than about 15% are therefore interpolated as they are.
_WORTH_AVERAGING = 0.03
_ROWS_PER_TERM = 10


class NoiseProfile(NamedTuple):
    """A broken line of SDs along an input, or along the fitted value if `along` is None.

    It is level past its ends. SDs that follow nothing give one point: their root mean square.
    """

    along: str | None
    places: Floats
    sds: Floats
    deviance: float
    """Of the SDs of held-out rows."""

    def precisions(self, columns: Columns, fitted: Floats) -> Floats:
        at = fitted if self.along is None else np.broadcast_to(columns[self.along], len(fitted))
        return np.asarray(np.interp(at, self.places, self.sds) ** -2.0)


def noise_profile(fit: FittedModel) -> NoiseProfile:
    """Return the profile that best predicts the stated SDs. The rows must have precisions."""
    sample = fit.sample.untransformed
    profiles = sample.memo(_along_inputs, lambda: list(_along_inputs(sample)))
    if len(sample.columns) != 1:
        # Noise may follow the target and no single input.
        rows = sample.some_training_rows(
            min(_MOST_ROWS, _MOST_CELLS // (len(fit.design.names) + 1))
        )
        terms = fit.reduced.memo(noise_profile, lambda: fit.terms(rows))
        profiles = [*profiles, _profile(None, fit.predict_terms(terms), _sds(sample, rows))]
    return min(profiles, key=lambda profile: profile.deviance)


def _along_inputs(sample: Sample) -> Iterator[NoiseProfile]:
    rows = sample.some_training_rows(_MOST_ROWS)
    for name, column in list(sample.columns.items())[:_MOST_INPUTS]:
        yield _profile(name, column.values[rows], _sds(sample, rows))


def _sds(sample: Sample, rows: Ints) -> Floats:
    return np.asarray(sample.weights.precision_of(rows) ** -0.5)


def _profile(along: str | None, places: Floats, sds: Floats) -> NoiseProfile:
    order = np.argsort(places, kind="stable")
    places, sds = places[order], sds[order]
    if len(sds) < 4:
        return NoiseProfile(along, *_binned(places, sds, 1), 0.0)
    sizes = [2**k for k in range(math.ceil(math.log2(len(sds))) + 1)]
    deviances = np.array([_held_out_deviance(places, sds, size) for size in sizes])
    best = int(np.argmax(deviances <= deviances.min() + _WORTH_AVERAGING))
    if best and deviances[-1] <= deviances.min() + _WORTH_AVERAGING:
        best = -1
    return NoiseProfile(along, *_binned(places, sds, sizes[best]), float(deviances[best]))


def _held_out_deviance(places: Floats, sds: Floats, size: int) -> float:
    """Predict every second row from the others, and score that as a normal variance."""
    predicted = np.empty(len(sds))
    for half in (0, 1):
        others = _binned(places[1 - half :: 2], sds[1 - half :: 2], size)
        predicted[half::2] = np.interp(places[half::2], *others)
    # The outermost rows have no other row beyond them.
    ratios = (sds / predicted)[1:-1] ** 2
    return float(np.mean(ratios - np.log(ratios) - 1))


def _binned(places: Floats, sds: Floats, size: int) -> tuple[Floats, Floats]:
    """Return the mean place and root mean square SD of each bin. Equal places share a bin."""
    bins = np.unique(places.searchsorted(places) // size, return_inverse=True)[1]
    counts = np.bincount(bins)
    return np.bincount(bins, places) / counts, np.sqrt(np.bincount(bins, sds**2) / counts)


@dataclass(frozen=True, eq=False)
class IntervalMethod:
    fit: FittedModel
    name: str
    """A word or two for a legend."""
    compute: Callable[[Floats, Columns, Floats | float], Intervals]
    basis: str
    """A sentence on how the intervals were made, and what they assume."""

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
        if self.fit.sample.weights.precisions is None:
            return self.compute(terms, columns, 1.0)
        if np.isnan(precisions).any():
            fitted = self.fit.predict_terms(terms[:, : len(self.fit.design.names)])
            nearby = self._profile.precisions(columns, fitted)
            precisions = np.where(np.isnan(precisions), nearby, precisions)
        return self.compute(terms, columns, np.where(precisions > 0, precisions, np.nan))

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
    return IntervalMethod(fit, fit.errors_label or name, compute, basis)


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
        whole = np.square(RidgePosterior(model, terms).root(lam)).sum(axis=1)
        bias = noise * np.maximum(whole - np.square(coordinates * kept).sum(axis=1), 0)
        variance, t = covariance.errors(coordinates) ** 2 + bias, t_quantile(fit)
        intervals = Intervals.about(
            smooth.predict_terms(terms), variance, noise / precision, t, "t"
        )
        return _including(intervals, fit, terms)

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
        return _including(classical_intervals(plain, plain_terms, precision), fit, terms)

    basis = f"{_classical(plain).basis} They are those of the fit without a penalty, {_WIDENED}."
    return IntervalMethod(fit, plain.distribution.letter, compute, basis)


def _including(intervals: Intervals, fit: FittedModel, terms: Floats) -> Intervals:
    fitted = fit.predict_terms(terms)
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
        return IntervalMethod(fit, "posterior", partial(_at_own_lam, fit), basis)
    basis = (
        f"The {LEVEL:.0%} intervals are those of the posterior over every λ, {_WIDENED}. "
        f"They assume {assumed}, and hold on "
        "average over the rows. A fit that is far from their middle is biased there."
    )
    return IntervalMethod(fit, "posterior", partial(_posterior_intervals, fit, posterior), basis)


@np.errstate(over="ignore", invalid="ignore")
def _at_own_lam(
    fit: FittedModel, terms: Floats, columns: Columns, precision: Floats | float
) -> Intervals:
    """Return the bands of Wahba (1983), with the noise estimated from this fit's residuals."""
    model = _as_gaussian(fit)
    centre, noise = fit.predict_terms(terms), model.noise_variance
    if fits := model.by_group:
        variance = noise * fits.variances(terms, model.position)[:, 0]
    else:
        variance = noise * np.square(RidgePosterior(model, terms).root(model.lam)).sum(axis=1)
    return Intervals.about(centre, variance, noise / precision, t_quantile(fit), "posterior")


@np.errstate(over="ignore", invalid="ignore")
def _posterior_intervals(
    fit: FittedModel,
    posterior: Posterior,
    terms: Floats,
    columns: Columns,
    precision: Floats | float,
) -> Intervals:
    mean, variance = posterior.at(terms)
    if fit.design.pooled:
        variance += _between_groups(fit, posterior, columns, len(terms))
    quantile = StudentT(posterior.df).quantile(TAILS[1])
    intervals = Intervals.about(mean, variance, posterior.noise / precision, quantile, "posterior")
    return _including(intervals, fit, terms)


def _between_groups(fit: FittedModel, posterior: Posterior, columns: Columns, rows: int) -> Floats:
    """Return the variance of a new group's departure, and 0 for rows of the groups of the fit."""
    assert fit.design.groups is not None
    groups, variance = fit.design.groups.offsets, np.zeros(rows)
    if (is_new := ~np.isin(np.broadcast_to(columns[groups.input], rows), groups.codes)).any():
        # The terms of a departure are the same in every group.
        new = {name: np.broadcast_to(values, rows)[is_new] for name, values in columns.items()}
        new[groups.input] = np.full(is_new.sum(), float(groups.codes[0]))
        variance[is_new] = posterior.of_new_group(fit.design.evaluate(new, int(is_new.sum())))
    return variance
