"""Random numbers and samples of rows that are the same in every run."""

from dataclasses import replace

import numpy as np

from regviz.base.arrays import Ints
from regviz.data.table import Column, Table

_TYPICAL_ROWS, _TYPICAL_CELLS = 2000, 4_000_000


def sample_rows(rows: int, most: int) -> Ints:
    """In order, and always the same. They are random, because even steps could miss a cycle."""
    if rows <= most:
        return np.arange(rows)
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def sampled(table: Table, most: int) -> Table:
    if table.rows <= most:
        return table
    rows = sample_rows(table.rows, most)
    return Table(
        table.name, tuple(replace(c, values=c.values[rows], written=()) for c in table.columns)
    )


def typical_rows(table: Table) -> Table:
    """Return a sample of the table, with gaps in place of totals and missing-value codes."""
    most = min(_TYPICAL_ROWS, _TYPICAL_CELLS // max(len(table.columns), 1))
    rows, certain = sample_rows(table.rows, most), [s for s in table.suspicions if s.certain]
    for totals in (s for s in certain if not s.codes):
        rows = np.setdiff1d(rows, totals.rows)
    if len(rows) == table.rows and not certain:
        return table
    codes = [code for suspicion in certain for code in suspicion.codes]

    def cleaned(column: Column) -> Column:
        values = column.values[rows]
        for code in (code for name, code in codes if name == column.name):
            values[values == code] = np.nan
        return replace(column, values=values, written=())

    return Table(table.name, tuple(map(cleaned, table.columns)))


def stream(*key: int) -> np.random.RandomState:
    """An independent stream for each key, except that (1, 0) and (1, 0, 0) are the same as (1,).

    NumPy promises to keep the draws of `RandomState` and of PCG64, but not those of `Generator`.
    """
    return np.random.RandomState(np.random.PCG64(key))
