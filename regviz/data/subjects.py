"""Which columns seem to say what subject each row was measured on."""

import re

import numpy as np

from regviz.base.arrays import Floats
from regviz.data.table import Column, Table

FEWEST_SUBJECTS = 5

_UNITS = "subject|subj|patient|participant|person|individual|respondent|volunteer|donor"
_UNITS += "|student|worker|employee|athlete|infant|animal|mouse|rat|chick"
_SUBJECT = re.compile(rf"({_UNITS}) ?(id|no|nr|num|number|code|name)?|(.* )?id")
_WORD_OF_SUBJECT = re.compile(f"{_UNITS}|id")
_TIME_OR_DOSE = re.compile(
    r"\b(t|time|timepoint|second|minute|hour|day|week|month|quarter|year|yr|date|age|visit|wave"
    r"|session|dose|dosage|conc|concentration|dilution)s?\b"
)
_NOT_SUBJECTS = {"fold", "folds"}
_MOST_COLUMNS, _MOST_VALUES, _MOST_ROWS = 30, 30, 5000
# Some rows may be missing, so only this share of the pairs of a subject and a time must be alike.
_COMPLETE = 0.8
# Fewer numbers that count up from 1 may be the levels of a treatment.
_FEWEST_NUMBERED = 8


def subject_columns(table: Table) -> tuple[str, ...]:
    """Return the columns that may be the subject, with those whose name says so first."""
    named = [c for c in table.columns if _is_named(c) and _repeats(c)]
    first = table.columns[:_MOST_COLUMNS]
    times = [c for c in first if _is_time_or_dose(c)]
    crossed = (c for c in first if c not in named and _runs_through_times(c, first, times))
    return tuple(column.name for column in (*named, *crossed))


def subject_labels(table: Table) -> set[str]:
    """Return the columns that only number or name subjects, and so explain nothing."""

    def is_label(column: Column) -> bool:
        if _is_named(column):
            return True
        if column.kind != "number":
            return any(_is_nested_in(column, other) for other in table.columns[:_MOST_COLUMNS])
        numbers = np.unique(column.values[~np.isnan(column.values)])
        return numbers[0] == 1 and numbers[-1] == len(numbers) >= _FEWEST_NUMBERED

    return {name for name in subject_columns(table) if is_label(table[name])}


def may_label_rows(column: Column) -> bool:
    """Return whether it holds words or whole numbers, which are no times and no doses."""
    if _is_time_or_dose(column) or _spaced(column.name) in _NOT_SUBJECTS:
        return False
    return column.kind != "number" or not (column.values[:_MOST_ROWS] % 1 > 0).any()


def _spaced(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def _is_named(column: Column) -> bool:
    # The first test spares the others for nearly all of thousands of columns.
    if not _WORD_OF_SUBJECT.search(column.name.casefold()):
        return False
    return bool(_SUBJECT.fullmatch(_spaced(column.name))) and may_label_rows(column)


def _is_time_or_dose(column: Column) -> bool:
    return column.kind == "date" or bool(_TIME_OR_DOSE.search(_spaced(column.name)))


def _repeats(column: Column) -> bool:
    counts = np.unique(column.values[~np.isnan(column.values)], return_counts=True)[1]
    return bool(np.count_nonzero(counts > 1) >= FEWEST_SUBJECTS)


def _is_nested_in(column: Column, other: Column) -> bool:
    """Return whether each value has one level of a coarser category, as a plant has a treatment."""
    if other.kind != "category" or not 1 < len(other.levels) <= len(column.levels) / 2:
        return False
    pairs = column.values * len(other.levels) + other.values
    pairs = np.unique(pairs[~np.isnan(pairs)])
    return bool(len(pairs) and np.diff(pairs // len(other.levels)).all())


def _runs_through_times(column: Column, others: tuple[Column, ...], named: list[Column]) -> bool:
    """Two columns of plain numbers that cross are a grid of inputs, so one must be named a time."""
    times = [
        other
        for other in others
        if other is not column and (other in named or (column.levels and other.kind == "number"))
    ]
    if not (times and may_label_rows(column)):
        return False
    # Whole subjects are looked at, since a sample of rows would leave gaps in each.
    head = column.values[:_MOST_ROWS]
    some = np.unique(head[~np.isnan(head)])[:_MOST_VALUES]
    if len(some) < FEWEST_SUBJECTS:
        return False
    rows = np.flatnonzero(column.values <= some[-1])[:_MOST_ROWS]
    return any(
        _are_crossed(column.values[rows], other.values[rows], 2 if other in named else 3)
        for other in times
    )


def _are_crossed(subjects: Floats, times: Floats, fewest_times: int) -> bool:
    known = ~np.isnan(times)
    (each, i), (when, j) = (np.unique(v[known], return_inverse=True) for v in (subjects, times))
    cells = len(each) * len(when)
    if len(each) < FEWEST_SUBJECTS or len(when) < fewest_times or _COMPLETE * cells > len(i):
        return False
    return bool(np.bincount(np.bincount(i * len(when) + j))[1:].max() >= _COMPLETE * cells)
