"""The keyboard: shortcuts, text that is not yet confirmed, and the order and ring of the focus."""

from collections.abc import Iterable, Iterator

from PySide6.QtCore import QEvent, QObject, QRectF, Qt
from PySide6.QtGui import QAction, QColor, QKeySequence, QPainter, QPaintEvent, QPen, QRegion
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QLayout,
    QLineEdit,
    QMenu,
    QMenuBar,
    QScrollArea,
    QSplitter,
    QWidget,
)
from shiboken6 import isValid

from regviz.figures.core.theme import LIGHT, Theme
from regviz.gui.style import colours

Key = QKeySequence.StandardKey | str
_BAND = 5


class Shortcuts:
    """Qt runs neither of two actions that have the same key.

    The keys of a `StandardKey` depend on the platform: Refresh is Ctrl+R on macOS and GNOME. So a
    key that is given by name is removed from every `StandardKey`.
    """

    def __init__(self) -> None:
        self._keys: dict[QAction, tuple[Key, ...]] = {}

    def assign(self, action: QAction, keys: tuple[Key, ...]) -> None:
        self._keys[action] = keys
        named = [
            QKeySequence(k) for given in self._keys.values() for k in given if isinstance(k, str)
        ]
        for each, given in self._keys.items():
            each.setShortcuts([sequence for key in given for sequence in _sequences(key, named)])


def _sequences(key: Key, named: list[QKeySequence]) -> list[QKeySequence]:
    if isinstance(key, str):
        return [QKeySequence(key)]
    return [sequence for sequence in QKeySequence.keyBindings(key) if sequence not in named]


def confirm_typing(widget: QWidget) -> None:
    """Put such text to use, in the window of `widget`. A shortcut does not leave the field."""
    window = widget.window()
    for line in window.findChildren(QLineEdit):
        if not (line.isModified() and line.isVisible() and line.window() is window):
            continue
        if isinstance(box := line.parent(), QAbstractSpinBox):
            box.interpretText()
        has_cursor = line is window.focusWidget()
        line.editingFinished.emit()
        # A new term that the user has left in its field is not part of the model.
        if has_cursor:
            line.returnPressed.emit()
        line.setModified(False)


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


class FocusRing(QObject):
    """For a window and its dialogs. A style sheet's one-pixel border is lost on a dark button."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window, self.theme = window, LIGHT
        self.ring: _Ring | None = None
        self._by_keyboard = False
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow)

    def tab_to(self, widget: QWidget) -> None:
        self._by_keyboard = True
        widget.setFocus(Qt.FocusReason.TabFocusReason)

    def _follow(self, _: QWidget | None, widget: QWidget | None) -> None:
        if self.ring is not None and isValid(self.ring):
            self.ring.hide()
            self.ring.deleteLater()
        self.ring = None
        if widget is None or isinstance(widget, QMenu | QMenuBar):
            return
        tabbed = widget.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
        self._by_keyboard = (self._by_keyboard or tabbed) and not QApplication.mouseButtons()
        if self._by_keyboard and self._owns(widget):
            self.ring = _Ring(widget, self.theme)

    def _owns(self, widget: QObject | None) -> bool:
        return widget is not None and (widget is self._window or self._owns(widget.parent()))


class _Ring(QWidget):
    def __init__(self, around: QWidget, theme: Theme) -> None:
        super().__init__(around)
        self._around, self._colours = around, colours(theme)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        around.installEventFilter(self)
        self._fit()
        self.show()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._fit()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            # The inner line sets it off from a button of its own colour.
            for colour, width, inset in (("paper", 1, 2.5), ("focus", 2, 1)):
                painter.setPen(QPen(QColor(self._colours[colour]), width))
                edge = QRectF(self.rect()).adjusted(inset, inset, -inset, -inset)
                painter.drawRoundedRect(edge, 5 - inset, 5 - inset)

    def _fit(self) -> None:
        whole = self._around.rect()
        self.setGeometry(whole)
        self.setMask(QRegion(whole) - QRegion(whole.adjusted(_BAND, _BAND, -_BAND, -_BAND)))
