"""The rows of a table, sorted into those that train, those that test and those left out."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from regviz.base.arrays import Floats, Ints, Mask
from regviz.base.errors import RegvizError
from regviz.base.limits import MAX_TERMS
from regviz.base.memo import Memo, lazy
from regviz.base.notes import WarningNote
from regviz.base.tasks import checkpoint
from regviz.base.words import counted, listed
from regviz.data.generators import BLANK, Generator, Truth
from regviz.data.seeded import stream
from regviz.data.table import Column, Table
from regviz.features.indicators import Indicators
from regviz.features.spec import Span
from regviz.model import streams
from regviz.model.settings import Data

DROPPED, EXCLUDED, TEST = -3, -2, -1
"""The roles other than training. A training row's role is its fold, from 0."""

MAX_FOLDS = 2000
_TRAINING_MARKS = {"t", "true", "1", "train", "training"}
# Sums of squares of anything larger could overflow.
_LARGEST = 1e140
# Rows are sorted by role this many at a time, so that the memory used does not grow with the table.
_SCAN_ROWS = 2**18


class Sample:
    """The rows of `table` that have everything that a model of the `used` columns needs."""

    def __init__(self, table: Table, truth: Truth | None, data: Data, used: tuple[str, ...]):
        self.table, self.truth, self.data = table, truth, data
        self.memo = Memo(16)
        self.notes: list[str] = []
        self.target = _numeric(table[data.target], "the target")
        if data.target in used:
            raise RegvizError(f"“{data.target}” is the target, so it cannot be an input as well.")
        self.columns = {name: self._input(table[name]) for name in used}
        self.weights = None if data.weights is None else _weights(table[data.weights], data)
        self.roles: NDArray[np.int16] = np.zeros(table.rows, np.int16)
        self._leave_out()
        self._hold_out()
        self.train_count = int(np.count_nonzero(self.roles >= 0))
        self.test_count = int(np.count_nonzero(self.roles == TEST))
        blank = isinstance(data.source, Generator) and data.source.name == BLANK
        if not (self.train_count or blank):
            raise RegvizError(" ".join(["No rows are left to train on.", *self.notes]))
        self.fold_count = self._deal_folds()
        _check_magnitude(self.span(data.target))

    @lazy
    def inputs(self) -> dict[str, Span | Indicators]:
        """What a basis needs to know of each used column."""
        return {name: self._describe(column) for name, column in self.columns.items()}

    @lazy
    def counts(self) -> Floats | None:
        """The weights, if each says how many observations its row stands for."""
        if self.weights is None or self.data.weights_are == "precisions":
            return None
        weights = self.weights[self.training]
        return self.weights if (weights == np.rint(weights)).all() else None

    @property
    def precisions(self) -> Floats | None:
        """The weights, if each is inversely proportional to the variance of its row."""
        return self.weights if self.counts is None else None

    def precision_of(self, rows: Ints) -> Floats | float:
        return 1.0 if self.precisions is None else self.precisions[rows]

    @lazy
    def typical_precision(self) -> float:
        """Of one new observation whose own is not known: that of the median training row."""
        return 1.0 if self.precisions is None else float(np.median(self.precisions[self.training]))

    @lazy
    def log_spread_of_precisions(self) -> float:
        """log(mean w) − mean(log w), which unequal precisions add to each row's deviance.

        Weights of no stated kind leave it out. It is the same for every fit to these rows.
        """
        if self.weights is None or self.data.weights_are != "precisions":
            return 0.0
        weights = self.weights[self.training]
        return float(np.log(weights.mean()) - np.log(weights).mean())

    @property
    def deals_copies(self) -> bool:
        """Whether folds are made of single observations, so that a row may be in several."""
        data = self.data
        return data.weights_are == "counts" and bool(data.weights) and not data.fold_column

    @property
    def cases(self) -> int:
        """How many things there are to deal into folds."""
        return int(self.observations) if self.deals_copies else self.train_count

    @lazy
    def observations(self) -> float:
        """The n of standard errors and of AIC."""
        return self.train_count if self.counts is None else float(self.counts[self.training].sum())

    @lazy
    def training(self) -> Mask:
        return self.roles >= 0

    def values(self, rows: Ints) -> dict[str, Floats]:
        return {name: column.values[rows] for name, column in self.columns.items()}

    def span(self, name: str) -> Span:
        """The range of a column over the training rows."""
        values, where = self.table[name].values, self.training
        low = values.min(where=where, initial=np.inf)
        high = values.max(where=where, initial=-np.inf)
        return Span(name, float(low), float(high))

    def groups(self, by_fold: bool, most: int) -> Iterator[tuple[int, Ints]]:
        """The rows in use as (role, at most `most` rows), in one pass that reports its progress."""
        for start in range(0, len(self.roles), _SCAN_ROWS):
            roles = self.roles[start : start + _SCAN_ROWS]
            roles = roles if by_fold else np.minimum(roles, 0)
            order = np.argsort(roles, kind="stable")
            edges = np.searchsorted(roles[order], np.arange(TEST, roles.max() + 2, dtype=np.int16))
            for role, (low, high) in enumerate(pairwise(edges), TEST):
                for first in range(low, high, most):
                    checkpoint((start + first) / len(self.roles))
                    yield role, start + order[first : min(first + most, high)]

    def _input(self, column: Column) -> Column:
        if column.kind != "text":
            return column
        if len(column.levels) > MAX_TERMS:
            raise RegvizError(f"“{column.name}” is free text, which would make too many terms.")
        self.notes.append(f"“{column.name}” looks like free text; it is used as a category.")
        return column.as_category()

    def _leave_out(self) -> None:
        data = self.data
        others = [self.table[n] for n in (data.weights, data.split, data.fold_column) if n]
        gappy = {c.name: c for c in (self.target, *self.columns.values(), *others) if c.missing}
        for column in gappy.values():
            missing = np.isnan(column.values)
            if column.name == data.fold_column and data.split:
                missing &= _marked_for_training(self.table[data.split])
            self.roles[missing] = DROPPED
        self.roles[data.excluded.rows] = EXCLUDED
        self.dropped = int(np.count_nonzero(self.roles == DROPPED))
        if self.dropped:
            rows = counted(self.dropped, "row")
            note = f"Left out {rows} with a missing value in {listed(list(gappy))}."
            if 2 * self.dropped > self.table.rows:
                emptiest = max(gappy.values(), key=lambda column: column.missing).name
                note = WarningNote(
                    f"{note} That is most of the table, and the rest may not be typical of it. "
                    f"“{emptiest}” has the most gaps."
                )
            self.notes.append(note)
        if by_hand := [
            f"{verb} {counted(len(points), 'point')}"
            for verb, points in (("moved", data.moved), ("added", data.added))
            if points
        ]:
            self.notes.append(f"You have {' and '.join(by_hand)} by hand.")
        if data.excluded:
            self.notes.append(f"Left out {counted(len(data.excluded), 'row')} that you excluded.")
        if self.weights is not None and (idle := (self.weights == 0) & (self.roles == 0)).any():
            self.roles[idle] = EXCLUDED
            self.notes.append(f"Left out {counted(int(idle.sum()), 'row')} of weight 0.")

    def _hold_out(self) -> None:
        data = self.data
        if not 0 <= data.test_fraction < 1:
            raise RegvizError(
                f"The test fraction must be at least 0 and below 1, not {data.test_fraction:g}."
            )
        if data.split:
            marked = _marked_for_training(self.table[data.split])
            if not marked.any():
                raise RegvizError(
                    f"No row of “{data.split}” is marked for training. "
                    "Mark those rows T, true, 1 or train."
                )
            self.roles[~marked & (self.roles == 0)] = TEST
        elif data.test_fraction:
            rows = self._shuffled(streams.TEST_ROWS)
            held = min(max(round(data.test_fraction * len(rows)), 1), len(rows) - 1)
            self.roles[rows[:held]] = TEST

    def _deal_folds(self) -> int:
        """How many folds the training rows were dealt into; 1 stands for none."""
        data = self.data
        if data.fold_column:
            labels = self.table[data.fold_column].as_category().values[self.training]
            found, folds = np.unique(labels, return_inverse=True)
            if not 2 <= len(found) <= MAX_FOLDS:
                raise RegvizError(
                    f"“{data.fold_column}” names {counted(len(found), 'fold')}; "
                    f"cross-validation takes from 2 to {MAX_FOLDS:,}."
                )
            self.roles[self.training] = folds
            return len(found)
        if data.folds is None or (data.folds == "loo" and self.train_count > MAX_FOLDS):
            return 1
        wanted = self.train_count if data.folds == "loo" else data.folds
        if data.folds != "loo" and not 2 <= wanted <= MAX_FOLDS:
            raise RegvizError(f"The number of folds must be from 2 to {MAX_FOLDS:,}, not {wanted}.")
        count = max(min(wanted, self.cases), 1)
        if self.deals_copies:
            # `counts.dealt` shares each row out, so its role is only to train.
            return count
        for fold, rows in enumerate(np.array_split(self._shuffled(streams.FOLDS), count)):
            self.roles[rows] = fold
        return count

    def _shuffled(self, purpose: int) -> NDArray[np.int32]:
        """The training rows, in an order that leaving a few rows out hardly disturbs."""
        if self.data.split_seed < 0:
            raise RegvizError("The seed must not be negative.")
        rows = np.arange(self.table.rows, dtype=np.int32)
        stream(self.data.split_seed, purpose).shuffle(rows)
        checkpoint()
        training = self.roles >= 0
        return rows if training.all() else rows[training[rows]]

    def _describe(self, column: Column) -> Span | Indicators:
        checkpoint()
        if column.kind == "category":
            counts = np.bincount(column.values[self.training].astype(np.intp))
            codes = tuple(np.flatnonzero(counts).tolist())
            return Indicators(column.name, tuple(column.levels[code] for code in codes), codes)
        if self.truth and column.name in self.truth.domains:
            return Span(column.name, *self.truth.domains[column.name])
        return _check_magnitude(self.span(column.name))


