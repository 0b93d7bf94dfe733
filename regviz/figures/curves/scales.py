"""A column on an axis: linear, logarithmic, or one place for each level."""

import math
import re
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from regviz.analysis.diagnostics.quantile_residuals import row_draws
from regviz.base.arrays import Floats, Ints
from regviz.base.words import counted
from regviz.data.table import Column
from regviz.figures.core.axes import Axis, padded
from regviz.figures.core.cache import cached
from regviz.figures.parts.outcomes import mean_label, outcome_name
from regviz.figures.parts.scatter import column_axis
from regviz.model.rows.sample import TEST, Sample

_DECADES_PER_UNIT = {np.log: 1 / math.log(10), np.log2: math.log10(2), np.log10: 1.0}
_GOLDEN = 0.6180339887
_STRIP = 0.098
_MOST_SPREAD_COUNT, _MOST_SPREAD_INPUT = 25, 12
_MANY_TIES = 5
_STARTS_WITH_NUMBER = re.compile(r"(?:([<≤])|[>≥(\[])?=? ?(\d+(?:\.\d+)?)(?![\d.]|,\d{3})")


@dataclass(frozen=True, eq=False)
class ColumnScale:
    column: Column
    axis: Axis
    stretch: float | None = 1.0
    """Plot coordinates for each unit of the column; None where they are its logarithms."""
    codes: Floats | None = None
    """Of a category's levels, which stand at 1, 2, 3 and so on."""
    spread: Literal["outcomes", "counts"] | None = None
    """Outcomes stand in strips just outside 0 and 1, and counts around their whole numbers."""
    width: float = 0.3
    """How widely counts are spread."""

    @property
    def takes_logs(self) -> bool:
        return self.stretch is None

    def place(self, values: Floats) -> Floats:
        """NaN for a value that the axis cannot show."""
        if self.codes is not None:
            order = self.codes.argsort()
            places = order.take(self.codes.searchsorted(values, sorter=order), mode="clip")
            return np.where(np.isin(values, self.codes), places + 1, np.nan)
        if self.stretch is None:
            return np.log10(np.where(values > 0, values, np.nan))
        return values if self.stretch == 1 else values * self.stretch

    def edge(self, values: Floats) -> Floats:
        """For a band, which goes on to the end of a log axis."""
        return self.axis.place(values) if self.takes_logs else self.place(values)

    def values(self, positions: Floats) -> Floats:
        return self.axis.values(positions) if self.stretch is None else positions / self.stretch

    def rows(self, rows: Ints) -> Floats:
        """A category's rows are spread a little, to be told apart."""
        placed = self.place(self.column.values[rows])
        if self.spread == "outcomes":
            return placed + (2 * placed - 1) * _STRIP * (0.15 + 0.7 * row_draws(rows + 1))
        if self.spread == "counts":
            return placed + self.width * (row_draws(rows + 2) - 0.5)
        return placed if self.codes is None else placed + 0.4 * (rows * _GOLDEN % 1) - 0.2

    def covering(self, low: float, high: float, margin: float) -> "ColumnScale":
        if not low <= high or self.spread == "outcomes":
            return self
        low, high = padded(low, high, margin)
        axis = replace(self.axis, low=min(self.axis.low, low), high=max(self.axis.high, high))
        return replace(self, axis=axis)


