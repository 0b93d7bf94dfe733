"""Gaps in inputs, filled with the mean of the training rows or with a level of their own."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from regviz.base.arrays import Floats, Ints, Mask
from regviz.base.errors import RegvizError
from regviz.base.words import counted, format_number, listed
from regviz.data.dates import date_text
from regviz.data.table import Column, Table
from regviz.features.markers import MISSING, marker_name
from regviz.model.rows.splits import TEST, Roles

_MOST_DETAILED = 3


def find_gaps(table: Table, names: Iterable[str], keep_codes: bool) -> dict[str, Mask]:
    """Return the gaps of each column that has some. A code for a missing value is a gap too."""
    gaps = {name: np.isnan(table[name].values) for name in names}
    for name, code in (pair for s in table.suspicions if s.certain for pair in s.codes):
        if name in gaps and not keep_codes:
            gaps[name] |= table[name].values == code
    return {name: rows for name, rows in gaps.items() if rows.any()}


class Filling:
    """The `sources` are the columns whose gaps are filled, in the table and in any new rows.

    `counts` says how many observations each row stands for.
    """

    def __init__(
        self,
        sources: Mapping[str, Column],
        gaps: Mapping[str, Mask],
        roles: Roles,
        counts: Floats | None,
    ) -> None:
        training, used = roles >= 0, roles >= TEST
        self.gaps = {name: rows & used for name, rows in gaps.items() if rows[used].any()}
        self.names = dict.fromkeys(sources)
        self.means = {
            name: _mean(column, training & ~gaps[name] if name in gaps else training, counts)
            for name, column in sources.items()
            if column.kind != "category"
        }
        self.columns = {name: self._filled(sources[name]) for name in self.gaps}
        self.marked = self._choose_marked(training)
        """The columns of numbers that have a term to mark their gaps."""

    def is_filled(self, rows: Ints) -> Mask:
        """Return which of these rows have a filled cell."""
        filled = np.zeros(len(rows), bool)
        for gaps in self.gaps.values():
            filled |= gaps[rows]
        return filled

    def markers(self, rows: Ints) -> dict[str, Floats]:
        return {marker_name(name): self.gaps[name][rows].astype(float) for name in self.marked}

    def _filled(self, column: Column) -> Column:
        if column.name in self.means:
            value, levels = self.means[column.name], column.levels
        else:
            levels = column.levels if MISSING in column.levels else (*column.levels, MISSING)
            value = list(levels).index(MISSING)
        values = np.where(self.gaps[column.name], value, column.values)
        return replace(column, values=values, levels=levels, written=())

    def _choose_marked(self, training: Mask) -> tuple[str, ...]:
        """Leave out a marker that earlier ones determine, as when columns have the same gaps."""
        if not self.gaps:
            return ()
        names = sorted(self.gaps, key=self.means.__contains__)
        rows = np.flatnonzero(training)
        rows = rows[self.is_filled(rows)]
        marks = np.array([self.gaps[name][rows] for name in names], float)
        totals, marked = marks.sum(axis=1), []
        products = marks @ marks.T - np.outer(totals, totals) / np.count_nonzero(training)
        for name in names:
            pivot, others, products = products[0, 0], products[0, 1:], products[1:, 1:]
            if pivot > 1e-6:
                products -= np.outer(others, others / pivot)
                marked.append(name)
        return tuple(name for name in marked if name in self.means)

    def notes(self) -> Iterator[str]:
        numbers = [name for name in self.gaps if name in self.means]
        if len(numbers) > _MOST_DETAILED:
            yield f"Filled the gaps in {listed(numbers)} with the means of the training rows."
        for name in numbers if len(numbers) <= _MOST_DETAILED else ():
            mean, is_date = self.means[name], self.columns[name].kind == "date"
            yield (
                f"Filled {counted(int(self.gaps[name].sum()), 'gap')} in “{name}” with the mean "
                f"of the training rows, {date_text(mean) if is_date else format_number(mean, 4)}."
            )
        if self.marked:
            yield f"The filled rows are marked by {listed(list(map(marker_name, self.marked)))}."
        if unmarked := [name for name in numbers if name not in self.marked]:
            yield (
                f"The gaps in {listed(unmarked)} have no term of their own: they are in no "
                "training row, or other terms already mark those rows."
            )
        if categories := [name for name in self.gaps if name not in self.means]:
            yield f"The gaps in {listed(categories)} are the level “{MISSING}”."


def _mean(column: Column, rows: Mask, counts: Floats | None) -> float:
    if not rows.any():
        raise RegvizError(
            f"“{column.name}” has no value in any training row, so its gaps cannot be filled. "
            "Leave it out of the inputs."
        )
    return float(np.average(column.values[rows], weights=None if counts is None else counts[rows]))