def _check_magnitude(span: Span) -> Span:
    if max(-span.low, span.high) > _LARGEST:
        raise RegvizError(
            f"“{span.name}” has values beyond ±{_LARGEST:g}, too large to square. Rescale it."
        )
    return span


def _numeric(column: Column, purpose: str) -> Column:
    if column.kind in ("category", "text") and column.valid:
        raise RegvizError(
            f"“{column.name}” holds words, so it cannot be {purpose}. Choose a column of numbers."
        )
    return column


def _weights(column: Column, data: Data) -> Floats:
    values = _numeric(column, "the weights").values
    if (negative := np.flatnonzero(values < 0)).size:
        row = int(negative[0])
        raise RegvizError(
            f"Weights cannot be negative, but “{column.name}” is {column.text(row)} "
            f"in row {row + 1:,}."
        )
    if data.weights_are == "counts" and (broken := np.flatnonzero(np.floor(values) < values)).size:
        row = int(broken[0])
        raise RegvizError(
            f"Counts are whole numbers, but “{column.name}” is {column.text(row)} in row "
            f"{row + 1:,}. Use these weights as precisions."
        )
    return values


def _marked_for_training(column: Column) -> Mask:
    if column.kind in ("number", "date"):
        return np.asarray(column.values == 1)
    return np.isin(column.values, training_codes(column))


def training_codes(column: Column) -> list[int]:
    """The levels of a split column that mark a row for training."""
    return [i for i, level in enumerate(column.levels) if level.casefold() in _TRAINING_MARKS]