def scale_of(
    sample: Sample, column: Column, margin: float, log: bool, with_test: bool
) -> ColumnScale:
    """Only numbers have a log axis. On one, the formula log(x) is shown as x itself."""
    plain = sample.untransformed
    if column.kind == "category":
        codes = cached(plain, (ColumnScale, column.name), lambda: _codes_in_order(plain, column))
        names = tuple(column.levels[int(code)] for code in codes)
        axis = Axis(column.label, 0.4, len(codes) + 0.6, "integer", names=names)
        return ColumnScale(column, axis, codes=codes)
    axis = column_axis(sample, column, margin, with_test)
    if column is sample.response and outcome_name(sample, 1):
        return ColumnScale(column, Axis(mean_label(sample), -_STRIP, 1 + _STRIP), spread="outcomes")
    if column is sample.response and (law := sample.likelihood.law):
        most = 1.0 if law.is_share and axis.high > 0.4 else sample.response_range[1]
        least = 0.0 if axis.low < 0.4 * most else axis.low
        axis = Axis(mean_label(sample), *padded(least, most, 0.05), covers=axis.covers)
        if not log and sample.likelihood.sizes is None and most <= _MOST_SPREAD_COUNT:
            axis = replace(axis, low=axis.low - 0.15, high=axis.high + 0.15, scale="integer")
            return ColumnScale(column, axis, spread="counts")
    if not log or column.kind != "number":
        return ColumnScale(column, axis)
    if logged := logged_column(sample, column):
        source, stretch = logged
        ends = stretch * axis.low, stretch * axis.high
        return ColumnScale(column, Axis(source.label, *ends, "log"), stretch)

    def extent() -> tuple[float, float]:
        values = column.values[(plain.roles >= (TEST if with_test else 0)) & (column.values > 0)]
        return (math.log10(values.min()), math.log10(values.max())) if len(values) else (0.0, 1.0)

    covers = cached(plain, (ColumnScale, column.name, with_test), extent)
    ends = padded(*covers, min(margin, 0.07))
    return ColumnScale(column, Axis(axis.label, *ends, "log", covers=covers), None)


def _codes_in_order(sample: Sample, column: Column) -> Floats:
    """Sort levels such as 40-79 and 120+ by their first number, unless their order was declared."""
    codes = np.unique(column.values[sample.roles >= TEST])
    starts = [_STARTS_WITH_NUMBER.match(column.levels[int(code)]) for code in codes]
    keys = [(float(start[2]), not start[1]) for start in starts if start]
    levels = list(column.levels[bool(column.moved_from) :])
    if not all(starts) or levels != sorted(levels):
        return codes
    return codes[sorted(range(len(keys)), key=keys.__getitem__)]


def hides_ties(sample: Sample, x: ColumnScale, y: ColumnScale) -> bool:
    """Return whether rows would hide each other if the input has only whole values."""
    law, covers = sample.likelihood.law, x.axis.covers
    if y.spread == "outcomes":
        return True
    is_share = law is not None and law.is_share and y.column is sample.response
    return bool(is_share and covers and sample.train_count >= _MANY_TIES * (np.ptp(covers) + 1))


def with_ties_apart(sample: Sample, scale: ColumnScale) -> ColumnScale:
    """Spread the rows of an input that has only a few whole values, as outcomes would hide them."""
    column, axis = scale.column, scale.axis
    if axis.scale != "linear" or not axis.covers or np.ptp(axis.covers) > _MOST_SPREAD_INPUT:
        return scale
    if cached(
        sample.untransformed, (with_ties_apart, column.name), lambda: (column.values % 1 > 0).any()
    ):
        return scale
    width = min(0.3, 0.15 * float(np.ptp(axis.covers)))
    ends = axis.covers[0] - width / 2, axis.covers[1] + width / 2
    axis = replace(scale.covering(*ends, 0.02).axis, scale="integer")
    return replace(scale, axis=axis, spread="counts", width=width)


def logged_column(sample: Sample, column: Column) -> tuple[Column, float] | None:
    """If it is the formula log(x): the column x, and the decades in a unit of the formula."""
    match sample.derived[column.name].steps if column.name in sample.derived else ():
        case (str(source), np.ufunc() as function) if function in _DECADES_PER_UNIT:
            return sample.sources.get(source) or sample.table[source], _DECADES_PER_UNIT[function]
    return None


def not_shown(count: int, things: str = "row") -> str:
    return f"{counted(count, things)} not drawn: a log axis cannot show 0 or less" if count else ""
