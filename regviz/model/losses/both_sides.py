"""Squared error after a power h of both sides: (h(y) − h(η))² (Carroll and Ruppert, 1984).

η is the curve in the units of the target, so its parameters mean what they do with no power. A
ready-made curve gets this in place of a power of the target alone.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from regviz.base.arrays import Floats, Ints, Mask
from regviz.base.errors import RegvizError
from regviz.base.memo import lazy
from regviz.base.notes import Remedy
from regviz.model.likelihood.box_cox import BoxCox
from regviz.model.likelihood.distributions import LossPicture
from regviz.model.likelihood.likelihood import Likelihood
from regviz.model.likelihood.wording import ScaleWords
from regviz.model.losses.fitting.reweighting import ReweightedPath
from regviz.model.losses.loss import Derivatives, Loss
from regviz.model.losses.squared import Gaussian
from regviz.model.settings import Settings

# h is a straight line below this share of the smallest positive target, so every step is finite.
_FLOOR = 1e-6
# Below this power h jumps at 0 and is flat beyond, so a target of 0 sends the steps far away.
_LEAST_POWER_OF_ZERO = 0.001


@dataclass(frozen=True, eq=False, kw_only=True)
class BothSides(Loss):
    powered: Likelihood
    """The likelihood of the same power of the target alone."""

    title, idea, loss, words = Gaussian.title, Gaussian.idea, Gaussian.loss, Gaussian.words
    path_type, takes_parameters, is_sum_of_squares = ReweightedPath, True, True

    @staticmethod
    def of(powered: Likelihood) -> "BothSides":
        response = powered.response
        is_near_log = 0 < powered.transform.power < _LEAST_POWER_OF_ZERO
        if is_near_log and (response.values[powered.weights.training] == 0).any():
            raise RegvizError(
                f"A power below {_LEAST_POWER_OF_ZERO} is almost the log, and “{response.name}” "
                "has zeros. Use a larger power, or leave out those rows.",
                Remedy("Use the square root", {"power": 0.5}),
            )
        return BothSides(response, powered.weights, response.name, powered=powered)

    @classmethod
    def check(cls, settings: Settings) -> None:
        if settings.penalization.penalty != "none":
            raise RegvizError(
                "A ready-made curve under a power takes no penalty. Use no penalty, or no power.",
                Remedy("Use no penalty", {"penalty": "none"}),
            )

    @property
    def curve_transform(self) -> BoxCox:
        return self.powered.transform

    @lazy
    def _least(self) -> float:
        y = self.response.values
        least = float(y.min(where=self.weights.training & (y > 0), initial=np.inf))
        return least if np.isfinite(least) else 1.0

    def _bend(self, eta: Floats) -> tuple[Floats, Floats]:
        """Return h(η) and its slope. A positive power is odd about 0 (Bickel and Doksum, 1981)."""
        h, floor = self.curve_transform, _FLOOR * self._least
        size = np.maximum(np.abs(eta) if h.power > 0 else eta, floor)
        values, slopes = h.transform(size), size ** (h.power - 1)
        if (eta >= floor).all():
            return values, slopes
        if h.power <= 0:
            return values + slopes * (eta - size), slopes
        values = np.where(eta >= floor, values, (eta * slopes - h.offset) / h.power)
        return values, np.where(size > floor, slopes, slopes / h.power)

    def is_undefined(self, eta: Floats) -> Mask:
        """Mark the values of the curve that have no such power."""
        return np.asarray((eta < _FLOOR * self._least) & (self.curve_transform.power <= 0))

    def each(self, y: Floats, eta: Floats) -> Floats:
        return np.asarray(np.square(self.curve_transform.transform(y) - self._bend(eta)[0]))

    def derivatives(self, y: Floats, eta: Floats) -> Derivatives:
        """The curvature is the expected one, which gives the steps and errors of Gauss–Newton."""
        values, slopes = self._bend(eta)
        weights = np.square(slopes)
        return Derivatives((self.curve_transform.transform(y) - values) * slopes, weights, weights)

    def start(self, y: Floats, weights: Floats) -> Floats:
        return np.maximum(y, self._least)

    def residuals(self, rows: Ints, fitted: Floats) -> Floats:
        return self.powered.residuals(rows, self.expected(rows, fitted))

    def expected(self, rows: Ints, fitted: Floats) -> Floats:
        return self._bend(fitted)[0]

    def log_likelihood(self, deviance: Floats, can_interpolate: Mask | bool = False) -> Floats:
        return self.powered.log_likelihood(deviance, can_interpolate)

    @property
    def no_prediction(self) -> str:
        return ""

    def why_no_power(self) -> None:
        return None

    @property
    def picture(self) -> LossPicture:
        return self.powered.picture

    @property
    def centre(self) -> str:
        return self.powered.centre

    def is_additive_on(self, takes_logs: bool) -> bool:
        return self.powered.is_additive_on(takes_logs)

    @lazy
    def scale(self) -> ScaleWords:
        name = self.powered.name
        return self.powered.scale._replace(
            coefficients="",
            curves=f"curves are medians, fitted on the scale of {name}",
            caption=f"with both sides on the scale of {name}",
            legend=f"Both sides have the Box-Cox power {self.curve_transform.power:g}.",
        )

    def prediction_notes(self, values: Floats) -> Iterator[str]:
        yield f"Predictions are medians, in the units of “{self.response.name}”."

    def notes(self) -> Iterator[str]:
        yield (
            "The power is taken of both the target and the curve. So the curve and its quantities "
            f"are in the units of “{self.response.name}”, and it is the median. Fitted values, "
            f"residuals and errors are in the units of {self.powered.name}."
        )
        yield from self.weights.notes()
