"""How the window's room is shared: the sidebar, projector mode, and the usual layout."""

from typing import NamedTuple

from PySide6.QtCore import QByteArray, QObject, Signal
from PySide6.QtWidgets import QSplitter

from regviz.gui.controllers.appearance import Appearance
from regviz.gui.panels.pages import Pages
from regviz.gui.panels.sidebar import Sidebar
from regviz.gui.widgets.notices import Notices

_MARGIN = 8


class _Before(NamedTuple):
    splitter: QByteArray
    has_sidebar: bool


class WindowLayout(QObject):
    """`splitter` holds the sidebar and the pages."""

    changed = Signal()

    def __init__(
        self,
        splitter: QSplitter,
        sidebar: Sidebar,
        pages: Pages,
        appearance: Appearance,
        notices: Notices,
    ) -> None:
        super().__init__(splitter)
        self._splitter, self._sidebar, self._pages = splitter, sidebar, pages
        self._appearance, self._notices = appearance, notices
        self._before: _Before | None = None
        pages.head.sidebar_button.clicked.connect(self.toggle_sidebar)

    @property
    def projecting(self) -> bool:
        return self._before is not None

    @property
    def has_sidebar(self) -> bool:
        return not self._sidebar.isHidden()

    @property
    def splitter_state(self) -> QByteArray:
        """To remember between runs, and so without the effect of projector mode."""
        return self._before.splitter if self._before else self._splitter.saveState()

    def toggle_sidebar(self) -> None:
        self.show_sidebar(not self.has_sidebar)

    def show_sidebar(self, shown: bool) -> None:
        if not shown and (focus := self._sidebar.focusWidget()):
            # Qt would pass the focus on as the Tab key does, which draws a ring.
            focus.clearFocus()
        self._sidebar.setVisible(shown)
        self._pages.column.setContentsMargins(0 if shown else _MARGIN, 0, _MARGIN, _MARGIN)
        self._pages.head.show_sidebar_state(shown)
        # Large type leaves room for few plots.
        if self.projecting:
            self._pages.limit(2 if shown else 3)
        self.changed.emit()

    def toggle_projector(self) -> None:
        """Switching it off puts the plots and the sidebar back as they were."""
        before, count = self._before, len(self._pages.views)
        self._before = None if before else _Before(self._splitter.saveState(), self.has_sidebar)
        self._appearance.set_projector(self.projecting)
        self._notices.withdraw("done")
        self.show_sidebar(before.has_sidebar if before else self.has_sidebar)
        if before:
            self._pages.limit(0)
            self._sidebar.ensurePolished()
            self._splitter.restoreState(before.splitter)
        elif len(self._pages.views) < count:
            self._notices.mention(
                "Fewer plots are shown. View ▸ Plots on This Page chooses others."
            )

    def reset(self) -> None:
        self.show_sidebar(True)
        self._splitter.setSizes([1, self._splitter.window().width()])
        self._pages.restore({})
