"""The menu under a plot's title, which chooses what that place shows."""

from collections.abc import Callable, Collection

from PySide6.QtWidgets import QMenu

from regviz.figures.catalog import PLOTS
from regviz.figures.topics import TOPICS
from regviz.gui.panels.board import Board

_MOST_PLACES = 6


def replaced(shown: tuple[str, ...], old: str, new: str) -> tuple[str, ...]:
    """Put `new` in the place of `old`. If it is shown already, the two change places."""
    return tuple({old: new, new: old}.get(name, name) for name in shown)


def fill_chooser(
    menu: QMenu,
    current: str,
    board: Board,
    inapplicable: Collection[str],
    arrange: Callable[[tuple[str, ...]], None],
) -> None:
    """List the page's own plots, and then those of each other tab in a submenu."""
    shown = board.shown

    def add(to: QMenu, text: str, plots: tuple[str, ...], checked: bool = False) -> None:
        action = to.addAction(text)
        action.setCheckable(checked)
        action.setChecked(checked)
        action.triggered.connect(lambda: arrange(plots))

    for submenu in menu.findChildren(QMenu):
        submenu.deleteLater()
    menu.clear()
    own = [
        n
        for n in dict.fromkeys([*board.topic.plots, *shown])
        if n not in inapplicable or n in shown
    ]
    for name in own:
        add(menu, PLOTS[name].title, replaced(shown, current, name), name == current)
    menu.addSeparator()
    for page, names in _plots_by_page({*own, *inapplicable}).items():
        submenu = menu.addMenu(page)
        for name in names:
            add(submenu, PLOTS[name].title, replaced(shown, current, name))
    menu.addSeparator()
    if len(shown) < _MOST_PLACES and (unseen := [name for name in own if name not in shown]):
        submenu = menu.addMenu("Add a Plot")
        for name in unseen:
            add(submenu, PLOTS[name].title, (*shown, name))
    if len(shown) > 1:
        add(menu, "Close This Plot", tuple(name for name in shown if name != current))


def _plots_by_page(left_out: Collection[str]) -> dict[str, list[str]]:
    """Each plot is listed under the first tab that has it."""
    page_of = {name: topic.page for topic in reversed(TOPICS.values()) for name in topic.plots}
    pages: dict[str, list[str]] = {}
    for name in dict.fromkeys(name for topic in TOPICS.values() for name in topic.plots):
        if name not in left_out:
            pages.setdefault(page_of[name], []).append(name)
    return pages
