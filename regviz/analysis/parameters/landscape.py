"""The error against one parameter or over two, with the coefficients solved at every point."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from regviz.analysis.parameters.ranges import ParameterRange
from regviz.base.arrays import Floats
from regviz.base.studies import Study
from regviz.model.fit import FittedModel
from regviz.model.parameters import SEARCHED_ROWS, projection, scales_of, searched_rows

# Even counts miss the 0 in the middle of a range, where a term often becomes a constant.
_POINTS, _SIDE, _SIDE_WITH_MANY_TERMS = 400, 100, 30
_FEW_TERMS = 12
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

    def run() -> Iterator[Landscape]:
        count = _SIDE if len(fit.design.names) <= _FEW_TERMS else _SIDE_WITH_MANY_TERMS
        if len(names) == 1:
            cycle = scales_of(fit.reduced, names)[0].cycle
            count = max(_POINTS, int(_POINTS_PER_CYCLE * cycle.most) if cycle else 0)
        grids = tuple(own.grid(count) for own in ranges.values())
        mesh = np.meshgrid(*grids)
        errors = training_errors(fit, names, np.column_stack([part.ravel() for part in mesh]))
        yield Landscape(grids, errors.reshape(mesh[0].shape), len(searched_rows(fit.sample)))

    others = tuple(item for item in fit.parameters.items() if item[0] not in ranges)
    features = replace(fit.reduced.features, parameters=())
    key = (landscape, fit.sample.data, features, others, *ranges.items())
    return Study(key, "Trying other parameters", run)


def error_here(fit: FittedModel) -> float:
    """The height of the landscape at the fit's own parameters."""
    if fit.is_least_squares and fit.sample.train_count <= SEARCHED_ROWS:
        return fit.train_mse
    point = np.array([list(fit.parameters.values())])
    return float(training_errors(fit, tuple(fit.parameters), point)[0])


def training_errors(fit: FittedModel, names: Sequence[str], points: Floats) -> Floats:
    """The mean squared error of least squares, for points × parameters. NaN where it is undefined.

    The other parameters stay where they are. Tall data is represented by the `searched_rows`.
    """
    sample, rows = fit.sample, searched_rows(fit.sample)
    rss = projection(fit.reduced, tuple(names), rows, sample.weights).rss(points)
    weight = len(rows) if sample.weights is None else sample.weights[rows].sum()
    return np.where(np.isinf(rss), np.nan, rss / weight)
