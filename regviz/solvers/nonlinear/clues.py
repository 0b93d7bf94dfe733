"""Scans of every row for what a random search misses: a narrow feature, or a fast wave.

Both take the `residuals` times the `root` of the weights, and give candidates for an exact test.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.base.tasks import checkpoint

_MOST_WINDOWS, _MOST_WAVES = 2, 5
# The periodogram has at least this many cells in a cycle, and as many frequencies in a peak.
_FINENESS = 4
_LEAST_CYCLES, _MOST_CYCLES, _CYCLES_PER_VALUE = 2**13, 2**17, 8


class RowWindow(NamedTuple):
    """A run of neighbouring rows, and the RSS that a constant in it would explain."""

    gain: float
    centre: float
    width: float


class Wave(NamedTuple):
    """A number of cycles over the rows, and roughly the RSS that such a wave would explain."""

    gain: float
    cycles: float


class Spacing(NamedTuple):
    """How many cycles over its range an input can show."""

    distinct: int
    nyquist: float
    """Two values to a cycle, at the usual gap between them."""
    most: float
    """Uneven values also show faster waves. Those on a grid do not."""
    is_grid: bool = False

    @staticmethod
    def of(x: Floats) -> "Spacing":
        gaps = np.diff(np.unique(x))
        if not gaps.size:
            return Spacing(1, 0.5, 0.5)
        length, count = float(gaps.sum()), len(gaps) + 1
        limit = max(_MOST_CYCLES, count)
        nyquist = min(max(length / float(np.median(gaps)), len(gaps)) / 2, limit)
        most = min(max(_LEAST_CYCLES, _CYCLES_PER_VALUE * count, nyquist), limit)
        if gaps.min() * 2 * most > length:
            steps = gaps / gaps.min()
            if np.abs(steps - steps.round()).max() < 0.02:
                nyquist = float(steps.round().sum()) / 2
                return Spacing(count, nyquist, nyquist, is_grid=True)
        return Spacing(count, nyquist, most)


def windows(x: Floats, residuals: Floats, root: Floats, groups: Sequence[Ints]) -> list[RowWindow]:
    """Return the windows in which the residuals are further from 0 than noise explains.

    The rows of each of the `groups` are in the order of x.
    """
    found = [window for rows in groups for window in _best_of_each_size(x, residuals, root, rows)]
    noise = 2 * np.log(len(x)) * (residuals @ residuals) / len(x)
    chosen: list[RowWindow] = []
    for window in sorted(found, reverse=True):
        is_new = all(
            abs(window.centre - other.centre) > other.width or 8 * window.width < other.width
            for other in chosen
        )
        if window.gain > noise and is_new:
            chosen.append(window)
    return chosen[:_MOST_WINDOWS]


def _best_of_each_size(
    x: Floats, residuals: Floats, root: Floats, rows: Ints
) -> Iterator[RowWindow]:
    parts = (residuals[rows] * root[rows], root[rows] ** 2)
    sums, weights = (np.append(0.0, np.cumsum(part)) for part in parts)
    for size in (2**k for k in range(1, len(rows).bit_length() - 1)):
        checkpoint()
        step = max(size // 4, 1)
        total, weight = (part[size::step] - part[:-size:step] for part in (sums, weights))
        gains = total**2 / np.where(weight > 0, weight, np.inf)
        first = step * int(gains.argmax())
        low, middle, high = x[rows[[first, first + size // 2, first + size - 1]]].tolist()
        if high > low:
            yield RowWindow(float(gains.max()), (low + high + 2 * middle) / 4, high - low)


def waves(
    x: Floats, residuals: Floats, root: Floats, groups: Sequence[Ints], spacing: Spacing
) -> list[Wave]:
    """Return the highest peaks of the periodogram, first up to the Nyquist limit and then beyond.

    The rows are moved to the nearest cell of a fine grid, so that one FFT gives every frequency.
    """
    from scipy.fft import next_fast_len, rfft

    if spacing.distinct < 3:
        return []
    cells = round(spacing.most * (2 if spacing.is_grid else _FINENESS))
    size = next_fast_len(_FINENESS * max(cells, _LEAST_CYCLES // 2), real=True)
    places = np.rint((x - x.min()) / np.ptp(x) * cells).astype(np.intp)
    power = np.zeros(min(int(spacing.most * size / cells), size // 2) + 1)
    for rows in groups:
        checkpoint()
        binned = np.bincount(places[rows], residuals[rows] * root[rows])
        power += 2 * np.abs(rfft(binned, size)[: len(power)]) ** 2 / (root[rows] @ root[rows])
    inner = power[1:-1]
    peaks = 1 + np.flatnonzero(
        (inner > power[:-2]) & (inner >= power[2:]) & (2 * inner > power.max())
    )
    peaks = peaks[np.argsort(-power[peaks])]
    before, top, after = (power[peaks + k] for k in (-1, 0, 1))
    cycles = (peaks + (after - before) / (2 * (2 * top - before - after))) * cells / size
    return [
        Wave(float(top[k]), float(cycles[k]))
        for band in (cycles <= spacing.nyquist, cycles > spacing.nyquist)
        for k in np.flatnonzero(band)[:_MOST_WAVES]
    ]
