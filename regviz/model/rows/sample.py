"""The rows of a table, sorted into those that train, those that test and those left out."""

import copy
import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from regviz.base.arrays import Floats, Ints, Mask
from regviz.base.errors import RegvizError
from regviz.base.limits import MAX_GROUPS, MAX_TERMS
from regviz.base.memo import Memo, lazy
from regviz.base.tasks import checkpoint
from regviz.data.generators import BLANK, Generator
from regviz.data.sampling import sample_rows
from regviz.data.table import Column, Table, batches
from regviz.data.truth import Truth
from regviz.features.conditions import parse_condition
from regviz.features.formulas import Formula
from regviz.features.indicators import Indicators
from regviz.features.spec import Span
from regviz.model import refusals
from regviz.model.likelihood.box_cox import BoxCox
from regviz.model.likelihood.likelihood import Likelihood
from regviz.model.likelihood.weights import (
    Counts,
    ErrorBars,
    Precisions,
    Weights,
    checked_sigma,
    checked_weights,
    require_kind_of_weights,
)
from regviz.model.losses.catalog import loss_named
from regviz.model.rows import left_out, splits
from regviz.model.rows.categories import combine, crossed_columns, with_references
from regviz.model.rows.derived import with_derived
from regviz.model.rows.filling import Filling, find_gaps
from regviz.model.rows.splits import DROPPED, EXCLUDED, FILTERED, MAX_FOLDS, SUSPECT, TEST
from regviz.model.rows.subjects import Subjects, subjects_of
from regviz.model.rows.used_columns import UsedColumns
from regviz.model.settings import Data

