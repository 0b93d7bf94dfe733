"""The profile likelihood of the target's power, for least squares (Box and Cox, 1964)."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from regviz.analysis.estimates.inference import LEVEL
from regviz.base.arrays import Floats
from regviz.base.errors import NotApplicable
from regviz.base.notes import Remedy, WarningNote
from regviz.base.studies import Study
from regviz.model.likelihood.box_cox import box_cox
from regviz.model.nonlinear.parameters import fitted_names
from regviz.model.reduced_design import ReducedDesign
from regviz.model.settings import Penalization
from regviz.solvers.reduction import join

_GRID_POINTS = 161


@dataclass(frozen=True, eq=False)
class PowerProfile:
    """The log likelihood of the target in its own units, at each of the `powers`."""

    powers: Floats
    log_likelihood: Floats
    at: Callable[[float], float]
    """The same at any power in that range."""
    best: float
    cutoff: float
    """Powers whose log likelihood is above this are in the 95% interval."""
    interval: tuple[float | None, float | None]
    """An end is None if it lies beyond the range."""

    @property
    def doubts(self) -> tuple[WarningNote, ...]:
        if self.powers[0] < self.best < self.powers[-1]:
            return ()
        start = f"The most likely power, {self.best:g}, is at the end of the range that is searched"
        if self.powers[-1] >= 1 and self.at(1.0) >= self.cutoff:
            end = ", and the target fits about as well with no power."
        else:
            end = ". A power may not suit this target. Look at the residuals."
        return (WarningNote(start + end, Remedy("Use no power", {"power": 1.0})),)


def power_profile(reduced: ReducedDesign) -> Study[PowerProfile]:
    """It is the same whatever power the design's own target has."""
    sample = reduced.sample.untransformed

    def run() -> Iterator[PowerProfile]:
        yield _profile(reduced)

    if reason := sample.likelihood.why_no_power():
        raise reason
    if fitted_names(reduced.features):
        raise NotApplicable(
            "The likelihood of a power is for terms with no fitted parameters. Hold the "
            "parameters, or give the power as a number and compare the AIC."
        )
    sample.require_positive("The likelihood of a power")
    return Study((power_profile, sample.data, reduced.features), "Trying each power", run)


def _profile(reduced: ReducedDesign) -> PowerProfile:
    from scipy.optimize import brentq, minimize_scalar
    from scipy.special import chdtri

    at, reach = _log_likelihood(reduced)
    powers = np.linspace(-reach, reach, _GRID_POINTS)
    values = np.array([at(power) for power in powers])
    top = int(values.argmax())
    bounds = powers[max(top - 1, 0)], powers[min(top + 1, len(powers) - 1)]
    found = minimize_scalar(lambda p: -at(p), bounds=bounds, options={"xatol": 1e-9})
    best = float(found.x if -found.fun > values[top] else powers[top])
    cutoff = at(best) - float(chdtri(1, 1 - LEVEL)) / 2
    below, above = (powers[(values < cutoff) & side] for side in (powers < best, powers > best))
    low, high = (
        float(brentq(lambda p: at(p) - cutoff, best, outside[0])) if outside.size else None
        for outside in (below[::-1], above)
    )
    return PowerProfile(powers, values, at, best, cutoff, (low, high))


def _log_likelihood(reduced: ReducedDesign) -> tuple[Callable[[float], float], float]:
    """As a function of the power, and the largest power in size that it holds for."""
    sample, count = reduced.sample, len(reduced.design.names)
    if not (span := sample.span(sample.response.name)).high > span.low:
        raise NotApplicable("The target is constant, so no power is better than another.")
    # The nodes divide y by its geometric mean, which takes the place of the Jacobian.
    nodes, carried = reduced.at_every_power()
    rows, middle = join(carried.folds), nodes.middle
    problem = reduced.pose(rows.select(np.arange(count)), Penalization())
    if sample.train_count <= problem.least_squares.rank + problem.intercept:
        raise NotApplicable(
            "Least squares fits every row at every power, so none is the most likely. "
            "Use fewer terms, or give the power as a number."
        )
    targets, U = rows.matrix(problem.intercept)[:, count:], problem.least_squares.U
    ones = np.zeros(len(targets))
    ones[-1] = 0.0 if problem.intercept else math.sqrt(rows.weight)
    residuals, of_ones = (y - U @ (U.T @ y) for y in (targets, ones))

    likelihood, observations = sample.untransformed.likelihood, sample.weights.observations

    def at(power: float) -> float:
        left = residuals @ nodes.weights(power)
        if not problem.intercept:
            left = left + of_ones * box_cox(np.array(middle), -power)
        rss = max(float(left @ left), np.finfo(float).tiny)
        return float(likelihood.log_likelihood(np.array(rss))) - middle * observations

    return at, nodes.reach
