"""What the training rows decide of the terms: the knots, and the scale of pooled departures."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.limits import MAX_KNOTS_AT_DATA, MAX_TERMS
from regviz.base.words import counted
from regviz.features.bases.catalog import BASES
from regviz.features.building import Input
from regviz.features.design import Design, Standardization
from regviz.features.spec import Features, Span
from regviz.model.rows.sample import TEST, Sample
from regviz.solvers.decompositions import column_norms
from regviz.solvers.reduction import ReducedRows, join, reduce_rows
from regviz.solvers.rounding import EPSILON

# Knots nearer than this share of the range count as one, or rounding would bend the curve there.
_LEAST_GAP = 1e-8
_MEASURED_ROWS = 2**13


def inputs_with_knots(sample: Sample, features: Features) -> list[Input]:
    inputs = [sample.inputs[name] for name in features.inputs]
    if features.knots == "even" or "knots" not in BASES[features.basis].options:
        return inputs
    if features.knots == "quantile" and not 0 <= features.count <= MAX_TERMS:
        # Building the design refuses such a count.
        return inputs
    return [_with_knots(sample, features, i) if isinstance(i, Span) else i for i in inputs]


def knot_notes(sample: Sample, features: Features) -> Iterator[str]:
    for span in inputs_with_knots(sample, features):
        if not isinstance(span, Span) or span.knots is None:
            continue
        values, knots = len(_tally(sample, span)[0]), counted(len(span.knots), "knot")
        if features.knots == "quantile" and len(span.knots) < features.count:
            yield f"Some quantiles of “{span.name}” are equal, so it has only {knots}."
        elif features.knots == "data" and values - 2 > len(span.knots) == MAX_KNOTS_AT_DATA:
            yield (
                f"“{span.name}” has {values:,} distinct values, so its knots were thinned to "
                f"{MAX_KNOTS_AT_DATA} of them, evenly spaced in rank."
            )


def _with_knots(sample: Sample, features: Features, span: Span) -> Span:
    values, ranks = _tally(sample, span)
    if features.knots == "quantile" and len(values):
        places = _apart(span, _quantiles(values, ranks, features.count))
    else:
        places = sample.untransformed.memo((_thinned, span), lambda: _thinned(_apart(span, values)))
    return replace(span, knots=tuple(places.tolist()))


def _tally(sample: Sample, span: Span) -> tuple[Floats, Floats]:
    """The distinct values, and how many observations are at or below each."""

    def tally() -> tuple[Floats, Floats]:
        cells = sample.columns[span.name].values[sample.training]
        if sample.weights.counts is None:
            values, counts = np.unique(cells, return_counts=True)
            return values, np.cumsum(counts, dtype=float)
        values, which = np.unique(cells, return_inverse=True)
        return values, np.cumsum(
            np.bincount(which, sample.weights.counts[sample.training]), dtype=float
        )

    return sample.untransformed.memo((_tally, span.name), tally)


def _quantiles(values: Floats, ranks: Floats, count: int) -> Floats:
    """At j/(count + 1), interpolated between observations as NumPy and R do by default."""
    share, below = np.modf(np.arange(1, count + 1) * (ranks[-1] - 1) / (count + 1))
    low, high = (
        values[np.searchsorted(ranks[:-1], rank, side="right")] for rank in (below, below + 1)
    )
    return np.asarray(low + share * (high - low))


def _apart(span: Span, rising: Floats) -> Floats:
    """Mapped to [0, 1], less those at an end and those that repeat the one before."""
    places = (rising - span.low) / span.length
    places = places[(places > _LEAST_GAP) & (places < 1 - _LEAST_GAP)]
    return np.asarray(places[np.diff(places, prepend=0.0) > _LEAST_GAP])


def _thinned(places: Floats) -> Floats:
    if len(places) <= MAX_KNOTS_AT_DATA:
        return places
    ranks = np.linspace(-1, len(places), MAX_KNOTS_AT_DATA + 2)[1:-1]
    return np.asarray(places[ranks.round().astype(int)])


def measure_terms(sample: Sample, curve: Design) -> Standardization:
    """Return the mean and SD of each term over all training rows, for pooled groups to depart in.

    A term that is constant keeps its scale. One that is undefined is refused later.
    """
    plain = sample.untransformed
    return plain.memo((measure_terms, curve.blocks), lambda: _measured(plain, curve))


def _measured(sample: Sample, curve: Design) -> Standardization:
    count = len(curve.names)
    unchanged = Standardization((0.0,) * count, (1.0,) * count)
    if not (count and sample.train_count):
        return unchanged
    parts: list[ReducedRows] = []
    for role, rows in sample.blocks(by_fold=False, most=max(_MEASURED_ROWS, 4 * count)):
        if role != TEST:
            terms = curve.evaluate(sample.values(rows), len(rows))
            if not np.isfinite(terms).all():
                return unchanged
            weights = sample.weights.of(rows)
            parts = [join([*parts, reduce_rows(terms, np.zeros(len(rows)), weights)])]
    centres, factor = parts[0].mean[:-1], parts[0].factor[:, :-1]
    with np.errstate(over="ignore", invalid="ignore"):
        if (T := curve.to_stable) is not None:
            centres, factor = T[0] + centres @ T[1:], factor @ T[1:]
        scales = column_norms(factor) / np.sqrt(parts[0].weight)
        scales[~(scales > 4 * EPSILON * np.abs(centres))] = 1.0
    return Standardization(tuple(centres.tolist()), tuple(scales.tolist()))
