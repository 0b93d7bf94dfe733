"""The rows of a table, sorted into those that train, those that test and those left out."""

import copy
import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from regviz.base.arrays import Floats, Ints, Mask
from regviz.base.errors import RegvizError
from regviz.base.limits import MAX_GROUPS, MAX_TERMS
from regviz.base.memo import Memo, lazy
from regviz.base.tasks import checkpoint, interruptible
from regviz.data.generators import BLANK, Generator
from regviz.data.table import Column, Table, batches
from regviz.data.truth import Truth
from regviz.features.conditions import parse_condition
from regviz.features.formulas import Formula
from regviz.features.indicators import Indicators
from regviz.features.spec import Span
from regviz.model.rows import left_out, refusals, splits
from regviz.model.rows.power import BoxCox
from regviz.model.rows.splits import DROPPED, EXCLUDED, FILTERED, MAX_FOLDS, SUSPECT, TEST
from regviz.model.settings import Data

__all__ = ["DROPPED", "EXCLUDED", "FILTERED", "MAX_FOLDS", "SUSPECT", "TEST", "Sample"]

# Rows are sorted by role this many at a time, so that the memory used does not grow with the table.
_SCAN_ROWS = 2**18


class Sample:
    """The rows of `table` that have everything that a model of the `used` columns needs.

    `derived` has the formula of each column of the table that was made by one. `response` is the
    target in its own units, and `target` is what is fitted: they differ once it is `powered`.
    """

    def __init__(
        self,
        table: Table,
        truth: Truth | None,
        data: Data,
        used: tuple[str, ...],
        derived: Mapping[str, Formula] | None = None,
    ) -> None:
        self.table, self.data, self.derived = table, data, derived or {}
        # The truth is that of all the generator's rows, and of its own columns.
        self.truth = None if data.where or data.by or data.error_bars or derived else truth
        self.memo, self.power, self._spans = Memo(16), 1.0, dict[str, Span]()
        self.box_cox = BoxCox()
        self._untransformed: Sample | None = None
        self.notes: list[str] = []
        self.response = refusals.numeric(table[data.target], "the target")
        self.target_name = self.response.name
        if data.target in (*used, data.by):
            raise RegvizError(f"“{data.target}” is the target, so it cannot be an input as well.")
        self.group = table[data.by].as_category() if data.by else None
        self.columns = {name: self._input(table[name]) for name in used}
        self.condition = parse_condition(data.where, table) if data.where else None
        self.roles: splits.Roles = np.zeros(table.rows, np.int16)
        self.notes += left_out.by_filter(self.roles, self.condition)
        self.roles[data.withheld.rows] = FILTERED
        self.filtered = int(np.count_nonzero(self.roles == FILTERED))
        self.weights = None
        self._leave_out()
        if data.weights is not None:
            weights = table[data.weights]
            self.weights = refusals.checked_weights(weights, data, self.roles == 0)
            if data.weights not in self.derived:
                refusals.require_kind_of_weights(weights, data, self.roles == 0)
            self.notes += left_out.of_no_weight(self.roles, self.weights)
        self.sigma = None
        """The stated SD of each row's target. With it, a row of weight 1 has variance 1."""
        if data.error_bars:
            bars = table[data.error_bars]
            self.sigma = refusals.checked_sigma(bars, self.response, data, self.roles == 0)
            self.weights = np.nan_to_num(self.sigma**-2.0)
        ordered = self._ordered()
        splits.hold_out(self.roles, table, data, ordered)
        self.in_order = None if ordered is None else ordered[self.roles[ordered] >= 0]
        """The training rows by time, if they have an order."""
        self.train_count = int(np.count_nonzero(self.roles >= 0))
        self.test_count = int(np.count_nonzero(self.roles == TEST))
        blank = isinstance(data.source, Generator) and data.source.name == BLANK
        if not (self.train_count or blank):
            raise RegvizError(" ".join(["No rows are left to train on.", *self.notes]))
        self.fold_count = self._deal_folds()
        refusals.check_magnitude(self.span(data.target))

    def powered(self, power: float) -> "Sample":
        """The same rows, in the same roles, with this Box–Cox power of the target."""
        plain = self.untransformed
        if power == 1:
            return plain
        if not math.isfinite(power):
            raise RegvizError(f"The power must be a finite number or best, not {power:g}.")
        plain.require_positive(f"The power {power:g}" if power else "The log", zero=power > 0)
        # Found before the copy is made, so that every power shares them.
        _ = plain.inputs, plain.observations, plain.grouping
        sample, response = copy.copy(plain), plain.response
        sample._untransformed, sample.power, sample.truth = plain, power, None
        sample.data, sample.memo = replace(plain.data, power=power), Memo(16)
        sample.box_cox = BoxCox.of(plain.span(response.name), power)
        sample.target_name = sample.box_cox.name(response.name, plain.derived.get(response.name))
        refusals.check_magnitude(sample.span(sample.target_name))
        return sample

    @property
    def untransformed(self) -> "Sample":
        """It stays the same object while the power changes."""
        return self._untransformed or self

    @property
    def target(self) -> Column:
        """What is fitted, for every row. `target_at` is quicker for a few."""
        return self.response if self.power == 1 else self._transformed

    @lazy
    def _transformed(self) -> Column:
        return Column(self.target_name, "number", self.box_cox.transform(self.response.values))

    def target_at(self, rows: Ints) -> Floats:
        return self.box_cox.transform(self.response.values[rows])

    def to_response(self, values: Floats) -> Floats:
        """From the units of the fit to those of the target itself. A mean becomes a median."""
        return self.box_cox.restore(values)

    def require_positive(self, what: str, zero: bool = False) -> None:
        response = self.response
        if response.kind == "date":
            raise RegvizError(f"“{response.name}” holds dates, which cannot be given a power.")
        if (least := self.response_range[0]) < 0 or (least == 0 and not zero):
            is_formula, used = response.name in self.derived, self.roles >= TEST
            raise refusals.not_positive(response, is_formula, self.data, used, what, zero)

    @lazy
    def response_range(self) -> tuple[float, float]:
        """Over the training and the test rows."""
        values, used = self.response.values, self.roles >= TEST
        low, high = values.min(where=used, initial=np.inf), values.max(where=used, initial=-np.inf)
        return float(low), float(high)

    @lazy
    def mean_log_response(self) -> float:
        """Over the training observations. NaN if one of them is 0."""
        if self._untransformed:
            return self._untransformed.mean_log_response
        if self.span(self.response.name).low <= 0:
            return np.nan
        counts = None if self.counts is None else self.counts[self.training]
        return float(np.average(np.log(self.response.values[self.training]), weights=counts))

    @lazy
    def inputs(self) -> dict[str, Span | Indicators]:
        """What a basis needs to know of each used column."""
        numeric = [column for column in self.columns.values() if column.kind != "category"]
        where = self.training if self.train_count < self.table.rows else True
        for columns, values in batches(numeric):
            lows = values.min(axis=1, where=where, initial=np.inf).tolist()
            highs = values.max(axis=1, where=where, initial=-np.inf).tolist()
            names = [column.name for column in columns]
            self._spans.update(zip(names, map(Span, names, lows, highs), strict=True))
        return {name: self._describe(column) for name, column in self.columns.items()}

    @lazy
    def sources(self) -> dict[str, Column]:
        """The columns that new rows must have: the used ones, or those that their formulas use."""
        derived = self.derived
        names = (x for n in self.columns for x in (derived[n].inputs if n in derived else (n,)))
        return {name: self.columns.get(name) or self.table[name] for name in names}

    @lazy
    def source_inputs(self) -> dict[str, Span | Indicators]:
        """As `inputs`, for the `sources`."""
        return {name: self.inputs.get(name) or self.span(name) for name in self.sources}

    @lazy
    def read(self) -> tuple[str, ...]:
        """Every column that has a part in the fit."""
        return tuple(dict.fromkeys([*self._needed, *self._tested]))

    @property
    def _tested(self) -> tuple[str, ...]:
        return self.condition.inputs if self.condition else ()

    @property
    def _needed(self) -> dict[str, None]:
        """The columns in which a row must have a value."""
        data = self.data
        named = (data.weighted_by, data.split, data.fold_column, data.by, data.order)
        made_of = (x for formula in self.derived.values() for x in formula.inputs)
        return dict.fromkeys(filter(None, (data.target, *self.columns, *named, *made_of)))

    @lazy
    def grouping(self) -> Indicators | None:
        """The groups that have training rows."""
        if self.group is None:
            return None
        levels = self._levels(self.group)
        if len(levels.levels) > MAX_GROUPS:
            raise RegvizError(
                f"“{levels.input}” makes {len(levels.levels):,} groups, and the limit is "
                f"{MAX_GROUPS:,}. Group by a column with fewer values."
            )
        return levels

    @property
    def looks_forward(self) -> bool:
        """Whether each fold is predicted from earlier rows only."""
        return bool(self.data.order) and not self.data.fold_column

    @lazy
    def counts(self) -> Floats | None:
        """The weights, if each says how many observations its row stands for."""
        return self.weights if self.data.weights and self.data.weights_are == "counts" else None

    @property
    def precisions(self) -> Floats | None:
        """The weights, if each is inversely proportional to the variance of its row."""
        return self.weights if self.counts is None else None

    def precision_of(self, rows: Ints) -> Floats | float:
        return 1.0 if self.precisions is None else self.precisions[rows]

    @lazy
    def typical_precision(self) -> float:
        """Of one new observation whose own is not known: that of the median training row."""
        if self.sigma is not None:
            return float(np.median(self.sigma[self.training])) ** -2
        return 1.0 if self.precisions is None else float(np.median(self.precisions[self.training]))

    @lazy
    def mean_log_variance(self) -> float:
        """Of the stated SDs, over the training rows."""
        assert self.sigma is not None
        return 2 * float(np.log(self.sigma[self.training]).mean())

    @lazy
    def log_spread_of_precisions(self) -> float:
        """log(mean w) − mean(log w), which unequal precisions add to each row's deviance.

        It is the same for every fit to these rows.
        """
        if self.precisions is None:
            return 0.0
        weights = self.precisions[self.training]
        return float(np.log(weights.mean()) - np.log(weights).mean())

    @property
    def deals_copies(self) -> bool:
        """Whether folds are made of single observations, so that a row may be in several."""
        return self.counts is not None and not (self.data.fold_column or self.data.order)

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
        """Rows that follow each other are not copied."""
        if len(rows) and rows[-1] - rows[0] == len(rows) - 1 and (np.diff(rows) == 1).all():
            own = slice(int(rows[0]), int(rows[-1]) + 1)
            return {name: column.values[own] for name, column in self.columns.items()}
        return {name: column.values[rows] for name, column in self.columns.items()}

    def span(self, name: str) -> Span:
        """The range of a column over the training rows."""
        if self.power != 1 and name == self.target_name:
            plain = self.untransformed.span(self.response.name)
            return Span(name, *self.box_cox.transform(np.array([plain.low, plain.high])).tolist())
        if name not in self._spans:
            values, where = self.table[name].values, self.training
            low = values.min(where=where, initial=np.inf)
            high = values.max(where=where, initial=-np.inf)
            self._spans[name] = Span(name, float(low), float(high))
        return self._spans[name]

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
        if self.group and column.name == self.group.name:
            return self.group
        if column.kind != "text":
            return column
        if len(column.levels) > MAX_TERMS:
            raise RegvizError(f"“{column.name}” is free text, which would make too many terms.")
        self.notes.append(f"“{column.name}” looks like free text; it is used as a category.")
        return column.as_category()

    def _leave_out(self) -> None:
        data, roles, table = self.data, self.roles, self.table
        own = [table[name] for name in self.read if name not in self.derived]
        gappy = left_out.for_gaps(roles, table, data, own, self._needed)
        on_edits = list(left_out.by_hand(roles, data))
        self.notes[:0] = left_out.as_suspect(roles, table, data, set(self.read))
        self.suspect = int(np.count_nonzero(roles == SUSPECT))
        for name, formula in self.derived.items():
            refusals.check_defined(name, formula, table, data, roles == 0)
        self.dropped = int(np.count_nonzero(roles == DROPPED))
        if self.dropped:
            # With no gap, it is a formula in the filter that is undefined.
            causes = gappy or [table[name] for name in self._tested]
            self.notes.append(left_out.gaps_note(self.dropped, table.rows - self.filtered, causes))
        self.notes += on_edits

    def _ordered(self) -> Ints | None:
        """The rows in use, by time. Equal times keep the order of the file."""
        if not self.data.order:
            return None
        rows = np.flatnonzero(self.roles == 0)
        times = refusals.numeric(self.table[self.data.order], "the order").values[rows]
        return rows[interruptible(lambda: np.argsort(times, kind="stable"))]

    def _deal_folds(self) -> int:
        """How many folds the training rows were dealt into; 1 stands for none."""
        data = self.data
        if data.fold_column:
            return splits.deal_named(self.roles, self.table[data.fold_column])
        if data.folds is None:
            return 1
        if data.order and self.in_order is not None:
            times = self.table[data.order].values[self.in_order]
            return splits.deal_forward(self.roles, data, self.in_order, times)
        if data.folds == "loo" and self.train_count > MAX_FOLDS:
            return 1
        count = max(min(self.train_count if data.folds == "loo" else data.folds, self.cases), 1)
        # `counts.dealt` shares each row out, so then its role is only to train.
        return count if self.deals_copies else splits.deal_at_random(self.roles, data, count)

    def _describe(self, column: Column) -> Span | Indicators:
        if column is self.group and self.grouping:
            return self.grouping
        if column.kind == "category":
            return self._levels(column)
        if self.truth and column.name in self.truth.domains:
            return Span(column.name, *self.truth.domains[column.name])
        return refusals.check_magnitude(self.span(column.name))

    def _levels(self, column: Column) -> Indicators:
        checkpoint()
        weights = None if self.weights is None else self.weights[self.training]
        counts = np.bincount(column.values[self.training].astype(np.intp), weights)
        codes = np.flatnonzero(counts)
        levels = tuple(column.levels[code] for code in codes.tolist())
        is_whole = np.isin(column.values[self.roles == TEST], codes).all()
        shares = () if is_whole else tuple((counts[codes] / counts.sum()).tolist())
        return Indicators(column.name, levels, tuple(codes.tolist()), shares=shares)
