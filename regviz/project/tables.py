"""Tables and sets of rows as a project stores them: a small record, with the cells apart."""

from dataclasses import dataclass, replace

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.base.limits import MAX_COLUMNS
from regviz.base.notes import WarningNote, warnings_in
from regviz.data.conventions import Conventions
from regviz.data.table import Column, Kind, Suspicion, Table
from regviz.model.settings import NO_ROWS, RowSet
from regviz.project.earlier import inferred_conventions
from regviz.project.encoding import Malformed
from regviz.project.members import Reader, Writer


@dataclass(frozen=True)
class StoredColumn:
    """`values` and `levels` name members of the archive."""

    name: str
    kind: Kind
    values: str
    levels: str | None = None
    unit: str | None = None
    identifier: bool = False


@dataclass(frozen=True)
class StoredSuspicion:
    note: str
    rows: str
    codes: tuple[tuple[str, float], ...] = ()
    certain: bool = True


@dataclass(frozen=True)
class StoredTable:
    """`warnings` repeats those of the `notes` that are warnings."""

    name: str
    columns: tuple[StoredColumn, ...]
    notes: tuple[str, ...] = ()
    suspicions: tuple[StoredSuspicion, ...] = ()
    warnings: tuple[str, ...] = ()
    doubted: tuple[tuple[str, tuple[str, ...]], ...] = ()
    conventions: Conventions | None = None


def store_table(table: Table, writer: Writer) -> StoredTable:
    columns = tuple(
        StoredColumn(
            c.name,
            c.kind,
            writer.add(c.values, "f64"),
            writer.add(c.levels, "jsonl") if len(c.levels) else None,
            c.unit,
            c.identifier,
        )
        for c in table.columns
    )
    suspicions = tuple(
        StoredSuspicion(s.note, writer.add(s.rows, "i64"), s.codes, s.certain)
        for s in table.suspicions
    )
    warnings = tuple(warnings_in(table.notes))
    return StoredTable(
        table.name, columns, table.notes, suspicions, warnings, table.doubted, table.conventions
    )


def restore_table(stored: StoredTable, reader: Reader) -> Table:
    if not 1 <= len(stored.columns) <= MAX_COLUMNS:
        raise Malformed(f"a table must have from 1 to {MAX_COLUMNS:,} columns")
    columns = tuple(_column(column, reader) for column in stored.columns)
    if len({len(c.values) for c in columns}) > 1 or len({c.name for c in columns}) < len(columns):
        raise Malformed("its columns differ in length or share a name")
    suspicions = tuple(
        Suspicion(s.note, _rows(s.rows, reader), s.codes, s.certain) for s in stored.suspicions
    )
    if any(s.rows.max(initial=-1) >= len(columns[0].values) for s in suspicions):
        raise Malformed("it suspects a row that is not there")
    warnings = set(stored.warnings)
    notes = tuple(WarningNote(note) if note in warnings else note for note in stored.notes)
    table = Table(stored.name, columns, notes, suspicions, stored.doubted)
    conventions = stored.conventions or inferred_conventions(table, reader.document("project.json"))
    return replace(table, conventions=conventions)


def store_rows(rows: RowSet, writer: Writer) -> str | None:
    return writer.add(rows.rows, "i64") if len(rows) else None


def restore_rows(name: str | None, reader: Reader) -> RowSet:
    rows = NO_ROWS.rows if name is None else _rows(name, reader)
    if (rows[1:] <= rows[:-1]).any():
        raise Malformed("a list of rows is out of order")
    return RowSet(rows) if len(rows) else NO_ROWS


def _column(stored: StoredColumn, reader: Reader) -> Column:
    values = reader.array(stored.values, "f64")
    levels = () if stored.levels is None else reader.words(stored.levels, stored.kind == "text")
    if stored.kind in ("category", "text") and not _are_codes(values, len(levels)):
        raise Malformed(f"“{stored.name}” has cells that are none of its levels")
    return Column(stored.name, stored.kind, values, levels, stored.unit, stored.identifier)


def _are_codes(values: Floats, levels: int) -> bool:
    return not ((values < 0) | (values >= levels) | (np.floor(values) < values)).any()


def _rows(name: str, reader: Reader) -> Ints:
    rows = reader.array(name, "i64")
    if (rows < 0).any():
        raise Malformed("a row has a negative number")
    return rows.astype(np.intp, copy=False)
