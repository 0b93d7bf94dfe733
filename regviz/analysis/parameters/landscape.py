"""The error against one parameter or over two, with the coefficients solved at every point."""

from collections.abc import Sequence

import numpy as np

from regviz.base.arrays import Floats
from regviz.model.fit import FittedModel
from regviz.model.parameters import projection, searched_rows


def training_errors(fit: FittedModel, names: Sequence[str], points: Floats) -> Floats:
    """The mean squared error of least squares, for points × parameters. NaN where it is undefined.

    The other parameters stay where they are. Tall data is represented by the `searched_rows`.
    """
    sample, rows = fit.sample, searched_rows(fit.sample)
    rss = projection(fit.reduced, tuple(names), rows, sample.weights).rss(points)
    weight = len(rows) if sample.weights is None else sample.weights[rows].sum()
    return np.where(np.isinf(rss), np.nan, rss / weight)
