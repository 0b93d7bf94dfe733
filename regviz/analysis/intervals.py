"""The method that gives a fit its intervals. Bands, predictions and solved inputs all use it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

from regviz.analysis.diagnostics.inference import (
    LEVEL,
    Intervals,
    classical_intervals,
    noise_variance,
    why_not_classical,
)
from regviz.analysis.resampling.refits import FEWEST_FOR_INTERVALS, REPEATS, Ensemble, Refits
from regviz.analysis.theory.bayes import posterior_intervals
from regviz.base.arrays import Floats
from regviz.base.errors import NotApplicable
from regviz.base.studies import Study, last
from regviz.base.words import format_number
from regviz.model.fit import FittedModel

Follow: TypeAlias = Callable[[Study[Refits]], Refits | None]

_FEWEST_TO_RESAMPLE = 5


@dataclass(frozen=True, eq=False)
class IntervalMethod:
    name: str
    """A word or two for a legend."""
    at: Callable[[Floats, Floats | float], Intervals]
    """From rows of the stable terms of `fit.linearized`, and the new observations' precision."""
    basis: str
    """A sentence on how the intervals were made, and what they assume."""
    remark: str = ""
    """The part of that which a plot's caption must repeat."""


def interval_method(fit: FittedModel) -> IntervalMethod:
    """It waits for any resampling. Raises `NotApplicable` with the reason if there is no method."""

    def finish(study: Study[Refits]) -> Refits:
        return fit.reduced.memo(study.key, lambda: last(study.run()))

    method = interval_method_so_far(fit, finish)
    assert method is not None
    return method


def interval_method_so_far(fit: FittedModel, follow: Follow) -> IntervalMethod | None:
    """As `interval_method`, but None while `follow` has too few resamples."""
    if (reason := why_not_classical(fit)) is None:
        return _classical(fit)
    if fit.fitted_parameters:
        raise NotApplicable(reason)
    if fit.penalty.posterior_bands and not fit.is_least_squares:
        return _posterior(fit)
    if fit.sample.train_count < _FEWEST_TO_RESAMPLE:
        raise NotApplicable("The bootstrap needs at least five rows.")
    refits = follow(Ensemble.of(fit, fresh=False).study(fit))
    return None if refits is None or len(refits) < FEWEST_FOR_INTERVALS else _bootstrap(fit, refits)


def _classical(fit: FittedModel) -> IntervalMethod:
    if fit.sample.sigma is not None:
        basis = (
            f"The {LEVEL:.0%} intervals use the stated σ and normal quantiles, and assume that the "
            "model and the error bars are right, and the noise independent and Gaussian."
        )
        return IntervalMethod("stated σ", partial(classical_intervals, fit), basis)
    basis = (
        f"The {LEVEL:.0%} intervals use t on {format_number(fit.residual_df, 7)} degrees of "
        "freedom, and assume that the model is right and its noise independent and Gaussian."
    )
    return IntervalMethod("t", partial(classical_intervals, fit), basis)


def _posterior(fit: FittedModel) -> IntervalMethod:
    if not fit.lam:
        raise NotApplicable("At λ = 0 nothing limits the curve between the rows. Raise λ.")
    if not math.isfinite(noise_variance(fit)):
        raise NotApplicable("No rows are left over to estimate the noise.")
    spread = "even spread" if fit.sample.sigma is None else "the stated σ"
    basis = (
        f"The {LEVEL:.0%} intervals are those of the posterior at this λ, and assume independent "
        f"Gaussian noise of {spread}. They hold on average along the curve: less often at a "
        "sharp bend, and more often where it is straight."
    )
    return IntervalMethod("posterior", partial(posterior_intervals, fit), basis)


def _bootstrap(fit: FittedModel, refits: Refits) -> IntervalMethod:
    basis = (
        f"The {LEVEL:.0%} intervals are bootstrap percentiles, from {len(refits)} resamples with "
        "the same settings. They show how much the fit varies. They do not include its bias, so "
        "the confidence interval can miss the true value more often than it should."
    )
    if fit.sample.sigma is not None:
        basis += " They come from the scatter of the rows; the error bars only give the weights."
    remark = f"{len(refits)} resamples so far" if len(refits) < REPEATS else "bias not included"
    return IntervalMethod("bootstrap", partial(refits.intervals, fit), basis, remark)
