"""Buttons to pin fits and to remove them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QGridLayout, QPushButton, QSizePolicy, QToolButton, QWidget

from regviz.analysis.comparison import MOST_PINS, with_every_penalty, with_pin
from regviz.base.errors import RegvizError
from regviz.base.words import format_number
from regviz.gui.state.document import Document
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.settings import Settings

_CHIPS_ACROSS = 5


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
        self._shown: tuple[Settings, ...] | None = None
        self.pin, self.every = QPushButton("Pin this fit"), QPushButton("Compare all penalties")
        self.pin.setToolTip(
            f"<p>Keep this fit on the plots while you go on exploring; up to {MOST_PINS}.</p>"
        )
        self.every.setToolTip(
            "<p>Add a pin for each penalty at its cross-validated best, on the same folds.</p>"
        )
        self.chips = [QToolButton() for _ in range(MOST_PINS)]
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.addWidget(self.pin, 0, 0)
        grid.addWidget(self.every, 0, 1)
        grid.setColumnStretch(2 + _CHIPS_ACROSS, 1)
        self.pin.clicked.connect(lambda: pin_this_fit(document))
        self.every.clicked.connect(lambda: _add_pins(document, with_every_penalty))
        for index, chip in enumerate(self.chips):
            grid.addWidget(chip, index // _CHIPS_ACROSS, 2 + index % _CHIPS_ACROSS)
            chip.setToolTip("Remove this pin")
            chip.clicked.connect(partial(self._remove, index))
        document.changed.connect(self._show)
        self._show()

    def _remove(self, index: int, *_: object) -> None:
        pins = self._document.settings.pins
        self._document.edit(pins=pins[:index] + pins[index + 1 :])

    def _show(self) -> None:
        if (pins := self._document.settings.pins) is self._shown:
            return
        self._shown = pins
        for index, chip in enumerate(self.chips):
            chip.setVisible(index < len(pins))
            if index < len(pins):
                penalty = PENALTIES[pins[index].penalization.penalty]
                value = pins[index].value(penalty.knob) if penalty.knob else None
                chip.setText(f"{penalty.title} {'' if value is None else format_number(value)} ✕")
