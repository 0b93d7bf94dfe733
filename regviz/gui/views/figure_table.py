"""A figure that is a table. Clicking a heading sorts it: up, down, then as it was.

It never scrolls sideways. Where it is narrow, it leaves out the optional columns, then puts the
interval on a second line, and only then shortens the names.
"""

from html import escape

import numpy as np
from PySide6.QtCore import QEvent, QRect, Qt, Signal
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QToolTip

from regviz.figures.core.description import Entries
from regviz.figures.layout.tables import columns_within
from regviz.gui.views.grids import PADDING, RIGHT, Field, Grid

# In characters. The rest of a longer name pushes no column out.
_LONGEST_NAME = 30
_SPARE = 2 * PADDING + 3


class FigureTable(Grid):
    hidden_changed = Signal()
    pointed = Signal(str)
    """The first cell of the row that is now under the pointer, or "" for none."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.setObjectName("inset")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._columns: tuple[Entries, ...] = ()
        self._widths: dict[str, int] = {}
        self._folded: list[int] = []
        self._left_out: list[int] = []
        self._estimate, self._sorted_by = 0, ""
        self._pointed = ""
        self.setMouseTracking(True)
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self._heading_pressed)
        self.verticalScrollBar().valueChanged.connect(self.widen_columns)

    def show_columns(self, columns: tuple[Entries, ...]) -> None:
        """It stays sorted by the column of the same title, for as long as there is one."""
        titles, header = [column.title for column in columns], self.horizontalHeader()
        if titles != [column.title for column in self._columns]:
            self._widths, self._folded, self._left_out = {}, [], []
        self._columns = columns
        self.cells.row_at = int
        fields = [Field(c.title, c.text, c.numeric, c.values.__getitem__) for c in columns]
        self.cells.show(fields, len(columns[0].values))
        section = titles.index(self._sorted_by) if self._sorted_by in titles else -1
        header.setSortIndicator(section, header.sortIndicatorOrder())
        self._sort()
        self.widen_columns()

    @property
    def hidden(self) -> list[Entries]:
        """The columns for which there is no room."""
        return [self._columns[index] for index in self._left_out]

    def second_line(self, row: int) -> str:
        """Return the interval of a row, if it has been put below the estimate."""
        columns = [self._columns[index] for index in self._folded]
        if all(np.isnan(column.values[row]) for column in columns):
            return ""
        texts = [column.text(row) for column in columns]
        return f"± {texts[0]}" if len(texts) == 1 else " to ".join(texts)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._widths = {}
        self.widen_columns()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange and self.model():
            self._widths = {}
            self.widen_columns()

    def viewportEvent(self, event: QEvent) -> bool:
        """A row's tip has its whole name and all its columns."""
        if event.type() == QEvent.Type.MouseMove and isinstance(event, QMouseEvent):
            self._point_at(self.rowAt(round(event.position().y())))
        elif event.type() == QEvent.Type.Leave:
            self._point_at(-1)
        if event.type() != QEvent.Type.ToolTip or not isinstance(event, QHelpEvent):
            return super().viewportEvent(event)
        if (at := self.rowAt(event.pos().y())) >= 0:
            lines = (f"{c.title}: {c.text(self.cells.row_at(at))}" for c in self._columns)
            QToolTip.showText(event.globalPos(), f"<p>{'<br>'.join(map(escape, lines))}</p>", self)
        return True

    def size_columns(self) -> None:
        """Do nothing, because `show_columns` sizes them once the rows are sorted."""

    def widen_columns(self) -> None:
        if not (columns := self._columns):
            return
        widths, room = self._measure(), self.viewport().width()
        whole_name = widths[0]
        widths[0] = min(whole_name, _LONGEST_NAME * self.fontMetrics().averageCharWidth())
        shown = columns_within(columns, widths, room)
        left_out = [i for i in range(len(columns)) if i not in shown]
        interval = [i for i in shown if columns[i].is_interval]
        self._folded = interval if sum(widths[i] for i in shown) > room else []
        shown = [i for i in shown if i not in self._folded]
        subtitles = {}
        if self._folded:
            self._estimate = shown[-1]
            # The words that the titles share, such as “refits”, say what kind of interval it is.
            first, last = (columns[interval[end]].title.split() for end in (0, -1))
            subtitle = " ".join(word for word in first if word in last) or "interval"
            widths[self._estimate] = max(widths[self._estimate], self._title_width(subtitle))
            subtitles = {self._estimate: subtitle}
        widths[0] = room - sum(widths[i] for i in shown[1:])
        if not self._folded:
            widths[0] = min(widths[0], whole_name)
        for index, width in enumerate(widths):
            self.setColumnHidden(index, index not in shown)
            if index in shown:
                self.setColumnWidth(index, width)
        height = self.fontMetrics().height() * (2 if self._folded else 1) + 7
        if height != self.verticalHeader().defaultSectionSize():
            self.verticalHeader().setDefaultSectionSize(height)
        if subtitles != self.cells.subtitles:
            self.cells.subtitles = subtitles
            self.cells.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(columns) - 1)
            self.updateGeometries()
        if left_out != self._left_out:
            self._left_out = left_out
            self.hidden_changed.emit()

    def write_cell(self, painter: QPainter, column: int, row: int, cell: QRect) -> None:
        if not self._folded:
            super().write_cell(painter, column, row, cell)
            return
        line = self.fontMetrics().height()
        super().write_cell(painter, column, row, cell.adjusted(0, 0, 0, -line))
        if column == self._estimate:
            painter.setOpacity(0.7)
            below = QRect(0, cell.top() + line, cell.right() + 1 - PADDING, cell.height() - line)
            painter.drawText(below, RIGHT, self.second_line(row))
            painter.setOpacity(1.0)

    def _point_at(self, at: int) -> None:
        name = str(self._columns[0].values[self.cells.row_at(at)]) if at >= 0 else ""
        if name != self._pointed:
            self._pointed = name
            self.pointed.emit(name)

    def _measure(self) -> list[int]:
        """Return the width of each column for the rows in view. In a drag, it only grows."""
        metrics, first = self.fontMetrics(), max(self.rowAt(0), 0)
        last = min(first + self.viewport().height() // (metrics.height() + 7) + 2, self.cells.rows)
        rows = [self.cells.row_at(at) for at in range(first, last)]
        for column in self._columns:
            texts = (metrics.horizontalAdvance(column.text(row)) for row in rows)
            before = self._widths.get(column.title) or self._title_width(column.title)
            self._widths[column.title] = max(before, max(texts, default=0) + _SPARE)
        return [self._widths[column.title] for column in self._columns]

    def _title_width(self, title: str) -> int:
        return self.horizontalHeader().fontMetrics().horizontalAdvance(title) + _SPARE + 3

    def _heading_pressed(self, section: int) -> None:
        self._sorted_by = self._columns[section].title if section >= 0 else ""
        self._sort()
        self.widen_columns()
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
