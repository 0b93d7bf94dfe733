"""What to call a row."""

import re

from regviz.data.table import Column, Table


def naming_column(table: Table) -> Column | None:
    """Return the first column of words that tell the rows apart, or else the first identifier.

    It is for the text under the pointer, which is never exported.
    """
    words = (
        column
        for column in table.columns
        if column.kind == "text" or (column.kind == "category" and len(column.levels) == table.rows)
    )
    return next(words, None) or next((c for c in table.columns if c.identifier), None)


def label_choices(table: Table) -> list[tuple[str | None, str]]:
    """Return the ways to name rows that the window offers, each with its text."""
    names = (c.name for c in table.columns if c.kind in ("text", "category") or c.identifier)
    return [(None, "row numbers"), *((name, name) for name in names)]


def row_name(table: Table, row: int, label: str | None) -> str:
    """Return the row's cell in the column `label`, or else its number."""
    if label is None or label not in table or not (text := table[label].text(row)):
        return f"row {row + 1:,}"
    if table[label].kind != "number":
        return text
    # The file may give the column no name, as R and pandas do for their row numbers.
    return f"ID {text}" if re.fullmatch(r"column_[\d_]+", label) else f"{label} {text}"
