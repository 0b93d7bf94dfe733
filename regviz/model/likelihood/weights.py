"""How much each row counts: equally, by a count, by a precision, or by an error bar."""

import math
from collections.abc import Callable, Iterator
from typing import ClassVar

import numpy as np

from regviz.base.arrays import Floats, Ints, Mask
from regviz.base.errors import Question, RegvizError
from regviz.base.memo import lazy
from regviz.base.notes import Remedy
from regviz.base.words import counted, format_number
from regviz.data.table import Column
from regviz.features.notation import Expression, ScriptNotation
from regviz.model.refusals import LARGEST, excluding, name_first_cell, numeric
from regviz.model.settings import Data


class Weights:
    """Every row counts once. Each array has an entry for every row of the table."""

    noun: ClassVar[str] = "weight"
    """The word for one value of the `column`."""
    column: str | None = None
    values: Floats | None = None
    """What multiplies each row's loss."""
    counts: Floats | None = None
    """The values, if each says how many observations its row stands for."""
    precisions: Floats | None = None
    """The values, if each is inversely proportional to the variance of its row."""
    sds: Floats | None = None
    """The error bars, if the values were made from those."""

    def __init__(self, training: Mask) -> None:
        self.training = training

    @property
    def stated(self) -> "Weights":
        """The weights that the user named, without what a loss adds to them."""
        return self

    def of(self, rows: Ints | Mask) -> Floats | None:
        """Return the values of some rows, or None if every row counts once."""
        return None if self.values is None else self.values[rows]

    def dense(self, rows: Ints | None = None) -> Floats:
        """Return the values of some rows or of all as a new array, with ones if there are none."""
        if self.values is None:
            return np.ones(len(self.training if rows is None else rows))
        return self.values.copy() if rows is None else self.values[rows]

    def total(self, rows: Ints) -> float:
        return len(rows) if self.values is None else float(self.values[rows].sum())

    def precision_of(self, rows: Ints) -> Floats | float:
        """Return the precision of one observation in each of the rows."""
        return 1.0 if self.precisions is None else self.precisions[rows]

    @lazy
    def observations(self) -> float:
        """The n of standard errors and of AIC."""
        if self.counts is None:
            return int(np.count_nonzero(self.training))
        return float(self.counts[self.training].sum())

    @lazy
    def typical_precision(self) -> float:
        """The precision of a new observation that states none: that of the median training row."""
        if self.precisions is None:
            return 1.0
        stated = self.to_stated(self.precisions[self.training])
        return float(self.from_stated(np.median(stated, keepdims=True))[0])

    @lazy
    def mean_log_precision(self) -> float:
        """The mean is over the training rows."""
        if self.precisions is None:
            return 0.0
        return float(np.log(self.precisions[self.training]).mean())

    @staticmethod
    def from_stated(stated: Floats) -> Floats:
        """Convert numbers as the `column` has them to weights."""
        return stated

    @staticmethod
    def to_stated(weights: Floats) -> Floats:
        return weights

    def write(self, to: ScriptNotation, values_of: Callable[[str], Expression]) -> Expression:
        """Write the `values` for a script. `values_of` writes a column or its formula."""
        return to.ones() if self.column is None else values_of(self.column)

    def notes(self) -> Iterator[str]:
        yield from ()


class Counts(Weights):
    def __init__(self, training: Mask, column: str, counts: Floats) -> None:
        super().__init__(training)
        self.column, self.values, self.counts = column, counts, counts

    def notes(self) -> Iterator[str]:
        total = f"{self.observations:,.0f}"
        yield f"The weights “{self.column}” are counts, which make {total} observations."


class Precisions(Weights):
    def __init__(self, training: Mask, column: str, precisions: Floats) -> None:
        super().__init__(training)
        self.column, self.values, self.precisions = column, precisions, precisions

    def notes(self) -> Iterator[str]:
        yield f"Errors are weighted by “{self.column}”; standard errors take these as precisions."


class ErrorBars(Precisions):
    noun = "SD"

    def __init__(self, training: Mask, column: str, sds: Floats) -> None:
        super().__init__(training, column, np.nan_to_num(self.from_stated(sds)))
        self.sds = sds

    @staticmethod
    def from_stated(stated: Floats) -> Floats:
        return stated**-2.0

    @staticmethod
    def to_stated(weights: Floats) -> Floats:
        return np.asarray(weights**-0.5)

    def write(self, to: ScriptNotation, values_of: Callable[[str], Expression]) -> Expression:
        return to.divide(to.number(1), to.whole_power(super().write(to, values_of), 2))

    def notes(self) -> Iterator[str]:
        yield f"The error bars “{self.column}” give weights of 1/σ², so the RSS is χ²."


