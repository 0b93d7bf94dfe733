"""Columns that stand side by side, stacked into one; and the way back."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.base.errors import RegvizError
from regviz.base.limits import require_memory
from regviz.base.words import listed
from regviz.data.sampling import sample_rows
from regviz.data.table import Column, Table

VALUE, COLUMN = "value", "column"
_NUMBERED = re.compile(r"(.*?)[\W_]*(?:\d+|(?<=[\W_])[a-f])\)?")
_COMPARED_ROWS = 2000
# Replicates differ from each other by at most this share of the variance of all their values.
_MOST_WITHIN_ROWS = 0.25


def stacked(table: Table, names: Sequence[str]) -> Table:
    """Return the table with a row for each cell of these columns, in reading order."""
    if not names:
        return table
    columns, count = [table[name] for name in names], len(names)
    others = [column for column in table.columns if column.name not in names]
    _require_stackable(columns, others)
    size = 8.0 * table.rows * count * (len(others) + 2)
    require_memory(size, "The stacked table", "Stack fewer columns.")
    unit = next((column.unit for column in columns if column.unit), None)
    added = (
        Column(COLUMN, "category", np.tile(np.arange(float(count)), table.rows), tuple(names)),
        Column(VALUE, "number", np.column_stack([c.values for c in columns]).ravel(), unit=unit),
    )
    table = _replaced(table, names, added, [VALUE], lambda values: values.repeat(count))
    return _renumbered(table, lambda rows: (count * rows[:, None] + np.arange(count)).ravel())


def unstacked(table: Table, names: Sequence[str]) -> Table:
    """Return the table from which `stacked` made this one."""
    if not names:
        return table
    value, count = table[VALUE], len(names)
    added = [replace(value, name=x, values=value.values[k::count]) for k, x in enumerate(names)]
    table = _replaced(table, (VALUE, COLUMN), added, names, lambda values: values[::count])
    return _renumbered(table, lambda rows: np.unique(rows // count))


def _require_stackable(columns: Sequence[Column], others: Sequence[Column]) -> None:
    if wrong := [c.name for c in columns if c.valid and c.kind != "number"]:
        raise RegvizError(f"Only columns of numbers can be stacked. Leave out {listed(wrong)}.")
    if len(units := sorted({c.unit for c in columns if c.unit})) > 1:
        raise RegvizError(f"Columns in {listed(units)} cannot be stacked. Give them one unit.")
    if taken := [c.name for c in others if c.name in (VALUE, COLUMN)]:
        raise RegvizError(
            f"Stacking makes the columns “{VALUE}” and “{COLUMN}”, and the table already has "
            f"{listed(taken)}. Rename that in the file."
        )


def _replaced(
    table: Table,
    gone: Sequence[str],
    added: Sequence[Column],
    heirs: Sequence[str],
    resized: Callable[[Floats], Floats],
) -> Table:
    """Put the `added` columns in place of those that are `gone`.

    What reading found out about those that are gone now holds for the `heirs`.
    """

    def renamed(names: Sequence[str]) -> tuple[str, ...]:
        return tuple(
            dict.fromkeys(x for name in names for x in (heirs if name in gone else [name]))
        )

    kept = [c for c in table.columns if c.name not in gone]
    columns = [replace(c, values=resized(c.values), written=()) for c in kept]
    first = min(table.names.index(name) for name in gone if name in table)
    columns[first:first] = added
    read_as = table.conventions
    formats = [(c.name, read_as.of(c.name)) for c in kept]
    formats += [(name, read_as.of(gone[0])) for name in heirs]
    suspicions = (
        replace(s, codes=tuple({(x, code): 0 for name, code in s.codes for x in renamed([name])}))
        for s in table.suspicions
    )
    return replace(
        table,
        columns=tuple(columns),
        suspicions=tuple(suspicions),
        doubted=tuple((note, renamed(names)) for note, names in table.doubted),
        doubts=tuple(replace(doubt, columns=renamed(doubt.columns)) for doubt in table.doubts),
        conventions=replace(read_as, columns=tuple(formats)),
    )


def _renumbered(table: Table, moved: Callable[[Ints], Ints]) -> Table:
    return replace(
        table, suspicions=tuple(replace(s, rows=moved(s.rows)) for s in table.suspicions)
    )


def find_replicates(table: Table) -> tuple[str, ...]:
    """Return the first columns that are named alike, as Y1 and Y2, and agree in each row."""
    families, rows = defaultdict(list), sample_rows(table.rows, _COMPARED_ROWS)
    for column in table.columns:
        if column.kind == "number" and column.valid and not column.identifier:
            match = _NUMBERED.fullmatch(name := column.name.casefold())
            families[match[1] if match else name, column.unit].append(column)
    for family in (family for family in families.values() if len(family) > 1):
        cells = np.array([column.values[rows] for column in family])
        cells = cells[:, np.isfinite(cells).sum(axis=0) > 1]
        with np.errstate(all="ignore"):
            if cells.shape[1] > 2:
                within = np.nanvar(cells, axis=0, ddof=1).mean()
                if 0 < within < _MOST_WITHIN_ROWS * np.nanvar(cells):
                    return tuple(column.name for column in family)
    return ()
