"""Rows in bins, whose means can be read where single outcomes or small counts cannot."""

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.model.rows.sample import Sample

_MOST_BINS, _FEWEST_BINS, _OBSERVATIONS_IN_A_BIN = 10, 2, 20


class Bins:
    """The bins are ranges of x with about as many rows each. Equal values stay together.

    A mean counts each row by its weight, and by its trials or exposure if it is `by_size`.
    Otherwise each row is one random value, however many observations it stands for.
    """

    def __init__(
        self, sample: Sample, rows: Ints, x: Floats, by_size: bool = True, by_value: bool = False
    ) -> None:
        likelihood, stated = sample.likelihood, sample.weights.stated
        sizes = likelihood.sizes[rows] if by_size and likelihood.sizes is not None else 1.0
        if not by_value:
            observations = len(rows) if stated.counts is None else stated.total(rows)
            count = min(max(int(observations // _OBSERVATIONS_IN_A_BIN), _FEWEST_BINS), _MOST_BINS)
            count = count if likelihood.sizes is None or not by_size else _MOST_BINS
            ordered = np.sort(x)
            if np.count_nonzero(np.diff(ordered)) >= count:
                edges = ordered[len(x) * np.arange(1, count) // count]
                x = edges.searchsorted(x, "right").astype(float)
        self._bin = np.unique(x, return_inverse=True)[1]
        self._weights = stated.dense(rows) * sizes
        self._totals = np.bincount(self._bin, self._weights)
        each = stated.precision_of(rows) if by_size else self._weights
        squares = np.bincount(self._bin, self._weights * each)
        self.sizes = self._totals**2 / squares
        """How many trials, or how much exposure, of equal weight would be as precise as each."""
        self.rows = np.bincount(self._bin)

    def mean(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self._bin, self._weights * values) / self._totals)


def adjusted_means(sample: Sample, bins: Bins, rows: Ints, fitted: Floats, held: Floats) -> Floats:
    """Return each bin's mean response, moved as far as holding the other inputs moves its fit."""
    likelihood = sample.likelihood
    means = sample.response.values[rows], *map(likelihood.to_response, (fitted, held))
    observed, before, after = (likelihood.from_response(bins.mean(values)) for values in means)
    with np.errstate(invalid="ignore"):
        return likelihood.to_response(observed - before + after)
