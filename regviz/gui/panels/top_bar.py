"""The bar at the top of the window: ways in on the left, the pages, and ways out on the right."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFrame, QMenu, QPushButton, QTabBar

from regviz.gui.widgets.basics import configured, hbox
from regviz.gui.widgets.choices import forget_hover


class TopBar(QFrame):
    def __init__(self, tabs: QTabBar) -> None:
        super().__init__()
        self.setObjectName("top")
        self._tabs = tabs
        self.menu = _menu_button("Menu", "Save, undo, predict, the view and the help", "Alt+M")
        self.open = _button("Open", "Open a table, a project or a lesson (Ctrl+O)")
        self.examples = _menu_button("Examples", "Generated and real data to try", "Alt+X")
        self.lessons = _menu_button("Lessons", "A course in short steps", "Alt+L")
        self.export = _menu_button("Export", "Figures, reports, tables and scripts", "Alt+E")
        self.controls = _button("All controls", "Show or hide the sidebar (F9)")
        configured(self.controls, checkable=True, visible=False)
        self.present = _button("Present", "")
        self.present.setObjectName("present")
        left = self.menu, self.open, self.examples, self.lessons, (None, 1)
        right = (None, 2), self.export, self.controls, self.present
        row = hbox(*left, *right, on=self, margins=(4, 0, 8, 0), spacing=2)
        row.insertWidget(len(left), tabs, 0, Qt.AlignmentFlag.AlignBottom)
        self.show_presenting(False)

    def show_presenting(self, presenting: bool) -> None:
        self.export.setVisible(not presenting)
        self.present.setText("Leave (Esc)" if presenting else "Present")
        tip = "Fill the screen with the plots, in large type (Ctrl+Shift+P)"
        self.present.setToolTip("Return to the usual window" if presenting else tip)

    def show_has_data(self, has_data: bool) -> None:
        for part in (self._tabs, self.export, self.present):
            part.setEnabled(has_data)


def _button(text: str, tip: str) -> QPushButton:
    """A click leaves the focus where it is, so that the arrow keys still move the same slider."""
    return configured(QPushButton(text), toolTip=tip, focusPolicy=Qt.FocusPolicy.TabFocus)


def _menu_button(text: str, tip: str, key: str) -> QPushButton:
    button = configured(_button(text, f"{tip} ({key})"), objectName="opener")
    button.setMenu(QMenu(text, button))
    button.menu().aboutToHide.connect(partial(forget_hover, button))
    button.setShortcut(QKeySequence(key))
    return button
