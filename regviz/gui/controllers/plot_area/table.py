"""Keeps the Table page in step with the fit and with the selection."""

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, QSignalBlocker, Qt
from PySide6.QtGui import QColor

from regviz.analysis.diagnostics.listing import Order, fit_columns, order_by
from regviz.base.tasks import checkpoint
from regviz.base.words import counted, format_number
from regviz.data.dates import date_text
from regviz.data.summary import ColumnSummary, summarize
from regviz.data.table import Column, Table
from regviz.export.tables.cells import Cell
from regviz.figures.core.theme import Theme
from regviz.gui.controllers.plot_area.selection import Selection
from regviz.gui.panels.plot_area.table_page import TablePage
from regviz.gui.state.jobs import LatestJobs
from regviz.gui.state.scheduler import FrameScheduler
from regviz.gui.style import colours
from regviz.gui.views.grids import Field, Grid, field_of
from regviz.model.fits.fit import FittedModel
from regviz.model.settings import RowSet

_LEADING = 4
"""The columns before the table's own: row, role, fitted and residual."""
# Listing fewer rows than this is too quick for fading the old values to do anything but flicker.
_MANY_ROWS = 20_000
_COUNTS = ("valid", "missing")


class _Listing(NamedTuple):
    table: Table
    of_fit: tuple[Column, ...]
    columns: list[Column]
    generated: bool
    sorted_by: object
    order: Order | None