class WorkingWeights(Weights):
    """Other `values` for rows that count as many observations as they do under `own` weights."""

    def __init__(self, own: Weights, values: Floats) -> None:
        super().__init__(own.training)
        self._own, self.values, self.counts = own, values, own.counts
        self.precisions = values if own.counts is None else values / np.fmax(own.counts, 1)

    @property
    def stated(self) -> Weights:
        return self._own.stated


class Trials(WorkingWeights):
    """A share of n trials is n times as precise as one trial."""

    def __init__(self, own: Weights, trials: Floats) -> None:
        super().__init__(own, own.dense() * np.nan_to_num(trials))

    def notes(self) -> Iterator[str]:
        return self.stated.notes()


def checked_weights(column: Column, data: Data, kept: Mask) -> Floats:
    """Only the rows that are `kept` are checked."""
    values = numeric(column, "the weights").values
    if (negative := np.flatnonzero((values < 0) & kept)).size:
        raise RegvizError(f"Weights cannot be negative, but {name_first_cell(column, negative)}.")
    is_count = data.weights_are == "counts"
    if is_count and (broken := np.flatnonzero((np.floor(values) < values) & kept)).size:
        cell = name_first_cell(column, broken)
        raise RegvizError(f"Counts are whole numbers, but {cell}. Use these weights as precisions.")
    with np.errstate(divide="ignore", invalid="ignore"):
        heavy = _far_below_the_rest(np.where(kept & (values > 0), values**-0.5, np.nan), 1e10)
    if 0 < 2 * len(heavy) <= np.count_nonzero(kept):
        raise RegvizError(
            f"The weight {name_first_cell(column, heavy)}, "
            "so the other rows would count for nothing. It may come from an SD that is 0 but for "
            "rounding. Correct such rows, or leave them out.",
            excluding(heavy, data),
        )
    return values


def require_kind_of_weights(column: Column, data: Data, kept: Mask) -> None:
    """Ask whether whole numbers are counts or precisions, unless both give the same answer."""
    if data.weights_are or (column.values % 1 > 0).any():
        return
    rows, total = np.count_nonzero(column.values[kept]), float(column.values[kept].sum())
    if total > rows:
        raise Question(
            f"The weights “{column.name}” are whole numbers, so they may count repeated "
            "observations, or be precisions such as 1/σ². Counts give standard errors that are "
            f"about {format_number(math.sqrt(total / rows), 2)} times smaller. Say which they are "
            "(--weights-are counts or precisions).",
            Remedy(f"Counts: {total:,.0f} observations", {"weights_are": "counts"}),
            Remedy(
                f"Precisions: {counted(int(rows), 'observation')}", {"weights_are": "precisions"}
            ),
        )


def _far_below_the_rest(sizes: Floats, ratio: float) -> Ints:
    """Return the rows below a gap of this ratio between one size and the next. NaN is no size."""
    if not np.fmax.reduce(sizes, initial=0.0) > ratio * np.fmin.reduce(sizes, initial=np.inf):
        return np.empty(0, np.intp)
    rising = np.sort(sizes)
    gaps = np.flatnonzero(rising[1:] > ratio * rising[:-1])
    return np.flatnonzero(sizes <= rising[gaps].max(initial=0.0))


def _refuse_rounding(column: Column, bars: Floats, target: Floats, data: Data) -> None:
    """Refuse an SD of equal replicates. A one-pass formula leaves up to 1e-7 of their size."""
    reach = np.fmax.reduce(np.abs(target), initial=0.0)
    apart = _far_below_the_rest(bars, 1e5)
    is_rounding = bars <= 2 * np.spacing(np.abs(target))
    is_rounding[apart] |= bars[apart] <= 1e-7 * reach
    if (rows := np.flatnonzero(is_rounding)).size:
        raise RegvizError(
            f"An error bar must be above 0, but “{column.name}” is {bars[rows[0]]:.2g} in row "
            f"{rows[0] + 1:,}, which is 0 but for rounding. Equal replicates give such an SD. "
            "Correct such rows, or leave them out.",
            excluding(rows, data),
        )


def checked_sigma(column: Column, target: Column, data: Data, used: Mask) -> Floats:
    """Missing in the rows that are not `used`, if it could not be an SD there."""
    values = numeric(column, "the error bars").values
    if column.kind == "date":
        raise RegvizError(f"“{column.name}” holds dates, so it cannot be the error bars.")
    usable = (values > LARGEST**-0.5) & (values < LARGEST**0.5)
    if (rows := np.flatnonzero(~usable & used)).size:
        wanted = "above 0" if values[rows[0]] <= 0 else "from 1e-70 to 1e70"
        cell = name_first_cell(column, rows, with_count=True)
        raise RegvizError(
            f"An error bar must be {wanted}, but {cell}. Correct such rows, or leave them out.",
            excluding(rows, data),
        )
    _refuse_rounding(column, np.where(used, values, np.nan), target.values, data)
    return np.where(usable, values, np.nan)
