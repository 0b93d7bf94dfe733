"""Leaving rows out of the fit and putting them back. The table itself never changes."""

import numpy as np

from regviz.analysis.settings import NO_ROWS, Data, RowSet, row_set
from regviz.arrays import Ints
from regviz.data.table import Table


def without(first: Ints, second: Ints) -> RowSet:
    return row_set(np.setdiff1d(first, second, assume_unique=True))


def carried_over(data: Data, table: Table) -> RowSet:
    """The exclusions, if those rows of the table as read again still hold the same numbers."""
    rows, old = data.excluded.rows, data.source
    if not len(rows) or not isinstance(old, Table) or rows[-1] >= table.rows:
        return NO_ROWS
    numeric = [c for c in old.columns if c.kind in ("number", "date") and c.name in table]
    same = (
        np.array_equal(c.values[rows], table[c.name].values[rows], equal_nan=True) for c in numeric
    )
    return data.excluded if all(same) else NO_ROWS
