"""How rows look under a loss: sized by their trials or exposure, and faded by their weight."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Figure, Mark, Points
from regviz.model.rows.sample import TEST, Sample

# A mark has one size and one opacity, so the rows are drawn in so many classes.
_CLASSES = 6
_FAINTEST, _SMALLEST, _LARGEST = 0.18, 0.5, 2.5
_NOWHERE = np.empty(0), np.empty(0)


def outcome_name(sample: Sample, value: float) -> str | None:
    """Return what the table calls 0 or 1, if the fit is the probability of a yes."""
    outcomes = sample.likelihood.outcomes
    return outcomes[int(value)] if outcomes and sample.likelihood.law else None


def mean_label(sample: Sample) -> str:
    """Return the title of an axis of what the fit predicts."""
    if (law := sample.likelihood.law) is None:
        return sample.likelihood.label
    return law.label(sample.response.name, sample.data.sized_by, outcome_name(sample, 1))


def _usual_size(sample: Sample) -> float:
    """Return the median of the trials or the exposures, or 0 if all rows have the same."""

    def measure() -> float:
        sizes = sample.likelihood.sizes
        used = np.ones(1) if sizes is None else sizes[sample.roles >= TEST]
        return float(np.median(used)) if len(used) and used.min() < used.max() else 0.0

    return cached(sample.untransformed, _usual_size, measure)


def graded(
    sample: Sample, rows: Ints, parts: list[Ints], weights: Floats | None
) -> Iterator[tuple[Ints, tuple[float, float] | None]]:
    """Split each part of the rows into classes, with what multiplies their size and opacity.

    Large points come first, so that they hide no small ones.
    """
    sizes = sample.likelihood.sizes
    for part in parts:
        if weights is not None:
            classes = np.round(np.nan_to_num(weights[part]) * _CLASSES) / _CLASSES
            for k in np.unique(classes).tolist():
                yield part[classes == k], (1.0, _FAINTEST + (1 - _FAINTEST) * k)
        elif sizes is not None and (usual := _usual_size(sample)):
            widths = np.clip(np.sqrt(sizes[rows[part]] / usual), _SMALLEST, _LARGEST)
            classes = np.round(np.log2(widths) * _CLASSES / 2) * 2 / _CLASSES
            for k in np.unique(classes)[::-1].tolist():
                yield part[classes == k], (2**k, 0.85)
        else:
            yield part, None


def regraded(mark: Points, size: float, opacity: float) -> Points:
    """A row with nearly no weight is hollow, so that it can still be found."""
    if opacity == _FAINTEST:
        return replace(mark, hollow=True, opacity=0.45)
    return replace(mark, size=mark.size * size, opacity=mark.opacity * opacity)


def grade_keys(sample: Sample, figure: Figure, fades: bool) -> tuple[Mark, ...]:
    """Return the keys that say what the looks of the rows mean."""
    if fades:
        faint = Points(*_NOWHERE, 7.0, ink="train", opacity=0.3, label="less weight")
        hollow = replace(regraded(faint, 1.0, _FAINTEST), label="almost none")
        drawn = (m for m in figure.marks if isinstance(m, Points) and m.rows is not None)
        has_hollow = any(m.hollow and m.opacity == hollow.opacity for m in drawn)
        return (faint, hollow) if has_hollow else (faint,)
    if sample.likelihood.sizes is not None and _usual_size(sample):
        return (Points(*_NOWHERE, 10.0, ink="muted", label=f"sized by {sample.data.sized_by}"),)
    return ()


def plain_keys(figure: Figure) -> Iterator[Mark]:
    """Yield a key for each kind of row, neither faded nor resized."""
    rows = (m for m in figure.legend if isinstance(m, Points) and m.rows is not None)
    return (Points(*_NOWHERE, 7.0, m.shape, ink=m.ink, label=m.label) for m in rows)
