"""A column at a glance, as statistics or as a very small plot, and the order that sorts it."""

from dataclasses import dataclass, replace

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.data.sampling import sample_rows
from regviz.data.table import Column, Kind

_BINS, _POINTS = 16, 160


@dataclass(frozen=True)
class ColumnSummary:
    """Numbers have every statistic; dates have `min`, `max` and `mean`, in years.

    `sd` divides by n − 1. `levels` counts the distinct values of a category or text column.
    """

    name: str
    kind: Kind
    valid: int
    missing: int
    unit: str | None = None
    sum: float | None = None
    min: float | None = None
    max: float | None = None
    mean: float | None = None
    sd: float | None = None
    levels: int | None = None


def summarize(column: Column) -> ColumnSummary:
    summary = ColumnSummary(column.name, column.kind, column.valid, column.missing, column.unit)
    if column.kind in ("category", "text"):
        ranks = _alphabetical(column)
        return replace(summary, levels=len(np.unique(ranks[~np.isnan(ranks)])))
    if not column.valid:
        return summary
    values = column.values[~np.isnan(column.values)] if column.missing else column.values
    low, high = float(values.min()), float(values.max())
    # Dividing by a power of two is exact, and keeps the squares of huge or tiny values in range.
    scale = float(np.ldexp(0.5, np.frexp(max(-low, high))[1]))
    scaled = values / scale
    summary = replace(summary, min=low, max=high, mean=float(scaled.mean()) * scale)
    if column.kind == "date":
        return summary
    total = _finite(float(scaled.sum()) * scale)
    sd = _finite(float(scaled.std(ddof=1)) * scale) if len(values) > 1 else None
    return replace(summary, sum=total, sd=sd)


def sort_order(column: Column, descending: bool = False) -> Ints:
    """The rows in sorted order: missing cells last, words alphabetical, ties in file order."""
    keys = _alphabetical(column) if column.kind in ("category", "text") else column.values
    return np.argsort(-keys if descending else keys, kind="stable")


def _finite(value: float) -> float | None:
    return value if np.isfinite(value) else None


def _alphabetical(column: Column) -> Floats:
    """Each cell's place in the alphabet, capitals only breaking ties. Equal words share one."""
    import polars as pl

    from regviz.data.reading.values.words import as_series

    word = pl.col("word")
    places = (
        as_series(column.levels)
        .to_frame("word")
        .select(pl.struct(word.str.to_lowercase().alias("folded"), word).rank("dense"))
        .to_series()
        .to_numpy()
    )
    present = ~np.isnan(column.values)
    ranks = np.full(len(present), np.nan)
    ranks[present] = places[column.values[present].astype(np.intp)]
    return ranks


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
