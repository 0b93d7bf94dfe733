"""How much each row counts: equally, by a count, by a precision, or by an error bar."""

from collections.abc import Callable, Iterator
from typing import ClassVar

import numpy as np

from regviz.base.arrays import Floats, Ints, Mask
from regviz.base.memo import lazy
from regviz.features.notation import Expression
from regviz.features.script_notation import ScriptNotation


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
        self._training = training

    def of(self, rows: Ints | Mask) -> Floats | None:
        """Return the values of some rows, or None if every row counts once."""
        return None if self.values is None else self.values[rows]

    def dense(self, rows: Ints | None = None) -> Floats:
        """Return the values of some rows or of all as a new array, with ones if there are none."""
        if self.values is None:
            return np.ones(len(self._training if rows is None else rows))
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
            return int(np.count_nonzero(self._training))
        return float(self.counts[self._training].sum())

    @lazy
    def typical_precision(self) -> float:
        """The precision of a new observation that states none: that of the median training row."""
        if self.precisions is None:
            return 1.0
        stated = self.to_stated(self.precisions[self._training])
        return float(self.from_stated(np.median(stated, keepdims=True))[0])

    @lazy
    def mean_log_precision(self) -> float:
        """The mean is over the training rows."""
        if self.precisions is None:
            return 0.0
        return float(np.log(self.precisions[self._training]).mean())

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
