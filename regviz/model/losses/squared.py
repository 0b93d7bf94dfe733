"""Gaussian noise, whose deviance is the weighted sum of squared residuals."""

import numpy as np

from regviz.base.arrays import Floats, Ints, Mask
from regviz.base.errors import NotApplicable, RegvizError
from regviz.base.notes import Remedy
from regviz.data.table import Column
from regviz.model.likelihood.distributions import LossPicture
from regviz.model.likelihood.likelihood import Likelihood
from regviz.model.likelihood.weights import Weights
from regviz.model.likelihood.wording import LossWords, NoiseWords
from regviz.model.settings import Data, Settings


class Gaussian(Likelihood):
    """The variance is estimated from the residuals."""

    title = "Squared"
    idea = "The squared distance from the curve, which is best for Gaussian noise."
    options = "power", "sigma"
    is_sum_of_squares = is_squared_nearby = True
    loss = LossWords(total="RSS", mean="MSE", mean_in_full="mean squared error")
    words = NoiseWords(
        spread="even spread",
        source="t",
        assumptions="the model is right and its noise independent and Gaussian",
    )

    @property
    def picture(self) -> LossPicture:
        return LossPicture(
            r"ρ(r) = r^{2} \quad p(r) ∝ e^{−ρ(r)/s}",
            "Gaussian",
            "Minus the log of a Gaussian density is a square. So least squares is the maximum "
            "likelihood estimate if the noise is Gaussian. A far row then costs very much, and "
            "pulls the fit towards it.",
        )

    @classmethod
    def check(cls, settings: Settings) -> None:
        super().check(settings)
        _check_error_bars(settings)

    @classmethod
    def assume(
        cls, response: Column, weights: Weights, sizes: Floats | None, data: Data
    ) -> Likelihood:
        return (KnownSigma if data.sigma else cls)(response, weights, response.name)

    def residuals(self, rows: Ints, fitted: Floats) -> Floats:
        return np.asarray(self.from_response(self.response.values[rows]) - fitted)

    def log_likelihood(self, deviance: Floats, can_interpolate: Mask | bool = False) -> Floats:
        """A fit that can interpolate has no largest likelihood, and gets NaN."""
        weights = self.weights
        variance = np.where(np.logical_or(can_interpolate, deviance <= 0), np.nan, deviance)
        each = np.log(2 * np.pi * variance / weights.observations) + 1 - weights.mean_log_precision
        if self.is_transformed:
            # The Jacobian makes it the likelihood of the response itself, so that powers compare.
            each = each - 2 * (self.transform.power - 1) * self.mean_log
        return np.asarray(-weights.observations * each / 2)


class KnownSigma(Gaussian):
    """Error bars state each row's SD. The weights are 1/σ², so the deviance is χ²."""

    dispersion = 1.0
    words = NoiseWords(
        spread="the stated σ",
        source="stated σ",
        assumptions="the model and the error bars are right, and the noise independent and "
        "Gaussian",
        if_uneven="The error bars do not allow for that. Check them.",
    )

    def log_likelihood(self, deviance: Floats, can_interpolate: Mask | bool = False) -> Floats:
        weights = self.weights
        constant = weights.observations * (np.log(2 * np.pi) - weights.mean_log_precision)
        return np.asarray(-(deviance + constant) / 2)

    def why_no_power(self) -> NotApplicable:
        return NotApplicable(
            "Error bars hold only for the target as it is, and not for a power of it.",
            Remedy("Remove the error bars", {"sigma": None}),
        )


def _check_error_bars(settings: Settings) -> None:
    data = settings.data
    if not data.sigma:
        return
    if data.weights:
        raise RegvizError(
            "Error bars already give the weights, 1/σ². Give weights or error bars, not both.",
            Remedy("Remove the weights", {"weights": None, "weights_are": None}),
        )
    if settings.robust_errors:
        raise RegvizError(
            "Robust errors come from the scatter of the rows, and error bars take the place of "
            "that. Use one or the other.",
            Remedy("Turn off robust errors", {"robust_errors": False}),
        )
    if data.power != 1:
        raise RegvizError(
            f"The error bars are in the units of “{data.target}”, so they do not hold for a power "
            "of it. Give the target and its SD as formulas, such as log(y) and sd/y.",
            Remedy("Fit the target as it is", {"power": 1.0}),
        )
