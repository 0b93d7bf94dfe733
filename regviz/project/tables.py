"""Tables and sets of rows as a project stores them: a small record, with the cells apart."""

from dataclasses import dataclass, replace
from pathlib import PureWindowsPath
from typing import Any

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.base.errors import RegvizError
from regviz.base.limits import MAX_COLUMNS
from regviz.base.notes import WarningNote, warnings_in
from regviz.data.conventions import ColumnConventions, Conventions, Format
from regviz.data.reading.notes import quote
from regviz.data.reading.options import ReadOptions
from regviz.data.table import Column, Kind, Suspicion, Table
from regviz.model.settings import NO_ROWS, RowSet
from regviz.project.encoding import Malformed, decode
from regviz.project.members import Reader, Writer

# These quote the notes in stored projects, so they must not follow a change to the reader's words.
_PERCENT, _TIME = "Took the sign beside the numbers for the unit of", "Read times as hours"
_GUESSED_ORDER = "Day and month cannot be told apart in"
_DIGITS = "Read digits as year, month and day in"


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


def inferred_conventions(table: Table, document: Any) -> Conventions:
    options = _read_options(table, document)
    columns = ((column.name, _of_column(column, table)) for column in table.columns)
    return options.conventions(
        tuple((name, inferred) for name, inferred in columns if inferred != ColumnConventions())
    )


def _read_options(table: Table, document: Any) -> ReadOptions:
    match document:
        case {"project": {"read_from": {"origin": {"path": str(path)}, "options": options}}} if (
            # A Windows path is split at either kind of slash.
            PureWindowsPath(path).name == table.name
        ):
            pass
        case {"project": {"settings": {"provenance": {"options": options}}}}:
            pass
        case _:
            return ReadOptions()
    try:
        decoded: ReadOptions = decode(options, ReadOptions, {}, where="the reading options")
    except RegvizError as error:
        raise Malformed(str(error).rstrip(".")) from None
    return decoded


def _of_column(column: Column, table: Table) -> ColumnConventions:
    def note(start: str) -> str:
        """The note that starts so and lists the column, perhaps only among “3 more”."""
        text = next((note for note in table.notes if note.startswith(start)), "")
        return text if quote(column.name) in text or " more" in text else ""

    if column.kind == "date":
        guess = note(_GUESSED_ORDER)
        return ColumnConventions(
            day_first="; read day first." in guess if guess else None,
            date_digits=8 if note(_DIGITS) else 0,
        )
    written_as: Format = "plain"
    if column.unit == "%" and note(_PERCENT):
        written_as = "percent"
    elif column.unit == "h" and note(_TIME):
        written_as = "time"
    return ColumnConventions(format=written_as)
