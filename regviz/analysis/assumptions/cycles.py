"""What can go wrong when periodic terms repeat many times over the data."""

from collections.abc import Iterator

import numpy as np

from regviz.base.notes import WarningNote
from regviz.base.words import counted, format_number
from regviz.model.fits.fit import FittedModel
from regviz.model.rows.sample import TEST, Sample

# Fine enough for as many harmonics as a model may have terms.
_PHASES = 2**16
_BLOCK_ROWS = 2**18
# A wave is pinned down if no gap reaches half its length; a little less allows for uneven months.
_WIDEST_GAP = 0.45
_POOR_R_SQUARED = 0.5


def cycle_notes(fit: FittedModel) -> Iterator[str]:
    sample, blocks = fit.sample, fit.design.blocks
    cycles = [c for block in blocks for c in block.cycles if c.span.length >= 2 * c.period]
    if not cycles:
        return
    periods = tuple((cycle.span.name, cycle.period) for cycle in cycles)
    seen = sample.memo(
        (cycle_notes, periods), lambda: [_harmonics_seen(sample, *each) for each in periods]
    )
    if exceeded := [(n, c.span.name) for n, c in zip(seen, cycles, strict=True) if c.harmonics > n]:
        most, name = min(exceeded)
        yield WarningNote(
            f"The spacing of “{name}” can pin down only {counted(most, 'harmonic')}. With more, "
            "the curve between the rows, and any prediction there, can be far off. Use fewer."
        )
    is_poor = fit.likelihood.has_gaussian_noise and (fit.r_squared or 0) < _POOR_R_SQUARED
    if is_poor and not fit.settings.features.terms:
        period = format_number(cycles[0].period)
        yield WarningNote(f"These terms repeat with period {period}. A trend needs a typed term.")


def _harmonics_seen(sample: Sample, name: str, period: float) -> int:
    """From the widest part of the cycle in which there is no training row."""
    met, values = np.zeros(_PHASES, bool), sample.columns[name].values
    for role, rows in sample.blocks(False, _BLOCK_ROWS):
        if role != TEST:
            met[(values[rows] / period % 1 * _PHASES).astype(np.intp) % _PHASES] = True
    places = np.flatnonzero(met)
    gap = np.diff(places, append=places[0] + _PHASES).max() / _PHASES
    return int(_WIDEST_GAP / gap)
