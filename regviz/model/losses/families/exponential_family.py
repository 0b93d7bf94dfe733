"""What the logistic and Poisson losses share: a deviance, and a canonical link."""

import math
from abc import abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from regviz.base.arrays import Floats, Ints, Mask
from regviz.base.errors import RegvizError
from regviz.base.memo import lazy
from regviz.data.table import Column
from regviz.model.likelihood.likelihood import NO_DF
from regviz.model.likelihood.wording import LossWords, ScaleWords
from regviz.model.losses.fitting.firth import SeparablePath
from regviz.model.losses.loss import Loss
from regviz.model.refusals import numeric, require
from regviz.model.settings import Data


@dataclass(frozen=True, eq=False)
class ExponentialFamily(Loss):
    """The `response` is a share of the trials, or a count for each unit of exposure."""

    path_type = SeparablePath
    loss = LossWords(total="deviance", mean="deviance", mean_in_full="mean deviance")
    dispersion = 1.0

    @abstractmethod
    def saturated(self, rows: Ints) -> Floats:
        """Return the log likelihood of each row, when the fit passes through it."""

    @property
    def can_overdisperse(self) -> bool:
        """Whether the rows can vary more than their mean implies."""
        return True

    @lazy
    def scale(self) -> ScaleWords:
        assert self.link is not None
        words = f"{self.link.scale} of {self.event}"
        return ScaleWords(coefficients=words, legend=f"They are in the {words}.")

    def residuals(self, rows: Ints, fitted: Floats) -> Floats:
        """Return deviance residuals. `weighted_residuals` allows for the trials as well."""
        y = self.response.values[rows]
        squares = self.each(y, fitted) * (1.0 if self.exposure is None else self.exposure[rows])
        return np.asarray(np.copysign(np.sqrt(squares), y - self.to_response(fitted)))

    def expected(self, rows: Ints, fitted: Floats) -> Floats:
        return self.to_response(fitted) * (1.0 if self.exposure is None else self.exposure[rows])

    def noise_variance(self, deviance: float, residual_df: float) -> float:
        """Return φ. The `deviance` is that of the linearised fit, which is Pearson's χ²."""
        is_estimated = self.can_overdisperse and residual_df > NO_DF
        return max(1.0, deviance / residual_df) if is_estimated else 1.0

    def goodness_of_fit(self, deviance: float, residual_df: float) -> None:
        return None

    def log_likelihood(self, deviance: Floats, can_interpolate: Mask | bool = False) -> Floats:
        """A deviance beyond what chance gives counts by its log, as an RSS does.

        That is the extended quasi-likelihood with φ estimated (Nelder and Pregibon, 1987).
        """
        within = np.minimum(deviance, self._likely_deviance)
        beyond = np.log(np.maximum(deviance / self._likely_deviance, 1.0))
        return np.asarray(self._saturated_total - (within + self.weights.observations * beyond) / 2)

    @property
    def _likely_deviance(self) -> float:
        """The mean of χ² on n degrees of freedom, and two SDs."""
        n = self.weights.observations
        return n + 2 * math.sqrt(2 * n) if self.can_overdisperse else math.inf

    def criteria_note(self, deviance: float) -> str:
        if deviance <= self._likely_deviance:
            return ""
        return (
            "The deviance is larger than chance explains, so AIC and BIC use a quasi-likelihood "
            "that allows for the extra spread. They differ from those of R’s glm."
        )

    @lazy
    def _saturated_total(self) -> float:
        rows = np.flatnonzero(self.weights.training)
        return float(self.weights.stated.dense(rows) @ self.saturated(rows))


def checked_counts(column: Column, role: str, advice: str, data: Data, used: Mask) -> Column:
    """Return whole numbers. A formula such as share*n may miss them by rounding."""
    if data.target == data.sized_by:
        raise RegvizError(f"“{data.target}” is the target, so it cannot be its trials or exposure.")
    values, what = numeric(column, role).values, role.capitalize()
    require(values >= 0, f"{what} cannot be negative", column, data, used)
    whole = np.round(values)
    is_whole = np.abs(values - whole) <= 1e-9 * whole
    require(is_whole, f"{what} must be whole numbers", column, data, used, advice)
    return replace(column, values=whole)


def per_size(counts: Column, sizes: Floats) -> Column:
    with np.errstate(divide="ignore", invalid="ignore"):
        return Column(counts.name, "number", counts.values / sizes)


def x_log_x(x: Floats) -> Floats:
    """Return x·log x, which is 0 at 0."""
    return np.asarray(x * np.log(np.where(x > 0, x, 1.0)))
