"""What the Huber and bisquare losses share: a threshold δ, and a scale s from which it starts."""

import math
from abc import abstractmethod
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import numpy as np

from regviz.base.arrays import Floats, Ints, Mask
from regviz.base.errors import RegvizError
from regviz.base.memo import Memo
from regviz.base.notes import WarningNote
from regviz.base.words import format_number
from regviz.model.likelihood.likelihood import KnobRange
from regviz.model.likelihood.wording import NoiseWords
from regviz.model.losses.families.sandwich import estimate_sandwich, invert_curvature
from regviz.model.losses.fitting.observations import Observations
from regviz.model.losses.loss import USE_SQUARED, ErrorWords, Linearized, Loss
from regviz.model.problem import Coefficients, Problem
from regviz.model.settings import Settings
from regviz.solvers.robust_scale import neighbour_scale

_THRESHOLDS = 1e-100, 1e100
# Where s is 0, this share of the mean absolute residual stands in for it.
_NEARLY_NONE = 1e-3
# Residuals this small beside the target are rounding.
_ROUNDING = 1e-12
_MOST_KEPT = 512


class ScaleEstimate(NamedTuple):
    """The scale of the residuals, and the fit that it was measured at."""

    s: float
    fit: Coefficients
    is_too_few: bool = False
    is_zero: bool = False
    is_exact: bool = False


@dataclass(frozen=True, eq=False)
class Robust(Loss):
    """A weight multiplies a row's loss, so δ is the same for every row.

    The scale counts observations: a count repeats a row there, and a precision changes nothing.
    """

    scales: Memo = field(default_factory=lambda: Memo(_MOST_KEPT))
    """The copies of this loss with another δ share them."""

    knob, options, takes_parameters = "threshold", ("threshold",), True
    words = NoiseWords(
        spread="even spread",
        source="sandwich",
        assumptions="the model is right and the rows independent",
    )
    errors = ErrorWords(
        "sandwich",
        "Standard errors, tests and intervals are sandwich estimates, which allow for outliers and "
        "for uneven noise.",
    )
    has_likelihood, is_squared_nearby = False, True
    usual_scales: ClassVar[float]
    """δ over s, which keeps 95% of the efficiency of least squares if the noise is Gaussian."""
    low_end: ClassVar[tuple[float, str]]
    """δ over s at the low end of the slider, and what the loss is there."""
    reach: ClassVar[float]
    """The loss is squared error, or nearly, once δ is so many times the largest residual."""

    @abstractmethod
    def estimate_scale(self, problem: Problem, counts: Floats, least: float) -> ScaleEstimate:
        """Return s and its unpenalised fit. An s below `least` need not be found exactly."""

    @classmethod
    def check(cls, settings: Settings) -> None:
        super().check(settings)
        delta, (low, high) = settings.data.threshold, _THRESHOLDS
        if delta is not None and not low <= delta <= high:
            rule = (
                f"from {low:g} to {high:g}" if 0 < delta < math.inf else "a finite number above 0"
            )
            raise RegvizError(f"δ (--threshold) must be {rule}, not {delta:g}.")

    def robustness(self, rows: Ints, fitted: Floats) -> Floats:
        return self.derivatives(self.response.values[rows], fitted).weight

    def log_likelihood(self, deviance: Floats, can_interpolate: Mask | bool = False) -> Floats:
        return np.full(np.shape(deviance), np.nan)

    def estimate_spread(self, fit: Linearized) -> Floats:
        return estimate_sandwich(fit)

    def invert_curvature(self, fit: Linearized) -> Floats:
        return invert_curvature(fit)

    def usual_setting(self, problem: Problem) -> float:
        return self.usual_scales * self.scale_of(problem).s

    def setting_notes(self, problem: Problem) -> Iterator[str]:
        scale = self.scale_of(problem)
        yield (
            f"δ is {self.usual_scales}·s, where s = {format_number(scale.s, 4)} is the scale of "
            "the residuals. You can choose another δ (--threshold)."
        )
        if scale.is_too_few:
            yield (
                "There are fewer than two rows for each coefficient, which is too few to measure "
                "s. The differences between neighbouring rows stand in for the residuals."
            )
        if scale.is_zero:
            yield WarningNote(
                "Half of the rows or more lie exactly on one fit, so the scale s is 0. A "
                "thousandth of the mean absolute residual stands in for it. The fit follows those "
                "rows, and its standard errors say little about the others.",
                USE_SQUARED,
            )
        if scale.is_exact:
            yield "Every residual is 0, so a thousandth of the largest target stands in for s."

    def knob_range(self, problem: Problem) -> KnobRange:
        if not isinstance(rows := problem.training, Observations):
            return KnobRange(0.01, 1.0, 100.0, (self.low_end[1], "squared"))
        (lowest, word), s = self.low_end, self.scale_of(problem).s
        largest = float(np.abs(rows.y - rows.predict(problem, problem.unpenalized)[0]).max())
        usual = self.usual_scales * s
        return KnobRange(lowest * s, usual, max(self.reach * largest, 2 * usual), (word, "squared"))

    def scale_of(self, problem: Problem) -> ScaleEstimate:
        scale = self.scales(self.key_of(problem), lambda: self._measure(problem))
        return scale._replace(fit=problem.from_stable(scale.fit.stable[0], scale.fit.shift))

    @staticmethod
    def key_of(problem: Problem) -> Hashable:
        """A new δ poses the same rows again, so they are known by their least-squares fit."""
        rows, plain = problem.training, problem.unpenalized
        return rows.rows, rows.weight, problem.centre.tobytes(), plain.stable.tobytes()

    def _measure(self, problem: Problem) -> ScaleEstimate:
        rows, nothing = problem.training, np.zeros(len(problem.scale))
        if not isinstance(rows, Observations):
            return ScaleEstimate(1.0, problem.from_stable(nothing, 0.0), is_too_few=True)
        counts, sizes = rows.counts, np.abs(rows.y[rows.y != 0])
        least = _ROUNDING * (float(np.median(sizes)) if len(sizes) else 1.0)
        if counts.sum() < 2 * (problem.rank + problem.intercept):
            inputs = np.column_stack([0 * rows.y, *rows.source.values(rows.places).values()])
            s = neighbour_scale(np.nan_to_num(inputs), rows.y)
            s = s if s > least else float(rows.y.std()) or 1.0
            return ScaleEstimate(s, problem.unpenalized, is_too_few=True)
        scale = self.estimate_scale(problem, counts, least)
        if scale.s > least:
            return scale
        distances = np.abs(rows.y - rows.predict(problem, scale.fit)[0])
        mean = float(np.average(distances, weights=counts))
        if mean <= _ROUNDING * (size := float(np.abs(rows.y).max())):
            return scale._replace(s=_NEARLY_NONE * size or 1.0, is_exact=True)
        return scale._replace(s=_NEARLY_NONE * mean, is_zero=True)
