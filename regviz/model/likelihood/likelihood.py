"""All that a model assumes of its target."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from regviz.base.arrays import Floats, Ints, Mask
from regviz.base.errors import NotApplicable, RegvizError
from regviz.base.memo import lazy
from regviz.base.notes import WarningNote
from regviz.base.words import counted, format_number
from regviz.data.table import Column, Table
from regviz.features.notation import Expression, Notation
from regviz.model.likelihood.box_cox import BoxCox
from regviz.model.likelihood.distributions import CountLaw, LossPicture
from regviz.model.likelihood.outcomes import YesOrNo, read_events
from regviz.model.likelihood.recipe import Recipe
from regviz.model.likelihood.weights import Weights
from regviz.model.likelihood.wording import LinkWords, LossWords, NoiseWords, ScaleWords
from regviz.model.problem import Problem
from regviz.model.settings import Data, Settings

NO_DF = 1e-6
"""Ridge's degrees of freedom approach the number of rows without ever reaching it."""
_LONGEST_NAME = 28


class KnobRange(NamedTuple):
    """The slider of a loss runs from `low` to `high`. `usual` is where it starts."""

    low: float
    usual: float
    high: float
    ends: tuple[str, str]
    """What the loss is at the low end and at the high end, in a word or two."""
    is_logarithmic: bool = True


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
    setting: float = np.nan
    """The value of the `knob`."""
    sizes: Floats | None = None
    """For every row of the table, how many trials or how much exposure its response is over."""

    title: ClassVar[str]
    idea: ClassVar[str]
    knob: ClassVar[Literal["threshold", "quantile"] | None] = None
    """The field of `Data` that its slider sets."""
    options: ClassVar[tuple[str, ...]] = ()
    """The fields of `Data` that apply to it, and not to every loss."""
    has_likelihood: ClassVar[bool] = True
    """Whether the loss is a log likelihood of the response, as AIC and BIC need."""
    is_convex: ClassVar[bool] = True
    """If not, an optimum may be a local one."""
    most_terms: ClassVar[int | None] = None
    loss: ClassVar[LossWords]
    words: ClassVar[NoiseWords]
    is_sum_of_squares: ClassVar[bool] = False
    """Whether the loss is the RSS, as most pictures of the theory assume."""
    is_squared_nearby: ClassVar[bool] = False
    """Whether the loss is r² for small residuals, so that λ means what it does for the RSS."""
    estimates_centre: ClassVar[bool] = True
    """Whether the curve always aims at the middle of the noise, where a known truth lies."""
    no_leverage: ClassVar[str] = ""
    """A sentence on why its fits have no leverages, or “” if they may have them."""
    law: ClassVar[CountLaw | None] = None
    """The distribution of the response, if that is made of whole counts."""
    dispersion: ClassVar[float | None] = None
    """The variance of a row of weight 1, or None if the residuals must estimate it."""
    recipe: ClassVar[Recipe | None] = None
    """How a script fits it. Squared error needs none."""
    link: ClassVar[LinkWords | None] = None

    @classmethod
    def check(cls, settings: Settings) -> None:
        """Refuse the settings that do not go with this loss. It reads no rows."""
        for name in ("trials", "exposure"):
            if settings.value(name) and name not in cls.options:
                raise RegvizError(f"The loss “{settings.data.loss}” does not take --{name}.")

    @classmethod
    def read(cls, table: Table, data: Data, used: Mask) -> tuple[Column, Floats | None]:
        """Return the `response` and the `sizes`. Refuse a value that a `used` row cannot have."""
        target = table[data.target]
        return read_events(target, data, used) if target.levels and target.valid else target, None

    @classmethod
    def assume(
        cls, response: Column, weights: Weights, sizes: Floats | None, data: Data
    ) -> "Likelihood":
        return cls(response, weights, response.name, sizes=sizes)

    def usual_setting(self, problem: Problem) -> float:
        """Return the value of the `knob` where the user gives none."""
        raise NotImplementedError(f"{self.title} does not give `usual_setting`.")

    def setting_notes(self, problem: Problem) -> Iterator[str]:
        """Say what is unusual about how `usual_setting` was found."""
        yield from ()

    def knob_range(self, problem: Problem) -> KnobRange | None:
        """Return the range of the `knob`, which does not depend on its value."""
        return None

    def robustness(self, rows: Ints, fitted: Floats) -> Floats | None:
        """Return how much each row counts, from 0 to 1, if the loss gives outliers less weight."""
        return None

    @abstractmethod
    def residuals(self, rows: Ints, fitted: Floats) -> Floats:
        """Return the residuals that suit the loss, for rows with these fitted values."""

    def expected(self, rows: Ints, fitted: Floats) -> Floats:
        """Return the fitted values of these rows as they are reported."""
        return fitted

    @abstractmethod
    def log_likelihood(self, deviance: Floats, can_interpolate: Mask | bool = False) -> Floats:
        """Return the largest log likelihood of the response, for fits with this deviance."""

    def weighted_residuals(self, rows: Ints, fitted: Floats) -> Floats:
        """Return residuals that are scaled to have the same variance in every row."""
        return np.asarray(self.residuals(rows, fitted) * np.sqrt(self.weights.precision_of(rows)))

    @property
    def event(self) -> str:
        """The response's name, with the value that counts as 1 if it was read as yes or no."""
        name = self.response.name
        return f"{name} = {self.outcomes[1]}" if self.outcomes else name

    @property
    def outcomes(self) -> tuple[str, str] | None:
        """What 0 and 1 stand for, if the response was read as yes or no."""
        return self.response.outcomes if isinstance(self.response, YesOrNo) else None

    @property
    def picture(self) -> LossPicture:
        return LossPicture(explanation=self.idea)

    @property
    def curve_transform(self) -> BoxCox | None:
        """The power of both the response and the curve, if only the noise is on its scale."""
        return None

    def is_undefined(self, eta: Floats) -> Mask:
        """Mark the fitted values that have no `curve_transform`."""
        return np.zeros(len(eta), bool)

    @property
    def power(self) -> float:
        return (self.curve_transform or self.transform).power

    @property
    def is_transformed(self) -> bool:
        """Whether the fit is on another scale than the response."""
        return self.transform.power != 1

    @property
    def centre(self) -> str:
        """The word for what a curve shows of the response. A transform keeps only the median."""
        return "median" if self.is_transformed else "mean"

    @property
    def share_below(self) -> float | None:
        """The share of the rows that should lie below the curve, if the user sets that."""
        return None

    @property
    def curve_word(self) -> str:
        """The word before the response's name on an axis of fitted values."""
        return self.centre if self.is_transformed else "fitted"

    @property
    def label(self) -> str:
        """The `name`, with the response's unit if that still applies."""
        return self.name if self.is_transformed else self.response.label

    @lazy
    def scale(self) -> ScaleWords:
        if not self.is_transformed:
            return ScaleWords()
        name, power = self.name, self.transform.power
        brief = name if len(name) <= _LONGEST_NAME else self.transform.name("y")
        return ScaleWords(
            name=brief,
            coefficients=f"for {brief}",
            curves=f"curves are medians, fitted as {name}",
            predictions="predictions are medians",
            caption=f"fitted to {name}",
            errors=f"Errors and R² are those of {name}, so they cannot be compared between "
            "powers. AIC and BIC can.",
            legend=f"The target has the Box-Cox power {power:g}.",
            setting=f"{power!r}, which gives {name}",
        )

    @property
    def error_label(self) -> str:
        """The title of an axis of the mean loss."""
        scale, loss = self.scale.name, self.loss
        return f"{loss.mean} of {scale}" if scale else loss.mean_in_full

    def is_additive_on(self, takes_logs: bool) -> bool:
        """Return whether an axis of the response, linear or logarithmic, has the fit's scale."""
        return self.transform.power == (0 if takes_logs else 1)

    def from_response(self, y: Floats) -> Floats:
        """Convert values from the scale of the response to that of the fit."""
        return self.transform.transform(y)

    def to_response(self, values: Floats) -> Floats:
        """Convert values from the scale of the fit to that of the response."""
        return self.transform.restore(values)

    def write_from_response(self, to: Notation, y: Expression) -> Expression:
        return self.transform.write_transform(to, y)

    def write_to_response(self, to: Notation, value: Expression) -> Expression:
        return self.transform.write_restore(to, value)

    def noise_variance(self, deviance: float, residual_df: float) -> float:
        """Return the variance of a row of weight 1. It is NaN if the fit has used up every row."""
        if self.dispersion is not None:
            return self.dispersion
        return deviance / residual_df if residual_df > NO_DF else np.nan

    def write_noise_variance(self, to: Notation, deviance: Expression, df: float) -> Expression:
        """Write `noise_variance` for a script."""
        if self.dispersion is not None:
            return to.number(self.dispersion)
        return to.divide(deviance, to.number(df))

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

    @property
    def no_prediction(self) -> str:
        """A sentence on why a new observation has no interval, or “” if it has one."""
        return ""

    @property
    def has_gaussian_noise(self) -> bool:
        """Whether J is a sum of squares, so that a fit has an RSS and t intervals for new rows."""
        return not (self.link or self.no_prediction)

    def predict_range(
        self, confidence: tuple[Floats, Floats], dispersion: float, sizes: Floats | float
    ) -> tuple[Floats, Floats]:
        """Return the 95% interval of a new observation without Gaussian noise, on the fit's scale.

        `confidence` is that of the curve, and `sizes` are the exposures of the new rows.
        """
        return np.nan * confidence[0], np.nan * confidence[1]

    def criteria_note(self, deviance: float) -> str:
        """Return what a reader must know of the AIC and BIC of a fit with this deviance."""
        return ""

    def why_no_power(self) -> NotApplicable | None:
        """Return the reason why the response cannot be given a power, if there is one."""
        return None

    def prediction_notes(self, values: Floats) -> Iterator[str]:
        """Say what converting these values to the scale of the response means for them."""
        if not self.is_transformed:
            return
        name = self.response.name
        yield f"Predictions are medians, in the units of “{name}”."
        if beyond := int(np.count_nonzero(self.transform.is_beyond_range(values))):
            end = "0" if self.transform.power > 0 else "infinite"
            yield WarningNote(
                f"For {counted(beyond, 'row')} the fit gives a value that no “{name}” has under "
                f"this power, so the prediction is {end}. "
                "The model does not hold there. The log has no such limit."
            )

    def notes(self) -> Iterator[str]:
        if self.outcomes and self.outcomes != YesOrNo.outcomes:
            (no, yes), name = self.outcomes, self.response.name
            yield (
                f"“{name}” counts as 1 where it is “{yes}”, and as 0 where it is “{no}”. To turn "
                "that round, make the first of these its reference level (--reference)."
            )
        if self.is_transformed:
            yield (
                f"Coefficients, fitted values and errors are in the units of {self.name}. "
                f"Curves and predictions are medians, in the units of “{self.response.name}”."
            )
            if np.isnan(self.mean_log):
                yield "A target of 0 has no likelihood under a power, so there is no AIC or BIC."
        yield from self.weights.notes()
