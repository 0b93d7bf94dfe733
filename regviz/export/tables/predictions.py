"""Predictions as CSV, beside the rows that they were made for."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from regviz.analysis.estimates.inference import why_not_classical
from regviz.analysis.predicting.new_rows import read_rows_and_cells
from regviz.analysis.predicting.prediction import predict
from regviz.analysis.predicting.solving import solve
from regviz.base.arrays import Mask
from regviz.base.notes import about
from regviz.base.tasks import stage
from regviz.data.reading.options import Origin, ReadOptions
from regviz.data.table import Column, Table
from regviz.export.tables.columns import save_columns
from regviz.model.fits.fit import FittedModel

_ENDS = ("confidence_low", "confidence_high", "prediction_low", "prediction_high")


def save_file_predictions(
    fit: FittedModel,
    origin: Origin,
    options: ReadOptions,
    path: Path,
    bom: bool = False,
    solve_for: str | None = None,
    intervals: bool = True,
) -> list[str]:
    """Every cell of the file is kept as it was written, so that the rows can be joined back."""
    from regviz.data.reading.values.words import LazyLevels

    with stage("Reading the rows"):
        table, written = read_rows_and_cells(fit, origin, options, solve_for)
    carried = [
        Column(name, "text", np.empty(0), written=LazyLevels(texts))
        for name, texts in zip(written.cells, written.texts(), strict=True)
    ]
    notes = save_predictions(fit, table, path, bom, solve_for, intervals, carried)
    return [*about(table.name, table.notes), *notes]


def save_predictions(
    fit: FittedModel,
    table: Table,
    path: Path,
    bom: bool = False,
    solve_for: str | None = None,
    intervals: bool = True,
    carried: Sequence[Column] = (),
) -> list[str]:
    """Save predictions beside the `carried` columns, which by default are all of the table's."""
    if solve_for is None:
        added, notes = _predictions(fit, table, intervals)
    else:
        added, notes = _solutions(fit, table, solve_for)
    carried = carried or table.columns
    names = [column.name for column in carried]
    for column in added:
        name = column.name
        while name in names:
            name = f"new_{name}"
        if name != column.name:
            notes.append(f"{table.name} has a “{column.name}” already; the new one is “{name}”.")
        names.append(name)
    with stage(f"Writing {path.name}"):
        save_columns(names, [*carried, *added], path, bom)
    return notes


def _predictions(fit: FittedModel, table: Table, intervals: bool) -> tuple[list[Column], list[str]]:
    prediction = predict(fit, table, intervals)
    added = [Column("prediction", "number", prediction.values), _flags(prediction.extrapolated)]
    if prediction.intervals:
        ends = (*prediction.intervals.confidence, *prediction.intervals.prediction)
        # Scripts may read columns by position, and only least squares always had these.
        at = 1 if why_not_classical(fit) is None else len(added)
        names = _ENDS[:2] if fit.likelihood.no_prediction else _ENDS
        added[at:at] = [Column(n, "number", end) for n, end in zip(names, ends, strict=False)]
    return added, list(prediction.notes)


def _solutions(fit: FittedModel, table: Table, name: str) -> tuple[list[Column], list[str]]:
    """An open end is left empty, as a spreadsheet has no infinity. The remark names it."""
    solved, kind = solve(fit, table, name), fit.sample.sources[name].kind
    numbers = {"solution": solved.values, "solution_low": solved.low, "solution_high": solved.high}
    added = [Column(n, kind, np.where(np.isinf(v), np.nan, v)) for n, v in numbers.items()]
    remarks = Column("solution_note", "text", np.empty(0), written=solved.remarks)
    return [*added, remarks, _flags(solved.extrapolated)], list(solved.notes)


def _flags(extrapolated: Mask) -> Column:
    return Column("extrapolated", "category", extrapolated.astype(np.float64), ("false", "true"))
