"""A generator whose truth is a fit, so that fresh samples can be drawn like the user's own."""

import math
from dataclasses import replace

import numpy as np

from regviz.base.errors import RegvizError
from regviz.data.generators import CUSTOM, Generator
from regviz.data.truth import FittedCurve
from regviz.model.fits.fit import FittedModel
from regviz.model.settings import DEFAULT_FOLDS, Data, Settings

_MOST_ROWS = 100_000
_QUANTILES = 201
_TABLE_POINTS = 1001


def obstacle(fit: FittedModel) -> str:
    """Why this fit cannot be made the truth, or nothing. It computes nothing."""
    columns = list(fit.sample.columns.values())
    if fit.sample.data.by or len(columns) != 1 or columns[0].kind == "category":
        return "Only a fit to one numeric input, with no groups, can be made the truth."
    if fit.likelihood.link:
        return "A fit of yes or no, or of counts, cannot be made the truth. Open such an example."
    return ""


def fit_as_truth(fit: FittedModel) -> Settings:
    """The same model, on as many rows drawn about its curve with the SD of its residuals.

    The target is the one that was fitted, after any power. Every new row has the same weight.
    """
    if reason := obstacle(fit):
        raise RegvizError(reason)
    sample, (column,) = fit.sample, fit.sample.columns.values()
    x = column.values[sample.training]
    if not x.size or x.min() == x.max():
        raise RegvizError(f"“{column.name}” needs two different values to give a true function.")
    probabilities = np.linspace(0, 1, _QUANTILES)
    quantiles = np.quantile(x, probabilities)
    # Even steps follow the curve across gaps, and steps of probability where the rows crowd.
    crowded = np.interp(np.linspace(0, 1, _TABLE_POINTS), probabilities, quantiles)
    grid = np.union1d(np.linspace(x.min(), x.max(), _TABLE_POINTS), crowded)
    values = fit.predict({column.name: grid}, len(grid))
    if not np.isfinite(values).all():
        raise RegvizError("The fit has no value at some places between the rows.")
    residuals = (sample.target.values - fit.fitted)[sample.training]
    noise = math.sqrt(residuals @ residuals / max(x.size - fit.df, 1))
    names = sample.table.name, column.name, sample.likelihood.name
    curve = FittedCurve(*names, *(tuple(part.tolist()) for part in (grid, values, quantiles)))
    source = Generator(CUSTOM, min(x.size, _MOST_ROWS), float(f"{noise:.3g}"), fitted_curve=curve)
    source = replace(source, low=curve.x[0], high=curve.x[-1])
    data = Data(source, source.target_column, split=source.split_column, cv=DEFAULT_FOLDS)
    return replace(fit.settings, data=data, provenance=None, pins=())
