"""A column as a very small plot, for choosing among columns."""

from dataclasses import dataclass

import numpy as np

from regviz.base.arrays import Floats
from regviz.data.sampling import sample_rows
from regviz.data.table import Column

_BINS, _POINTS = 16, 160


@dataclass(frozen=True, eq=False)
class Thumbnail:
    """Points, or the centres and heights of bars. Both coordinates run from 0 to 1."""

    x: Floats
    y: Floats
    bars: bool = False


def histogram(column: Column) -> Thumbnail:
    counts, _ = np.histogram(_unit(column.values[np.isfinite(column.values)]), _BINS, (0, 1))
    return Thumbnail((np.arange(_BINS) + 0.5) / _BINS, counts / max(counts.max(), 1), bars=True)


def scatter(column: Column, target: Column) -> Thumbnail:
    """The levels of a category are spread sideways, so that their points do not hide each other."""
    rows = sample_rows(len(column.values), _POINTS)
    x, y = column.values[rows], target.values[rows]
    both = np.isfinite(x) & np.isfinite(y)
    x, y = x[both], y[both]
    if column.kind in ("category", "text"):
        x = x + np.random.default_rng(0).uniform(-0.25, 0.25, len(x))
    return Thumbnail(_unit(x), _unit(y))


def _unit(values: Floats) -> Floats:
    # Halved, so that the range of the largest floats does not overflow.
    half = values / 2
    length = np.ptp(half) if len(half) else 0
    return (half - half.min()) / length if length else np.full(len(half), 0.5)
