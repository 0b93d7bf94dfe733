"""What to call a row."""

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
    return f"{column.name} {text}" if column.kind == "number" else text
