"""A grid of plots, any of which can be hidden or given all the room."""

import math
from collections.abc import Callable

from PySide6.QtWidgets import QGridLayout, QWidget

from regviz.figures.catalog import PLOTS
from regviz.gui.views.plot import PlotView


class Board(QWidget):
    """Of all its `names`, it shows the `usual` ones until others are chosen."""

    def __init__(
        self,
        names: tuple[str, ...],
        usual: tuple[str, ...],
        make: Callable[[str], PlotView],
        columns: int = 0,
    ) -> None:
        super().__init__()
        self.names, self._make, self._columns = names, make, columns
        self.views: dict[str, PlotView] = {}
        self.shown: tuple[str, ...] = ()
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(6)
        self.usual = usual
        self.arrange(usual)

    def set_usual(self, usual: tuple[str, ...]) -> bool:
        """Returns whether other plots are now shown."""
        follows, self.usual = self.shown == self.usual != usual, usual
        if follows:
            self.arrange(usual)
        return follows

    def arrange(self, shown: tuple[str, ...]) -> None:
        self.shown = shown = tuple(name for name in self.names if name in shown) or self.usual
        for name, view in self.views.items():
            self._grid.removeWidget(view)
            view.setVisible(name in shown)
        columns = min(self._columns or math.ceil(math.sqrt(len(shown))), len(shown))
        if len(shown) == 3 and PLOTS[shown[-1]].wants == "width":
            columns = 2
        rows = math.ceil(len(shown) / columns)
        for name, cell in zip(shown, _cells(shown, columns), strict=True):
            if name not in self.views:
                self.views[name] = self._make(name)
            self._grid.addWidget(self.views[name], *cell)
        for index in range(len(self.names)):
            self._grid.setRowStretch(index, int(index < rows))
            self._grid.setColumnStretch(index, int(index < columns))


def _cells(shown: tuple[str, ...], columns: int) -> list[tuple[int, int, int, int]]:
    """The row and column of each plot, and how many of each it spans."""
    wants = PLOTS[shown[0]].wants if (len(shown), columns) == (3, 2) else None
    if wants == "width":
        return [(0, 0, 1, 2), (1, 0, 1, 1), (1, 1, 1, 1)]
    if wants == "height":
        return [(0, 0, 2, 1), (0, 1, 1, 1), (1, 1, 1, 1)]
    *others, (row, column) = (divmod(index, columns) for index in range(len(shown)))
    return [*((*place, 1, 1) for place in others), (row, column, 1, columns - column)]
