"""The profile likelihood of the target's power, for least squares (Box and Cox, 1964)."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from regviz.analysis.estimates.inference import LEVEL
from regviz.base.arrays import Floats
from regviz.base.errors import NotApplicable
from regviz.base.notes import Remedy, WarningNote
from regviz.base.studies import Study
from regviz.features.joined import NO_TERM
from regviz.features.spec import Features
from regviz.model.fits.reweighted_fit import build_fit
from regviz.model.likelihood.box_cox import GREATEST_POWER, box_cox
from regviz.model.nonlinear.any_loss import optimum
from regviz.model.nonlinear.parameters import fitted_names
from regviz.model.powers import require_positive_curve, with_power
from regviz.model.reduced_design import ReducedDesign
from regviz.model.rows.power_nodes import PowerNodes
from regviz.model.rows.sample import TEST
from regviz.model.settings import Penalization, Settings
from regviz.solvers.elimination import Elimination
from regviz.solvers.grouped_rows import shorten
from regviz.solvers.reduction import join

_GRID_POINTS, _FITTED_POWERS = 161, 17
_CELLS_AT_ONCE = 2**21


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
    features = reduced.features
    if fitted_names(features) and not features.model:
        raise NotApplicable(
            "The likelihood of a power is for terms with no fitted parameters. Hold the "
            "parameters, or give the power as a number and compare the AIC."
        )
    sample.require_positive("The likelihood of a power")
    # A fitted parameter moves with the power, and the profile does not.
    steady = [p.name if p.role == "fitted" else p for p in features.parameters]
    key = power_profile, sample.data, replace(features, parameters=()), *steady
    return Study(key, "Trying each power", run)


def _profile(reduced: ReducedDesign) -> PowerProfile:
    from scipy.optimize import brentq, minimize_scalar
    from scipy.special import chdtri

    at, reach = (_of_both_sides if reduced.features.model else _log_likelihood)(reduced)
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
    sample = reduced.sample
    if not (span := sample.span(sample.response.name)).high > span.low:
        raise NotApplicable("The target is constant, so no power is better than another.")
    # The nodes divide y by its geometric mean, which takes the place of the Jacobian.
    nodes = PowerNodes.of(sample.untransformed)
    rank, residuals, of_ones = (_by_group if reduced.layout else _whole)(reduced, nodes)
    middle, intercept = nodes.middle, reduced.features.intercept
    if sample.train_count <= rank + intercept:
        raise NotApplicable(
            "Least squares fits every row at every power, so none is the most likely. "
            "Use fewer terms, or give the power as a number."
        )
    likelihood, observations = sample.untransformed.likelihood, sample.weights.observations

    def at(power: float) -> float:
        left = residuals @ nodes.weights(power)
        if not intercept:
            left = left + of_ones * box_cox(np.array(middle), -power)
        rss = max(float(left @ left), np.finfo(float).tiny)
        return float(likelihood.log_likelihood(np.array(rss))) - middle * observations

    return at, nodes.reach


def _of_both_sides(reduced: ReducedDesign) -> tuple[Callable[[float], float], float]:
    """As `_log_likelihood`, for a ready-made curve. A spline joins exact fits at some powers."""
    from scipy.interpolate import CubicSpline

    plain, fits = reduced.sample.untransformed, dict[float, tuple[Features, float]]()

    def fit_at(power: float) -> None:
        start = fits[min(fits, key=lambda p: abs(p - power))][0] if fits else reduced.features
        sample = with_power(plain, start, power)
        best = optimum(ReducedDesign(sample, start)) if fitted_names(start) else start
        fit = build_fit(Settings(sample.data, best), ReducedDesign(sample, best))
        if require_positive_curve(fit).is_exact:
            raise NotApplicable("The curve fits every row exactly, so no power is the most likely.")
        fits[power] = best, float(fit.likelihood.log_likelihood(np.array(fit.deviance)))

    def joined() -> CubicSpline:
        return CubicSpline(sorted(fits), [fits[power][1] for power in sorted(fits)])

    grid = np.linspace(-GREATEST_POWER, GREATEST_POWER, _FITTED_POWERS).tolist()
    for power in sorted(grid, key=lambda p: abs(p - reduced.sample.likelihood.power)):
        fit_at(power)
    fine = np.linspace(-GREATEST_POWER, GREATEST_POWER, _GRID_POINTS)
    top = int(joined()(fine).argmax())
    for power in fine[max(top - 1, 0) : top + 2].tolist():
        if not np.isclose(power, grid).any():
            fit_at(power)
    spline = joined()
    return lambda power: float(spline(power)), GREATEST_POWER


def _whole(reduced: ReducedDesign, _: PowerNodes) -> tuple[int, Floats, Floats]:
    """Return the rank, and what least squares leaves of the nodes' targets and of a constant."""
    rows, count = join(reduced.at_every_power()[1].folds), len(reduced.design.names)
    problem = reduced.pose(rows.select(np.arange(count)), Penalization())
    targets, U = rows.matrix(problem.intercept)[:, count:], problem.least_squares.U
    ones = np.zeros(len(targets))
    ones[-1] = 0.0 if problem.intercept else math.sqrt(rows.weight)
    return problem.least_squares.rank, targets - U @ (U.T @ targets), ones - U @ (U.T @ ones)


def _by_group(reduced: ReducedDesign, nodes: PowerNodes) -> tuple[int, Floats, Floats]:
    sample, layout, skip = reduced.sample, reduced.layout, int(not reduced.features.intercept)
    assert layout is not None
    count, blocks = layout.own.shape[1], None
    for role, rows in sample.blocks(False, _CELLS_AT_ONCE // (layout.width + nodes.count)):
        if role != TEST:
            targets = np.column_stack([nodes.targets(rows), np.ones(len(rows))])
            more = reduced.reduce_each_group(rows, sample.weights.values, targets)
            assert more is not None
            blocks = more if blocks is None else shorten(np.hstack([blocks, more]), count)
    assert blocks is not None
    own, rest = blocks[..., :count] * (layout.own != NO_TERM)[:, None], blocks[..., count + skip :]
    sizes = np.linalg.norm(rest[..., : -nodes.count - 1], axis=(0, 1))
    left = Elimination(own, rest, sizes, count).residuals()
    return reduced.problem(Penalization()).rank, left[:, :-1], left[:, -1]
