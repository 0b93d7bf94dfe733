"""Rows that stand for several observations each, dealt into folds one by one."""

from collections.abc import Iterator

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.data.sampling import stream
from regviz.model import streams
from regviz.model.rows.sample import Sample

# Up to this many observations are shuffled exactly as the rows of a table that listed them all.
_MOST_LISTED = 5_000_000


def assign_folds(sample: Sample) -> Iterator[tuple[Floats, Floats]]:
    """For each fold, the counts of every row of the table that train and that are tested."""
    assert sample.weights.counts is not None
    counts, folds = np.where(sample.training, sample.weights.counts, 0.0), sample.fold_count
    if sample.data.cv == "loo":
        for row in np.flatnonzero(counts):
            # Whichever copy of the row is left out, the error is the same.
            one = np.arange(len(counts)) == row
            yield counts - one, counts * one
        return
    source, left = stream(sample.data.split_seed, streams.FOLDS), counts.astype(np.int64)
    if sample.weights.observations <= _MOST_LISTED:
        copies = np.repeat(np.arange(len(counts), dtype=np.int32), left)
        source.shuffle(copies)
        for part in np.array_split(copies, folds):
            held = np.bincount(part, minlength=len(counts)).astype(float)
            yield counts - held, held
        return
    for fold in range(folds):
        drawn = _binomial(source, left, 1 / (folds - fold))
        left = left - drawn
        yield counts - drawn, drawn.astype(float)


def _binomial(source: np.random.RandomState, counts: Ints, share: float) -> Ints:
    # Too many for NumPy on Windows, and so many that the normal distribution hardly differs.
    huge = counts >= 2**31
    drawn = np.asarray(source.binomial(np.where(huge, 0, counts).astype(np.int32), share), np.int64)
    mean = counts[huge] * share
    drawn[huge] = source.normal(mean, np.sqrt(mean * (1 - share))).round()
    return drawn
