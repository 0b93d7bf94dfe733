"""What to call a row."""

import re

from regviz.data.table import Column, Table


def naming_column(table: Table) -> Column | None:
    """The first column of words that tell the rows apart, or else the first identifier."""
    words = (
        column
        for column in table.columns
        if column.kind == "text" or (column.kind == "category" and len(column.levels) == table.rows)
    )
    return next(words, None) or next((c for c in table.columns if c.identifier), None)


def row_name(table: Table, row: int) -> str:
    column = naming_column(table)
    if column is None or not (text := column.text(row)):
        return f"row {row + 1:,}"
    if column.kind != "number":
        return text
    if re.fullmatch(r"column_[\d_]+", column.name):
        # The file gave the column no name, as R and pandas do for their row numbers.
        return f"row {row + 1:,}" if column.values[row] == row + 1 else f"ID {text}"
    return f"{column.name} {text}"
