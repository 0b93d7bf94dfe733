"""The reasons for which a row takes no part in a fit. Each changes the `roles` in place."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.notes import WarningNote
from regviz.base.words import counted, listed
from regviz.data.table import Column, Table
from regviz.features.conditions import FALSE, TRUE, UNKNOWN, Condition
from regviz.model.rows.splits import DROPPED, EXCLUDED, FILTERED, Roles, marked_for_training
from regviz.model.settings import Data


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
        if column.name == data.fold_column and data.split:
            missing &= marked_for_training(table[data.split])
        if missing.any():
            roles[missing] = DROPPED
            gappy.append(column)
    return gappy


def gaps_note(dropped: int, rows: int, columns: Sequence[Column]) -> str:
    names = listed([column.name for column in columns])
    note = f"Left out {counted(dropped, 'row')} with a missing value in {names}."
    if 2 * dropped <= rows:
        return note
    emptiest = max(columns, key=lambda column: column.missing).name
    return WarningNote(
        f"{note} That is most of the table, and the rest may not be typical of it. "
        f"“{emptiest}” has the most gaps."
    )


def by_hand(roles: Roles, data: Data) -> Iterator[str]:
    excluded = data.excluded.rows
    roles[excluded[roles[excluded] != FILTERED]] = EXCLUDED
    edits = (("moved", data.moved), ("added", data.added))
    if done := [f"{verb} {counted(len(points), 'point')}" for verb, points in edits if points]:
        yield f"You have {' and '.join(done)} by hand."
    if data.excluded:
        yield f"Left out {counted(len(excluded), 'row')} that you excluded."


def of_no_weight(roles: Roles, weights: Floats | None) -> Iterator[str]:
    if weights is not None and (idle := (weights == 0) & (roles == 0)).any():
        roles[idle] = EXCLUDED
        yield f"Left out {counted(int(idle.sum()), 'row')} of weight 0."