__all__ = ["DROPPED", "EXCLUDED", "FILTERED", "MAX_FOLDS", "SUSPECT", "TEST", "Sample"]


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
        self.crossed = crossed_columns(data)
        if self.crossed:
            table = replace(table, columns=(*table.columns, combine(table, self.crossed)))
        self.table, self.data, self.derived = table, data, derived or {}
        # The truth is that of all the generator's rows, and of its own columns.
        self.truth = None if data.where or data.by or data.sigma or derived else truth
        self.memo, self._spans = Memo(16), dict[str, Span]()
        self._untransformed: Sample | None = None
        self._filled: dict[str, Column] = {}
        self.notes: list[str] = []
        table[data.target]  # A wrong name is refused before anything else.
        if data.target in (*used, data.by, *self.crossed):
            raise RegvizError(f"“{data.target}” is the target, so it cannot be an input as well.")
        self.group_column = table[data.by].as_category() if data.by else None
        self.columns = {name: self._input(table[name]) for name in used}
        self.condition = parse_condition(data.where, table) if data.where else None
        tested = self.condition.inputs if self.condition else ()
        self._used = UsedColumns(data, tuple(self.columns), self.derived, tested)
        self.read = self._used.read
        """These are all the columns that have a part in the fit."""
        self.roles: splits.Roles = np.zeros(table.rows, np.int16)
        self.notes += left_out.by_filter(self.roles, self.condition)
        self.roles[data.withheld.rows] = FILTERED
        self.filtered = int(np.count_nonzero(self.roles == FILTERED))
        gaps = find_gaps(table, self._used.fillable, data.keep_all) if data.fill else {}
        self._leave_out(gaps)
        loss = loss_named(data.loss)
        self.response, sizes = loss.read(table, data, self.roles == 0)
        self._filled[data.target], stated = self.response, self._stated_weights()
        if sizes is not None:
            self.notes += left_out.of_no_weight(self.roles, sizes, f"where “{data.sized_by}” is 0")
        ordered = splits.sort_by_time(self.roles, table, data)
        self.subjects: Subjects | None = subjects_of(table, data, self.roles == 0)
        splits.hold_out(self.roles, table, data, ordered, self.subjects)
        if self.subjects and self.subject_count < 2:
            self.subjects = None
        self.in_order = None if ordered is None else ordered[self.roles[ordered] >= 0]
        """The training rows by time, if they have an order."""
        self.train_count = int(np.count_nonzero(self.roles >= 0))
        self.test_count = int(np.count_nonzero(self.roles == TEST))
        blank = isinstance(data.source, Generator) and data.source.name == BLANK
        if not (self.train_count or blank):
            raise RegvizError(" ".join(["No rows are left to train on.", *self.notes]))
        self.likelihood = loss.assume(self.response, self._weights(stated), sizes, data)
        self.weights = self.likelihood.weights
        self._fill(gaps)
        copies = self.cases if self.deals_copies else None
        whole = self.subjects if self.keeps_subjects_whole else None
        self.fold_count = splits.assign_fold_roles(
            self.roles, table, data, self.in_order, copies, whole
        )
        refusals.check_magnitude(self.span(data.target))
        if data.reference:
            self._put_references_first()

    def powered(self, power: float) -> "Sample":
        """The same rows, in the same roles, with this Box–Cox power of the target."""
        plain = self.untransformed
        if power == 1:
            return plain
        if not math.isfinite(power):
            raise RegvizError(f"The power must be a finite number or best, not {power:g}.")
        plain.require_positive(f"The power {power:g}" if power else "The log", zero=power > 0)
        response = plain.response
        transform = BoxCox.of(plain.span(response.name), power)
        name = transform.name(response.name, plain.derived.get(response.name))
        mean_log = plain.mean_log_response
        likelihood = replace(plain.likelihood, name=name, transform=transform, mean_log=mean_log)
        sample = plain.assuming(likelihood, power=power)
        sample.truth = None
        refusals.check_magnitude(sample.span(name))
        return sample

    def tuned(self, setting: float) -> "Sample":
        """The same rows, in the same roles, with this δ or τ."""
        assert self.likelihood.knob is not None
        likelihood = replace(self.likelihood, setting=setting)
        return self.assuming(likelihood, **{self.likelihood.knob: setting})

    def assuming(self, likelihood: Likelihood, **changes: Any) -> "Sample":
        """Return the same rows under another likelihood, with the `changes` that describe it."""
        # Found before the copy is made, so that every copy shares them.
        _ = self.inputs, self.group_levels
        sample = copy.copy(self)
        sample._untransformed, sample.memo = self.untransformed, Memo(16)
        sample.data, sample.likelihood = replace(self.data, **changes), likelihood
        sample.response, sample.weights = likelihood.response, likelihood.weights
        return sample

    @property
    def untransformed(self) -> "Sample":
        """It stays the same object while the power, δ or τ changes."""
        return self._untransformed or self

    @property
    def target(self) -> Column:
        """What is fitted, for every row. `target_at` is quicker for a few."""
        return self._transformed if self.likelihood.is_transformed else self.response

    @lazy
    def _transformed(self) -> Column:
        return Column(self.likelihood.name, "number", self.target_at(slice(None)))

    def target_at(self, rows: Ints | slice) -> Floats:
        return self.likelihood.transform.transform(self.response.values[rows])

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
        """Over the training observations. NaN if one of them is 0, or there are none."""
        if self._untransformed:
            return self._untransformed.mean_log_response
        if not self.train_count or self.span(self.response.name).low <= 0:
            return np.nan
        logs, counts = np.log(self.response.values[self.training]), self.weights.counts
        return float(np.average(logs, weights=None if counts is None else counts[self.training]))

    @lazy
    def inputs(self) -> dict[str, Span | Indicators]:
        """What a basis needs to know of each used column."""
        numeric = (name for name, column in self.columns.items() if column.kind != "category")
        self._measure([self._column(name) for name in numeric if name not in self._spans])
        return {name: self._describe(column) for name, column in self.columns.items()}

    @lazy
    def sources(self) -> dict[str, Column]:
        """The columns that new rows must have: the used ones, or those that their formulas use."""
        sources = {x: self.columns.get(x) or self._column(x) for x in self._used.sources}
        if self.crossed and self.data.by in sources:
            del sources[self.data.by]
            sources |= {name: self.table[name].as_category() for name in self.crossed}
        return sources

    def _column(self, name: str) -> Column:
        return self._filled.get(name) or self.table[name]

    @lazy
    def source_inputs(self) -> dict[str, Span | Indicators]:
        """As `inputs`, for the `sources`."""
        return {
            name: self.inputs.get(name) or (self._levels(c) if c.levels else self.span(name))
            for name, c in self.sources.items()
        }

    @lazy
    def group_levels(self) -> Indicators | None:
        """The groups that have training rows."""
        if self.group_column is None:
            return None
        levels = self._levels(self.group_column)
        if len(levels.levels) > MAX_GROUPS:
            raise RegvizError(
                f"“{levels.input}” makes {len(levels.levels):,} groups, and the limit is "
                f"{MAX_GROUPS:,}. Group by a column with fewer values."
            )
        return levels

    def seen_pairs(self, first: Indicators, second: Indicators) -> Mask:
        """Return which pairs of levels have training rows, as first × second."""

        def mark() -> Mask:
            one, other = (self.columns[category.input] for category in (first, second))
            cells = np.zeros((len(one.levels), len(other.levels)), bool)
            cells[tuple(c.values[self.training].astype(np.intp) for c in (one, other))] = True
            return cells[np.ix_(first.codes, second.codes)]

        return self.untransformed.memo(("pairs", first.input, second.input), mark)

    @property
    def looks_forward(self) -> bool:
        """Whether each fold is predicted from earlier rows only."""
        return bool(self.data.order) and not self.data.folds

    @lazy
    def subject_count(self) -> int:
        """The number of subjects that have training rows, or 0 if there is no subject."""
        return len(np.unique(self.subjects.codes[self.training])) if self.subjects else 0

    @property
    def keeps_subjects_whole(self) -> bool:
        """Whether resampling takes whole subjects. One with terms of its own needs its own rows."""
        column = self.columns.get(self.data.subject or "")
        return self.subjects is not None and not (column and column.kind == "category")

    @property
    def deals_subjects(self) -> bool:
        """Whether folds are made of whole subjects."""
        return self.keeps_subjects_whole and not (self.data.folds or self.data.order)

    @property
    def deals_copies(self) -> bool:
        """Whether folds are made of single observations, so that a row may be in several."""
        is_dealt_at_random = not (self.data.folds or self.data.order or self.deals_subjects)
        return self.weights.counts is not None and is_dealt_at_random

    @property
    def cases(self) -> int:
        """How many things there are to deal into folds."""
        if self.deals_subjects:
            return self.subject_count
        return int(self.weights.observations) if self.deals_copies else self.train_count

    @lazy
    def training(self) -> Mask:
        return self.roles >= 0

    def some_training_rows(self, most: int) -> Ints:
        rows = np.flatnonzero(self.training)
        return rows[sample_rows(len(rows), most)]

    def values(self, rows: Ints) -> dict[str, Floats]:
        """Return the inputs on these rows, with the terms that mark filled gaps."""
        inputs = {name: column.values[rows] for name, column in self.columns.items()}
        return inputs | self.filling.markers(rows)

    def span(self, name: str) -> Span:
        """The range of a column over the training rows."""
        if self.likelihood.is_transformed and name == self.likelihood.name:
            plain = self.untransformed.span(self.response.name)
            ends = self.likelihood.transform.transform(np.array([plain.low, plain.high]))
            return Span(name, *ends.tolist())
        if name not in self._spans:
            self._measure([self._column(name)])
        return self._spans[name]

    def _measure(self, columns: list[Column]) -> None:
        for batch, values in batches(columns):
            lows = values.min(axis=1, where=self.training, initial=np.inf).tolist()
            highs = values.max(axis=1, where=self.training, initial=-np.inf).tolist()
            for column, low, high in zip(batch, lows, highs, strict=True):
                self._spans[column.name] = Span(column.name, low, high)

    def blocks(self, by_fold: bool, most: int) -> Iterator[tuple[int, Ints]]:
        return splits.in_blocks(self.roles, by_fold, most)

    def _input(self, column: Column) -> Column:
        if self.group_column and column.name == self.group_column.name:
            return self.group_column
        if column.name in self.data.categories:
            return column.as_category()
        if column.kind != "text":
            return column
        if len(column.levels) > MAX_TERMS:
            raise RegvizError(f"“{column.name}” is free text, which would make too many terms.")
        self.notes.append(f"“{column.name}” looks like free text; it is used as a category.")
        return column.as_category()

    def _put_references_first(self) -> None:
        group = self.group_column
        columns = self.columns | ({group.name: group} if group else {})
        of_target = [f"{self.data.target}={text}" for text in self.likelihood.outcomes or ()]
        texts = tuple(text for text in self.data.reference if text not in of_target)
        moved = with_references(columns, texts, self.table, self.training)
        self.columns = {name: moved[name] for name in self.columns}
        self.group_column = group and moved[group.name]

    def _leave_out(self, gaps: Mapping[str, Mask]) -> None:
        data, roles, table = self.data, self.roles, self.table
        made = (*self.derived, data.by if self.crossed else None)
        deciding, needed = self._used.deciding, self._used.needed
        in_file = [table[name] for name in deciding if name not in made]
        others = needed.keys() - self._used.fillable
        if_filled = roles.copy()
        gappy = left_out.for_gaps(roles, table, data, in_file, others if data.fill else needed)
        on_edits = list(left_out.by_hand(roles, data))
        self.notes[:0] = left_out.as_suspect(roles, table, data, set(deciding), gaps)
        self.suspect = int(np.count_nonzero(roles == SUSPECT))
        for name, formula in self.derived.items():
            if gaps.keys().isdisjoint(formula.inputs):
                refusals.check_defined(name, formula, table, data, roles == 0)
        self.dropped, self.fillable_count = int(np.count_nonzero(roles == DROPPED)), 0
        if self.dropped:
            left_out.for_gaps(if_filled, table, data, gappy, others)
            fillable = (roles == DROPPED) & (if_filled == 0)
            self.fillable_count = int(np.count_nonzero(fillable))
            used = dict.fromkeys(filter(None, [self.group_column, *self.columns.values()]))
            categories = [column for column in used if column.kind == "category"]
            # With no gap, it is a formula in the filter that is undefined.
            causes = gappy or [table[name] for name in self._used.tested]
            self.notes.append(left_out.gaps_note(roles, causes, fillable, categories))
        self.notes += on_edits

    def _fill(self, gaps: Mapping[str, Mask]) -> None:
        """Fill the inputs, and compute their formulas again. The `table` keeps its gaps."""
        names = self._used.fillable if self.data.fill else ()
        sources = {name: self.columns.get(name) or self.table[name] for name in names}
        self.filling = Filling(sources, gaps, self.roles, self.weights.counts)
        self._filled |= self.filling.columns
        self.notes += self.filling.notes()
        for name, formula in self.derived.items():
            if not gaps.keys().isdisjoint(formula.inputs):
                inputs = Table(self.table.name, tuple(map(self._column, formula.inputs)))
                whole = with_derived(inputs, {name: formula})
                refusals.check_defined(name, formula, whole, self.data, self.roles >= TEST)
                self._filled[name] = self._input(whole[name])
        self.columns |= {name: c for name, c in self._filled.items() if name in self.columns}

    def _stated_weights(self) -> Floats | None:
        """Check the weights or the error bars, and leave out the rows of weight 0."""
        data, used = self.data, self.roles == 0
        if data.sigma:
            bars = self.table[data.sigma]
            return checked_sigma(bars, self.response, data, used)
        if data.weights is None:
            return None
        values = checked_weights(self.table[data.weights], data, used)
        if data.weights not in self.derived:
            require_kind_of_weights(self.table[data.weights], data, used)
        self.notes += left_out.of_no_weight(self.roles, values)
        return values

    def _weights(self, stated: Floats | None) -> Weights:
        data = self.data
        if data.weighted_by is None or stated is None:
            return Weights(self.training)
        kind = ErrorBars if data.sigma else Counts if data.weights_are == "counts" else Precisions
        return kind(self.training, data.weighted_by, stated)

    def _describe(self, column: Column) -> Span | Indicators:
        checkpoint()
        if column is self.group_column and self.group_levels:
            return self.group_levels
        if column.kind == "category":
            return self._levels(column)
        if self.truth and column.name in self.truth.domains:
            return Span(column.name, *self.truth.domains[column.name])
        if not self.train_count:
            return Span(column.name, 0.0, 1.0)
        return refusals.check_magnitude(self.span(column.name))

    def _levels(self, column: Column) -> Indicators:
        weights = self.weights.of(self.training)
        counts = np.bincount(column.values[self.training].astype(np.intp), weights)
        codes = np.flatnonzero(counts)
        levels = tuple(column.levels[code] for code in codes.tolist())
        is_whole = np.isin(column.values[self.roles == TEST], codes).all()
        shares = () if is_whole else tuple((counts[codes] / counts.sum()).tolist())
        return Indicators(column.name, levels, tuple(codes.tolist()), shares=shares)
