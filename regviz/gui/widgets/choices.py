"""Controls that choose among things. Each signals `changed` for the user's actions only."""

from collections.abc import Collection, Sequence
from typing import Any

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QButtonGroup, QCheckBox, QComboBox, QSizePolicy, QToolButton, QWidget

from regviz.gui.widgets import thumbnails
from regviz.gui.widgets.basics import configured, hbox, tool_button, vbox

Options = Sequence[tuple[Any, str]]
"""Each value with its text. A text of "" is a separator."""


def literal(text: str) -> str:
    """For a button or a menu, where a lone & would mark a shortcut."""
    return " ".join(text.split()).replace("&", "&&")


def forget_hover(widget: QWidget) -> None:
    """Qt does not tell a widget that the pointer left it while its list was open."""
    widget.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False)
    widget.update()


class Choice(QComboBox):
    changed = Signal(object)

    def __init__(self, options: Options = ()) -> None:
        super().__init__()
        self._options: list[tuple[Any, str]] = []
        self._margin, self.least_list_width = 36, 0
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setMaxVisibleItems(24)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.set_options(options)
        self.activated.connect(self._chosen)

    @property
    def value(self) -> Any:
        return self._options[self.currentIndex()][0] if self.currentIndex() >= 0 else None

    @property
    def options(self) -> Options:
        return self._options

    def set_options(self, options: Options) -> bool:
        """Return whether they are new."""
        if list(options) == self._options:
            return False
        self._options = list(options)
        self.clear()
        self.addItems([text for _, text in options if text])
        for index, (_, text) in enumerate(options):
            if not text:
                self.insertSeparator(index)
        return True

    def show_value(self, value: Any) -> None:
        if self.currentIndex() < 0 or value != self.value:
            places = (
                i for i, (option, text) in enumerate(self._options) if text and option == value
            )
            self.setCurrentIndex(next(places, -1))

    def illustrate(self) -> None:
        """Make room in the list for a thumbnail on each row."""
        self._margin += thumbnails.WIDTH
        self.setMaxVisibleItems(14)
        configured(self.view(), uniformItemSizes=True)

    def showPopup(self) -> None:
        longest = max((text for _, text in self._options), key=len, default="")
        width = self.fontMetrics().horizontalAdvance(longest) + self._margin
        self.view().setMinimumWidth(max(min(width, 520), self.least_list_width))
        # A short screen cuts a long list, and some styles give no sign of that.
        self.view().setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        super().showPopup()

    def hidePopup(self) -> None:
        super().hidePopup()
        forget_hover(self)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def _chosen(self) -> None:
        self.changed.emit(self.value)


class QuietChoice(Choice):
    """For a plot's title bar: no frame, and only as wide as what is chosen."""

    def __init__(self, title: str) -> None:
        super().__init__()
        configured(self, objectName="tool", accessibleName=title, toolTip=f"<p>{title}</p>")
        self.currentTextChanged.connect(self._fit_width)

    def show_value(self, value: Any) -> None:
        """A value that is not on offer stands for the first that is."""
        super().show_value(value)
        self.setCurrentIndex(max(self.currentIndex(), 0))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._fit_width(self.currentText())

    def _fit_width(self, text: str) -> None:
        self.setFixedWidth(self.fontMetrics().horizontalAdvance(text) + 32)


class Toggle(QToolButton):
    """A choice between two values, for a plot's title bar. It is down for the second."""

    changed = Signal(object)

    def __init__(self, title: str) -> None:
        super().__init__()
        configured(self, checkable=True, accessibleName=title, toolTip=f"<p>{title}</p>")
        self._options: Options = ()
        self.clicked.connect(self._clicked)

    def set_options(self, options: Options) -> None:
        self._options = options
        self.setText(options[1][1] if options else "")

    def show_value(self, value: Any) -> None:
        self.setChecked(bool(self._options) and value == self._options[1][0])

    def _clicked(self) -> None:
        self.changed.emit(self._options[self.isChecked()][0])


class Check(QCheckBox):
    changed = Signal(object)

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.clicked.connect(self._clicked)

    def show_value(self, value: bool) -> None:
        self.setChecked(value)

    def _clicked(self) -> None:
        self.changed.emit(self.isChecked())


class Segments(QWidget):
    """A row of buttons, one of which is down. Those for the values `below` make a second row."""

    changed = Signal(object)

    def __init__(self, options: Options, below: Collection[Any] = ()) -> None:
        super().__init__()
        self.buttons = {
            value: tool_button(text, checkable=True, objectName="segment")
            for value, text in options
        }
        self._group, rows = QButtonGroup(self), [hbox(), hbox()] if below else [hbox()]
        vbox(*rows, on=self, spacing=3)
        for index, (value, button) in enumerate(self.buttons.items()):
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            self._group.addButton(button, index)
            share = self.fontMetrics().horizontalAdvance(button.text()) + 12
            rows[1 if value in below else 0].addWidget(button, share)
        self._group.idClicked.connect(self._clicked)

    def show_value(self, value: Any) -> None:
        self.buttons[value].setChecked(True)

    def _clicked(self, index: int) -> None:
        self.changed.emit(list(self.buttons)[index])
