"""A button that drops down a list of names to tick."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QActionEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import (
    QApplication,
    QGridLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QPushButton,
    QSizePolicy,
    QWidget,
    QWidgetAction,
)

from regviz.gui.widgets.basics import configured
from regviz.gui.widgets.choices import forget_hover, literal

_ROWS_IN_SIGHT = 13


class _TickList(QListWidget):
    """A press anywhere on a row ticks it, once. Qt by itself answers only on the box."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        item, states = self.itemAt(event.position().toPoint()), Qt.CheckState
        if item is not None and event.button() == Qt.MouseButton.LeftButton:
            self.setCurrentItem(item)
            ticked = item.checkState() == states.Checked
            item.setCheckState(states.Unchecked if ticked else states.Checked)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """Here Qt would change the box a second time."""


class Picker(QPushButton):
    """Any number of names, ticked in a list that drops down. The list is filled only then."""

    changed = Signal(object)

    def __init__(self, nothing: str, footer: QWidget | None = None) -> None:
        super().__init__()
        configured(self, objectName="picker")
        self.names: Sequence[str] = ()
        self._chosen: tuple[str, ...] = ()
        self._nothing = nothing
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.list = configured(_TickList(), uniformItemSizes=True)
        self._filter = QLineEdit(placeholderText="Find")
        self.all, self.none = QPushButton("All"), QPushButton("None")
        panel, menu = QWidget(), QMenu(self)
        # Otherwise a click that just misses a control reaches the menu, and closes it.
        panel.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        grid = QGridLayout(panel)
        grid.setContentsMargins(6, 6, 6, 6)
        for column, widget in enumerate((self._filter, self.all, self.none)):
            grid.addWidget(widget, 0, column)
        grid.addWidget(self.list, 1, 0, 1, 3)
        if footer is not None:
            grid.addWidget(footer, 2, 0, 1, 3)
        self._panel, self._action = panel, QWidgetAction(menu)
        self._action.setDefaultWidget(panel)
        menu.addAction(self._action)
        self.setMenu(menu)
        menu.aboutToShow.connect(self._opened)
        menu.aboutToHide.connect(partial(forget_hover, self))
        self._filter.textEdited.connect(self._fill)
        self.list.itemChanged.connect(self._ticked)
        self.all.clicked.connect(self._tick_all)
        self.none.clicked.connect(self._tick_none)
        self._write()

    def show_value(self, chosen: tuple[str, ...]) -> None:
        if chosen != self._chosen:
            self._chosen = chosen
            self._write()
            if self.list.isVisible():
                self._show_ticks()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._write()

    def _write(self) -> None:
        chosen, metrics, room = self._chosen, self.fontMetrics(), self.width() - 30
        text = ", ".join(chosen[:20]) or self._nothing
        if len(chosen) > 1 and metrics.horizontalAdvance(text) > room:
            text = f"{len(chosen):,}: {text}"
        self.setText(" " + literal(metrics.elidedText(text, Qt.TextElideMode.ElideRight, room)))

    def _listed(self) -> list[str]:
        wanted = self._filter.text().casefold()
        return [name for name in self.names if wanted in name.casefold()]

    def _opened(self) -> None:
        self._filter.clear()
        self._fill()
        rows = min(max(self.list.count(), 3), _ROWS_IN_SIGHT)
        self.list.setFixedHeight(rows * max(self.list.sizeHintForRow(0), 21) + 4)
        self.fit_contents()
        self.list.setFocus()

    def fit_contents(self) -> None:
        """A menu measures its widget again only when told that the action has changed."""
        self._panel.adjustSize()
        QApplication.sendEvent(self.menu(), QActionEvent(QEvent.Type.ActionChanged, self._action))

    def _fill(self) -> None:
        self.list.clear()
        self.list.addItems(self._listed())
        self._show_ticks()

    def _show_ticks(self) -> None:
        chosen, states = set(self._chosen), Qt.CheckState
        with QSignalBlocker(self.list):
            for item in map(self.list.item, range(self.list.count())):
                item.setCheckState(states.Checked if item.text() in chosen else states.Unchecked)

    def _ticked(self, item: QListWidgetItem) -> None:
        self._emit(set(self._chosen) ^ {item.text()})

    def _tick_all(self) -> None:
        self._emit({*self._chosen, *self._listed()})

    def _tick_none(self) -> None:
        self._emit(set(self._chosen).difference(self._listed()))

    def _emit(self, chosen: set[str]) -> None:
        self.changed.emit(tuple(name for name in self.names if name in chosen))
