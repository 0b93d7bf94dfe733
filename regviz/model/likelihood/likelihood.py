"""All that a model assumes of its target."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from regviz.base.arrays import Floats, Mask
from regviz.base.errors import NotApplicable
from regviz.base.words import format_number
from regviz.data.table import Column
from regviz.model.likelihood.box_cox import BoxCox
from regviz.model.likelihood.weights import Weights

NO_DF = 1e-6
"""Ridge's degrees of freedom approach the number of rows without ever reaching it."""


class NoiseWords(NamedTuple):
    """The words for the noise, as parts of sentences."""

    spread: str
    """Follows “Gaussian noise of”."""
    source: str
    """Where the size of the noise comes from, in a word or two."""
    assumptions: str
    """Follows “assume that”."""


class ChiSquared(NamedTuple):
    value: float
    df: float
    """For a penalised fit they are effective degrees of freedom, and `p` is approximate."""
    p: float | None
    """The chance of a larger value, if the model and the SDs are right."""

    @property
    def degrees(self) -> str:
        return format_number(self.df, 7 if self.df.is_integer() else 3)

    def __str__(self) -> str:
        return f"χ² = {format_number(self.value, 4)} on {self.degrees} degrees of freedom"


@dataclass(frozen=True, eq=False)
class Likelihood(ABC):
    """The distribution of the `response` about the fit, which is made on the scale of `transform`.

    `name` is that of the transformed response. `mean_log` is the mean of log y over the training
    observations. It is needed only under a transform, and is NaN if some y is 0.
    """

    response: Column
    weights: Weights
    name: str
    transform: BoxCox = BoxCox()  # noqa: RUF009
    mean_log: float = np.nan

    words: ClassVar[NoiseWords]
    dispersion: ClassVar[float | None] = None
    """The variance of a row of weight 1, or None if the residuals must estimate it."""

    @abstractmethod
    def log_likelihood(self, deviance: Floats, can_interpolate: Mask | bool = False) -> Floats:
        """Return the largest log likelihood of the response, for fits with this deviance."""

    @property
    def is_transformed(self) -> bool:
        """Whether the fit is on another scale than the response."""
        return self.transform.power != 1

    @property
    def centre(self) -> str:
        """The word for what a curve shows of the response. A transform keeps only the median."""
        return "median" if self.is_transformed else "mean"

    @property
    def curve_word(self) -> str:
        """The word before the response's name on an axis of fitted values."""
        return self.centre if self.is_transformed else "fitted"

    @property
    def label(self) -> str:
        """The `name`, with the response's unit if that still applies."""
        return self.name if self.is_transformed else self.response.label

    @property
    def brief_name(self) -> str:
        """The `name`, with y in place of a long column's name."""
        return self.name if len(self.name) <= 28 else self.transform.name("y")

    def to_response(self, values: Floats) -> Floats:
        """Convert values from the scale of the fit to that of the response."""
        return self.transform.restore(values)

    def noise_variance(self, deviance: float, residual_df: float) -> float:
        """Return the variance of a row of weight 1. It is NaN if the fit has used up every row."""
        if self.dispersion is not None:
            return self.dispersion
        return deviance / residual_df if residual_df > NO_DF else np.nan

    def noise_df(self, residual_df: float) -> float:
        """Return the degrees of freedom of `noise_variance`. They are infinite if it is known."""
        return residual_df if self.dispersion is None else np.inf

    def goodness_of_fit(self, deviance: float, residual_df: float) -> ChiSquared | None:
        """Test the deviance against the known variance. Return None if that is not known."""
        if self.dispersion is None:
            return None
        from scipy.special import chdtrc

        df = float(max(residual_df, 0))
        return ChiSquared(deviance, df, float(chdtrc(df, deviance)) if df > NO_DF else None)

    def why_no_power(self) -> NotApplicable | None:
        """Return the reason why the response cannot be given a power, if there is one."""
        return None

    def notes(self) -> Iterator[str]:
        if self.is_transformed:
            yield (
                f"Coefficients, fitted values and errors are in the units of {self.name}. "
                f"Curves and predictions are medians, in the units of “{self.response.name}”."
            )
            if np.isnan(self.mean_log):
                yield "A target of 0 has no likelihood under a power, so there is no AIC or BIC."
        yield from self.weights.notes()
