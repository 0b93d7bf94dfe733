"""A figure that is a table. Clicking a heading sorts it: up, down, then as it was."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent

from regviz.figures.core.description import Entries
from regviz.gui.views.grids import Field, Grid

_NARROWEST_NAMES = 120


class FigureTable(Grid):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.setObjectName("inset")
        self._columns: tuple[Entries, ...] = ()
        self._sorted_by = ""
        header = self.horizontalHeader()
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self._heading_pressed)

    def show_columns(self, columns: tuple[Entries, ...]) -> None:
        """It stays sorted by the column of the same title, for as long as there is one."""
        self._columns, header = columns, self.horizontalHeader()
        titles = [column.title for column in columns]
        self.cells.row_at = int
        fields = [Field(c.title, c.text, c.numeric, c.values.__getitem__) for c in columns]
        self.cells.show(fields, len(columns[0].values))
        section = titles.index(self._sorted_by) if self._sorted_by in titles else -1
        header.setSortIndicator(section, header.sortIndicatorOrder())
        self._sort()
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()

    def _arrange(self) -> None:
        """Where long names would push p out of view, it goes before the columns on its left."""
        self.widen_columns()
        header, titles = self.horizontalHeader(), [column.title for column in self._columns]
        order = list(range(len(titles)))
        if "p" in titles[2:]:
            p = titles.index("p")
            room = self.viewport().width() - self.columnWidth(p)
            widest = max(room - self.columnWidth(1), _NARROWEST_NAMES)
            self.setColumnWidth(0, min(self.columnWidth(0), widest))
            ends = np.cumsum([self.columnWidth(column) for column in range(p)])
            order.insert(max(int(np.count_nonzero(ends <= room)), 2), order.pop(p))
        for place, column in enumerate(order):
            header.moveSection(header.visualIndex(column), place)

    def _heading_pressed(self, section: int) -> None:
        self._sorted_by = self._columns[section].title if section >= 0 else ""
        self._sort()
        self.cells.refresh()

    def _sort(self) -> None:
        header = self.horizontalHeader()
        if (section := header.sortIndicatorSection()) < 0:
            self.cells.row_at = int
            return
        values = self._columns[section].values
        if not isinstance(values, np.ndarray):
            ranks = np.unique([text.casefold() for text in values], return_inverse=True)[1]
            values = ranks.astype(np.float64)
        falling = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        self.cells.row_at = np.argsort(-values if falling else values, kind="stable").item
