"""Whether the residuals of rows that are neighbours in time are alike."""

import math
from dataclasses import dataclass
from functools import partial
from itertools import compress
from statistics import NormalDist

import numpy as np

from regviz.analysis.estimates.inference import TAILS, centred_residuals
from regviz.base.arrays import Floats, Ints, Mask
from regviz.base.tasks import interruptible
from regviz.data.table import batches
from regviz.model.fits.fit import FittedModel
from regviz.model.rows.sample import Sample


@dataclass(frozen=True, eq=False)
class TimeOrder:
    """The training rows in the order of a `column`, or in that of the file if it is None."""

    rows: Ints
    column: str | None


def series(sample: Sample) -> TimeOrder:
    """By the stated order. Failing that, by a date, or by an input that the file is sorted by."""
    plain = sample.untransformed
    return plain.memo(series, lambda: _series(plain))


def _series(sample: Sample) -> TimeOrder:
    if sample.in_order is not None:
        return TimeOrder(sample.in_order, sample.data.order)
    rows, used = np.flatnonzero(sample.training), sample.sources.values()
    for column in (*used, *sample.table.columns):
        if column.kind == "date" and column is not sample.response:
            times = column.values[rows]
            if not np.isnan(times).any():
                order = interruptible(partial(np.argsort, times, kind="stable"))
                return TimeOrder(rows[order], column.name)
    for columns, values in batches([column for column in used if column.kind == "number"]):
        # The first few rows rule out nearly every column.
        for column in compress(columns, _rises(values[:, rows[:16]])):
            if _rises(column.values[rows]):
                return TimeOrder(rows, column.name)
    return TimeOrder(rows, None)


def _rises(values: Floats) -> Mask:
    """Along the last axis."""
    steps = np.diff(values)
    return np.asarray((steps >= 0).all(axis=-1) & (2 * (steps > 0).sum(axis=-1) > steps.shape[-1]))


def autocorrelation(fit: FittedModel, lags: int | None = None) -> Floats:
    """Of the residuals in their `series`, from lag 0, as R's `acf`. NaN for an exact fit."""
    residuals = _residuals(fit)
    n = len(residuals)
    lags = usual_lags(n) if lags is None else max(min(lags, n - 1), 0)
    if fit.is_exact:
        return np.full(lags + 1, np.nan)
    residuals -= residuals.mean()
    products = np.array([residuals[k:] @ residuals[: n - k] for k in range(lags + 1)])
    return np.asarray(products / products[0] if products[0] else products * np.nan)


def usual_lags(rows: int) -> int:
    wanted = max(int(10 * np.log10(max(rows, 1))), min(rows // 10, 120))
    return max(min(wanted, rows - 1), 0)


def chance_correlation(rows: int) -> float:
    """Independent residuals have a correlation smaller than this at 95% of the lags."""
    return NormalDist().inv_cdf(TAILS[1]) / math.sqrt(rows)


def durbin_watson(fit: FittedModel) -> float | None:
    """With a stated order. It is near 2 if neighbours are independent, and near 0 if alike."""
    if fit.sample.in_order is None or fit.is_exact:
        return None
    residuals = _residuals(fit)
    return float(np.square(np.diff(residuals)).sum() / (residuals @ residuals))


def _residuals(fit: FittedModel) -> Floats:
    rows = series(fit.sample).rows
    return centred_residuals(fit, rows, fit.fitted[rows])
