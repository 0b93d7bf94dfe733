"""Light or dark, the size of what is drawn, and how the window is divided."""

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QApplication, QSplitter, QWidget

from regviz.figures.core.theme import DARK, LIGHT, Theme
from regviz.gui import style
from regviz.gui.panels.plot_area.pages import Pages
from regviz.gui.panels.sidebar import Sidebar
from regviz.gui.preferences import Preferences

SCHEMES = {"system": "Follow the &System", "light": "&Light", "dark": "&Dark"}
_MARGIN = 8


class Appearance(QObject):
    """It styles `root` and every widget inside it."""

    changed = Signal()

    def __init__(self, root: QWidget, preferences: Preferences) -> None:
        super().__init__(root)
        self._root, self._preferences = root, preferences
        self.scheme: str = preferences.get("scheme", "system")
        self.scale = 1.0
        QApplication.styleHints().colorSchemeChanged.connect(self._apply)
        self._apply()

    @property
    def theme(self) -> Theme:
        system_is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        return (
            DARK if self.scheme == "dark" or (self.scheme != "light" and system_is_dark) else LIGHT
        )

    def set_scheme(self, scheme: str) -> None:
        self.scheme = scheme
        self._preferences.set("scheme", scheme)
        self._apply()

    def set_scale(self, scale: float) -> None:
        if scale != self.scale:
            self.scale = scale
            self._apply()

    def _apply(self) -> None:
        style.apply(self._root, self.theme, self.scale)
        self.changed.emit()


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
