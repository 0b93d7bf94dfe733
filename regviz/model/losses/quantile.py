"""The quantile loss: 2·r·(τ − [r < 0]), which is |r| at the median (Koenker and Bassett, 1978)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from regviz.base.arrays import Floats, Mask
from regviz.base.errors import RegvizError
from regviz.base.limits import MAX_QUANTILE_TERMS
from regviz.base.studies import Study, obtain
from regviz.model.likelihood.distributions import LossPicture
from regviz.model.likelihood.likelihood import KnobRange
from regviz.model.likelihood.recipe import LibraryCall, Recipe
from regviz.model.likelihood.wording import LossWords, NoiseWords
from regviz.model.losses.fitting.quantile_path import QuantilePath
from regviz.model.losses.loss import Derivatives, ErrorWords, Linearized, Loss
from regviz.model.problem import Problem
from regviz.model.settings import Settings

_LEAST_SHARE = 1e-9


@dataclass(frozen=True, eq=False)
class Quantile(Loss):
    setting: float = 0.5

    title = "Quantile"
    idea = "The curve has a share τ of the rows below it. At τ = 0.5 it is the median."
    knob, options, path_type = "quantile", ("quantile",), QuantilePath
    most_terms, estimates_centre = MAX_QUANTILE_TERMS, False
    no_leverage = "A quantile has no leverages: a few rows fix it exactly."
    loss = LossWords(total="quantile loss", mean="loss", mean_in_full="mean quantile loss")
    words = NoiseWords(
        spread="any spread",
        source="bootstrap",
        assumptions="the model is right and the rows independent",
    )
    recipe = Recipe(
        None,
        {
            "R": LibraryCall(
                "b <- unname(rq.wfit(D, y, setting, w)$coefficients)",
                "suppressPackageStartupMessages(library(quantreg))",
            ),
            "Python": LibraryCall(
                "model = QuantileRegressor(quantile=setting, alpha=0, fit_intercept=False)\n"
                "b = model.fit(D, y, w).coef_",
                "from sklearn.linear_model import QuantileRegressor",
            ),
        },
    )
    errors = ErrorWords(
        "bootstrap",
        "Standard errors come from a seeded bootstrap, which allows for uneven noise.",
        allows_subjects=True,
    )

    @property
    def picture(self) -> LossPicture:
        is_median = self.setting == 0.5
        loss = "|r|" if is_median else "2r (τ − [r < 0])"
        return LossPicture(
            rf"ρ(r) = {loss} \quad p(r) ∝ e^{{−ρ(r)/s}}",
            "Laplace" if is_median else "asymmetric Laplace",
            "Minus the log of a Laplace density is an absolute value, so that noise gives the "
            "median. Unequal slopes give the other quantiles. The fit estimates its quantile under "
            "other noise too.",
        )

    @classmethod
    def check(cls, settings: Settings) -> None:
        super().check(settings)
        if not _LEAST_SHARE <= (tau := settings.data.quantile) <= 1 - _LEAST_SHARE:
            rule = f"at least {_LEAST_SHARE:g} from 0 and 1" if 0 < tau < 1 else "between 0 and 1"
            raise RegvizError(
                f"τ (--quantile) must be {rule}, not {tau!r}. For the 90% quantile, give 0.9."
            )

    def each(self, y: Floats, eta: Floats) -> Floats:
        r = y - eta
        return np.asarray(2 * r * (self.setting - (r < 0)))

    def derivatives(self, y: Floats, eta: Floats) -> Derivatives:
        score = np.where(y < eta, self.setting - 1, self.setting)
        return Derivatives(score, np.zeros_like(score), np.ones_like(score))

    def knob_range(self, problem: Problem) -> KnobRange:
        return KnobRange(0.01, 0.5, 0.99, ("lowest", "highest"), is_logarithmic=False)

    @property
    def centre(self) -> str:
        return "median" if self.setting == 0.5 else f"{100 * self.setting:.10g}% quantile"

    @property
    def share_below(self) -> float:
        return self.setting

    @property
    def curve_word(self) -> str:
        return self.centre

    @property
    def no_prediction(self) -> str:
        return (
            "One quantile does not give the spread of new rows, so there is no prediction "
            "interval. The curves at τ = 0.025 and τ = 0.975 make one."
        )

    def criteria_note(self, deviance: float) -> str:
        return (
            "R² is the share of the loss of a constant quantile that the terms remove. AIC and BIC "
            "assume asymmetric Laplace noise. Compare these three only between fits with one τ."
        )

    def noise_variance(self, deviance: float, residual_df: float) -> float:
        """One quantile says nothing of the spread about it."""
        return np.nan

    def log_likelihood(self, deviance: Floats, can_interpolate: Mask | bool = False) -> Floats:
        """It is that of asymmetric Laplace noise whose scale is estimated, as in quantreg."""
        weights, tau = self.weights, self.setting
        total = np.where(np.logical_or(can_interpolate, deviance <= 0), np.nan, deviance)
        scale = total / (2 * weights.observations)
        each = np.log(tau * (1 - tau) / scale) - 1 + weights.mean_log_precision
        return np.asarray(weights.observations * each)

    def estimate_spread(self, fit: Linearized) -> Floats:
        sample, path = fit.reduced.sample, fit.path
        subjects = sample.subjects.codes[path.rows.places] if sample.keeps_subjects_whole else None

        def run() -> Iterator[Floats]:
            changes = fit.moves(path.resample(subjects, sample.data.split_seed))
            # Like the variance of a sample, that of a bootstrap is too small by a share 1/count.
            count = np.inf if subjects is None else sample.subject_count
            yield (changes - changes.mean(axis=0)) / np.sqrt((len(changes) - 1) * (1 - 1 / count))

        return obtain(Study((Quantile, sample.data, fit.reduced.features), "Resampling", run))
