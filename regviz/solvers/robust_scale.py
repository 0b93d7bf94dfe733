"""The median of counted values, and the scale of residuals that follows from it."""

import math
from collections.abc import Callable

import numpy as np

from regviz.base.arrays import Floats

_MEDIAN_OVER_SD = 0.6745
_MOST_COMPARED = 300
_MOST_ROUNDS, _SETTLED, _LONGEST_JUMP = 100, 1e-10, 1000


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


def find_fixed_point(measure: Callable[[float], float], s: float, least: float) -> float:
    """Return the s with measure(s) = s, by secants from the given s, or one below `least`."""
    low, high, before, last_gap = 0.0, math.inf, s, 0.0
    for _ in range(_MOST_ROUNDS):
        if s <= least or abs(gap := measure(s) - s) <= _SETTLED * s or high <= low * (1 + _SETTLED):
            break
        low, high = (s, high) if gap > 0 else (low, s)
        slope = (gap - last_gap) / (s - before) if s != before else -1.0
        goal = s - gap / slope if slope < 0 else s * 2 ** math.copysign(1, gap)
        goal = min(max(goal, s / _LONGEST_JUMP), s * _LONGEST_JUMP)
        before, last_gap, s = s, gap, goal if low < goal < high else math.sqrt(low * high)
    return s


def neighbour_scale(inputs: Floats, y: Floats) -> float:
    """Return the scale of the noise from the differences between nearest rows (Rice, 1984).

    It needs no fit. A row that is repeated exactly counts once.
    """
    from scipy.spatial.distance import cdist

    table = np.unique(np.column_stack([inputs, y]), axis=0)
    spreads = table[:, :-1].std(axis=0)
    points = table[:, :-1] / np.where(spreads > 0, spreads, 1.0)
    some = np.unique(np.linspace(0, len(table) - 1, _MOST_COMPARED).astype(int))
    distances = cdist(points[some], points, "sqeuclidean")
    distances[np.arange(len(some)), some] = np.inf
    differences = table[some, -1] - table[distances.argmin(axis=1), -1]
    return median_scale(differences, np.ones(len(some))) / math.sqrt(2)
