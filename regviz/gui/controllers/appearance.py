"""Light or dark, and the size of what is drawn."""

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QApplication, QWidget

from regviz.figures.core.theme import DARK, LIGHT, Theme
from regviz.gui import style
from regviz.gui.preferences import Preferences

SCHEMES = {"system": "Follow the &System", "light": "&Light", "dark": "&Dark"}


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
