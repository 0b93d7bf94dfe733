"""The model that the window opens a new table with. It is a guess, and says so."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from regviz.analysis.workspace import Workspace
from regviz.base.errors import RegvizError
from regviz.base.words import counted, listed
from regviz.data.sampling import sampled
from regviz.data.table import Column, Table
from regviz.model.fit import FittedModel
from regviz.model.settings import DEFAULT_FOLDS, Data, Settings
from regviz.workflow.column_purposes import Purpose, distinct, is_calendar, purposes, words_of
from regviz.workflow.column_traits import column_traits
from regviz.workflow.defaults import TARGET_NAMES, mostly_filled, split_column
from regviz.workflow.edits import term_count
from regviz.workflow.unasked import in_time

_SAMPLED_ROWS = 2000
_SAMPLED_CELLS = 4_000_000
_TARGETS: tuple[Purpose, ...] = ("measurement", "level", "family", "time", "uncertainty", "label")
# A category with more levels would fill the first picture with its indicators.
_MOST_LEVELS, _MOST_LEVELS_ALONE = 12, 50
_NEARLY_THE_SAME = 0.995
_ROWS_PER_DEGREE = 4
_ROWS_FOR_A_SPLINE = 40
# Points of BIC by which a spline must beat a cubic. Ten is usually called very strong evidence.
_CLEARLY_BETTER = 10
_MOST_COMPARED = 50


@np.errstate(all="ignore")
def first_model(table: Table) -> Settings:
    """Its λ, if it has a penalty, is still to be chosen."""
    sample = _sample_of(table)
    purpose = purposes(sample)
    target, split = _target(sample, purpose), split_column(table)
    others = [c for c in sample.columns if c.name not in (target.name, split)]
    inputs = _inputs(target, [c for c in others if _varies(c, table)], purpose)
    inputs = _with_enough_rows(target, inputs)
    settings = Settings(Data(table, target.name, split=split, folds=DEFAULT_FOLDS))
    settings = settings.changed(inputs=tuple(column.name for column in inputs))
    if len(inputs) == 1 and inputs[0].kind != "category":
        settings = _with_curve(settings, sample, inputs[0])
    elif term_count(settings) > max(table[target.name].valid / 2, 2):
        settings = settings.changed(penalty="ridge")
    traits = column_traits(Table(table.name, tuple(inputs)))
    return settings.changed(**in_time(settings.changed(inputs=()), settings, traits))


@np.errstate(all="ignore")
def first_target(table: Table, taken: Collection[str]) -> str:
    """For when other columns have been given their parts already."""
    sample = _sample_of(table)
    free = tuple(c for c in sample.columns if c.name not in taken)
    has_numbers = any(c.kind == "number" and c.valid for c in free)
    return _target(Table(table.name, free) if has_numbers else sample, purposes(sample)).name


def guess_note(settings: Settings) -> str:
    """For what `first_model` gave."""
    inputs, target = settings.features.inputs, settings.data.target
    used = listed(inputs) if 0 < len(inputs) < 3 else counted(len(inputs), "input")
    note = f"Predicting “{target}” from {used} is only a first guess. Change it under Data."
    if settings.penalization.penalty != "none":
        note += " Ridge is on, because there are too few rows for so many inputs."
    if settings.data.order:
        held = f", and the last {settings.data.test_last:.0%} are held out"
        note += (
            f" The rows are in time, so folds look forwards{held * bool(settings.data.test_last)}."
        )
    return note


def suggestion(table: Table) -> dict[str, Any] | None:
    """The columns of `first_model`, by the names of their flags. None if nothing can be fitted."""
    try:
        settings = first_model(table)
    except RegvizError:
        return None
    return {"y": settings.data.target, "x": list(settings.features.inputs)}


def _sample_of(table: Table) -> Table:
    return sampled(table, min(_SAMPLED_ROWS, _SAMPLED_CELLS // max(len(table.columns), 1)))


def _target(table: Table, purpose: dict[str, Purpose]) -> Column:
    """Tables put the target last or first, apart from their years, errors and labels."""
    numbers = [c for c in table.columns if c.kind == "number" and c.valid]
    if not numbers:
        raise RegvizError(f"{table.name} has no column of numbers to fit.")
    numbers = [c for c in numbers if mostly_filled(c) and _spread(c)] or numbers
    if named := [c for c in numbers if c.name.casefold() in TARGET_NAMES]:
        return named[-1]
    best = min((purpose[c.name] for c in numbers), key=_TARGETS.index)
    likely = [c for c in numbers if purpose[c.name] == best]
    if likely[-1] is numbers[-1] or best != "measurement":
        return likely[-1]
    ends_in_sd = purpose[numbers[-1].name] == "uncertainty" and likely[-1] is numbers[-2]
    if ends_in_sd and "time" not in purpose.values():
        # A last column of SDs belongs to the column that it names, or else to the one before it.
        words = set(words_of(numbers[-1].name))
        return likely[0] if words.intersection(words_of(likely[0].name)) else likely[-1]

    def predictability(column: Column) -> float:
        others = (c for c in likely[:_MOST_COMPARED] if c is not column)
        return round(max((_correlation(column, c) for c in others), default=0), 6)

    return max(likely[0], likely[-1], key=predictability)


def _inputs(target: Column, others: Sequence[Column], purpose: dict[str, Purpose]) -> list[Column]:
    """In the file's order."""
    others = [c for c in others if c.kind != "text" and mostly_filled(c)]
    others = [c for c in others if len(c.levels) <= _MOST_LEVELS_ALONE]
    times = [c for c in others if purpose.get(c.name) == "time"]
    clock = max(times, key=distinct, default=None)
    is_series = clock is not None and distinct(clock) > clock.valid / 2
    useful = [
        c
        for c in others
        if purpose.get(c.name) not in ("label", "uncertainty")
        and len(c.levels) <= _MOST_LEVELS
        and (c in times or not _restates(c, target, is_series))
    ]
    if clock and all(c in times or c.kind == "category" for c in useful):
        return [c for c in useful if c is clock or c not in times]
    return (
        [c for c in useful if c.kind != "date"] or [c for c in others if not c.identifier] or others
    )


