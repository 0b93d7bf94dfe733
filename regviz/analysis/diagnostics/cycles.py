"""What can go wrong when a Fourier basis repeats many times over the data."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from regviz.base.notes import WarningNote
from regviz.base.words import counted, format_number
from regviz.features.spec import Span
from regviz.model.fit import FittedModel
from regviz.model.sample import TEST, Sample

# Fine enough for as many harmonics as a model may have terms.
_PHASES = 2**16
_BLOCK_ROWS = 2**18
# A wave is pinned down if no gap reaches half its length; a little less allows for uneven months.
_WIDEST_GAP = 0.45
_POOR_R_SQUARED = 0.5


def cycle_notes(fit: FittedModel) -> Iterator[str]:
    sample, features, period = fit.sample, fit.settings.features, fit.settings.features.period
    if features.basis != "fourier" or not (period and features.count):
        return
    spans = (sample.inputs[name] for name in features.inputs)
    repeating = [s.name for s in spans if isinstance(s, Span) and s.length >= 2 * period]
    if not repeating:
        return
    most, name = sample.memo(
        (cycle_notes, features.inputs, period),
        lambda: min(map(partial(_harmonics_seen, sample, period), repeating)),
    )
    if features.count > most:
        yield WarningNote(
            f"The spacing of “{name}” can pin down only {counted(most, 'harmonic')}. With more, "
            "the curve between the rows, and any prediction there, can be far off. Use fewer."
        )
    if not features.terms and (fit.r_squared or 0) < _POOR_R_SQUARED:
        yield WarningNote(
            f"These terms repeat with period {format_number(period)}. A trend needs a typed term."
        )


def _harmonics_seen(sample: Sample, period: float, name: str) -> tuple[int, str]:
    """From the widest part of the cycle in which there is no training row."""
    met, values = np.zeros(_PHASES, bool), sample.columns[name].values
    for role, rows in sample.groups(False, _BLOCK_ROWS):
        if role != TEST:
            met[(values[rows] / period % 1 * _PHASES).astype(np.intp) % _PHASES] = True
    places = np.flatnonzero(met)
    gap = np.diff(places, append=places[0] + _PHASES).max() / _PHASES
    return int(_WIDEST_GAP / gap), name
