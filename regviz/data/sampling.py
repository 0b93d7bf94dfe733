"""A few rows that stand for a whole table."""

from dataclasses import replace

import numpy as np

from regviz.base.arrays import Ints
from regviz.data.table import Table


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
