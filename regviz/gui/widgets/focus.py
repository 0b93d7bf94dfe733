"""Where the keyboard's focus goes next: in the order of reading, not of building."""

from collections.abc import Iterable, Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QLayout,
    QScrollArea,
    QSplitter,
    QWidget,
)


def next_stop(parts: Iterable[QWidget], forwards: bool) -> QWidget:
    stops = [stop for part in parts for stop in tab_stops(part)]
    current = QApplication.focusWidget()
    if not forwards:
        stops.reverse()
    return stops[(stops.index(current) + 1) % len(stops) if current in stops else 0]


def tab_stops(widget: QWidget | None) -> Iterator[QWidget]:
    if widget is None or not (widget.isVisible() and widget.isEnabled()):
        return
    if isinstance(widget, QSplitter):
        for index in range(widget.count()):
            yield from tab_stops(widget.widget(index))
    elif isinstance(widget, QScrollArea) and (inside := list(tab_stops(widget.widget()))):
        yield from inside
    elif (layout := widget.layout()) is not None:
        yield from _laid_out(layout, widget)
    elif _takes_tab(widget) or widget.hasFocus():
        yield widget


def _laid_out(layout: QLayout, owner: QWidget) -> Iterator[QWidget]:
    # Never `itemAt`: PySide keeps the item's address after Qt has freed it, and later crashes.
    parts = [p for p in (*owner.children(), *layout.children()) if isinstance(p, QWidget | QLayout)]
    for part in sorted((p for p in parts if layout.indexOf(p) >= 0), key=layout.indexOf):
        yield from tab_stops(part) if isinstance(part, QWidget) else _laid_out(part, owner)


def _takes_tab(widget: QWidget) -> bool:
    # A row of buttons is one stop, and the arrow keys choose within it.
    if isinstance(widget, QAbstractButton) and widget.group():
        return widget.isChecked()
    return bool(widget.focusPolicy().value & Qt.FocusPolicy.TabFocus.value)
