"""Scales of residuals that outliers cannot inflate, and the regression that minimises one."""

import numpy as np

from regviz.base.arrays import Floats

_MEDIAN_OVER_SD = 0.6745


def weighted_median(values: Floats, counts: Floats) -> float:
    """Return the median of the values, each written out as often as it is counted."""
    if counts.min() == counts.max():
        return float(np.median(values))
    order = np.argsort(values)
    below = np.cumsum(counts[order])
    middle = np.searchsorted(below, below[-1] / 2 * np.array([1 - 1e-13, 1 + 1e-13]))
    return float(values[order[middle]].mean())


def median_scale(residuals: Floats, counts: Floats) -> float:
    """Return median |r| / 0.6745, which estimates the SD of Gaussian noise."""
    return weighted_median(np.abs(residuals), counts) / _MEDIAN_OVER_SD
