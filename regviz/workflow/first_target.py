"""The column that the window first takes for the target. It is a guess."""

from collections.abc import Collection, Sequence

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.errors import RegvizError
from regviz.data.table import Column, Table
from regviz.workflow.column_purposes import Purpose, distinct, purposes, words_of
from regviz.workflow.defaults import mostly_filled, rank_correlation, typical_rows, varies

_TARGET_NAMES = ("y", "target", "response", "outcome")
# What people measure in order to explain it. Each set goes before the next, as sales are explained
# by price, and price by size.
_OUTCOMES = (
    {"target", "response", "outcome"},
    {"sales", "demand", "revenue", "profit", "yield", "salary", "wage", "earnings", "charges"}
    | {"tip", "mpg", "strength", "quality", "deaths", "expenditure", "absorbance"},
    {"price", "cost", "rent", "fare"},
)
_PURPOSES: tuple[Purpose, ...] = ("measurement", "level", "family", "time", "uncertainty", "label")
_MOST_COMPARED = 50
_PARTLY_EXPLAINED = 0.25


@np.errstate(all="ignore")
def first_target(table: Table, taken: Collection[str] = ()) -> str:
    """Choose among the columns that are not `taken`, unless none of those holds numbers."""
    sample = typical_rows(table)
    numbers = [c for c in sample.columns if c.kind == "number" and c.valid]
    if not numbers:
        raise RegvizError(f"{table.name} has no column of numbers to fit.")
    numbers = [c for c in numbers if c.name not in taken] or numbers
    numbers = [c for c in numbers if mostly_filled(c) and varies(c)] or numbers
    purpose = purposes(sample)
    if _is_a_duration(numbers[-1]):
        purpose[numbers[-1].name] = "measurement"
    return (_by_name(numbers, purpose) or _by_place(numbers, purpose)).name


def _by_name(numbers: Sequence[Column], purpose: dict[str, Purpose]) -> Column | None:
    if named := [c for c in numbers if c.name.casefold() in _TARGET_NAMES]:
        return named[-1]
    measured = [c for c in numbers if purpose[c.name] in ("measurement", "level")]
    for words in _OUTCOMES:
        # The noun of a name comes last, so “sale price” counts, and “price index” does not.
        if named := [c for c in measured if words.intersection(words_of(c.name)[-1:])]:
            return min(reversed(named), key=lambda column: len(words_of(column.name)))
    return None


def _by_place(numbers: Sequence[Column], purpose: dict[str, Purpose]) -> Column:
    """Tables put the target last or first, apart from their years, errors and labels."""
    best = min((purpose[c.name] for c in numbers), key=_PURPOSES.index)
    likely = [c for c in numbers if purpose[c.name] == best]
    first, last = likely[0], likely[-1]
    if best != "measurement" or len(likely) == 1:
        return last
    ends_in_sd = purpose[numbers[-1].name] == "uncertainty" and last is numbers[-2]
    if ends_in_sd and "time" not in purpose.values():
        # A last column of SDs belongs to the column that it names, or else to the one before it.
        words = set(words_of(numbers[-1].name))
        return first if words.intersection(words_of(first.name)) else last
    if last is not numbers[-1]:

        def closeness(column: Column) -> float:
            others = (c for c in likely[:_MOST_COMPARED] if c is not column)
            return round(max(rank_correlation(column, c) for c in others), 6)

        return max(first, last, key=closeness)
    explained = _explained_shares([c for c in numbers if purpose[c.name] != "label"])
    shares = [0.0 if _is_in_runs(c) else explained.get(c.name, 0.0) for c in likely]
    if not explained or max(shares) < _PARTLY_EXPLAINED or shares[-1] >= max(shares) / 2:
        return last
    # Little explains the last column, so nobody would predict it.
    return first if shares[0] >= _PARTLY_EXPLAINED else likely[int(np.argmax(shares))]


def _is_in_runs(column: Column) -> bool:
    """Return whether most rows repeat the row before, as the weight of a subject does."""
    return bool(2 * np.count_nonzero(np.diff(column.values) == 0) > len(column.values))


def _is_a_duration(column: Column) -> bool:
    """A column named “time” is a result, and no clock, if it neither repeats nor runs in order."""
    steps = np.diff(column.values[~np.isnan(column.values)])
    is_mixed = int(min((steps > 0).sum(), (steps < 0).sum())) > len(steps) / 4
    return words_of(column.name) == ["time"] and is_mixed and distinct(column) > 0.9 * column.valid


def _explained_shares(columns: Sequence[Column]) -> dict[str, float]:
    """Return the adjusted R² of each column's ranks on the others'; nothing if rows are too few."""
    values = np.array([column.values for column in columns[: _MOST_COMPARED + 1]])
    values = values[:, ~np.isnan(values).any(axis=0)]
    count, rows = values.shape
    if count > _MOST_COMPARED or rows < 2 * count + 2:
        return {}
    ranks: Floats = np.array([np.searchsorted(np.sort(series), series) for series in values], float)
    # The small ridge keeps the matrix invertible where one column repeats another.
    correlations = np.nan_to_num(np.corrcoef(ranks)) + 1e-6 * np.eye(count)
    left = (rows - 1) / (rows - count) / np.diag(np.linalg.inv(correlations))
    return {column.name: float(1 - share) for column, share in zip(columns, left, strict=True)}
