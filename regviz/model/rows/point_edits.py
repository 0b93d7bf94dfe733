"""Points moved, added, deleted and restored by hand. The source table is never changed."""

from dataclasses import replace
from typing import Any

import numpy as np

from regviz.base.arrays import Ints
from regviz.base.errors import RegvizError
from regviz.data.table import Column, Table
from regviz.model.rows.splits import training_codes
from regviz.model.settings import Cells, Data, RowSet, row_set


def apply_point_edits(table: Table, data: Data) -> Table:
    """An added point is a training row of weight 1, with its other cells missing."""
    if any(not 0 <= row < table.rows for row, _ in data.moved):
        raise RegvizError(f"A point that was moved by hand is not among the rows of {table.name}.")
    changes = [*data.moved, *enumerate(data.added, table.rows)]
    named = {name for _, cells in changes for name, _ in cells}

    def rewritten(column: Column) -> Column:
        if column.name not in named and not data.added:
            return column
        values = np.append(column.values, np.full(len(data.added), _filler(column, data)))
        for row, cells in changes:
            values[row] = dict(cells).get(column.name, values[row])
        return replace(column, values=values)

    return replace(table, columns=tuple(map(rewritten, table.columns)))


def move_point(data: Data, total: int, row: int, cells: Cells) -> dict[str, Any]:
    """Return the changes that put a row, one of `total` with those added, at new values."""
    if (index := row - (total - len(data.added))) >= 0:
        cells = tuple((dict(data.added[index]) | dict(cells)).items())
        return {"added": (*data.added[:index], cells, *data.added[index + 1 :])}
    earlier = dict(dict(data.moved).get(row, ()))
    others = [move for move in data.moved if move[0] != row]
    return {"moved": (*others, (row, tuple((earlier | dict(cells)).items())))}


def delete_points(data: Data, total: int, rows: Ints) -> dict[str, Any]:
    """Return the changes that remove points added by hand, and exclude the source's own rows."""
    in_source = total - len(data.added)
    gone = np.union1d(data.excluded.rows, rows)
    added = tuple(cells for row, cells in enumerate(data.added, in_source) if row not in gone)
    return {"added": added, "excluded": row_set(gone[gone < in_source])}


def _filler(column: Column, data: Data) -> float:
    if column.name == data.split and column.levels:
        return next(iter(training_codes(column)), np.nan)
    if column.name == data.folds:
        return float(np.fmin.reduce(column.values))
    return 1.0 if column.name in (data.split, data.weights) else np.nan


def restore_rows(excluded: Ints, rows: Ints) -> RowSet:
    """Return the rows that stay excluded."""
    return row_set(np.setdiff1d(excluded, rows, assume_unique=True))
