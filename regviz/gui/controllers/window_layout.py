"""How the window's room is shared between the sidebar and the pages."""

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QSplitter

from regviz.gui.panels.plot_area.pages import Pages
from regviz.gui.panels.sidebar import Sidebar

_MARGIN = 8


class WindowLayout(QObject):
    """`splitter` holds the sidebar and the pages."""

    changed = Signal()

    def __init__(self, splitter: QSplitter, sidebar: Sidebar, pages: Pages) -> None:
        super().__init__(splitter)
        self.splitter, self._sidebar, self._pages = splitter, sidebar, pages

    @property
    def has_sidebar(self) -> bool:
        return not self._sidebar.isHidden()

    def toggle_sidebar(self) -> None:
        self.show_sidebar(not self.has_sidebar)

    def toggle_full_screen(self) -> None:
        window = self.splitter.window()
        window.setWindowState(window.windowState() ^ Qt.WindowState.WindowFullScreen)

    def show_sidebar(self, shown: bool) -> None:
        if not shown and (focus := self._sidebar.focusWidget()):
            # Qt would pass the focus on as the Tab key does, which draws a ring.
            focus.clearFocus()
        self._sidebar.setVisible(shown)
        self._sidebar.ensurePolished()
        self._pages.column.setContentsMargins(0 if shown else _MARGIN, _MARGIN, _MARGIN, _MARGIN)
        self.changed.emit()

    def reset(self) -> None:
        self.show_sidebar(True)
        self.splitter.setSizes([1, self.splitter.window().width()])
        self._pages.restore({})
