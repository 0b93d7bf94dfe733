"""Predictions as CSV, beside the rows that they were made for."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from regviz.analysis.diagnostics.inference import why_not_classical
from regviz.analysis.new_rows import read_rows_and_cells
from regviz.analysis.prediction import predict
from regviz.base.notes import about
from regviz.base.tasks import checkpoint
from regviz.data.reading.options import Origin, ReadOptions
from regviz.data.table import Column, Table
from regviz.export.tables.cells import Cell, save_csv
from regviz.model.fit import FittedModel

_BLOCK_CELLS = 50_000
_ENDS = ("confidence_low", "confidence_high", "prediction_low", "prediction_high")


def save_file_predictions(
    fit: FittedModel, origin: Origin, options: ReadOptions, path: Path, bom: bool = False
) -> list[str]:
    """Every cell of the file is kept as it was written, so that the rows can be joined back."""
    from regviz.data.reading.values.words import LazyLevels

    table, written = read_rows_and_cells(fit, origin, options)
    carried = [
        Column(name, "text", np.empty(0), written=LazyLevels(texts))
        for name, texts in zip(written.cells, written.texts(), strict=True)
    ]
    return [*about(table.name, table.notes), *_save(fit, table, carried, path, bom)]


def save_predictions(fit: FittedModel, table: Table, path: Path, bom: bool = False) -> list[str]:
    """Every row and column of the table is kept, so that labels still say which row is which."""
    return _save(fit, table, table.columns, path, bom)


def _save(
    fit: FittedModel, table: Table, carried: Sequence[Column], path: Path, bom: bool
) -> list[str]:
    found = predict(fit, table, intervals=True)
    added = [Column("prediction", "number", found.values)]
    flags = found.extrapolated.astype(np.float64)
    added.append(Column("extrapolated", "category", flags, ("false", "true")))
    if found.intervals:
        ends = (*found.intervals.confidence, *found.intervals.prediction)
        # Scripts may read columns by position, and only least squares always had these.
        at = 1 if why_not_classical(fit) is None else len(added)
        added[at:at] = [Column(name, "number", end) for name, end in zip(_ENDS, ends, strict=True)]
    names, notes = [column.name for column in carried], list(found.notes)
    for column in added:
        name = column.name
        while name in names:
            name = f"new_{name}"
        if name != column.name:
            notes.append(f"{table.name} has a “{column.name}” already; the new one is “{name}”.")
        names.append(name)
    save_csv(column_rows(names, [*carried, *added]), path, bom)
    return notes


def column_rows(names: Sequence[str], columns: Sequence[Column]) -> Iterator[Sequence[Cell]]:
    yield names
    total, step = len(columns[-1].values), _BLOCK_CELLS // len(columns) + 1
    for start in range(0, total, step):
        checkpoint(start / total)
        rows = range(start, min(start + step, total))
        yield from zip(*(_cells(column, rows) for column in columns), strict=True)


def _cells(column: Column, rows: range) -> Sequence[Cell]:
    if column.kind == "text" and len(column.written):
        return list(column.written[rows.start : rows.stop])
    if column.kind != "number":
        return [column.text(row) for row in rows]
    numbers: list[float] = column.values[rows.start : rows.stop].tolist()
    return numbers
