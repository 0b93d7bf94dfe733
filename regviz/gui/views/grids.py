"""Read-only tables for Qt's views. Cells are formatted only as they come into sight."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QLocale,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    Qt,
)
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemView, QApplication, QTableView, QToolTip

from regviz.data.table import Column
from regviz.export.tables.cells import Cell, clipboard_text

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_ROLES = Qt.ItemDataRole
_MOST_COPIED_CELLS = 50_000
_LONGEST_CELL = 200
PADDING = 8
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_FADED = QColor("#8c95a1")


@dataclass(frozen=True)
class Field:
    """A column. `title` and `text` are shown. `name` and `value` are copied, if they differ."""

    title: str
    text: Callable[[int], str]
    numeric: bool = True
    value: Callable[[int], Cell] | None = None
    name: str = ""


def field_of(column: Column, title: str = "") -> Field:
    numeric = column.kind == "number"
    value = column.values.item if numeric else None
    return Field(title or column.label, column.text, numeric, value, column.label)


class GridModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.fields: Sequence[Field] = ()
        self.rows = 0
        self.row_at: Callable[[int], int] = int
        """Which row of the fields stands at each position."""
        self.tint: Callable[[int], QColor | None] = lambda row: None
        self.faded: Callable[[int, int], bool] = lambda row, column: False
        self.subtitles: dict[int, str] = {}
        """A second line for the headings of some columns."""

    def show(self, fields: Sequence[Field], rows: int) -> None:
        """The view keeps its place and its selection unless the shape changes."""
        if (rows, [f.title for f in fields]) == (self.rows, [f.title for f in self.fields]):
            self.fields = fields
            self.refresh()
        else:
            self.beginResetModel()
            self.fields, self.rows = fields, rows
            self.endResetModel()

    def refresh(self) -> None:
        if self.rows and self.fields:
            self.dataChanged.emit(self.index(0, 0), self.index(self.rows - 1, len(self.fields) - 1))

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self.rows

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.fields)

    def data(self, index: Index, role: int = _ROLES.DisplayRole) -> Any:
        if role != _ROLES.DisplayRole:
            return None
        return self.fields[index.column()].text(self.row_at(index.row()))[:_LONGEST_CELL]

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _ROLES.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Horizontal and section < len(self.fields):
            if role == _ROLES.DisplayRole:
                lines = self.fields[section].title, self.subtitles.get(section)
                return "\n".join(filter(None, lines))
            if role == _ROLES.TextAlignmentRole:
                return RIGHT if self.fields[section].numeric else _LEFT
        return None


class Grid(QTableView):
    """Space presses the heading of the current column."""

    def __init__(self, name: str) -> None:
        super().__init__(wordWrap=False, showGrid=False)
        self.cells = GridModel()
        self.cells.setParent(self)
        self.setModel(self.cells)
        self.setAccessibleName(name)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.horizontalHeader().setHighlightSections(False)
        # Left to share the view's selection, the header visits every selected row as it paints.
        self.horizontalHeader().setSelectionModel(QItemSelectionModel(self.cells, self))
        self.horizontalHeader().setSectionsClickable(True)
        self.cells.modelReset.connect(self.size_columns)

    def widen_columns(self) -> None:
        """For cells that change while the shape of the table does not."""
        rows, width = range(min(self.cells.rows, 14)), self.fontMetrics().horizontalAdvance
        for index, field in enumerate(self.cells.fields):
            wanted = min(width(max(map(field.text, rows), key=len, default="")) + 22, 300)
            if wanted > self.columnWidth(index):
                self.setColumnWidth(index, wanted)

    def picked(self) -> list[range]:
        """The positions that the user has selected in this view."""
        spans = self.selectionModel().selection()
        return [range(s.top(), s.bottom() + 1) for s in map(spans.at, range(spans.count()))]

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt's own asks the model seven questions about each cell, every one a call into Python."""
        cells, area, palette, picked = self.cells, event.rect(), self.palette(), self.picked()
        header = self.horizontalHeader()
        first, last = header.visualIndexAt(area.left()), header.visualIndexAt(area.right())
        columns = [
            (column, self.columnViewportPosition(column), self.columnWidth(column))
            for column in map(header.logicalIndex, _span(first, last, len(cells.fields)))
            if not self.isColumnHidden(column)
        ]
        width, ink = header.length(), palette.text().color()
        with QPainter(self.viewport()) as painter:
            for at in _span(self.rowAt(area.top()), self.rowAt(area.bottom()), cells.rows):
                row, top = cells.row_at(at), self.rowViewportPosition(at)
                height = self.rowHeight(at)
                if any(at in span for span in picked):
                    painter.fillRect(0, top, width, height, palette.highlight())
                elif tint := cells.tint(row) or (at % 2 and palette.alternateBase().color()):
                    painter.fillRect(0, top, width, height, tint)
                for column, left, room in columns:
                    painter.setPen(_FADED if cells.faded(row, column) else ink)
                    self.write_cell(painter, column, row, QRect(left, top, room, height))
            if self.hasFocus():
                painter.setPen(ink)
                painter.drawRect(self.visualRect(self.currentIndex()).adjusted(0, 0, -1, -1))

    def write_cell(self, painter: QPainter, column: int, row: int, cell: QRect) -> None:
        field = self.cells.fields[column]
        room, words = cell.adjusted(PADDING, 0, -PADDING, 0), field.text(row)[:_LONGEST_CELL]
        # Names such as “length·species=Gentoo” differ at their ends.
        elide = Qt.TextElideMode.ElideRight if field.numeric else Qt.TextElideMode.ElideMiddle
        words = painter.fontMetrics().elidedText(" ".join(words.split()), elide, room.width())
        align, view = RIGHT if field.numeric else _LEFT, painter.window()
        if field.numeric and words and (room.left() < view.left() or room.right() > view.right()):
            written = painter.boundingRect(room, align, words)
            # The part of a number that is in view would read as another number.
            if written.left() < view.left() or written.right() > view.right():
                room, words = room.intersected(view), "…"
        painter.drawText(room, align, words)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        """Qt would only shift the pixels, but a cell at the edge is written differently."""
        super().scrollContentsBy(dx, dy)
        if dx:
            self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self._copy()
        elif event.key() == Qt.Key.Key_Space and not event.modifiers():
            self._press_heading(max(self.currentIndex().column(), 0))
        else:
            super().keyPressEvent(event)

    def _press_heading(self, column: int) -> None:
        header, orders = self.horizontalHeader(), Qt.SortOrder
        if column >= len(self.cells.fields):
            return
        if header.isSortIndicatorShown():
            now = header.sortIndicatorSection(), header.sortIndicatorOrder()
            is_rising = now == (column, orders.AscendingOrder)
            order = orders.DescendingOrder if is_rising else orders.AscendingOrder
            header.setSortIndicator(column, order)
        header.sectionClicked.emit(column)

    def _copy(self) -> None:
        cells, positions = self.cells, self.picked()
        if sum(map(len, positions)) * len(cells.fields) > _MOST_COPIED_CELLS:
            words = f"At most {_MOST_COPIED_CELLS:,} cells can be copied at once."
            QToolTip.showText(self.mapToGlobal(self.rect().center()), words, self)
            return
        rows = [cells.row_at(at) for at in sorted({at for span in positions for at in span})]
        titles = [field.name or field.title for field in cells.fields]
        values = ([(field.value or field.text)(row) for field in cells.fields] for row in rows)
        # A spreadsheet reads pasted numbers as the system writes them: 1.234 may be 1234 there.
        decimal = "," if QLocale().decimalPoint() == "," else "."
        QApplication.clipboard().setText(clipboard_text([titles, *values], decimal))

    def size_columns(self) -> None:
        cells, width = self.cells, self.fontMetrics().horizontalAdvance
        sampled = sorted({*range(min(cells.rows, 20)), *range(max(cells.rows - 2, 0), cells.rows)})
        for index, field in enumerate(cells.fields[:60]):
            texts = [*field.title.split("\n"), *(field.text(row) for row in sampled)]
            self.setColumnWidth(index, min(max(map(width, texts)) + 22, 260))


def _span(first: int, last: int, count: int) -> range:
    """Qt gives −1 for a place beyond the end."""
    return range(0) if first < 0 else range(first, count if last < 0 else last + 1)