class TableController(QObject):
    def __init__(
        self, page: TablePage, scheduler: FrameScheduler, selection: Selection, jobs: LatestJobs
    ) -> None:
        super().__init__(page)
        self.page, self._document, self._scheduler = page, scheduler.document, scheduler
        self._selection, self._jobs = selection, jobs
        self._cells, self._header = page.rows.cells, page.rows.horizontalHeader()
        self._table: Table | None = None
        self._of_fit: tuple[Column, ...] = ()
        self._order: Order | None = None
        self._wanted: object = None
        self._sorted_by: object = None
        self._stale = False
        self._selected = self._document.look.selection
        self._colour = QColor()
        self._cells.row_at = self._row_at
        self._cells.tint = self._tint
        self._cells.faded = self._faded
        self._header.sortIndicatorChanged.connect(self.refresh)
        page.rows.selectionModel().selectionChanged.connect(self._rows_picked)
        page.exclude.clicked.connect(selection.exclude)
        page.restore.clicked.connect(selection.restore)
        scheduler.arrived.connect(self.refresh)
        self._document.changed.connect(self._show_selection)

    def set_theme(self, theme: Theme) -> None:
        self._colour = QColor(colours(theme)["selected"])

    def refresh(self) -> None:
        if (frame := self._scheduler.frame) is None or not self.page.isVisible():
            return
        fit = frame.fit
        by = self._header.sortIndicatorSection()
        by = by if by < _LEADING + len(fit.sample.table.columns) else 0
        descending = self._header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        if (wanted := (fit.key, by, descending)) != self._wanted:
            self._wanted, self._stale = wanted, True
            self._jobs.run(
                "listing", "Listing the rows", partial(self._list, fit, by, descending), self._show
            )
            if fit.sample.table.rows > _MANY_ROWS:
                self._cells.refresh()
        self._show_selection()

    def _list(self, fit: FittedModel, by: int, descending: bool) -> _Listing:
        """Runs on a worker."""
        table, of_fit = fit.sample.table, fit_columns(fit)
        # The target stands beside its fitted value, and the inputs before the unused columns.
        ranks = dict.fromkeys(fit.sample.columns, 1) | {fit.sample.response.name: 0}
        columns = sorted(table.columns, key=lambda column: ranks.get(column.name, 2))
        numbers = Column("row", "number", np.arange(table.rows if by == 0 else 0, dtype=float))
        column = (numbers, *of_fit, *columns)[by]
        key = (table, by, column.name, descending, fit.key if 0 < by < _LEADING else None)
        order = self._order
        if not (by or descending):
            order = None
        elif key != self._sorted_by:
            order = order_by(column, descending)
        return _Listing(table, of_fit, columns, fit.sample.truth is not None, key, order)

    def _show(self, listing: _Listing) -> None:
        table, self._of_fit, self._sorted_by = listing.table, listing.of_fit, listing.sorted_by
        role, fitted, residual = self._of_fit
        if listing.order is not self._order:
            self._drop_picks()
        self._order, self._stale = listing.order, False
        decimals = _decimals(fitted, residual)
        fields = [
            Field("row", lambda row: f"{row + 1:,}", value=lambda row: row + 1),
            field_of(role),
            *(_rounded_field(c, decimals) for c in (fitted, residual)),
        ]
        for column in listing.columns:
            # A file's numbers are shown as they were read; random draws need no 17 digits.
            if listing.generated and column.kind == "number":
                fields.append(_rounded_field(column, 4))
            else:
                fields.append(field_of(column))
        self._cells.show(fields, table.rows)
        if table is not self._table:
            self._table = table
            show = partial(_show_summaries, self.page.columns)
            self._jobs.run("summary", "Summarising the columns", partial(_summaries, table), show)
        self._show_selection()

    def _row_at(self, position: int) -> int:
        order = self._order
        return int(order.rows[position]) if order and position < len(order.rows) else position

    def _tint(self, row: int) -> QColor | None:
        rows = self._selected.rows
        at = rows.searchsorted(row) if len(rows) else 0
        return self._colour if at < len(rows) and rows[at] == row else None

    def _faded(self, row: int, column: int) -> bool:
        left_out = row < len(self._of_fit[0].values) and self._of_fit[0].values[row] < 2
        return bool(
            left_out or (self._stale and 0 < column < _LEADING and self._cells.rows > _MANY_ROWS)
        )

    def _rows_picked(self) -> None:
        spans = [(span.start, span.stop) for span in self.page.rows.picked()]
        order = self._order

        def rows() -> RowSet:
            positions = np.concatenate([np.arange(*span) for span in spans or [(0, 0)]])
            return RowSet(np.unique(positions if order is None else order.rows[positions]))

        self._jobs.run("selection", "Selecting", rows, self._adopt_picks)

    def _adopt_picks(self, rows: RowSet) -> None:
        self._selected = rows
        self._selection.select(rows)
        self._cells.refresh()

    def _drop_picks(self) -> None:
        """Rows selected elsewhere are shown by their tint, which costs nothing however many."""
        with QSignalBlocker(picks := self.page.rows.selectionModel()):
            picks.clearSelection()

    def _show_selection(self) -> None:
        if not self.page.isVisible() or self._table is None:
            return
        selected, excluded = self._document.look.selection, self._document.settings.data.excluded
        if selected is not self._selected:
            self._selected = selected
            self._drop_picks()
            self._cells.refresh()
            if len(selected) and (row := int(selected.rows[0])) < self._cells.rows:
                position = row if self._order is None else int(self._order.positions[row])
                column = max(self.page.rows.columnAt(0), 0)
                self.page.rows.scrollTo(
                    self._cells.index(position, column), self.page.rows.ScrollHint.PositionAtCenter
                )
        counts = {"selected": len(selected), "excluded": len(excluded)}
        parts = [
            counted(self._table.rows, "row"),
            *(f"{n:,} {what}" for what, n in counts.items() if n),
        ]
        self.page.status.set_text(", ".join(parts))
        self.page.exclude.setEnabled(bool(selected))
        self.page.restore.setEnabled(bool(excluded))
        self.page.restore.setText("Restore" if selected or not excluded else "Restore all")


def _decimals(fitted: Column, residual: Column) -> int:
    """One precision for both, which shows three digits of the first few residuals."""
    sizes = (np.fmax.reduce(np.abs(c.values[:50]), initial=0.0) for c in (residual, fitted))
    size = next(filter(None, sizes), 0.0)
    return 3 - math.floor(math.log10(size)) if 0 < size < math.inf else 3


def _rounded_field(column: Column, decimals: int) -> Field:
    form = f".{max(decimals, 0)}f" if -12 < decimals < 10 else ".6g"

    def text(row: int) -> str:
        return "" if math.isnan(value := column.values[row]) else format(value, form)

    return replace(field_of(column), text=text)


def _show_summaries(grid: Grid, summaries: list[ColumnSummary]) -> None:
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
