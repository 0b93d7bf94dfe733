"""The error against one parameter or over two, with the coefficients solved at every point."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from regviz.analysis.parameters.ranges import ParameterRange, last_fitted
from regviz.base.arrays import Floats, Ints
from regviz.base.studies import Study
from regviz.model.fit import FittedModel
from regviz.model.nonlinear.parameters import SEARCHED_ROWS, projection, scales_of, searched_rows

# Even counts miss the 0 in the middle of a range, where a term often becomes a constant.
_POINTS, _SIDE, _SIDE_WITH_MANY_TERMS = 400, 100, 30
_FEW_TERMS = 12
_MOST_ROWS = 5000
# The share of a valley's depth that the grid may miss.
_MISSED = 0.02
# A wave has a valley for each number of cycles, and the narrowest must not be missed.
_POINTS_PER_CYCLE = 16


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
        count += count % 2
        if len(names) == 1:
            cycle = scales_of(fit.reduced, names)[0].cycle
            count = max(_POINTS, int(_POINTS_PER_CYCLE * cycle.most) if cycle else 0)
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
    if fit.is_least_squares and fit.sample.train_count == len(_rows(fit)):
        return fit.train_mse
    point = np.array([list(fit.parameters.values())])
    return float(training_errors(fit, tuple(fit.parameters), point)[0])


def training_errors(fit: FittedModel, names: Sequence[str], points: Floats) -> Floats:
    """The mean squared error of least squares, for points × parameters. NaN where it is undefined.

    The other parameters stay where they are. Tall data is represented by a sample.
    """
    sample, rows = fit.sample, _rows(fit)
    rss = projection(fit.reduced, tuple(names), rows, sample.weights.values).rss(points)
    weight = sample.weights.total(rows)
    return np.where(np.isinf(rss), np.nan, rss / weight)
