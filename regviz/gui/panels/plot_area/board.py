"""The plots of one page, each in its place."""

import math
from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from regviz.figures.catalog import PLOTS
from regviz.figures.topics import Shape, Topic
from regviz.gui.views.plot import PlotView

# On a narrower board, the plots beside a large one would be too narrow, and so go below it.
_LEAST_WIDTH_BESIDE = 760


class _Layout(NamedTuple):
    cells: list[tuple[int, int, int, int]]
    """The row and column of each place, and how many of each it spans."""
    heights: tuple[int, ...]
    widths: tuple[int, ...]


class Board(QWidget):
    """It shows the `usual` plots until others are chosen. Their order is that of the places."""

    arranged = Signal()

    def __init__(
        self, topic: Topic, usual: tuple[str, ...], make: Callable[[str], PlotView]
    ) -> None:
        super().__init__()
        self.topic, self._make = topic, make
        self.views: dict[str, PlotView] = {}
        self.shown: tuple[str, ...] = ()
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(6)
        self._is_narrow, self._is_projected, self.usual = False, False, usual
        self.arrange(usual)

    def set_usual(self, usual: tuple[str, ...]) -> bool:
        """Return whether other plots are now shown. A chosen plot keeps the place that it took."""
        before, self.usual = self.usual, usual
        if before == usual or len(before) != len(self.shown):
            return False
        chosen = {old: new for old, new in zip(before, self.shown, strict=True) if old != new}
        shown = tuple(chosen.get(name, name) for name in usual)
        if len(set(shown)) < len(shown) or not chosen.keys() <= set(usual):
            return False
        self.arrange(shown)
        return True

    def set_projected(self, is_projected: bool) -> None:
        """In large type, four plots share the room evenly, since none may be small."""
        if is_projected != self._is_projected:
            self._is_projected = is_projected
            self.arrange(self.shown)

    def arrange(self, shown: tuple[str, ...]) -> None:
        self.shown = tuple(name for name in dict.fromkeys(shown) if name in PLOTS) or self.usual
        for name, view in list(self.views.items()):
            self._grid.removeWidget(view)
            view.setVisible(name in self.shown)
            # If each page kept every plot that it had borrowed, restyling would take seconds.
            # Hiding a plot moves the focus, and that may have arranged the board again already.
            if name not in (*self.shown, *self.topic.plots) and name in self.views:
                self.views.pop(name).deleteLater()
        shape = "even" if self._is_projected and len(self.shown) > 3 else self.topic.shape
        cells, heights, widths = _layout(shape, self.shown, self._is_narrow)
        for name, cell in zip(self.shown, cells, strict=True):
            if name not in self.views:
                self.views[name] = self._make(name)
            self._grid.addWidget(self.views[name], *cell)
        for row in range(self._grid.rowCount()):
            self._grid.setRowStretch(row, heights[row] if row < len(heights) else 0)
        for column in range(self._grid.columnCount()):
            self._grid.setColumnStretch(column, widths[column] if column < len(widths) else 0)
        self.arranged.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Only the width decides, so that nothing above or below the plots rearranges them."""
        if (is_narrow := self.width() < _LEAST_WIDTH_BESIDE) != self._is_narrow:
            self._is_narrow = is_narrow
            self.arrange(self.shown)


def _layout(shape: Shape, shown: tuple[str, ...], is_narrow: bool) -> _Layout:
    count = len(shown)
    match shape, count:
        case "top", 2 if shown[1] == "compare-errors":
            # This table has few rows and many columns.
            return _Layout([(0, 0, 1, 1), (1, 0, 1, 1)], (66, 34), (1,))
        case "left", 2 if is_narrow:
            return _Layout([(0, 0, 1, 1), (1, 0, 1, 1)], (55, 45), (1,))
        case "left", 2:
            return _Layout([(0, 0, 1, 1), (0, 1, 1, 1)], (1,), (58, 42))
        case "left", 3 if not is_narrow:
            return _Layout([(0, 0, 2, 1), (0, 1, 1, 1), (1, 1, 1, 1)], (1, 1), (58, 42))
        case "left", 4 if not is_narrow:
            # The two at the right stay where they are when there are three.
            cells = [(0, 0, 2, 1), (0, 1, 1, 1), (2, 0, 1, 1), (1, 1, 2, 1)]
            return _Layout(cells, (50, 11, 38), (58, 42))
        case "left" | "top", 3:
            return _Layout([(0, 0, 1, 2), (1, 0, 1, 1), (1, 1, 1, 1)], (55, 45), (1, 1))
        case "left", 4:
            return _Layout([(*divmod(i, 2), 1, 1) for i in range(4)], (58, 42), (55, 45))
    columns = count - 1 if shape == "bottom" and count in (3, 4) else math.ceil(math.sqrt(count))
    *others, (row, column) = (divmod(index, columns) for index in range(count))
    cells = [*((*place, 1, 1) for place in others), (row, column, 1, columns - column)]
    return _Layout(cells, (1,) * (row + 1), (1,) * columns)
