"""Rows that hold totals or summaries of other rows. The numbers decide, not the labels alone."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence

import numpy as np
import polars as pl

from regviz.base.arrays import Floats, Ints, Mask
from regviz.data.reading.notes import numbered
from regviz.data.reading.values.vocabulary import TOTALS, is_total
from regviz.data.reading.values.words import as_series
from regviz.data.table import Column, Suspicion, batches

_LAST_ROWS = 8
_NEARLY = 0.95
_MOST_COLUMNS = 50
# Cells are rounded, so a labelled summary may differ from the exact one by this share.
_ROUNDING = 0.005
_STATISTICS: dict[str, Callable[[Floats], float]] = {
    "all|overall|mean|average|avg|mittelwert|moyenne|": lambda rest: rest.mean(),
    "median|": lambda rest: float(np.median(rest)),
    r"sd|st.*|": lambda rest: rest.std(ddof=1),
    r"sd|st.*": lambda rest: rest.std(),
    "min(imum)?|": lambda rest: rest.min(),
    "max(imum)?|": lambda rest: rest.max(),
    "count|": len,
}
"""By a pattern for their labels. The label is empty where the table has not kept its text."""


def find_totals(columns: Sequence[Column], labelled: Collection[int]) -> Iterator[Suspicion]:
    """`labelled` holds the rows with such a label in a column of numbers or dates."""
    numbers = [c for c in columns if c.kind == "number" and not c.identifier]
    if not numbers or len(numbers[0].values) < 3:
        return
    sets = [("", np.array(sorted(labelled), np.intp))] if labelled else []
    for column in columns:
        if column.kind in ("category", "text") and len(column.levels):
            sets += [
                (column.levels[code], np.flatnonzero(column.values == code))
                for code in _total_levels(column)
            ]
    marked, certain = np.zeros((2, len(numbers[0].values)), bool)
    for _, rows in sets:
        marked[rows] = True
    if marked.all():
        return
    for label, rows in sets:
        certain[rows] |= _adds_up(label, rows, marked, numbers[:_MOST_COLUMNS])
    certain[[0, -1]] |= _ends_sum_the_rest(numbers)
    # A label that repeats and does not add up is a level like any other, as “total” cholesterol is.
    for label, rows in sets:
        if label and len(rows) > 1:
            marked[rows] = False
    for suspect, verb in (
        (certain, "totals of"),
        (marked & ~certain, "labels that suggest totals of"),
    ):
        if (rows := np.flatnonzero(suspect)).size:
            where = numbered("row", (rows + 1).tolist())
            yield Suspicion(
                f"There are {verb} other rows in {where}.", rows, (), suspect is certain
            )


def _total_levels(column: Column) -> list[int]:
    levels = as_series(column.levels)
    spellings = [spell(word) for word in TOTALS for spell in (str.lower, str.title, str.upper)]
    codes = set(levels.is_in(pl.Series(spellings).implode()).arg_true())
    # Anywhere else, "average" and "Total nitrogen" are ordinary labels.
    last = range(max(len(column.values) - _LAST_ROWS, 0), len(column.values))
    for row in reversed(last):
        if not is_total(column.text(row)):
            break
        if np.count_nonzero(column.values == column.values[row]) > 1:
            break
        codes.add(int(column.values[row]))
    return sorted(codes)


def _adds_up(label: str, rows: Ints, marked: Mask, numbers: Sequence[Column]) -> bool:
    """Return whether most of the labelled `rows` summarise the rows that are not `marked`."""
    label = label.lower().rstrip(": ")
    statistics = [find for pattern, find in _STATISTICS.items() if re.fullmatch(pattern, label)]
    filled, sums, summaries = np.zeros((3, len(rows)))
    with np.errstate(all="ignore"):
        for column in numbers:
            stated, rest = column.values[rows], column.values[~marked & ~np.isnan(column.values)]
            if len(rest) < 2:
                continue
            filled += np.abs(stated) > 0
            sums += _agree(stated, _sums_around(column.values, rows, marked))
            sums += len(rows) > 1 and _agree(np.nansum(stated, keepdims=True), [rest.sum()])
            summaries += _agree(
                stated, [find(rest) for find in statistics], _last_digit(stated) / 2
            )
    # A sum is seldom met by chance. A mean is, so it must be met in more of the columns.
    is_met = (4 * sums >= filled) | (2 * (sums + summaries) >= filled)
    return bool(2 * np.count_nonzero(is_met & (filled > 0)) >= len(rows))


def _sums_around(values: Floats, rows: Ints, marked: Mask) -> list[Floats]:
    """For each row: the sum of the unmarked rows just before it, just after it, and of them all."""
    counts = np.append(0, np.cumsum(~marked))
    running = np.append(0.0, np.nancumsum(values[~marked]))
    breaks = np.unique(np.concatenate([[0], counts[:-1][marked], counts[-1:]]))
    here = np.searchsorted(breaks, counts[rows])
    sums = [running[-1:]]
    for step in (-1, 1):
        other = breaks[np.clip(here + step, 0, len(breaks) - 1)]
        is_block = np.abs(other - breaks[here]) > 1
        sums.append(np.where(is_block, step * (running[other] - running[breaks[here]]), np.nan))
    return sums


def _last_digit(values: Floats) -> Floats:
    """The size of the last decimal that each is written with, or 0 for a whole number."""
    steps = np.zeros(len(values))
    for places in range(6, 0, -1):
        steps[np.round(values, places) == values] = 10.0**-places
    return np.where(values % 1 == 0, 0.0, steps)


def _agree(
    stated: Floats, candidates: Sequence[Floats | float], slack: Floats | float = 0.0
) -> Mask:
    met = np.zeros(len(stated), bool)
    for candidate in candidates:
        met |= np.abs(stated - candidate) <= np.maximum(_ROUNDING * np.abs(stated), slack)
    return np.asarray(met & (stated != 0))


def _ends_sum_the_rest(numbers: Sequence[Column]) -> Mask:
    """For the first row and the last."""
    rows, present, matches = len(numbers[0].values), np.zeros(2), np.zeros(2)
    if rows < 4:
        return np.zeros(2, bool)
    candidates: list[tuple[int, Floats]] = []
    for columns, values in batches(numbers):
        sizes = np.abs(values[:, [0, -1]])
        present += (sizes > 0).sum(axis=0)
        # The first rows rule out nearly every column.
        largest = np.fmax.reduce(np.abs(values[:, 1:-1][:, :100]), axis=1, initial=0.0)
        stand_out = np.argwhere(_NEARLY * sizes > largest[:, None]).tolist()
        candidates += [(end, columns[j].values) for j, end in stand_out]
    # Small whole numbers add up by chance, so short tables must do it in more than one column.
    needed = np.maximum(present / 2, 1 if rows > 5 else 2)
    possible = np.array([sum(end == k for end, _ in candidates) for k in (0, 1)]) >= needed
    for end, values in candidates:
        matches[end] += possible[end] and _sums_column(values, end * (rows - 1))
    return np.asarray(matches >= needed)


def _sums_column(values: Floats, row: int) -> bool:
    size = abs(values[row])
    # A repeat of one value among zeros is no sum.
    if np.count_nonzero(np.abs(values) >= _NEARLY * size) > 1:
        return False
    # In a series that doubles, every value is about the sum of those before it.
    if values[row] / 2 == values[1 if row == 0 else row - 1]:
        return False
    # The column with its total sums to twice that total, give or take the rounding of its cells.
    with np.errstate(over="ignore", invalid="ignore"):
        return bool(abs(np.nansum(values) - 2 * values[row]) <= 1e-4 * size)
