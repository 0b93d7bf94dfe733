"""Buttons to pin fits and to remove them."""

from collections.abc import Callable
from functools import partial
from html import escape
from itertools import zip_longest

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QSizePolicy, QToolButton, QWidget

from regviz.analysis.comparison import MOST_PINS, with_every_penalty, with_four_degrees, with_pin
from regviz.base.errors import RegvizError
from regviz.figures.parts.pins import names_apart
from regviz.figures.topics import draws_curves
from regviz.gui.state.document import Document
from regviz.gui.widgets.basics import hbox, push_button
from regviz.model.settings import Settings

_CHIPS_ACROSS = 5
_CHIP_PADDING, _SPACING = 22, 6


def pin_this_fit(document: Document) -> None:
    _add_pins(document, with_pin)


def _add_pins(document: Document, extended: Callable[[Settings], tuple[Settings, ...]]) -> None:
    try:
        document.edit(pins=extended(document.settings))
    except RegvizError as error:
        document.refuse(str(error))


class PinBar(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._names: list[str] = []
        tip = f"Keep this fit on the plots while you go on exploring; up to {MOST_PINS}."
        self.pin = push_button("Pin this fit", tip)
        tip = "Add a pin for each penalty at its cross-validated best, on the same folds."
        self.every = push_button("Compare all penalties", tip)
        tip = "Add pins for degrees 0, 1, 3 and 9, with no penalty."
        self.degrees = push_button("Compare four degrees", tip)
        self.chips = [QToolButton() for _ in range(MOST_PINS)]
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._buttons = hbox(self.pin, self.every, self.degrees, spacing=_SPACING)
        grid = QGridLayout()
        grid.setSpacing(_SPACING)
        self._whole = hbox(self._buttons, (grid, 1), on=self)
        self._whole.setAlignment(self._buttons, Qt.AlignmentFlag.AlignLeft)
        grid.setColumnStretch(_CHIPS_ACROSS, 1)
        self.degrees.clicked.connect(lambda: _add_pins(document, with_four_degrees))
        self.pin.clicked.connect(lambda: pin_this_fit(document))
        self.every.clicked.connect(lambda: _add_pins(document, with_every_penalty))
        for index, chip in enumerate(self.chips):
            grid.addWidget(chip, index // _CHIPS_ACROSS, index % _CHIPS_ACROSS)
            chip.hide()
            chip.clicked.connect(partial(self._remove, index))
        document.changed.connect(self._show)

    def _remove(self, index: int, *_: object) -> None:
        pins = self._document.settings.pins
        self._document.edit(pins=pins[:index] + pins[index + 1 :])

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._write_chips()

    def _show(self) -> None:
        if not self.isVisible():
            return
        settings = self._document.settings
        self.degrees.setVisible(draws_curves(settings) and not settings.features.model)
        if (names := names_apart([*settings.pins, settings])[:-1]) != self._names:
            self._names = names
            self._write_chips()

    def _write_chips(self) -> None:
        """Beside the buttons if they fit there. Otherwise below, and perhaps cut short."""
        metrics, across = self.fontMetrics(), min(len(self._names), _CHIPS_ACROSS) or 1
        around = metrics.horizontalAdvance(" ✕") + _CHIP_PADDING + _SPACING
        longest = max(map(metrics.horizontalAdvance, self._names), default=0)
        beside = across * (longest + around) < self.width() - self._buttons.sizeHint().width()
        ways = QHBoxLayout.Direction
        self._whole.setDirection(ways.LeftToRight if beside else ways.TopToBottom)
        room = self.width() // across - around
        for chip, name in zip_longest(self.chips, self._names):
            chip.setVisible(name is not None)
            if name is not None:
                short = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, room)
                chip.setText(f"{short.replace('&', '&&')} ✕")
                chip.setToolTip(f"<p>Remove the pin “{escape(name)}”</p>")
