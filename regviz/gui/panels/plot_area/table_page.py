"""The Table page: every row, a summary of each column, and the Fit plot to select on."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter, QWidget

from regviz.gui.panels.plot_area.board import Board
from regviz.gui.views.grids import Grid
from regviz.gui.widgets.basics import ElidedLabel, hbox, push_button, vbox

# The least and the most of the width that the rows take, until the user drags the divider.
_NARROWEST, _WIDEST = 0.4, 0.6


class TablePage(QSplitter):
    def __init__(self, board: Board) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=6)
        self.rows, self.columns = Grid("Rows of the table"), Grid("Summary of each column")
        self.rows.horizontalHeader().setSortIndicatorShown(True)
        self.rows.horizontalHeader().setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        self.status = ElidedLabel()
        self.exclude = push_button(
            "Exclude", "Leave the selected rows out of the fit. The file is not changed."
        )
        self.restore = push_button(
            "Restore", "Put back the selected rows; or all excluded rows, if none is selected."
        )
        left = QWidget()
        vbox(hbox((self.status, 1), self.exclude, self.restore), self.rows, on=left)
        right = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=6)
        for splitter, parts in ((right, (board, self.columns)), (self, (left, right))):
            for part in parts:
                splitter.addWidget(part)
        right.setSizes([6000, 4000])
        self._divided_by_hand = False
        self.splitterMoved.connect(self._leave_divider)
        self.rows.cells.modelReset.connect(self._divide)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._divide()

    def _leave_divider(self) -> None:
        self._divided_by_hand = True

    def _divide(self) -> None:
        """A table of a few columns leaves the room to the plot and the summary."""
        if not self._divided_by_hand:
            whole, wanted = self.width(), self.rows.horizontalHeader().length() + 20
            rows = round(min(max(wanted, _NARROWEST * whole), _WIDEST * whole))
            self.setSizes([rows, whole - rows])
