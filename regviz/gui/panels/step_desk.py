"""The controls of a lesson's step, under the plots. They are borrowed from the sidebar."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QSizePolicy, QWidget

from regviz.gui.panels.sidebar import Sidebar
from regviz.gui.widgets.basics import configured, hbox, remove_widget, vbox

# The rows of the sidebar that a setting needs, where they are not just its own. Each string is one
# column of the desk.
_ROWS = {
    "lam": ("lam ends",),
    "threshold": ("threshold threshold_ends",),
    "power": ("target", "power power_stops"),
    "curves": ("curves", "group_test"),
    "model": ("basis",),
    "seed": ("resample",),
    "high": ("low",),
    "folds": ("cv",),
}
_MOST_COLUMNS = 4
# These are in the height of a line of text.
_LEAST_HEIGHT, _ROOM_FOR_TERMS, _WIDEST_COLUMN = 3.9, 2.5, 34


class StepDesk(QScrollArea):
    """Its height is fixed for the whole step, so a control that appears never moves the plots."""

    def __init__(self, sidebar: Sidebar) -> None:
        super().__init__(widgetResizable=True)
        configured(self, objectName="desk", visible=False, focusPolicy=Qt.FocusPolicy.NoFocus)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._sections = sidebar.sections
        self.rows: dict[str, QWidget] = {}
        self._columns: list[QWidget] = []
        self._asked: Sequence[str] = ()
        self._body = configured(QWidget(), objectName="step")
        self.setWidget(self._body)
        self._row = hbox((None, 1), (None, 1), on=self._body, margins=(14, 4, 14, 4), spacing=24)

    def show_controls(self, names: Sequence[str]) -> None:
        """Borrow the controls of these settings, and give back the others."""
        if names == self._asked:
            return
        self._asked = names
        for section in self._sections:
            section.take_back()
        for column in self._columns:
            self._row.removeWidget(column)
            remove_widget(column)
        self.rows, self._columns = {}, []
        owners = {field: section for section in self._sections for field in section.controls}
        wanted = (rows for name in names for rows in _ROWS.get(name, (name,)))
        for fields in dict.fromkeys(tuple(rows.split()) for rows in wanted):
            if fields[0] in owners and len(self._columns) < _MOST_COLUMNS:
                self._columns.append(column := QWidget(self._body))
                self.rows |= {field: owners[field].lend(field, column) for field in fields}
                vbox((None, 1), *(self.rows[x] for x in fields), (None, 1), on=column, spacing=2)
                self._row.insertWidget(len(self._columns), column, 100)
                column.show()
        self.fit_height()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange:
            self.fit_height()

    def fit_height(self) -> None:
        self._body.ensurePolished()
        line = self._body.fontMetrics().height()
        for column in self._columns:
            column.setMaximumWidth(_WIDEST_COLUMN * line)
        lines = _LEAST_HEIGHT + (_ROOM_FOR_TERMS if "terms" in self.rows else 0)
        self.setFixedHeight(round(lines * line) + 28)
