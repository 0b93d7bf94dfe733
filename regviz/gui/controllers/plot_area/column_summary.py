"""The summary of each column, on the Table page."""

from dataclasses import replace
from functools import partial

import numpy as np

from regviz.base.tasks import checkpoint
from regviz.base.words import format_number
from regviz.data.dates import date_text
from regviz.data.summary import ColumnSummary, summarize
from regviz.data.table import Column, Table
from regviz.export.tables.cells import Cell
from regviz.gui.state.jobs import LatestJobs
from regviz.gui.views.grids import Field, Grid

_COUNTS = ("valid", "missing")


def summarize_into(grid: Grid, table: Table, jobs: LatestJobs) -> None:
    jobs.run("summary", "Summarising the columns", partial(_summaries, table), partial(_show, grid))


def _show(grid: Grid, summaries: list[ColumnSummary]) -> None:
    def count(name: str, row: int) -> str:
        return f"{getattr(summaries[row], name):,}"

    def statistic(name: str, row: int) -> str:
        if (value := getattr(summaries[row], name)) is None:
            return ""
        return date_text(value)[:10] if summaries[row].kind == "date" else format_number(value, 5)

    def exact(name: str, row: int) -> Cell:
        value: Cell = getattr(summaries[row], name)
        is_date = summaries[row].kind == "date" and name not in _COUNTS
        return statistic(name, row) if is_date else value

    def numbers(name: str) -> Field:
        text = count if name in _COUNTS else statistic
        return Field(name, partial(text, name), value=partial(exact, name))

    fields = [
        Field("column", lambda row: summaries[row].name, numeric=False),
        Field("kind", lambda row: _kind(summaries[row]), numeric=False),
        *map(numbers, (*_COUNTS, "min", "max", "mean", "sd")),
    ]
    # Emptied first, so that the columns are sized afresh.
    grid.cells.show([], 0)
    grid.cells.show(fields, len(summaries))


def _kind(summary: ColumnSummary) -> str:
    return summary.kind if summary.levels is None else f"{summary.kind} ({summary.levels:,})"


def _summaries(table: Table) -> list[ColumnSummary]:
    summaries = []
    for index, column in enumerate(table.columns):
        checkpoint(index / len(table.columns))
        summaries.append(summarize(_observed(column, table)))
    return summaries


def _observed(column: Column, table: Table) -> Column:
    """Return the column without the rows of totals, and with a gap for each missing-value code."""
    values, totals = column.values, np.empty(0, np.intp)
    for suspicion in (each for each in table.suspicions if each.certain):
        if not suspicion.codes:
            totals = suspicion.rows
        elif codes := [code for name, code in suspicion.codes if name == column.name]:
            values = np.where(np.isin(values, codes), np.nan, values)
    return replace(column, values=np.delete(values, totals) if totals.size else values)
