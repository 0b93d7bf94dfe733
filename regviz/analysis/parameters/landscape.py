"""The values that a parameter's slider runs over, and the least error at each of them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.base.studies import Study
from regviz.features.parameters.scales import LikelySize
from regviz.model.fits.fit import FittedModel
from regviz.model.nonlinear.any_loss import total_losses
from regviz.model.nonlinear.one_curve import SEARCHED_ROWS
from regviz.model.nonlinear.parameters import projection, scales_of, searched_rows

# Even counts miss the 0 in the middle of a range, where a term often becomes a constant.
_POINTS, _SIDE, _SIDE_WITH_MANY_TERMS = 400, 100, 30
_POINTS_WHEN_REWEIGHTED, _SIDE_WHEN_REWEIGHTED = 150, 32
_FEW_TERMS = 12
_MOST_ROWS = 5000
# The share of a valley's depth that the grid may miss.
_MISSED = 0.02
# A wave has a valley for each number of cycles, and the narrowest must not be missed.
_POINTS_PER_CYCLE = 16
_LEAST_STEPS = 200
_FARTHEST = 1000
# The ends stay far enough inside the floats for the arithmetic that is done with them.
_TINY, _HUGE = 1e-280, 1e280


class ParameterRange(NamedTuple):
    """With no `step` it is even in the logarithm."""

    low: float
    high: float
    step: float | None

    def grid(self, count: int) -> Floats:
        return (np.linspace if self.step else np.geomspace)(self.low, self.high, count)


def parameter_ranges(fit: FittedModel) -> dict[str, ParameterRange]:
    """Each is laid around the last fitted value, so that it holds still while a slider moves."""
    if not (fit.parameters and fit.sample.train_count):
        return {}
    return fit.reduced.memo(parameter_ranges, lambda: _ranges(fit))


def last_fitted(fit: FittedModel) -> dict[str, float]:
    """Return each parameter's value from before it was moved by hand."""
    return {
        p.name: fit.parameters[p.name] if p.role == "fitted" or p.start is None else p.start
        for p in fit.features.parameters
    }


def _ranges(fit: FittedModel) -> dict[str, ParameterRange]:
    parameters, last, ranges = fit.features.parameters, last_fitted(fit), {}
    for p, size in zip(parameters, scales_of(fit.reduced, tuple(fit.parameters)), strict=True):
        value = fit.parameters[p.name]
        usual = _range(size, last[p.name])
        ranges[p.name] = usual if usual.low <= value <= usual.high else _range(size, value)
    return ranges


def _range(size: LikelySize, value: float) -> ParameterRange:
    value, typical = min(max(value, -_HUGE), _HUGE), min(max(size.typical, _TINY), _HUGE)
    if size.places is not None:
        low, high = min(size.places[0], value), max(size.places[-1], value)
        margin = (high - low) / 4 or typical
        # As K in K + x, which lies outside the rows and is a size rather than a place.
        if not (value > 0 >= size.places[-1]):
            return _even(low - margin, high + margin)
    if value <= 0 or not size.power:
        reach = max(5 * typical, 2 * abs(value))
        return _even(-reach, reach)
    if size.cycle:
        one, power, most = size.cycle
        low, high = sorted((one * 0.25**power, one * most**power))
    else:
        ends = np.array([typical / 10, typical * 10, typical / 30**size.power])
        tail = len(size.by_row) // 20
        usual = np.sort(size.by_row)[[tail, -1 - tail]].clip(
            typical / _FARTHEST, typical * _FARTHEST
        )
        low, high = min(ends.min(), usual[0]), max(ends.max(), usual[1])
    low, high = max(min(low, value / 3), _TINY), min(max(high, 3 * value), _HUGE)
    # Half decades, so that a small change in the value seldom moves the ends.
    return ParameterRange(
        10 ** (math.floor(2 * math.log10(low)) / 2),
        10 ** (math.ceil(2 * math.log10(high)) / 2),
        None,
    )


