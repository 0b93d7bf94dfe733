"""The target and the model that the window opens a new table with. They are a guess."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from regviz.analysis.workspace import Workspace
from regviz.base.arrays import Floats
from regviz.base.errors import RegvizError
from regviz.base.words import counted, listed
from regviz.data.sampling import typical_rows
from regviz.data.subjects import subject_labels
from regviz.data.table import Column, Table
from regviz.model.settings import DEFAULT_FOLDS, Data, Settings
from regviz.workflow.column_traits import (
    Purpose,
    distinct,
    has_few_values,
    holds_counts,
    is_calendar,
    is_yes_or_no,
    may_be_trials,
    purposes,
    words_of,
)
from regviz.workflow.defaults import (
    decides,
    default_inputs,
    mostly_filled,
    rank_correlation,
    split_column,
    varies,
)
from regviz.workflow.in_use import term_count
from regviz.workflow.rules.decisions import find_order
from regviz.workflow.rules.edit import Edit
from regviz.workflow.rules.loss import choose_loss
from regviz.workflow.rules.subject import find_subject

_ROWS_PER_DEGREE = 4
_ROWS_FOR_A_SPLINE = 40
# Points of BIC by which a spline must beat a cubic. Ten is usually called very strong evidence.
_CLEARLY_BETTER = 10
_TARGET_NAMES = ("y", "target", "response", "outcome")
# What people measure in order to explain it. Each set goes before the next, as sales are explained
# by price, and price by size.
_OUTCOMES = (
    {"target", "response", "outcome"},
    {"sales", "demand", "revenue", "profit", "yield", "salary", "wage", "earnings", "charges"}
    | {"tip", "mpg", "strength", "quality", "deaths", "expenditure", "absorbance"},
    {"price", "cost", "rent", "fare"},
)
_EVENT_NAMES = (
    "survived",
    "case",
    "died",
    "dead",
    "default",
    "churn",
    "admit",
    "diagnosis",
    "label",
    "class",
)
_TRIAL_NAMES = ("n", "total", "trials", "tested", "exposed", "attempts")
_ANSWERS = ({"no", "yes"}, {"false", "true"}, {"n", "y"}, {"neg", "pos"}, {"negative", "positive"})
_PURPOSES: tuple[Purpose, ...] = ("measurement", "level", "family", "time", "uncertainty", "label")
_MOST_COMPARED = 50
_PARTLY_EXPLAINED = 0.25


@np.errstate(all="ignore")
def first_model(table: Table, target: str | None = None) -> Settings:
    """Its λ, if it has a penalty, is still to be chosen."""
    successes, trials = (None, None) if target else _successes_and_trials(typical_rows(table))
    target = table[target].name if target else successes or first_target(table)
    inputs = default_inputs(table, target, (), trials)
    bare = Settings(Data(table, "", split=split_column(table), cv=DEFAULT_FOLDS))
    columns = {"target": target, "trials": trials}
    bare = bare.changed(**columns | choose_loss(Edit(bare, columns, "window")))
    settings = bare.changed(inputs=inputs)
    if len(inputs) == 1 and table[inputs[0]].kind != "category":
        sample = typical_rows(table)
        settings = _with_curve(settings, sample, sample[inputs[0]])
    elif term_count(settings) > max(table[target].valid / 2, 2):
        settings = settings.changed(penalty="ridge")
    subject = find_subject(
        Edit(bare.changed(target=""), {"target": target, "inputs": inputs}, "window")
    )
    return settings.changed(**subject, **find_order(Edit(bare, {"inputs": inputs}, "window")))


def guess_note(settings: Settings) -> str:
    """For what `first_model` gave."""
    inputs, target = settings.features.inputs, settings.data.target
    used = listed(inputs) if 0 < len(inputs) < 3 else counted(len(inputs), "input")
    note = f"Predicting “{target}” from {used} is only a first guess. Change it under Data."
    if trials := settings.data.trials:
        note += f" It counts successes out of “{trials}”, so the loss is logistic."
    elif settings.data.loss != Data.loss:
        note += " It is yes or no, so the loss is logistic."
    if settings.penalization.penalty != "none":
        note += " Ridge is on, because there are too few rows for so many inputs."
    if settings.data.order:
        note += " The rows are in time, so folds look forwards."
    if subject := settings.data.subject:
        note += f" “{subject}” is the subject, so its rows are not taken as independent."
    if split := settings.data.split:
        note += f" “{split}” says which rows are held out."
    return note


def suggestion(table: Table) -> dict[str, Any] | None:
    """The columns of `first_model`, by the names of their flags. None if nothing can be fitted."""
    try:
        settings = first_model(table)
    except RegvizError:
        return None
    trials = {"trials": settings.data.trials} if settings.data.trials else {}
    return {"y": settings.data.target, "x": list(settings.features.inputs), **trials}


def _with_curve(settings: Settings, sample: Table, column: Column) -> Settings:
    """The polynomial of least BIC that the rows can support, or a spline if it is much better."""
    rows = int(np.count_nonzero(~np.isnan(column.values + sample[settings.data.target].values)))
    # A date invites a forecast, and a flexible curve makes a wild one.
    top = min(2 if is_calendar(column) else 3, rows // _ROWS_PER_DEGREE, distinct(column) - 2)
    if _has_far_value(column):
        top = 1
    workspace = Workspace()

    def bic(candidate: Settings) -> float:
        try:
            fit = workspace.fit(candidate.changed(source=sample, cv=None, subject=None))
        except RegvizError:
            return math.inf
        if fit.std_errors is None:
            return math.inf
        return -math.inf if (fit.r_squared or 0) > 1 - 1e-14 else fit.criteria[1]

    degrees = range(1, max(top, 1) + 1)
    # A link bends a straight line already.
    cost = 0 if settings.data.loss == Data.loss else _CLEARLY_BETTER
    candidates = (settings.changed(basis="poly", degree=d) for d in degrees)
    best = min(candidates, key=lambda model: bic(model) + cost * (model.features.degree > 1))
    spline = settings.changed(basis="spline")
    has_rows = top == 3 and distinct(column) >= _ROWS_FOR_A_SPLINE
    return spline if has_rows and bic(spline) < bic(best) - _CLEARLY_BETTER else best


def _has_far_value(column: Column) -> bool:
    """One row has over half the leverage on a slope, so a curve would bend to that row alone."""
    squares = (column.values - np.nanmean(column.values)) ** 2
    return bool(np.nanmax(squares) > np.nansum(squares) / 2)


@np.errstate(all="ignore")
def first_target(table: Table, taken: Collection[str] = ()) -> str:
    """Choose among the columns that are not `taken`, unless none of those holds numbers."""
    sample = typical_rows(table)
    numbers = [c for c in sample.columns if c.kind == "number" and c.valid]
    if (outcome := _yes_or_no_target(sample, numbers)) and outcome not in taken:
        return outcome
    if not numbers:
        repeated = (c for c in sample.columns if has_few_values(c) and c.name not in taken)
        if pairs := [c.name for c in repeated if len(c.levels) == 2]:
            return pairs[-1]
        raise RegvizError(f"{table.name} has no column of numbers to fit.")
    taken = {*taken, *subject_labels(table)}
    numbers = [c for c in numbers if c.name not in taken] or numbers
    numbers = [c for c in numbers if mostly_filled(c) and varies(c)] or numbers
    purpose = purposes(sample)
    if _is_a_duration(numbers[-1]):
        purpose[numbers[-1].name] = "measurement"
    return (_by_name(numbers, purpose) or _by_place(numbers, purpose)).name


def _yes_or_no_target(sample: Table, numbers: Sequence[Column]) -> str | None:
    """Most such columns are inputs, so one needs a sign that it is the outcome."""
    few = dict.fromkeys([*sample.columns[:_MOST_COMPARED], *sample.columns[-1:]])
    if not (binary := [c for c in few if is_yes_or_no(sample, c.name)]):
        return None
    binary = [c for c in binary if c.name != split_column(sample)]
    if named := [c for c in binary if c.name.casefold() in (*_TARGET_NAMES, *_EVENT_NAMES)]:
        is_outranked = any(c.name.casefold() in _TARGET_NAMES for c in numbers if c not in named)
        return None if is_outranked else named[-1].name
    if _by_name(numbers, purposes(sample)):
        return None
    first, last = sample.columns[0], sample.columns[-1]
    if first in binary and len(numbers) > 3 and distinct(last) > 2 and decides(last, first):
        return first.name
    is_answer = {level.casefold() for level in last.levels} in _ANSWERS
    return last.name if binary == [last] and is_answer and len(numbers) > 3 else None


def _successes_and_trials(sample: Table) -> tuple[str, str] | tuple[None, None]:
    """Find a column that is named as trials, beside a count that runs from few to most of them."""
    counts = [c for c in sample.columns[:_MOST_COMPARED] if c.valid and holds_counts(c)]
    for trials in (c for c in counts if " ".join(words_of(c.name)) in _TRIAL_NAMES):
        for column in counts:
            shares = column.values / trials.values
            is_beside = abs(sample.columns.index(column) - sample.columns.index(trials)) == 1
            is_wide = np.fmin.reduce(shares) < 0.2 and np.fmax.reduce(shares) > 0.8
            is_first = column is sample.columns[0]
            if is_beside and is_wide and not is_first and may_be_trials(trials, column):
                return column.name, trials.name
    return None, None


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
