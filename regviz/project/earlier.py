"""The conventions of a table that was stored without them, from what its project does hold."""

from pathlib import PureWindowsPath
from typing import Any

from regviz.base.errors import RegvizError
from regviz.data.conventions import ColumnConventions, Conventions, Format
from regviz.data.reading.notes import quote
from regviz.data.reading.options import ReadOptions
from regviz.data.table import Column, Table
from regviz.project.encoding import Malformed, decode

# These quote the notes in stored projects, so they must not follow a change to the reader's words.
_PERCENT, _TIME = "Took the sign beside the numbers for the unit of", "Read times as hours"
_GUESSED_ORDER = "Day and month cannot be told apart in"
_DIGITS = "Read digits as year, month and day in"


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
