"""Finds the controls of a window by walking its widgets, and names them."""

import re

from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QFileDialog,
    QHeaderView,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QSlider,
    QSplitterHandle,
    QTabBar,
    QWidget,
)

from regviz.gui.views.canvas import Canvas
from regviz.gui.views.legend import Legend

KINDS = (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QSlider,
    QSplitterHandle,
    QTabBar,
    Canvas,
    Legend,
)


def usable_controls(root):
    """Yield the controls under `root` that are in sight and enabled, but not in its dialogs."""
    for child in root.children():
        if not isinstance(child, QWidget) or child.isHidden() or child.isWindow():
            continue
        if isinstance(child, KINDS) and child.isEnabled():
            yield child
        if not isinstance(child, KINDS) or isinstance(child, QAbstractItemView):
            yield from usable_controls(child)


def all_controls(root):
    """Yield the controls and the items of menus under `root`, hidden ones too."""
    for child in root.children():
        if isinstance(child, KINDS):
            # A slider that cannot be played has a hidden button with no name.
            is_spare = child.objectName() == "play" and not child.accessibleName()
            if not (is_spare or isinstance(child, QSplitterHandle | QHeaderView)):
                yield child
            yield from (c for menu in child.findChildren(QMenu) for c in _in_menu(menu))
        elif isinstance(child, QMenu):
            yield from _in_menu(child)
        elif isinstance(child, QWidget) and not isinstance(child, QFileDialog):
            yield from all_controls(child)


def items_of(menu):
    return [item for item in menu.actions() if item.text() and not item.isSeparator()]


def _in_menu(menu):
    yield from items_of(menu)
    yield from all_controls(menu)


def ancestors(widget):
    while (widget := widget.parentWidget()) is not None:
        yield widget


def name_of(control):
    """Return a name that stays the same while the numbers on the control change."""
    if isinstance(control, QAction):
        place, words = "menu", control.text().partition("\t")[0]
        words = "a file" if re.search(r"\.(csv|regviz|toml)", words) else words
    else:
        kinds = (type(part) for part in ancestors(control))
        owners = (kind for kind in kinds if re.match(r"regviz\.gui\.(?!widgets)", kind.__module__))
        place = next(owners, QWidget).__name__
        text = control.text() if isinstance(control, QAbstractButton) else ""
        text = "" if "✕" in text else text
        words = control.accessibleName() or text or type(control).__name__
    if not words.startswith("Choose what to show"):
        return f"{place}: {re.sub(r'[0-9][0-9.,]*', '#', words.replace('&', ''))[:50]}"
    return f"{place}: title"
