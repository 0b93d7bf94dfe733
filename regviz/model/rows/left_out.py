"""The reasons for which a row takes no part in a fit. Each changes the `roles` in place."""

from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np

from regviz.base.arrays import Floats, Mask
from regviz.base.notes import Remedy, WarningNote
from regviz.base.words import counted, listed
from regviz.data.table import Column, Table, marker_text
from regviz.features.conditions import FALSE, TRUE, UNKNOWN, Condition
from regviz.model.refusals import excluding
from regviz.model.rows.splits import (
    DROPPED,
    EXCLUDED,
    FILTERED,
    SUSPECT,
    Roles,
    marked_for_training,
)
from regviz.model.settings import Data

_MOST_CODES = 4
# Gaps that could be filled are worth a warning once this share of the rows is dropped.
_MANY_DROPPED = 0.2
_NOTHING_ON_THEM = "so the fit says nothing about such rows."


def by_filter(roles: Roles, condition: Condition | None) -> list[str]:
    """A row is dropped if the outcome is unknown for it."""
    if condition is None:
        return []
    truths = condition.evaluate()
    roles[truths == FALSE], roles[truths == UNKNOWN] = FILTERED, DROPPED
    kept = int(np.count_nonzero(truths == TRUE))
    return [*condition.notes, f"The filter keeps {kept:,} of {counted(len(roles), 'row')}."]


def for_gaps(
    roles: Roles, table: Table, data: Data, columns: Sequence[Column], needed: Collection[str]
) -> list[Column]:
    """Returns the columns whose gaps matter.

    One that is not `needed` is the filter's, and matters only where it left the outcome unknown.
    """
    kept, undecided, gappy = roles != FILTERED, roles == DROPPED, []
    for column in (column for column in columns if column.missing):
        missing = np.isnan(column.values) & (kept if column.name in needed else undecided)
        if column.name == data.folds and data.split:
            missing &= marked_for_training(table[data.split])
        if missing.any():
            roles[missing] = DROPPED
            gappy.append(column)
    return gappy


def gaps_note(
    roles: Roles, columns: Sequence[Column], fillable: Mask, categories: Iterable[Column]
) -> str:
    """Warn if the dropped rows are many, or hold every row of a level of one of the `categories`.

    The `fillable` rows are those that filling would keep.
    """
    is_dropped, names = roles == DROPPED, listed([column.name for column in columns])
    dropped, rows = int(np.count_nonzero(is_dropped)), int(np.count_nonzero(roles != FILTERED))
    note = f"Left out {counted(dropped, 'row')} with a missing value in {names}."
    saved, causes = int(np.count_nonzero(fillable)), []
    if 2 * dropped > rows or (saved > 1 and dropped > _MANY_DROPPED * rows):
        share = "most" if 2 * dropped > rows else f"{dropped / rows:.0%}"
        causes.append(f"That is {share} of the table, and the rest may not be typical of it.")
        if len(columns) > 1 or not saved:
            causes.append(f"“{max(columns, key=lambda c: c.missing).name}” has the most gaps.")
    named, unnamed = [], []
    for column in categories:
        codes = np.setdiff1d(column.values[is_dropped], column.values[roles == 0])
        if lost := [column.levels[int(code)] for code in codes[~np.isnan(codes)]]:
            levels = listed(lost).replace("” and ", "” or ")
            named.append(f"No row is left whose “{column.name}” is {levels}, {_NOTHING_ON_THEM}")
            unnamed.append(f"A level of “{column.name}” has no row left, {_NOTHING_ON_THEM}")
    if not (causes or named):
        return note
    advice = [f"Filling the gaps in inputs keeps {saved:,} of them (--fill)."] if saved else []
    text, shared = (" ".join([note, *causes, *words, *advice]) for words in (named, unnamed))
    return WarningNote(text, Remedy("Fill the gaps", {"fill": True}) if saved else None, shared)


def by_hand(roles: Roles, data: Data) -> Iterator[str]:
    excluded = data.excluded.rows
    roles[excluded[roles[excluded] != FILTERED]] = EXCLUDED
    edits = (("moved", data.moved), ("added", data.added))
    if done := [f"{verb} {counted(len(points), 'point')}" for verb, points in edits if points]:
        yield f"You have {' and '.join(done)} by hand."
    if data.excluded:
        yield f"Left out {counted(len(excluded), 'row')} that you excluded."


def as_suspect(
    roles: Roles, table: Table, data: Data, read: set[str], filled: Collection[str]
) -> list[str]:
    """Leave out rows of totals, and rows with a code for a missing value in a column that is read.

    In a `filled` column, a code that is certain is filled like any other gap.
    """
    notes: list[str] = []
    for suspicion in (s for s in table.suspicions if s.concerns(read)):
        used = read.difference(filled) if suspicion.certain and not data.keep_all else read
        rows = suspicion.rows_for(table, used)
        rows = rows[roles[rows] == 0]
        # A filter that keeps nothing but totals has asked for them.
        if not 0 < len(rows) < np.count_nonzero(roles == 0):
            continue
        count = counted(len(rows), "row")
        codes = [(x, code) for x, code in suspicion.codes if x in used]
        codes = [(x, code) for x, code in codes if code in table[x].values[rows]]
        shown = ", ".join(f"{marker_text(code)} in “{name}”" for name, code in codes[:_MOST_CODES])
        what = f"a code for a missing value ({shown})" if codes else "totals of other rows"
        first = f"{'It is' if len(rows) == 1 else 'The first is'} row {rows[0] + 1:,}"
        if data.keep_all:
            notes.append(f"The fit keeps {count} that may hold {what}.")
        elif suspicion.certain:
            roles[rows] = SUSPECT
            notes.append(
                f"Left out {count} with {what}. {first}. Such rows can be kept (--keep-all)."
            )
        else:
            text = f"{count} may hold {what}. {first}. If so, leave such rows out of the fit."
            notes.append(WarningNote(text, excluding(rows, data)))
    return notes


def of_no_weight(roles: Roles, weights: Floats, why: str = "of weight 0") -> Iterator[str]:
    if (idle := (weights == 0) & (roles == 0)).any():
        roles[idle] = EXCLUDED
        yield f"Left out {counted(int(idle.sum()), 'row')} {why}."
