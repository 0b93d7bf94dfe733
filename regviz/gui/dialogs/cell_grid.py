"""The cells of a file as a spreadsheet shows them, over which the user drags a range."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QAbstractTableModel, QItemSelection, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QAbstractItemView, QTableView

from regviz.data.reading.cell_range import CellRange, column_letters
from regviz.gui.views.grids import Index

if TYPE_CHECKING:
    from regviz.data.reading.text.records import Record

_LONGEST_CELL = 200
_COLUMNS_SIZED = 60
_WIDEST_COLUMN = 160


def _one_line(cell: str) -> str:
    return " ".join(cell[:_LONGEST_CELL].split())


class _Cells(QAbstractTableModel):
    records: Sequence["Record"] = ()
    width = 0

    def show(self, records: Sequence["Record"]) -> None:
        self.beginResetModel()
        self.records, self.width = records, max((len(r.cells) for r in records), default=0)
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.records)

    def columnCount(self, parent: Index | None = None) -> int:
        return self.width

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        return _one_line(self.records[index.row()].at([index.column()])[0])

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        if orientation == Qt.Orientation.Horizontal:
            return column_letters(section + 1)
        return str(self.records[section].line) if section < len(self.records) else None


class CellGrid(QTableView):
    chosen = Signal(str)
    """A range of several cells. One that reaches the last line shown runs to the file's end."""

    def __init__(self) -> None:
        super().__init__(wordWrap=False)
        self._cells = _Cells(self)
        self.setModel(self._cells)
        self.setAccessibleName("The file as it is")
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QAbstractItemView.SelectionMode.ContiguousSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self._marked: CellRange | None = None
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setHighlightSections(False)
            header.sectionClicked.connect(self._announce)
            header.sectionEntered.connect(self._announce, Qt.ConnectionType.QueuedConnection)

    def show_cells(
        self, records: Sequence["Record"], header: int, marked: CellRange | None
    ) -> None:
        """Show the records with the `marked` range selected, from just above the `header` line."""
        if records != self._cells.records:
            self._cells.show(records)
            self._size_columns()
            above = sum(record.line < header for record in records)
            self.scrollTo(self._cells.index(max(above - 3, 0), 0), self.ScrollHint.PositionAtTop)
        self._marked = marked
        if marked != self._selected():
            self._mark()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self._announce()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        self._announce()

    def _announce(self) -> None:
        if (cells := self._selected()) and cells != self._marked:
            self._marked = cells
            self.chosen.emit(str(cells))

    def _selected(self) -> CellRange | None:
        selection, records = self.selectionModel().selection(), self._cells.records
        spans = [selection.at(index) for index in range(selection.count())]
        if sum(span.width() * span.height() for span in spans) < 2:
            return None
        top, bottom = min(span.top() for span in spans), max(span.bottom() for span in spans)
        last = None if bottom == len(records) - 1 else records[bottom + 1].line - 1
        left, right = min(span.left() for span in spans), max(span.right() for span in spans)
        return CellRange(left + 1, records[top].line, right + 1, last)

    def _mark(self) -> None:
        selection, cells, model = QItemSelection(), self._marked, self._cells
        if cells and cells.left <= model.width:
            lines = enumerate(record.line for record in model.records)
            if rows := [row for row, n in lines if cells.top <= n <= (cells.bottom or n)]:
                corner = model.index(rows[-1], min(cells.right, model.width) - 1)
                selection.select(model.index(rows[0], cells.left - 1), corner)
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._marked = self._selected()

    def _size_columns(self) -> None:
        """A title is alone on its line, and does not widen its column."""
        model, width = self._cells, self.fontMetrics().horizontalAdvance
        rows = [record for record in model.records if record.filled > 1] or model.records
        for column in range(min(model.width, _COLUMNS_SIZED)):
            longest = max((record.at([column])[0] for record in rows), key=len, default="")
            wanted = max(width(longest[:_LONGEST_CELL]) + 14, 40)
            self.setColumnWidth(column, min(wanted, _WIDEST_COLUMN) if model.width > 1 else wanted)