def _with_enough_rows(target: Column, inputs: list[Column]) -> list[Column]:
    """Without those whose gaps, added to the gaps of fuller ones, would cost half the rows."""
    complete, kept = ~np.isnan(target.values), set()
    for column in sorted(inputs, key=lambda column: column.missing):
        remaining = complete & ~np.isnan(column.values)
        if 2 * np.count_nonzero(remaining) >= target.valid:
            complete = remaining
            kept.add(column.name)
    return [column for column in inputs if column.name in kept]


def _restates(column: Column, target: Column, is_series: bool) -> bool:
    """Such as logwage for wage, or a series with its seasons removed."""
    if column.kind != "number":
        return False
    shorter, longer = sorted(("".join(words_of(c.name)) for c in (column, target)), key=len)
    alike = len(shorter) > 2 and shorter != longer and shorter in longer
    gap = np.abs(column.values - target.values)
    is_copy = is_series and not (gap > np.nanstd(target.values) / 4).any()
    return (alike or is_copy) and _correlation(column, target) > _NEARLY_THE_SAME


def _with_curve(settings: Settings, sample: Table, column: Column) -> Settings:
    """The polynomial of least BIC that the rows can support, or a spline if it is much better."""
    rows = int(np.count_nonzero(~np.isnan(column.values + sample[settings.data.target].values)))
    # A date invites a forecast, and a flexible curve makes a wild one.
    top = min(2 if is_calendar(column) else 3, rows // _ROWS_PER_DEGREE, distinct(column) - 2)
    if _has_far_value(column):
        top = 1
    workspace = Workspace()

    def fitted(candidate: Settings) -> FittedModel:
        return workspace.fit(candidate.changed(source=sample, folds=None))

    def bic(candidate: Settings) -> float:
        try:
            fit = fitted(candidate)
        except RegvizError:
            return math.inf
        if fit.std_errors is None:
            return math.inf
        return -math.inf if (fit.r_squared or 0) > 1 - 1e-14 else fit.criteria[1]

    degrees = range(1, max(top, 1) + 1)
    best = min((settings.changed(basis="poly", degree=d) for d in degrees), key=bic)
    spline = settings.changed(basis="spline")
    has_rows = top == 3 and distinct(column) >= _ROWS_FOR_A_SPLINE
    return spline if has_rows and bic(spline) < bic(best) - _CLEARLY_BETTER else best


def _has_far_value(column: Column) -> bool:
    """One row has over half the leverage on a slope, so a curve would bend to that row alone."""
    squares = (column.values - np.nanmean(column.values)) ** 2
    return bool(np.nanmax(squares) > np.nansum(squares) / 2)


def _spread(column: Column) -> bool:
    return bool(column.valid and np.nanmin(column.values) < np.nanmax(column.values))


def _varies(column: Column, whole: Table) -> bool:
    """A rare value may be missing from the sample."""
    return _spread(column) or _spread(whole[column.name])


def _correlation(first: Column, second: Column) -> float:
    """The size of Spearman's, which no increasing transform changes."""
    both = ~(np.isnan(first.values) | np.isnan(second.values))
    ranks = [np.unique(c.values[both], return_inverse=True)[1] for c in (first, second)]
    return abs(float(np.corrcoef(ranks[0], ranks[1])[0, 1])) if all(r.any() for r in ranks) else 0.0
