"""A new row that states no SD gets one from the error bars or weights of the rows beside it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.features.block import Columns
from regviz.model.fits.fit import FittedModel
from regviz.model.rows.sample import Sample

_MOST_ROWS, _MOST_CELLS, _MOST_INPUTS = 2000, 400_000, 20
# Bins of more rows must lower the deviance by this much for each row. SDs that scatter about their
# trend by less than about 15% are therefore interpolated as they are.
_WORTH_AVERAGING = 0.03


class NoiseProfile(NamedTuple):
    """A broken line of SDs along an input, or along the fitted value if `along` is None.

    It is level past its ends. SDs that follow nothing give one point: their root mean square.
    """

    along: str | None
    places: Floats
    sds: Floats
    deviance: float
    """Of the SDs of held-out rows."""

    def precisions(self, columns: Columns, fitted: Floats) -> Floats:
        at = fitted if self.along is None else np.broadcast_to(columns[self.along], fitted.shape)
        return np.asarray(np.interp(at, self.places, self.sds) ** -2.0)


def noise_profile(fit: FittedModel) -> NoiseProfile:
    """Return the profile that best predicts the stated SDs. The rows must have precisions."""
    sample = fit.sample.untransformed
    profiles = sample.memo(_along_inputs, lambda: list(_along_inputs(sample)))
    if len(sample.columns) != 1:
        # Noise may follow the target and no single input.
        rows = sample.some_training_rows(
            min(_MOST_ROWS, _MOST_CELLS // (len(fit.design.names) + 1))
        )
        terms = fit.reduced.memo(noise_profile, lambda: fit.terms(rows))
        profiles = [*profiles, _profile(None, fit.predict_terms(terms), _sds(sample, rows))]
    return min(profiles, key=lambda profile: profile.deviance)


def _along_inputs(sample: Sample) -> Iterator[NoiseProfile]:
    rows = sample.some_training_rows(_MOST_ROWS)
    for name, column in list(sample.columns.items())[:_MOST_INPUTS]:
        yield _profile(name, column.values[rows], _sds(sample, rows))


def _sds(sample: Sample, rows: Ints) -> Floats:
    return np.asarray(sample.weights.precision_of(rows) ** -0.5)


def _profile(along: str | None, places: Floats, sds: Floats) -> NoiseProfile:
    order = np.argsort(places, kind="stable")
    places, sds = places[order], sds[order]
    if len(sds) < 4:
        return NoiseProfile(along, *_binned(places, sds, 1), 0.0)
    sizes = [2**k for k in range(math.ceil(math.log2(len(sds))) + 1)]
    deviances = np.array([_held_out_deviance(places, sds, size) for size in sizes])
    best = int(np.argmax(deviances <= deviances.min() + _WORTH_AVERAGING))
    if best and deviances[-1] <= deviances.min() + _WORTH_AVERAGING:
        best = -1
    return NoiseProfile(along, *_binned(places, sds, sizes[best]), float(deviances[best]))


def _held_out_deviance(places: Floats, sds: Floats, size: int) -> float:
    """Predict every second row from the others, and score that as a normal variance."""
    predicted = np.empty(len(sds))
    for half in (0, 1):
        others = _binned(places[1 - half :: 2], sds[1 - half :: 2], size)
        predicted[half::2] = np.interp(places[half::2], *others)
    # The outermost rows have no other row beyond them.
    ratios = (sds / predicted)[1:-1] ** 2
    return float(np.mean(ratios - np.log(ratios) - 1))


def _binned(places: Floats, sds: Floats, size: int) -> tuple[Floats, Floats]:
    """Return the mean place and root mean square SD of each bin. Equal places share a bin."""
    bins = np.unique(places.searchsorted(places) // size, return_inverse=True)[1]
    counts = np.bincount(bins)
    return np.bincount(bins, places) / counts, np.sqrt(np.bincount(bins, sds**2) / counts)