def _even(low: float, high: float) -> ParameterRange:
    step = 10.0 ** math.floor(math.log10((high - low) / _LEAST_STEPS))
    coarse = 50 * step
    return ParameterRange(
        math.floor(low / coarse) * coarse, math.ceil(high / coarse) * coarse, step
    )


@dataclass(frozen=True, eq=False)
class Landscape:
    """With two `grids`, `errors` has a row for each value of the second."""

    grids: tuple[Floats, ...]
    errors: Floats
    rows: int


def landscape(fit: FittedModel, ranges: Mapping[str, ParameterRange]) -> Study[Landscape]:
    """It does not depend on where the parameters that it runs over are now."""
    names = tuple(ranges)
    optimum = tuple(last_fitted(fit)[name] for name in names)

    def run() -> Iterator[Landscape]:
        count = _SIDE if len(fit.design.names) <= _FEW_TERMS else _SIDE_WITH_MANY_TERMS
        count = min(count, math.isqrt(_SIDE**2 * SEARCHED_ROWS // len(_rows(fit))))
        count = min(count, _SIDE_WHEN_REWEIGHTED) if fit.is_reweighted else count
        count += count % 2
        if len(names) == 1:
            cycle = scales_of(fit.reduced, names)[0].cycle
            fewest = _POINTS_WHEN_REWEIGHTED if fit.is_reweighted else _POINTS
            count = max(fewest, int(_POINTS_PER_CYCLE * cycle.most) if cycle else 0)
        grids = tuple(extent.grid(count) for extent in ranges.values())
        mesh = np.meshgrid(*grids)
        points = np.column_stack([part.ravel() for part in mesh])
        errors = training_errors(fit, names, np.vstack([points, optimum]))
        errors, least = errors[:-1].reshape(mesh[0].shape), errors[-1]
        if _is_missed(least, errors):
            cell = [
                int(np.abs(grid - at).argmin()) for grid, at in zip(grids, optimum, strict=True)
            ]
            errors[tuple(cell[::-1])] = least
            for grid, index, at in zip(grids, cell, optimum, strict=True):
                grid[index] = at
        yield Landscape(grids, errors, len(_rows(fit)))

    others = tuple(item for item in fit.parameters.items() if item[0] not in ranges)
    features = replace(fit.features, parameters=())
    key = (landscape, fit.sample.data, features, others, optimum, *ranges.items())
    return Study(key, "Trying other parameters", run)


def _is_missed(least: float, errors: Floats) -> bool:
    """Return whether the valley of the optimum is so narrow that the grid shows little of it."""
    defined = errors[~np.isnan(errors)]
    if not (defined.size and least < defined.min()):
        return False
    return bool(defined.min() - least > _MISSED * (np.median(defined) - least))


def _rows(fit: FittedModel) -> Ints:
    """Return the training rows, or a sample. That shows a wave well, but not a narrow peak."""
    sample, sizes = fit.sample, scales_of(fit.reduced, tuple(fit.parameters))
    if sample.train_count > _MOST_ROWS or any(size.cycle for size in sizes):
        return searched_rows(sample)
    return np.flatnonzero(sample.training)


def error_here(fit: FittedModel) -> float:
    """The height of the landscape at the fit's own parameters."""
    if fit.is_unpenalized and fit.sample.train_count == len(_rows(fit)):
        return fit.train_error
    point = np.array([list(fit.parameters.values())])
    return float(training_errors(fit, tuple(fit.parameters), point)[0])


def training_errors(fit: FittedModel, names: Sequence[str], points: Floats) -> Floats:
    """The mean loss with no penalty, for points × parameters. NaN where it is undefined.

    The other parameters stay where they are. Tall data is represented by a sample.
    """
    sample, rows = fit.sample, _rows(fit)
    if fit.is_reweighted:
        return total_losses(fit.reduced, names, points, rows) / sample.weights.total(rows)
    rss = projection(fit.reduced, tuple(names), rows, sample.weights.values).rss(points)
    weight = sample.weights.total(rows)
    return np.where(np.isinf(rss), np.nan, rss / weight)
